"""The bench command, and the example programs."""
import subprocess

from support.harness import ASSETS, BIN, Case, main


class Bench(Case):
    def bake(self, name, *options):
        path = self.folder / f"{name}.muster"
        self.muster("bake", ASSETS / f"{name}.glb", "-o", path, *options)
        return path

    def test_it_times_each_workload(self):
        guard = self.bake("guard")
        result = self.muster_json("bench", guard, "--count", 20, "--frames", 2, "--threads", 2)
        self.assertEqual((result["count"], result["threads"]), (20, 2))
        self.assertEqual(set(result["ns_per_character"]),
                         {"one_clip", "two_clips", "all_clips", "write_floor"})
        for workload, ns in result["ns_per_character"].items():
            self.assertGreater(ns, 0)
            self.assertAlmostEqual(result["frame_ms"][workload], ns * 20 / 1e6, delta=1e-3)
        text = self.muster("bench", guard, "--count", 1, "--frames", 1, "--portable").stdout
        self.assertRegex(text, "(sse2|neon|scalar) kernel")
        self.assertIn("Frame time", text)

    def test_it_takes_an_asset_with_no_clips(self):
        self.assertEqual(self.muster_json("bench", self.bake("sword"), "--count", 3)["palette_entries"], 0)

    def test_it_refuses_a_model_and_an_empty_crowd(self):
        self.assertIn("sword.glb", self.muster("bench", ASSETS / "sword.glb", status=1).stderr)
        self.muster("bench", "a.muster", "--count", 0, status=2)

    def test_the_example_runs(self):
        guard = self.bake("guard", "--controller", ASSETS / "guard.controller.json")
        done = subprocess.run([BIN / "example_crowd", guard, self.bake("sword")],
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.stdout.count("Guard 0 hits"), 1)
        self.assertRegex(done.stdout, r"\d+ instances in 2 batches")

    def test_the_short_examples_run(self):
        player = self.bake("guard", "--clips", ASSETS / "moves.glb", "--controller",
                           ASSETS / "player.controller.json")
        body = self.folder / "body.muster"
        told = self.muster_json("bake", ASSETS / "guard.glb", "--clip-set", player, "-o", body)
        self.assertEqual((told["needs_clip_set"], told["clip_bytes"], told["warnings"]), (True, 0, []))
        for name, wanted, *more in (("layers", r"hit: .*Flinch 1.00\n.*Attack 1.00.*\nBack .* Aim 1.00"),
                                    ("ik", "rose by 0.20 m"), ("ragdoll", "the head at 4.9 m"),
                                    ("rewind", "the same place"), ("server", "went 7 m, and 0 were posed"),
                                    ("riders", "[67] m past", body, self.bake("sword"))):
            done = subprocess.run([BIN / f"example_{name}", player, *more], capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertRegex(done.stdout, wanted)


if __name__ == "__main__":
    main()
