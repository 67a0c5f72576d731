"""The folders that `lod --for` and `dress --for` write, as far as they can be checked without an engine."""
import json

import numpy as np

from gltf import document
from godot import models
from lod import tubes
from support import harness, validator

LEVELS = ["--level=0.4", "--level=100tris+merge", "--rounds=0"]
QUICK = ["--level=0.1", "--rounds=0"]
SETTINGS = """[remap]

importer="scene"
uid="uid://abc"

[params]

nodes/root_scale=2.0
meshes/generate_lods=true
import_script/path="%s"
_subresources={
"animations": {}
}
"""


class Folder(document.Case):
    def setUp(self):
        super().setUp()
        self.source = models.with_props().save(self.folder / "tube.glb")
        self.out = self.folder / "out"
        self.settings = self.out / "tube.glb.import"

    def build(self, *options, status=0):
        return self.muster("lod", self.source, "--for=godot", "-o", self.out, *(options or QUICK),
                           status=status)

    @validator.needs_validator
    def test_the_model_is_valid_and_reads_back_as_the_plain_chain(self):
        self.build(*LEVELS)
        plain = self.muster_json("lod", self.source, *LEVELS, "-o", self.folder / "plain")
        validator.assert_valid(self.out / "tube.glb")
        levels = self.inspect(self.out / "tube.glb")["levels"]
        np.testing.assert_allclose([level["screen_height"] for level in levels],
                                   [level["screen_height"] for level in plain["levels"]], rtol=1e-5)
        for level in range(3):
            options = ["--clip=Swell", "--time=1.3", f"--level={level}"]
            ours, theirs = (self.posed(self.folder / name / "tube.glb", *options)
                            for name in ("out", "plain"))
            np.testing.assert_allclose(ours[0], theirs[0], atol=1e-4)
            self.assertAlmostEqual(volume(*ours), volume(*theirs), 4)

    def test_a_rebuild_leaves_settings_that_name_a_script(self):
        self.build()
        self.assertIn("meshes/generate_lods=false\n", self.settings.read_text())
        (self.out / "muster_levels.gd.uid").write_text("uid://ours\n")
        for script in ("muster_levels.gd", "uid://ours", "uid://mine"):
            self.settings.write_text(SETTINGS % script)
            self.assertEqual("must extend" in self.build().stderr, script == "uid://mine")
            self.assertEqual(self.settings.read_text(), SETTINGS % script)

    def test_settings_from_an_earlier_model_gain_the_script_and_keep_the_rest(self):
        self.out.mkdir()
        self.settings.write_text(SETTINGS % "")
        self.build()
        expected = (SETTINGS % "muster_levels.gd").replace("lods=true", "lods=false")
        self.assertEqual(sorted(filter(None, self.settings.read_text().split("\n"))),
                         sorted(filter(None, expected.split("\n"))))

    def test_a_script_of_the_users_is_not_replaced(self):
        self.out.mkdir()
        (self.out / "muster_levels.gd").write_text("extends Node\n")
        self.assertIn("did not make this file", self.build(status=1).stderr)
        self.build(*QUICK, "--force")

    def dress(self, body, engine, output, status=0):
        vest = tubes.Rig().skinned(tubes.tube(radius=0.3, heights=(0.5, 1.5))).save(self.folder / "vest.glb")
        return self.muster("dress", body, "--part", vest, "--for", engine, "-o", output, "--json",
                           status=status)

    def test_dress_writes_each_engines_folder_with_the_bodys_switches(self):
        body = tubes.painted([1, 0, 0, 1]).save(self.folder / "body.glb")
        chain = self.muster_json("lod", body, "--level=0.4", "--rounds=0", "-o", self.folder / "levels")
        files = {"godot": ["body.glb", "body.glb.import", "muster_levels.gd"], "web": ["body.glb"],
                 "unity": ["body.fbx", "Editor/MusterSetUp.cs"], "unreal": ["body.fbx"]}
        for engine, names in files.items():
            folder = self.folder / engine
            printed = json.loads(self.dress(self.folder / "levels/body.glb", engine, folder).stdout)
            stored = json.loads((folder / "body.lod.json").read_text())
            self.assertLessEqual({*names, "body.lod.json"}, set(printed["files"]))
            self.assertTrue(all((folder / name).is_file() for name in stored["files"]))
            for ours, theirs in zip(stored["levels"], chain["levels"], strict=True):
                self.assertGreater(ours["triangles"], theirs["triangles"])
                self.assertAlmostEqual(ours["godot_range_end_m"], theirs["godot_range_end_m"], 2)
            self.assertGreater(stored["levels"][1]["all_frames_max_mm"], 0)
            self.assertEqual(len(self.inspect(folder / names[0])["levels"]), 2)

    def test_dress_says_what_is_wrong(self):
        body = tubes.painted([1, 0, 0, 1]).save(self.folder / "body.glb")
        self.assertIn("has no levels", self.dress(body, "godot", self.out).stdout)
        self.assertIn("is an input", self.dress(body, "godot", self.folder, status=1).stdout)
        self.assertIn("names a folder", self.dress(body, "godot", self.folder / "a.glb", status=2).stderr)


def volume(vertices, triangles):
    """Signed, so it tells which way the triangles face."""
    return np.linalg.det(np.array(vertices)[np.array(triangles)]).sum() / 6


if __name__ == "__main__":
    harness.main()
