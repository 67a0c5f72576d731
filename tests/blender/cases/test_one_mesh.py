"""One skinned mesh, through the operators and properties of the first release."""
import contextlib
import json
import subprocess
from pathlib import Path
from unittest import mock

import bpy
import numpy as np

from .support import PROGRAM, RINGS, SIDES, Case, add_armature, add_bend, add_texture, module, play, snapshot


class OneMesh(Case):
    def test_levels_land_hidden_on_the_users_armature_and_materials(self):
        self.assertEqual(
            self.settings.arguments()[:3],
            ["--level=0.5000:4", "--level=0.2500:2:twist", "--level=0.1000:2:twist,fingers"],
        )
        self.tube.modifiers.new("After", "TRIANGULATE")
        for name in ("Dirt", "Paint"):
            self.tube.data.color_attributes.new(name, "FLOAT_COLOR", "POINT")
        self.tube.data.color_attributes.render_color_index = 1
        build = self.build()
        levels = [result.object for result in build.results]
        self.assertEqual(list(build.collection.objects), levels)
        for number, (level, result) in enumerate(zip(levels, build.results)):
            self.assertEqual(level.name, f"Tube <1>_LOD{number}")
            self.assertTrue(level.hide_viewport and level.hide_render)
            self.assertEqual(level.modifiers.keys(), ["Armature"] if number else ["Armature", "After"])
            self.assertEqual(level.modifiers[0].object, self.rig)
            self.assertEqual(level.data.materials[:], self.tube.data.materials[:])
            self.assertEqual({face.material_index for face in level.data.polygons}, {0, 1})
            self.assertEqual(level.data.shape_keys.key_blocks.keys(), ["Basis", "Swell"])
            self.assertEqual(sum(face.loop_total - 2 for face in level.data.polygons), result.triangles)
            colours = level.data.color_attributes
            self.assertEqual(colours[colours.render_color_index].name, "Paint")
            self.assertFalse(level.data.validate())
        self.assertIn("has After after its armature", self.notices)
        self.assertEqual(len(levels[0].data.polygons), len(self.tube.data.polygons))
        self.assertEqual(levels[0].vertex_groups["mask"].weight(0), 0.5)
        for corner, uv in zip(levels[1].data.loops, levels[1].data.uv_layers["Atlas"].data):
            self.assertLess((uv.uv - levels[1].data.vertices[corner.vertex_index].co.xz).length, 0.05)
        self.assertRegex(build.results[3].worst_frame, r"Bend, frame ([3-9]|10|11)$")

        self.bend_fully()
        self.assertLess(self.distance_mm(0), 0.01)
        for number in (1, 2, 3):
            self.assertLess(self.distance_mm(number), 1.5 * build.results[number].motion_mm + 1)
        self.assertEqual([level.hide_viewport for level in levels], [True, True, True, False])
        self.assertTrue(self.tube.hide_get())
        self.tube.data.shape_keys.key_blocks["Swell"].value = 1
        self.assertLess(self.distance_mm(1), 20)  # the key moves the surface by 50
        bpy.ops.muster.show(level=-1)
        self.assertTrue(all(level.hide_viewport for level in levels) and not self.tube.hide_get())

    def add_control_rig(self):
        control = add_armature("Control", "c_")
        constraint = self.rig.pose.bones["upper"].constraints.new("COPY_TRANSFORMS")
        constraint.target, constraint.subtarget = control, "c_upper"
        bpy.data.actions.remove(self.bend)
        play(control, add_bend("Wave", "c_upper", axis=2))
        add_bend("Nod", "c_upper")
        play(add_armature("Stranger", "c_"), add_bend("Theirs", "c_upper"))
        return control

    def test_building_leaves_the_users_data_as_it_was(self):
        control = self.add_control_rig()
        self.scene.frame_set(7)
        control.pose.bones["c_upper"].rotation_quaternion = (1, 0.1, 0.2, 0.3)  # posed, and not keyed
        self.rig.data.pose_position = "REST"
        users = [self.tube, self.rig, control]
        before = snapshot(users)
        build = self.build()
        self.assertEqual(snapshot(users), before)
        self.assertRegex(build.results[3].worst_frame, "Wave|Nod")

        duplicate = build.results[1].object.copy()
        build.collection.objects.link(duplicate)
        duplicate.name = duplicate.data.name = "Mine"
        names = set(bpy.data.objects.keys()), set(bpy.data.meshes.keys())
        self.build()
        self.assertEqual(snapshot(users), before)
        self.assertEqual(
            (set(bpy.data.objects.keys()), set(bpy.data.meshes.keys()) - {"Tube <1>_LOD1"}), names
        )
        self.assertEqual(len(bpy.data.collections), 1)

    def test_export_for_unity_has_the_control_rigs_motion_and_the_textures(self):
        control = self.add_control_rig()
        self.rig.parent, self.rig.location, self.rig.scale = control, (0, 0, 0), (1, 1, 1)
        control.matrix_parent_inverse.identity()
        node = add_texture(self.tube.data.materials[0], "Base Color", np.full((4, 4, 4), 0.5))
        node.image.pack()
        self.scene.frame_set(9)
        self.assertEqual(bpy.ops.muster.export_unity(directory=str(self.folder)), {"FINISHED"})
        self.assertEqual(
            sorted(path.name for path in self.folder.rglob("*.*")),
            ["MusterSetUp.cs", "Tube__1_.fbx", "Tube__1_.html", "Tube__1_.lod.json"],
        )
        chain = json.loads((self.folder / "Tube__1_.lod.json").read_text())
        self.assertEqual([clip["clip"] for clip in chain["levels"][1]["clips"]], ["Nod", "Wave"])
        self.assertIn(node.image.packed_file.data, (self.folder / "Tube__1_.fbx").read_bytes())
        self.assert_posed_alike(self.folder / "Tube__1_.fbx", "Wave", 0.25, [self.tube])

    def test_a_bone_that_is_posed_and_never_keyed_keeps_its_pose(self):
        motion, character = module("motion"), module("source").find_character(self.scene)
        add_bend("Other", "tip")
        for name in ("lower", "tip"):
            self.rig.pose.bones[name].rotation_quaternion = (0.8, 0.6, 0, 0)
        clips = module("clips").find_clips([self.tube])
        with mock.patch.object(motion, "SECONDS_AT_A_TIME", 0):
            self.assertEqual(len(list(motion.sample(character, clips))), 2 * 9)
        self.rig.pose.bones["tip"].rotation_quaternion = (1, 0, 0, 0)  # what "Other" left behind
        self.bend_fully()
        expected = [bone.matrix for bone in self.rig.pose.bones]
        np.testing.assert_allclose(clips[0].matrices[-1][1:], expected, atol=1e-6)

    def test_seams_are_rejoined_but_for_faces_that_blender_cannot_hold(self):
        corners = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]], float)
        positions = corners[[0, 1, 2, 2, 1, 3, 2, 1, 0, 0, 0, 1]]  # a quad, the back of its half, a line
        file = mock.Mock(attribute=lambda _: positions, skin=tuple, shapes=dict)
        vertices, faces = module("levels").weld(file, np.arange(12).reshape(-1, 3))
        self.assertEqual(len(vertices), 4 + 3 + 3)
        np.testing.assert_array_equal(positions[vertices][faces.ravel()], positions)

    def test_the_defaults_are_the_programs(self):
        usage = subprocess.run([PROGRAM, "lod", "--help"], capture_output=True, text=True).stdout
        for argument in [*self.settings.arguments()[3:], f"--cull-below={self.settings.cull_below:g}"]:
            option, value = argument.split("=")
            self.assertRegex(usage, rf"{option} .*\(default: {value}\)")

    def test_modifiers_before_the_armature_are_applied_with_notices(self):
        self.tube.modifiers.remove(self.tube.modifiers[0])
        self.tube.modifiers.new("Array", "ARRAY").relative_offset_displace = (2, 0, 0)
        modifier = self.tube.modifiers.new("Armature", "ARMATURE")
        modifier.object, modifier.use_deform_preserve_volume = self.rig, True
        self.rig.data.bones["lower"].bbone_segments = self.rig.data.bones["upper"].bbone_segments = 4
        first = self.build().results[0].object
        self.assertEqual(len(first.data.vertices), 2 * RINGS * SIDES)
        self.assertIsNone(first.data.shape_keys)
        self.assertEqual(first.modifiers.keys(), ["Armature"])
        self.assertEqual(first.vertex_groups["upper"].weight(2 * RINGS * SIDES - 1), 1)
        for expected in ("no shape keys", "Preserve Volume", "straight, as in engines: 2"):
            self.assertIn(expected, self.notices)

    def test_the_programs_warnings_and_errors_appear(self):
        bpy.data.actions.remove(self.bend)
        self.build()
        self.assertIn("synthetic", self.notices)
        self.assertNotRegex(self.notices, r"\.glb|--clips")
        self.settings.levels[2].ratio = 0.9
        self.assertRaisesRegex(RuntimeError, "LOD3|level", bpy.ops.muster.build)
        self.assertTrue(self.settings.build_of(self.tube).results[3].object)
        self.preferences.program = "/absent/muster"
        self.assertRaisesRegex(RuntimeError, "not found", bpy.ops.muster.build)
        self.tube.modifiers.new("Again", "ARMATURE").object = self.rig
        self.assertRaisesRegex(RuntimeError, "second Armature", bpy.ops.muster.build)

    def test_cancelling_ends_the_program_and_leaves_nothing(self):
        job, operators, program = map(module, ("job", "operators", "program"))
        names = bpy.data.objects.keys(), bpy.data.meshes.keys(), bpy.data.scenes.keys()
        processes = []

        def never_ends(process):
            processes.append(process)
            return False

        with mock.patch.object(program, "has_ended", never_ends):
            steps = operators.Running.steps = job.build_levels(self.scene)
            while not processes:
                self.assertLessEqual(next(steps)[0], 1)
            self.assertFalse(bpy.ops.muster.build.poll())
            bpy.ops.muster.cancel()
        self.assertIsNotNone(processes[0].returncode)
        self.assertEqual((bpy.data.objects.keys(), bpy.data.meshes.keys(), bpy.data.scenes.keys()), names)
        self.assertTrue(bpy.ops.muster.build.poll() and not self.settings.builds)

    def test_a_file_of_the_first_release_shows_and_rebuilds(self):
        """It has a build for each of two meshes on one armature."""
        # That release left shape keys with no mesh, which Blender reports as it deletes them.
        with contextlib.suppress(RuntimeError):
            bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).with_name("first_release.blend")))
        self.addCleanup(bpy.ops.wm.read_homefile, use_empty=True)
        self.settings, objects = bpy.context.scene.muster, bpy.data.objects
        self.assertEqual(
            self.settings.arguments()[:3], ["--level=0.4000:8", "--level=0.2000:2:twist", "--rounds=0"]
        )
        self.assertIn("--cull-below=0.05", self.settings.arguments())
        bpy.ops.muster.show(level=1)
        shown = {each.name for each in objects if each.type == "MESH" and each.visible_get()}
        self.assertEqual(shown, {"Body_LOD1", "Cape"})
        names = objects.keys()
        build = self.build()
        self.assertEqual(objects.keys(), names)
        self.assertEqual([each.name for each in build.results[2].objects()], ["Body_LOD2", "Cape_LOD2"])
        self.assertEqual(len(self.settings.builds), 1)
