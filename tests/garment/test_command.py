"""`muster wrap`, on the sample guard."""
import shutil

from support.harness import ASSETS, Case, main
from support.validator import assert_valid, needs_validator

GUARD = ASSETS / "guard.glb"
HAT = ASSETS / "garments/hat.glb"


def vertices(path):
    lines = path.read_text().splitlines()
    return [tuple(map(float, line.split()[1:4])) for line in lines if line.startswith("v ")]


class Wrap(Case):
    def wrap(self, garment, output, *options):
        return self.muster_json("wrap", GUARD, garment, "-o", self.folder / output, *options)

    def posed(self, model, *options):
        self.muster("pose", model, *options, "-o", self.folder / "posed.obj")
        return vertices(self.folder / "posed.obj")

    def assert_same_points(self, first, second, tolerance):
        self.assertEqual(len(first), len(second))
        self.assertLess(max(abs(a - b) for p, q in zip(first, second) for a, b in zip(p, q)), tolerance)

    @needs_validator
    def test_the_shirt_becomes_a_valid_model_and_a_report(self):
        result = self.wrap(ASSETS / "garments/shirt.glb", "shirt.glb")
        assert_valid(self.folder / "shirt.glb")
        self.assertLess(result["live"]["rest_max_mm"], 0.1)
        self.assertLess(result["live"]["edge_growth_max_mm"], 0.7 * result["plain"]["edge_growth_max_mm"])
        self.assertLess(result["fitted_rms_mm"], 2)
        self.assertLessEqual(result["binding_bytes_per_vertex"], 32)
        self.assertEqual((result["warnings"], result["suggested_socket"]), ([], None))
        page = (self.folder / "shirt.wrap.html").read_text()
        for word in "Distance", "Stretch", "Poke-through", "<img":
            self.assertIn(word, page)

    def test_a_hat_in_an_obj_file_moves_with_the_head(self):
        self.muster("pose", HAT, "-o", self.folder / "hat.obj")
        result = self.wrap(self.folder / "hat.obj", "hat.glb", "--no-report", "--influences", 1)
        self.assertIn("head", result["suggested_socket"].lower())
        self.assertEqual(result["files"], [str(self.folder / "hat.glb")])
        rest = self.posed(self.folder / "hat.glb")
        self.assert_same_points(sorted(set(rest))[:1], sorted(vertices(self.folder / "hat.obj"))[:1], 1e-4)
        running = self.posed(self.folder / "hat.glb", "--clip", "Run", "--time", 0.3)
        self.assertGreater(abs(running[0][2] - rest[0][2]), 0.02)

    def test_a_binding_is_an_asset(self):
        result = self.wrap(HAT, "hat.muster", "--plain", "--no-report")
        self.assertEqual(result["mode"], "plain")
        self.assertEqual(result["live"], result["plain"])
        self.assert_same_points(self.posed(self.folder / "hat.muster"), self.posed(HAT), 1e-4)

    def test_a_garment_in_centimetres_gets_a_warning(self):
        garment = self.folder / "<b>cape.obj"
        garment.write_text("v 0 150 0\nv 20 150 0\nv 0 100 -10\nf 1 2 3\n")
        result = self.wrap(garment, "cape.glb")
        self.assertIn("poor candidate", result["warnings"][0])
        self.assertIn("metres", result["warnings"][0])
        self.assertNotIn("<b>cape", (self.folder / "cape.wrap.html").read_text())

    def test_a_pole_is_sent_to_a_socket(self):
        garment = self.folder / "pole.obj"
        garment.write_text("v 0 1.4 -0.25\nv 0.02 1.4 -0.25\nv 0 1.3 -0.5\nf 1 2 3\n")
        result = self.wrap(garment, "pole.glb", "--no-report")
        self.assertIn(f"socket of '{result['suggested_socket']}'", result["warnings"][0])

    def test_bad_usage_and_bad_input_lose_nothing(self):
        hat = shutil.copy(HAT, self.folder)
        self.muster("wrap", GUARD, hat, status=2)
        self.muster("wrap", GUARD, hat, "-o", self.folder / "hat.txt", status=2)
        self.muster("wrap", GUARD, hat, "-o", self.folder / "out.glb", "--influences", 0, status=2)
        self.assertIn("missing.glb", self.muster("wrap", GUARD, "missing.glb", "-o", hat, status=1).stderr)
        self.muster("wrap", GUARD, hat, "-o", hat, "--plain", status=1)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["hat.glb"])
        self.assertEqual((self.folder / "hat.glb").read_bytes(), HAT.read_bytes())


if __name__ == "__main__":
    main()
