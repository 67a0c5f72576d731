@tool
extends EditorPlugin
## Opens the crowd scene and the help in the editor, and prints what it finds.


func _enter_tree() -> void:
	await _wait()
	while EditorInterface.get_resource_filesystem().is_scanning():
		await _wait()
	EditorInterface.open_scene_from_path("res://crowd.tscn")
	await _wait()
	var crowd: MusterCrowd = EditorInterface.get_edited_scene_root().get_node("Crowd")
	var found := {"previewed": [crowd.get_characters().size()], "draws": crowd.get_stats().draws}
	crowd.preview_count = 3
	await _wait()
	found.previewed.append(crowd.get_characters().size())
	var packed := PackedScene.new()
	packed.pack(crowd.owner)
	ResourceSaver.save(packed, "res://saved.tscn")
	found.saved = FileAccess.get_file_as_string("res://saved.tscn")
	for type: String in ["MusterCrowd", "MusterAsset"]:
		EditorInterface.get_script_editor().goto_help("class_name:" + type)
		await _wait()
		var page := EditorInterface.get_script_editor().find_child(type, true, false)
		found[type] = page.find_children("*", "RichTextLabel", true, false)[0].get_parsed_text()
	print("found ", JSON.stringify(found))
	get_tree().quit()


func _wait() -> void:
	for i in 20:
		await get_tree().process_frame
