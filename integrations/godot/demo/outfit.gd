extends Node3D
## A wardrobe: the game says where items are, and the crowd merges what is worn into one mesh.

const SLOTS := {
	"shirt": ["worn", "shirt"],
	"cuirass": ["worn", "chest"],
	"gloves": ["worn", "hands"],
	"boots": ["worn", "feet"],
	"helmet": ["worn", "head"],
	"sword": ["held", "right"],
}

var guard: int

@onready var crowd: MusterCrowd = $Crowd


func _ready() -> void:
	guard = crowd.spawn()
	crowd.set_look(guard, "shirt_colour", Color.FIREBRICK)
	crowd.look_changed.connect(_on_look_changed)
	var menu := VBoxContainer.new()
	menu.position = Vector2(12, 70)
	add_child(menu)
	for item: String in SLOTS:
		var box := CheckBox.new()
		box.text = item
		box.toggled.connect(_wear.bind(item))
		box.button_pressed = item in ["shirt", "boots"]
		menu.add_child(box)


func _wear(worn: bool, item: String) -> void:
	crowd.place_item(guard, SLOTS[item][0], SLOTS[item][1], item if worn else "")


func _on_look_changed(_character: int) -> void:
	$Stage.caption = "Rebuilds: %d" % crowd.get_stats().outfit_rebuilds
