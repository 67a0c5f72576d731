"""An armature and its sampled clips as glTF nodes and animations.

Node 0 is the armature object, which also turns Z up into Y up. The bones follow with their axes as they are.
"""
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from .clips import Clip
from .glb import Glb
from .motion import Rest

MOST_SHEAR = 0.005  # as a cosine between axes: it moves a point by about 1 mm in 400
Y_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


def to_quaternions(turns: np.ndarray) -> np.ndarray:
    """The nearest rotations, as x y z w, by Bar-Itzhack's method."""
    transposed = np.swapaxes(turns, -1, -2)
    trace = np.trace(turns, axis1=-2, axis2=-1)
    twist = (turns - transposed)[..., [2, 0, 1], [1, 2, 0]]
    form = np.zeros((*turns.shape[:-2], 4, 4))
    form[..., :3, :3] = turns + transposed - trace[..., None, None] * np.eye(3)
    form[..., 3, :3] = form[..., :3, 3] = twist
    form[..., 3, 3] = trace
    return np.linalg.eigh(form)[1][..., -1]


def to_local(armature: Object, matrices: np.ndarray) -> np.ndarray:
    """From the object's world matrix and the bones' in its space, by frame, to the nodes' own."""
    bones = armature.data.bones
    metres = bpy.context.scene.unit_settings.scale_length
    parents = matrices[:, [0, *(bones.find(bone.parent.name) + 1 if bone.parent else 0 for bone in bones)]]
    parents[:, [0, *(i + 1 for i, bone in enumerate(bones) if not bone.parent)]] = np.eye(4)
    local = np.linalg.pinv(parents) @ matrices
    local[:, 0] = Y_UP @ np.diag([metres, metres, metres, 1]) @ local[:, 0]
    return local


def sheared_nodes(armature: Object, clip: Clip) -> list[int]:
    """Those with axes out of square, which a translation, a rotation and a scale cannot hold."""
    axes = to_local(armature, np.array(clip.matrices))[..., :3, :3]
    axes = axes / np.maximum(np.linalg.norm(axes, axis=-2, keepdims=True), 1e-6)
    cosines = (axes * np.roll(axes, 1, axis=-1)).sum(axis=-2)
    return np.flatnonzero(np.abs(cosines).max(axis=(0, 2)) > MOST_SHEAR).tolist()


def to_transforms(armature: Object, matrices: np.ndarray) -> dict[str, np.ndarray]:
    local = to_local(armature, matrices)
    scale = np.linalg.norm(local[..., :3, :3], axis=-2)
    scale[..., 0] *= np.where(np.linalg.det(local[..., :3, :3]) < 0, -1, 1)
    rotation = to_quaternions(local[..., :3, :3] / np.where(scale == 0, 1, scale)[..., None, :])
    for frame in range(1, len(rotation)):
        rotation[frame, (rotation[frame] * rotation[frame - 1]).sum(axis=-1) < 0] *= -1
    return {"translation": local[..., :3, 3], "rotation": rotation, "scale": scale}


def rest_transforms(armature: Object, world: Matrix) -> dict[str, np.ndarray]:
    rest = [world, *(bone.matrix_local for bone in armature.data.bones)]
    return to_transforms(armature, np.array([rest]))


def add_skeleton(glb: Glb, armature: Object, world: Matrix, with_bones: bool) -> None:
    bones = armature.data.bones
    rest = rest_transforms(armature, world)
    for index, owner in enumerate([armature, *bones] if with_bones else [armature]):
        glb.add("nodes", {"name": owner.name, **{path: rest[path][0, index].tolist() for path in rest}})
    for index, bone in enumerate(bones if with_bones else []):
        parent = glb.json["nodes"][bones.find(bone.parent.name) + 1 if bone.parent else 0]
        parent.setdefault("children", []).append(index + 1)
    glb.add("scenes", {"nodes": [0]})


def add_skin(glb: Glb, armature: Object, to_armature: Matrix) -> int:
    """It has the bones, and then the armature itself, for vertices with no weight."""
    bones = armature.data.bones
    binds = [*(bone.matrix_local.inverted_safe() @ to_armature for bone in bones), to_armature]
    accessor = glb.add_array([bind.transposed() for bind in binds])
    return glb.add("skins", {"joints": [*range(1, len(bones) + 1), 0], "inverseBindMatrices": accessor})


def attach(glb: Glb, armature: Object, node: int, bone: str, to_armature: Matrix) -> None:
    """To the armature itself, if it has no such bone."""
    bones = armature.data.bones
    parent = bones.find(bone) + 1
    local = bones[bone].matrix_local.inverted_safe() @ to_armature if parent else to_armature
    glb.json["nodes"][node]["matrix"] = np.ravel(local.transposed()).tolist()
    glb.json["nodes"][parent].setdefault("children", []).append(node)


def add_clip(glb: Glb, armature: Object, clip: Clip, rest: Rest, morphed: dict[Object, int]) -> None:
    """`morphed` has the node of each mesh with shape keys. What stays at rest gets no channel."""
    render = bpy.context.scene.render
    times = glb.add_array(np.arange(len(clip.frames)) * render.fps_base / render.fps)
    animation: dict[str, Any] = {"name": clip.name, "channels": [], "samplers": []}

    def add_channel(node: int, path: str, values: Any) -> None:
        animation["channels"].append(
            {"sampler": len(animation["samplers"]), "target": {"node": node, "path": path}}
        )
        animation["samplers"].append({"input": times, "output": glb.add_array(values)})

    resting = rest_transforms(armature, rest.world)
    for path, values in to_transforms(armature, np.array(clip.matrices)).items():
        for node in np.flatnonzero(np.abs(values - resting[path]).max(axis=(0, 2)) > 1e-5):
            add_channel(int(node), path, values[:, node])
    for source, node_index in morphed.items():
        weights = np.array([frame[source] for frame in clip.shape_values])
        if np.abs(weights - rest.shape_values[source]).max() > 1e-5:
            add_channel(node_index, "weights", weights.ravel())
    if animation["channels"]:
        glb.add("animations", animation)
