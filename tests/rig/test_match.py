"""Two exports of one rig, however they differ: clips, parts, levels and typed names."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Callable

import numpy as np
from figures import A_POSE, KEYS, Figure, motion, names_of

from gltf.document import QUARTER_TURN, Case, Document, arm
from support import harness

MIXAMO = names_of("mixamo")
PLAIN = Figure(MIXAMO)
LEGLESS = replace(PLAIN, without=tuple(key for key in KEYS if key.startswith(("knee", "foot", "ball"))))
SAME_FINGERS = {
    key: re.sub("Left|Right", "", name) if re.match("thumb|index|middle", key) else name
    for key, name in MIXAMO.items()
}


def renamed(rule: Callable[[str, int], str]) -> dict[str, str]:
    return {key: rule(name.removeprefix("mixamorig:"), i) for i, (key, name) in enumerate(MIXAMO.items())}


EXPORTS = {
    "underscore": replace(PLAIN, names=renamed(lambda name, _: "mixamorig1_" + name)),
    "no separator": replace(PLAIN, names=renamed(lambda name, _: "mixamorig" + name)),
    "lower case": replace(PLAIN, names=renamed(lambda name, _: name.lower())),
    "own prefix": replace(PLAIN, names=renamed(lambda name, _: "Knight_" + name)),
    "two prefixes": replace(PLAIN, names=renamed(lambda name, _: f"SK_Knight_{name}_jnt")),
    "numbered": replace(PLAIN, names=renamed(lambda name, i: f"mixamorig:{name}_0{i}")),
    "duplicated": replace(PLAIN, names=renamed(lambda name, _: name + ".001")),
    "sides last": replace(PLAIN, names=renamed(lambda name, _: re.sub(r"(L)eft(.*)", r"\2.\1", name))),
    "one renamed": replace(PLAIN, names={**MIXAMO, "elbowL": "Ulna", "indextipR": "Nail"}),
    "no names": replace(PLAIN, names=renamed(lambda *_: "")),
    "swapped axes": replace(PLAIN, axes="swapped"),
    "any axes": replace(PLAIN, axes="any"),
    "centimetre armature": replace(PLAIN, unit=100, axes="swapped"),
    "inches": replace(PLAIN, size=1 / 0.0254),
    "facing back": replace(PLAIN, facing=np.pi),
    "bound in an A pose": replace(PLAIN, bind=A_POSE, axes="swapped"),
    "resting in a frame": replace(PLAIN, rest=motion(0.3), axes="any"),
    "feet on the root": replace(PLAIN, parents={"footL": "root", "footR": "root"}),
}


class Rigs(Case):
    def save(self, figure: Figure, name: str) -> Path:
        return figure.save(self.folder / name)

    def assert_plays(self, model: Figure, source: Figure, *options: object) -> None:
        files = self.save(model, "model.glb"), "--clips", self.save(replace(source, clip=motion), "clip.glb")
        got = self.posed(*files, "--clip", "Move", "--time", 0.5, *options)[0]
        np.testing.assert_allclose(got, model.points(motion(0.5)), atol=2e-4 * model.size)

    def bone_map(self, content: dict) -> tuple[str, Path]:
        (self.folder / "map.json").write_text(json.dumps(content, indent=1))
        return "--bone-map", self.folder / "map.json"


class Clips(Rigs):
    def test_every_export_s_clip_plays_as_in_its_own_file_and_the_other_way_round(self) -> None:
        for name, export in EXPORTS.items():
            with self.subTest(name):
                self.assert_plays(PLAIN, export)
                self.assert_plays(export, PLAIN)

    def test_so_do_those_with_no_skin(self) -> None:
        for name in ["underscore", "numbered", "swapped axes", "any axes", "centimetre armature", "inches"]:
            with self.subTest(name):
                self.assert_plays(PLAIN, replace(EXPORTS[name], skinned=False))

    def test_an_armature_s_size_stretch_or_mirror_stays_the_model_s_own(self) -> None:
        def scaled(figure: Figure, scale: list[float], name: str) -> Path:
            document = figure.document()
            document["nodes"][0]["scale"] = np.multiply(scale, 1 / figure.unit).tolist()
            return document.save(self.folder / name)

        centimetres = replace(PLAIN, unit=100, axes="swapped")
        pairs = [(LEGLESS, LEGLESS), (centimetres, PLAIN), (PLAIN, Figure(size=0.5, bind=A_POSE))]
        for model, source in pairs:
            for scale in [1.1, 1.1, 1.1], [1, 1.3, 1], [-1, 1, 1], [1, 1, -0.9]:
                for own, other in (scale, [1, 1, 1]), ([1, 1, 1], scale):
                    with self.subTest(pair=pairs.index((model, source)), own=own, other=other):
                        clip = scaled(replace(source, clip=motion), other, "clip.glb")
                        moment = "--clips", clip, "--clip", "Move", "--time", 0.5
                        got = self.posed(scaled(model, own, "model.glb"), *moment)[0]
                        np.testing.assert_allclose(got, model.points(motion(0.5)) * own, atol=3e-3)

    def test_an_armature_that_travels_keeps_its_mirror(self) -> None:
        model, source = arm(), arm()
        for document in model, source:
            document["skins"][0]["joints"][0] = document.node("Spare", 1)
        model["nodes"][0]["scale"] = [-1, 1, 1]
        source.clip(
            "Go",
            (0, "translation", [0], [[0, 1, 2]]),
            (0, "scale", [0], [[1, 1, 1]]),
            (3, "rotation", [0], [QUARTER_TURN]),
        )
        clip = source.save(self.folder / "go.glb")
        wanted = self.posed(clip, "--clip", "Go")[0] * [-1, 1, 1]
        self.assert_posed(model, wanted, "--clips", clip, "--clip", "Go")

    def test_a_creature_s_names_may_have_several_prefixes_and_a_tag(self) -> None:
        self.assert_plays(replace(LEGLESS, names=EXPORTS["two prefixes"].names, bind=A_POSE), LEGLESS)

    def test_a_bone_that_hangs_elsewhere_keeps_the_model_s_own_lengths(self) -> None:
        lengths = {"elbow": 1.2, "hand": 1.2, "index": 1.2, "arm": 1.1, "neck": 1.3}
        parents = {"handL": "root", "handR": "root"}
        self.assert_plays(replace(LEGLESS, lengths=lengths, parents=parents), LEGLESS)

    def test_a_file_with_no_skin_may_rest_in_any_frame(self) -> None:
        for axes in "world", "swapped":
            with self.subTest(axes):
                self.assert_plays(PLAIN, replace(PLAIN, skinned=False, rest=motion(0.2), axes=axes))

    def test_a_curled_fingertip_is_not_taken_for_other_axes(self) -> None:
        for rest in {}, motion(0.2):
            curled = {**rest, "indextipL": [0, 0, -1.2]}
            self.assert_plays(PLAIN, replace(PLAIN, skinned=False, rest=curled, axes="x along"))

    def test_a_root_that_the_model_lacks_still_carries_it(self) -> None:
        self.assert_plays(replace(PLAIN, without=("root",)), PLAIN)

    def test_a_moving_node_above_the_skin_s_joints_is_no_armature(self) -> None:
        model = PLAIN.document()
        model["skins"][0]["joints"][0] = model.node("Spare")  # so that the root is no joint
        source = replace(PLAIN, skinned=False, rest=motion(0.4), clip=motion)
        options = "--clips", self.save(source, "clip.glb"), "--clip", "Move", "--time", 0.5
        np.testing.assert_allclose(
            self.posed(model, *options)[0][3:], PLAIN.points(motion(0.5))[3:], atol=2e-4
        )

    def test_repeated_names_go_by_their_parents(self) -> None:
        twice = replace(PLAIN, names=SAME_FINGERS)
        numbered = {
            key: name + ".001" if key[-1] == "L" and name != MIXAMO[key] else name
            for key, name in SAME_FINGERS.items()
        }
        crossed = {
            key: numbered[key[:-1] + {"L": "R", "R": "L"}[key[-1]]] if name != MIXAMO[key] else name
            for key, name in numbered.items()
        }
        self.assert_plays(twice, twice)
        self.assert_plays(replace(PLAIN, names=numbered), replace(PLAIN, names=crossed))

    def test_a_last_bone_with_no_keys_is_held_as_in_the_clip_s_file(self) -> None:
        for skinned in True, False:
            source = arm()
            source["nodes"][3]["rotation"] = QUARTER_TURN
            source.clip("Sway", (0, "translation", [0, 1], [[0, 1, 0], [1, 1, 0]]))
            if not skinned:
                del source.json["skins"], source["nodes"][4]["mesh"], source["nodes"][4]["skin"]
            self.assert_posed(
                arm(),
                [[0, 4, 0], [0, 5, 0], [-1, 4, 0]],
                "--clip",
                "Sway",
                "--clips",
                source.save(self.folder / "sway.glb"),
            )

    def test_a_rolled_bone_in_a_file_with_no_skin_is_inferred_with_a_warning(self) -> None:
        source = arm()
        source["nodes"][3]["rotation"] = [0, 0.28, 0, 0.96]
        source.clip("Still", (3, "rotation", [0], [[0, 0.28, 0, 0.96]]))
        del source.json["skins"], source["nodes"][4]["mesh"], source["nodes"][4]["skin"]
        options = "--clips", source.save(self.folder / "still.glb")
        self.assert_posed(arm(), self.posed(arm())[0], "--clip", "Still", *options)
        self.assertIn("'Hand'", self.inspect(arm(), *options)["warnings"][0])

    def test_keys_keep_their_interpolation_under_other_axes(self) -> None:
        source = replace(PLAIN, axes="any", unit=100).document()
        rest = source["nodes"][3]["rotation"]
        source.clip(
            "Ease",
            (
                3,
                "rotation",
                [0, 1],
                [[0] * 4, rest, [0.3, 0, 0, 0], [0, 0.2, 0, 0], QUARTER_TURN, [0] * 4],
                "CUBICSPLINE",
            ),
            (3, "scale", [0, 0.2], [[1, 1, 1], [2, 2, 2]], "STEP"),
        )
        clip, moment = source.save(self.folder / "ease.glb"), ("--clip", "Ease", "--time", 0.37)
        self.assert_posed(
            self.save(PLAIN, "model.glb"), self.posed(clip, *moment)[0], "--clips", clip, *moment
        )

    def test_a_creature_of_another_build_keeps_its_own_bones(self) -> None:
        source = arm()
        source.clip(
            "Reach",
            *[(i, "translation", [0], [[0, 1, 0]]) for i in (1, 2, 3)],
            (2, "rotation", [0], [QUARTER_TURN]),
        )
        model = arm()
        model["nodes"][3]["translation"] = [0, 1.2, 0]
        binds = [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -y, 0, 1] for y in (1, 2, 3, 4.2)]
        model["skins"][0]["inverseBindMatrices"] = model.accessor(binds)
        self.assert_posed(
            model,
            [[-1, 3, 0], [-1, 4, 0], [-2, 3, 0]],
            "--clip",
            "Reach",
            "--clips",
            source.save(self.folder / "reach.glb"),
        )

    def test_a_rig_that_hardly_matches_is_refused_by_name(self) -> None:
        options = "--clips", self.save(replace(PLAIN, clip=motion), "clip.glb")
        self.assert_refused(arm(), "clip.glb", "hardly matches", "'mixamorig:Head'", options=options)


def with_morphs(names: list[str], node: str = "Body") -> Document:
    """Morph i moves the triangle i + 1 metres along Z."""
    document = arm()
    document["nodes"][4]["name"] = node
    document["meshes"][0]["primitives"][0].update(
        targets=[{"POSITION": document.accessor([[0, 0, i + 1]] * 3)} for i in range(len(names))],
        extras={"targetNames": names},
    )
    return document


class Morphs(Rigs):
    def depth(self, own: list[str], others: list[str], *options: object, node: str = "Body") -> float:
        """With the other file's last morph at 1."""
        source = with_morphs(others, node)
        source.clip("Talk", (4, "weights", [0], [0] * (len(others) - 1) + [1]))
        clips = "--clips", source.save(self.folder / "talk.glb")
        return self.posed(with_morphs(own), *clips, "--clip", "Talk", *options)[0][0, 2]

    def test_they_match_as_bones_do(self) -> None:
        self.assertEqual(self.depth(["Smile", "Smile"], ["Smile", "Smile"]), 2)
        self.assertEqual(self.depth(["eyeBlinkLeft", "eyeBlinkRight"], ["Eye_Blink_R", "Eye_Blink_L"]), 1)
        self.assertEqual(self.depth(["jawOpen", "a"], ["a", "blendShape1.jawOpen"], node="Face"), 1)
        self.assertEqual(self.depth(["a", "b"], ["", ""]), 2)
        self.assertEqual(self.depth(["belly-", "belly+"], ["Belly +", "Belly -"]), 1)

    def test_one_mesh_takes_its_morphs_from_several(self) -> None:
        for times, rule, blink in ([0, 1], "LINEAR", 0.25), ([0, 0.5], "LINEAR", 0.5), ([0, 0.3], "STEP", 0):
            source = with_morphs(["smile"])
            targets = [{"POSITION": source.accessor([[0, 0, 1]] * 3)}] * 2
            eyes = source.mesh([[0, 0, 0], [1, 0, 0], [0, 1, 0]])
            source["meshes"][eyes]["primitives"][0].update(
                targets=targets, extras={"targetNames": ["smile", "blink"]}
            )
            source.clip(
                "Talk",
                (4, "weights", [0, 1], [0, 1]),
                (source.node("Eyes", mesh=eyes), "weights", times, [1, 0, 1, 1], rule),
            )
            model, clips = with_morphs(["smile", "blink"]), ("--clips", source.save(self.folder / "t.glb"))
            depth = self.posed(model, *clips, "--clip", "Talk", "--time", 0.25)[0][0, 2]
            self.assertAlmostEqual(depth, 0.25 + 2 * blink, 4)
            self.assertEqual(self.inspect(model, *clips)["warnings"], [])

    def test_the_map_pairs_what_names_do_not(self) -> None:
        option = self.bone_map({"version": 1, "morphs": {"aa": "jawOpen"}})
        self.assertEqual(self.depth(["jawOpen", "x"], ["x", "aa"], *option), 1)
        self.assertEqual(self.depth(["jawOpen", "x"], ["x", "aa"]), 0)
        self.assertIn(
            "'aa'",
            self.inspect(self.folder / "model.gltf", "--clips", self.folder / "talk.glb")["warnings"][0],
        )

    def test_a_level_s_morphs_may_be_in_another_order(self) -> None:
        source, level = with_morphs(["smile", "blink"]), with_morphs(["Blink", "Smile"])
        source.clip("Talk", (4, "weights", [0, 1], [0, 0, 1, 0]))
        level["meshes"][0]["primitives"][0]["targets"].reverse()
        self.muster("measure", self.path_of(source), level.save(self.folder / "b.glb"), "--max-error", 0.5)

    def test_a_part_s_morphs_are_the_body_s_whatever_their_spelling(self) -> None:
        part = with_morphs(["Big_Nose", "own"]).save(self.folder / "part.glb")
        self.muster(
            "dress", self.path_of(with_morphs(["bigNose"])), "--part", part, "-o", self.folder / "out.glb"
        )
        self.assertEqual(
            self.inspect(self.folder / "out.glb")["levels"][0]["meshes"][0]["morphs"], ["bigNose", "own"]
        )


