"""A Blender material as a glTF one: as much of it as a baked level or an engine needs."""
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Material, Mesh, Node, NodeSocket

from . import shader_nodes as nodes, shader_values as values
from .glb import Glb
from .shader_values import Value
from .surface import Surface, read_surface
from .write_image import PNG, Channel, encode

EMISSIVE_STRENGTH = "KHR_materials_emissive_strength"
UNLIT = "KHR_materials_unlit"
REPEAT, CLAMP, MIRROR, NEAREST, LINEAR = 10497, 33071, 33648, 9728, 9729
WRAPS = {"REPEAT": REPEAT, "MIRROR": MIRROR}


def uv_index(texture: Node, mesh: Mesh) -> int:
    chosen = nodes.first_behind(texture.inputs["Vector"], "UVMAP")
    index = mesh.uv_layers.find(chosen.uv_map) if chosen else -1
    rendered = next((i for i, layer in enumerate(mesh.uv_layers) if layer.active_render), 0)
    return index if index >= 0 else rendered


def alpha_mode(material: Material, alpha: Value) -> dict[str, Any]:
    if alpha.cutoff is not None:
        return {"alphaMode": "MASK", "alphaCutoff": max(alpha.cutoff, 0)}
    if alpha.is_plain() and alpha.factor >= 1:
        return {}
    if bpy.app.version < (4, 2) and material.blend_method == "CLIP":
        return {"alphaMode": "MASK", "alphaCutoff": material.alpha_threshold}
    return {"alphaMode": "BLEND"}


def fraction(value: Value) -> float:
    return min(max(value.factor, 0), 1)


def rgb_of(socket: NodeSocket, inverts_green: bool = False) -> list[Value]:
    texture = nodes.texture_behind(socket)
    return [Value(1, texture, channel, inverts_green and channel == 1) for channel in range(3)]


