extends Node3D
## Thousands of guards who march in rings, moved in one call. Click one, and he attacks.

const SWORD := preload("res://baked/sword.muster")
const SPACING := 1.6
const SPEED := 1.2

@export var count := 5000

var guards: PackedInt64Array
var radii: PackedFloat32Array
var positions: PackedVector3Array
var yaws: PackedFloat32Array

@onready var crowd: MusterCrowd = $Crowd


func _ready() -> void:
	for i in count:
		var guard := crowd.spawn()
		crowd.set_parameter(guard, "speed", SPEED)
		crowd.set_tint(guard, Color.from_hsv(randf(), 0.25, 1.0))
		crowd.equip(guard, SWORD, "attachment.right.sword")
		guards.append(guard)
		radii.append(SPACING * sqrt((i + 4) / PI))
		yaws.append(i * PI * (3 - sqrt(5)))
	positions.resize(count)


func _process(delta: float) -> void:
	for i in count:
		yaws[i] += delta * SPEED / radii[i]
		positions[i] = radii[i] * Vector3(-cos(yaws[i]), 0, sin(yaws[i]))
	crowd.move_many(guards, positions, yaws)
	var stats := crowd.get_stats()
	$Stage.caption = "%d guards, %d draws, %d triangles" % [count, stats.draws, stats.triangles]


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.pressed and event.button_index == MOUSE_BUTTON_LEFT:
		var camera: Camera3D = $Stage/Camera
		var hit := crowd.pick(camera.global_position, camera.project_ray_normal(event.position))
		if hit:
			crowd.trigger(hit.character, "attack")
