extends "suite.gd"
## What scripts can do with a crowd, and what they are told when they get it wrong.

const WARDROBE := "res://baked/wardrobe.muster"
const STEP := 1.0 / 60


func test_transforms_come_back_as_they_were_given() -> void:
	var crowd := add_crowd(GUARD)
	var guard := crowd.spawn()
	for axis: Vector3 in [Vector3.RIGHT, Vector3.UP, Vector3.BACK, Vector3(1, 2, 3).normalized()]:
		for angle: float in [0.4, PI]:
			var turned := Basis(axis, angle) * Basis.from_scale(Vector3(1, 2, 3) * signf(angle - 1))
			var given := Transform3D(turned, Vector3(4, 5, 6))
			check(crowd.move(guard, given))
			check(crowd.get_transform_of(guard).is_equal_approx(given), given)


func test_bulk_calls() -> void:
	var crowd := add_crowd(GUARD)
	var large := Transform3D().scaled(Vector3.ONE * 2)
	var guards := PackedInt64Array([crowd.spawn(large), crowd.spawn(large, load(WARDROBE)), crowd.spawn()])
	var positions := PackedVector3Array([Vector3(1, 0, 0), Vector3(2, 0, 0), Vector3(3, 0, 0)])
	check(crowd.move_many(guards, positions, [0.0, PI / 2, 0.0]))
	check_equal(crowd.get_positions(guards), positions)
	check_near(crowd.get_transform_of(guards[1]).basis.z, Vector3(2, 0, 0))
	check(crowd.set_transforms([guards[2]], [0, 0, 1, 7, 0, 1, 0, 8, -1, 0, 0, 9]))
	check(crowd.get_transform_of(guards[2]).is_equal_approx(at(7, 8, 9).rotated_local(Vector3.UP, PI / 2)))
	check(crowd.set_parameter_many(guards, "speed", [1.0, 2.0, 3.0]))
	check_equal(Array(guards).map(crowd.get_parameter.bind("speed")), [1.0, 2.0, 3.0])
	check_refused(crowd.move_many.bind(guards, PackedVector3Array()), "give 3")
	check_refused(crowd.set_parameter_many.bind(guards, "sped", [0, 0, 0]), "shoot, speed")
	crowd.despawn(guards[0])
	check_refused(crowd.move_many.bind(guards, positions), "1 of 3 were skipped")
	check_near(crowd.get_transform_of(guards[2]).origin, positions[2])


func test_the_controller_walks_a_guard_and_signals_his_steps() -> void:
	var crowd := add_crowd(GUARD)
	var guard := crowd.spawn(Transform3D(), null, 0.1)
	var heard := []
	crowd.clip_event.connect(
		func(who: int, event: StringName, _weight: float) -> void: heard.append([who, event])
	)
	crowd.state_entered.connect(func(who: int, state: StringName) -> void: heard.append([who, state]))
	crowd.set_parameter(guard, "speed", 1.2)
	crowd.set_root_motion(guard, MusterCrowd.ROOT_MOTION_APPLY)
	_play(crowd, 1.0)
	check_near(crowd.get_transform_of(guard).origin, Vector3(0, 0, 1.2), 0.01)
	check_equal(heard.slice(-2), [[guard, &"right_foot"], [guard, &"left_foot"]])
	crowd.trigger(guard, "attack")
	_play(crowd, 0.8)
	check([guard, &"swing"] in heard and [guard, &"hit"] in heard, heard)
	check_equal(crowd.get_state(guard, "upper body"), &"swing")


func test_a_clip_plays_once_and_gives_the_controller_back() -> void:
	var crowd := add_crowd(GUARD)
	var guard := crowd.spawn()
	var finished := []
	crowd.clip_finished.connect(func(_who: int, clip: StringName) -> void: finished.append(clip))
	crowd.play_once(guard, "Shoot")
	check_equal(crowd.get_state(guard), &"")
	_play(crowd, crowd.asset.get_clip_length("Shoot") + 0.5)
	check_equal(finished, [&"Shoot"])
	check_equal(crowd.get_state(guard), &"move")


