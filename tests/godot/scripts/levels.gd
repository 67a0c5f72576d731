extends "picture_suite.gd"
## The scenes that `--for godot` makes, and a crowd's levels.

const PROPS := "res://made/levels/props.glb"
const AUTOMATIC := "res://baked/guard/guard.glb"
const DRESSED := "res://made/dressed/body.glb"


func test_each_is_one_skeleton_with_its_clips_and_no_levels_of_godots() -> void:
	for path: String in [PROPS, AUTOMATIC, DRESSED]:
		var scene: Node = load(path).instantiate()
		stage.add_child(scene)
		check_equal(scene.find_children("*", "Skeleton3D").size(), 1)
		check(not scene.get_node("AnimationPlayer").get_animation_list().is_empty())
		var triangles: Array = _chain(path).levels.map(func(_level: Dictionary) -> float: return 0.0)
		for part: MeshInstance3D in scene.find_children("*", "MeshInstance3D"):
			triangles[_level_of(part)] += part.mesh.get_faces().size() / 3.0
			for surface in part.mesh.get_surface_count():
				check(not RenderingServer.mesh_get_surface(part.mesh.get_rid(), surface).has("lods"), part)
		for level in triangles.size():
			check_equal(triangles[level], _chain(path).levels[level].triangles)


func test_props_and_morphs_are_as_in_the_source_at_every_level() -> void:
	var expected := await shoot_last(add_posed("res://made/props.glb", "Swell", 1.3))
	var scene := add_posed(PROPS, "Swell", 1.3)
	check_same(await shoot(), expected, "LOD0 with props")
	for level in range(1, 3):
		for part: MeshInstance3D in scene.find_children("*", "MeshInstance3D"):
			part.visibility_range_begin = 0.0
			part.visible = _level_of(part) == level
		check_same(await shoot(), expected, "LOD%d with props" % level, 0.25)


func test_all_parts_switch_together_at_their_distances() -> void:
	camera.projection = Camera3D.PROJECTION_ORTHOGONAL
	camera.size = 3.0
	for each: Array in [[PROPS, "Swell"], [AUTOMATIC, "Attack"], [DRESSED, "Bend"]]:
		var chain := _chain(each[0])
		var scene := add_posed(each[0], each[1], 0.6)
		var point: Array = chain.reference_point_m
		var centre := Vector3(point[0], point[1], point[2])
		var parts := scene.find_children("*", "MeshInstance3D")
		for level: int in chain.levels.size():
			for side in 2:
				var distance: float = chain.levels[level].godot_range_end_m + [-0.01, 0.01][side]
				camera.look_at_from_position(centre + Vector3(0.6, 0, 0.8) * distance, centre)
				await shoot()
				var shown: Array = chain.levels.slice(level + side, level + side + 1)
				check_equal(_triangles_drawn(), int(shown[0].triangles) if shown else 0)
		check(parts.size() >= chain.levels.size())
		scene.free()


func test_a_crowd_switches_at_the_same_distances_and_its_items_too() -> void:
	camera.fov = 75.0
	var chain := _chain(AUTOMATIC)
	var crowd := add_crowd(GUARD)
	crowd.cast_shadows = false
	var guard := crowd.spawn()
	var point: Array = chain.reference_point_m
	for level: int in chain.levels.size():
		for side in 2:
			var distance: float = chain.levels[level].godot_range_end_m * [0.99, 1.01][side]
			camera.position = Vector3(point[0], point[1], point[2] + distance)
			await shoot()
			var is_hidden: bool = level + side == chain.levels.size()
			check_equal(crowd.get_level(guard), MusterCrowd.LEVEL_HIDDEN if is_hidden else level + side)
			check_equal(_triangles_drawn(), 0 if is_hidden else int(chain.levels[level + side].triangles))
	var sword := crowd.equip(guard, load(SWORD), HAND)
	camera.position.z = chain.levels[0].godot_range_end_m * 1.2
	crowd.advance(0.0)
	check_equal(crowd.get_level(sword), 1)
	crowd.lod_bias = 2.0
	crowd.advance(0.0)
	check_equal(crowd.get_level(sword), 0)


func _chain(path: String) -> Dictionary:
	return JSON.parse_string(FileAccess.get_file_as_string(path.get_basename() + ".lod.json"))


func _level_of(part: Node) -> int:
	return part.name.get_slice("_LOD", 1).left(1).to_int()


func _triangles_drawn() -> int:
	return stage.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME)
