extends Node3D
## Items on sockets, a controller's trigger and event, and a node that follows the sword.

const SWORD := preload("res://baked/sword.muster")
const SHIELD := preload("res://baked/shield.muster")

var guard: int
var sword: int
var drawn := true

@onready var crowd: MusterCrowd = $Crowd


func _ready() -> void:
	guard = crowd.spawn()
	sword = crowd.equip(guard, SWORD, "attachment.right.sword")
	crowd.equip(guard, SHIELD, "attachment.left.shield")
	$Crowd/Blade.character = guard
	$Timer.timeout.connect(crowd.trigger.bind(guard, "attack"))
	crowd.clip_event.connect(_on_clip_event)
	$Stage.caption = "Space: draw or sheathe the sword"


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_accept"):
		drawn = not drawn
		crowd.attach(sword, guard, "attachment.right.sword" if drawn else "attachment.back")


func _on_clip_event(_character: int, event: StringName, _weight: float) -> void:
	if event == "hit":
		create_tween().tween_property($Crowd/Blade/Flash, "light_energy", 0.0, 0.4).from(4.0)