func test_a_crowd_that_is_told_to_play_stays_out_of_step() -> void:
	var crowd := add_crowd(GUARD)
	var guards := [crowd.spawn(), crowd.spawn()]
	for guard: int in guards:
		crowd.play(guard, "Walk")
	_play(crowd, 0.5)
	var feet := guards.map(crowd.get_bone_transform.bind("foot_l"))
	check(feet[0].origin.distance_to(feet[1].origin) > 0.1, feet)


func test_bones_and_sockets_are_where_godot_has_them() -> void:
	var scene := add_posed("res://made/guard.glb", "Attack", 0.5)
	var crowd := add_crowd(GUARD)
	crowd.position = Vector3(5, 0, 0)
	var guard := crowd.spawn(at(-5, 0, 0))
	var sword := crowd.equip(guard, load(SWORD), HAND)
	hold(crowd, guard, "Attack", 0.5)
	var followers := {}
	for place: String in [HAND, "hand_r"]:
		followers[place] = MusterSocket.new()
		followers[place].socket = place
		followers[place].character = guard
		crowd.add_child(followers[place])
	crowd.advance(0.0)
	await process_frame
	for place: String in followers:
		var expected: Transform3D = scene.find_child(place.replace(".", "_")).global_transform
		check_near(followers[place].global_transform * Vector3.ONE, expected * Vector3.ONE, 0.005)
	check_near(crowd.get_transform_of(sword).origin, followers[HAND].position)
	followers[HAND].socket = "hand"
	check_refused(crowd.advance.bind(0.0), HAND)
	crowd.despawn(guard)
	crowd.advance(0.0)
	check_equal(followers[HAND].character, 0)
	check(not crowd.is_valid(sword), "the sword goes with him")


func test_ik_and_overrides() -> void:
	var crowd := add_crowd("res://made/reaching.muster")
	var guard := crowd.spawn(at(3, 0, 0))
	var target := Vector3(3.3, 1.4, 0.3)
	check(crowd.set_ik_target(guard, "arm", target, 1.0, {"pole": Vector3(5, 1, 0)}))
	crowd.advance(STEP)
	check_near(crowd.get_bone_transform(guard, "hand_l").origin, target)
	check_refused(crowd.set_ik_target.bind(guard, "arm", target, 1.0, {"poll": target}), '"pole"')
	crowd.clear_ik_target(guard, "arm")
	check_refused(crowd.set_bone_transform.bind(guard, "head", at(0, 3, 0)), "pose_evaluated")
	crowd.pose_evaluated.connect(crowd.set_bone_transform.bind(guard, "head", at(0, 3, 0)))
	crowd.advance(STEP)
	check_near(crowd.get_bone_transform(guard, "head").origin, Vector3(0, 3, 0))
	check(crowd.get_bone_transform(guard, "hand_l").origin.distance_to(target) > 0.2)


func test_items_drop_and_riders_ride() -> void:
	var crowd := add_crowd(GUARD)
	var guard := crowd.spawn()
	var sword := crowd.equip(guard, load(SWORD), HAND)
	var rider := crowd.spawn()
	check(crowd.attach(rider, guard, "attachment.head", at(0, 1, 0)))
	check(crowd.drop(sword, at(9, 0, 0)))
	crowd.advance(STEP)
	var seat := crowd.get_socket_transform(guard, "attachment.head") * Vector3.UP
	check_near(crowd.get_transform_of(rider).origin, seat)
	crowd.despawn(guard)
	crowd.advance(STEP)
	check(crowd.is_valid(rider))
	check_near(crowd.get_transform_of(sword).origin, Vector3(9, 0, 0))


func test_picking() -> void:
	var crowd := add_crowd(GUARD)
	var near := crowd.spawn()
	var far := crowd.spawn(at(0, 0, -3))
	crowd.advance(0.0)
	var from := crowd.get_bone_transform(near, "head").origin + Vector3(0, 0.08, 5)
	var hit := crowd.pick(from, Vector3.FORWARD)
	check_equal([hit.character, hit.bone], [near, &"head"])
	check_near(hit.position, from + Vector3.FORWARD * hit.distance)
	check_equal(crowd.pick(from, Vector3.FORWARD, INF, near).character, far)
	check_equal(crowd.pick(from, Vector3.FORWARD, 1.0), {})


