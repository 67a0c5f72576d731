"""One humanoid and one motion, which can be saved as any exporter would: under other names, axes, units,
poses and hierarchies. Its true pose comes from here, and not from Muster."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Optional

import numpy as np
from kinematics import Array, rotation_matrices

from gltf.document import Document

# Each bone's parent, and its offset from that in the T pose. "#" stands for a side, and these are the left.
BONES = {
    "root": (None, (0, 0, 0)),
    "hips": ("root", (0, 0.98, 0)),
    "spine": ("hips", (0, 0.1, 0)),
    "ribs": ("spine", (0, 0.12, 0)),
    "chest": ("ribs", (0, 0.13, 0)),
    "neck": ("chest", (0, 0.17, 0)),
    "nape": ("neck", (0, 0.05, 0.01)),
    "head": ("nape", (0, 0.05, 0.01)),
    "collar#": ("chest", (0.04, 0.12, 0)),
    "arm#": ("collar#", (0.14, 0, 0)),
    "elbow#": ("arm#", (0.28, 0, 0)),
    "hand#": ("elbow#", (0.26, 0, 0)),
    "thumb#": ("hand#", (0.03, -0.01, 0.03)),
    "thumbtip#": ("thumb#", (0.03, -0.012, 0.021)),
    "index#": ("hand#", (0.09, 0, 0.02)),
    "indextip#": ("index#", (0.04, 0, 0)),
    "middle#": ("hand#", (0.09, 0, -0.02)),
    "middletip#": ("middle#", (0.04, 0, 0)),
    "thigh#": ("hips", (0.1, -0.04, 0)),
    "knee#": ("thigh#", (0, -0.43, 0)),
    "foot#": ("knee#", (0, -0.42, 0)),
    "ball#": ("foot#", (0, -0.07, 0.13)),
}
# The names of those bones, in order, and how each rig writes a side.
NAMINGS = {
    "unreal": (
        "root pelvis spine_01 spine_02 spine_03 neck_01 neck_02 head clavicle_# upperarm_# lowerarm_# hand_# "
        "thumb_01_# thumb_02_# index_01_# index_02_# middle_01_# middle_02_# thigh_# calf_# foot_# ball_#",
        "",
        "l r",
    ),
    "mixamo": (
        "Root Hips Spine Spine1 Spine2 Neck Neck1 Head #Shoulder #Arm #ForeArm #Hand #HandThumb1 #HandThumb2 "
        "#HandIndex1 #HandIndex2 #HandMiddle1 #HandMiddle2 #UpLeg #Leg #Foot #ToeBase",
        "mixamorig:",
        "Left Right",
    ),
    "biped": (
        "Root Pelvis Spine Spine1 Spine2 Neck Neck1 Head #~Clavicle #~UpperArm #~Forearm #~Hand #~Finger0 "
        "#~Finger01 #~Finger1 #~Finger11 #~Finger2 #~Finger21 #~Thigh #~Calf #~Foot #~Toe0",
        "Bip01~",
        "L R",
    ),
    "rigify": (
        "root spine spine.001 spine.002 spine.003 spine.004 spine.005 spine.006 shoulder.# upper_arm.# "
        "forearm.# hand.# thumb.01.# thumb.02.# f_index.01.# f_index.02.# f_middle.01.# f_middle.02.# "
        "thigh.# shin.# foot.# toe.#",
        "DEF-",
        "L R",
    ),
    "vrm": (
        "C_Root C_Hips C_Spine C_Chest C_UpperChest C_Neck C_Neck2 C_Head #_Shoulder #_UpperArm #_LowerArm "
        "#_Hand #_Thumb1 #_Thumb2 #_Index1 #_Index2 #_Middle1 #_Middle2 #_UpperLeg #_LowerLeg "
        "#_Foot #_ToeBase",
        "J_Bip_",
        "L R",
    ),
    "creator": (
        "BoneRoot Hip Waist Spine01 Spine02 NeckTwist01 NeckTwist02 Head #_Clavicle #_Upperarm #_Forearm "
        "#_Hand #_Thumb1 #_Thumb2 #_Index1 #_Index2 #_Mid1 #_Mid2 #_Thigh #_Calf #_Foot #_ToeBase",
        "CC_Base_",
        "L R",
    ),
}
KEYS = [key.replace("#", side) for key in BONES for side in ("LR" if "#" in key else "-")]
TIMES = np.linspace(0, 1, 5)
Pose = dict[str, Array]  # local rotations, as rotation vectors; "travel" moves the root


def names_of(naming: str) -> dict[str, str]:
    words, prefix, sides = NAMINGS[naming]
    return {
        key.replace("#", side): (prefix + word).replace("#", written).replace("~", " ")
        for key, word in zip(BONES, words.split())
        for side, written in zip("LR", sides.split())
    }


def turn(vector: object) -> Array:
    angle = np.linalg.norm(vector)
    matrix = np.eye(4)
    matrix[:3, :3] = rotation_matrices(
        np.array([*np.multiply(vector, np.sinc(angle / 2 / np.pi) / 2), np.cos(angle / 2)])
    )
    return matrix


def split(matrix: Array) -> dict[str, list[float]]:
    scale = np.linalg.norm(matrix[:3, :3], axis=0)
    r = matrix[:3, :3] / scale
    skew = np.array([[r[2, 1] - r[1, 2], r[0, 2] - r[2, 0], r[1, 0] - r[0, 1]]])
    symmetric = np.block([[r + r.T - np.trace(r) * np.eye(3), skew.T], [skew, np.array([[np.trace(r)]])]])
    return {
        "translation": matrix[:3, 3].tolist(),
        "rotation": np.linalg.eigh(symmetric)[1][:, -1].tolist(),
        "scale": scale.tolist(),
    }


def motion(time: float) -> Pose:
    """Travels, and bends and twists nearly everything. The left arm hangs still, so that it needs no keys."""
    s = np.sin(np.pi * time)
    return {
        "travel": np.array([0.2, 0, 1]) * time,
        "root": [0, 0.5 * time, 0],
        "spine": [0.2 * s, 0.1 * s, 0],
        "chest": [0, 0.3 * s, 0.1 * s],
        "head": [0.3 * s, -0.4 * s, 0],
        "armL": [0, 0, -1.3],
        "elbowL": [0, -0.9 * s, 0],
        "armR": [0.3 * s, 0.4 * s, 1 - s],
        "elbowR": [0, 0.3 + s, 0],
        "handR": [0.5 * s, 0, 0.3 * s],
        "indexR": [0, 0, s],
        "thighL": [-0.9 * s, 0, 0],
        "kneeL": [1.2 * s, 0, 0],
    }


RANDOM = np.random.default_rng(7)
AXES = {
    "world": [np.eye(4)] * len(KEYS),
    "x along": [turn([0, 0, np.pi / 2])] * len(KEYS),
    "any": [turn(RANDOM.normal(size=3)) for _ in KEYS],
    "swapped": [turn(np.eye(3)[RANDOM.integers(3)] * np.pi / 2 * RANDOM.integers(1, 4)) for _ in KEYS],
}
A_POSE: Pose = {"armL": [0, 0, -0.8], "armR": [0, 0, 0.8]}


@dataclass
class Figure:
    names: dict[str, str] = field(default_factory=lambda: names_of("unreal"))
    axes: str = "world"  # or another key of AXES
    unit: float = 1  # of the bones, under an armature that scales them back to metres
    size: float = 1  # of the whole, in the world
    facing: float = 0
    bind: Pose = field(default_factory=dict)
    rest: Optional[Pose] = None  # the bind pose, unless given
    lengths: dict[str, float] = field(default_factory=dict)  # factors, by the start of a key
    parents: dict[str, Optional[str]] = field(default_factory=dict)  # in the file alone
    without: tuple[str, ...] = ()  # bones that the file lacks
    skinned: bool = True
    clip: Optional[Callable[[float], Pose]] = None

    def frames(self, pose: Pose) -> dict[str, Array]:
        """Per bone, what takes the T pose about its joint to the world."""
        frames, world = {}, turn([0, self.facing, 0]) @ np.diag([self.size] * 3 + [1])
        for key in KEYS:
            parent, offset = BONES.get(key) or BONES[key[:-1] + "#"]
            local = turn(pose[key]) if key in pose else np.eye(4)
            local[:3, 3] = np.multiply(offset, [-1 if key.endswith("R") else 1, 1, 1])
            local[:3, 3] *= next((f for start, f in self.lengths.items() if key.startswith(start)), 1)
            local[:3, 3] += pose.get("travel", 0) if key == "root" else 0
            frames[key] = (frames[parent.replace("#", key[-1])] if parent else world) @ local
        return frames

    def points(self, pose: Pose) -> Array:
        """The mesh: a triangle off each joint, which shows the bone's twist too."""
        corners = np.array([[0.03, 0, 0, 1], [0, 0.03, 0, 1], [0, 0, 0.03, 1]])
        return np.concatenate(
            [corners @ frame.T for key, frame in self.frames(pose).items() if key not in self.without]
        )[:, :3]

    def worlds(self, pose: Pose) -> dict[str, Array]:
        worlds = {None: np.diag([1 / self.unit] * 3 + [1])}
        for (key, frame), axes in zip(self.frames(pose).items(), AXES[self.axes]):
            worlds[key] = frame @ axes @ np.diag([1 / self.unit / self.size] * 3 + [1])
        return worlds

    def parent_of(self, key: str) -> Optional[str]:
        parent = (BONES.get(key) or BONES[key[:-1] + "#"])[0]
        parent = self.parents.get(key, parent and parent.replace("#", key[-1]))
        return self.parent_of(parent) if parent in self.without else parent

    def locals(self, pose: Pose) -> dict[str, dict]:
        worlds = self.worlds(pose)
        return {
            key: split(np.linalg.inv(worlds[self.parent_of(key)]) @ worlds[key])
            for key in KEYS
            if key not in self.without
        }

    def document(self) -> Document:
        document = Document()
        rest = self.locals(self.bind if self.rest is None else self.rest)
        nodes = {None: document.node("Armature", scale=[1 / self.unit] * 3)}
        for key, local in rest.items():
            nodes[key] = document.node(self.names[key], nodes[self.parent_of(key)], **local)
        if self.skinned:
            bound = self.worlds(self.bind)
            binds = [np.linalg.inv(bound[key]).T.ravel() for key in rest]
            skin = document.add(
                "skins", joints=[nodes[key] for key in rest], inverseBindMatrices=document.accessor(binds)
            )
            weights = document.weights(
                [[i // 3, 0, 0, 0] for i in range(3 * len(rest))], [[1, 0, 0, 0]] * 3 * len(rest)
            )
            document.node("Body", mesh=document.mesh(self.points(self.bind), weights), skin=skin)
        if self.clip:
            frames = [self.locals(self.clip(time)) for time in TIMES]
            tracks = [
                (key, path, np.array([frame[key][path] for frame in frames]))
                for key in rest
                for path in ("translation", "rotation")
            ]
            document.clip(
                "Move",
                *[
                    (nodes[key], path, TIMES, values)
                    for key, path, values in tracks
                    if np.abs(values - rest[key][path]).max() > 1e-7
                ],
            )
        return document

    def save(self, path: Path) -> Path:
        return self.document().save(path)
