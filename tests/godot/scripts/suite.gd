extends SceneTree
## Runs each `test_` method under a fresh `stage`. A test also fails on any error that it did not expect.

const GUARD := "res://baked/guard.muster"
const SWORD := "res://baked/sword.muster"
const HAND := "attachment.right.sword"

var stage: Node

var _log := ErrorLog.new()
var _failures := 0


class ErrorLog:
	extends Logger

	var messages: PackedStringArray

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		rationale: String,
		_notify: bool,
		_type: int,
		_backtraces: Array[ScriptBacktrace]
	) -> void:
		messages.append(code + rationale)


func _initialize() -> void:
	await process_frame
	OS.add_logger(_log)
	print("suite begins")
	var only := OS.get_cmdline_user_args()
	for method in get_method_list():
		if method.name.begins_with("test_") and (only.is_empty() or only[0] in method.name):
			await _run(method.name)
	var headless := DisplayServer.get_name() == "headless"
	print("suite ends: ", "headless" if headless else RenderingServer.get_current_rendering_method())
	OS.remove_logger(_log)
	quit(1 if _failures else 0)


func make_stage() -> Node:
	return Node3D.new()


func check(holds: bool, what: Variant = "") -> void:
	if not holds:
		push_error("A check failed. ", what)


func check_equal(got: Variant, expected: Variant) -> void:
	check(got == expected, "%s is not %s" % [got, expected])


func check_near(got: Vector3, expected: Vector3, tolerance := 0.002) -> void:
	check(got.distance_to(expected) <= tolerance, "%s is not %s" % [got, expected])


## The call logs one error of Muster's, which has the words, and gives nothing.
func check_refused(action: Callable, words: String) -> void:
	var earlier := _log.messages.duplicate()
	_log.messages.clear()
	var result: Variant = action.call()
	# Godot adds its own lines when a file does not load.
	var logged := Array(_log.messages).filter(
		func(line: String) -> bool: return "Muster" in line
	)
	_log.messages = earlier
	check(logged.size() == 1 and words in logged[0], "%s lacks: %s" % [logged, words])
	check(not result or result is Transform3D, result)


## It advances only when told to.
func add_crowd(path: String) -> MusterCrowd:
	var crowd := MusterCrowd.new()
	crowd.auto_advance = false
	crowd.asset = load(path)
	stage.add_child(crowd)
	return crowd


func at(x: float, y: float, z: float) -> Transform3D:
	return Transform3D(Basis(), Vector3(x, y, z))


## Holds a character at a moment of a clip.
func hold(crowd: MusterCrowd, character: int, clip: String, seconds: float) -> void:
	var length := crowd.get_character_asset(character).get_clip_length(clip)
	crowd.play(character, clip, 0.0, 0.0, seconds / length)


## A scene that Godot has imported, posed by its own AnimationPlayer.
func add_posed(path: String, clip: String, seconds: float) -> Node3D:
	var scene: Node3D = load(path).instantiate()
	stage.add_child(scene)
	var player: AnimationPlayer = scene.get_node("AnimationPlayer")
	player.play(clip, -1, 0.0)
	player.seek(seconds, true)
	for mesh: MeshInstance3D in scene.find_children("*", "MeshInstance3D"):
		match_crowd(mesh)
	return scene


## Without Godot's own levels, and filtered as a crowd is.
func match_crowd(mesh: MeshInstance3D) -> void:
	mesh.lod_bias = 100.0
	for surface in mesh.mesh.get_surface_count():
		var material := mesh.get_active_material(surface) as BaseMaterial3D
		if material:
			material.texture_filter = BaseMaterial3D.TEXTURE_FILTER_LINEAR_WITH_MIPMAPS_ANISOTROPIC


func _run(test: String) -> void:
	stage = make_stage()
	root.add_child(stage)
	await call(test)
	stage.free()
	await process_frame
	print("passed " if _log.messages.is_empty() else "FAILED ", test)
	_failures += _log.messages.size()
	_log.messages.clear()
