"""A material's shaders as glTF has them: one, lit or unlit, with an alpha."""
from dataclasses import dataclass

import bpy
from bpy.types import Material, Node, NodeSocket

from . import shader_nodes as nodes, shader_values as values
from .shader_values import Value

SEEN_RAYS = {"Is Camera Ray": 1, "Is Shadow Ray": 0}  # as the camera has them


@dataclass
class Surface:
    shader: Node | None = None  # a Principled BSDF
    colour: NodeSocket | None = None
    alpha: Value = Value()
    is_unlit: bool = False
    is_exact: bool = True  # as to its shaders


def is_clear(socket: NodeSocket) -> bool:
    output = nodes.origin_of(socket)
    if not output or output.node.type != "BSDF_TRANSPARENT":
        return False
    tint = output.node.inputs["Color"]
    return not tint.links and min(tint.default_value[:3]) == 1


def mix_factor(mix: Node) -> Value:
    output = nodes.origin_of(mix.inputs[0])
    if output and output.node.type == "LIGHT_PATH" and output.identifier in SEEN_RAYS:
        return Value(SEEN_RAYS[output.identifier])
    return values.read(mix.inputs[0])


def without_transparency(socket: NodeSocket) -> tuple[NodeSocket, Value]:
    """What is behind any mixes with a Transparent BSDF, and the alpha that they give it."""
    output = nodes.origin_of(socket)
    if not output or output.node.type != "MIX_SHADER" or not any(map(is_clear, output.node.inputs[1:])):
        return socket, Value()
    mix, is_first_clear = output.node, is_clear(output.node.inputs[1])
    solid, alpha = without_transparency(mix.inputs[2 if is_first_clear else 1])
    factor = mix_factor(mix)
    return solid, values.product(alpha, factor if is_first_clear else values.inverse(factor))


def any_colour(socket: NodeSocket) -> NodeSocket | None:
    """The first that any shader takes, and one with an image before others."""
    colours = [each for node in nodes.nodes_behind(socket) for each in node.inputs if each.type == "RGBA"]
    return next(filter(nodes.texture_behind, colours), colours[0] if colours else None)


def read_surface(material: Material | None) -> Surface:
    socket = nodes.surface_of(material)
    solid, alpha = without_transparency(socket) if socket else (None, Value())
    output = solid and nodes.origin_of(solid)
    if not material or not output:
        return Surface()
    if output.type != "SHADER":  # a colour, which Blender shows as it is
        return Surface(None, solid, alpha, is_unlit=True)
    if output.node.type in ("EMISSION", "BACKGROUND"):
        is_exact = values.read(output.node.inputs["Strength"]) == Value()
        return Surface(None, output.node.inputs["Color"], alpha, is_unlit=True, is_exact=is_exact)
    shader = nodes.first_behind(solid, "BSDF_PRINCIPLED")
    if not shader:
        return Surface(None, any_colour(solid), alpha, is_exact=False)
    if bpy.app.version >= (4, 2) or material.blend_method != "OPAQUE":
        alpha = values.product(alpha, values.read(shader.inputs["Alpha"]))
    return Surface(shader, shader.inputs["Base Color"], alpha, is_exact=shader == output.node)
