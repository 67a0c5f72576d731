"""Finding every action that moves a character, and sampling it."""
import math
import time
from dataclasses import dataclass, field
from typing import Any, Iterator

import bpy
import numpy as np
from bpy.types import Action, Object
from mathutils import Matrix

from .source import Character
from .stage import Stage, shape_keys_of, with_movers

SECONDS_AT_A_TIME = 0.2  # between two looks at the user's input
HAS_SLOTS = bpy.app.version >= (4, 4)  # from 5.0 on, actions have no curves outside their slots


@dataclass
class Clip:
    name: str
    action: Action
    players: list[tuple[Any, Any]]  # what plays the action, and from which of its slots
    frames: range
    matrices: list[np.ndarray] = field(default_factory=list)  # a frame: the armature's, then each bone's
    shape_values: list[dict[Object, list[float]]] = field(default_factory=list)  # a frame: by mesh


def paths_by_slot(action: Action) -> list[tuple[Any, set[str]]]:
    if not HAS_SLOTS:
        return [(None, {curve.data_path for curve in action.fcurves})]
    bags = [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]
    return [
        (slot, {curve.data_path for bag in bags if bag.slot_handle == slot.handle for curve in bag.fcurves})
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
            for slot, paths in paths_by_slot(action)
            if paths
            for owner in find_players(action, slot, paths, cast, taken)
        ]
        if players:
            first, last = action.frame_range
            clips.append(Clip(action.name, action, players, range(math.floor(first), math.ceil(last) + 1)))
    return clips


def keyed_bones(clips: list[Clip]) -> set[tuple[Any, str]]:
    """Each bone that any clip keys, as its armature and its path there."""
    return {
        (owner, path.rpartition(".")[0])
        for clip in clips
        for slot, paths in paths_by_slot(clip.action)
        for owner, played in clip.players
        if played == slot
        for path in paths
    }


def rest_keyed_bones(stage: Stage, keyed: set[tuple[Any, str]]) -> None:
    """They hold whatever played last. A bone that is posed and never keyed keeps its pose."""
    for owner in stage.objects:
        for bone in stage.doubles[owner].pose.bones if owner.pose else []:
            if (owner, bone.path_from_id()) in keyed:
                bone.matrix_basis = Matrix.Identity(4)


def play(double: Any, action: Action, slot: Any) -> None:
    data = double.animation_data or double.animation_data_create()
    data.use_tweak_mode = data.use_nla = False
    data.action, data.action_blend_type, data.action_influence = action, "REPLACE", 1
    if slot:
        data.action_slot = slot


def stop_objects(stage: Stage) -> None:
    for owner in stage.objects:
        if data := stage.doubles[owner].animation_data:
            data.use_tweak_mode = data.use_nla = False
            data.action = None


def shape_values(double: Object, graph: Any) -> list[float]:
    keys = shape_keys_of(double)
    blocks = keys.evaluated_get(graph).key_blocks[1:] if keys else []
    return [0 if block.mute else block.value for block in blocks]


def sample_some_frames(character: Character, clip: Clip, keyed: set[tuple[Any, str]]) -> None:
    armature = character.armature
    with Stage(with_movers(character.meshes)) as stage:
        for source in character.meshes:
            stage.doubles[source].modifiers.clear()  # only its shape keys' values are wanted
        rest_keyed_bones(stage, keyed)
        if all(isinstance(owner, bpy.types.Key) for owner, _ in clip.players):
            stop_objects(stage)  # or a blink would also walk
        for owner, slot in clip.players:
            play(stage.doubles[owner], clip.action, slot)
        deadline = time.monotonic() + SECONDS_AT_A_TIME
        for frame in clip.frames[len(clip.matrices):]:
            graph = stage.evaluate(frame)
            posed = stage.doubles[armature].evaluated_get(graph)
            bones = (posed.pose.bones[bone.name].matrix for bone in armature.data.bones)
            clip.matrices.append(np.array([posed.matrix_world, *bones]))
            values = {each: shape_values(stage.doubles[each], graph) for each in character.meshes}
            clip.shape_values.append(values)
            if time.monotonic() > deadline:
                return


def sample(character: Character, clips: list[Clip]) -> Iterator[float]:
    """Fills the clips a few frames at a time, and yields the share that is done."""
    total = sum(len(clip.frames) for clip in clips)
    keyed = keyed_bones(clips)
    for clip in clips:
        while len(clip.matrices) < len(clip.frames):
            sample_some_frames(character, clip, keyed)
            yield sum(len(each.matrices) for each in clips) / total
