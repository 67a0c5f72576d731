"""`muster lod` on characters unlike the samples."""
import json

import numpy as np

from gltf.document import read_accessor, read_json, read_obj
from lod.tubes import Rig, tube, turn
from support.harness import Case, main
from support.validator import assert_valid, needs_validator

SHOWN, HIDDEN = [[1, 1, 1]] * 2, [[0, 0, 0]] * 2


class OddCharacters(Case):
    def lod(self, rig, level="0.5:4", name="odd.glb"):
        path = rig.save(self.folder / name)
        options = ["--level", level, "--rounds=0", "--split", "-o", self.folder / "out"]
        return self.muster_json("lod", path, *options)["levels"][1]

    def assert_alike(self, level, plain, scale=1):
        for key in ["motion_rms_mm", "all_frames_max_mm"]:
            self.assertTrue(0.6 < level[key] / scale / plain[key] < 1.6, (key, level[key], plain[key]))

    def assert_normals_point_outward(self, path):
        for mesh in read_json(path)["meshes"]:
            primitive = mesh["primitives"][0]
            triangles = read_accessor(path, primitive["indices"]).reshape(-1, 3)
            corners = read_accessor(path, primitive["attributes"]["POSITION"])[triangles]
            normals = read_accessor(path, primitive["attributes"]["NORMAL"])[triangles].mean(1)
            faces = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
            cosines = (faces * normals).sum(1) / np.linalg.norm(faces, axis=1)
            self.assertGreater(cosines.mean(), 0.85)

    def test_units_mirrors_and_split_vertices_change_nothing(self):
        plain = self.lod(Rig().skinned(tube()))
        self.assert_alike(self.lod(Rig(scale=[100] * 3).skinned(tube())), plain, scale=100)
        self.assert_alike(self.lod(Rig(scale=[-1, 1, 1], translation=[3000, 0, 0]).skinned(tube())), plain)
        self.assert_normals_point_outward(self.folder / "out/odd_LOD1.glb")
        arrays, triangles = tube()
        apart = {name: rows[triangles.ravel()] for name, rows in arrays.items()}
        self.assertEqual(self.lod(Rig().skinned((apart, np.arange(triangles.size))))["vertices"],
                         plain["vertices"])

    def test_a_two_sided_sheet_keeps_its_outline(self):
        plain = self.lod(Rig().skinned(tube()))
        arrays, front = tube()
        doubled = {name: np.vstack([rows, -rows if name == "NORMAL" else rows])
                   for name, rows in arrays.items()}
        for vertices, first in [(arrays, 0), (doubled, len(arrays["POSITION"]))]:
            with self.subTest(shares_vertices=first == 0):
                sheet = vertices, np.vstack([front, front[:, ::-1] + first])
                self.assert_alike(self.lod(Rig().skinned(sheet)), plain)

    def test_meshes_with_different_inverse_binds_open_no_crack(self):
        rig = Rig().skinned(tube(20, heights=(0, 1.7)), influences=8)
        swell = [{"POSITION": rig.accessor(np.zeros((65, 3))), "NORMAL": rig.accessor(np.zeros((65, 3)))}]
        rig.skinned(tube(4, heights=(1.7, 2)), 8, stored_scale=37, stored_shift=(3, -60, 1), targets=swell)
        self.assertLess(self.lod(rig, "0.25:2")["all_frames_max_mm"], 60)
        self.assert_normals_point_outward(self.folder / "out/odd_LOD1.glb")
        for level in ["odd_LOD0.glb", "odd_LOD1.glb"]:
            self.muster("pose", self.folder / "out" / level, "-o", self.folder / "posed.obj")
            points, triangles = read_obj(self.folder / "posed.obj")
            spots = (np.linalg.norm(points[:, None] - points, axis=2) < 1e-4).argmax(1)[triangles]
            edges = np.sort(np.stack([spots, np.roll(spots, 1, 1)], 2).reshape(-1, 2))
            edges, uses = np.unique(edges, axis=0, return_counts=True)
            heights = points[edges[uses == 1], 1]
            self.assertFalse(((heights > 0.1) & (heights < 1.9)).any(), "open edges between the ends")

    def test_a_prop_that_only_a_clip_shows_is_kept(self):
        rig = Rig().skinned(tube())
        prop = rig.node("Prop", 7, mesh=rig.shape(tube(12, 12, 0.1, (0, 0.8), (0.5, 0, 0))), scale=[0, 0, 0])
        rig.clip("Draw", (prop, "scale", [0, 1], SHOWN))
        self.assertLess(self.lod(rig)["all_frames_max_mm"], 25)  # a lost prop is 400 mm off
        self.assert_normals_point_outward(self.folder / "out/odd_LOD1.glb")

    def test_normals_are_not_fitted_in_a_pose_that_hides_them(self):
        rig = Rig().skinned(tube())
        rig.clip("Vanish", (0, "scale", [0, 1], HIDDEN))
        self.lod(rig, "0.5:4:bone7")
        self.assert_normals_point_outward(self.folder / "out/odd_LOD1.glb")

    def test_inspect_counts_as_lod_does_with_rigid_meshes(self):
        rig = Rig().skinned(tube())
        rig.node("Prop", 7, mesh=rig.shape(tube(12, 12, 0.1, (0, 0.8), (0.5, 0, 0))))
        built = self.lod(rig)
        found = self.muster_json("inspect", self.folder / "out/odd.glb")["levels"][1]
        self.assertEqual(built["bones"], 9)
        for key in ("triangles", "vertices", "bones", "influences"):
            self.assertEqual(found[key], built[key], key)

    def test_measure_names_a_bone_that_cannot_follow_the_source(self):
        source = Rig().skinned(tube()).save(self.folder / "source.glb")
        level = self.folder / "level.glb"
        level.write_bytes(source.read_bytes().replace(b"bone5", b"joint"))
        (self.folder / "map.json").write_text('{"joint": null}')
        unmatched = "measure", source, level, "--bone-map", self.folder / "map.json"
        self.assertEqual(self.muster_json(*unmatched)["warnings"], [])  # it plays its own clip
        level.write_bytes(level.read_bytes().replace(b"Bend", b"Take"))
        self.assertEqual(self.muster_json("measure", source, level)["warnings"], [])  # its place tells
        (warning,) = self.muster_json(*unmatched)["warnings"]
        self.assertIn("its bone 'joint'", warning)

    def test_a_level_that_is_no_worse_at_rest_than_in_motion_gets_no_warning(self):
        rig = Rig().skinned(tube())
        self.assertGreater(self.lod(rig, "0.05:2:bone7")["rest_max_mm"], 20)
        self.assertNotIn("off at rest", (self.folder / "out/odd.lod.json").read_text())

    def test_a_dropped_bone_that_every_clip_holds_bent_is_blamed_for_the_rest_pose(self):
        rig = Rig().skinned(tube(), 1)
        rig.json["animations"] = []
        rig.clip("Hold", rig.bends[0], (7, "rotation", [0, 2], [turn(1.5), turn(1.5)]))
        self.lod(rig, "0.9:4:bone7")
        self.assertIn("name that bone in --keep", (self.folder / "out/odd.lod.json").read_text())

    def test_a_flat_fan_of_many_triangles_keeps_its_rim(self):
        spokes = np.arange(200)
        angles = spokes * 2 * np.pi / len(spokes)
        points = np.vstack([[0, 1, 0], np.stack([np.cos(angles), 1 + 0 * angles, np.sin(angles)], 1)])
        fan = {"POSITION": points}, np.stack([0 * spokes, 1 + np.roll(spokes, -1), 1 + spokes], 1)
        level = self.lod(Rig().skinned(fan), "0.25:4")
        self.assertLess(level["all_frames_max_mm"], 2)  # a chord of a 50-gon lies 2 mm inside its circle
        self.assertEqual(json.loads((self.folder / "out/odd.lod.json").read_text())["warnings"], [])

    def test_a_character_with_no_size_is_refused(self):
        path = Rig(scale=[0, 0, 0]).skinned(tube()).save(self.folder / "odd.glb")
        self.assertIn("check the scale", self.muster("lod", path, "-o", self.folder / "out", status=1).stderr)

    def test_a_first_level_over_the_limit_is_not_told_to_take_more_triangles(self):
        path = Rig().skinned(tube(), influences=8).save(self.folder / "odd.glb")
        options = ["--level=0.5", "--rounds=0", "--max-error=1", "-o", self.folder / "out"]
        self.assertRegex(self.muster("lod", path, *options, status=1).stderr, "LOD0 .* four influences")

    @needs_validator
    def test_instances_and_eight_influences_give_valid_files(self):
        rig = Rig(scale=[3, 1, 0.3]).skinned(tube(), influences=8)
        spike = rig.shape(tube(8, 8, 0.1, (0, 0.5), (0.5, 0, 0)))
        for bone, side in [(1, 1), (4, -1)]:
            rig.node("Spike", bone, mesh=spike, scale=[side, 1, 1])
        self.assertEqual(self.lod(rig, "0.5:8")["influences"], 8)
        assert_valid(*(self.folder / "out").glob("*.glb"))


if __name__ == "__main__":
    main()
