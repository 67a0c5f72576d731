"""What a level by ratio keeps: facets, colour borders, a face, thin limbs, and motion that no clip has."""
import numpy as np

from gltf.document import read_accessor, read_json, read_obj
from lod.tubes import Rig, capsule, tube, turn
from support.harness import Case, main


class Shaping(Case):
    def lod(self, rig, level, *options):
        path = rig.save(self.folder / "a.glb")
        out = self.folder / "out"
        return self.muster_json("lod", path, "-o", out, "--split", f"--level={level}", *options)

    def corners(self, *names):
        """The level's attributes, by triangle and corner."""
        path = self.folder / "out/a_LOD1.glb"
        primitive = read_json(path)["meshes"][0]["primitives"][0]
        triangles = read_accessor(path, primitive["indices"]).reshape(-1, 3)
        return [read_accessor(path, primitive["attributes"][name])[triangles] for name in names]

    def test_a_flat_shaded_mesh_stays_faceted(self):
        arrays, triangles = tube(24, 24)
        corners = arrays["POSITION"][triangles]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        flat = {"POSITION": corners.reshape(-1, 3), "NORMAL": normals.repeat(3, 0)}
        self.lod(Rig().skinned((flat, np.arange(triangles.size))), "0.3")
        (normals,) = self.corners("NORMAL")
        self.assertGreater(((normals * np.roll(normals, 1, 1)).sum(2).min(1) > 0.995).mean(), 0.95)

    def test_a_band_of_vertex_colour_keeps_its_share(self):
        arrays, triangles = tube(40, 12)
        is_red = np.abs(arrays["POSITION"][:, 1] - 1) < 0.06
        self.lod(Rig().skinned(({**arrays, "COLOR_0": 1 - np.outer(is_red, [0, 1, 1])}, triangles)), "0.12:2")
        positions, colours = self.corners("POSITION", "COLOR_0")
        areas = np.linalg.norm(np.cross(*(positions[:, 1:] - positions[:, :1]).swapaxes(0, 1)), axis=1)
        self.assertAlmostEqual(np.average(1 - colours[:, :, 1].mean(1), weights=areas), 0.06, delta=0.03)

    def test_a_detailed_head_keeps_more_than_the_same_mesh_on_a_tail(self):
        counts = []
        for name in ("Head", "Tail"):
            rig = Rig().skinned(tube(heights=(0, 1.75))).skinned(capsule(24, 24, 0.08, (1.8, 2)), 1)
            rig["nodes"][7]["name"] = name
            self.lod(rig, "0.25")
            self.muster("pose", self.folder / "out/a_LOD1.glb", "-o", self.folder / "a.obj")
            counts.append((read_obj(self.folder / "a.obj")[0][:, 1] > 1.79).sum())
        self.assertGreater(counts[0], 1.4 * counts[1])

    def test_a_morph_that_no_clip_plays_still_moves_the_level(self):
        rig, (arrays, triangles) = Rig(), tube(60, 12)
        is_lid = np.abs(arrays["POSITION"][:, 1:2] - 1.3) < 0.01
        blink = {"POSITION": rig.accessor(0.05 * arrays["NORMAL"] * is_lid)}
        rig.skinned((arrays, triangles), targets=[blink])
        chain = self.lod(rig, "0.3")
        self.assertEqual(chain["made_up_morphs"], 1)
        self.assertLess(chain["levels"][1]["made_up_max_mm"], 12)

    def test_bones_that_no_clip_moves_keep_their_vertices(self):
        rig = Rig().skinned(tube())
        rig.json["animations"] = []
        rig.clip("Nod", *rig.bends[:3])
        chain = self.lod(rig, "0.3:4")
        self.assertEqual(chain["made_up_bones"], ["bone4", "bone5", "bone6", "bone7"])
        self.assertIn("bone4, bone5", (self.folder / "out/a.html").read_text())
        rig.json["animations"] = []
        rig.clip("Swing", *rig.bends[3:])
        swung = self.muster_json("measure", rig.save(self.folder / "b.glb"), self.folder / "out/a_LOD1.glb")
        self.assertLess(swung["levels"][0]["all_frames_max_mm"], 40)  # 65 if they are taken as still

    def test_a_take_of_one_frame_is_no_motion(self):
        rig = Rig().skinned(tube(8, 6))
        rig.json["animations"] = []
        rig.clip("Take 001", (3, "rotation", [0, 1 / 30], [turn(0), turn(0)]))
        chain = self.lod(rig, "0.5")
        self.assertEqual(chain["motion"], "synthetic")
        self.assertIn("its only clip holds one pose", chain["warnings"][0])
        self.assertEqual(len(read_json(self.folder / "out/a.glb")["animations"]), 1)

    def test_rounds_bring_lost_legs_back_and_are_never_worse(self):
        rig = Rig().skinned(capsule(24, 24, 0.4, (0, 0.8)), 1)
        for leg in range(6):
            arrays, triangles = capsule(6, 4, 0.004, (0, 0.9))
            out = np.array([np.cos(leg), 0, np.sin(leg)])
            axes = np.array([[0, 1, 0], out, np.cross([0, 1, 0], out)])
            rig.skinned(({"POSITION": arrays["POSITION"] @ axes + 0.3 * out + [0, 0.4, 0]}, triangles), 1)
        errors = [self.lod(rig, "0.06:2", f"--rounds={rounds}")["levels"][1]["all_frames_max_mm"]
                  for rounds in range(4)]
        self.assertEqual(errors, sorted(errors, reverse=True))
        self.assertLess(errors[2], 150)


if __name__ == "__main__":
    main()
