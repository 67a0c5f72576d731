@tool
extends EditorScenePostImport
## Gives each mesh of a model from Muster its level's visibility range.
##
## A rebuild replaces this file. To do more on import, name a script of your own in the Import dock that
## extends this one and calls [code]super(scene)[/code].

const KEY := "muster_godot"


func _post_import(scene: Node) -> Object:
	var found := false
	for mesh: MeshInstance3D in scene.find_children("*", "MeshInstance3D"):
		var extras: Dictionary = mesh.get_meta("extras", {})
		if extras.has(KEY):
			_set_level(mesh, scene, extras[KEY])
			mesh.remove_meta("extras")
			found = true
	if not found:
		push_error(
			"%s has no levels to set up. Build it with `muster lod --for godot`, and use Godot 4.4 or later."
			% get_source_file()
		)
	return scene


func _set_level(mesh: MeshInstance3D, scene: Node, level: Dictionary) -> void:
	var scale := _root_scale()
	var half_size := _vector(level.half_size) * scale
	mesh.visibility_range_begin = level.range[0] * scale
	mesh.visibility_range_end = level.range[1] * scale
	# Godot measures a range to the centre of this box, so all parts get the same one.
	var box := AABB(_vector(level.centre) * scale - half_size, 2 * half_size)
	mesh.custom_aabb = _transform_in(scene, mesh).affine_inverse() * box


func _root_scale() -> float:
	var settings := ConfigFile.new()
	settings.load(get_source_file() + ".import")
	return settings.get_value("params", "nodes/root_scale", 1.0)


func _transform_in(scene: Node, node: Node) -> Transform3D:
	var result := Transform3D()
	while node:
		if node is Node3D:
			result = node.transform * result
		node = null if node == scene else node.get_parent()
	return result


func _vector(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])
