"""The rest pose and the clips, which must not depend on the playhead or on each other."""
import bpy
import numpy as np

from .support import Case, add_object, curves_of, play, posed, select, snapshot, tube_mesh


def add_curve(action, path, first, last, index=0):
    curve = curves_of(action).new(path, index=index)
    curve.keyframe_points.insert(1, first)
    curve.keyframe_points.insert(11, last)
    return action


def key_shape(block, name):
    """From nothing to all, as its mesh's new active action."""
    if block.id_data.animation_data:
        block.id_data.animation_data.action = None
    for block.value, frame in ((0, 1), (1, 11)):
        block.keyframe_insert("value", frame=frame)
    block.id_data.animation_data.action.name = name


def channels(glb, path):
    """The first channel of that kind in each clip that has one."""
    return {
        clip["name"]: glb.array(clip["samplers"][channel["sampler"]]["output"])
        for clip in glb.json["animations"]
        for channel in reversed(clip["channels"])
        if channel["target"]["path"] == path
    }


class Motion(Case):
    def setUp(self):
        super().setUp()
        self.swell = self.tube.data.shape_keys.key_blocks["Swell"]
        self.ask_for()

    def add_shape(self, name, value=0):
        block = self.tube.shape_key_add(name=name, from_mix=False)
        block.value = value
        block.data[0].co.y += 0.1
        return block

    def exported_at_either_end(self):
        files = []
        for frame in (1, 11):
            self.scene.frame_set(frame)
            before = snapshot([self.rig, self.tube])
            files.append(self.exported_glb())
            self.assertEqual(snapshot([self.rig, self.tube]), before)
        self.assertEqual(files[0].json, files[1].json)
        self.assertTrue(files[0].binary == files[1].binary)
        return files[1]

    def test_a_shape_key_that_one_clip_keys_is_at_rest_in_the_others(self):
        key_shape(self.add_shape("Blink"), "Blinking")
        key_shape(self.swell, "Swelling")
        self.add_shape("Stout", 0.5)
        glb = self.exported_at_either_end()
        self.assertEqual(glb.json["meshes"][0]["weights"], [0, 0, 0.5])
        ends = {name: values[-3:, 0].tolist() for name, values in channels(glb, "weights").items()}
        self.assertEqual(ends, {"Blinking": [0, 1, 0.5], "Swelling": [1, 0, 0.5]})

    def test_driven_shape_keys_rest_and_play_with_what_drives_them(self):
        self.rig.pose.bones["tip"]["smile"] = 0.0
        smile, turn = 'pose.bones["tip"]["smile"]', 'pose.bones["upper"].rotation_quaternion[1]'
        for block, path in ((self.swell, turn), (self.add_shape("Smile"), smile)):
            driver = block.driver_add("value").driver
            driver.type = "SUM"
            target = driver.variables.new().targets[0]
            target.id, target.data_path = self.rig, path
        add_curve(self.bend, smile, 0, 1)
        add_curve(bpy.data.actions.new("Shift"), 'pose.bones["lower"].location', 0, 1)
        play(self.rig, self.bend)
        glb = self.exported_at_either_end()
        self.assertFalse(any(glb.json["meshes"][0].get("weights", [])))
        self.assertEqual(list(channels(glb, "weights")), ["Bend"])
        np.testing.assert_allclose(channels(glb, "weights")["Bend"][-2:, 0], (0.8, 1), atol=1e-5)

    def test_root_motion_rests_where_it_starts(self):
        slide = add_curve(bpy.data.actions.new("Slide"), "location", 0, 5)
        play(self.rig, add_curve(slide, "scale", 0.5, 0.5))  # as from FBX, which keys every channel
        fall = add_curve(bpy.data.actions.new("Fall"), "location", 3, 0)
        track = self.rig.animation_data.nla_tracks.new()
        track.strips.new("Fall", 40, fall)
        track.mute = True
        glb = self.exported_at_either_end()
        np.testing.assert_allclose(glb.json["nodes"][0]["translation"], (0, 0, -2), atol=1e-6)
        np.testing.assert_allclose(glb.json["nodes"][0]["scale"], (0.5, 0.5, 0.5), atol=1e-6)
        self.assertEqual(set(channels(glb, "translation")), {"Fall", "Slide"})
        self.assert_posed_alike(self.folder / "Tube__1_.glb", "Slide", 10 / 24, [self.tube])

    def test_a_target_with_its_own_action_plays_beside_the_armatures(self):
        target = add_object("Target", None)
        target.location = (1, 2, 2)
        play(target, add_curve(bpy.data.actions.new("Reach"), "location", 1, 2))
        self.rig.pose.bones["lower"].constraints.new("DAMPED_TRACK").target = target
        play(self.rig, self.bend)
        self.exported_at_either_end()
        self.assert_posed_alike(self.folder / "Tube__1_.glb", "Bend", 8 / 24, [self.tube])

    def test_modifiers_are_applied_to_the_mesh_at_rest(self):
        self.tube.modifiers.clear()
        self.tube.modifiers.new("Mirror", "MIRROR").mirror_object = self.rig
        hook = self.tube.modifiers.new("Hook", "HOOK")
        bpy.context.view_layer.update()
        hook.object, hook.subtarget, hook.vertex_group = self.rig, "upper", "mask"
        hook.matrix_inverse.translation.x += 0.1
        self.tube.modifiers.new("Armature", "ARMATURE").object = self.rig
        at_rest = [self.tube.matrix_world.inverted() @ point for point in posed(self.tube)]
        key_shape(self.swell, "Swelling")
        add_curve(self.bend, "location", 1, 5)
        self.bend_fully()
        first = self.build().results[0].object
        np.testing.assert_allclose([vertex.co for vertex in first.data.vertices], at_rest, atol=1e-5)

    def test_a_garment_is_wrapped_where_root_motion_shows_the_body(self):
        play(self.rig, add_curve(bpy.data.actions.new("Slide"), "location", 0, 5))
        self.scene.frame_set(11)
        coat = add_object("Coat", tube_mesh(radius=0.22))
        coat.matrix_world = self.tube.matrix_world
        select(coat)
        bpy.ops.muster.wrap()
        self.scene.frame_set(1)
        gaps = np.subtract(posed(bpy.data.objects["Coat fitted"]), posed(self.tube))
        self.assertLess(np.abs(gaps).max(), 0.011)

    def test_shear_is_named_where_it_reaches_a_mesh(self):
        add_curve(self.bend, 'pose.bones["lower"].scale', 1, 1.5, index=1)
        self.export()
        self.assertEqual(self.notices, "")
        bones = self.rig.data.bones
        bones["upper"].inherit_scale = "NONE"
        add_curve(self.bend, 'pose.bones["upper"].scale', 1, 1.5, index=1)
        add_curve(self.bend, 'pose.bones["tip"].rotation_quaternion', 0, 0.5, index=1)
        bones["tip"].inherit_scale, bones["tip"].use_deform = "NONE", False
        self.export()
        self.assertRegex(self.notices, "Bones shear.*Inherit Scale[^:]*: upper$")

    def test_a_modifier_that_follows_nothing_gives_the_same_mesh(self):
        self.tube.shape_key_clear()
        self.tube.modifiers.clear()
        self.tube.modifiers.new("Array", "ARRAY")
        self.tube.modifiers.new("Armature", "ARMATURE").object = self.rig
        play(self.rig, add_curve(self.bend, "location", 1, 5))
        self.exported_at_either_end()
        self.assert_posed_alike(self.folder / "Tube__1_.glb", "Bend", 10 / 24, [self.tube])
