"""Sampling a character's clips, and its rest pose."""
import time
from dataclasses import dataclass
from typing import Any, Iterator

import bpy
import numpy as np
from bpy.types import Action, Object
from mathutils import Matrix

from .clips import Clip
from .keyed import Keyed
from .source import Character, resting_stage
from .stage import Stage, shape_keys_of, with_movers

SECONDS_AT_A_TIME = 0.2  # between two looks at the user's input


@dataclass
class Rest:
    world: Matrix  # the armature's
    matrices: list[Matrix]  # from each mesh's space to the armature's
    shape_values: dict[Object, list[float]]


def play(double: Any, action: Action, slot: Any) -> None:
    data = double.animation_data or double.animation_data_create()
    data.use_tweak_mode = data.use_nla = False
    data.action, data.action_blend_type, data.action_influence = action, "REPLACE", 1
    if slot:
        data.action_slot = slot


def shape_values(double: Object, graph: Any) -> list[float]:
    keys = shape_keys_of(double)
    blocks = keys.evaluated_get(graph).key_blocks[1:] if keys else []
    return [0 if block.mute else block.value for block in blocks]


def measure_rest(stage: Stage, character: Character, frame: int) -> Rest:
    stage.doubles[character.armature].data.pose_position = "REST"
    for source in character.meshes:
        stage.doubles[source].modifiers.clear()
    graph = stage.evaluate(frame)
    world, *meshes = (
        stage.doubles[each].evaluated_get(graph).matrix_world.copy()
        for each in (character.armature, *character.meshes)
    )
    values = {each: shape_values(stage.doubles[each], graph) for each in character.meshes}
    return Rest(world, [world.inverted_safe() @ mesh for mesh in meshes], values)


def rest_of(character: Character) -> Rest:
    """It is the same wherever the playhead is."""
    with resting_stage([character.armature, *character.meshes]) as stage:
        return measure_rest(stage, character, bpy.context.scene.frame_start)


def rest_as_shown(character: Character) -> Rest:
    """As Rest Position shows it at the playhead, which is what a garment is modelled over."""
    with Stage(with_movers([character.armature, *character.meshes])) as stage:
        return measure_rest(stage, character, bpy.context.scene.frame_current)


def stop_other_clips(stage: Stage, clip: Clip) -> None:
    """A control rig or an IK target plays on beside an object's clip, since the pose needs both."""
    if all(isinstance(owner, bpy.types.Key) for owner, _ in clip.players):
        stage.stop(stage.doubles)  # or a blink would also walk
    else:
        stage.stop(filter(None, (shape_keys_of(each) for each in stage.objects if each.type == "MESH")))


def sample_some_frames(character: Character, clip: Clip, keyed: Keyed) -> None:
    armature = character.armature
    with Stage(with_movers(character.meshes)) as stage:
        stop_other_clips(stage, clip)
        keyed.reset(stage)
        for source in character.meshes:
            stage.doubles[source].modifiers.clear()  # only its shape keys' values are wanted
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
    keyed = Keyed(clips)
    for clip in clips:
        while len(clip.matrices) < len(clip.frames):
            sample_some_frames(character, clip, keyed)
            yield sum(len(each.matrices) for each in clips) / total
