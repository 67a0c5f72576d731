"""The add-on's tests proper, which run inside Blender on a bending tube."""
import json
import math
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

ZIP, PROGRAM = sys.argv[-2:]
RINGS, SIDES = 17, 12
BONES = ("lower", "upper", "tip")


def add_object(name, data):
    added = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(added)
    return added


def add_armature(name, prefix=""):
    rig = add_object(name, bpy.data.armatures.new(name))
    rig.location, rig.scale = (1, 2, 0), (0.5, 0.5, 0.5)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    parent = None
    for height, bone_name in enumerate(BONES):
        bone = rig.data.edit_bones.new(prefix + bone_name)
        bone.head, bone.tail, bone.parent = (0, 0, height), (0, 0, height + 1), parent
        parent = bone
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def add_tube(rig):
    mesh = bpy.data.meshes.new("Tube")
    turns = [2 * math.pi * side / SIDES for side in range(SIDES)]
    mesh.from_pydata(
        [(0.2 * math.cos(turn), 0.2 * math.sin(turn), ring / 8) for ring in range(RINGS) for turn in turns],
        [],
        [
            (
                first + side,
                first + (side + 1) % SIDES,
                first + SIDES + (side + 1) % SIDES,
                first + SIDES + side,
            )
            for first in range(0, SIDES * (RINGS - 1), SIDES)
            for side in range(SIDES)
        ],
    )
    for corner, uv in zip(mesh.loops, mesh.uv_layers.new(name="Atlas").data):
        uv.uv = mesh.vertices[corner.vertex_index].co.xz
    for name in ("Cloth", "Steel"):
        mesh.materials.append(bpy.data.materials.new(name))
    for polygon in mesh.polygons:
        polygon.material_index, polygon.use_smooth = polygon.center.z > 1.5, True
    tube = add_object("Tube <1>", mesh)
    tube.parent, tube.location = rig, (0.05, 0, 0)
    lower, upper, mask = (tube.vertex_groups.new(name=name) for name in ("lower", "upper", "mask"))
    for vertex in mesh.vertices:
        share = min(max(vertex.co.z - 0.5, 0), 1)
        lower.add([vertex.index], 1 - share, "REPLACE")
        upper.add([vertex.index], share, "REPLACE")
    mask.add([0], 0.5, "REPLACE")
    tube.shape_key_add(name="Basis")
    for point in tube.shape_key_add(name="Swell").data:
        point.co.x *= 1.5
    tube.modifiers.new("Armature", "ARMATURE").object = rig
    return tube


def add_bend(name, bone, axis=0):
    action = bpy.data.actions.new(name)
    curve = action.fcurves.new(f'pose.bones["{bone}"].rotation_quaternion', index=1 + axis)
    curve.keyframe_points.insert(3, 0)
    curve.keyframe_points.insert(11, 0.8)
    return action


def plain_values(struct):
    names = [
        each.identifier for each in struct.bl_rna.properties if each.type not in ("POINTER", "COLLECTION")
    ]
    return {name: np.array(getattr(struct, name)).tolist() for name in names if name not in ("users", "tag")}


def snapshot(objects):
    """The user's data and the scene's state."""
    bpy.context.view_layer.update()
    state = [
        bpy.context.scene.frame_current,
        bpy.context.active_object,
        bpy.context.selected_objects,
        bpy.context.mode,
        [
            (
                action.name,
                action.use_fake_user,
                [key.co[:] for curve in action.fcurves for key in curve.keyframe_points],
            )
            for action in bpy.data.actions
        ],
        bpy.data.scenes.keys(),
        bpy.data.armatures.keys(),
        bpy.data.materials.keys(),
    ]
    for each in objects:
        state += [
            plain_values(each),
            each.data,
            each.parent,
            each.hide_get(),
            list(each.keys()),
            each.animation_data and (each.animation_data.action, plain_values(each.animation_data)),
            [plain_values(modifier) for modifier in each.modifiers],
        ]
        if each.pose:
            state += [
                each.data.pose_position,
                *((plain_values(bone), [c.target for c in bone.constraints]) for bone in each.pose.bones),
            ]
        else:
            state += [
                (vertex.co[:], [(m.group, m.weight) for m in vertex.groups]) for vertex in each.data.vertices
            ]
            state += [plain_values(block) for block in each.data.shape_keys.key_blocks]
    return state


