"""Reading a material's nodes."""
from typing import Callable

import bpy
import numpy as np
from bpy.types import Material, Mesh, Node, NodeSocket

COLOUR_ATTRIBUTES = ("VERTEX_COLOR", "ATTRIBUTE")
CHANNEL_SPLITTERS = ("SEPARATE_COLOR", "SEPRGB")


def nodes_behind(socket: NodeSocket) -> list[Node]:
    """The nearest first."""
    nodes = [link.from_node for link in socket.links]
    for node in nodes:
        behind = dict.fromkeys(link.from_node for each in node.inputs for link in each.links)
        nodes += [each for each in behind if each not in nodes]
    return nodes


def first_behind(socket: NodeSocket, *types: str) -> Node | None:
    return next((node for node in nodes_behind(socket) if node.type in types), None)


def texture_behind(socket: NodeSocket) -> Node | None:
    return next((node for node in nodes_behind(socket) if node.type == "TEX_IMAGE" and node.image), None)


def channel_behind(socket: NodeSocket) -> int:
    """Which of an image's channels a value comes from. A grey image has it in the first."""
    sockets = [socket, *(each for node in nodes_behind(socket) for each in node.inputs)]
    for link in (link for each in sockets for link in each.links):
        if link.from_node.type in CHANNEL_SPLITTERS:
            return list(link.from_node.outputs).index(link.from_socket)
        if link.from_node.type == "TEX_IMAGE":
            return 3 if link.from_socket.identifier == "Alpha" else 0
    return 0


def surface_of(material: Material | None) -> NodeSocket | None:
    if not material or not material.node_tree or (bpy.app.version < (5, 0) and not material.use_nodes):
        return None
    output = material.node_tree.get_output_node("EEVEE") or material.node_tree.get_output_node("CYCLES")
    return output.inputs["Surface"] if output else None


def shader_of(material: Material | None) -> Node | None:
    surface = surface_of(material)
    return first_behind(surface, "BSDF_PRINCIPLED") if surface else None


def base_colour_of(material: Material | None) -> NodeSocket | None:
    """The Principled BSDF's, or else the first colour that any other shader takes."""
    if shader := shader_of(material):
        return shader.inputs["Base Color"]
    surface = surface_of(material)
    inputs = [each for node in nodes_behind(surface) for each in node.inputs] if surface else []
    colours = [each for each in inputs if each.type == "RGBA"]
    return next(filter(texture_behind, colours), colours[0] if colours else None)


def emission_of(shader: Node) -> NodeSocket:
    return shader.inputs["Emission Color" if "Emission Color" in shader.inputs else "Emission"]


def multiplies(node: Node) -> bool:
    if node.type not in ("MIX", "MIX_RGB") or node.blend_type != "MULTIPLY":
        return False
    return not node.inputs[0].links and node.inputs[0].default_value == 1


def is_plain_product(socket: NodeSocket, is_allowed: Callable[[Node], bool] = multiplies) -> bool:
    """Of one image, vertex colours and plain colours, which is all that glTF has."""
    nodes = nodes_behind(socket)
    followed = ("TEX_IMAGE", "UVMAP", "RGB", "REROUTE", *COLOUR_ATTRIBUTES)
    return sum(node.type == "TEX_IMAGE" for node in nodes) <= 1 and all(
        node.type in followed
        or is_allowed(node)
        or (node.type == "TEX_COORD" and node.outputs["UV"].is_linked)
        or (node.type == "MAPPING" and not moves_texture(node))
        for node in nodes
    )


def scales(node: Node) -> bool:
    return node.type == "MATH" and node.operation == "MULTIPLY"


def is_plain_value(socket: NodeSocket) -> bool:
    """One channel of an image, times plain numbers."""
    return is_plain_product(socket, lambda node: node.type in CHANNEL_SPLITTERS or scales(node))


def texture_factor(socket: NodeSocket) -> float:
    """The plain numbers that a value's texture is multiplied by."""
    inputs = [each for node in nodes_behind(socket) if scales(node) for each in node.inputs[:2]]
    return float(np.prod([each.default_value for each in inputs if not each.links]))


def moves_texture(mapping: Node) -> bool:
    values = [each.default_value[:] for each in mapping.inputs[1:]]
    return not np.allclose(values, [(0, 0, 0), (0, 0, 0), (1, 1, 1)])


def colour_factor(socket: NodeSocket) -> list[float]:
    """Its own colour, or else the plain colours that its textures are multiplied by."""
    factor = np.array(socket.default_value if not socket.links else [1, 1, 1, 1], float)
    for node in nodes_behind(socket):
        if node.type == "RGB":
            factor *= node.outputs[0].default_value
        for each in node.inputs if multiplies(node) else []:
            if each.enabled and each.type == "RGBA" and not each.links:
                factor *= each.default_value
    return factor[:3].clip(0, 1).tolist()


def colour_attribute(material: Material | None, mesh: Mesh) -> int | None:
    """The one that the base colour is multiplied by."""
    base = base_colour_of(material)
    node = first_behind(base, *COLOUR_ATTRIBUTES) if base else None
    if not node:
        return None
    name = node.layer_name if node.type == "VERTEX_COLOR" else node.attribute_name
    index = mesh.color_attributes.find(name) if name else mesh.color_attributes.render_color_index
    return index if 0 <= index < len(mesh.color_attributes) else None
