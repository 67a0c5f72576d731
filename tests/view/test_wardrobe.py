"""The controls and the demos on a wardrobe that has nothing of the guard's."""
import json

import numpy as np
from PIL import Image

from support.harness import main
from outfit.kit import Kit, Tube, choice_of
from viewing import Shot, ViewCase

RED, GREEN, BLUE = range(3)


def count(shot: Shot, channel: int) -> int:
    """The pixels that are plainly of one primary colour."""
    others = np.delete(shot.pixels, channel, axis=2).max(axis=2)
    return int((shot.pixels[..., channel] > others + 80).sum())


class AnyWardrobe(ViewCase):
    def setUp(self) -> None:
        super().setUp()
        Kit(Tube(0.2, 0, 2, rings=21, widening=0.2), moves=True).save(self.folder / "body.glb")
        halves = np.repeat([[[0.1, 0.7, 0.1]], [[0.5, 0.5, 0.5]]], 16, axis=0).repeat(32, axis=1)
        Kit(Tube(0.25, 0.1, 1.3, texture=halves)).save(self.folder / "kilt.glb")
        Kit(Tube(0.03, 0, 2, colour=(1, 0, 0)), skinned=False).save(self.folder / "pole.glb")
        Image.new("RGB", (8, 8), (0, 0, 255)).save(self.folder / "woad.png")
        option, items = choice_of("hips", ["kilt"])
        items["pole"] = {"visual": {"slots": "fist", "file": "pole.glb", "socket": "lower",
                                    "translation": [0.6, 0, 0]}}
        self.wardrobe = self.folder / "clan.json"
        self.wardrobe.write_text(json.dumps({
            "version": 1, "body": "body.glb", "levels": "0.5:2", "parts": {"kilt": {"file": "kilt.glb"}},
            "containers": {"gear": ["hips", "fist"]}, "required_slots": "hips", "items": items,
            "parameters": {
                "hips": option, "girth": {"type": "float", "morph": "wide"},
                "cloth": {"type": "variant", "region": {"of": "kilt"}, "textures": {"woad": "woad.png"}},
                "dye": {"type": "colour", "region": {"of": "kilt"}, "replace": "#1ab21a",
                        "palette": "#ff0000"}}}))

    def check_controls(self, *arguments: object) -> None:
        shots = self.film(*arguments, self.wardrobe, bare=(0,), kilt=(0, "Kilt"), dyed=(0, "Red"),
                          woad=(0, "Cloth: woad"), wide=(0, "Girth=1"), off=(0, "None"), pole=(0, "Pole"))
        green = count(shots["kilt"], GREEN)
        self.assertGreater(green, 100)
        self.assertEqual([count(shots[name], GREEN) for name in ("bare", "dyed")], [0, 0])
        self.assertAlmostEqual(count(shots["dyed"], RED) / green, 1, delta=0.25)  # the grey half stays grey
        self.assertGreater(count(shots["woad"], BLUE), 1.5 * green)
        self.assertGreater(count(shots["wide"], BLUE), 1.3 * count(shots["woad"], BLUE))
        self.assertEqual([count(shots["off"], channel) for channel in (RED, BLUE)], [0, 0])
        self.assertGreater(count(shots["pole"], RED), 50)

    def test_the_file_view(self) -> None:
        self.check_controls()

    def test_instanced_parts_give_the_same_picture(self) -> None:
        for look in (("Kilt", "Red", "Girth=0.6"), ("Kilt", "Cloth: woad", "Girth=1")):
            merged, instanced = (self.film(self.wardrobe, shot=(3, *look, *mode))["shot"]
                                 for mode in ((), ("Instance parts",)))
            self.assertGreater(count(merged, RED) + count(merged, BLUE), 100)
            self.assertTrue(instanced.panel["Instance parts"])
            self.assertLess(merged.differs(instanced, by=4).sum(), 10)

    def test_the_outfit_demo(self) -> None:
        self.check_controls("--demo", "outfit")

    def test_the_crowd_demo(self) -> None:
        shots = self.film("--demo", "crowd", self.wardrobe, "--camera=20,25,15", crowd=(9, "Guards=100"))
        self.assertGreater(min(count(shots["crowd"], RED), count(shots["crowd"], BLUE)), 200)


if __name__ == "__main__":
    main()