def posed(owner):
    evaluated = owner.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return [evaluated.matrix_world @ vertex.co for vertex in evaluated.data.vertices]


class Addon(unittest.TestCase):
    def setUp(self):
        bpy.data.batch_remove(
            [
                *bpy.data.objects,
                *bpy.data.meshes,
                *bpy.data.armatures,
                *bpy.data.actions,
                *bpy.data.materials,
                *bpy.data.collections,
                *bpy.data.images,
            ]
        )
        bpy.context.preferences.addons["muster_lod"].preferences.program = PROGRAM
        self.scene = bpy.context.scene
        self.scene.property_unset("muster")
        self.rig = add_armature("Rig")
        self.tube = add_tube(self.rig)
        self.bend = add_bend("Bend", "upper")
        self.tube.select_set(True)
        self.assertEqual(bpy.ops.muster.pick(), {"FINISHED"})
        self.settings = self.scene.muster

    def build(self):
        self.assertEqual(bpy.ops.muster.build(), {"FINISHED"})
        build = self.settings.build_of(self.tube)
        self.notices = " ".join(notice.text for notice in build.notices)
        return build

    def distance_mm(self, number):
        """From a level's vertices to the original's surface, as Blender poses both."""
        bpy.ops.muster.show(level=number)
        level = self.settings.build_of(self.tube).results[number].object
        surface = BVHTree.FromPolygons(posed(self.tube), [face.vertices for face in self.tube.data.polygons])
        return 1000 * max(surface.find_nearest(point)[3] for point in posed(level))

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
        self.assertEqual(len(levels[0].data.polygons), len(self.tube.data.polygons))
        self.assertEqual(levels[0].vertex_groups["mask"].weight(0), 0.5)
        for corner, uv in zip(levels[1].data.loops, levels[1].data.uv_layers["Atlas"].data):
            self.assertLess((uv.uv - levels[1].data.vertices[corner.vertex_index].co.xz).length, 0.05)
        self.assertRegex(build.results[3].worst_frame, r"Bend, frame ([3-9]|10|11)$")

        self.rig.animation_data_create().action = self.bend
        self.scene.frame_set(11)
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
        control.animation_data_create().action = add_bend("Wave", "c_upper", axis=2)
        add_bend("Nod", "c_upper")
        add_armature("Stranger", "c_").animation_data_create().action = add_bend("Theirs", "c_upper")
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
        material = self.tube.data.materials[0]
        material.use_nodes = True
        node = material.node_tree.nodes.new("ShaderNodeTexImage")
        node.image = bpy.data.images.new("Weave", 4, 4)
        node.image.pixels[0] = 0.5
        node.image.pack()
        material.node_tree.links.new(node.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs[0])
        self.scene.frame_set(9)
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            self.assertEqual(bpy.ops.muster.export_unity(directory=name), {"FINISHED"})
            self.assertEqual(
                sorted(path.name for path in folder.rglob("*.*")),
                ["MusterSetUp.cs", "Tube__1_.fbx", "Tube__1_.html", "Tube__1_.lod.json"],
            )
            chain = json.loads((folder / "Tube__1_.lod.json").read_text())
            self.assertEqual([clip["clip"] for clip in chain["levels"][1]["clips"]], ["Nod", "Wave"])
            self.assertIn(node.image.packed_file.data, (folder / "Tube__1_.fbx").read_bytes())
            subprocess.run(
                [
                    PROGRAM,
                    "pose",
                    folder / "Tube__1_.fbx",
                    "--clip",
                    "Wave",
                    "--time",
                    "0.25",
                    "-o",
                    folder / "pose.obj",
                ],
                check=True,
            )
            rows = [
                line.split()[1:]
                for line in (folder / "pose.obj").read_text().splitlines()
                if line.startswith("v ")
            ]
        ours = np.array(rows, float)[:, [0, 2, 1]] * [1, -1, 1]
        for point in posed(self.tube):
            self.assertLess(np.linalg.norm(ours - point, axis=1).min(), 1e-3)

    def test_a_bone_that_is_posed_and_never_keyed_keeps_its_pose(self):
        from muster_lod import motion

        add_bend("Other", "tip")
        for name in ("lower", "tip"):
            self.rig.pose.bones[name].rotation_quaternion = (0.8, 0.6, 0, 0)
        clips = motion.find_clips(self.tube)
        with mock.patch.object(motion, "SECONDS_AT_A_TIME", 0):
            self.assertEqual(len(list(motion.sample(self.tube, self.rig, clips))), 2 * 9)
        self.rig.pose.bones["tip"].rotation_quaternion = (1, 0, 0, 0)  # what "Other" left behind
        self.rig.animation_data_create().action = self.bend
        self.scene.frame_set(11)
        expected = [bone.matrix for bone in self.rig.pose.bones]
        np.testing.assert_allclose(clips[0].matrices[-1][1:], expected, atol=1e-6)

    def test_seams_are_rejoined_but_for_faces_that_blender_cannot_hold(self):
        from muster_lod import levels

        corners = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]], float)
        positions = corners[[0, 1, 2, 2, 1, 3, 2, 1, 0, 0, 0, 1]]  # a quad, the back of its half, a line
        file = mock.Mock(attribute=lambda _: positions, skin=tuple, shapes=list)
        vertices, faces = levels.weld(file, np.arange(12).reshape(-1, 3))
        self.assertEqual(len(vertices), 4 + 3 + 3)
        np.testing.assert_array_equal(positions[vertices][faces.ravel()], positions)

    def test_the_defaults_are_the_programs(self):
        usage = subprocess.run([PROGRAM, "lod", "--help"], capture_output=True, text=True).stdout
        for argument in self.settings.arguments()[3:]:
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
        bpy.context.preferences.addons["muster_lod"].preferences.program = "/absent/muster"
        self.assertRaisesRegex(RuntimeError, "not found", bpy.ops.muster.build)
        self.tube.modifiers.new("Again", "ARMATURE").object = self.rig
        self.assertRaisesRegex(RuntimeError, "second Armature", bpy.ops.muster.build)

    def test_cancelling_ends_the_program_and_leaves_nothing(self):
        from muster_lod import job, operators

        names = bpy.data.objects.keys(), bpy.data.meshes.keys(), bpy.data.scenes.keys()
        processes = []

        def never_ends(process):
            processes.append(process)
            return False

        with mock.patch.object(job, "has_ended", never_ends):
            steps = operators.Running.steps = job.build_levels(self.scene)
            while not processes:
                self.assertLessEqual(next(steps)[0], 1)
            self.assertFalse(bpy.ops.muster.build.poll())
            bpy.ops.muster.cancel()
        self.assertIsNotNone(processes[0].returncode)
        self.assertEqual((bpy.data.objects.keys(), bpy.data.meshes.keys(), bpy.data.scenes.keys()), names)
        self.assertTrue(bpy.ops.muster.build.poll() and not self.settings.builds)


bpy.ops.preferences.addon_install(filepath=ZIP)
bpy.ops.preferences.addon_enable(module="muster_lod")
passed = unittest.main(argv=["in_blender"], exit=False, verbosity=2).result.wasSuccessful()
bpy.ops.preferences.addon_disable(module="muster_lod")
sys.exit(0 if passed and not hasattr(bpy.types.Scene, "muster") else 1)
