"""muster dress and muster wardrobe, on the sample guard."""
import json
import shutil
import subprocess

from support import harness
from support.validator import assert_valid, needs_validator

GUARD = harness.ASSETS / "guard.glb"
WARDROBE = harness.ASSETS / "guard.wardrobe.json"
BOOTS = harness.ASSETS / "parts/boots.glb"
LINKED = harness.ASSETS.parent / "tests/fuzz/linked"


class Dress(harness.Case):
    @needs_validator
    def test_the_guards_outfit_is_one_valid_mesh_beside_his_props(self):
        out = self.folder / "guard.glb"
        found = self.muster_json("dress", GUARD, "--wardrobe", WARDROBE, "-o", out,
                                 "--wear", "red_shirt,cuirass,boots,helmet,sword@carried/back")
        self.assertEqual(found["levels"][0]["draws"], 3)
        self.assertGreater(found["levels"][0]["hidden_triangles"], 1500)
        self.assertEqual(found["separate_materials"], [])
        assert_valid(out)

    @needs_validator
    @harness.needs_shared
    def test_parts_with_other_binds_and_a_body_with_rigid_meshes_are_valid(self):
        data = harness.SHARED / "data"
        outs = [self.folder / name for name in ("hero.glb", "knight.glb", "robot.glb")]
        found = self.muster_json("dress", data / "characters/hero.glb", "-o", outs[0],
                                 "--replace", "calf_l+,calf_r+",
                                 "--part", data / "outfits/Male_Ranger_Feet_Boots.gltf")
        self.assertEqual(found["levels"][0]["draws"], 1)
        for out in outs[1:]:
            self.muster("dress", data / "characters" / out.name, "-o", out)
            posed = []
            for model in (out, data / "characters" / out.name):
                self.muster("pose", model, "--clip", "#1", "--time", 0.4, "-o", self.folder / "pose.obj")
                lines = (self.folder / "pose.obj").read_text().splitlines()
                points = [list(map(float, line.split()[1:4])) for line in lines if line.startswith("v ")]
                posed.append([sum(axis) / len(points) for axis in zip(*points)])
            for ours, theirs in zip(*posed):
                self.assertAlmostEqual(ours, theirs, places=3)
        assert_valid(*outs)

    def test_mistakes_are_explained_and_write_nothing(self):
        out = self.folder / "out.glb"
        for status, words, *options in (
                (1, "did you mean 'boots'", "--wardrobe", WARDROBE, "--wear", "bots"),
                (1, "did you mean 'feet'", "--wardrobe", WARDROBE, "--wear", "boots@worn/foot"),
                (1, "no mesh or bone 'Gard'; did you mean 'Guard'", "--part", BOOTS, "--replace", "Gard"),
                (2, "--wardrobe", "--wear", "boots"),
                (2, "--part", "--replace", "all")):
            self.assertIn(words, self.muster("dress", GUARD, *options, "-o", out, status=status).stderr)
        self.assertFalse(out.exists())

    def test_an_item_that_is_lost_or_idle_gets_a_warning(self):
        shutil.copytree(LINKED, self.folder / "kit")
        path = self.folder / "kit/wardrobe.json"
        item = {"visual": {"file": "sleeve.glb", "socket": "attachment.hand", "slots": "1"}}
        path.write_text(json.dumps({"version": 1, "body": "body.glb", "containers": {"held": 2},
                                    "items": {"axe": item, "club": item}}))
        found = self.muster_json("dress", LINKED / "body.glb", "--wardrobe", path,
                                 "--wear", "axe,club,axe@held/2", "-o", self.folder / "out.glb")
        self.assertIn("'club' takes the place of 'axe' in held/1", found["warnings"][0])
        self.assertIn("'axe' has no effect in held/2", found["warnings"][1])

    def test_the_example_dresses_the_guard(self):
        shutil.copytree(harness.ASSETS, self.folder / "assets")
        path, baked = self.folder / "assets/quick.json", self.folder / "wardrobe.muster"
        path.write_text(json.dumps({**json.loads(WARDROBE.read_text()), "levels": False}))
        self.muster("bake", path, "--textures", "encoded", "-o", baked)
        self.assertLess(baked.stat().st_size, 7_000_000)
        printed = subprocess.run([harness.BIN / "example_outfit", baked], capture_output=True, text=True)
        self.assertEqual(printed.stdout.splitlines(), ["Spawned: 1 draws, the same look",
                                                       "Dressed: 2 draws, a new look",
                                                       "Sword packed: 1 draws, the same look"])

    def test_a_wardrobe_reads_outside_its_folder_only_if_allowed(self):
        home = self.folder / "garde-robe é"
        (home / "pièces").mkdir(parents=True)
        shutil.copy(LINKED / "body.glb", self.folder)
        shutil.copy(LINKED / "red.png", self.folder)
        shutil.copy(LINKED / "boot.glb", self.folder)
        shutil.copy(LINKED / "boot.glb", home / "pièces/靴 1%20.GLB")
        (home / "link.glb").symlink_to(self.folder / "boot.glb")
        inside = {"file": "pièces\\靴 1%20.GLB"}
        path, out = home / "wardrobe.json", self.folder / "out.glb"

        def dress(part, *options, status=0):
            wardrobe = {"version": 1, "body": "../body.glb", "parts": {"boot": part}}
            path.write_text(json.dumps(wardrobe, ensure_ascii=False), encoding="utf-8")
            return self.muster("dress", self.folder / "body.glb", "--wardrobe", path, "-o", out, *options,
                               status=status)

        expected = dress(inside).stdout
        baked = self.muster("bake", path, "-o", self.folder / "out.muster", status=1)
        self.assertRegex(baked.stderr, "wardrobe.json:1: .*body.glb' is outside the wardrobe's folder")
        for name in ("../boot.glb", "pièces\\..\\..\\boot.glb", str(self.folder / "boot.glb"), "link.glb"):
            self.assertIn("is outside the wardrobe's folder", dress({"file": name}, status=1).stderr)
            self.assertEqual(dress({"file": name}, "--allow-outside-files").stdout, expected)
        masked = {**inside, "hide": {"mask": "../red.png"}}
        self.assertIn("red.png' is outside", dress(masked, status=1).stderr)

    def test_the_way_an_editor_saved_a_wardrobe_changes_nothing(self):
        shutil.copytree(LINKED, self.folder / "kit")
        wardrobe = json.loads((LINKED.parent / "corpus/dress/tubes.json").read_text())
        wardrobe["containers"]["größer"] = 1
        texts = (json.dumps(wardrobe),
                 json.dumps(wardrobe, sort_keys=True, indent="\t", ensure_ascii=False),
                 "\ufeff" + json.dumps(wardrobe, indent=1).replace("\n", "\r\n"))
        path, out = self.folder / "kit/wardrobe.json", self.folder / "out.muster"
        results = set()
        for text in texts:
            path.write_bytes(text.encode())
            self.muster("bake", path, "-o", out)
            results.add(out.read_bytes())
        self.assertEqual(len(results), 1)

    def test_a_draft_tells_parts_from_props_and_bakes(self):
        (self.folder / "kit/clothes").mkdir(parents=True)
        shutil.copy(harness.ASSETS / "sword.glb", self.folder / "kit")
        shutil.copy(harness.ASSETS / "garments/hat.glb", self.folder / "kit/clothes")
        path = self.folder / "wardrobe.json"
        drafted = self.muster("wardrobe", GUARD, self.folder / "kit", "-o", path)
        self.assertIn("--allow-outside-files", drafted.stderr)
        draft = json.loads(path.read_text())
        self.assertEqual(draft["parts"], {"hat": {"file": "kit/clothes/hat.glb"}})
        self.assertEqual(draft["parameters"]["head"]["parts"], ["hat"])
        self.assertEqual(draft["items"]["sword"]["visual"]["socket"], "attachment.right.sword")
        again = self.muster("wardrobe", GUARD, self.folder / "kit", "-o", path, status=1)
        self.assertIn("exists", again.stderr)
        path.write_text(json.dumps({**draft, "levels": False}))
        self.muster("bake", path, "--allow-outside-files", "-o", self.folder / "guard.muster")
        self.muster("pose", self.folder / "guard.muster", "-o", self.folder / "guard.obj")
        self.assertEqual((self.folder / "guard.obj").read_text().count("\nf "), 15516)

    def test_inspect_lists_a_wardrobes_names_and_tells_kinds_apart(self):
        shutil.copy(LINKED / "body.glb", self.folder)
        path, baked = self.folder / "a.json", self.folder / "a.muster"
        path.write_text(json.dumps({
            "version": 1, "body": "body.glb", "levels": False, "containers": {"worn": ["head"]},
            "parameters": {"skin": {"type": "colour", "region": {"of": "body"}}},
            "items": {"paint": {"parameters": {"set": {"skin": "#ff0000"}}}}}))
        self.muster("bake", path, "-o", baked)
        self.assertEqual(self.muster_json("inspect", baked)["wardrobe"], {
            "slots": [{"container": "worn", "slot": "head"}], "items": ["paint"],
            "parameters": [{"name": "skin", "type": "colour"}]})
        self.assertIn("worn/head", self.muster("inspect", baked).stdout)
        for name, kind in {"wardrobe": "wardrobe", "garment": "garment", "puppet": "character"}.items():
            stored = LINKED.parent / f"corpus/muster/{name}_v1.muster"
            self.assertEqual(self.muster_json("inspect", stored)["kind"], kind)


if __name__ == "__main__":
    harness.main()
