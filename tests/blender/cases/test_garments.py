"""Wrapping a selected garment."""
import bpy
import numpy as np
from mathutils import Matrix

from .support import Case, add_object, posed, select, surface_of, tube_mesh


class Garments(Case):
    def gaps_mm(self, garment):
        body = surface_of([self.tube])
        return 1000 * np.array([body.find_nearest(point)[3] for point in posed(garment)])

    def test_a_sleeve_follows_bones_and_shape_keys_and_joins_the_character(self):
        bpy.context.view_layer.update()
        own_space = Matrix.Rotation(1, 4, "X") @ Matrix.Scale(0.1, 4)
        sleeve = add_object("Sleeve", tube_mesh(radius=0.22))
        sleeve.data.transform(own_space.inverted())
        sleeve.matrix_world = self.tube.matrix_world @ own_space
        modelled = posed(sleeve)
        self.assertRaisesRegex(RuntimeError, "no Armature modifier", bpy.ops.muster.wrap)
        self.bend_fully()
        for _ in range(2):  # the second replaces the first
            sleeve.hide_set(False)
            select(sleeve)
            self.assertEqual(bpy.ops.muster.wrap(), {"FINISHED"})
        self.assertEqual(bpy.data.objects.keys(), ["Rig", "Sleeve", "Sleeve fitted", "Tube <1>"])
        self.assertTrue(sleeve.hide_get() and not sleeve.vertex_groups and not sleeve.modifiers)

        fitted = bpy.data.objects["Sleeve fitted"]
        self.assertEqual({len(face.vertices) for face in fitted.data.polygons}, {4})
        self.assertLess(self.gaps_mm(fitted).max(), 15)  # modelled 10 mm out
        self.scene.frame_set(3)
        np.testing.assert_allclose(posed(fitted), modelled, atol=1e-5)
        self.tube.data.shape_keys.key_blocks["Swell"].value = 1  # which moves the body by 50 mm
        self.assertLess(self.gaps_mm(fitted).max(), 20)

        self.ask_for()
        parts = self.build().results[1].objects()
        self.assertEqual([each.name for each in parts], ["Tube <1>_LOD1", "Sleeve fitted_LOD1"])

    def test_wrapping_again_keeps_a_build_that_started_from_the_fitted_copy(self):
        coat = add_object("Coat", tube_mesh(radius=0.22))
        coat.parent, coat.location = self.rig, self.tube.location
        select(coat)
        bpy.ops.muster.wrap()
        select(bpy.data.objects["Coat fitted"])
        bpy.ops.muster.pick()
        self.ask_for()
        self.build()
        names = set(bpy.data.objects.keys())
        coat.hide_set(False)
        select(coat)
        bpy.ops.muster.wrap()
        fitted = bpy.data.objects["Coat fitted"]
        self.assertTrue(fitted.visible_get())
        self.assertEqual(self.settings.source, fitted)
        self.assertEqual([build.source for build in self.settings.builds], [fitted])
        driver = bpy.data.objects["Coat fitted_LOD1"].data.shape_keys.animation_data.drivers[0].driver
        self.assertEqual(driver.variables[0].targets[0].id, fitted.data.shape_keys)
        self.build()
        self.assertEqual(set(bpy.data.objects.keys()), names)
