extends Node3D
## What the scenes share: light, ground, an orbiting camera, a caption, and keys to change scene.

const SCENES := {KEY_1: "equipment", KEY_2: "lod", KEY_3: "outfit", KEY_4: "crowd"}
const HELP := "1 Equipment   2 LOD   3 Outfit   4 Crowd      Drag to orbit, scroll to zoom\n"

@export var distance := 2.2
@export var angles := Vector2(-0.15, 0.4)

var caption := ""


func _process(_delta: float) -> void:
	var orbit := Transform3D(Basis.from_euler(Vector3(angles.x, angles.y, 0)), Vector3.UP)
	$Camera.transform = orbit.translated_local(Vector3(0, 0, distance))
	$Caption.text = HELP + caption


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventKey and event.pressed and event.keycode in SCENES:
		get_tree().change_scene_to_file("res://%s.tscn" % SCENES[event.keycode])
	elif event is InputEventMouseMotion and event.button_mask:
		angles.x = clampf(angles.x - event.relative.y * 0.005, -1.5, 0.0)
		angles.y -= event.relative.x * 0.005
	elif event is InputEventMouseButton and event.button_index == MOUSE_BUTTON_WHEEL_UP:
		distance *= 0.95
	elif event is InputEventMouseButton and event.button_index == MOUSE_BUTTON_WHEEL_DOWN:
		distance /= 0.95
