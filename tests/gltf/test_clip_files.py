"""Clips from other files."""
import numpy as np
from document import QUARTER_TURN, Case, arm

from support import harness

BENT = [[1, 3, 0], [1, 4, 0], [0, 3, 0]]  # the arm's triangle, after the motion below


def moving(prefix="", unit=1, name="Reach"):
    """A clip with no mesh: the hips step 2 m along X and the arm turns."""
    document = arm(prefix, unit)
    del document["nodes"][4]["mesh"], document["nodes"][4]["skin"]
    document.clip(
        name,
        (0, "translation", [0], [[2 * unit, unit, 0]]),
        (1, "translation", [0], [[0, unit, 0]]),
        (2, "rotation", [0], [QUARTER_TURN]),
    )
    return document


class ClipFiles(Case):
    def option(self, document, name="motion.glb"):
        return "--clips", document.save(self.folder / name)

    def test_bones_match_whatever_their_namespace(self):
        for model, clips in [("", "mixamorig:"), ("rig1:", "Armature|other:")]:
            self.assert_posed(arm(model), BENT, "--clip", "Reach", *self.option(moving(clips)))

    def test_a_folder_or_a_pattern_gives_each_file_once(self):
        for name in ["b", "a", ".hidden"]:
            moving(name=name).save(self.folder / f"clips/{name}.glb")
        (self.folder / "clips/notes.txt").touch()
        for paths in [["clips"], ["cl?ps/*.glb"], ["*/a.*", "clips/"]]:
            options = [word for path in paths for word in ("--clips", f"{self.folder}/{path}")]
            found = self.inspect(arm(), *options)
            self.assertEqual(([clip["name"] for clip in found["clips"]], found["warnings"]), (["a", "b"], []))
        self.assert_refused(arm(), "*.fbx", "no file with clips", options=("--clips", self.folder / "*.fbx"))

    def test_a_pattern_that_the_shell_expanded_is_caught(self):
        clips = ["--clips", *(moving().save(self.folder / f"clips/{name}.glb") for name in "abc")]
        hero, out = arm().save(self.folder / "hero.glb"), self.folder / "out"
        for words in [[hero, *clips], [*clips, hero]]:
            for command in ["lod", "convert"]:
                self.assertIn("quote the pattern", self.muster(command, *words, "-o", out, status=2).stderr)
        self.muster("inspect", *self.option(moving()), hero)

    def test_centimetres_become_the_model_s_unit(self):
        self.assert_posed(arm(), BENT, "--clip", "Reach", *self.option(moving(unit=100)))

    def test_a_z_up_frame_above_the_root_is_allowed_for(self):
        half = 0.5**0.5
        document = moving()
        document["scenes"][0]["nodes"] = []
        document.node("Armature", rotation=[-half, 0, 0, half], children=[0])
        document["nodes"][0].update(translation=[0, 0, 1], rotation=[half, 0, 0, half])
        document.clip(
            "Step",
            (0, "translation", [0], [[2, 0, 1]]),
            (0, "rotation", [0], [[half, 0, 0, half]]),
            (2, "rotation", [0], [QUARTER_TURN]),
        )
        self.assert_posed(arm(), BENT, "--clip", "Step", *self.option(document))

    def test_a_model_that_the_artist_turned_stays_turned(self):
        document = arm()
        document["scenes"][0]["nodes"] = [4]
        document.node("Turned", rotation=[0, 1, 0, 0], children=[0])
        self.assert_posed(document, np.array(BENT) * [-1, 1, 1], "--clip", "Reach", *self.option(moving()))

    def test_morphs_match_by_name(self):
        def with_morphs(names):
            document = arm()
            targets = [{"POSITION": document.accessor([[0, 0, len(name)]] * 3)} for name in names]
            document["meshes"][0]["primitives"][0]["targets"] = targets
            document["meshes"][0]["extras"] = {"targetNames": names}
            return document

        source = with_morphs(["grin", "o"])
        source.clip("Talk", (4, "weights", [0], [0.5, 0]))
        vertices, _ = self.posed(with_morphs(["o", "blink", "grin"]), "--clip", "Talk", *self.option(source))
        np.testing.assert_allclose(vertices[:, 2], 2)

    def test_bones_that_match_nothing_are_reported(self):
        document = moving()
        tail = document.node("Tail", 0, translation=[0, 0, -1])
        document.clip("Wag", (0, "rotation", [0], [QUARTER_TURN]), (tail, "rotation", [0], [QUARTER_TURN]))
        self.assertRegex(
            self.inspect(arm(), *self.option(document))["warnings"][0], "motion.glb.* 1 of .*'Tail'"
        )

    def test_a_file_of_no_use_is_an_error(self):
        self.assert_refused(arm(), "motion.glb", "no clips", options=self.option(arm()))
        horse = moving()
        del horse.json["skins"]
        for i, name in enumerate(["Croup", "Withers", "Poll", "Muzzle"]):
            horse["nodes"][i].update(name=name, translation=[0, 1, i])
        self.assert_refused(arm(), "motion.glb", "same rig", "'Poll'", options=self.option(horse))

    def test_clips_get_distinct_and_telling_names(self):
        options = [
            *self.option(moving(name="mixamo.com"), "Jump.glb"),
            *self.option(moving(), "hero@run.glb"),
            *self.option(moving(), "a.glb"),
            *self.option(moving(), "b.glb"),
            "--clips",
            self.folder / "a.glb",
        ]
        self.assertEqual(
            [clip["name"] for clip in self.inspect(arm(), *options)["clips"]],
            ["Jump", "run", "Reach", "b|Reach"],
        )

    def test_files_beside_the_model_are_found_once(self):
        with_mesh = moving()
        with_mesh["nodes"][4].update(mesh=0, skin=0)
        for name in ["hero@walk.fbx", "hero@Idle.FBX", "heroine@run.fbx"]:
            self.convert(with_mesh, name)
        again = self.convert(self.convert(arm(), "hero.fbx"), "hero.glb")
        for model in [self.folder / "hero.fbx", again]:
            self.assertEqual([clip["name"] for clip in self.inspect(model)["clips"]], ["Idle", "walk"])
        self.assertCountEqual(np.round(self.posed(again, "--clip", "walk")[0], 3).tolist(), BENT)


if __name__ == "__main__":
    harness.main()
