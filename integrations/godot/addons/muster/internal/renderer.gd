@tool
extends Node3D
## The internal child of a MusterCrowd, which advances it and draws its frames. The library calls the
## public methods.

const BatchMesh := preload("batch_mesh.gd")
const Materials := preload("materials.gd")
const Views := preload("views.gd")

## One layer of the frame's texture, as in skinning.gdshaderinc.
const PAGE_SIZE := Vector2i(1024, 32)
## After the nodes that move cameras and characters.
const PRIORITY := 1000
## Of the preview, in the character's size.
const PREVIEW_SPACING := 0.8

var _crowd: MusterCrowd
var _materials := Materials.new()
var _meshes: Dictionary[int, BatchMesh] = {}
var _drawn: Dictionary[int, BatchMesh] = {}
var _drawn_before: Dictionary[int, BatchMesh] = {}
var _has_shadow_view := false
var _bounds: AABB
var _checked_camera: NodePath
var _preview: PackedInt64Array
var _previewed := []


func _init() -> void:
	name = "MusterRenderer"
	process_mode = PROCESS_MODE_ALWAYS
	process_priority = PRIORITY
	# An instance's place in its MultiMesh changes between frames.
	physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF


func _notification(what: int) -> void:
	if what == NOTIFICATION_PARENTED:
		_crowd = get_parent()


func _process(delta: float) -> void:
	if Engine.is_editor_hint():
		_update_preview()
	if _crowd.auto_advance:
		_crowd.advance(delta * maxf(_crowd.speed_scale, 0.0) if _crowd.can_process() else 0.0)


func get_views() -> Array[Dictionary]:
	_check_camera()
	var views := Views.of(_crowd)
	_has_shadow_view = views.size() > 1
	return views


func has_image(id: int) -> bool:
	return _materials.images.has(id)


func add_image(id: int, encoding: int, width: int, height: int, data: PackedByteArray) -> void:
	_materials.add_image(id, encoding, Vector2i(width, height), data)


func remove_image(id: int) -> void:
	_materials.images.erase(id)


func add_mesh(id: int, description: Dictionary) -> void:
	_meshes[id] = BatchMesh.new(description, _materials)
	add_child(_meshes[id])


func remove_mesh(id: int) -> void:
	_meshes[id].free()
	_meshes.erase(id)
	_drawn_before.erase(id)


func reserve_pages(count: int) -> void:
	var layers := _materials.frame.get_layers()
	if count > layers or 4 * count + 4 < layers:
		var pages: Array[Image] = []
		pages.resize(count + (count >> 1))
		pages.fill(Image.create_empty(PAGE_SIZE.x, PAGE_SIZE.y, false, Image.FORMAT_RGBAF))
		_materials.frame.create_from_images(pages)


func set_page(layer: int, bytes: PackedByteArray) -> void:
	var page := Image.create_from_data(PAGE_SIZE.x, PAGE_SIZE.y, false, Image.FORMAT_RGBAF, bytes)
	_materials.frame.update_layer(page, layer)


func draw(id: int, view: int, transforms: PackedFloat32Array, offsets: Vector3i) -> void:
	var shadows := GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	if view > 0:
		shadows = GeometryInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY
	elif _crowd.cast_shadows and not _has_shadow_view:
		shadows = GeometryInstance3D.SHADOW_CASTING_SETTING_ON
	_drawn[id] = _meshes[id]
	_meshes[id].draw(transforms, offsets, shadows)


func finish_frame(bounds: AABB) -> void:
	# Godot sorts an instance again whenever its box changes, so the box has room to spare.
	var size := bounds.get_longest_axis_size()
	if not _bounds.encloses(bounds) or _bounds.get_longest_axis_size() > 2 * size:
		_bounds = bounds.grow(0.05 * size)
	_materials.read_overrides(_crowd)
	_drawn_before.merge(_drawn)
	for mesh: BatchMesh in _drawn_before.values():
		mesh.finish_frame(_bounds, _crowd.layers)
	_drawn_before = _drawn
	_drawn = {}


func _check_camera() -> void:
	if _crowd.camera == _checked_camera or not is_inside_tree():
		return
	_checked_camera = _crowd.camera
	if _checked_camera and _crowd.get_node_or_null(_checked_camera) is not Camera3D:
		push_error('MusterCrowd: "%s" is no Camera3D. Correct `camera`, or clear it.' % _checked_camera)


func _update_preview() -> void:
	var wanted := [_crowd.asset, _crowd.preview_count]
	if wanted == _previewed:
		return
	_previewed = wanted
	for character in _preview:
		if _crowd.is_valid(character):
			_crowd.despawn(character)
	_preview.clear()
	var columns := ceili(sqrt(_crowd.preview_count))
	for i in _crowd.preview_count if _crowd.asset else 0:
		var cell := Vector3(i % columns - (columns - 1) / 2.0, 0, -floorf(i / float(columns)))
		var place := cell * PREVIEW_SPACING * _crowd.asset.get_size()
		var character := _crowd.spawn(Transform3D(Basis(), place))
		if not character:
			break
		_preview.append(character)
