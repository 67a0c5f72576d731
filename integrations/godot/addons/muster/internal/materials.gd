@tool
extends RefCounted
## What a crowd's meshes share: textures, shaders, and the user's own materials.

## Muster's muster_image_encoding.
enum Encoding { RGBA, PNG, JPEG, BC1, BC3, BC4, BC5 }

const BLOCK_FORMATS := {
	Encoding.BC1: Image.FORMAT_DXT1,
	Encoding.BC3: Image.FORMAT_DXT5,
	Encoding.BC4: Image.FORMAT_RGTC_R,
	Encoding.BC5: Image.FORMAT_RGTC_RG,
}
## By Muster's muster_alpha_mode, as Godot imports glTF.
const ALPHA_CODE := [
	"", "ALPHA = muster_alpha; ALPHA_SCISSOR_THRESHOLD = muster_alpha_cutoff;", "ALPHA = muster_alpha;"
]
const ALPHA_MODES := ["", "", ", depth_prepass_alpha"]
const SHADER := """shader_type spatial;
render_mode diffuse_burley, %s%s;
#include "res://addons/muster/surface.gdshaderinc"
void vertex() { MUSTER_VERTEX; }
void fragment() { MUSTER_FRAGMENT; %s }
"""
const UNKNOWN_NAME := 'MusterCrowd: no loaded asset has a material "%s". In `materials`, use one of: %s.'
const CANNOT_SKIN := (
	"MusterCrowd: %s cannot skin. Give it and each next pass a ShaderMaterial whose shader includes "
	+ "res://addons/muster/skinning.gdshaderinc, and has `MUSTER_SKIN;` first in vertex()."
)

## Weak, so that the shaders go with the last crowd.
static var _shaders: Dictionary[String, WeakRef] = {}

## The frame's palettes, which the library fills.
var frame := Texture2DArray.new()
var images: Dictionary[int, Texture2D] = {}
## Goes up when the copies of the user's materials must be made again.
var revision := 0

var _override: ShaderMaterial
var _by_name: Dictionary[String, ShaderMaterial] = {}
var _passes := []
var _uniform_names: Dictionary[Shader, PackedStringArray] = {}
var _refused := {}
var _checked_names := {}


static func shader_for(alpha_mode: int, double_sided: bool) -> Shader:
	var culling := "cull_disabled" if double_sided else "cull_back"
	var code := SHADER % [culling, ALPHA_MODES[alpha_mode], ALPHA_CODE[alpha_mode]]
	var shader: Shader = _shaders[code].get_ref() if _shaders.has(code) else null
	if not shader:
		shader = Shader.new()
		shader.code = code
		_shaders[code] = weakref(shader)
	return shader


func add_image(id: int, encoding: Encoding, size: Vector2i, data: PackedByteArray) -> void:
	var image := Image.new()
	match encoding:
		Encoding.RGBA:
			image.set_data(size.x, size.y, false, Image.FORMAT_RGBA8, data)
		Encoding.PNG:
			image.load_png_from_buffer(data)
		Encoding.JPEG:
			image.load_jpg_from_buffer(data)
		_:
			image.set_data(size.x, size.y, true, BLOCK_FORMATS[encoding], data)
	if image.is_empty():
		push_error("MusterCrowd: an asset has a damaged texture. Make it again with `muster bake`.")
		images[id] = null
		return
	if not image.is_compressed():
		image.convert(Image.FORMAT_RGBA8)  # Godot reads a grey image as linear
		image.generate_mipmaps()
	images[id] = ImageTexture.create_from_image(image)


## Once a frame, since a script may change a material or the dictionary at any time.
func read_overrides(crowd: MusterCrowd) -> void:
	var passes := []
	_by_name.clear()
	_override = _accept(crowd.material_override, "material_override", passes)
	for key: Variant in crowd.materials:
		_by_name[str(key)] = _accept(crowd.materials[key], 'materials["%s"]' % [key], passes)
		_check_name(crowd, str(key))
	if passes != _passes:
		_passes = passes
		_uniform_names.clear()
		revision += 1


## Null for the asset's own.
func override_for(material_name: String) -> ShaderMaterial:
	var named: ShaderMaterial = _by_name.get(material_name)
	return named if named else _override


func copy_uniforms(source: ShaderMaterial, copy: ShaderMaterial) -> void:
	while copy:
		for uniform in _own_uniforms(source.shader):
			var value: Variant = source.get_shader_parameter(uniform)
			if not is_same(value, copy.get_shader_parameter(uniform)):
				copy.set_shader_parameter(uniform, value)
		source = source.next_pass as ShaderMaterial
		copy = copy.next_pass


## It is only a warning, since the asset that has the material may be spawned later.
func _check_name(crowd: MusterCrowd, material_name: String) -> void:
	if _checked_names.has(material_name) or crowd.get_assets().is_empty():
		return
	_checked_names[material_name] = true
	var names := PackedStringArray()
	for asset: MusterAsset in crowd.get_assets():
		names.append_array(asset.get_material_names())
	if material_name not in names:
		push_warning(UNKNOWN_NAME % [material_name, ", ".join(names)])


## Adds what the copies depend on to [param passes].
func _accept(material: Variant, place: String, passes: Array) -> ShaderMaterial:
	var each: Variant = material
	while each != null:
		if each is not ShaderMaterial or not each.shader:
			_refuse(place, each)
			return null
		passes.append([each, each.shader, each.shader.code, each.render_priority])
		each = each.next_pass
	return material


func _refuse(place: String, material: Variant) -> void:
	var key := "%s %s" % [place, material]
	# In the editor, a new material has no shader yet.
	if not _refused.has(key) and not (Engine.is_editor_hint() and material is ShaderMaterial):
		_refused[key] = true
		push_error(CANNOT_SKIN % place)


func _own_uniforms(shader: Shader) -> PackedStringArray:
	if not _uniform_names.has(shader):
		var names := PackedStringArray()
		var skins := false
		for uniform: Dictionary in shader.get_shader_uniform_list():
			skins = skins or uniform.name == "muster_batch"
			if not uniform.name.begins_with("muster_"):
				names.append(uniform.name)
		if not skins:
			_refuse("the shader " + shader.resource_path, shader)
		_uniform_names[shader] = names
	return _uniform_names[shader]
