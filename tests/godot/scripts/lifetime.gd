extends "suite.gd"
## Loading, reloading and freeing.

const COPY := "user://copy.muster"


func test_missing_and_damaged_files_name_their_cure() -> void:
	check_refused(load.bind("res://nobody.muster"), "there is no such file")
	var whole := FileAccess.get_file_as_bytes(SWORD)
	for bytes: PackedByteArray in [PackedByteArray(), whole.slice(0, 200), whole.slice(16)]:
		_write_copy(bytes)
		check_refused(load.bind(COPY), "bake")


func test_characters_take_a_reloaded_asset_and_keep_playing() -> void:
	_write_copy(FileAccess.get_file_as_bytes(GUARD))
	var crowd := add_crowd(COPY)
	var guard := crowd.spawn()
	var sword := crowd.equip(guard, load(SWORD), HAND)
	crowd.set_parameter(guard, "speed", 2.0)
	crowd.advance(0.1)
	check_refused(crowd.set_ik_target.bind(guard, "arm", Vector3.ONE), "no IK chain")
	_write_copy(FileAccess.get_file_as_bytes("res://made/reaching.muster"))
	check_equal(ResourceLoader.load(COPY, "", ResourceLoader.CACHE_MODE_REPLACE), crowd.asset)
	for i in 3:
		crowd.advance(0.1)
	check(crowd.set_ik_target(guard, "arm", Vector3.ONE))
	check_equal(crowd.get_parameter(guard, "speed"), 2.0)
	check_near(crowd.get_transform_of(sword).origin, crowd.get_socket_transform(guard, HAND).origin)
	check_equal(crowd.get_stats().assets, 2)
	check_refused(crowd.asset.set_data.bind(PackedByteArray([1, 2, 3])), "muster bake")
	crowd.advance(0.1)
	check(crowd.get_stats().draws > 0)


func test_a_body_waits_for_its_rebake_after_its_clip_set_changes() -> void:
	var crowd := add_crowd("res://made/body.muster")
	crowd.asset = crowd.asset.duplicate()
	var body: MusterAsset = load("res://made/on_clip_set.muster").duplicate()
	var character := crowd.spawn(Transform3D(), body)
	crowd.asset.data = FileAccess.get_file_as_bytes("res://made/painted_rgba.muster")
	check_refused(crowd.advance.bind(0.1), "bake it again")
	crowd.advance(0.1)
	body.data = FileAccess.get_file_as_bytes("res://made/on_painted.muster")
	crowd.advance(0.1)
	check(crowd.play(character, "Swell"))


func test_a_handler_may_free_the_crowd() -> void:
	for event: String in ["pose_evaluated", "advanced", "level_changed"]:
		var crowd := add_crowd(GUARD)
		var holder := Node.new()
		stage.add_child(holder)
		crowd.reparent(holder)
		crowd.watch_level(crowd.spawn())
		crowd.connect(event, func(..._arguments: Array) -> void: holder.free())
		Engine.print_error_messages = false  # Godot objects to it, for any node
		crowd.advance(0.1)
		Engine.print_error_messages = true
		check(not is_instance_valid(crowd), event)


func test_an_asset_loads_on_a_thread() -> void:
	ResourceLoader.load_threaded_request(GUARD)
	check("Walk" in ResourceLoader.load_threaded_get(GUARD).get_clip_names())


func test_reloading_leaks_nothing() -> void:
	var crowd := add_crowd("res://made/painted_rgba.muster")
	crowd.asset = crowd.asset.duplicate()
	crowd.spawn()
	await _check_no_growth(
		func() -> void:
			crowd.asset.data = FileAccess.get_file_as_bytes("res://made/painted_rgba.muster")
			for i in 3:
				crowd.advance(0.1)
	)


func test_freeing_leaks_nothing_even_during_a_rebuild() -> void:
	await _check_no_growth(
		func() -> void:
			var crowd := add_crowd("res://baked/wardrobe.muster")
			for look in 4:
				var guard := crowd.spawn()
				crowd.randomize_look(guard, look)
				crowd.equip(guard, load(SWORD), HAND)
			crowd.advance(0.1)
			crowd.free()
	)


func test_a_released_asset_goes_with_its_last_character() -> void:
	var crowd := add_crowd(GUARD)
	var guard := crowd.spawn()
	crowd.asset = null
	crowd.advance(0.1)
	check(crowd.get_stats().draws > 0)
	crowd.despawn(guard)
	for i in 3:
		crowd.advance(0.1)
	check_equal(crowd.get_stats().assets, 0)
	check_equal(crowd.find_children("*", "MultiMeshInstance3D", true, false), [])


func test_handlers_may_change_the_crowd() -> void:
	var crowd := add_crowd(GUARD)
	for i in 3:
		crowd.watch_level(crowd.spawn())
	var heard := []
	crowd.level_changed.connect(
		func(character: int, _level: int) -> void:
			heard.append(character)
			check_refused(crowd.advance.bind(0.1), "call_deferred()")
			crowd.clear()
			crowd.queue_free()
	)
	crowd.advance(0.1)
	check_equal(heard.size(), 1)


func test_a_crowd_can_be_duplicated_and_moved_in_the_tree() -> void:
	var crowd := add_crowd(GUARD)
	crowd.lod_bias = 3.0
	var guard := crowd.spawn()
	var copy: MusterCrowd = crowd.duplicate()
	stage.add_child(copy)
	check_equal([copy.lod_bias, copy.asset, copy.get_child_count(true)], [3.0, crowd.asset, 1])
	stage.remove_child(crowd)
	crowd.advance(0.1)
	copy.add_child(crowd)
	crowd.advance(0.1)
	check(crowd.is_valid(guard) and crowd.get_stats().upload_bytes > 0)


func _write_copy(bytes: PackedByteArray) -> void:
	var file := FileAccess.open(COPY, FileAccess.WRITE)
	file.store_buffer(bytes)
	file.close()


## The add-on takes all its memory from Godot, so Godot's count covers it.
func _check_no_growth(action: Callable) -> void:
	var counts := []
	for turn in 2:
		for i in 5:
			action.call()
			await process_frame
		counts.append([OS.get_static_memory_usage(), Performance.get_monitor(Performance.OBJECT_COUNT)])
	check(counts[1][0] - counts[0][0] < 4096 and counts[1][1] == counts[0][1], counts)
