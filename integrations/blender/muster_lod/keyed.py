"""What clips key holds whatever played last. This puts it back to rest, on a stage."""
import re
from typing import Any, Iterator

import bpy
from bpy.types import FCurve
from mathutils import Matrix

from .clips import Clip, curves_by_slot
from .stage import Stage

Values = dict[int, float]  # of one property, by index
CUSTOM_PROPERTY = re.compile(r'(.*)\["((?:[^"\\]|\\.)*)"\]')


def played_curves(clip: Clip) -> Iterator[tuple[Any, FCurve]]:
    for slot, curves in curves_by_slot(clip.action):
        for owner in (owner for owner, played in clip.players if played == slot):
            yield from ((owner, curve) for curve in curves)


def starting_values(clip: Clip) -> dict[tuple[Any, str], Values]:
    """By owner and path."""
    starts: dict[tuple[Any, str], Values] = {}
    for owner, curve in played_curves(clip):
        values = starts.setdefault((owner, curve.data_path), {})
        if not curve.mute and not curve.is_empty:
            is_shape = curve.data_path.startswith("key_blocks[") and curve.data_path.endswith(".value")
            values[curve.array_index] = 0 if is_shape else curve.evaluate(clip.frames[0])
    return starts


def distance_from_neutral(path: str, values: Values) -> float:
    ones = range(3) if path.endswith("scale") else [0] if path.endswith("quaternion") else []
    return sum((value - (index in ones)) ** 2 for index, value in values.items())


def set_property(owner: Any, path: str, values: Values) -> None:
    custom = CUSTOM_PROPERTY.fullmatch(path)
    holder_path, name = custom.groups() if custom else path.rpartition(".")[::2]
    try:
        now, holder = owner.path_resolve(path), owner.path_resolve(holder_path) if holder_path else owner
    except ValueError:  # a curve that has nothing to move
        return
    if getattr(holder, "id_data", None) != owner or path == "hide_viewport":
        return  # the user's own data is not the stage's to change, and a hidden double would not move
    if isinstance(now, (float, int)) and 0 in values:
        if custom:
            holder[bpy.utils.unescape_identifier(name)] = type(now)(values[0])
        elif hasattr(holder, name) and not holder.is_property_readonly(name):
            setattr(holder, name, type(now)(values[0]))
    elif hasattr(now, "__setitem__"):
        for index in values.keys() & range(len(now)):
            now[index] = type(now[index])(values[index])


class Keyed:
    """Bones rest with no pose, and shape keys at zero. What is posed and never keyed stays as it is.

    All else rests where a clip starts it, and nearest to neutral if clips differ. Neutral itself would put an
    IK target at the origin, and undo the scale and the turn that an armature from FBX has as keys.
    """

    def __init__(self, clips: list[Clip]) -> None:
        starts = [each for clip in clips for each in starting_values(clip).items()]
        starts.sort(key=lambda each: -distance_from_neutral(each[0][1], each[1]))
        self.properties: dict[tuple[Any, str], Values] = {}
        for place, values in starts:
            self.properties.setdefault(place, {}).update(values)
        self.holders = {(owner, path.rpartition(".")[0]) for owner, path in self.properties}

    def reset(self, stage: Stage) -> None:
        for (owner, path), values in self.properties.items():
            set_property(stage.doubles[owner], path, values)
        for owner in stage.objects:
            for bone in stage.doubles[owner].pose.bones if owner.pose else []:
                if (owner, bone.path_from_id()) in self.holders:
                    bone.matrix_basis = Matrix.Identity(4)
