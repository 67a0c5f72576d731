"""The demos, judged by their pixels. They run on a lighter guard, so that they start quickly."""
import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

from gltf.document import QUARTER_TURN, arm
from support.harness import ASSETS, BIN, main
from viewing import ViewCase

SAMPLES = Path()


def setUpModule():
    global SAMPLES
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    SAMPLES = Path(shutil.copytree(ASSETS, Path(folder.name, "assets")))
    subprocess.run([BIN / "muster", "lod", ASSETS / "guard.glb", "-o", folder.name, "--level=0.2:4",
                    "--rounds=0", "--split"], check=True, capture_output=True)
    shutil.copy(Path(folder.name, "guard_LOD1.glb"), SAMPLES / "guard.glb")
    wardrobe = SAMPLES / "guard.wardrobe.json"
    wardrobe.write_text(json.dumps({**json.loads(wardrobe.read_text()), "levels": ["0.1:2"]}))
    subprocess.run([BIN / "muster", "bake", wardrobe, "-o", SAMPLES / "wardrobe.muster",
                    "--thresholds=0.06,0.001"], check=True, capture_output=True)


def speck(shot):
    """How far the middle of the picture, where a distant guard stands, is from even ground."""
    return np.ptp(shot.pixels[117:123, 117:123], axis=(0, 1)).max()