class Parts(Rigs):
    def dress(self, body: Figure, part: Path, *options: object, status: int = 0, **armature: object) -> str:
        bare = replace(body, clip=motion).document()
        bare["nodes"][0].update(armature)
        bare["meshes"][0]["primitives"][0]["indices"] = bare.accessor([0, 1, 2], "u2")
        return self.muster(
            "dress",
            bare.save(self.folder / "body.glb"),
            "--part",
            part,
            *options,
            "-o",
            self.folder / "dressed.glb",
            status=status,
        ).stderr

    def assert_worn(self, wanted: np.ndarray) -> None:
        got = self.posed(self.folder / "dressed.glb", "--clip", "Move", "--time", 0.5)[0]
        self.assertLess(np.linalg.norm(wanted[:, None] - got, axis=2).min(1).max(), 1e-3)

    def test_every_export_s_part_stays_on_its_bones(self) -> None:
        others = {"biped": Figure(names_of("biped"), axes="any")}
        for name, export in {**EXPORTS, **others}.items():
            with self.subTest(name):
                self.assertEqual(self.dress(PLAIN, self.save(export, "part.glb")), "")
                self.assert_worn(PLAIN.points(motion(0.5)))

    def test_a_part_is_stretched_and_mirrored_with_the_body_s_armature(self) -> None:
        part = self.save(replace(LEGLESS, axes="swapped"), "part.glb")
        for scale in [1.1, 1.1, 1.1], [1, 1.3, 1], [-1, 1, 1]:
            with self.subTest(scale):
                self.dress(PLAIN, part, scale=scale)
                self.assert_worn(LEGLESS.points(motion(0.5)) * scale)

    def test_its_own_bones_and_rigid_meshes_come_along(self) -> None:
        export = replace(PLAIN, unit=100, axes="any")
        self.dress(replace(PLAIN, without=("indextipR",)), self.save(export, "part.glb"))
        self.assert_worn(PLAIN.points(motion(0.5)))
        helmet = replace(export, skinned=False).document()
        corners = np.array([[0, 1.8, 0, 1], [0.1, 1.8, 0, 1], [0, 1.9, 0, 1]])
        local = corners @ np.linalg.inv(export.worlds({})["head"]).T
        helmet.node("Head", 1 + KEYS.index("head"), mesh=helmet.mesh(local[:, :3]))
        self.dress(PLAIN, helmet.save(self.folder / "helmet.glb"))
        moved = PLAIN.frames(motion(0.5))["head"] @ np.linalg.inv(PLAIN.frames({})["head"])
        self.assert_worn((corners @ moved.T)[:, :3])

    def test_a_lone_bone_with_a_repeated_name_goes_by_its_place_or_is_refused(self) -> None:
        body = replace(PLAIN, names=SAME_FINGERS)
        ring = replace(body, without=tuple(key for key in KEYS if key != "indexR"))
        self.dress(body, self.save(ring, "ring.glb"))
        self.assert_worn(ring.points(motion(0.5)))
        nowhere = self.save(
            replace(ring, lengths=dict.fromkeys(["collar", "arm", "elbow", "hand", "index"], 0)), "ring.glb"
        )
        self.assertIn("'mixamorig:HandIndex1' could be any", self.dress(body, nowhere, status=1))
        self.dress(body, nowhere, *self.bone_map({"HandIndex1": "RightHand/HandIndex1"}))
        self.assert_worn(ring.points(motion(0.5)))


