extends "suite.gd"
## A suite whose stage is a small viewport, with a camera and a sun.

const SIDE := 128
## Of 255 in a channel.
const VISIBLE_CHANGE := 16

var camera: Camera3D
var sun: DirectionalLight3D


func make_stage() -> Node:
	var viewport := SubViewport.new()
	viewport.size = Vector2i(SIDE, SIDE)
	viewport.own_world_3d = true
	viewport.transparent_bg = true
	viewport.positional_shadow_atlas_size = 0
	viewport.render_target_update_mode = SubViewport.UPDATE_DISABLED
	camera = Camera3D.new()
	camera.fov = 40.0
	camera.position = Vector3(0, 1, 3.4)
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.5, 0.5, 0.5)
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	sun = DirectionalLight3D.new()
	sun.rotation = Vector3(-0.7, 0.8, 0)
	sun.directional_shadow_max_distance = 8.0
	viewport.add_child(camera)
	viewport.add_child(sun)
	return viewport


func shoot() -> Image:
	for crowd: MusterCrowd in stage.find_children("*", "MusterCrowd", true, false):
		crowd.advance(0.0)
	await process_frame
	stage.render_target_update_mode = SubViewport.UPDATE_ONCE
	await RenderingServer.frame_post_draw
	return stage.get_texture().get_image()


## A picture of the node, which is then freed.
func shoot_last(node: Node) -> Image:
	var image := await shoot()
	node.free()
	return image


## The share of the pixels that either picture covers, which visibly differ. With no pixels it is NAN.
func difference(a: Image, b: Image) -> float:
	var covered := 0
	var changed := 0
	for i in SIDE * SIDE:
		@warning_ignore("integer_division")
		var pixel := Vector2i(i % SIDE, i / SIDE)
		var first := a.get_pixelv(pixel)
		var second := b.get_pixelv(pixel)
		var change := first - second
		var most := maxf(maxf(absf(change.r), absf(change.g)), maxf(absf(change.b), absf(change.a)))
		covered += int(first.a > 0.0 or second.a > 0.0)
		changed += int(most * 255 > VISIBLE_CHANGE)
	return changed / float(covered)


## Pictures that fail are left in the project's user folder.
func check_same(got: Image, expected: Image, what: String, allowed := 0.02) -> void:
	var share := difference(got, expected)
	print("measured %s: %.2f%% of pixels differ" % [what, 100 * share])
	check(share <= allowed, what)
	if not share <= allowed:
		got.save_png("user://%s got.png" % what)
		expected.save_png("user://%s expected.png" % what)


func check_different(a: Image, b: Image, what: String) -> void:
	check(difference(a, b) > 0.08, "%s changes %f" % [what, difference(a, b)])


func flat(color: Color) -> StandardMaterial3D:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.albedo_color = color
	return material
