"""Materials on their way out, and baked ones on their way back."""
import bpy
import numpy as np

from .support import Case, add_texture, module, shader_of

RED, BLUE = (1, 0, 0, 1), (0, 0, 1, 1)


def pixels_of(image):
    return np.reshape(image.pixels[:], (image.size[1], image.size[0], 4))


def linked_image(socket):
    return socket.links[0].from_node.image


class Materials(Case):
    def setUp(self):
        super().setUp()
        self.cloth, self.steel = self.tube.data.materials
        self.ask_for()

    def exported(self, name):
        """A material of the export, and a function that gives a texture's pixels."""
        glb = self.exported_glb()

        def read(use):
            image = glb.json["images"][glb.json["textures"][use["index"]]["source"]]
            (self.folder / "image.png").write_bytes(glb.view(image["bufferView"]))
            return pixels_of(bpy.data.images.load(str(self.folder / "image.png")))

        return next(each for each in glb.json["materials"] if each["name"] == name), read

    def test_a_baked_level_has_the_colours_in_their_places_after_saving(self):
        add_texture(self.cloth, "Base Color", np.tile(RED, (4, 4, 1)))
        shader_of(self.steel).inputs["Base Color"].default_value = BLUE
        unused = self.tube.data.color_attributes.new("Mask", "FLOAT_COLOR", "POINT")
        unused.data.foreach_set("color", np.tile((0, 1, 0, 1), len(unused.data)))
        self.ask_for({"size": "TRIANGLES", "triangles": 200, "form": "MERGE"})
        self.build()
        self.addCleanup(bpy.ops.wm.read_homefile, use_empty=True)
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "saved.blend"))
        bpy.ops.wm.revert_mainfile()
        mesh = bpy.data.objects["Tube <1>_LOD1"].data
        pixels = pixels_of(linked_image(shader_of(mesh.materials[0]).inputs["Base Color"]))
        clear = [face for face in mesh.polygons if abs(face.center.z - 1.5) > 0.25]
        self.assertGreater(len(clear), 50)
        for face in clear:
            uv = np.mean([mesh.uv_layers[0].data[corner].uv for corner in face.loop_indices], axis=0)
            colour = pixels[int(uv[1] * pixels.shape[0]), int(uv[0] * pixels.shape[1])]
            np.testing.assert_allclose(colour[:3], (RED if face.center.z < 1.5 else BLUE)[:3], atol=0.1)
        bpy.context.scene.muster.builds[0].show(1, bpy.context.view_layer)
        bpy.data.objects["Tube <1>"].data.shape_keys.key_blocks["Swell"].value = 0.5
        bpy.context.view_layer.update()
        self.assertAlmostEqual(mesh.shape_keys.key_blocks["Swell"].value, 0.5, 5)

    def test_a_baked_level_keeps_cut_outs_glow_and_metal(self):
        add_texture(self.cloth, "Base Color", np.tile(RED, (2, 2, 1)))
        holes = add_texture(self.cloth, "Alpha", [[(1, 1, 1, 1)], [(0, 0, 0, 1)]])
        holes.interpolation = "Closest"
        self.cloth.blend_method = "CLIP"
        steel = shader_of(self.steel)
        module("shader_nodes").emission_of(steel).default_value = BLUE
        steel.inputs["Emission Strength"].default_value = steel.inputs["Metallic"].default_value = 1
        self.ask_for({"size": "TRIANGLES", "triangles": 200, "form": "MERGE"})
        baked = shader_of(self.build().results[1].baked_material)
        alpha = pixels_of(linked_image(baked.inputs["Base Color"]))[..., 3]
        self.assertTrue(baked.inputs["Alpha"].links and alpha.min() == 0 and alpha.max() == 1)
        glow = pixels_of(linked_image(module("shader_nodes").emission_of(baked)))
        np.testing.assert_allclose(glow.max(axis=(0, 1)), BLUE, atol=0.02)
        self.assertEqual(baked.inputs["Metallic"].links[0].from_socket.name, "Blue")

    def test_separate_and_unsaved_images_are_packed_as_gltf_has_them(self):
        colours = add_texture(self.cloth, "Base Color", [[RED, BLUE]])
        colours.image.filepath_raw, colours.image.file_format = str(self.folder / "colours.tif"), "TIFF"
        colours.image.save()
        add_texture(self.cloth, "Alpha", [[(1, 1, 1, 0.2), (1, 1, 1, 0.8)]], "Alpha")
        add_texture(self.cloth, "Roughness", [[(0.2, 0.2, 0.2, 1), (0.6, 0.6, 0.6, 1)]])
        add_texture(self.cloth, "Metallic", [[(0.4, 0.4, 0.4, 1)]])
        self.cloth.blend_method = "BLEND"
        heights = add_texture(self.cloth, "Normal", [[RED]])
        bump = self.cloth.node_tree.nodes.new("ShaderNodeBump")
        self.cloth.node_tree.links.new(heights.outputs[0], bump.inputs["Height"])
        self.cloth.node_tree.links.new(bump.outputs[0], shader_of(self.cloth).inputs["Normal"])
        images = bpy.data.images.keys()
        material, read = self.exported("Cloth")
        self.assertEqual(bpy.data.images.keys(), images)
        surface = material["pbrMetallicRoughness"]
        base, finish = read(surface["baseColorTexture"]), read(surface["metallicRoughnessTexture"])
        np.testing.assert_allclose(base, [[(1, 0, 0, 0.2), (0, 0, 1, 0.8)]], atol=0.01)
        np.testing.assert_allclose(finish[0, :, 1:3], [(0.2, 0.4), (0.6, 0.4)], atol=0.01)
        self.assertEqual(material["alphaMode"], "BLEND")
        self.assertNotIn("normalTexture", material)
        self.assertIn("'Cloth' has nodes", self.notices)

    def test_a_scaled_roughness_map_keeps_its_factor_and_an_inverted_one_is_named(self):
        for material, operation in ((self.cloth, "MULTIPLY"), (self.steel, "SUBTRACT")):
            texture = add_texture(material, "Roughness", [[RED]])
            math = material.node_tree.nodes.new("ShaderNodeMath")
            math.operation, math.inputs[0].default_value = operation, 0.25
            material.node_tree.links.new(texture.outputs[0], math.inputs[1])
            material.node_tree.links.new(math.outputs[0], shader_of(material).inputs["Roughness"])
        self.assertEqual(self.exported("Cloth")[0]["pbrMetallicRoughness"]["roughnessFactor"], 0.25)
        self.assertIn("'Steel' has nodes", self.notices)
        self.assertNotIn("'Cloth'", self.notices)

    def test_what_gltf_cannot_hold_is_named(self):
        texture = add_texture(self.cloth, "Base Color", [[RED]])
        nodes, links = self.cloth.node_tree.nodes, self.cloth.node_tree.links
        toon = nodes.new("ShaderNodeBsdfDiffuse")
        links.new(texture.outputs[0], toon.inputs["Color"])
        links.new(toon.outputs[0], nodes["Material Output"].inputs["Surface"])
        lost = add_texture(self.steel, "Base Color", [[RED]]).image
        lost.source, lost.filepath = "FILE", "/absent/steel.png"
        material, read = self.exported("Cloth")
        np.testing.assert_allclose(read(material["pbrMetallicRoughness"]["baseColorTexture"]), [[RED]])
        self.assertIn("'Cloth' has nodes", self.notices)
        self.assertIn(f"'{lost.name}' has no file", self.notices)
