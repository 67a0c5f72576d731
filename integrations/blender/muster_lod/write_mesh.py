"""A Blender mesh as a glTF mesh with a primitive for each material slot, in the mesh's own space."""
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np
from bpy.types import Material, Mesh, Object

from .glb import Glb
from .shader_nodes import COLOUR_ATTRIBUTES, colour_attribute, first_behind
from .source import is_skinned
from .surface import read_surface
from .write_material import MaterialWriter, alpha_mode


def gather(items: Any, attribute: str, width: int = 1, dtype: Any = np.float32) -> np.ndarray:
    values = np.empty(len(items) * width, dtype)
    items.foreach_get(attribute, values)
    return values.reshape(-1, width) if width > 1 else values


def uv_values(layer: Any) -> tuple[Any, str]:
    """A UV map's items and their attribute. Its `data` is deprecated in favour of `uv`, which 3.4 lacks."""
    return (layer.uv, "vector") if hasattr(layer, "uv") else (layer.data, "uv")


def corner_attributes(mesh: Mesh) -> dict[str, np.ndarray]:
    if hasattr(mesh, "calc_normals_split"):  # before Blender 4.1
        mesh.calc_normals_split()
    attributes = {"NORMAL": gather(mesh.loops, "normal", 3)}
    for index, layer in enumerate(mesh.uv_layers):
        attributes[f"TEXCOORD_{index}"] = gather(*uv_values(layer), 2) * [1, -1] + [0, 1]
    return attributes


def colour_sets(mesh: Mesh) -> list[np.ndarray]:
    """By corner."""
    corner_points = gather(mesh.loops, "vertex_index", 1, np.int32)
    return [
        gather(layer.data, "color", 4)[corner_points if layer.domain == "POINT" else slice(None)]
        for layer in mesh.color_attributes
    ]


def tint_of(material: Material | None, mesh: Mesh, sets: list[np.ndarray]) -> np.ndarray:
    """What the material takes from vertex colours, by corner."""
    surface = read_surface(material)
    rgb = colour_attribute(surface.colour and first_behind(surface.colour, *COLOUR_ATTRIBUTES), mesh)
    alpha = colour_attribute(surface.alpha.attribute, mesh)
    tint = np.ones_like(sets[0]) if rgb is None else sets[rgb].copy()
    if material and alpha_mode(material, surface.alpha):
        tint[:, 3] = 1 if alpha is None else sets[alpha][:, surface.alpha.attribute_channel]
    return tint


def triangles_by_slot(mesh: Mesh, source: Object) -> list[tuple[Material | None, np.ndarray]]:
    """Each used slot's material, and its triangles' corners."""
    mesh.calc_loop_triangles()
    triangles = gather(mesh.loop_triangles, "loops", 3, np.int32)
    materials = [slot.material for slot in source.material_slots] or [None]
    slots = gather(mesh.loop_triangles, "material_index", 1, np.int32).clip(0, len(materials) - 1)
    return [(materials[slot], triangles[slots == slot].ravel()) for slot in np.unique(slots).tolist()]


