"""`muster lod` and `muster measure` as a user runs them, on the sample props."""
import json
import math
import shutil
import struct

from support.harness import ASSETS, Case, main
from support.validator import assert_valid, needs_validator

SWORD = ASSETS / "sword.glb"
HAT = ASSETS / "garments/hat.glb"
BOOTS = ASSETS / "parts/boots.glb"


def gltf_of(path):
    data = path.read_bytes()
    return json.loads(data[20:20 + struct.unpack_from("<I", data, 12)[0]])


class Lod(Case):
    def lod(self, *arguments, status=0):
        return self.muster("lod", *arguments, "-o", self.folder, status=status)

    def contents(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def assert_fails(self, arguments, status, cure):
        done = self.lod(*arguments, status=status)
        errors = [line for line in done.stderr.splitlines() if not line.startswith("warning: ")]
        self.assertEqual(len(errors), 1, done.stderr)
        self.assertIn(cure, errors[0])

    def test_a_prop_gets_a_plain_chain_and_every_engines_numbers(self):
        printed = json.loads(self.lod(SWORD, "--json", "--pixel-budget=0.5", "--screen-height=2160").stdout)
        self.assertEqual(printed, json.loads((self.folder / "sword.lod.json").read_text()))
        self.assertEqual(sorted(printed["files"]), sorted(self.contents()))
        self.assertEqual((printed["version"], printed["motion"]), (1, "none"))
        levels, size = printed["levels"], printed["reference_size_m"]
        self.assertEqual([level["asked"] for level in levels],
                         ["", "0.5:4", "0.25:2:twist", "0.1:2:twist,fingers"])
        for finer, level in zip(levels, levels[1:]):
            height = finer["screen_height"]
            self.assertAlmostEqual(height, min(1, 0.5 * size / (level["all_frames_max_mm"] / 1000 * 2160)), 5)
            view = 2 * level["godot_range_begin_m"] * math.tan(math.radians(37.5))
            self.assertAlmostEqual(size / view, height, 5)
            self.assertEqual(level["godot_range_begin_m"], finer["godot_range_end_m"])
            shown_up_to = level["unreal_screen_size"] + level["unreal_lod_hysteresis"]
            self.assertTrue(height < shown_up_to < height * 3 ** 0.5)
            self.assertAlmostEqual(level["unreal_lod_hysteresis"], min(0.02, shown_up_to / 5), 6)
            self.assertLess(level["unreal_screen_size"], finer["unreal_screen_size"])
        self.assertIn("MSFT_lod", gltf_of(self.folder / "sword.glb")["extensionsUsed"])

    @needs_validator
    def test_a_rig_with_no_clip_gets_synthetic_motion_that_is_not_written(self):
        result = json.loads(self.lod(BOOTS, "--level=0.2:2", "--split", "--no-morphs", "--json").stdout)
        self.assertEqual(result["motion"], "synthetic")
        self.assertIn("synthetic", result["warnings"][0])
        models = sorted(self.folder.glob("*.glb"))
        assert_valid(*models)
        self.assertFalse(any("animations" in gltf_of(path) for path in models))
        has_morphs = ["targets" in gltf_of(path)["meshes"][0]["primitives"][0] for path in models[1:]]
        self.assertEqual(has_morphs, [True, False])

    def test_measure_gives_the_figures_that_lod_gave(self):
        built = json.loads(self.lod(SWORD, "--level=0.3", "--split", "--json").stdout)["levels"][1]
        result = self.muster_json("measure", SWORD, self.folder / "sword_LOD1.glb", self.folder / "sword.glb")
        self.assertEqual([level["level"] for level in result["levels"]], [0, 0, 1])
        self.assertLess(result["levels"][1]["all_frames_max_mm"], 0.001)
        for key in ("triangles", "vertices", "motion_rms_mm", "all_frames_max_mm"):
            self.assertAlmostEqual(result["levels"][0][key], built[key], 3)
        done = self.muster("measure", SWORD, self.folder / "sword.glb", "--max-error=0.01", status=1)
        self.assertIn("LOD1 is up to", done.stderr)

    def test_a_rebuild_replaces_only_what_muster_made(self):
        self.lod(SWORD, "--split")
        mine = ("notes.txt", "sword_LOD3.glb", "sword_LOD5.glb")
        for name in mine:
            (self.folder / name).write_text("mine")
        self.lod(SWORD, "--split", "--level=0.3")
        files = self.contents()
        self.assertNotIn("sword_LOD2.glb", files)
        self.assertEqual([files[name] for name in mine], [b"mine"] * 3)
        self.assert_fails([SWORD, "--split"], 1, "sword_LOD3.glb: Muster did not make this file")
        self.assertEqual(self.contents(), files)
        self.lod(SWORD, "--split", "--force")
        self.assertNotEqual(self.contents()["sword_LOD3.glb"], b"mine")

    def test_a_file_saved_over_an_earlier_output_is_not_replaced(self):
        self.lod(SWORD, "--level=0.3")
        (self.folder / "sword.html").write_text("Notes on Muster and the sword")
        self.assert_fails([SWORD, "--level=0.3"], 1, "sword.html: Muster did not make this file")

    def test_an_input_is_never_replaced(self):
        shutil.copy(SWORD, self.folder)
        self.assert_fails([self.folder / "sword.glb", "--force"], 1, "is an input")
        self.assertEqual(self.contents(), {"sword.glb": SWORD.read_bytes()})

    def test_a_chain_as_input_is_built_again_from_its_first_level(self):
        first = json.loads(self.lod(SWORD, "--json").stdout)
        again = self.muster_json("lod", self.folder / "sword.glb", "-o", self.folder / "again", "--level=0.5")
        self.assertEqual([level["triangles"] for level in again["levels"]],
                         [level["triangles"] for level in first["levels"][:2]])
        self.assertIn("already has levels", again["warnings"][0])

    def test_a_failed_error_limit_shows_the_figures_and_writes_nothing(self):
        self.lod(SWORD, "--level=0.5", "--max-error=1000")
        before = self.contents()
        result = json.loads(self.lod(SWORD, "--level=0.1", "--max-error=0.01", "--json", status=1).stdout)
        self.assertIn("--max-error", result["error"])
        self.assertEqual(len(result["levels"]), 2)
        self.assertEqual(self.contents(), before)

    def test_one_bad_input_does_not_stop_the_others(self):
        done = self.lod(SWORD, self.folder / "absent.glb", HAT, "--level=0.3", "--json", status=1)
        self.assertEqual([result.get("source") for result in json.loads(done.stdout)],
                         ["sword.glb", None, "hat.glb"])
        self.assertIn("hat.glb", self.contents())

    def test_progress_lines_are_for_programs(self):
        lines = self.lod(SWORD, "--level=0.5", "--progress").stderr.splitlines()
        fractions = [float(line.split()[1]) for line in lines if line.startswith("progress: ")]
        self.assertEqual(fractions, sorted(fractions))
        self.assertEqual((fractions[0], fractions[-1]), (0, 1))

    def test_mistakes_get_one_line_with_the_cure(self):
        self.assert_fails([SWORD, "--level=50"], 2, "1500tris")
        self.assert_fails([SWORD, *["--level=0.5"] * 8], 2, "at most 8 levels")
        self.assert_fails([SWORD, "--for=bevy"], 2, "godot, web, unity or unreal")
        self.assert_fails([SWORD, "--mesh=Swort"], 1, "did you mean 'Sword'")
        self.assert_fails([SWORD, "--exclude-mesh=*"], 1, "exclude fewer")
        self.assert_fails([SWORD, "--clip=Walk"], 1, "has no clip")
        self.assert_fails([BOOTS, "--level=0.5:2:twists"], 1, "did you mean 'twist'")
        self.assert_fails([SWORD, SWORD.with_name("SWORD.glb")], 1, "rename one")
        self.assertEqual(self.contents(), {})


if __name__ == "__main__":
    main()
