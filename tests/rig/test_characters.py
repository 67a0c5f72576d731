"""Retargeting between the real characters. It prints the table in docs/figures.md."""

import numpy as np
from kinematics import Skeleton, contacts, limb_angles

from gltf.document import Case
from support import harness

FOLDER = harness.SHARED / "data/characters"
UNREAL = "upperarm_# lowerarm_# hand_# thigh_# calf_# foot_# ball_#"
JOINTS = {
    "human": UNREAL,
    "hero": UNREAL,
    "mannequiny": UNREAL.replace("_", "."),
    "knight": "upperarm.# lowerarm.# wrist.# upperleg.# lowerleg.# foot.# toes.#",
    "body": "upperarm01.# lowerarm01.# wrist.# upperleg01.# lowerleg01.# foot.# toe1-1.#",
    "robot": "UpperArm.# LowerArm.# Palm2.# UpperLeg.# LowerLeg.# Foot.# Foot.#_end",
}
# The source, the target, and the most that 95% of the legs' directions may be off, in degrees.
PAIRS = [
    ("human", "hero", 4),
    ("human", "body", 4),
    ("hero", "body", 3),
    ("body", "hero", 3),
    ("hero", "mannequiny", 4),
    ("robot", "hero", 4),
    ("hero", "robot", 4),
    ("hero", "knight", 6),
    ("knight", "hero", 11),
]


def joints_of(name: str) -> list[list[str]]:
    sides = "LR" if name in ("body", "robot") else "lr"
    return [JOINTS[name].replace("#", side).split() for side in sides]


def standing_height(name: str, skeleton: Skeleton) -> float:
    """Of the balls of the feet. The mannequin rests in the air, so its idle clip shows it."""
    clip = next((clip for clip in skeleton.clips if clip["name"] == "idle"), {"channels": []})
    return skeleton.positions(clip, joints_of(name), np.zeros(1))[0, :, -1, 1].mean()


@harness.needs_shared
class Characters(Case):
    def measure(self, source_name: str, target_name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        path = self.convert(
            FOLDER / f"{target_name}.glb", "out.glb", "--clips", FOLDER / f"{source_name}.glb"
        )
        source, target = Skeleton(FOLDER / f"{source_name}.glb"), Skeleton(path)
        heights = standing_height(source_name, source), standing_height(target_name, target)
        added = target.clips[len(Skeleton(FOLDER / f"{target_name}.glb").clips):]
        angles, slides, lifts = [], [], []
        for clip, retargeted in zip(source.clips, added):
            times = source.key_times(clip)
            if len(times) > 1:
                own = source.positions(clip, joints_of(source_name), times)
                got = target.positions(retargeted, joints_of(target_name), times)
                found = contacts(
                    own, got, *heights, any(word in clip["name"].lower() for word in ("walk", "jog"))
                )
                angles.append(limb_angles(own, got))
                slides += found.slides
                lifts += found.lifts
        return np.concatenate(angles), 1000 * np.array(slides), 1000 * np.abs(lifts)

    def test_limbs_agree_and_feet_stay_planted(self) -> None:
        for source, target, most in PAIRS:
            with self.subTest(f"{source} on {target}"):
                angles, slides, lifts = self.measure(source, target)
                arms, legs = angles[..., :2], angles[..., 2:]
                slide, lift = np.percentile(slides, 95), np.percentile(lifts, 95)
                print(
                    f"| {source} | {target} | {arms.max():.1f} | {legs.mean():.1f} "
                    f"| {np.percentile(legs, 95):.1f} | {legs.max():.0f} "
                    f"| {slide:.1f} | {slides.max():.0f} | {lift:.1f} |"
                )
                self.assertLess(arms.max(), 1)
                self.assertLess(np.percentile(legs, 95), most)
                self.assertLess(max(slide, lift), 20 if target == "robot" else 10)  # it is 4.5 m tall

    def test_a_horse_s_clips_are_refused_on_a_human(self) -> None:
        self.assert_refused(
            FOLDER / "hero.glb", "horse.glb", "hardly matches", options=("--clips", FOLDER / "horse.glb")
        )


if __name__ == "__main__":
    harness.main()
