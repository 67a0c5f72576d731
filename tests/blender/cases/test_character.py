"""Whole characters, in scenes as artists leave them."""
import math

import bpy
from mathutils import Matrix

from .support import Case, add_bend, add_box, add_object, add_tube, play, posed, select, surface_of

MERGED = {"size": "TRIANGLES", "triangles": 250, "form": "MERGE"}


def names(result):
    return [each.name for each in result.objects()]


class Character(Case):
    def assert_levels_follow(self, originals):
        """LOD0 exactly, and a separate and a merged level closely, with nothing missing."""
        self.ask_for({"ratio": 0.8}, MERGED)
        build = self.build()
        self.bend_fully()
        self.assertLess(self.distance_mm(0, originals), 0.05)
        for number in (1, 2):
            self.assertLess(self.distance_mm(number, originals), 30)
            surface = surface_of(build.results[number].objects())
            for each in originals:
                self.assertLess(max(surface.find_nearest(point)[3] for point in posed(each)), 0.06, each.name)
        return build

    def test_every_skinned_and_rigid_mesh_gets_levels(self):
        other = add_tube(self.rig, "Tail")
        other.parent, other.matrix_world = None, self.rig.matrix_world @ Matrix.Translation((-1, 0, 0))
        sword, shield = add_box("Sword", self.rig, "upper"), add_box("Shield", self.rig, "lower")
        holder = add_object("Holder", None)
        holder.parent, holder.parent_type, holder.parent_bone = self.rig, "BONE", "lower"
        shield.parent, shield.parent_type, holder.location = holder, "OBJECT", (0, 0, 0.3)
        hat = add_box("Hat", None, "")
        held = hat.constraints.new("CHILD_OF")
        held.target, held.subtarget, held.inverse_matrix = self.rig, "tip", Matrix()
        add_box("Scenery", None, "")
        self.bend_fully()  # and so not at rest as it builds
        originals = [self.tube, other, sword, shield, hat]
        build = self.assert_levels_follow(originals)
        self.assertEqual(names(build.results[0]), [f"{each.name}_LOD0" for each in originals])
        self.assertEqual(names(build.results[2]), ["Tube <1>_LOD2"])
        self.assertEqual(self.notices, "")
        self.assertTrue(all(each.hide_get() for each in originals))
        self.export("UNREAL")
        self.assert_posed_alike(self.folder / "Tube__1_.fbx", "Bend", 8 / 24, originals)

    def test_unapplied_transforms_as_from_fbx(self):
        self.rig.scale, self.rig.rotation_euler = (0.01, 0.01, 0.01), (math.pi / 2, 0, 0.4)
        self.rig.data.transform(Matrix.Scale(50, 4))
        self.tube.scale, self.tube.rotation_euler = (-50, 40, 50), (0, 0, 1)
        box = add_box("Box", self.rig, "upper")
        box.location, box.scale = (35, 0, 0), (50, -50, 70)
        merged = self.assert_levels_follow([self.tube, box]).results[2].object
        self.scene.frame_set(3)
        shown = merged.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        on_tube = [face for face in shown.polygons if face.center.xy.length < 11]
        outward = [face.normal.xy.dot(face.center.xy) > 0 for face in on_tube]
        self.assertGreater(sum(outward), 0.9 * len(outward))
        self.export()
        self.assert_posed_alike(self.folder / "Tube__1_.glb", "Bend", 0, [self.tube, box])

    def test_a_rigid_character_and_a_socket_that_does_not_deform(self):
        bpy.data.objects.remove(self.tube)
        originals = [add_box("Base", self.rig, "lower"), add_box("Gun", self.rig, "tip")]
        for box in originals:
            box.modifiers.new("Smooth", "SUBSURF").levels = 3
            box.data = bpy.data.meshes.new_from_object(
                box.evaluated_get(bpy.context.evaluated_depsgraph_get())
            )
            box.modifiers.clear()
        self.rig.data.bones["tip"].use_deform = False
        add_bend("Aim", "tip")
        select(self.rig)
        bpy.ops.muster.pick()
        self.assert_levels_follow(originals)
        self.assertIn("'tip' has Deform off", self.notices)

    def test_a_mesh_on_vertices_is_fixed_to_their_bone_with_a_notice(self):
        self.ask_for()
        self.tube.parent = None
        button, badge = add_box("Button", None, ""), add_box("Badge", None, "")
        for box, kind in ((button, "VERTEX"), (badge, "VERTEX_3")):
            box.parent, box.parent_type, box.parent_vertices = self.tube, kind, (200, 201, 188)
        self.bend_fully()
        self.export()
        for name in ("Button", "Badge"):
            self.assertRegex(self.notices, f"'{name}' hangs from vertices[^;]*'upper'")
        self.assert_posed_alike(self.folder / "Tube__1_.glb", "Bend", 8 / 24, [badge])

    def test_hidden_meshes_stay_out_and_hidden_until_ticked(self):
        self.ask_for()
        worn, spare, _ = (add_box(name, self.rig, "upper") for name in ("Worn", "Spare", "Unwanted"))
        spare.hide_viewport, spare.location.x = True, -0.7
        self.rig.pose.bones["tip"].custom_shape = add_box("Widget", self.rig, "tip")
        add_object("Hair", bpy.data.curves.new("Hair", "CURVE")).parent = self.rig
        bpy.ops.muster.toggle_mesh(name="Unwanted")
        self.assertEqual(names(self.build().results[0]), ["Tube <1>_LOD0", "Worn_LOD0"])
        self.assertRegex(self.notices, "as hidden[^:]*: Spare Left out as not meshes[^:]*: Hair$")

        bpy.ops.muster.show(level=1)  # which hides Worn, and must not leave it out
        bpy.ops.muster.toggle_mesh(name="Spare")
        self.bend_fully()  # Blender does not move what is disabled
        self.assertEqual(names(self.build().results[0]), ["Tube <1>_LOD0", "Worn_LOD0", "Spare_LOD0"])
        self.assertTrue(worn.hide_get() and bpy.data.objects["Worn_LOD1"].visible_get())
        bpy.ops.muster.show(level=-1)
        self.assertTrue(worn.visible_get() and not spare.visible_get())
        self.export()
        spare.hide_viewport = False
        self.assert_posed_alike(self.folder / "Tube__1_.glb", "Bend", 8 / 24, [worn, spare])

    def test_a_level_or_the_armature_picks_the_same_character(self):
        self.ask_for()
        add_box("Box", self.rig, "upper")
        self.build()
        bpy.ops.muster.show(level=0)
        for picked in (bpy.data.objects["Box_LOD0"], self.rig):
            self.settings.source = None
            select(picked)
            bpy.ops.muster.pick()
            self.assertEqual(self.settings.source, self.tube)

    def test_odd_names(self):
        self.ask_for()
        self.tube.name, self.rig.name = '-"騎士"/../a,b@1', "upper"
        odd = [add_box(name, self.rig, "upper") for name in ("tip", "Box_LOD0", "Box_LOD1", "x" * 63)]
        self.assertEqual(len(self.build().results[0].objects()), 5)
        self.assertIn("'Box_LOD1' is taken as a part", self.notices)
        self.bend_fully()
        self.assertLess(self.distance_mm(0, [self.tube, *odd]), 0.05)
        self.settings.export_name = "../騎士 1"
        self.export()
        self.assert_posed_alike(self.folder / "___騎士_1.glb", "Bend", 8 / 24, [self.tube, *odd])

    def test_actions_in_the_nla_and_on_shape_keys_are_played(self):
        self.ask_for()
        track = self.rig.animation_data_create().nla_tracks.new()
        track.strips.new("Strip", 40, add_bend("Stashed", "lower"))
        track.mute = True
        play(self.rig, self.bend)
        swell = self.tube.data.shape_keys.key_blocks["Swell"]
        for swell.value, frame in ((0, 1), (1, 5)):
            swell.keyframe_insert("value", frame=frame)
        swelling = self.tube.data.shape_keys.animation_data.action.name
        clips = {clip["clip"] for clip in self.export()["levels"][1]["clips"]}
        self.assertEqual(clips, {"Bend", "Stashed", swelling})
        self.rig.animation_data.action = None
        self.scene.frame_set(5)
        self.assert_posed_alike(self.folder / "Tube__1_.glb", swelling, 4 / 24, [self.tube])

    def test_what_cannot_be_built_says_why(self):
        select(self.tube)
        bpy.ops.object.mode_set(mode="EDIT")
        self.assertRaisesRegex(RuntimeError, "Leave Edit Mode", bpy.ops.muster.build)
        bpy.ops.object.mode_set(mode="OBJECT")
        self.assertRaisesRegex(RuntimeError, "needs a saved file", bpy.ops.muster.export, directory="//out")
        old = add_box("Old", self.rig, "")
        old.parent_type = "ARMATURE"
        self.assertRaisesRegex(RuntimeError, "'Old' is skinned by its parent type", bpy.ops.muster.build)
        self.scene.collection.objects.unlink(self.tube)  # as Delete does to an object that has other users
        self.assertRaisesRegex(RuntimeError, "pick it", bpy.ops.muster.build)
        self.assertFalse(self.settings.builds)
