"""The guard's clips. Attack and Shoot start and end in Idle's first pose."""
from dataclasses import dataclass, replace
from typing import Callable

from . import gaits
from .gaits import wave
from .keys import keyed
from .pose import Arm, Foot, Pose, Rig
from .skeleton import ALONG_ARM, BACK_OF_HAND, FIST, LEFT, REST, RIGHT, SOCKETS
from .vectors import euler, frame, vec

IDLE_SECONDS = 4

AT_EASE = Pose(
    shift=(0, -0.004, 0),
    left_arm=Arm(forward=-4, out=18, roll=26, elbow=44),
    right_arm=Arm(forward=-6, out=18, roll=0, elbow=28, wrist=20),
    left_foot=Foot((0.015, 0, 0.02), toes_out=11), right_foot=Foot((0.015, 0, -0.02), toes_out=13))


def idle(time: float) -> Rig:
    """Two breaths, a shift of weight, and a look to each side with the eyes leading."""
    phase = time / IDLE_SECONDS
    breath, sway = 0.8 - 0.8 * wave(2 * phase), wave(phase, 0.25)
    look = keyed([(0.5, 0.0), (1.1, 20.0), (1.7, 21.0), (2.5, -15.0), (3.1, -16.0), (3.8, 0.0)], time)
    gaze = keyed([(0.4, 0.0), (0.55, 11.0), (1.1, 4.0), (1.6, 4.0), (1.75, -11.0), (2.5, -4.0), (3.1, -4.0),
                  (3.25, 6.0), (3.8, 0.0)], time)
    left, right = AT_EASE.left_arm, AT_EASE.right_arm
    return Rig(replace(
        AT_EASE, shift=(0.016 * sway, -0.004 - 0.003 * sway * sway, 0),
        hips=(0, 1.5 * sway, 1.5 * sway), chest=(0, look * 0.15, -sway), head=(-1.2 * breath, look, 0),
        left_arm=replace(left, out=left.out + 1.2 * breath, elbow=left.elbow + 2 * breath,
                         grip=1 - 0.06 * breath),
        right_arm=replace(right, out=right.out + 1.2 * breath, elbow=right.elbow + 2 * breath,
                          grip=1 - 0.04 * breath),
        breath=breath, jaw=1.2 * breath, gaze=gaze,
        brows=keyed([(0.6, 0.0), (1.1, 0.9), (2, -0.4), (3.6, 0.0)], time)))


def _left_foot_at(ahead: float, lift: float = 0, heel_up: float = 0) -> Foot:
    return Foot((0.015, lift, ahead), heel_up, toes_out=11)


_GUARDING = Arm(forward=34, out=28, across=2, roll=36, elbow=64)
_WOUND_UP = replace(
    AT_EASE, shift=(-0.04, -0.035, -0.04), hips=(0, -18, 0), chest=(-7, -38, 3), head=(3, -8, 0),
    left_arm=_GUARDING,
    right_arm=Arm(forward=112, out=20, across=-16, roll=-6, elbow=80, palm_down=-22, wrist=16, shrug=15),
    breath=1, brows=-0.7, gaze=8)
_STRIKING = replace(
    AT_EASE, shift=(0, -0.085, 0.17), hips=(8, 6, 0), chest=(15, 16, -3), head=(6, 2, 0),
    left_arm=Arm(forward=-4, out=30, roll=22, elbow=78),
    right_arm=Arm(forward=90, out=8, across=-8, roll=0, elbow=16, palm_down=-22, wrist=34, shrug=6),
    jaw=10, brows=-1)
_FOLLOWED_THROUGH = replace(
    _STRIKING, shift=(0.015, -0.11, 0.2), hips=(11, 12, 0), chest=(23, 30, -4), head=(9, 6, 0),
    left_arm=Arm(forward=-22, out=32, roll=16, elbow=70),
    right_arm=Arm(forward=60, out=8, across=2, roll=10, elbow=12, palm_down=-22, wrist=42), jaw=7, gaze=-6)
_RAISING = replace(
    AT_EASE, shift=(-0.025, -0.02, -0.02), hips=(0, -8, 0), chest=(-2, -18, 1), head=(1, -4, 0),
    left_arm=Arm(forward=14, out=23, across=1, roll=31, elbow=56),
    right_arm=Arm(forward=48, out=32, across=-12, elbow=78, wrist=4, shrug=4), brows=-0.3)