class Names(Rigs):
    def socket(self, figure: Figure, bone: str, *options: object) -> str:
        path = self.folder / "a.muster"
        self.muster("bake", self.save(figure, "a.glb"), "--socket", f"key={bone}", *options, "-o", path)
        return self.inspect(path)["sockets"][0]["bone"]

    def test_a_socket_s_bone_may_be_spelt_as_in_any_rig(self) -> None:
        for bone in "mixamorig_RightHand", "righthand", "hand_r", "Bip01 R Hand", "RightArm/RightHand":
            self.assertEqual(self.socket(PLAIN, bone), "mixamorig:RightHand")
        self.assertEqual(
            self.socket(PLAIN, "grip", *self.bone_map({"grip": "LeftHand"})), "mixamorig:LeftHand"
        )

    def test_a_name_that_two_bones_share_is_refused(self) -> None:
        body = self.save(replace(PLAIN, names=SAME_FINGERS), "a.glb")
        error = self.muster(
            "bake", body, "--socket", "a=HandIndex1", "-o", self.folder / "a.muster", status=1
        ).stderr
        self.assertIn("'mixamorig:RightHand/mixamorig:HandIndex1'", error)

    def test_a_level_from_another_export_has_no_error(self) -> None:
        source = self.save(replace(PLAIN, clip=motion), "source.glb")
        for name in "underscore", "numbered", "centimetre armature", "resting in a frame", "no names":
            with self.subTest(name):
                self.muster("measure", source, self.save(EXPORTS[name], "level.glb"), "--max-error", 0.5)

    def test_inspect_shows_the_match_and_the_map_overrides_it(self) -> None:
        files = (
            self.save(PLAIN, "a.glb"),
            "--match",
            self.save(replace(EXPORTS["one renamed"], clip=motion), "b.glb"),
        )
        option = self.bone_map({"version": 1, "bones": {"Head": None, "Nail": "LeftHandIndex2"}})
        match = self.inspect(*files, *option)["matches"][0]
        bones = {bone["from"]: (bone["to"], bone["by"]) for bone in match["bones"]}
        self.assertEqual(bones["Ulna"], ("mixamorig:LeftForeArm", "place"))
        self.assertEqual(bones["Nail"], ("mixamorig:LeftHandIndex2", "bone map"))
        self.assertEqual(bones["mixamorig:Head"], (None, "bone map"))
        self.assertRegex(
            self.muster("inspect", *files).stdout,
            r"Ulna +mixamorig:LeftForeArm +place\n(.*\n)*.*carried over",
        )

    def test_a_bad_map_is_refused_with_its_line(self) -> None:
        model = self.save(PLAIN, "a.glb")
        for content, words in [
            ({"a": "Hips", "b": "LeftHnad"}, "map.json:3.*'mixamorig:LeftHand'"),
            ({"version": 2}, "version"),
            ({"a": 3}, "or null"),
            ({"version": 1, "bone": {}}, '"bones"'),
            ({"version": 1, "morphs": {"a": "b"}}, "'b'"),
        ]:
            self.assertRegex(self.muster("inspect", model, *self.bone_map(content), status=1).stderr, words)


if __name__ == "__main__":
    harness.main()
