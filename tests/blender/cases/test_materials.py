"""Materials on their way out, and baked ones on their way back."""
import subprocess

import bpy
import numpy as np

from .support import PROGRAM, Case, add_texture, module, shader_of

RED, BLUE = (1, 0, 0, 1), (0, 0, 1, 1)
HOLED = [[(1, 0, 0, 0.2), (0, 0, 1, 1)]]


def pixels_of(image):
    return np.reshape(image.pixels[:], (image.size[1], image.size[0], 4))


def linked_image(socket):
    return socket.links[0].from_node.image


def add_node(material, kind, *inputs, to=None, **settings):
    """Each input is an output to link, a value, or None to leave it. Returns its first output."""
    tree = shader_of(material).id_data
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in settings.items():
        setattr(node, name, value)
    for socket, given in zip(node.inputs, inputs):
        if isinstance(given, bpy.types.NodeSocket):
            tree.links.new(given, socket)
        elif given is not None:
            socket.default_value = given
    if to:
        owner = tree.nodes["Material Output"] if to == "Surface" else shader_of(material)
        tree.links.new(node.outputs[0], owner.inputs[to])
    return node.outputs[0]


def add_colours(mesh, name, colour):
    layer = mesh.color_attributes.new(name, "FLOAT_COLOR", "POINT")
    layer.data.foreach_set("color", np.tile(colour, len(layer.data)))


def colours_in(glb):
    """Of each primitive of the first mesh, the first vertex in each set."""
    return [
        [glb.array(index)[0].round(2).tolist() for name, index in sorted(each.items()) if "COLOR" in name]
        for each in (primitive["attributes"] for primitive in glb.json["meshes"][0]["primitives"])
    ]


