"""muster batch and --depfile, as a pipeline uses them."""
import json
import os
import shutil
import subprocess
import unittest

from gltf.document import QUARTER_TURN, Case, arm, png
from support.harness import ASSETS, BIN, main

QUICK = {"level": "0.5:1", "rounds": 0}


class Batch(Case):
    def setUp(self):
        super().setUp()
        self.cast = self.folder / "a cast"
        (self.cast / "npc").mkdir(parents=True)
        for name in ("ann", "bob"):
            self.model(f"npc/{name}.gltf")
        self.settings(characters=["npc/*.gltf"])

    def model(self, path, texture=None, prefix=""):
        document = arm(prefix)
        document.clip(path, (1, "rotation", [0, 1], [[0, 0, 0, 1], QUARTER_TURN]))
        if texture:
            document.json["images"] = [{"uri": texture}]
        (self.cast / path).parent.mkdir(exist_ok=True)
        document.save(self.cast / path)

    def settings(self, encoding="utf-8", **keys):
        text = json.dumps({"output": "out", "lod": QUICK, **keys}, indent=1)
        (self.cast / "cast.json").write_text(text, encoding)

    def batch(self, *options, status=0):
        done = self.muster("batch", self.cast / "cast.json", "--json", *options, status=status)
        self.characters = {found["name"]: found for found in json.loads(done.stdout)["characters"]}
        return {name: found["status"] for name, found in self.characters.items()}

    def built(self, *options):
        return sorted(name for name, status in self.batch(*options).items() if status == "built")

    def test_the_result_is_that_of_the_single_commands(self):
        for name in ("ann", "bob"):
            shutil.copy(ASSETS / "sword.glb", self.cast / f"npc/{name}.glb")
        self.settings("utf-8-sig", bake={"bands": "8,16"}, characters=[
            "npc/*.glb", {"file": "./npc/bob.glb", "lod": {"level": ["0.5:1", "0.4:1"], "split": True}}])
        self.assertEqual(self.built(), ["ann", "bob"])
        self.assertEqual([len(found["lod"]["levels"]) for found in self.characters.values()], [2, 3])
        alone = self.folder / "alone"
        self.muster("lod", self.cast / "npc/ann.glb", "-o", alone, "--level=0.5:1", "--rounds=0")
        self.muster("bake", alone / "ann.glb", "-o", alone / "ann.muster", "--bands=8,16")
        for name in ("ann.glb", "ann.muster"):
            self.assertEqual((self.cast / "out" / name).read_bytes(), (alone / name).read_bytes())
        self.assertEqual([path.name for path in sorted(self.cast.glob("out/*_LOD2.glb"))], ["bob_LOD2.glb"])

    def test_it_builds_only_what_has_changed(self):
        self.model("npc/bob.gltf", texture="skin.png")
        self.assertEqual(self.built(), ["ann", "bob"])
        self.assertEqual(self.built(), [])
        self.assertIn("skin.png", self.characters["bob"]["lod"]["warnings"][0])

        (self.cast / "npc/textures").mkdir()
        for colour in ((255, 0, 0), (0, 255, 0)):  # the missing texture turns up, and then changes
            (self.cast / "npc/textures/skin.png").write_bytes(png(colour))
            self.assertEqual(self.built(), ["bob"])
        self.model("npc/ann.gltf", prefix="rig:")
        self.assertEqual(self.built(), ["ann"])
        (self.cast / "out/ann.html").unlink()
        self.assertEqual(self.built(), ["ann"])
        self.settings(characters=["npc/*.gltf", {"file": "npc/bob.gltf", "lod": {"rounds": 1}}])
        self.assertEqual(self.built(), ["bob"])

        self.cast = shutil.copytree(self.cast, self.folder / "moved", copy_function=shutil.copy)
        self.assertEqual(self.built(), [])
        self.assertEqual(self.built("--rebuild", "--only", "ann"), ["ann"])

    def test_a_new_file_in_a_folder_of_clips_counts(self):
        self.model("clips/one.gltf")
        self.settings(lod={**QUICK, "clips": "clips"}, characters=["npc/ann.gltf"])
        self.assertEqual([self.built(), self.built()], [["ann"], []])
        self.model("clips/two.gltf")
        self.assertEqual(self.built(), ["ann"])

    def test_it_goes_on_past_failures_and_the_page_tells_of_all(self):
        (self.cast / "npc/<b>.gltf").write_text("not a model")
        self.model("npc/x#1 <i>.gltf")
        self.model("boss/ann.gltf")
        self.settings(characters=["npc/*.gltf", "boss/ann.gltf", "nobody/*.fbx",
                                  {"file": "npc/bob.gltf", "name": "robert", "lod": {"rounds": 999}}])
        self.assertEqual(self.batch("--jobs=3", status=1), {
            "<b>": "failed", "npc_ann": "built", "boss_ann": "built", "robert": "failed", "x#1 <i>": "built"})
        self.assertIn("--rounds takes a whole number", self.characters["robert"]["error"])
        page = (self.cast / "out/cast.summary.html").read_text()
        self.assertIn("3 built, 0 up to date, 2 failed", page)
        self.assertIn('<a href="./x%231%20%3Ci%3E.html">x#1 &#60;i&#62;</a>', page)
        self.assertNotIn("<b>", page)
        self.assertEqual(self.batch(status=1)["npc_ann"], "up to date")

    def test_a_mistake_in_the_settings_is_named_before_any_work(self):
        ann = "npc/ann.gltf"
        for keys, words in (
                ({"lod": {"levl": "0.5"}}, "lod: unknown option '--levl'; did you mean --level?"),
                ({"lod": {"level": True}}, "--level needs a value"),
                ({"lod": {"output": "x"}}, "one level up"),
                ({"charaters": []}, 'did you mean "characters"'),
                ({"version": 2}, "use a newer one"),
                ({"characters": [ann, {"file": ann, "bake": {"rigid": "yes"}}]},
                 "characters[1].bake: --rigid"),
                ({"characters": [{"file": "npc/*.gltf", "name": "both"}]}, "is for one character"),
                ({"characters": [{"file": f"npc/{name}.gltf", "name": "x"} for name in ("ann", "bob")]},
                 "would replace"),
                ({"lod": {"for": "unity"}, "bake": {}}, "needs the plain GLB"),
                ({"lod": False}, "nothing to build"),
                ({"encoding": "utf-16"}, "cast.json:1: ")):
            with self.subTest(words):
                self.settings(**{"characters": [ann], **keys})
                self.assertIn(words, self.muster("batch", self.cast / "cast.json", status=1).stderr)
                self.assertFalse((self.cast / "out").exists())
        self.settings(characters=[ann])
        done = self.muster("batch", self.cast / "cast.json", "--only=an", status=2)
        self.assertIn("did you mean 'ann'", done.stderr)

    def test_a_depfile_never_replaces_a_model(self):
        model = self.cast / "npc/ann.gltf"
        done = self.muster("convert", model, "-o", self.folder / "a.glb", "--depfile", model, status=2)
        self.assertIn("must end in .d", done.stderr)

    @unittest.skipUnless(shutil.which("ninja"), "Ninja is not installed")
    def test_ninja_spreads_the_work_and_knows_what_to_build_again(self):
        self.model("npc/bob.gltf", texture="a $kin #2.png")
        texture = self.cast / "npc/a $kin #2.png"
        texture.write_bytes(png((255, 0, 0)))
        self.settings(characters=["npc/ann.gltf", "npc/bob.gltf"])
        (self.cast / "build.ninja").write_text("""
rule levels
  command = muster batch ./cast.json --only $name --depfile $out.d
  depfile = $out.d
  restat = 1
  description = made $out
rule bake
  command = muster bake $in -o $out --depfile $out.d
  depfile = $out.d
  description = made $out
build out/ann.glb: levels
  name = ann
build out/bob.glb: levels
  name = bob
build bob.muster: bake out/bob.glb
""")

        def ninja():
            environment = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
            done = subprocess.run(["ninja", "-j2"], cwd=self.cast, env=environment,
                                  capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, done.stdout)
            return sorted(line.split("made ")[1] for line in done.stdout.splitlines() if "] made " in line)

        self.assertEqual(ninja(), ["bob.muster", "out/ann.glb", "out/bob.glb"])
        self.assertEqual(ninja(), [])
        texture.write_bytes(png((0, 0, 255)))
        self.assertEqual(ninja(), ["bob.muster", "out/bob.glb"])
        self.assertEqual(self.built(), [])  # the summary, over what the others have built


if __name__ == "__main__":
    main()
