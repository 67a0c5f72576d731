@tool
## The views that a crowd culls and chooses levels by, in the crowd's own space.


## The camera's view, and then one for shadows if they need their own. Without a camera there is none.
static func of(crowd: MusterCrowd) -> Array[Dictionary]:
	var camera := _find_camera(crowd)
	if not camera or crowd.global_basis.determinant() == 0.0:
		return []
	var eye := crowd.global_transform.affine_inverse() * camera.get_camera_transform()
	var unit := eye.basis.z.length()
	var projection := camera.get_camera_projection()
	if not (projection.x.x > 0.0 and projection.y.y > 0.0 and is_finite(projection.determinant())):
		return []
	var flat := camera.projection == Camera3D.PROJECTION_ORTHOGONAL
	var view := {
		"transform": Transform3D(Basis.looking_at(-eye.basis.z, eye.basis.y), eye.origin),
		"fov": 0.0 if flat else 2.0 * atan(1.0 / projection.y.y),
		"half_height": unit / projection.y.y,
		"aspect": projection.y.y / projection.x.x,
		"near": camera.near * unit,
		"far": camera.far * unit,
		"lod_bias": crowd.lod_bias,
		"culls": crowd.frustum_culling and _can_cull(camera) and crowd.global_basis.is_conformal(),
		"chooses_lod": true,
		"shadow_resolution": 0,
		"pixel": 1.0 / maxf(_screen_height(camera.get_viewport()), 1.0),
	}
	if not view.culls or not crowd.cast_shadows:
		return [view]
	var shadows := _widen(view, maxf(crowd.shadow_margin, 0.0) * unit, crowd.shadow_distance * unit)
	shadows.chooses_lod = false
	shadows.shadow_resolution = maxi(crowd.shadow_resolution, 0)
	return [view, shadows]


static func _find_camera(crowd: MusterCrowd) -> Camera3D:
	if not crowd.is_inside_tree():
		return null
	if Engine.is_editor_hint():
		# By name, since an exported game cannot compile a reference to it.
		return Engine.get_singleton("EditorInterface").get_editor_viewport_3d().get_camera_3d()
	var named := crowd.get_node_or_null(crowd.camera) as Camera3D
	return named if named else crowd.get_viewport().get_camera_3d()


static func _screen_height(viewport: Viewport) -> float:
	return viewport.get_visible_rect().size.y * viewport.get_stretch_transform().get_scale().y


## The editor has several viewports, and the other frustums are not symmetric.
static func _can_cull(camera: Camera3D) -> bool:
	return not (
		Engine.is_editor_hint()
		or camera.projection == Camera3D.PROJECTION_FRUSTUM
		or camera.get_viewport().use_xr
	)


## A frustum that holds everything within [param margin] of the view, which serves any light.
static func _widen(view: Dictionary, margin: float, distance: float) -> Dictionary:
	var wide := view.duplicate()
	var back := margin
	if view.fov > 0.0:
		var slope: float = tan(view.fov / 2.0) * minf(view.aspect, 1.0)
		back = margin / sin(atan(slope))
	else:
		wide.half_height += margin
		wide.aspect = (view.half_height * view.aspect + margin) / wide.half_height
	wide.transform = view.transform.translated_local(Vector3(0, 0, back))
	wide.near = view.near + back - margin
	wide.far = wide.near + margin + clampf(distance, view.near, view.far)
	return wide
