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
        (self.cast / path).parent.mkdir(parents=True, exist_ok=True)
        document.save(self.cast / path)

    def fbx(self, path):
        self.model("source/motion.gltf")
        self.muster("convert", self.cast / "source/motion.gltf", "-o", self.cast / path)

    def settings(self, encoding="utf-8", **keys):
        text = json.dumps({"output": "out", "lod": QUICK, **keys}, indent=1)
        (self.cast / "cast.json").write_text(text, encoding)

    def batch(self, *options, status=0):
        done = self.muster("batch", self.cast / "cast.json", "--json", *options, status=status)
        self.characters = {found["name"]: found for found in json.loads(done.stdout)["characters"]}
        return {name: found["status"] for name, found in self.characters.items()}

    def built(self, *options):
        return sorted(name for name, status in self.batch(*options).items() if status == "built")

    def ninja(self):
        environment = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
        done = subprocess.run(["ninja", "-j2"], cwd=self.cast, env=environment,
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout)
        return sorted(line.split("made ")[1] for line in done.stdout.splitlines() if "] made " in line)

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

    def test_a_new_subfolder_of_clips_counts_and_what_the_pattern_misses_does_not(self):
        self.model("clips/a/walk.gltf")
        self.settings(lod={**QUICK, "clips": "clips/*/walk.gltf"}, characters=["npc/ann.gltf"])
        self.assertEqual(self.built(), ["ann"])
        for path in ("clips/other.gltf", "clips/a/other.gltf", "clips/b/other.gltf"):
            self.model(path)
        self.assertEqual(self.built(), [])
        for folder in "bc":
            self.model(f"clips/{folder}/walk.gltf")
            self.assertEqual([self.built(), self.built()], [["ann"], []])
        self.cast = shutil.copytree(self.cast, self.folder / "moved")
        self.assertEqual(self.built(), [])

    def test_a_new_clip_file_beside_a_model_counts_for_it_alone(self):
        self.settings(output="npc", characters=["npc/ann.gltf", "npc/bob.gltf"])
        self.assertEqual(self.built(), ["ann", "bob"])
        self.fbx("npc/anna@run.fbx")
        self.assertEqual(self.built(), [])
        for name in ("ann@run.fbx", "ann@walk.FBX"):
            self.fbx(f"npc/{name}")
            self.assertEqual([self.built(), self.built()], [["ann"], []])
        (self.cast / "npc/ann@run.fbx").unlink()
        self.assertEqual(self.built(), ["ann"])

    def test_a_clip_file_is_no_character_unless_it_is_named(self):
        for name in ("hero", "hero@walk", "ann@run", "lone@home"):
            self.fbx(f"npc/{name}.fbx")
        for characters, names in ((["npc/*.fbx"], ["hero", "lone@home"]),
                                  (["npc"], ["ann", "bob", "hero", "lone@home"]),
                                  (["npc/hero@walk.fbx"], ["hero@walk"])):
            self.settings(characters=characters)
            self.assertEqual(list(self.batch()), names)
        self.muster("lod", self.cast / "npc/hero*.fbx", "--level=0.5:1", "-o", self.folder / "alone")
        self.assertEqual([path.name for path in self.folder.glob("alone/*.glb")], ["hero.glb"])

    def test_its_outputs_never_become_characters(self):
        for output, entry in (("npc/levels", "npc/*/*"), ("./npc/../npc/a/", "npc/*/*"), ("npc/a", "npc/a")):
            with self.subTest(output):
                shutil.rmtree(self.cast / "npc")
                self.model("npc/a/ann.gltf")
                self.model("npc/b/bob.gltf")
                self.settings(output=output, lod={**QUICK, "split": True}, characters=[entry])
                names = self.built()
                self.assertEqual(len(names), 2 if output == "npc/levels" else 1)
                self.assertEqual(self.batch(), dict.fromkeys(names, "up to date"))
        self.settings(output="npc/a", lod=False, bake={}, characters=["npc/a/an?.glb"])
        self.assertEqual(self.built(), ["ann"])

    def test_no_character_replaces_the_file_of_another(self):
        (self.cast / "link").symlink_to("npc")
        for output, file, lod in (("npc", "npc/king.glb", {}), ("link", "npc/../npc/king.glb", {}),
                                  (str(self.cast / "npc"), "npc/king_LOD1.glb", {"split": True}),
                                  ("npc/", "npc/king.fbx", {"for": "unity"})):
            with self.subTest(file):
                self.muster("convert", self.cast / "npc/bob.gltf", "-o", self.cast / file)
                before = (self.cast / file).read_bytes()
                self.settings(output=output, characters=[
                    {"file": "npc/ann.gltf", "name": "king", "lod": lod}, {"file": file, "name": "old"}])
                done = self.muster("batch", self.cast / "cast.json", "--only=king", status=1)
                self.assertIn(f"{file}: is a character, and also an output of 'king'", done.stderr)
                self.assertEqual((self.cast / file).read_bytes(), before)

    def test_a_character_waits_for_the_outputs_that_it_reads(self):
        (self.cast / "town.json").write_text(json.dumps({"version": 1, "body": "out/bob.glb"}))
        self.settings(bake={}, characters=[
            "town.json",
            {"file": "npc/ann.gltf", "name": "captain", "bake": {"clip-set": "./out/bob.muster"}},
            {"file": "npc/ann.gltf", "name": "mimic", "lod": {"clips": "out/b*.glb"}},
            "npc/bob.gltf"])
        for jobs in (1, 4):
            self.fbx(f"npc/bob@{jobs}.fbx")
            self.assertEqual(self.built(f"--jobs={jobs}"), ["bob", "captain", "mimic", "town"])
            self.assertEqual(self.built(), [])
        self.assertEqual(self.built("--rebuild", "--only=captain"), ["captain"])

    def test_an_entry_with_no_name_is_for_each_name_of_its_file(self):
        ann = "npc/ann.glb"
        shutil.copy(ASSETS / "sword.glb", self.cast / ann)
        self.settings(characters=[
            {"file": "npc/*.glb", "lod": {"split": True}},
            {"file": ann, "name": "pc", "lod": {"level": ["0.5:1", "0.4:1"]}},
            {"file": ann, "name": "mobile"},
            {"file": ann, "bake": {}}])
        self.assertEqual(self.built(), ["mobile", "pc"])
        self.assertEqual(sorted(path.name for path in self.cast.glob("out/*_LOD[12].glb")),
                         ["mobile_LOD1.glb", "pc_LOD1.glb", "pc_LOD2.glb"])
        self.assertTrue(all("bake" in found for found in self.characters.values()))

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
                ({"lod": {"clips": "out"}, "characters": ["npc"]}, "'ann' and 'bob' each wait"),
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
        self.assertEqual(self.ninja(), ["bob.muster", "out/ann.glb", "out/bob.glb"])
        self.assertEqual(self.ninja(), [])
        texture.write_bytes(png((0, 0, 255)))
        self.assertEqual(self.ninja(), ["bob.muster", "out/bob.glb"])
        self.assertEqual(self.built(), [])  # the summary, over what the others have built

    @unittest.skipUnless(shutil.which("ninja"), "Ninja is not installed")
    def test_ninja_sees_new_clips_and_then_comes_to_rest(self):
        self.model("clips/a/walk.gltf")
        self.model("top.gltf")
        self.settings(bake={}, characters=[
            "top.gltf", {"file": "npc/ann.gltf", "lod": {"clips": "clips/*/*.gltf"}}])
        (self.cast / "build.ninja").write_text("""
rule levels
  command = muster batch cast.json --only $name --depfile $out.d
  depfile = $out.d
  restat = 1
  description = made $name
build out/ann.glb | out/ann.muster: levels
  name = ann
build out/top.glb | out/top.muster: levels
  name = top
""")
        self.assertEqual([self.ninja(), self.ninja()], [["ann", "top"], []])
        for path in ("npc/ann@run.fbx", "clips/b/jump.gltf"):
            (self.fbx if path.endswith(".fbx") else self.model)(path)
            self.assertEqual([self.ninja(), self.ninja(), self.built()], [["ann"], [], []])


if __name__ == "__main__":
    main()
