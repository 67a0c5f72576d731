"""Finding every action that moves a character."""
import math
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object

from .stage import shape_keys_of, with_movers

HAS_SLOTS = bpy.app.version >= (4, 4)  # from 5.0 on, actions have no curves outside their slots


@dataclass
class Clip:
    name: str
    action: Action
    players: list[tuple[Any, Any]]  # what plays the action, and from which of its slots
    frames: range
    matrices: list[np.ndarray] = field(default_factory=list)  # a frame: the armature's, then each bone's
    shape_values: list[dict[Object, list[float]]] = field(default_factory=list)  # a frame: by mesh


def curves_by_slot(action: Action) -> list[tuple[Any, list[FCurve]]]:
    if not HAS_SLOTS:
        return [(None, list(action.fcurves))]
    bags = [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]
    return [
        (slot, [curve for bag in bags if bag.slot_handle == slot.handle for curve in bag.fcurves])
        for slot in action.slots
    ]


def actions_on(owner: Any) -> list[tuple[Action, Any]]:
    """The actions and slots that the user has put on it, as the active one or in its NLA."""
    data = owner.animation_data
    uses = [data, *(strip for track in data.nla_tracks for strip in track.strips)] if data else []
    return [(use.action, use.action_slot if HAS_SLOTS else None) for use in uses if use.action]


def count_fitting(owner: Any, paths: set[str]) -> int:
    """How many of the curves on bones and shape keys have something to move."""
    count = 0
    for path in paths:
        try:
            owner.path_resolve(path)
            count += path.startswith(("pose.bones[", "key_blocks["))
        except ValueError:
            pass
    return count


def find_players(action: Action, slot: Any, paths: set[str], cast: list[Any], taken: set[Any]) -> list[Any]:
    """An action that nothing has is played by whatever it fits best."""
    if (action, slot) in taken:
        return [owner for owner in cast if (action, slot) in actions_on(owner)]
    fits = [count_fitting(owner, paths) for owner in cast]
    return [owner for owner, fit in zip(cast, fits) if fit and fit == max(fits)]


def find_clips(meshes: list[Object]) -> list[Clip]:
    objects = with_movers(meshes)
    cast = [*objects, *filter(None, map(shape_keys_of, objects))]
    taken = {use for owner in [*bpy.data.objects, *bpy.data.shape_keys] for use in actions_on(owner)}
    clips = []
    for action in bpy.data.actions:
        players = [
            (owner, slot)
            for slot, curves in curves_by_slot(action)
            if curves
            for owner in find_players(action, slot, {curve.data_path for curve in curves}, cast, taken)
        ]
        if players:
            first, last = action.frame_range
            clips.append(Clip(action.name, action, players, range(math.floor(first), math.ceil(last) + 1)))
    return clips
