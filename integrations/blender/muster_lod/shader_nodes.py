"""Reading a material's nodes."""
import bpy
import numpy as np
from bpy.types import Material, Mesh, Node, NodeSocket

COLOUR_ATTRIBUTES = ("VERTEX_COLOR", "ATTRIBUTE")
CHANNEL_SPLITTERS = ("SEPARATE_COLOR", "SEPRGB")


def origin_of(socket: NodeSocket) -> NodeSocket | None:
    """The output that feeds it, through any reroutes and muted nodes."""
    link = next((link for link in socket.links if not link.is_muted), None)
    if not link:
        return None
    node = link.from_node
    if node.mute:
        through = [each.from_socket for each in node.internal_links if each.to_socket == link.from_socket]
        return origin_of(through[0]) if through else None
    return origin_of(node.inputs[0]) if node.type == "REROUTE" else link.from_socket


def nodes_behind(socket: NodeSocket) -> list[Node]:
    """The nearest first."""
    nodes = [output.node] if (output := origin_of(socket)) else []
    for node in nodes:
        behind = dict.fromkeys(each.node for each in map(origin_of, node.inputs) if each)
        nodes += [each for each in behind if each not in nodes]
    return nodes


def first_behind(socket: NodeSocket, *types: str) -> Node | None:
    return next((node for node in nodes_behind(socket) if node.type in types), None)


def texture_behind(socket: NodeSocket) -> Node | None:
    return next((node for node in nodes_behind(socket) if node.type == "TEX_IMAGE" and node.image), None)


def channel_behind(socket: NodeSocket) -> int:
    """Which of an image's channels a value comes from. A grey image has it in the first."""
    sockets = [socket, *(each for node in nodes_behind(socket) for each in node.inputs)]
    for output in (each for each in map(origin_of, sockets) if each):
        if output.node.type in CHANNEL_SPLITTERS:
            return list(output.node.outputs).index(output)
        if output.node.type == "TEX_IMAGE":
            return 3 if output.identifier == "Alpha" else 0
    return 0


def surface_of(material: Material | None) -> NodeSocket | None:
    if not material or not material.node_tree or (bpy.app.version < (5, 0) and not material.use_nodes):
        return None
    output = material.node_tree.get_output_node("EEVEE") or material.node_tree.get_output_node("CYCLES")
    return output.inputs["Surface"] if output else None


def shader_of(material: Material | None) -> Node | None:
    surface = surface_of(material)
    return first_behind(surface, "BSDF_PRINCIPLED") if surface else None


def emission_of(shader: Node) -> NodeSocket:
    return shader.inputs["Emission Color" if "Emission Color" in shader.inputs else "Emission"]


def multiplies(node: Node) -> bool:
    if node.type not in ("MIX", "MIX_RGB") or node.blend_type != "MULTIPLY":
        return False
    return not node.inputs[0].links and node.inputs[0].default_value == 1


def is_plain_product(socket: NodeSocket) -> bool:
    """Of one image, vertex colours and plain colours, which is all that glTF has."""
    nodes = nodes_behind(socket)
    followed = ("TEX_IMAGE", "UVMAP", "RGB", *COLOUR_ATTRIBUTES)
    return sum(node.type == "TEX_IMAGE" for node in nodes) <= 1 and all(
        node.type in followed
        or multiplies(node)
        or (node.type == "TEX_COORD" and node.outputs["UV"].is_linked)
        or (node.type == "MAPPING" and not moves_texture(node))
        for node in nodes
    )


def moves_texture(mapping: Node) -> bool:
    values = [each.default_value[:] for each in mapping.inputs[1:]]
    return not np.allclose(values, [(0, 0, 0), (0, 0, 0), (1, 1, 1)])


def colour_factor(socket: NodeSocket) -> list[float]:
    """Its own colour, or else the plain colours that its textures are multiplied by."""
    factor = np.array([1, 1, 1, 1] if origin_of(socket) else socket.default_value, float)
    for node in nodes_behind(socket):
        if node.type == "RGB":
            factor *= node.outputs[0].default_value
        for each in node.inputs if multiplies(node) else []:
            if each.enabled and each.type == "RGBA" and not origin_of(each):
                factor *= each.default_value
    return factor[:3].clip(0, 1).tolist()


def colour_attribute(node: Node | None, mesh: Mesh) -> int | None:
    """The one that the node reads."""
    if not node:
        return None
    name = node.layer_name if node.type == "VERTEX_COLOR" else node.attribute_name
    index = mesh.color_attributes.find(name) if name else mesh.color_attributes.render_color_index
    return index if 0 <= index < len(mesh.color_attributes) else None