func test_a_saved_crowd_goes_on_alike_in_another() -> void:
	var crowd := add_crowd(GUARD)
	var guard := crowd.spawn(at(1, 0, 2))
	var sword := crowd.equip(guard, load(SWORD), HAND)
	crowd.set_parameter(guard, "speed", 3.0)
	_play(crowd, 0.3)
	var state := crowd.save_state()
	var other := add_crowd(GUARD)
	check_refused(other.restore_state.bind(state), "asset")
	other.prepare(load(SWORD))
	check_refused(other.restore_state.bind(state.slice(0, -9)), "snapshot")
	var damaged := state.duplicate()
	damaged[-12] ^= 1
	check_refused(other.restore_state.bind(damaged), "damaged")
	check(other.restore_state(state))
	var twin := other.spawn()
	check(other.restore_character(twin, crowd.save_character(guard)))
	_play(crowd, 0.3)
	_play(other, 0.3)
	check_equal(other.get_transform_of(sword), crowd.get_transform_of(sword))
	var foot := crowd.get_bone_transform(guard, "foot_l").origin
	check_near(other.get_bone_transform(twin, "foot_l").origin, foot)
	other.despawn(guard)
	other.advance(0.0)
	check(not other.is_valid(sword), "a restored item goes with its carrier")


func test_five_changes_of_clothes_make_one_rebuild() -> void:
	var crowd := add_crowd(WARDROBE)
	var guard := crowd.spawn()
	crowd.finish_outfits()
	crowd.advance(STEP)
	var before := crowd.get_stats()
	var changed := []
	crowd.look_changed.connect(changed.append)
	var clothes := {
		"shirt": "red_shirt", "chest": "cuirass", "hands": "gloves", "feet": "boots", "head": "hat"
	}
	for slot: String in clothes:
		check(crowd.place_item(guard, "worn", slot, clothes[slot]))
	crowd.advance(STEP)
	crowd.finish_outfits()
	_play(crowd, 0.1)
	check_equal(crowd.get_stats().outfit_rebuilds, before.outfit_rebuilds + 1)
	check_equal(changed, [guard])
	check(crowd.get_stats().triangles > before.triangles)
	check_equal(crowd.get_placed_item(guard, "worn", "feet"), &"boots")
	check_equal(crowd.get_look(guard, "footwear"), &"boots")
	check_equal(crowd.get_look(guard, "shirt_colour").to_html(false), "c8372d")
	check_equal(crowd.get_wardrobe().containers.held, PackedStringArray(["right", "left"]))
	var other := add_crowd(WARDROBE)
	check(other.restore_state(crowd.save_state()))
	check_equal(other.get_placed_item(guard, "worn", "feet"), &"boots")
	check_refused(crowd.set_look.bind(guard, "stout", Color.RED), "takes a float")
	check_refused(crowd.place_item.bind(guard, "worn", "feet", "boot"), "boot")


func test_a_dye_that_is_read_can_be_set_again() -> void:
	var crowd := add_crowd("res://made/dyed.muster")
	var character := crowd.spawn()
	var undyed: Color = crowd.get_look(character, "high")
	check_equal(undyed.a, 0.0)
	for color: Color in [Color.RED, undyed]:
		crowd.set_look(character, "high", color)
		check(color.is_equal_approx(crowd.get_look(character, "high")), color)


func test_a_squeezed_crowd_draws_those_at_the_edge_of_the_view() -> void:
	stage.add_child(Camera3D.new())
	var crowd := add_crowd(GUARD)
	crowd.scale = Vector3(0.25, 1, 1)
	crowd.cast_shadows = false
	crowd.spawn(at(28, 0, -10))
	crowd.advance(STEP)
	check_equal(crowd.get_stats().draws, 1)


func test_a_setting_that_is_changed_before_spawning_takes_no_garment_off() -> void:
	var crowd := add_crowd("res://made/body.muster")
	crowd.prepare(crowd.asset)
	crowd.animation_lod_distance = 10.0
	var sleeve := crowd.wear(crowd.spawn(), load("res://made/sleeve.muster"))
	crowd.advance(STEP)
	check(crowd.set_garment_live(sleeve, true))