class Demos(ViewCase):
    def demo(self, name, *arguments, **script):
        return self.film("--demo", name, "--samples", SAMPLES, *arguments, **script)

    def test_player(self):
        shots = self.demo("player", planted=(3,), sunk=(0, "Plant feet"),
                          aiming=(40, "Plant feet", "Raise the crossbow", "Leftward=0.8"), hit=(6, "Hit"),
                          rewound=(6, "Rewind"), start=(60,))
        self.assertGreater(shots["planted"].differs(shots["sunk"]).sum(), 100)
        self.assertGreater(shots["aiming"].differs(shots["planted"]).sum(), 2000)
        self.assertGreater(shots["hit"].differs(shots["aiming"]).sum(), 1000)
        self.assertEqual((shots["hit"].panel["Health"], shots["start"].panel["Health"]), ("2", "3"))
        self.assertLess(shots["rewound"].differs(shots["aiming"]).sum(), 20)
        self.assertLess(shots["start"].differs(shots["planted"]).sum(), 200)

    def test_equipment(self):
        distances = {f"{mode}{metres}": (0, f"{metres} m") for mode in ("auto", "own")
                     for metres in (6, 12, 250, 3)}
        distances["own6"] += ("Item levels by a handler",)
        shots = self.demo("equipment", armed=(0,), bare=(0, "Sword", "Shield"), again=(0, "Sword", "Shield"),
                          **distances, swing=(32, "Auto-attack"), rest=(110,), second=(68,))
        armed = shots["armed"]
        self.assertGreater(armed.differs(shots["bare"]).sum(), 800)
        self.assertLess(armed.differs(shots["again"]).sum(), 200)

        for mode in "auto", "own":
            areas = []
            for metres, level in (3, "LOD0"), (6, "LOD1"), (12, "LOD2"), (250, "hidden"):
                shot = shots[f"{mode}{metres}"]
                for part in "Body", "Sword", "Shield":
                    self.assertEqual(shot.panel[f"{part} level"], level)
                areas.append(shot.painted().sum())
            self.assertTrue(areas[0] > 3 * areas[1] > 9 * areas[2] > 0, areas)
            self.assertLess(speck(shots[f"{mode}250"]), 6)

        self.assertGreater(shots["swing"].differs(armed).sum(), 3000)
        self.assertGreater(shots["swing"].differs(shots["rest"]).sum(), 3000)
        self.assertLess(shots["swing"].differs(shots["second"]).sum(), 1500)

    def test_lod_idle_moves_every_frame_nearby_and_every_eighth_far_away(self):
        near = {f"near{i}": (0,) for i in range(3)}
        far = {f"far{i}": (0,) for i in range(8)}
        shots = self.demo("lod", start=(30, "Close-up"), **near, near_later=(40,),
                          far_start=(20, "40 m"), **far, far_later=(40,),
                          distant=(0, "Close-up"), tiny=(0, "Distance=80"), gone=(0, "Distance=95"))

        def changes(names):
            halves = slice(0, 110), slice(130, 240)  # a guard each, above their shadows
            steps = [shots[a].differs(shots[b], by=0) for a, b in zip(names, names[1:])]
            return [sum(bool(step[:170, half].any()) for step in steps) for half in halves]

        self.assertEqual(changes(["start", *near]), [3, 3])
        self.assertEqual(changes(["far_start", *far]), [1, 1])
        self.assertGreater(shots["start"].differs(shots["near_later"]).sum(), 200)
        self.assertGreater(shots["far_start"].differs(shots["far_later"]).sum(), 200)
        self.assertGreater(speck(shots["tiny"]), 30)
        self.assertLess(speck(shots["gone"]), 10)
        for name, level, interval in (("start", "LOD0", "1 frame"), ("far_start", "LOD0", "8 frames"),
                                      ("distant", "LOD2", "8 frames")):
            self.assertEqual([shots[name].panel[label] for label in ("Mesh level", "Animation interval")],
                             [level, interval])

    def test_a_character_with_no_controller_idles(self):
        document = arm()
        document.clip("Death", (2, "rotation", [0, 1], [[0, 0, 0, 1], QUARTER_TURN]))
        document.clip("Idle", (2, "rotation", [0, 1], [[0, 0, 0, 1]] * 2))
        document.save(self.folder / "arm.glb")
        self.muster("bake", self.folder / "arm.glb", "-o", self.folder / "arm.muster")
        for name in "equipment", "lod":
            shots = self.demo(name, self.folder / "arm.muster", first=(0,), later=(30,), gone=(0, "6 m"))
            self.assertEqual(shots["first"].differs(shots["later"]).sum(), 0)
            self.assertGreater(shots["first"].differs(shots["gone"]).sum(), 1000)

    def test_outfit(self):
        shots = self.demo("outfit", SAMPLES / "wardrobe.muster", bare=(0,), boots=(0, "Boots"),
                          off=(0, "Boots"), red=(0, "All at once"), green=(0, "Green"), stout=(0, "Stout=1"))
        bare, boots, red, green = (shots[name] for name in ("bare", "boots", "red", "green"))
        changed = boots.differs(bare)
        self.assertGreater(changed[160:].sum(), 300)
        self.assertLess(changed[:160].sum(), 60)
        self.assertEqual(boots.count("Draw calls"), bare.count("Draw calls"))
        self.assertLess(shots["off"].differs(bare).sum(), 150)
        self.assertEqual([shot.count("Rebuilds") for shot in shots.values()], [0, 1, 1, 2, 2, 3])

        dyed = green.differs(red, by=60)
        self.assertGreater(dyed.sum(), 100)
        self.assertEqual([shot.pixels[dyed].mean(axis=0).argmax() for shot in (red, green)], [0, 1])
        self.assertGreater(shots["stout"].differs(green).sum(), 300)

    def test_crowd(self):
        shots = self.demo("crowd", SAMPLES / "wardrobe.muster", "--camera=20,25,30", few=(9, "Guards=150"),
                          later=(30,), many=(9, "Guards=600"), level=(0, "Guards=40", "Level"),
                          finest=(0, "Model LOD"), interval=(9, "Model LOD", "Interval"),
                          every=(9, "Animation LOD"))

        def red(name):
            """The pixels in the legend's first colour."""
            pixels = shots[name].pixels
            return (pixels[..., 0] > pixels[..., 1:].max(axis=2) + 70).sum()

        few, many = shots["few"], shots["many"]
        self.assertGreater(few.differs(shots["later"]).sum(), 1000)
        self.assertGreater(many.painted().sum(), 1.5 * few.painted().sum())
        self.assertGreater(many.count("Triangles"), 2 * few.count("Triangles"))
        self.assertLessEqual(many.count("Draw calls"), 2 * (6 + 4))  # levels times (looks and rigid items)
        self.assertGreater(red("finest"), 3 * red("level") + 100)
        self.assertGreater(red("every"), 3 * red("interval") + 100)

    def benchmark(self, *controls):
        done = self.view("--demo", "crowd", SAMPLES / "wardrobe.muster", "--size=160x90", "--camera=0,40,90",
                         "--set=Guards=300", *(f"--set={control}" for control in controls), "--benchmark", 2)
        return json.loads(done.stdout)

    def test_benchmark(self):
        shared, own = self.benchmark(), self.benchmark("Shared poses", "Animation LOD")
        self.assertIn("llvmpipe", shared["renderer"])
        self.assertTrue(0 < shared["update_ms"] < shared["frame_ms"] and shared["gpu_ms"] > 0)
        self.assertEqual((shared["characters_drawn"], own["characters_drawn"]), (300, 300))
        self.assertEqual((shared["characters_sharing"], own["characters_sharing"]), (300, 0))
        self.assertEqual((shared["triangles"], shared["draws"]), (own["triangles"], own["draws"]))
        self.assertEqual(shared["upload_bytes"], 0)
        self.assertGreater(own["upload_bytes"], 300 * 10 * 48)
        limited = self.benchmark("Million triangles=0.1")
        self.assertTrue(limited["triangles"] <= 100000 < shared["triangles"])
        for arguments in (["--benchmark", "0"], ["--benchmark", "2", "--screenshot", "a.png"]):
            self.assertIn("--benchmark", self.view("--demo", "crowd", *arguments, status=2).stderr)

    def test_wrap(self):
        shots = self.demo("wrap", "--size=320x320", walking=(44,), dressed=(2, "Pause"),
                          swapped=(0, "Swap sides"),
                          fitted=(0, "Swap sides", "Fitted weights, as for crowds"),
                          stout=(0, "Fitted weights, as for crowds", "Stout=1"),
                          still=(1, "Motion vectors"), moving=(3, "Pause"),
                          bare=(0, "Motion vectors", "Shirt", "Gloves", "Hat"))

        def shirt(name):
            pixels = shots[name].pixels[120:190]  # below the sky
            return ((pixels.min(axis=2) > 195) & (pixels[..., 0] > pixels[..., 2])).sum()

        def motion(name):
            return np.abs(shots[name].pixels[120:150, 80:95] - 127.5).mean()  # on the left guard's chest

        self.assertGreater(shirt("dressed"), 10 * shirt("bare") + 500)
        self.assertGreater(shirt("stout"), 1.1 * shirt("dressed"))
        self.assertTrue(0 < shots["swapped"].differs(shots["dressed"]).sum() < 1500)
        self.assertLess(shots["fitted"].differs(shots["dressed"]).sum(), 1500)
        self.assertLess(motion("still"), 1)
        self.assertGreater(motion("moving"), 5)


if __name__ == "__main__":
    main()
