"""Turns a pose, described as an animator would, into the local transforms of the bones."""
from dataclasses import dataclass, field

import numpy as np

from .skeleton import (ALONG_ARM, ANKLE, ARM_AXES, ARM_DROOP, BACK_OF_HAND, BALL, BONES, FINGERS, HEEL, LEFT,
                       PARENT, REST, RIGHT, THUMB, Side)
from .vectors import Array, X, Y, Z, euler, frame, length, part_way, quaternion, turn, unit, vec

Triple = tuple[float, float, float]
STILL = (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Arm:
    """Degrees, from hanging straight with the palm inwards. They mean the same on either side."""
    forward: float = 0
    out: float = 17
    across: float = 0  # Swings the raised arm over the chest.
    roll: float = 0  # Rolls the elbow outwards.
    elbow: float = 20
    palm_down: float = 0
    wrist: float = 0  # Tips the hand towards the little finger.
    shrug: float = 0
    grip: float = 1  # 0 is flat and 1 is a fist.


@dataclass(frozen=True)
class Foot:
    """Where the flat foot would stand, measured outwards, up and ahead from rest, and how it is turned."""
    place: Triple = STILL
    heel_up: float = 0  # Rolls onto the ball, or back onto the heel if negative.
    toes_out: float = 6
    toes_flat: float = 1  # How far the toes bend to stay level.

    def ankle(self) -> tuple[Array, Array]:
        """Its position and rotation, on the left."""
        pivot = BALL if self.heel_up > 0 else HEEL
        rolled = pivot + turn(X, self.heel_up) @ (ANKLE - pivot)
        heading = turn(Y, self.toes_out)
        return BALL + heading @ (rolled - BALL) + self.place, heading @ turn(X, self.heel_up)


@dataclass(frozen=True)
class Pose:
    """The hips, chest and head each have a pitch, yaw and roll in the world."""
    shift: Triple = STILL
    hips: Triple = STILL
    chest: Triple = STILL
    head: Triple = STILL
    left_arm: Arm = field(default_factory=Arm)
    right_arm: Arm = field(default_factory=Arm)
    left_foot: Foot = field(default_factory=Foot)
    right_foot: Foot = field(default_factory=Foot)
    breath: float = 0
    jaw: float = 0
    brows: float = 0  # 1 is raised and -1 is a frown.
    gaze: float = 0


class Rig:
    """Local rotations and translations, by bone."""

    def __init__(self, pose: Pose) -> None:
        self.rotation: dict[str, Array] = {bone: np.eye(3) for bone in BONES}
        self.translation = {bone: REST[bone] - REST.get(PARENT[bone], 0) for bone in BONES}
        self._pose_spine(pose)
        self.rotation["jaw"] = turn(X, pose.jaw)
        for side, arm, foot in ((LEFT, pose.left_arm, pose.left_foot),
                                (RIGHT, pose.right_arm, pose.right_foot)):
            self._pose_face(side, pose)
            self._pose_arm(side, arm, pose.breath)
            self._pose_fingers(side, arm.grip)
            self._pose_leg(side, foot)

    def world(self, bone: str) -> tuple[Array, Array]:
        """The bone's position and rotation."""
        if not bone:
            return np.zeros(3), np.eye(3)
        position, rotation = self.world(PARENT[bone])
        return position + rotation @ self.translation[bone], rotation @ self.rotation[bone]

    def reach(self, side: Side, wrist: Array, hand: Array, elbow_towards: Array, amount: float) -> None:
        """Moves the arm `amount` of the way to putting the hand at a position and rotation in the world."""
        bones = [side.bone(name) for name in ("upperarm", "lowerarm", "hand")]
        before = [self.rotation[bone] for bone in bones]
        self._solve_limb(bones, wrist, elbow_towards, -Z)
        self._aim(bones[2], hand)
        for bone, start in zip(bones, before):
            self.rotation[bone] = part_way(start, self.rotation[bone], amount)
        self._share_twist(side)

    def turn_from_waist(self, yaw: float, pitch: float) -> None:
        """Degrees to the left and up, which the three bones of the spine share."""
        bones = ("spine_01", "spine_02", "spine_03")
        before = [self.world(bone)[1] for bone in bones]
        for number, (bone, rotation) in enumerate(zip(bones, before), 1):
            self._aim(bone, turn(Y, yaw * number / 3) @ turn(X, -pitch * number / 3) @ rotation)

    def _aim(self, bone: str, rotation: Array) -> None:
        self.rotation[bone] = self.world(PARENT[bone])[1].T @ rotation

    def _solve_limb(self, bones: list[str], target: Array, bend_towards: Array, bends_at_rest: Array) -> None:
        upper, lower = (REST[child] - REST[PARENT[child]] for child in bones[1:])
        start = self.world(bones[0])[0]
        span = min(float(length(target - start)), float(length(upper) + length(lower)) - 1e-4)
        axes = frame(target - start, bend_towards)
        along = (upper @ upper - lower @ lower + span * span) / (2 * span)
        joint = axes @ vec(0, along, np.sqrt(upper @ upper - along * along))
        segments: list[Array] = [joint, axes[:, 1] * span - joint]
        for bone, rest, posed in zip(bones, (upper, lower), segments):
            self._aim(bone, frame(posed, np.cross(axes[:, 0], posed)) @ frame(rest, bends_at_rest).T)

    def _pose_spine(self, pose: Pose) -> None:
        hips, head = euler(pose.hips), euler(pose.head)
        chest = euler(pose.chest) @ turn(X, -2.2 * pose.breath)
        self.translation["pelvis"] += pose.shift
        self.translation["spine_02"] += vec(0, 0.003, 0.006) * pose.breath
        self.translation["spine_03"] += vec(0, 0.005, 0.002) * pose.breath
        self._aim("pelvis", hips)
        for bone, share in (("spine_01", 0.35), ("spine_02", 0.7), ("spine_03", 1)):
            self._aim(bone, part_way(hips, chest, share))
        self._aim("neck_01", part_way(chest, head, 0.45))
        self._aim("head", head)

    def _pose_face(self, side: Side, pose: Pose) -> None:
        self.rotation[side.bone("eye")] = turn(Y, pose.gaze)
        self.rotation[side.bone("brow")] = side.rotation(turn(Z, -9 * pose.brows))
        self.translation[side.bone("brow")] += Y * 0.004 * pose.brows

    def _pose_arm(self, side: Side, arm: Arm, breath: float) -> None:
        clavicle = turn(Y, -0.1 * arm.forward) @ turn(Z, arm.shrug + 2.5 * breath - 3)
        swing = turn(Y, -arm.across) @ turn(X, -arm.forward) @ turn(Z, arm.out) @ turn(Y, -arm.roll)
        rotations = {
            "clavicle": clavicle,
            "upperarm": clavicle.T @ swing @ turn(Z, ARM_DROOP - 90),
            "lowerarm": turn(BACK_OF_HAND, -arm.elbow),
            "hand": turn(ALONG_ARM, arm.palm_down) @ turn(BACK_OF_HAND, arm.wrist),
        }
        for name, rotation in rotations.items():
            self.rotation[side.bone(name)] = side.rotation(rotation)
        self._share_twist(side)

    def _share_twist(self, side: Side) -> None:
        axis = side.point(ALONG_ARM)
        for driver, driven, share in (("upperarm", "upperarm_twist_01", -0.6),
                                      ("hand", "lowerarm_twist_01", 0.7)):
            rotation = quaternion(self.rotation[side.bone(driver)])
            twist = 2 * np.degrees(np.arctan2(rotation[:3] @ axis, rotation[3]))
            self.rotation[side.bone(driven)] = turn(axis, twist * share)

    def _pose_fingers(self, side: Side, grip: float) -> None:
        for finger, first in zip(FINGERS, (52, 62, 68, 74)):
            hinge = np.cross(Y, finger.direction) @ ARM_AXES
            curls = [turn(hinge, degrees * grip) for degrees in (first, 78, 50)]
            splay = np.degrees(np.arcsin(finger.direction[2]))
            curls[0] = turn(BACK_OF_HAND, splay * grip * 0.6) @ curls[0]
            self._curl(side, finger.name, curls)
        hinge = np.cross(THUMB.direction, [0.8, -0.45, -0.6]) @ ARM_AXES
        self._curl(side, "thumb",
                   [turn(ALONG_ARM, 42 * grip), turn(hinge, 35 * grip), turn(hinge, 48 * grip)])

    def _curl(self, side: Side, digit: str, rotations: list[Array]) -> None:
        for number, rotation in enumerate(rotations, 1):
            self.rotation[side.bone(f"{digit}_0{number}")] = side.rotation(rotation)

    def _pose_leg(self, side: Side, foot: Foot) -> None:
        position, rotation = foot.ankle()
        knee_towards = side.point(unit(turn(Y, foot.toes_out) @ Z))
        self._solve_limb([side.bone(name) for name in ("thigh", "calf", "foot")], side.point(position),
                         knee_towards, Z)
        self._aim(side.bone("foot"), side.rotation(rotation))
        self.rotation[side.bone("ball")] = turn(X, -max(foot.heel_up, 0) * foot.toes_flat)
