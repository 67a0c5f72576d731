"""The clips that a player needs beside the guard's own: strafes, aim poses, a flinch and a fall."""
from dataclasses import replace
from functools import partial

import numpy as np

from .clips import AT_EASE, Clip, aimed_rig
from .gaits import WALK, wave
from .keys import keyed
from .pose import Arm, Foot, Pose, Rig

SIDE_STEP = replace(WALK, seconds=0.7, speed=0.8, lands_ahead=0.168, inwards=-0.08,
                    heel_up=[(0, 8), (0.12, 0), (0.45, 0), (0.66, 22), (1, 8)])
BACK_STEP = replace(WALK, seconds=0.9, speed=1, lands_ahead=0.3,
                    heel_up=[(0, 30), (0.2, 0), (0.48, 0), (0.62, -10), (0.85, 24), (1, 30)])
AIM_YAW, AIM_PITCH = 60, 40


def _stepping(phase: float, left: Foot, right: Foot) -> Pose:
    sway, bounce = wave(phase, 0.27), wave(2 * phase, 0.56)
    return replace(AT_EASE, shift=(0.012 * sway, -0.055 + 0.012 * bounce, 0), hips=(4, 0, 2 * sway),
                   chest=(5 - bounce, 3 * wave(phase), -sway), left_foot=left, right_foot=right)


def strafe(towards_left: int, time: float) -> Rig:
    """The feet open and close, and never cross. As in Walk, the left lands first."""
    phase = time / SIDE_STEP.seconds

    def foot(outwards: int, lag: float) -> Foot:
        step = SIDE_STEP.foot(phase + lag)
        out, lift, ahead = step.place
        return replace(step, place=(out + outwards * ahead, lift, 0), toes_out=8)

    return Rig(_stepping(phase, foot(towards_left, 0), foot(-towards_left, 0.5)))


def walk_back(time: float) -> Rig:
    phase = time / BACK_STEP.seconds

    def foot(lag: float) -> Foot:
        step = BACK_STEP.foot(phase + lag)
        out, lift, ahead = step.place
        return replace(step, place=(out, lift, -ahead), toes_flat=1)

    return Rig(_stepping(phase, foot(0), foot(0.5)))


def aim(yaw: float, pitch: float, _time: float) -> Rig:
    """Turns the aiming pose from the waist, so that both hands stay on the crossbow."""
    rig = aimed_rig()
    rig.turn_from_waist(yaw, pitch)
    return rig


_STRUCK = replace(
    AT_EASE, shift=(0, -0.05, -0.07), hips=(-4, 6, 0), chest=(-20, 16, 5), head=(-12, 10, 8),
    left_arm=Arm(forward=22, out=34, roll=26, elbow=66),
    right_arm=Arm(forward=14, out=32, elbow=52, wrist=20),
    jaw=10, brows=1)


def flinch(time: float) -> Rig:
    recovering = replace(AT_EASE, shift=(0, -0.03, -0.02), chest=(7, -3, 0), head=(9, 0, 0), brows=-1)
    return Rig(keyed([(0, AT_EASE), (0.1, _STRUCK), (0.32, recovering), (0.6, AT_EASE)], time))


def fall(time: float) -> Rig:
    """Backwards, to lie with one knee up."""
    sitting = replace(_STRUCK, shift=(0, -0.55, -0.42), hips=(-32, 4, 0), chest=(-14, 8, 0), head=(10, 0, 0))
    lying = replace(
        AT_EASE, shift=(0, -0.84, -0.66), hips=(-88, 0, 0), chest=(-90, 0, 0), head=(-90, 0, 0),
        left_arm=Arm(forward=-6, out=48, elbow=14, grip=0.4), right_arm=Arm(forward=-6, out=36, elbow=10),
        left_foot=Foot((0.06, 0, 0.1), heel_up=-55, toes_out=25), jaw=4)
    landing = replace(lying, chest=(-72, 0, 0), head=(-55, 0, 0))
    return Rig(keyed([(0, AT_EASE), (0.16, _STRUCK), (0.55, sitting), (0.8, landing), (1, lying)],
                     float(np.minimum(time, 1))))


MOVES = [
    Clip("StrafeLeft", SIDE_STEP.seconds, 60, partial(strafe, 1)),
    Clip("StrafeRight", SIDE_STEP.seconds, 60, partial(strafe, -1)),
    Clip("WalkBack", BACK_STEP.seconds, 60, walk_back),
    *(Clip(f"Aim{name}", 0, 1, partial(aim, yaw, pitch))
      for name, yaw, pitch in (("", 0, 0), ("Left", AIM_YAW, 0), ("Right", -AIM_YAW, 0), ("Up", 0, AIM_PITCH),
                               ("Down", 0, -AIM_PITCH))),
    Clip("Flinch", 0.6, 30, flinch),
    Clip("Fall", 1.2, 30, fall),
]
