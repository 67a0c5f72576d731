extends "picture_suite.gd"
## A crowd's pixels, against those of Godot's own skeletons and materials, and of `muster pose`.

const FLAT := """shader_type spatial;
render_mode unshaded;
#include "res://addons/muster/skinning.gdshaderinc"
uniform vec3 color : source_color = vec3(1.0);
void vertex() { MUSTER_SKIN; }
void fragment() { ALBEDO = color * muster_tint.rgb; }
"""
const OWN := """shader_type spatial;
render_mode diffuse_burley;
#include "res://addons/muster/surface.gdshaderinc"
void vertex() { MUSTER_VERTEX; }
void fragment() { MUSTER_FRAGMENT; }
"""


func test_the_guard_looks_as_godot_draws_him() -> void:
	sun.shadow_enabled = true
	_add_ground()
	var earlier: Image = null
	for moment: Array in [["Walk", 0.3], ["Attack", 0.5]]:
		var expected := await shoot_last(add_posed("res://made/guard.glb", moment[0], moment[1]))
		var got := await shoot_last(_add_held(GUARD, moment[0], moment[1]))
		check_same(got, expected, "guard in " + moment[0], 0.01)
		if earlier:
			check_different(got, earlier, "another pose")
		earlier = got


func test_a_shader_of_the_users_skins_to_musters_own_pose() -> void:
	var posed := MeshInstance3D.new()
	posed.mesh = load("res://made/posed.obj")
	match_crowd(posed)
	posed.material_override = flat(Color.GREEN)
	stage.add_child(posed)
	var expected := await shoot_last(posed)
	var crowd := _add_held(GUARD, "Attack", 0.5)
	crowd.material_override = _flat_skinned()
	crowd.set_tint(crowd.get_characters()[0], Color.YELLOW)
	check_different(await shoot(), expected, "the default color")
	crowd.material_override.set_shader_parameter("color", Color.CYAN)
	check_same(await shoot(), expected, "posed outline", 0.005)


func test_materials_are_replaced_by_name_and_a_wrong_one_is_refused() -> void:
	var crowd := _add_held("res://made/painted_rgba.muster", "Bend", 1.0)
	var own := await shoot()
	crowd.materials = {"Other": _flat_skinned()}
	check_refused(crowd.advance.bind(0.0), "use one of: Paint")
	check_same(await shoot(), own, "another material's name", 0.0)
	crowd.materials["Paint"] = _flat_skinned()
	check_different(await shoot(), own, "a named material")
	crowd.materials["Paint"] = StandardMaterial3D.new()
	check_refused(crowd.advance.bind(0.0), "MUSTER_SKIN")
	check_same(await shoot(), own, "a refused material", 0.0)


func test_a_users_shader_can_start_from_the_assets_material_and_have_a_next_pass() -> void:
	var crowd := _add_held(GUARD, "Walk", 0.3)
	var own := await shoot()
	crowd.material_override = _flat_skinned()
	var white := await shoot()
	crowd.material_override = _flat_skinned()
	crowd.material_override.shader.code = OWN
	check_same(await shoot(), own, "the asset's surface", 0.0)
	crowd.material_override.next_pass = _flat_skinned()
	crowd.material_override.next_pass.shader.code = FLAT.replace("rgb; }", "rgb; ALPHA = 1.0; }")
	check_same(await shoot(), white, "a next pass", 0.05)


func test_the_sword_stays_in_the_hand_of_a_guard_in_a_moved_crowd() -> void:
	var inner := Transform3D(Basis(Vector3.UP, 0.7), Vector3(3, 0, 1))
	var outer := Transform3D(Basis(Vector3.UP, -1.5), Vector3.ZERO)
	outer.origin = -(outer * inner).origin
	for seconds: float in [0.2, 0.6]:
		var scene := add_posed("res://made/guard.glb", "Attack", seconds)
		scene.transform = outer * inner
		var sword: Node3D = load("res://made/sword.glb").instantiate()
		match_crowd(sword.find_children("*", "MeshInstance3D")[0])
		scene.find_child(HAND.replace(".", "_")).add_child(sword)
		scene.find_child("Guard").hide()
		var expected := await shoot_last(scene)
		var crowd := _add_held(GUARD, "Attack", seconds)
		var guard := crowd.get_characters()[0]
		crowd.transform = outer
		crowd.move(guard, inner)
		crowd.equip(guard, load(SWORD), HAND)
		crowd.advance(0.0)
		crowd.find_children("Guard*", "", true, false)[0].hide()
		check_same(await shoot_last(crowd), expected, "sword at %s s" % seconds, 0.1)


func test_textures_morphs_and_eight_influences() -> void:
	var expected := await shoot_last(add_posed("res://made/painted.glb", "Swell", 1.4))
	for form: String in ["rgba", "encoded", "bc", "no_tangents"]:
		var crowd := _add_held("res://made/painted_%s.muster" % form, "Swell", 1.4)
		check_same(await shoot(), expected, "painted, " + form, 0.04)
		crowd.set_blend_shape(crowd.get_characters()[0], "High", 1.5)
		check_different(await shoot_last(crowd), expected, "a blend shape")


