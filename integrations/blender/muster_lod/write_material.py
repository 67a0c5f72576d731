"""A Blender material as a glTF one: as much of it as a baked level or an engine needs."""
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Material, Mesh, Node, NodeSocket

from . import shader_nodes as nodes
from .glb import Glb
from .write_image import PNG, Channel, encode

EMISSIVE_STRENGTH = "KHR_materials_emissive_strength"
REPEAT, CLAMP, MIRROR, NEAREST, LINEAR = 10497, 33071, 33648, 9728, 9729
WRAPS = {"REPEAT": REPEAT, "MIRROR": MIRROR}
CUTTING_OPERATIONS = {"ROUND", "GREATER_THAN", "LESS_THAN"}


def uv_index(texture: Node, mesh: Mesh) -> int:
    chosen = nodes.first_behind(texture.inputs["Vector"], "UVMAP")
    index = mesh.uv_layers.find(chosen.uv_map) if chosen else -1
    rendered = next((i for i, layer in enumerate(mesh.uv_layers) if layer.active_render), 0)
    return index if index >= 0 else rendered


def alpha_mode(material: Material, alpha: NodeSocket) -> dict[str, Any]:
    method = material.blend_method if bpy.app.version < (4, 2) else None
    if method == "OPAQUE" or not (alpha.links or alpha.default_value < 1):
        return {}
    if method == "CLIP":
        return {"alphaMode": "MASK", "alphaCutoff": material.alpha_threshold}
    for step in nodes.nodes_behind(alpha):
        if step.type == "MATH" and step.operation in CUTTING_OPERATIONS:
            cutoff = 0.5 if step.operation == "ROUND" else step.inputs[1].default_value
            return {"alphaMode": "MASK", "alphaCutoff": cutoff}
    return {"alphaMode": "BLEND"}


def fits_gltf(shader: Node) -> bool:
    colours = shader.inputs["Base Color"], nodes.emission_of(shader)
    values = shader.inputs["Roughness"], shader.inputs["Metallic"]
    if nodes.first_behind(shader.inputs["Normal"], "BUMP"):
        return False
    return all(map(nodes.is_plain_product, colours)) and all(map(nodes.is_plain_value, values))


