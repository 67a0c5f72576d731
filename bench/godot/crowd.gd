extends SceneTree
## The CPU time for each walking guard, with Godot's own nodes and with a MusterCrowd. Linux only.
##
##     ./dev godot --script "$PWD/bench/godot/crowd.gd" --rendering-method gl_compatibility
##
## No viewport is active, so the renderer takes every upload and rasterises nothing. Time is that of all
## the process's threads, less that of a frame of the empty scene.

const COUNTS: Array[int] = [1000, 10000]
const SPACING := 1.5
const RUNS := 15
const WARM_UP_FRAMES := 8
const IDLE_MICROSECONDS := 20000

var _camera := Camera3D.new()


func _initialize() -> void:
	await process_frame
	root.size = Vector2i(160, 90)
	root.add_child(_camera)
	RenderingServer.viewport_set_active(root.get_viewport_rid(), false)
	RenderingServer.render_loop_enabled = false
	var empty := await _time(Node3D.new(), 10)
	print("%s; an empty frame takes %.0f µs" % [RenderingServer.get_current_rendering_method(), empty])
	print("| Guards | Setting | µs each | Times less |")
	for count in COUNTS:
		var side := SPACING * sqrt(count)
		_camera.look_at_from_position(Vector3(side / 2, side / 4, 1.5 * side), Vector3(side / 2, 0, side / 2))
		var theirs := (await _time(_nodes(count), 1) - empty) / count
		print("| %d | AnimationPlayer and Skeleton3D | %.2f | |" % [count, theirs])
		for setting: String in ["Full detail", "Defaults"]:
			var ours := (await _time(_crowd(count, setting), 10) - empty) / count
			print("| %d | %s | %.3f | %.1f |" % [count, setting, ours, theirs / ours])
	quit()


func _place(i: int, count: int) -> Transform3D:
	var columns := ceili(sqrt(count))
	return Transform3D(Basis(), SPACING * Vector3(i % columns, 0, floorf(i / float(columns))))


## Each has LOD0's skin and one small mesh, since Godot keeps a copy of the vertices for every instance.
func _nodes(count: int) -> Node:
	var guard: Node = load("res://baked/guard/guard.glb").instantiate()
	var meshes := guard.find_children("*", "MeshInstance3D")
	meshes[0].mesh = meshes[-1].mesh
	for mesh: Node in meshes.slice(1):
		mesh.free()
	for attachment in guard.find_children("*", "BoneAttachment3D"):
		attachment.free()
	var player: AnimationPlayer = guard.get_node("AnimationPlayer")
	for clip in player.get_animation_list():
		var animation := player.get_animation(clip)
		animation.loop_mode = Animation.LOOP_LINEAR
		for track in range(animation.get_track_count() - 1, -1, -1):
			if animation.track_get_type(track) == Animation.TYPE_BLEND_SHAPE:
				animation.remove_track(track)
	player.autoplay = "Walk"
	var scene := PackedScene.new()
	scene.pack(guard)
	guard.free()
	var all := Node3D.new()
	for i in count:
		var each: Node3D = scene.instantiate()
		each.transform = _place(i, count)
		each.ready.connect(each.get_node("AnimationPlayer").seek.bind(randf()))
		all.add_child(each)
	return all


## At full detail every guard has all his bones posed and uploaded in every frame, as with Godot's nodes.
func _crowd(count: int, setting: String) -> Node:
	var crowd := MusterCrowd.new()
	crowd.asset = load("res://baked/guard.muster")
	# The window is small, so this is a pixel of a screen 1080 high.
	crowd.shared_pose_error = root.size.y / 1080.0 if setting == "Defaults" else 0.0
	crowd.frustum_culling = setting == "Defaults"
	for i in count:
		var guard := crowd.spawn(_place(i, count))
		crowd.set_parameter(guard, "speed", 1.2)
		if setting == "Full detail":
			crowd.set_level(guard, 0)
	return crowd


## Microseconds for each frame, in the fastest of several runs of so many frames. Godot's thread for X11
## events sometimes spins for milliseconds, whatever the scene.
func _time(scene: Node, frames: int) -> float:
	root.add_child(scene)
	await _run(WARM_UP_FRAMES)
	_wait_for_idle_threads()
	var times: Array[float] = []
	for run in RUNS:
		var start := _cpu_time()
		await _run(frames)
		times.append((_cpu_time() - start) / frames)
	scene.free()
	return times.min()


func _run(frames: int) -> void:
	for frame in frames:
		await process_frame
		RenderingServer.force_draw(false)


## Godot compiles shaders in the background.
func _wait_for_idle_threads() -> void:
	for attempt in 50:
		var start := _cpu_time()
		OS.delay_msec(400)
		if _cpu_time() - start < IDLE_MICROSECONDS:
			return


func _cpu_time() -> float:
	OS.delay_usec(1)  # the kernel counts a thread's time when it stops running
	var nanoseconds := 0
	for thread in DirAccess.get_directories_at("/proc/self/task"):
		var file := FileAccess.open("/proc/self/task/%s/schedstat" % thread, FileAccess.READ)
		nanoseconds += file.get_line().get_slice(" ", 0).to_int() if file else 0
	return nanoseconds / 1000.0