class Materials(Case):
    def setUp(self):
        super().setUp()
        self.cloth, self.steel = self.tube.data.materials
        self.ask_for()

    def exported(self, name):
        """A material of the export, and a function that gives a texture's pixels."""
        return self.material_in(self.exported_glb(), name)

    def written(self, material):
        """The same as Muster gets it, which is quicker. It must need no notice."""
        glb, notices = module("glb").Glb(), []
        module("write_material").MaterialWriter(glb, notices).add(material, self.tube.data)
        self.assertEqual(notices, [])
        return self.material_in(glb, material.name)

    def material_in(self, glb, name):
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

    def test_a_roughness_map_in_srgb_is_named(self):
        add_texture(self.cloth, "Roughness", [[RED]]).image.colorspace_settings.name = "sRGB"
        add_texture(self.steel, "Metallic", [[RED]])
        self.exported("Cloth")
        self.assertIn("'Roughness' holds numbers", self.notices)
        self.assertNotIn("'Metallic'", self.notices)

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

    def test_only_the_vertex_colours_that_a_material_uses_tint_it(self):
        mask, paint = [0, 0, 0, 0], [1, 0, 0, 0.5]
        add_colours(self.tube.data, "WindMask", mask)
        add_colours(self.tube.data, "Paint", paint)
        add_node(self.steel, "VertexColor", layer_name="Paint", to="Base Color")
        shader_of(self.steel).inputs["Alpha"].default_value, self.steel.blend_method = 0.9, "BLEND"
        self.assertEqual(colours_in(self.exported_glb()), [[[1] * 4, mask, paint], [list(RED), mask, paint]])
        self.assertEqual(self.notices, "")

    def test_fbx_keeps_the_order_of_vertex_colours_or_says_why_not(self):
        add_colours(self.tube.data, "WindMask", BLUE)
        self.export("UNITY")
        words = [PROGRAM, "convert", self.folder / "Tube__1_.fbx", "-o", self.folder / "back.glb"]
        subprocess.run(words, check=True, capture_output=True)
        self.assertEqual(colours_in(module("glb").Glb.load(self.folder / "back.glb"))[0], [list(BLUE)])
        self.assertNotIn("WindMask", self.notices)
        self.ask_for({"size": "TRIANGLES", "triangles": 200, "form": "MERGE"})
        self.export("UNITY")
        self.assertIn("'WindMask' as its second vertex colours", self.notices)

    def test_a_mix_with_transparency_and_an_inverted_alpha_are_followed(self):
        ways = {"mix": (0.2, 1), "swapped mix": (0.8, 0), "invert": (0.8, 0), "muted invert": (0.2, 1)}
        for way, expected in ways.items():
            with self.subTest(way):
                hair = bpy.data.materials.new(way)
                hair.blend_method = "BLEND"
                alpha = add_texture(hair, "Base Color", HOLED).outputs["Alpha"]
                shaders = [add_node(hair, "BsdfTransparent"), shader_of(hair).outputs[0]]
                if "invert" in way:
                    add_node(hair, "Invert", 1, alpha, to="Alpha", mute="muted" in way)
                else:
                    add_node(hair, "MixShader", alpha, *shaders[:: 1 if way == "mix" else -1], to="Surface")
                material, read = self.written(hair)
                self.assertEqual(material["alphaMode"], "BLEND")
                pixels = read(material["pbrMetallicRoughness"]["baseColorTexture"])
                np.testing.assert_allclose(pixels[0, :, 3], expected, atol=0.01)

    def test_a_normal_map_keeps_its_strength_and_the_rest_is_named(self):
        images = [add_texture(each, "Normal", [[BLUE]]) for each in (self.cloth, self.steel)]
        add_node(self.cloth, "NormalMap", 0.25, images[0].outputs[0], to="Normal")
        add_node(self.steel, "NormalMap", 1, images[1].outputs[0], to="Normal", space="OBJECT")
        self.assertEqual(self.exported("Cloth")[0]["normalTexture"]["scale"], 0.25)
        self.assertRegex(self.notices, "^'Steel' has a normal map outside Tangent Space")
        tiled = add_node(self.cloth, "Mapping", add_node(self.cloth, "UVMap"), None, None, (20, 20, 20))
        self.cloth.node_tree.links.new(tiled, images[0].inputs["Vector"])
        self.assertNotIn("normalTexture", self.exported("Steel")[0])
        self.assertIn("'Cloth' has nodes for its Normal", self.notices)

    def test_glow_by_vertex_colours_and_other_lost_nodes_are_named(self):
        add_colours(self.tube.data, "Glow", (0, 0, 0, 1))
        shader = shader_of(self.cloth)
        emission = module("shader_nodes").emission_of(shader)
        add_node(self.cloth, "VertexColor", layer_name="Glow", to=emission.name)
        shader.inputs["Emission Strength"].default_value = 1
        shaders = shader_of(self.steel).outputs[0], add_node(self.steel, "BsdfDiffuse")
        add_node(self.steel, "MixShader", 0.5, *shaders, to="Surface")
        add_node(self.steel, "TexNoise", to="Alpha")
        self.steel.blend_method = "BLEND"
        self.assertNotIn("emissiveFactor", self.exported("Cloth")[0])
        for expected in ("'Cloth' glows by vertex", "'Steel' has nodes for its Surface", "for its Alpha"):
            self.assertIn(expected, self.notices)

    def test_clipped_and_unlit_materials_as_the_gltf_importer_makes_them(self):
        for material in (self.cloth, self.steel):
            image = add_texture(material, "Base Color", HOLED)
            faded = add_node(material, "Math", image.outputs["Alpha"], 0.75, operation="MULTIPLY")
            below = add_node(material, "Math", faded, 0.25, operation="LESS_THAN")
            alpha = add_node(material, "Math", 1, below, operation="SUBTRACT", to="Alpha")
            material.blend_method = "CLIP"
        clear = add_node(self.steel, "BsdfTransparent")
        glow = add_node(self.steel, "Emission", image.outputs[0])
        seen = add_node(self.steel, "MixShader", add_node(self.steel, "LightPath"), clear, glow)
        add_node(self.steel, "MixShader", alpha, clear, seen, to="Surface")
        for each, extensions in ((self.cloth, {}), (self.steel, {"KHR_materials_unlit": {}})):
            material, read = self.written(each)
            surface = material["pbrMetallicRoughness"]
            self.assertEqual((material["alphaMode"], material["alphaCutoff"]), ("MASK", 0.25))
            self.assertEqual(surface["baseColorFactor"][3], 0.75)
            self.assertEqual(material.get("extensions", {}), extensions)
            np.testing.assert_allclose(read(surface["baseColorTexture"]), HOLED, atol=0.01)

    def test_an_unlit_character_has_an_unlit_baked_level(self):
        for material in (self.cloth, self.steel):
            add_node(material, "Emission", RED, to="Surface")
        self.ask_for({"size": "TRIANGLES", "triangles": 200, "form": "MERGE"})
        baked = shader_of(self.build().results[1].baked_material)
        self.assertTrue(module("shader_nodes").emission_of(baked).links)
        self.assertFalse(baked.inputs["Base Color"].links)
