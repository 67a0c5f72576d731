"""The automatic chain, what a level can ask for, and the exports."""
from unittest import mock

import bpy
import numpy as np

from .support import Case, add_box, add_tube, module, posed


def heights(level):
    return np.array([vertex.co.z for vertex in level.data.vertices])


def used_groups(level):
    members = (member for vertex in level.data.vertices for member in vertex.groups if member.weight > 0)
    return {level.vertex_groups[member.group].name for member in members}


class Chains(Case):
    def test_the_automatic_chain_ends_in_one_draw_and_rebuilds_cleanly(self):
        self.settings.chain, self.settings.rounds = "AUTO", 0
        results = self.build().results
        triangles = [result.triangles for result in results]
        self.assertEqual(triangles[2:], sorted(triangles[2:], reverse=True))
        self.assertEqual((results[0].draws, results[-1].draws), (2, 1))
        self.assertEqual(len(results[-1].object.data.polygons), triangles[-1])
        self.assertGreaterEqual(results[-1].good_to_px, 8)
        self.assertAlmostEqual(results[-1].screen_height, 2 / 1080, 4)
        self.assertTrue(results[-1].baked_material and bpy.data.images)

        self.settings.merges = False
        self.assertIn("--level=auto+separate", self.settings.arguments())
        self.settings.levels[0].ratio = 0.6  # which means the custom chain
        self.assertEqual(len(self.build().results), 4)
        self.assertEqual((bpy.data.materials.keys(), bpy.data.images.keys()), (["Cloth", "Steel"], []))
        self.assertEqual(len(bpy.data.meshes), 5)

    def test_what_a_level_asks_for(self):
        add_box("Box, small", self.rig, "lower")
        self.ask_for(
            {"size": "ERROR", "error_mm": 8, "start_pixels": 540},
            {"size": "TRIANGLES", "triangles": 60, "influences": "1", "dropped_meshes": "Box*"},
            {"size": "PIXELS", "pixels": 8, "form": "SEPARATE", "bones": "UPP*", "start_pixels": 54},
        )
        self.settings.levels[1].start_pixels = 108
        self.settings.switch_by, self.settings.cull_below, self.settings.morphs = "GIVEN", 0.02, False
        results = self.build().results
        self.assertLessEqual(results[1].motion_mm, 8)
        self.assertEqual([len(result.objects()) for result in results], [2, 2, 1, 1])
        self.assertIn(len(results[2].object.data.polygons), range(50, 61))
        self.assertEqual({len(vertex.groups) for vertex in results[2].object.data.vertices}, {1})
        self.assertEqual(used_groups(results[3].object), {"lower"})
        self.assertIsNone(results[1].object.data.shape_keys)
        np.testing.assert_allclose([each.screen_height for each in results], [0.5, 0.1, 0.05, 0.02], 1e-4)

    def test_a_bone_limit_and_kept_bones(self):
        self.ask_for({"most_bones": 1})
        self.assertEqual(used_groups(self.build().results[1].object), {"lower"})
        self.ask_for({"bones": "upper, tip"})
        self.settings.kept_bones = "upper"
        self.assertEqual(used_groups(self.build().results[1].object), {"lower", "upper"})

    def test_visible_only_drops_what_is_inside(self):
        outer = add_box("Outer", self.rig, "lower")
        outer.modifiers.new("Smooth", "SUBSURF")
        add_box("Inner", self.rig, "lower").scale = (0.3, 0.3, 0.3)
        self.ask_for({"ratio": 0.9, "form": "VISIBLE"})
        level = self.build().results[1]
        self.assertEqual([each.name for each in level.objects()], ["Tube <1>_LOD1", "Outer_LOD1"])

    def test_painted_groups_steer_the_triangles(self):
        add_tube(self.rig, "Unpainted").location.x = 1
        low = [vertex.index for vertex in self.tube.data.vertices if vertex.co.z < 0.3]
        self.tube.vertex_groups.new(name="Feet").add(low, 1, "REPLACE")
        self.assertEqual(module("settings").painted_group_names(self.settings, None, ""), ["Feet", "mask"])
        self.ask_for({"ratio": 0.15})

        def count_low():
            return (heights(self.build().results[1].object) < 0.3).sum()

        plain = count_low()
        self.settings.importance_group, self.settings.importance = "Feet", 100
        self.assertGreater(count_low(), 1.4 * plain)
        self.settings.importance_group, self.settings.locked_group = "", "Feet"
        self.assertGreaterEqual(count_low(), len(low))
        bpy.ops.muster.show(level=1)
        kept = np.array(posed(self.settings.builds[0].results[1].object))
        for point in posed(self.tube)[: len(low)]:
            self.assertLess(np.linalg.norm(kept - point, axis=1).min(), 1e-5)
        self.settings.locked_group = "Absent"
        self.assertRaisesRegex(RuntimeError, "No mesh has the vertex group 'Absent'", bpy.ops.muster.build)

    def test_each_engine_gets_its_files(self):
        self.ask_for()
        self.settings.export_name = "hero"
        for engine, expected in (
            ("UNITY", {"hero.fbx", "MusterSetUp.cs"}),
            ("UNREAL", {"hero.fbx"}),
            ("GODOT", {"hero.glb", "hero.glb.import"}),
            ("WEB", {"hero.glb"}),
        ):
            folder = self.folder / engine / "new folder"
            self.assertEqual(bpy.ops.muster.export(engine=engine, directory=str(folder)), {"FINISHED"})
            self.assertLessEqual(expected, {path.name for path in folder.rglob("*")})
        self.assertEqual(bpy.data.objects.keys(), ["Rig", "Tube <1>"])

    def test_the_program_is_the_zips_own_except_on_macos(self):
        program = module("program")
        program.BUNDLED.chmod(0o644)
        self.assertEqual(program.find_program(), str(program.BUNDLED))
        self.assertTrue(program.BUNDLED.stat().st_mode & 0o100)
        with mock.patch("sys.platform", "darwin"), mock.patch("shutil.which", lambda _: None):
            self.assertRaisesRegex(RuntimeError, "macOS. Build it", bpy.ops.muster.build)