def attack(time: float) -> Rig:
    """A step in with the left foot, and a cut down from over the right shoulder."""
    settled = replace(_FOLLOWED_THROUGH, chest=(20, 27, -3), jaw=2)
    pose = keyed([(0, AT_EASE), (0.17, _RAISING), (0.36, _WOUND_UP), (0.55, _STRIKING),
                  (0.65, _FOLLOWED_THROUGH), (0.76, settled), (1.2, AT_EASE)], time)
    left = keyed([(0.24, AT_EASE.left_foot), (0.38, _left_foot_at(0.2, 0.07)),
                  (0.49, _left_foot_at(0.4, 0, -12)), (0.56, _left_foot_at(0.4)), (0.82, _left_foot_at(0.4)),
                  (0.97, _left_foot_at(0.2, 0.05, 8)), (1.12, AT_EASE.left_foot)], time)
    right = replace(AT_EASE.right_foot,
                    heel_up=keyed([(0.42, 0.0), (0.63, 24.0), (0.76, 22.0), (1, 0.0)], time))
    return Rig(replace(pose, left_foot=left, right_foot=right))


_AIMING = replace(
    AT_EASE, shift=(0, -0.03, 0.01), hips=(2, -20, 0), chest=(4, -36, 0), head=(9, -6, 7),
    left_arm=replace(AT_EASE.left_arm, forward=70, grip=0.6), right_arm=replace(AT_EASE.right_arm, shrug=7),
    brows=-1, gaze=6)
AIMED_GRIP = vec(-0.115, 1.385, 0.29)
FORE_GRIP = vec(0, 0.04, 0.17)  # Where the left hand cups the stock, in the crossbow's space.


def shoot(time: float, aiming: Pose = _AIMING) -> Rig:
    """Raises the crossbow in both hands, aims along +Z, looses, and lowers it."""
    kick = keyed([(0.8, 0.0), (0.86, 1.0), (1.1, 0.0)], time)
    pose = keyed([(0, AT_EASE), (0.45, aiming), (1.15, aiming), (1.6, AT_EASE)], time)
    pitch, yaw, roll = pose.chest
    rig = Rig(replace(pose, chest=(pitch - 4 * kick, yaw - 2 * kick, roll), brows=pose.brows + kick,
                      jaw=3 * kick))

    lowered = keyed([(0.1, 1.0), (0.55, 0.0), (1.1, 0.0), (1.5, 1.0)], time)
    aim = euler((30 * lowered - 7 * kick, 0, 0))
    grip = AIMED_GRIP + vec(0, 0.012, -0.022) * kick + vec(-0.02, -0.2, 0) * lowered
    socket = SOCKETS["attachment.right.crossbow"]
    right = aim @ socket.rotation.T
    rig.reach(RIGHT, grip + right @ (REST["hand_r"] - socket.position), right, vec(-1, -0.9, -0.2),
              keyed([(0, 0.0), (0.36, 1.0), (1.24, 1.0), (1.6, 0.0)], time))
    left = aim @ frame([-0.72, 0.2, 0.66], [0.25, -1, 0]) @ frame(ALONG_ARM, BACK_OF_HAND).T
    rig.reach(LEFT, grip + aim @ FORE_GRIP + left @ (REST["hand_l"] - FIST), left, vec(0.5, -1, 0),
              keyed([(0.03, 0.0), (0.45, 1.0), (1.17, 1.0), (1.58, 0.0)], time))
    return rig


def aimed_rig() -> Rig:
    """With the hips square, so that the upper body alone can play it."""
    return shoot(0.7, replace(_AIMING, hips=(3, 0, 0)))


@dataclass(frozen=True)
class Clip:
    name: str
    seconds: float
    keys_per_second: int
    rig_at: Callable[[float], Rig]


CLIPS = [
    Clip("Idle", IDLE_SECONDS, 30, idle),
    Clip("Walk", gaits.WALK.seconds, 60, gaits.walk),
    Clip("Run", gaits.RUN.seconds, 60, gaits.run),
    Clip("Attack", 1.2, 60, attack),
    Clip("Shoot", 1.6, 30, shoot),
]
