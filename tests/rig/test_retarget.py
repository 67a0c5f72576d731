"""One humanoid's clips on another."""

import json
from dataclasses import replace

import numpy as np
from figures import A_POSE, KEYS, NAMINGS, Figure, motion, names_of
from kinematics import Skeleton, contacts, limb_angles

from gltf.document import Case
from support import harness
from support.validator import assert_valid, needs_validator

GUARD = harness.ASSETS / "guard.glb"
NUMBERED = {key: f"Bone.{i:03}" for i, key in enumerate(KEYS)}
RIGS = {naming: Figure(names_of(naming), axes="any", bind=A_POSE) for naming in NAMINGS}
RIGS["biped"].parents = {"thighL": "spine", "thighR": "spine", "collarL": "neck", "collarR": "neck"}
RIGS["rigify"].parents = dict.fromkeys(["thighL", "thighR", "collarL", "collarR", "armL", "armR"], "root")
RIGS["vrm"].facing = np.pi
RIGS["creator"].unit = 100
RIGS["numbered"] = Figure(NUMBERED, axes="any", bind=A_POSE, facing=np.pi)


def joints_of(names: dict[str, str]) -> list[list[str]]:
    return [
        [names[key + side] for key in ["arm", "elbow", "hand", "thigh", "knee", "foot", "ball"]]
        for side in "LR"
    ]


