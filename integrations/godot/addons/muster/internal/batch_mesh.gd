@tool
extends Node3D
## One of Muster's meshes, with a MultiMesh for each batch that draws it.

const Materials := preload("materials.gd")

const FLOATS_PER_INSTANCE := 12
## Texels in a row of the morph texture, as in skinning.gdshaderinc.
const MORPH_WIDTH := 4096
const FORMAT := (
	Mesh.ARRAY_CUSTOM_RGBA_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM0_SHIFT
	| Mesh.ARRAY_CUSTOM_RGBA_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM1_SHIFT
	| Mesh.ARRAY_CUSTOM_RGBA_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM2_SHIFT
	| Mesh.ARRAY_CUSTOM_RGBA_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM3_SHIFT
)

var _mesh := ArrayMesh.new()
var _materials: Materials
var _material_name: String
var _own_shader: Shader
var _uniforms: Dictionary
var _nodes: Array[MultiMeshInstance3D] = []
var _offsets: Array[Vector3i] = []
var _used := 0
var _set_up := 0
var _settings := []


func _init(description: Dictionary, materials: Materials) -> void:
	name = description.name
	_materials = materials
	_material_name = description.material_name
	_own_shader = Materials.shader_for(description.alpha_mode, description.double_sided)
	_mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, description.arrays, [], {}, FORMAT)
	_uniforms = description.uniforms
	_uniforms.muster_frame = materials.frame
	for slot: String in description.textures:
		_uniforms["muster_%s_texture" % slot] = materials.images[description.textures[slot].image]
		_uniforms["muster_%s_sampler" % slot] = description.textures[slot].sampler
	if description.has("morphs"):
		_uniforms.muster_has_morphs = true
		_uniforms.muster_morphs = _make_morph_texture(description.morphs)


## Takes over [param transforms].
func draw(
	transforms: PackedFloat32Array,
	offsets: Vector3i,
	shadows: GeometryInstance3D.ShadowCastingSetting
) -> void:
	if _used == _nodes.size():
		_add_node()
	var node := _nodes[_used]
	var multimesh := node.multimesh
	@warning_ignore("integer_division")
	var count := transforms.size() / FLOATS_PER_INSTANCE
	if count > multimesh.instance_count or 4 * count + 64 < multimesh.instance_count:
		multimesh.visible_instance_count = 0
		multimesh.instance_count = count + (count >> 2)
	transforms.resize(multimesh.instance_count * FLOATS_PER_INSTANCE)
	multimesh.visible_instance_count = count
	multimesh.buffer = transforms
	if offsets != _offsets[_used]:
		_offsets[_used] = offsets
		_set_uniform(node.material_override, &"muster_batch", offsets)
	if shadows != node.cast_shadow:
		node.cast_shadow = shadows
	node.visible = true
	_used += 1


func finish_frame(bounds: AABB, layers: int) -> void:
	var source := _materials.override_for(_material_name)
	var settings := [layers, source, _materials.revision]
	if settings != _settings:
		_settings = settings
		_set_up = 0
	for i in range(_set_up, _nodes.size()):
		_nodes[i].layers = layers
		_nodes[i].material_override = _make_material(source, _offsets[i])
	_set_up = _nodes.size()
	for i in _nodes.size():
		var node := _nodes[i]
		if i >= _used:
			node.visible = false
			continue
		if bounds != node.multimesh.custom_aabb:
			node.multimesh.custom_aabb = bounds
		if source:
			_materials.copy_uniforms(source, node.material_override)
	_used = 0


func _add_node() -> void:
	var node := MultiMeshInstance3D.new()
	node.gi_mode = GeometryInstance3D.GI_MODE_DYNAMIC
	node.multimesh = MultiMesh.new()
	node.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	node.multimesh.mesh = _mesh
	_nodes.append(node)
	_offsets.append(Vector3i.ZERO)
	add_child(node)


## Each batch has its own copy of a material and its passes, since the offsets and textures are uniforms.
func _make_material(source: ShaderMaterial, offsets: Vector3i) -> ShaderMaterial:
	var material := ShaderMaterial.new()
	material.shader = source.shader if source else _own_shader
	for uniform: StringName in _uniforms:
		material.set_shader_parameter(uniform, _uniforms[uniform])
	material.set_shader_parameter(&"muster_batch", offsets)
	if source:
		material.render_priority = source.render_priority
		if source.next_pass is ShaderMaterial:
			material.next_pass = _make_material(source.next_pass, offsets)
	return material


static func _set_uniform(material: ShaderMaterial, uniform: StringName, value: Variant) -> void:
	while material:
		material.set_shader_parameter(uniform, value)
		material = material.next_pass


static func _make_morph_texture(bytes: PackedByteArray) -> ImageTexture:
	var texels := bytes.size() >> 4
	var size := Vector2i(mini(texels, MORPH_WIDTH), ceili(texels / float(MORPH_WIDTH)))
	bytes.resize(16 * size.x * size.y)
	var image := Image.create_from_data(size.x, size.y, false, Image.FORMAT_RGBAF, bytes)
	return ImageTexture.create_from_image(image)
