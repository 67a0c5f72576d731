@tool
class_name MusterSocket
extends Node3D
## Follows a socket or a bone of one character in a [MusterCrowd].
##
## Give it particles, a light or an [Area3D] as children. It moves in the same frame as the
## character is drawn, and may be anywhere in the tree.

## The character has been despawned. The node stays where it is, and [member character] is 0.
signal character_lost

## The crowd that holds the character. If it is not set, it is the node's parent.
@export var crowd: MusterCrowd:
	set(value):
		crowd = value
		_listen()

## The name of a socket, or else of a bone.
@export var socket: StringName:
	set(value):
		socket = value
		_asset = null

## Relative to the socket.
@export var offset := Transform3D()

## The handle that [method MusterCrowd.spawn] gave, or 0 to follow nothing.
var character := 0:
	set(value):
		character = value
		_asset = null
		_check_crowd()

var _heard: MusterCrowd
var _asset: MusterAsset
var _read: Callable


func _init() -> void:
	physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		_listen()


func _listen() -> void:
	if is_instance_valid(_heard):
		_heard.advanced.disconnect(_follow)
	_heard = crowd if is_instance_valid(crowd) else get_parent() as MusterCrowd
	_asset = null
	if _heard:
		_heard.advanced.connect(_follow)
	_check_crowd()


func _check_crowd() -> void:
	if character and is_inside_tree() and not is_instance_valid(_heard):
		push_error("MusterSocket: %s has no crowd. Set `crowd` first, or make it a child of one." % name)


func _follow() -> void:
	if not character or not is_inside_tree() or not _heard.is_inside_tree():
		return
	if not _heard.is_valid(character):
		character = 0
		character_lost.emit()
		return
	if not _asset or _asset != _heard.get_character_asset(character):
		_find_socket()
	if _read.is_valid():
		global_transform = _heard.global_transform * _read.call(character, socket) * offset


func _forget_asset() -> void:
	_asset = null


func _find_socket() -> void:
	_asset = _heard.get_character_asset(character)
	_read = Callable()
	if not _asset:  # it is an item, and the crowd has logged that
		character = 0
		return
	if not _asset.changed.is_connected(_forget_asset):
		_asset.changed.connect(_forget_asset)
	if socket in _asset.get_socket_names():
		_read = _heard.get_socket_transform
	elif socket in _asset.get_bone_names():
		_read = _heard.get_bone_transform
	else:
		push_error(
			(
				'MusterSocket: %s has no socket or bone "%s". Set `socket` to a bone, or to one of: %s.'
				% [_asset.resource_path, socket, ", ".join(_asset.get_socket_names())]
			)
		)