class Retargeting(Case):
    def played(self, model: Figure, source: Figure, *options: object) -> np.ndarray:
        clip = replace(source, clip=motion).save(self.folder / "clip.glb")
        return self.posed(
            model.save(self.folder / "model.glb"), "--clips", clip, "--clip", "Move", "--time", 0.5, *options
        )[0]

    def test_every_common_rig_is_recognised_and_so_is_a_bare_shape(self) -> None:
        roles = {
            "hips": "hips",
            "chest": "chest",
            "neck": "neck",
            "head": "head",
            "left shoulder": "collarL",
            "right lower arm": "elbowR",
            "left hand": "handL",
            "left upper leg": "thighL",
            "right foot": "footR",
            "left toes": "ballL",
            "left thumb 1": "thumbL",
            "right index 2": "indextipR",
        }
        for naming, figure in RIGS.items():
            with self.subTest(naming):
                found = self.inspect(figure.save(self.folder / "a.glb"))["humanoid"]
                self.assertEqual(found["by"], "shape" if naming == "numbered" else "names")
                wanted = {role: figure.names[key] for role, key in roles.items()}
                self.assertEqual({role: found["bones"].get(role) for role in wanted}, wanted)

    def test_a_quadruped_with_a_humanoid_s_names_is_none(self) -> None:
        crawling = {"hips": [1.5, 0, 0], "thighL": [-1.5, 0, 0], "thighR": [-1.5, 0, 0]}
        self.assertIsNone(self.inspect(Figure(bind=crawling).save(self.folder / "a.glb"))["humanoid"])

    def test_a_full_rigify_export_drives_the_deforming_bones_and_not_their_controls(self) -> None:
        figure = RIGS["rigify"]
        document = figure.document()
        for name in "hips", "head", "thigh_fk.L", "hand_ik.R":
            document["skins"][0]["joints"].append(document.node(name, 1, translation=[0, 1, 0]))
        control = 1 + KEYS.index("handL")
        for joint in range(4):
            control = document.node(f"ORG-thumb.0{joint}.L", control, translation=[0.02, 0, 0])
        document["nodes"][1 + KEYS.index("handL")]["children"].reverse()
        binds = [np.linalg.inv(figure.worlds(A_POSE)[key]).T.ravel() for key in KEYS]
        document["skins"][0]["inverseBindMatrices"] = document.accessor(binds + [np.eye(4).ravel()] * 4)
        self.assertEqual(self.inspect(document)["humanoid"], self.inspect(figure.document())["humanoid"])

    def test_sides_that_are_named_as_seen_from_the_front_are_swapped(self) -> None:
        names = names_of("unreal")
        mirrored = {
            key: names[key[:-1] + "LR"[key[-1] == "L"]] if key[-1] in "LR" else names[key] for key in KEYS
        }
        figure = Figure(mirrored, size=0.8)
        np.testing.assert_allclose(self.played(figure, Figure()), figure.points(motion(0.5)), atol=2e-3)

    def test_a_forearm_with_no_bone_under_it_points_through_its_skin(self) -> None:
        figure = Figure(
            bind=A_POSE,
            without=tuple(key for key in KEYS if key.startswith(("hand", "thumb", "index", "middle"))),
        )
        document, points = figure.document(), figure.points(A_POSE)
        rows = {
            key: 3 * [key for key in KEYS if key not in figure.without].index(key)
            for key in ("elbowL", "elbowR")
        }
        for key, row in rows.items():
            points[row:row + 3] = figure.frames(A_POSE)["hand" + key[-1]][:3, 3]
        document["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = document.accessor(points)
        clip = Figure(names_of("mixamo"), clip=motion).save(self.folder / "clip.glb")
        got = self.posed(document, "--clips", clip, "--clip", "Move", "--time", 0.5)[0]
        for key, row in rows.items():
            np.testing.assert_allclose(
                got[row], figure.frames(motion(0.5))["hand" + key[-1]][:3, 3], atol=2e-3
            )

    def test_one_build_moves_alike_on_every_rig(self) -> None:
        for naming, figure in RIGS.items():
            other = Figure(
                names_of("mixamo" if naming == "unreal" else "unreal"), size=0.5, without=("root",)
            )
            with self.subTest(naming):
                np.testing.assert_allclose(
                    self.played(figure, other)[3:], figure.points(motion(0.5))[3:], atol=4e-3
                )
                np.testing.assert_allclose(self.played(other, figure), other.points(motion(0.5)), atol=2e-3)

    def test_a_file_with_no_skin_and_no_neutral_pose_serves_too(self) -> None:
        source = Figure(names_of("mixamo"), axes="swapped", skinned=False, rest=motion(0.1))
        np.testing.assert_allclose(
            self.played(RIGS["unreal"], source), RIGS["unreal"].points(motion(0.5)), atol=0.02
        )

    def test_a_long_foot_with_no_toes_rolls_on_its_tip(self) -> None:
        figure = Figure(without=("ballL", "ballR"))
        document, points = figure.document(), figure.points({})
        row = 3 * KEYS.index("footL")
        points[row:row + 3] = [[0.1, 0, -0.15], [0.12, 0, -0.15], [0.1, 0.02, 0.4]]
        document["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = document.accessor(points)
        tiptoe = {"footL": [0.6, 0, 0], "footR": [0.6, 0, 0]}
        rise = 0.02 - Figure().frames(tiptoe)["ballL"][1, 3]
        source = Figure(lengths={"elbow": 1.3}, clip=lambda _: {**tiptoe, "travel": [0, rise, 0]})
        got = self.posed(document, "--clips", source.save(self.folder / "clip.glb"), "--clip", "Move")[0]
        self.assertAlmostEqual(got[row + 2, 1], 0.02, delta=0.005)

        # Toes that the clip cannot bend are part of the foot.
        clip = self.convert(document, "toeless.glb", "--clips", self.folder / "clip.glb")
        model = replace(source, clip=None)
        got = self.posed(model.document(), "--clips", clip, "--clip", "Move")[0]
        self.assertAlmostEqual(got[3 * KEYS.index("ballL") + 2, 1], 0.02, delta=0.005)

    def test_a_clip_that_only_holds_the_rest_pose_is_kept(self) -> None:
        source = Figure(names_of("mixamo"), size=0.5, without=("nape",)).document()
        source.clip("Stand", (2, "rotation", [0, 2], [[0, 0, 0, 1]] * 2))
        clips = "--clips", source.save(self.folder / "stand.glb")
        found = self.inspect(Figure().document(), *clips)["clips"]
        self.assertEqual([clip["duration"] for clip in found], [2])

    def test_the_map_names_the_limbs_of_a_rig_that_is_not_recognised(self) -> None:
        flat = Figure(NUMBERED, size=0.8, parents=dict.fromkeys(["handL", "handR", "footL", "footR"], "root"))
        self.assertIsNone(self.inspect(flat.save(self.folder / "a.glb"))["humanoid"])
        (self.folder / "map.json").write_text(
            json.dumps({name: NUMBERED[key] for key, name in names_of("unreal").items()})
        )
        got = self.played(flat, Figure(), "--bone-map", self.folder / "map.json")
        np.testing.assert_allclose(got, flat.points(motion(0.5)), atol=2e-3)

    @needs_validator
    def test_the_guard_s_walk_keeps_its_limbs_and_its_footing_on_another_build(self) -> None:
        lengths = {"knee": 0.6, "foot": 0.75, "hips": 0.72, "thigh": 1.2, "ball": 1, "elbow": 1.3, "ribs": 2}
        figure = replace(RIGS["biped"], lengths=lengths, without=("root", "ribs", "nape"))
        path = self.convert(figure.save(self.folder / "short.glb"), "out.glb", "--clips", GUARD)
        assert_valid(path)
        source, target = Skeleton(GUARD), Skeleton(path)
        times = source.key_times(source.clips[1])
        own = source.positions(source.clips[1], joints_of(names_of("unreal")), times)
        got = target.positions(target.clips[1], joints_of(figure.names), times)
        angles = limb_angles(own, got)
        self.assertLess(angles[..., :2].max(), 0.1)
        self.assertLess(np.percentile(angles[..., 2:], 95), 4)
        standing = source.positions({"channels": []}, joints_of(names_of("unreal")), times)[0, 0, -1, 1]
        found = contacts(own, got, standing, figure.frames({})["ballL"][1, 3], on_the_spot=True)
        self.assertGreater(len(found.lifts), len(times) / 2)
        self.assertLess(max(found.slides), 0.005)
        self.assertLess(np.abs(found.lifts).max(), 0.003)
        np.testing.assert_allclose(
            got[0] - got[0, :1, :1], got[-1] - got[-1, :1, :1], atol=1e-3
        )  # it still loops


if __name__ == "__main__":
    harness.main()
