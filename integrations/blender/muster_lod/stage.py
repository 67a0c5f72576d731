"""A scratch scene with doubles of the user's objects, so that posing them disturbs nothing."""
from typing import Any, Iterable, Iterator

import bpy
from bpy.types import Depsgraph, Object


def shape_keys_of(owner: Object) -> Any:
    return getattr(owner.data, "shape_keys", None)


def references(owner: Object) -> Iterator[tuple[Any, str]]:
    """Each place, as a holder and an attribute, where the object names something that moves it."""
    yield owner, "parent"
    for constrained in [owner, *(owner.pose.bones if owner.pose else [])]:
        for constraint in constrained.constraints:
            for holder in [constraint, *getattr(constraint, "targets", [])]:
                yield from (
                    (holder, name)
                    for name in ("target", "pole_target", "space_object")
                    if getattr(holder, name, None)
                )
    yield from ((modifier, "object") for modifier in owner.modifiers if getattr(modifier, "object", None))
    for animated in (owner, owner.data, shape_keys_of(owner)):
        for curve in animated.animation_data.drivers if animated and animated.animation_data else []:
            yield from ((target, "id") for variable in curve.driver.variables for target in variable.targets)


def with_movers(objects: Iterable[Object]) -> list[Object]:
    """The objects, and all that move them through parents, constraints, modifiers and drivers."""
    found = list(objects)
    for owner in found:
        for holder, name in references(owner):
            mover = getattr(holder, name)
            if isinstance(mover, Object) and mover not in found:
                found.append(mover)
    return found


class Stage:
    """A context manager. `doubles` maps objects, their data and their shape keys to the copies."""

    def __init__(self, objects: list[Object]) -> None:
        self.objects = objects
        self.doubles: dict[Any, Any] = {}

    def __enter__(self) -> "Stage":
        self.scene = bpy.data.scenes.new("Muster stage")
        self.scene.render.fps = bpy.context.scene.render.fps
        self.scene.render.fps_base = bpy.context.scene.render.fps_base
        try:
            for original in self.objects:
                self._add_double(original)
            for original in self.objects:
                for holder, name in references(self.doubles[original]):
                    if getattr(holder, name) in self.doubles:
                        self._redirect(holder, name)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        owned = [double for double in self.doubles.values() if not isinstance(double, bpy.types.Key)]
        meshes = [double for double in owned if isinstance(double, bpy.types.Mesh)]
        bpy.data.scenes.remove(self.scene)
        bpy.data.batch_remove([double for double in owned if double not in meshes])
        for mesh in meshes:  # in Blender 3.4, a batch would leave its shape keys behind
            bpy.data.meshes.remove(mesh)

    def _add_double(self, original: Object) -> None:
        double = self.doubles[original] = original.copy()
        double.hide_viewport = False
        self.scene.collection.objects.link(double)
        if original.type == "ARMATURE" or shape_keys_of(original):
            if original.data not in self.doubles:
                self.doubles[original.data] = original.data.copy()
            double.data = self.doubles[original.data]
        if shape_keys_of(original):
            self.doubles[shape_keys_of(original)] = shape_keys_of(double)
        if original.type == "ARMATURE":
            double.data.pose_position = "POSE"

    def _redirect(self, holder: Any, name: str) -> None:
        if name != "parent":
            setattr(holder, name, self.doubles[getattr(holder, name)])
            return
        # Setting a parent resets how the object is tied to it.
        tie = holder.parent_type, holder.parent_bone, holder.matrix_parent_inverse.copy()
        holder.parent = self.doubles[holder.parent]
        holder.parent_type, holder.parent_bone, holder.matrix_parent_inverse = tie

    def evaluate(self, frame: int) -> Depsgraph:
        self.scene.frame_set(frame)
        return self.scene.view_layers[0].depsgraph