class MaterialWriter:
    """Each glTF material's extras have its index in `written`."""

    def __init__(self, glb: Glb, notices: list[str]) -> None:
        self.glb, self.notices = glb, notices
        self.written: list[Material | None] = []
        self.elements: list[dict[str, Any]] = []
        self.images: dict[tuple[Channel, ...], int] = {}

    def readable_texture(self, socket: NodeSocket | None, mesh: Mesh) -> Node | None:
        texture = nodes.texture_behind(socket) if socket and mesh.uv_layers else None
        if texture and (texture.image.source == "TILED" or not texture.image.size[0]):
            fault = "has UDIM tiles" if texture.image.source == "TILED" else "has no file"
            self.notices.append(f"Image '{texture.image.name}' {fault}, so baked levels and exports lack it")
            return None
        return texture

    def add_once(self, kind: str, element: dict[str, Any]) -> int:
        earlier = self.glb.json.get(kind, [])
        return earlier.index(element) if element in earlier else self.glb.add(kind, element)

    def add_image(self, name: str, channels: list[Channel]) -> int:
        if tuple(channels) not in self.images:
            data = encode(channels)
            kind = "image/png" if data.startswith(PNG) else "image/jpeg"
            element = {"name": Path(name).stem, "bufferView": self.glb.add_bytes(data), "mimeType": kind}
            self.images[tuple(channels)] = self.glb.add("images", element)
        return self.images[tuple(channels)]

    def texture(self, key: str, mesh: Mesh, rgb: NodeSocket | None, **values: NodeSocket) -> dict[str, Any]:
        """The member of that key, or nothing. `values` fill single channels, by the letters of "rgba"."""
        textures = [self.readable_texture(rgb, mesh)] * 3 + [None]
        channels: list[Channel] = [each and (each.image, index) for index, each in enumerate(textures)]
        for letter, socket in values.items():
            if texture := self.readable_texture(socket, mesh):
                index = "rgba".index(letter)
                textures[index], channels[index] = texture, (texture.image, nodes.channel_behind(socket))
        first = next(filter(None, textures), None)
        if not first:
            return {}
        wrap = WRAPS.get(first.extension, CLAMP)
        sampler = {"wrapS": wrap, "wrapT": wrap, "magFilter": LINEAR}
        if first.interpolation == "Closest":
            sampler["magFilter"] = NEAREST
        image = self.add_image(first.image.name, channels)
        index = self.add_once("textures", {"source": image, "sampler": self.add_once("samplers", sampler)})
        return {key: {"index": index, "texCoord": uv_index(first, mesh)}}

    def factor(self, socket: NodeSocket, mesh: Mesh) -> float:
        value = nodes.texture_factor(socket) if self.readable_texture(socket, mesh) else socket.default_value
        return min(max(value, 0), 1)

    def emission(self, shader: Node, mesh: Mesh) -> dict[str, Any]:
        socket, strength = nodes.emission_of(shader), shader.inputs["Emission Strength"].default_value
        factor = [min(strength, 1) * value for value in nodes.colour_factor(socket)]
        if max(factor) <= 0:
            return {}
        emission: dict[str, Any] = {"emissiveFactor": factor, **self.texture("emissiveTexture", mesh, socket)}
        if strength > 1:
            self.glb.json["extensionsUsed"] = [EMISSIVE_STRENGTH]
            emission["extensions"] = {EMISSIVE_STRENGTH: {"emissiveStrength": strength}}
        return emission

    def describe_principled(self, material: Material, shader: Node, mesh: Mesh) -> dict[str, Any]:
        base, alpha, roughness, metallic = (
            shader.inputs[name] for name in ("Base Color", "Alpha", "Roughness", "Metallic")
        )
        mode = alpha_mode(material, alpha)
        normal_map = nodes.first_behind(shader.inputs["Normal"], "NORMAL_MAP")
        return {
            "pbrMetallicRoughness": {
                "baseColorFactor": [*nodes.colour_factor(base), self.factor(alpha, mesh) if mode else 1],
                "roughnessFactor": self.factor(roughness, mesh),
                "metallicFactor": self.factor(metallic, mesh),
                **self.texture("baseColorTexture", mesh, base, **({"a": alpha} if mode else {})),
                **self.texture("metallicRoughnessTexture", mesh, None, g=roughness, b=metallic),
            },
            **self.texture("normalTexture", mesh, normal_map and normal_map.inputs["Color"]),
            **self.emission(shader, mesh),
            **mode,
        }

    def describe(self, material: Material | None, mesh: Mesh) -> dict[str, Any]:
        base, shader = nodes.base_colour_of(material), nodes.shader_of(material)
        if not material or not base:
            colour = list(material.diffuse_color) if material else [1, 1, 1, 1]
            return {"pbrMetallicRoughness": {"metallicFactor": 0, "baseColorFactor": colour}}
        if not shader or not fits_gltf(shader):
            self.notices.append(
                f"'{material.name}' has nodes that baked levels and exports lack; bake them to images on a "
                "Principled BSDF"
            )
        if shader:
            return self.describe_principled(material, shader, mesh)
        surface = {"metallicFactor": 0, "baseColorFactor": [*nodes.colour_factor(base), 1]}
        return {"pbrMetallicRoughness": {**surface, **self.texture("baseColorTexture", mesh, base)}}

    def add(self, material: Material | None, mesh: Mesh) -> int:
        """Meshes share a material, unless its UV map has another place in one."""
        element = {
            "name": material.name if material else "",
            "doubleSided": not (material and material.use_backface_culling),
            **self.describe(material, mesh),
        }
        if element not in self.elements:
            self.glb.add("materials", {**element, "extras": {"index": len(self.written)}})
            self.elements.append(element)
            self.written.append(material)
        return self.elements.index(element)
