"""A bending tube, and Blender's own view of what the add-on makes of it."""
import importlib
import json
import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import bmesh
import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

PROGRAM = os.path.join(os.environ["MUSTER_BIN"], "muster")
HAS_SLOTS = bpy.app.version >= (4, 4)
PACKAGE = "bl_ext.user_default.muster_lod" if bpy.app.version >= (4, 2) else "muster_lod"
RINGS, SIDES = 17, 12
BONES = ("lower", "upper", "tip")


def module(name):
    return importlib.import_module(f"{PACKAGE}.{name}")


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


def tube_mesh(radius=0.2):
    mesh = bpy.data.meshes.new("Tube")
    turns = [2 * math.pi * side / SIDES for side in range(SIDES)]
    mesh.from_pydata(
        [(radius * math.cos(a), radius * math.sin(a), ring / 8) for ring in range(RINGS) for a in turns],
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
    return mesh


def add_tube(rig, name="Tube <1>"):
    mesh = tube_mesh()
    for material in ("Cloth", "Steel"):
        mesh.materials.append(bpy.data.materials.new(material))
    for polygon in mesh.polygons:
        polygon.material_index, polygon.use_smooth = polygon.center.z > 1.5, True
    tube = add_object(name, mesh)
    tube.parent, tube.location = rig, (0.05, 0, 0)
    lower, upper, mask = (tube.vertex_groups.new(name=group) for group in ("lower", "upper", "mask"))
    for vertex in mesh.vertices:
        share = min(max(vertex.co.z - 0.5, 0), 1)
        lower.add([vertex.index], 1 - share, "REPLACE")
        upper.add([vertex.index], share, "REPLACE")
    mask.add([0], 0.5, "REPLACE")
    tube.shape_key_add(name="Basis")
    swell = tube.shape_key_add(name="Swell")
    swell.value = 0
    for point in swell.data:
        point.co.x *= 1.5
    tube.modifiers.new("Armature", "ARMATURE").object = rig
    return tube


def add_box(name, rig, bone, material=None):
    """A rigid child, beside the bone's tail."""
    shape = bmesh.new()
    bmesh.ops.create_cube(shape, size=0.5)
    box = add_object(name, bpy.data.meshes.new(name))
    shape.to_mesh(box.data)
    box.data.materials.append(material)
    if rig:
        box.parent, box.parent_type, box.parent_bone = rig, "BONE", bone
    box.location, box.rotation_euler, box.scale = (0.7, 0, 0), (0.3, 0, 0), (1, 1.5, 1)
    return box


def curves_of(action):
    if not HAS_SLOTS:
        return action.fcurves
    if not action.slots:
        strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
        strip.channelbags.new(action.slots.new("OBJECT", "Slot"))
    return action.layers[0].strips[0].channelbags[0].fcurves


def play(owner, action):
    owner.animation_data_create().action = action
    if HAS_SLOTS:
        owner.animation_data.action_slot = action.slots[0]


def add_bend(name, bone, axis=0):
    action = bpy.data.actions.new(name)
    curve = curves_of(action).new(f'pose.bones["{bone}"].rotation_quaternion', index=1 + axis)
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
                [key.co[:] for curve in curves_of(action) for key in curve.keyframe_points],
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
            state += [plain_values(block) for block in getattr(each.data.shape_keys, "key_blocks", [])]
    return state


def posed(owner):
    evaluated = owner.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return [evaluated.matrix_world @ vertex.co for vertex in evaluated.data.vertices]


def surface_of(objects):
    points, faces = [], []
    for each in objects:
        faces += [[len(points) + index for index in face.vertices] for face in each.data.polygons]
        points += posed(each)
    return BVHTree.FromPolygons(points, faces)


def shader_of(material):
    if not material.node_tree:
        material.use_nodes = True
    return material.node_tree.nodes["Principled BSDF"]


def add_texture(material, socket, pixels, output="Color"):
    """An image that was never saved, linked to an input of the material's shader."""
    shader, pixels = shader_of(material), np.array(pixels, np.float32)
    node = material.node_tree.nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.new(socket, pixels.shape[1], pixels.shape[0], alpha=True)
    is_colour = socket == "Base Color" or socket.startswith("Emission")
    node.image.colorspace_settings.is_data = not is_colour
    node.image.pixels.foreach_set(pixels.ravel())
    material.node_tree.links.new(node.outputs[output], shader.inputs[socket])
    return node


def select(owner):
    for each in bpy.context.view_layer.objects:
        each.select_set(each == owner)
    bpy.context.view_layer.objects.active = owner


def clear_file():
    bpy.context.scene.property_unset("muster")
    for kind in ("objects", "meshes", "armatures", "actions", "materials", "collections", "images"):
        for each in list(getattr(bpy.data, kind)):
            getattr(bpy.data, kind).remove(each)


class Case(unittest.TestCase):
    """The tube is picked, as by a script."""

    def setUp(self):
        clear_file()
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.preferences = bpy.context.preferences.addons[PACKAGE].preferences
        self.preferences.program = ""
        self.scene = bpy.context.scene
        self.scene.frame_set(1)
        self.rig = add_armature("Rig")
        self.tube = add_tube(self.rig)
        self.bend = add_bend("Bend", "upper")
        self.tube.select_set(True)
        self.assertEqual(bpy.ops.muster.pick(), {"FINISHED"})
        self.settings = self.scene.muster

    def ask_for(self, *levels):
        """A custom chain, with no further rounds, for speed."""
        self.settings.rounds = 0
        self.settings.levels.clear()
        for values in levels or [{}]:
            level = self.settings.levels.add()
            for name, value in values.items():
                setattr(level, name, value)

    @property
    def notices(self):
        return " ".join(notice.text for notice in self.settings.build_of(self.settings.source).notices)

    def build(self):
        self.assertEqual(bpy.ops.muster.build(), {"FINISHED"})
        owned = {mesh.shape_keys for mesh in bpy.data.meshes}
        self.assertEqual([keys.name for keys in bpy.data.shape_keys if keys not in owned], [])
        return self.settings.build_of(self.settings.source)

    def export(self, engine="WEB"):
        """Returns its JSON."""
        self.assertEqual(bpy.ops.muster.export(engine=engine, directory=str(self.folder)), {"FINISHED"})
        return json.loads(next(self.folder.glob("*.lod.json")).read_text())

    def exported_glb(self):
        self.export()
        return module("glb").Glb.load(next(self.folder.glob("*.glb")))

    def bend_fully(self):
        play(self.rig, self.bend)
        self.scene.frame_set(11)

    def distance_mm(self, number, originals=None):
        """From a level's vertices to the originals' surface, as Blender poses both."""
        bpy.ops.muster.show(level=number)
        surface = surface_of(originals or [self.tube])
        levels = self.settings.build_of(self.settings.source).results[number].objects()
        return 1000 * max(surface.find_nearest(point)[3] for level in levels for point in posed(level))

    def assert_posed_alike(self, path, clip, seconds, originals):
        """An exported file has the vertices that Blender shows now."""
        pose = self.folder / "pose.obj"
        words = [PROGRAM, "pose", path, "--clip", clip, "--time", str(seconds), "-o", pose]
        subprocess.run(words, check=True, capture_output=True)
        rows = [line.split()[1:4] for line in pose.read_text().splitlines() if line.startswith("v ")]
        ours = np.array(rows, float)[:, [0, 2, 1]] * [1, -1, 1]
        for point in (point for each in originals for point in posed(each)):
            self.assertLess(np.linalg.norm(ours - point, axis=1).min(), 1e-3)
