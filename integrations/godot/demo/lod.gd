extends Node3D
## The scene that `muster lod --for godot` makes, which needs no add-on. Godot switches its levels.


func _ready() -> void:
	var player: AnimationPlayer = $Guard/AnimationPlayer
	player.get_animation("Walk").loop_mode = Animation.LOOP_LINEAR
	player.play("Walk")


func _process(_delta: float) -> void:
	$Stage.caption = "Hidden"
	for mesh: MeshInstance3D in $Guard.find_children("*", "MeshInstance3D"):
		var centre := mesh.global_transform * mesh.custom_aabb.get_center()
		var distance := centre.distance_to($Stage/Camera.global_position)
		if mesh.visibility_range_begin <= distance and distance < mesh.visibility_range_end:
			$Stage.caption = "%s, at %.1f m" % [mesh.name, distance]
