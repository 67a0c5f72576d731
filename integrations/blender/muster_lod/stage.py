"""A scratch scene with doubles of the user's objects, so that posing them disturbs nothing."""
from copy import copy
from typing import Any, Iterable, Iterator

import bpy
from bpy.types import Depsgraph, Object

TIES = {"parent": ["parent_type", "parent_bone", "matrix_parent_inverse"], "object": ["matrix_inverse"]}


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
    for modifier in owner.modifiers:
        names = (each.identifier for each in modifier.bl_rna.properties if each.type == "POINTER")
        yield from ((modifier, name) for name in names if isinstance(getattr(modifier, name), Object))
    for animated in (owner, owner.data, shape_keys_of(owner)):
        data = getattr(animated, "animation_data", None)  # an empty's image has none
        for curve in data.drivers if data else []:
            yield from ((target, "id") for variable in curve.driver.variables for target in variable.targets)


def with_movers(objects: Iterable[Object]) -> list[Object]:
    """The objects, and all that move them through parents, constraints, modifiers and drivers."""
    found = list(objects)
    for owner in found:
        for holder, name in references(owner):
            mover = getattr(holder, name)
            if isinstance(mover, bpy.types.Key):
                mover = next((each for each in bpy.data.objects if each.data == mover.user), None)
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
        # Setting a parent or a hook's object resets how the two are tied.
        ties = [tie for tie in TIES.get(name, []) if hasattr(holder, tie)]
        before = [copy(getattr(holder, tie)) for tie in ties]
        setattr(holder, name, self.doubles[getattr(holder, name)])
        for tie, value in zip(ties, before):
            setattr(holder, tie, value)

    def stop(self, originals: Iterable[Any]) -> None:
        """Their doubles play no action, though their drivers go on."""
        for original in originals:
            if data := self.doubles[original].animation_data:
                data.use_tweak_mode = data.use_nla = False
                data.action = None

    def evaluate(self, frame: int) -> Depsgraph:
        self.scene.frame_set(frame)
        return self.scene.view_layers[0].depsgraph
