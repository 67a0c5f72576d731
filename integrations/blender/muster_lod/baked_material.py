"""A merged level's glTF material as a Blender one, with its images packed."""
from typing import Any

import bpy
from bpy.types import Material, Node

from .glb import Glb
from .shader_nodes import emission_of, shader_of
from .write_material import EMISSIVE_STRENGTH, UNLIT

COLUMN, ROW = 300, 300  # between nodes


class MaterialBuilder:
    def __init__(self, glb: Glb, name: str) -> None:
        self.glb = glb
        self.material = bpy.data.materials.new(name)
        if not self.material.node_tree:  # before Blender 5.0
            self.material.use_nodes = True
        self.tree = self.material.node_tree
        self.shader: Any = shader_of(self.material)
        self.rows = 0

    def node(self, kind: str, column: int) -> Node:
        node = self.tree.nodes.new(kind)
        x, y = self.shader.location
        node.location = x - COLUMN * column, y - ROW * (self.rows - 1)
        return node

    def texture(self, use: dict[str, Any], is_colour: bool) -> Node:
        stored = self.glb.json["images"][self.glb.json["textures"][use["index"]]["source"]]
        data = self.glb.view(stored["bufferView"])
        image = bpy.data.images.new(stored.get("name", self.material.name), 1, 1)
        image.pack(data=data, data_len=len(data))
        image.source = "FILE"
        image.colorspace_settings.is_data = not is_colour
        self.rows += 1
        node = self.node("ShaderNodeTexImage", 2)
        node.image, node.extension = image, "EXTEND"
        return node

    def set_alpha(self, element: dict[str, Any], colours: Node) -> None:
        mode, alpha = element.get("alphaMode", "OPAQUE"), colours.outputs["Alpha"]
        if mode == "OPAQUE":
            colours.image.alpha_mode = "NONE"
            return
        if mode == "MASK":
            cut = self.node("ShaderNodeMath", 1)
            cut.operation, cut.inputs[1].default_value = "GREATER_THAN", element.get("alphaCutoff", 0.5)
            self.tree.links.new(alpha, cut.inputs[0])
            alpha = cut.outputs[0]
        self.tree.links.new(alpha, self.shader.inputs["Alpha"])
        if bpy.app.version < (4, 2):
            self.material.blend_method = "HASHED"

    def set_finish(self, surface: dict[str, Any]) -> None:
        inputs = self.shader.inputs
        inputs["Metallic"].default_value = surface.get("metallicFactor", 1)
        inputs["Roughness"].default_value = surface.get("roughnessFactor", 1)
        if "metallicRoughnessTexture" in surface:
            finish = self.texture(surface["metallicRoughnessTexture"], False)
            channels = self.node("ShaderNodeSeparateColor", 1)
            self.tree.links.new(finish.outputs["Color"], channels.inputs[0])
            self.tree.links.new(channels.outputs["Green"], inputs["Roughness"])
            self.tree.links.new(channels.outputs["Blue"], inputs["Metallic"])

    def set_unlit(self, colours: Node) -> None:
        """It glows, and reflects nothing."""
        inputs = self.shader.inputs
        self.tree.links.new(colours.outputs["Color"], emission_of(self.shader))
        inputs["Emission Strength"].default_value, inputs["Base Color"].default_value = 1, (0, 0, 0, 1)
        inputs["Specular" if "Specular" in inputs else "Specular IOR Level"].default_value = 0

    def fill(self, element: dict[str, Any]) -> None:
        links, inputs, surface = self.tree.links, self.shader.inputs, element["pbrMetallicRoughness"]
        self.material.use_backface_culling = not element.get("doubleSided")
        colours = self.texture(surface["baseColorTexture"], True)
        if UNLIT in element.get("extensions", {}):
            self.set_unlit(colours)
        else:
            links.new(colours.outputs["Color"], inputs["Base Color"])
        self.tree.nodes.active = colours  # which solid shading shows
        self.set_alpha(element, colours)
        self.set_finish(surface)
        if "normalTexture" in element:
            normals = self.texture(element["normalTexture"], False)
            tilt = self.node("ShaderNodeNormalMap", 1)
            links.new(normals.outputs["Color"], tilt.inputs["Color"])
            links.new(tilt.outputs["Normal"], inputs["Normal"])
        if "emissiveTexture" in element:
            glow = self.texture(element["emissiveTexture"], True)
            links.new(glow.outputs["Color"], emission_of(self.shader))
            more = element.get("extensions", {}).get(EMISSIVE_STRENGTH, {}).get("emissiveStrength", 1)
            inputs["Emission Strength"].default_value = more * max(element["emissiveFactor"])


def make_baked_material(glb: Glb, element: dict[str, Any]) -> Material:
    builder = MaterialBuilder(glb, element["name"])
    builder.fill(element)
    return builder.material


def remove_if_unused(material: Material) -> None:
    if material.users == 0:
        images = {node.image for node in material.node_tree.nodes if node.type == "TEX_IMAGE"} - {None}
        bpy.data.materials.remove(material)
        bpy.data.batch_remove([image for image in images if image.users == 0])
