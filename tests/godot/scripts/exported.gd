extends SceneTree
## Runs the equipment scene of an exported game.


func _initialize() -> void:
	var demo: Node = load("res://equipment.tscn").instantiate()
	root.add_child(demo)
	for i in 3:
		await process_frame
	print("draws ", demo.find_children("*", "MultiMeshInstance3D", true, false).size())
	quit()
