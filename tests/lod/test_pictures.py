"""The picture figures of `muster measure`, on changes whose effect is known."""
import numpy as np

from gltf.document import Document
from lod.tubes import Rig, capsule, painted, tube
from support.harness import Case, main

RED, BLUE = [0.8, 0.05, 0.05, 1], [0.05, 0.05, 0.8, 1]


class Pictures(Case):
    def measure(self, source, level, *options):
        paths = [source.save(self.folder / "source.glb"), level.save(self.folder / "level.glb")]
        return self.muster_json("measure", *paths, *options)["levels"][0]

    def ball(self, radius=1.0, shift=0.0):
        """Glowing white, so that its outline is all there is to see."""
        arrays, triangles = tube(24, 48)
        latitude = np.pi * arrays["TEXCOORD_0"][:, 1:]
        positions = arrays["NORMAL"] * np.sin(latitude) - np.cos(latitude) * [0, 1, 0]
        document = Document()
        glow = document.add("materials", emissiveFactor=[1, 1, 1])
        indices = document.accessor(triangles.ravel(), "u4")
        mesh = document.mesh(radius * positions + [0, shift, 0], indices=indices, material=glow)
        document.node("Ball", mesh=mesh)
        return document

    def test_a_copy_is_good_to_the_largest_size(self):
        level = self.measure(Rig().skinned(tube()), Rig().skinned(tube()))
        self.assertEqual((level["good_to_px"], level["draws"]), (512, 1))
        self.assertEqual([size["size_px"] for size in level["pictures"]], [8, 16, 32, 64, 128, 256, 512])
        self.assertEqual(max(size["change_px"] for size in level["pictures"]), 0)

    def test_a_shift_changes_the_picture_by_its_length_in_pixels(self):
        # 2 cm of 2 m is 0.32 pixels at 32, less a little for the cameras that look down.
        level = self.measure(self.ball(), self.ball(shift=0.02))
        at_32 = next(size for size in level["pictures"] if size["size_px"] == 32)
        self.assertAlmostEqual(at_32["change_px"], 0.32, delta=0.06)
        self.assertTrue(45 < level["good_to_px"] < 64, level["good_to_px"])

    def test_a_wrong_colour_has_no_millimetres_and_is_never_good(self):
        level = self.measure(painted(RED), painted(BLUE))
        self.assertLess(level["all_frames_max_mm"], 0.01)
        self.assertLess(level["good_to_px"], 8)

    def test_a_texture_looks_like_the_factor_of_the_same_colour(self):
        rig = Rig()
        texture = rig.texture((188, 0, 0))
        material = rig.add("materials", pbrMetallicRoughness={"baseColorTexture": {"index": texture}})
        level = self.measure(painted([0.5, 0, 0, 1]), rig.skinned(tube(), material=material))
        self.assertEqual(level["good_to_px"], 512)

    def test_what_is_cut_out_is_not_missed_and_what_is_translucent_is(self):
        for mode, is_missed in [("MASK", False), ("BLEND", True)]:
            source = painted(RED)
            veil = source.add("materials", alphaMode=mode,
                              pbrMetallicRoughness={"baseColorFactor": [1, 1, 1, 0.4]})
            source.skinned(tube(radius=0.3), material=veil)
            self.assertEqual(self.measure(source, painted(RED))["good_to_px"] < 64, is_missed, mode)

    def test_a_spoilt_face_fails_before_the_whole_does(self):
        def figure(head, colour):
            rig = painted(RED)
            rig["nodes"][7]["name"] = head
            spot = rig.add("materials", pbrMetallicRoughness={"baseColorFactor": colour})
            return rig.skinned(tube(2, 12, 0.17, (1.9, 1.92)), 1, material=spot)
        sizes = [self.measure(figure(head, RED), figure(head, BLUE))["good_to_px"]
                 for head in ("Head", "Tip")]
        self.assertLess(sizes[0], 0.8 * sizes[1])

    def test_hidden_surfaces_count_in_millimetres_unless_told(self):
        source = Rig().skinned(capsule()).skinned(tube(radius=0.03, heights=(0.8, 1.2)))
        whole = self.measure(source, Rig().skinned(capsule()))
        self.assertGreater(whole["all_frames_max_mm"], 80)
        self.assertEqual(whole["measured_over"], "all")
        seen = self.measure(source, Rig().skinned(capsule()), "--visible")
        self.assertLess(seen["all_frames_max_mm"], 1)
        self.assertEqual(seen["measured_over"], "visible")


if __name__ == "__main__":
    main()
