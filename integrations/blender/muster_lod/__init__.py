"""Muster in Blender: a front end to `muster lod` and `muster wrap`."""
import bpy

from . import operators, panel, settings

bl_info = {
    "name": "Muster",
    "description": "Levels of detail fitted to a character's own motion",
    "version": (0, 1, 0),
    "blender": (3, 4, 0),
    "location": "3D Viewport > Sidebar > Muster",
    "category": "Mesh",
}

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (*settings.CLASSES, *operators.CLASSES, *panel.CLASSES)
)

# These replace the data that a running job holds on to.
_UPHEAVALS = ("undo_pre", "redo_pre", "load_pre")


def register() -> None:
    _register_classes()
    bpy.types.Scene.muster = bpy.props.PointerProperty(type=settings.Settings)
    for name in _UPHEAVALS:
        getattr(bpy.app.handlers, name).append(operators.cancel_job)


def unregister() -> None:
    operators.cancel_job()
    for name in _UPHEAVALS:
        getattr(bpy.app.handlers, name).remove(operators.cancel_job)
    del bpy.types.Scene.muster
    _unregister_classes()
