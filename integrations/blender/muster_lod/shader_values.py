"""What feeds a number in a material, such as its alpha, in glTF's terms."""
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Node, NodeSocket

from . import shader_nodes as nodes

CUTS = ("ROUND", "GREATER_THAN", "LESS_THAN")


@dataclass(frozen=True)
class Value:
    """A factor, times a channel of an image, times one of vertex colours; then perhaps cut to 0 or 1."""

    factor: float = 1
    texture: Node | None = None
    channel: int = 0
    is_inverted: bool = False  # the channel
    attribute: Node | None = None
    attribute_channel: int = 0
    cutoff: float | None = None
    keeps_below: bool = False  # the cutoff
    is_exact: bool = True

    def is_plain(self) -> bool:
        return not self.texture and not self.attribute and self.cutoff is None


def product(a: Value, b: Value) -> Value:
    if a == Value() or b == Value():
        return b if a == Value() else a
    pictured, painted, cut = a if a.texture else b, a if a.attribute else b, b if a.cutoff is None else a
    clashes = (a.texture and b.texture) or (a.attribute and b.attribute) or cut.cutoff is not None
    return replace(
        pictured,
        factor=a.factor * b.factor,
        attribute=painted.attribute,
        attribute_channel=painted.attribute_channel,
        cutoff=cut.cutoff,
        keeps_below=cut.keeps_below,
        is_exact=a.is_exact and b.is_exact and not clashes,
    )


def inverse(value: Value) -> Value:
    """One minus it."""
    if value.cutoff is not None:
        return replace(value, keeps_below=not value.keeps_below)
    if value.is_plain():
        return replace(value, factor=1 - value.factor)
    is_exact = value.is_exact and value.factor == 1 and not value.attribute
    return replace(value, is_inverted=not value.is_inverted, is_exact=is_exact)


def keeping_above(value: Value) -> Value:
    """The same cut, the way round that glTF has it."""
    if value.cutoff is None or not value.keeps_below:
        return value
    return replace(inverse(replace(value, cutoff=None, keeps_below=False)), cutoff=1 - value.cutoff)


def cut(node: Node, a: Value, b: Value) -> Value:
    is_below = node.operation == "LESS_THAN"
    if node.operation == "ROUND":
        b = Value(0.5)
    elif a.is_plain() and not b.is_plain():
        a, b, is_below = b, a, not is_below
    is_exact = a.is_exact and b.is_exact and b.is_plain() and a.cutoff is None
    return replace(a, cutoff=b.factor, keeps_below=is_below, is_exact=is_exact)


def read_math(node: Node) -> Value | None:
    if node.operation not in ("MULTIPLY", "SUBTRACT", *CUTS):
        return None
    a, b = read(node.inputs[0]), read(node.inputs[1])
    if node.operation == "SUBTRACT":
        return inverse(b) if a == Value() else None
    return product(a, b) if node.operation == "MULTIPLY" else cut(node, a, b)


def read_output(output: NodeSocket, channel: int) -> Value | None:
    """None for a node that glTF lacks."""
    node, channel = output.node, 3 if output.identifier == "Alpha" else channel
    if node.type == "TEX_IMAGE" and node.image:
        return Value(texture=node, channel=channel, is_exact=nodes.is_plain_product(node.inputs["Vector"]))
    if node.type in nodes.COLOUR_ATTRIBUTES:
        return Value(attribute=node, attribute_channel=channel)
    if node.type in nodes.CHANNEL_SPLITTERS and getattr(node, "mode", "RGB") == "RGB":
        return read(node.inputs[0], list(node.outputs).index(output))
    if node.type == "INVERT" and read(node.inputs[0]) == Value():
        return inverse(read(node.inputs[1], channel))
    if node.type == "VALUE":
        return Value(output.default_value)
    return read_math(node) if node.type == "MATH" else None


def read(socket: NodeSocket, channel: int = 0) -> Value:
    """`channel` is the one to take of a colour. A grey image has its value in the first."""
    output = nodes.origin_of(socket)
    own = float(np.resize(socket.default_value, 4)[channel])
    if not output:
        return Value(own)
    if value := read_output(output, channel):
        return value
    texture = nodes.texture_behind(socket)
    return Value(1 if texture else own, texture, nodes.channel_behind(socket), is_exact=False)