class MaterialWriter:
    """Each glTF material's extras have its index in `written`."""

    def __init__(self, glb: Glb, notices: list[str]) -> None:
        self.glb, self.notices = glb, notices
        self.written: list[Material | None] = []
        self.elements: list[dict[str, Any]] = []
        self.images: dict[tuple[Channel, ...], int] = {}
        self.name = ""  # of the material in hand

    def check(self, is_exact: bool, place: str) -> None:
        if not is_exact:
            self.notices.append(
                f"'{self.name}' has nodes for its {place} that baked levels and exports lack; bake them to "
                "images on a Principled BSDF"
            )

    def extension(self, name: str, members: dict[str, Any]) -> dict[str, Any]:
        self.glb.json["extensionsUsed"] = sorted({name, *self.glb.json.get("extensionsUsed", [])})
        return {"extensions": {name: members}}

    def readable_texture(self, value: Value, mesh: Mesh) -> Node | None:
        texture = value.texture if mesh.uv_layers else None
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

    def check_colour_spaces(self, key: str, channels: list[Channel]) -> None:
        """Blender makes an sRGB image linear wherever it goes, and glTF only where it is a colour."""
        numbers = channels[3:] if key in ("baseColorTexture", "emissiveTexture") else channels
        for image, channel, _ in filter(None, numbers):
            if channel < 3 and not image.colorspace_settings.is_data:
                self.notices.append(
                    f"Image '{image.name}' holds numbers, which baked levels and exports take as stored; set "
                    "its Color Space to Non-Color to see the same here"
                )

    def texture(self, key: str, mesh: Mesh, rgba: list[Value]) -> dict[str, Any]:
        """The member of that key, or nothing."""
        textures = [self.readable_texture(value, mesh) for value in rgba]
        channels: list[Channel] = [
            texture and (texture.image, value.channel, value.is_inverted)
            for texture, value in zip(textures, rgba)
        ]
        first = next(filter(None, textures), None)
        if not first:
            return {}
        self.check_colour_spaces(key, channels)
        if len({uv_index(texture, mesh) for texture in textures if texture}) > 1:
            self.notices.append(f"'{self.name}' has two UV maps for images packed as one; use one")
        wrap = WRAPS.get(first.extension, CLAMP)
        sampler = {"wrapS": wrap, "wrapT": wrap, "magFilter": LINEAR}
        if first.interpolation == "Closest":
            sampler["magFilter"] = NEAREST
        image = self.add_image(first.image.name, channels)
        index = self.add_once("textures", {"source": image, "sampler": self.add_once("samplers", sampler)})
        return {key: {"index": index, "texCoord": uv_index(first, mesh)}}

    def finish_value(self, socket: NodeSocket, mesh: Mesh) -> Value:
        value = values.read(socket)
        self.check(value.is_exact and not value.attribute and value.cutoff is None, socket.name)
        is_known = value.is_plain() or self.readable_texture(value, mesh)
        return value if is_known else Value(socket.default_value)

    def finish(self, shader: Node, mesh: Mesh) -> dict[str, Any]:
        roughness = self.finish_value(shader.inputs["Roughness"], mesh)
        metallic = self.finish_value(shader.inputs["Metallic"], mesh)
        return {
            "roughnessFactor": fraction(roughness),
            "metallicFactor": fraction(metallic),
            **self.texture("metallicRoughnessTexture", mesh, [Value(), roughness, metallic]),
        }

    def normals(self, shader: Node, mesh: Mesh) -> dict[str, Any]:
        output = nodes.origin_of(shader.inputs["Normal"])
        tilt = nodes.first_behind(shader.inputs["Normal"], "NORMAL_MAP")
        self.check(not output or output.node == tilt, "Normal")
        if not tilt:
            return {}
        if tilt.space != "TANGENT":
            self.notices.append(
                f"'{self.name}' has a normal map outside Tangent Space, which baked levels and exports lack; "
                "bake it in Tangent Space"
            )
            return {}
        colour, strength = tilt.inputs["Color"], values.read(tilt.inputs["Strength"])
        is_image = not colour.links or values.read(colour) == Value(texture=nodes.texture_behind(colour))
        self.check(is_image and strength.is_exact and strength.is_plain(), "Normal")
        rgb = rgb_of(colour, inverts_green=getattr(tilt, "convention", "") == "DIRECTX")
        uses = self.texture("normalTexture", mesh, rgb)
        return {key: {**use, "scale": strength.factor} for key, use in uses.items()}

    def emission(self, shader: Node, mesh: Mesh) -> dict[str, Any]:
        socket, strength = nodes.emission_of(shader), values.read(shader.inputs["Emission Strength"])
        factor = [fraction(strength) * value for value in nodes.colour_factor(socket)]
        if max(factor) <= 0:
            return {}
        if strength.attribute or nodes.first_behind(socket, *nodes.COLOUR_ATTRIBUTES):
            self.notices.append(
                f"'{self.name}' glows by vertex colours, so baked levels and exports lack its emission; bake "
                "it to an image"
            )
            return {}
        self.check(nodes.is_plain_product(socket) and strength.is_exact and strength.is_plain(), "Emission")
        more = {"emissiveStrength": strength.factor}
        return {
            "emissiveFactor": factor,
            **self.texture("emissiveTexture", mesh, rgb_of(socket)),
            **(self.extension(EMISSIVE_STRENGTH, more) if strength.factor > 1 else {}),
        }

    def describe_surface(self, material: Material, surface: Surface, mesh: Mesh) -> dict[str, Any]:
        shader, colour, alpha = surface.shader, surface.colour, values.keeping_above(surface.alpha)
        self.check(nodes.is_plain_product(colour), "Base Color")
        self.check(alpha.is_exact, "Alpha")
        return {
            "pbrMetallicRoughness": {
                "baseColorFactor": [*nodes.colour_factor(colour), fraction(alpha)],
                **self.texture("baseColorTexture", mesh, [*rgb_of(colour), alpha]),
                **(self.finish(shader, mesh) if shader else {"metallicFactor": 0}),
            },
            **alpha_mode(material, alpha),
            **({**self.normals(shader, mesh), **self.emission(shader, mesh)} if shader else {}),
            **(self.extension(UNLIT, {}) if surface.is_unlit else {}),
        }

    def describe(self, material: Material | None, mesh: Mesh) -> dict[str, Any]:
        surface, self.name = read_surface(material), material.name if material else ""
        self.check(surface.is_exact, "Surface")
        if material and surface.colour:
            return self.describe_surface(material, surface, mesh)
        colour = list(material.diffuse_color) if material else [1, 1, 1, 1]
        return {"pbrMetallicRoughness": {"metallicFactor": 0, "baseColorFactor": colour}}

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