def skin_attributes(mesh: Mesh, source: Object, armature: Object) -> dict[str, np.ndarray]:
    bones = armature.data.bones
    joint_of_group = {
        group.index: bones.find(group.name)
        for group in source.vertex_groups
        if group.name in bones and bones[group.name].use_deform
    }
    rows = [
        [
            (joint_of_group[member.group], member.weight)
            for member in vertex.groups
            if member.group in joint_of_group and member.weight > 0
        ]
        or [(len(bones), 1)]
        for vertex in mesh.vertices
    ]
    set_count = -(-max(map(len, rows)) // 4)
    table = np.array([row + [(0, 0)] * (4 * set_count - len(row)) for row in rows], np.float32)
    return {
        f"{name}_{index}": table[:, 4 * index:4 * index + 4, column]
        for index in range(set_count)
        for column, name in enumerate(("JOINTS", "WEIGHTS"))
    }


def group_weights(mesh: Mesh, group: int) -> np.ndarray:
    """As a column."""
    weights = [sum(each.weight for each in vertex.groups if each.group == group) for vertex in mesh.vertices]
    return np.array(weights, float)[:, None]


def shape_offsets(mesh: Mesh, source: Object, block: Any) -> np.ndarray:
    offsets = gather(block.data, "co", 3) - gather(block.relative_key.data, "co", 3)
    group = source.vertex_groups.find(block.vertex_group)
    return offsets if group < 0 else offsets * group_weights(mesh, group)


class Colours(Enum):
    """glTF multiplies every material by the first vertex colours, and so does baking. FBX does not."""

    OWN = auto()  # the mesh's, in its order
    TINT_FIRST = auto()  # what the materials use, or white, and then the mesh's
    TINT_FIRST_IN_FBX = auto()  # with a notice, since an engine's shader may count on their order


@dataclass
class MeshWriter:
    glb: Glb
    materials: MaterialWriter
    armature: Object
    painted: dict[str, str]  # the vertex group behind each of Muster's own attributes
    colours: Colours

    def point_attributes(self, mesh: Mesh, source: Object) -> dict[str, np.ndarray]:
        basis = mesh.shape_keys.key_blocks[0].data if mesh.shape_keys else mesh.vertices
        groups = {name: source.vertex_groups.find(group) for name, group in self.painted.items()}
        return {
            "POSITION": gather(basis, "co", 3),
            **(skin_attributes(mesh, source, self.armature) if is_skinned(source) else {}),
            **{name: group_weights(mesh, group) for name, group in groups.items() if group >= 0},
        }

    def colour_attributes(self, mesh: Mesh, source: Object) -> dict[str, np.ndarray]:
        sets = colour_sets(mesh)
        if sets and self.colours != Colours.OWN:
            tint = sets[0].copy()
            for material, used in triangles_by_slot(mesh, source):
                tint[used] = tint_of(material, mesh, sets)[used]
            sets = sets if np.array_equal(tint, sets[0]) else [tint, *sets]
        if len(sets) > len(mesh.color_attributes) and self.colours == Colours.TINT_FIRST_IN_FBX:
            self.materials.notices.append(
                f"'{source.name}' has '{mesh.color_attributes[0].name}' as its second vertex colours, since "
                "baking takes the first for the materials' tint; to keep your order, merge no level"
            )
        return {f"COLOR_{index}": colours for index, colours in enumerate(sets)}

    def primitive(self, mesh: Mesh, material: Any, attributes: dict[str, np.ndarray]) -> dict[str, Any]:
        return {
            "attributes": {
                name: self.glb.add_array(values, "<u2" if name.startswith("JOINTS") else "<f4")
                for name, values in attributes.items()
            },
            "material": self.materials.add(material, mesh),
        }

    def add(self, mesh: Mesh, source: Object, shape_values: list[float]) -> np.ndarray:
        """Returns the mesh's vertex behind each of the file's, through all its primitives."""
        corner_points = gather(mesh.loops, "vertex_index", 1, np.int32)
        blocks = mesh.shape_keys.key_blocks[1:] if mesh.shape_keys else []
        by_corner = {**corner_attributes(mesh), **self.colour_attributes(mesh, source)}
        by_point = self.point_attributes(mesh, source)
        shapes = [shape_offsets(mesh, source, block) for block in blocks]
        identities = np.column_stack([corner_points, *(each.round(4) + 0.0 for each in by_corner.values())])
        primitives, points = [], []
        for material, used in triangles_by_slot(mesh, source):
            _, firsts, indices = np.unique(identities[used], axis=0, return_index=True, return_inverse=True)
            points.append(corner_points[used[firsts]])
            attributes = {name: values[used[firsts]] for name, values in by_corner.items()}
            attributes.update((name, values[points[-1]]) for name, values in by_point.items())
            primitive = self.primitive(mesh, material, attributes)
            primitive["indices"] = self.glb.add_array(indices.ravel(), "<u4")
            primitive["targets"] = [{"POSITION": self.glb.add_array(shape[points[-1]])} for shape in shapes]
            primitives.append(primitive)
        weights = shape_values if blocks else []
        extras = {"targetNames": [block.name for block in blocks]}
        element = {"name": source.name, "primitives": primitives, "weights": weights, "extras": extras}
        self.glb.add("meshes", element)
        return np.concatenate(points)
