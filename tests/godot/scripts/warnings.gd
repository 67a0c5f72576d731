extends "suite.gd"
## Godot as the linter of the project's GDScript: each warning that is on by default is an error.

const WARNINGS := "debug/gdscript/warnings/"
const FOLDERS := ["res://", "res://addons/muster", "res://addons/muster/internal", "res://baked/guard"]


func test_every_script_compiles_with_warnings_as_errors() -> void:
	for setting in ProjectSettings.get_property_list():
		if setting.name.begins_with(WARNINGS) and is_same(ProjectSettings.get_setting(setting.name), 1):
			ProjectSettings.set_setting(setting.name, 2)
	ProjectSettings.set_setting(WARNINGS + "directory_rules", {})
	await process_frame
	var count := 0
	for folder: String in FOLDERS + ["res://tests"]:
		for file in DirAccess.get_files_at(folder):
			if file.ends_with(".gd"):
				check_equal(_compile(FileAccess.get_file_as_string(folder.path_join(file)), folder), OK)
				count += 1
	check(count > 15, count)
	Engine.print_error_messages = false
	var control := _compile("func f():\n\tvar unused := 1\n", "res://")
	Engine.print_error_messages = true
	check_equal(control, ERR_PARSE_ERROR)


## A copy, since a script that is running cannot be compiled again.
func _compile(source: String, folder: String) -> Error:
	var script := GDScript.new()
	script.source_code = source.replace("class_name ", "# ")
	script.resource_path = folder.path_join("copy_%d.gd" % source.hash())
	return script.reload()