func test_a_stretched_character_is_lit_as_a_stretched_node() -> void:
	var stretch := Transform3D().scaled(Vector3(1.5, 0.5, 1))
	var scene := add_posed("res://made/guard.glb", "Walk", 0.3)
	scene.transform = stretch
	var expected := await shoot_last(scene)
	var crowd := _add_held(GUARD, "Walk", 0.3)
	crowd.move(crowd.get_characters()[0], stretch)
	check_same(await shoot(), expected, "stretched guard")


func test_textures_wrap_as_their_samplers_say() -> void:
	sun.hide()
	camera.environment.ambient_light_color = Color.WHITE
	# At these heights V is -0.75 and 1.25.
	var reds := {"repeat": [0.25, 0.25], "clamp": [0.0, 1.0], "mirror": [0.75, 0.75]}
	for mode: String in reds:
		var image := await shoot_last(_add_held("res://made/%s.muster" % mode, "Bend", 0.0))
		for i in 2:
			var pixel := camera.unproject_position(Vector3(0, [1.0 / 6, 1.5][i], [0.4, 0.41][i]))
			var red := image.get_pixelv(pixel).r
			check(absf(red - reds[mode][i]) < 0.06, [mode, i, red])


func test_dyes_match_what_dress_bakes() -> void:
	var expected := await shoot_last(add_posed("res://made/dressed/body.glb", "Bend", 1.0))
	var crowd := _add_held("res://made/dyed.muster", "Bend", 1.0)
	var character := crowd.get_characters()[0]
	check_different(await shoot(), expected, "no dye")
	# A tint is baked into vertex colours, which Godot's own material takes for sRGB in Compatibility.
	var skin := Color("#ff6030")
	var is_darkened := RenderingServer.get_current_rendering_method() == "gl_compatibility"
	crowd.set_look(character, "skin", skin.srgb_to_linear() if is_darkened else skin)
	crowd.set_look(character, "low", Color("#40ff80"))
	crowd.set_look(character, "high", Color("#2040c0"))
	crowd.finish_outfits()
	check_same(await shoot(), expected, "dyes", 0.05)


func test_tints_and_dyes_reach_every_automatic_level() -> void:
	sun.hide()
	camera.environment.ambient_light_color = Color.WHITE
	var expected := await shoot_last(add_posed("res://made/dressed/body.glb", "Bend", 0.0))
	var crowd := _add_held("res://made/dyed_far.muster", "Bend", 0.0)
	var character := crowd.get_characters()[0]
	crowd.place_item(character, "worn", "dyes", "dyes")
	check(crowd.asset.get_level_count() > 2)
	for level in crowd.asset.get_level_count():
		crowd.instanced_outfits = level % 2 == 1
		crowd.set_level(character, level)
		crowd.finish_outfits()
		var got := await shoot()
		for height: float in [0.2, 0.7, 1.3]:
			var pixel := camera.unproject_position(Vector3(0, height, 0.1))
			var change := got.get_pixelv(pixel) - expected.get_pixelv(pixel)
			check(Vector3(change.r, change.g, change.b).length() < 0.15, [level, height, change])


func test_a_wardrobes_colour_tints_its_region() -> void:
	var crowd := _add_held("res://baked/wardrobe.muster", "Idle", 0.0)
	var guard := crowd.get_characters()[0]
	crowd.place_item(guard, "worn", "shirt", "shirt")
	for color: Color in [Color.GREEN, Color.BLUE]:
		crowd.set_look(guard, "shirt_colour", color)
		crowd.finish_outfits()
		var image := await shoot()
		var chest := image.get_pixelv(camera.unproject_position(Vector3(0, 1.3, 0.1)))
		var face := image.get_pixelv(camera.unproject_position(Vector3(0, 1.66, 0.1)))
		check(absf(chest.h - color.h) < 0.05 and chest.s > 0.5, chest)
		check(face.h < 0.15, face)


func test_instanced_and_restored_outfits_look_as_merged_ones() -> void:
	var crowd := add_crowd("res://baked/wardrobe.muster")
	for look in 3:
		var guard := crowd.spawn(at(0.7 * (look - 1), 0, 0))
		crowd.randomize_look(guard, look)
		crowd.set_look(guard, "stout", look / 2.0)
	crowd.finish_outfits()
	var merged := await shoot()
	var draws: int = crowd.get_stats().draws
	crowd.instanced_outfits = true
	crowd.finish_outfits()
	check_same(await shoot(), merged, "instanced outfits")
	check(crowd.get_stats().draws != draws, draws)
	var state := crowd.save_state()
	crowd.free()
	var other := add_crowd("res://baked/wardrobe.muster")
	other.restore_state(state)
	other.finish_outfits()
	check_same(await shoot(), merged, "restored outfits", 0.0)


