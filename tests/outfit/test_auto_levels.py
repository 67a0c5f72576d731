"""`--auto` with `bake`, `check` and `dress`, and the levels of items."""
import json
import math

from support import harness
from support.validator import assert_valid, needs_validator
from outfit.kit import Json, Kit, Tube, choice_of

ROD_RADIUS = 0.01


class AutoLevels(harness.Case):
    def setUp(self) -> None:
        super().setUp()
        self.body = Kit(Tube(0.1, 0, 2, rings=41), moves=True).save(self.folder / "body.glb")
        self.rod = Kit(Tube(ROD_RADIUS, 0, 1, rings=21), skinned=False).save(self.folder / "rod.glb")
        names = [f"shirt{i}" for i in range(5)]
        for i, name in enumerate(names):
            Kit(Tube(0.11, 0.5 + i / 10, 1.6, colour=(i / 5, 0, 0.5))).save(self.folder / f"{name}.glb")
        option, items = choice_of("top", names)
        items["rod"] = {"visual": {"slots": "hand", "file": "rod.glb", "socket": "upper"}}
        self.wardrobe = self.folder / "wardrobe.json"
        self.wardrobe.write_text(json.dumps({
            "version": 1, "body": "body.glb", "parts": {name: {"file": f"{name}.glb"} for name in names},
            "parameters": {"top": option}, "containers": {"worn": ["top", "hand"]}, "items": items}))

    def bake(self, *arguments: object) -> Json:
        return self.muster_json("bake", *arguments, "-o", self.folder / "out.muster")

    def test_the_check_finds_no_fault_in_a_wardrobe_s_far_levels(self) -> None:
        self.assertFalse(self.bake(self.wardrobe)["levels_by_picture"])
        found = self.muster_json("check", self.wardrobe, "--auto", "-o", self.folder / "check.html")
        self.assertEqual((found["flagged"], found["warnings"]), (0, []))
        for look in found["looks"]:
            self.assertLessEqual(look["levels"][-1]["triangles"], 36)

    def test_an_item_ends_where_it_covers_a_pixel(self) -> None:
        self.muster("lod", self.rod, "--level", "32px", "-o", self.folder / "out")
        levels = self.folder / "out/rod.glb"
        baked = self.bake(levels, "--rigid")
        self.assertTrue(baked["levels_by_picture"])
        mean_outline = 2 * math.pi * ROD_RADIUS / 4
        self.assertAlmostEqual(1080 * baked["levels"][-1]["screen_height"], mean_outline ** -0.5, delta=0.1)
        by_hand = self.bake(levels, "--rigid", "--thresholds", "0.1,0.001")
        self.assertFalse(by_hand["levels_by_picture"])
        self.assertAlmostEqual(by_hand["levels"][-1]["screen_height"], 0.001)

    def test_levels_by_distance_do_not_count_as_by_picture(self) -> None:
        self.muster("lod", self.rod, "-o", self.folder / "out")
        self.assertFalse(self.bake(self.folder / "out/rod.glb", "--rigid")["levels_by_picture"])

    @needs_validator
    def test_a_dressed_model_merges_its_visuals_far_away(self) -> None:
        dressed = self.folder / "dressed.glb"
        levels = self.muster_json("dress", self.body, "--wardrobe", self.wardrobe, "--wear", "shirt2,rod",
                                  "--auto", "-o", dressed)["levels"]
        self.assertEqual((levels[0]["draws"], levels[-1]["draws"]), (2, 1))
        self.assertLessEqual(levels[-1]["triangles"], 48)
        assert_valid(dressed)
        self.assertTrue(self.bake(dressed)["levels_by_picture"])

    def test_a_model_is_not_baked_with_auto(self) -> None:
        refusal = self.muster("bake", self.body, "--auto", "-o", self.folder / "out.muster", status=1)
        self.assertIn("muster lod --auto", refusal.stderr)


if __name__ == "__main__":
    harness.main()
