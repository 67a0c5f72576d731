"""The automatic chain of whole characters, beside the independent judge of pictures."""
import numpy as np

from gltf.document import read_obj
from support.harness import ASSETS, SHARED, Case, main, needs_shared
from support.validator import assert_valid, needs_validator


class Characters(Case):
    @needs_validator
    def test_the_guard_is_one_whole_figure_from_afar(self):
        chain = self.muster_json("lod", ASSETS / "guard.glb", "--auto", "--split", "-o", self.folder)
        levels = chain["levels"]
        self.assertEqual(chain["warnings"], [])
        for size, most in [(256, 1500), (64, 200), (8, 60)]:
            shown = levels[sum(level["screen_height"] * 1080 > size - 0.01 for level in levels)]
            self.assertLessEqual(shown["triangles"], most)
            self.assertGreaterEqual(shown["good_to_px"], size)
        self.assertEqual(levels[-1]["draws"], 1)
        poses = []
        for number in (0, len(levels) - 1):
            self.muster("pose", self.folder / "guard.glb", f"--level={number}", "--clip=Run", "--time=0.1",
                        "-o", self.folder / "a.obj")
            poses.append(read_obj(self.folder / "a.obj")[0])
        for axis in np.vstack([np.eye(3), -np.eye(3)]):  # the head, the hands and the feet
            self.assertAlmostEqual((poses[0] @ axis).max(), (poses[1] @ axis).max(), delta=0.2)
        assert_valid(*self.folder.glob("*.glb"))
        self.muster("bake", self.folder / "guard.glb", "-o", self.folder / "guard.muster")

    @needs_shared
    def test_the_judge_agrees_on_a_knight_of_rigid_parts(self):
        from eye import SIZES, Eye, over_budget
        from model import Model
        source = SHARED / "data/characters/knight.glb"
        self.muster("lod", source, "--level=32px", "--split", "-o", self.folder)
        found = Eye(Model(source)).compare(Model(self.folder / "knight_LOD1.glb"))
        self.assertTrue(0.7 < over_budget(found)[SIZES.index(32)] < 1.25, found)
        self.assertTrue(found["draws"] == 1 and found["triangles"] < 250, found)


if __name__ == "__main__":
    main()