func test_garments_follow_the_body() -> void:
	sun.shadow_enabled = true
	var crowd := _add_held("res://made/body.muster", "Bend", 1.0)
	var bare := await shoot()
	var expected := await shoot_last(add_posed("res://made/sleeve.glb", "Bend", 1.0))
	check_different(bare, expected, "a sleeve")
	var sleeve := crowd.wear(crowd.get_characters()[0], load("res://made/sleeve.muster"))
	check_same(await shoot(), expected, "fitted garment", 0.06)
	crowd.set_garment_live(sleeve, true)
	check_same(await shoot(), expected, "live garment", 0.06)
	crowd.despawn(sleeve)
	check_same(await shoot(), bare, "garment off", 0.0)


func test_a_character_out_of_view_casts_its_shadow_in() -> void:
	sun.shadow_enabled = true
	sun.rotation = Vector3(-0.3, PI / 2, 0)
	_add_ground()
	camera.look_at_from_position(Vector3(0, 2, 0.01), Vector3.ZERO)
	var empty := await shoot()
	var scene := add_posed("res://made/guard.glb", "Idle", 0.0)
	scene.position.x = 4.0
	var expected := await shoot_last(scene)
	check_different(empty, expected, "a shadow")
	var crowd := _add_held(GUARD, "Idle", 0.0)
	crowd.move(crowd.get_characters()[0], at(4, 0, 0))
	check_same(await shoot(), expected, "shadow from outside")
	crowd.cast_shadows = false
	check_same(await shoot(), empty, "shadows off", 0.0)
	check_equal(crowd.get_stats().draws, 0)


func test_a_coarser_level_casts_the_same_shadow() -> void:
	sun.shadow_enabled = true
	_add_ground()
	camera.look_at_from_position(Vector3(0, 4, 0.01), Vector3.ZERO)
	var crowd := _add_held(GUARD, "Attack", 0.5)
	crowd.set_level(crowd.get_characters()[0], MusterCrowd.LEVEL_AUTOMATIC)
	crowd.lod_bias = 4.0
	var fine := await shoot()
	var triangles: int = crowd.get_stats().triangles
	crowd.shadow_resolution = 256
	check_same(await shoot(), fine, "coarse shadow")
	check(crowd.get_stats().triangles < 0.7 * triangles, crowd.get_stats())
	crowd.cast_shadows = false
	check_different(await shoot(), fine, "no shadow")


func test_the_last_of_thousands_has_its_own_pose_and_tint() -> void:
	var crowd := add_crowd("res://made/body.muster")
	crowd.frustum_culling = false
	crowd.shared_pose_error = 0.0
	var first := crowd.spawn()
	hold(crowd, first, "Bend", 1.0)
	crowd.set_tint(first, Color.RED)
	var expected := await shoot()
	crowd.move(first, at(0, 0, 20))
	for i in 4200:
		crowd.spawn(at(0, 0, 20))
	var last := crowd.spawn()
	hold(crowd, last, "Bend", 1.0)
	crowd.set_tint(last, Color.RED)
	check_same(await shoot(), expected, "last of 4202", 0.0)
	check(crowd.get_stats().upload_bytes > 1 << 20, "several pages")
	crowd.clear()
	check(is_nan(difference(await shoot(), await shoot())), "an empty crowd draws nothing")


func test_shared_poses_and_a_budget_in_a_far_crowd() -> void:
	camera.look_at_from_position(Vector3(0, 12, 30), Vector3.ZERO)
	camera.fov = 30.0
	var crowd := add_crowd(GUARD)
	crowd.shared_pose_error = 0.0
	crowd.lod_bias = 0.3
	for i in 64:
		crowd.play(crowd.spawn(at((i & 7) * 2 - 7, 0, (i >> 3) * 3 - 12)), "Run", 0.0)
	var own := await shoot()
	crowd.shared_pose_error = 0.5
	for i in 4:
		crowd.advance(0.0)
	check_same(await shoot(), own, "shared poses", 0.05)
	var stats := crowd.get_stats()
	check(stats.shared > 32, stats)
	crowd.triangle_budget = stats.triangles >> 1
	for i in 4:
		crowd.advance(0.0)
	check(crowd.get_stats().triangles in range(1, crowd.triangle_budget + 1), crowd.get_stats())


func _add_held(path: String, clip: String, seconds: float) -> MusterCrowd:
	var crowd := add_crowd(path)
	var character := crowd.spawn()
	crowd.set_level(character, 0)
	hold(crowd, character, clip, seconds)
	return crowd


func _add_ground() -> void:
	var ground := MeshInstance3D.new()
	ground.mesh = PlaneMesh.new()
	stage.add_child(ground)


func _flat_skinned() -> ShaderMaterial:
	var material := ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = FLAT
	return material