func test_a_body_plays_the_crowds_clip_set() -> void:
	var body: MusterAsset = load("res://made/on_clip_set.muster")
	check_refused(add_crowd(GUARD).spawn.bind(Transform3D(), body), "the clip set that it was baked with")
	var crowd := add_crowd("res://made/body.muster")
	var characters := [crowd.spawn(), crowd.spawn(Transform3D(), body)]
	for character: int in characters:
		crowd.play(character, "Bend", 0.0, 1.0, 0.3)
	crowd.advance(STEP)
	var tips := characters.map(crowd.get_bone_transform.bind("bone7"))
	check_near(tips[0].origin, tips[1].origin)
	check(absf(tips[1].origin.x) > 0.1)


func test_mistakes_name_their_cure() -> void:
	var crowd := add_crowd(GUARD)
	var guard := crowd.spawn()
	check_refused(crowd.play.bind(guard, "walk"), "Walk")
	check_refused(crowd.get_bone_transform.bind(guard, "hed"), 'the nearest is "head"')
	check_refused(crowd.set_ik_target.bind(guard, "arm", Vector3.ZERO), "--controller")
	check_refused(crowd.equip.bind(guard, load(SWORD), "hand"), HAND)
	check_refused(crowd.equip.bind(guard, null, HAND), "load a .muster file")
	check_equal(crowd.get_stats().items, 0)
	check_refused(crowd.place_item.bind(guard, "worn", "feet", "boots"), "wardrobe")
	check_refused(crowd.move.bind(guard, at(NAN, 0, 0)), "finite")
	check_refused(crowd.advance.bind(-1.0), "zero or more")
	check_refused(crowd.spawn.bind(Transform3D(), MusterAsset.new()), "has no data")
	check_refused(crowd.spawn.bind(Transform3D(), Image.new()), "give a MusterAsset")
	check_refused(crowd.set_garment_live.bind(guard, true), "garment")
	var socket := MusterSocket.new()
	stage.add_child(socket)
	check_refused(socket.set.bind("character", guard), "Set `crowd`")
	crowd.camera = "Nowhere"
	check_refused(crowd.advance.bind(0.0), "Correct `camera`")
	crowd.asset = null
	check_refused(crowd.spawn, "set the crowd's `asset`")


func test_every_method_refuses_a_stale_handle() -> void:
	var crowd := add_crowd(WARDROBE)
	var stale := crowd.spawn()
	crowd.despawn(stale)
	crowd.spawn()
	var tried := 0
	for method in ClassDB.class_get_method_list("MusterCrowd", true):
		var first: String = method.args[0].name if method.args else ""
		if first not in ["character", "handle", "item", "carrier", "wearer"] or method.name == "is_valid":
			continue
		var arguments: Array = method.args.map(
			func(argument: Dictionary) -> Variant:
				return load(SWORD) if argument.type == TYPE_OBJECT else type_convert(0, argument.type)
		)
		for handle: int in [stale, -1, 12345]:
			arguments[0] = handle
			check_refused(func() -> void: crowd.callv(method.name, arguments), "is_valid()")
		tried += 1
	check(tried > 35, tried)


func test_a_paused_crowd_stands_still_and_follows_the_camera() -> void:
	var camera := Camera3D.new()
	camera.position = Vector3(0, 1, 2)
	stage.add_child(camera)
	var crowd := add_crowd(GUARD)
	crowd.auto_advance = true
	var guard := crowd.spawn()
	crowd.set_parameter(guard, "speed", 1.2)
	crowd.set_root_motion(guard, MusterCrowd.ROOT_MOTION_APPLY)
	for i in 3:
		await process_frame
	paused = true
	var place := crowd.get_transform_of(guard)
	check(place.origin.z > 0.0 and crowd.get_level(guard) == 0)
	camera.position.z = 30.0
	for i in 3:
		await process_frame
	paused = false
	check_equal(crowd.get_transform_of(guard), place)
	check(crowd.get_level(guard) > 2)


func test_the_demo_scenes_run() -> void:
	for scene: String in ["equipment", "lod", "outfit", "crowd"]:
		var demo: Node = load("res://%s.tscn" % scene).instantiate()
		stage.add_child(demo)
		for i in 5:
			await process_frame
		var crowd: MusterCrowd = demo.get_node_or_null("Crowd")
		check(crowd.get_stats().draws > 0 if crowd else "LOD0" in demo.get_node("Stage").caption, scene)
		demo.free()


func _play(crowd: MusterCrowd, seconds: float) -> void:
	for i in roundi(seconds / STEP):
		crowd.advance(STEP)
