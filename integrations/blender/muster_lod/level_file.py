"""The meshes of a GLB that Muster wrote. Its first nodes are those of write_rig.py."""
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Quaternion

from .glb import Glb


def local_matrix(node: dict[str, Any]) -> np.ndarray:
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T
    x, y, z, w = node.get("rotation", (0, 0, 0, 1))
    return np.array(Matrix.LocRotScale(node.get("translation"), Quaternion((w, x, y, z)), node.get("scale")))


class LevelMesh:
    """One node's mesh, with its primitives joined."""

    def __init__(self, glb: Glb, index: int, armature: Object) -> None:
        nodes = glb.json["nodes"]
        self.glb, self.armature = glb, armature
        self.part = nodes[index].get("extras", {}).get("part", 0)
        self.mesh = glb.json["meshes"][nodes[index]["mesh"]]
        self.primitives = self.mesh["primitives"]
        self.names = {name for primitive in self.primitives for name in primitive["attributes"]}
        self.skin_element = glb.json["skins"][nodes[index]["skin"]] if "skin" in nodes[index] else None
        self.joints = self.skin_element["joints"] if self.skin_element else [index]
        self.parents = {child: i for i, each in enumerate(nodes) for child in each.get("children", [])}

    def bone_at(self, node: int) -> str:
        """The bone that moves the node. Empty for the armature itself, which has no vertex group."""
        bones = self.armature.data.bones
        while node > len(bones):
            node = self.parents.get(node, 0)
        return bones[node - 1].name if node else ""

    def bones(self) -> list[str]:
        return [self.bone_at(joint) for joint in self.joints]

    def world_matrix(self, node: int) -> np.ndarray:
        local = local_matrix(self.glb.json["nodes"][node])
        return self.world_matrix(self.parents[node]) @ local if node in self.parents else local

    def to_armature(self) -> np.ndarray:
        """A matrix per vertex, from the file's space to the armature's at rest."""
        matrices = np.linalg.inv(self.world_matrix(0)) @ [self.world_matrix(joint) for joint in self.joints]
        if self.skin_element:
            binds = self.glb.array(self.skin_element["inverseBindMatrices"])
            matrices = matrices @ binds.reshape(-1, 4, 4).transpose(0, 2, 1)
        joints, weights = self.skin()
        return (matrices[joints] * weights[..., None, None]).sum(axis=1)

    def material(self) -> dict[str, Any]:
        return self.glb.json["materials"][self.primitives[0]["material"]]

    def is_merged(self) -> bool:
        """The add-on's own materials have an index, so one without is Muster's."""
        return "index" not in self.material().get("extras", {})

    def _count(self, primitive: dict[str, Any]) -> int:
        return self.glb.json["accessors"][primitive["attributes"]["POSITION"]]["count"]

    def _joined(self, accessors: list[int | None], width: int) -> np.ndarray:
        arrays = [
            np.zeros((self._count(primitive), width)) if index is None else self.glb.array(index)
            for primitive, index in zip(self.primitives, accessors)
        ]
        return np.concatenate(arrays)

    def attribute(self, name: str) -> np.ndarray:
        return self._joined([primitive["attributes"].get(name) for primitive in self.primitives], 4)

    def sets(self, prefix: str) -> list[np.ndarray]:
        count = sum(name.startswith(prefix) for name in self.names)
        return [self.attribute(f"{prefix}_{index}") for index in range(count)]

    def shapes(self) -> dict[str, np.ndarray]:
        """Each morph's offsets, by its name."""
        names = self.mesh.get("extras", {}).get("targetNames", [])
        targets = zip(*(primitive.get("targets", []) for primitive in self.primitives))
        return {
            name: self._joined([target.get("POSITION") for target in of_name], 3)
            for name, of_name in zip(names, targets)
        }

    def triangles(self) -> tuple[np.ndarray, list[int]]:
        """Their vertices, and their materials' indices among those that the add-on wrote."""
        triangles, materials, first = [], [], 0
        for primitive in self.primitives:
            triangles.append(self.glb.array(primitive["indices"]).reshape(-1, 3).astype(np.int32) + first)
            extras = self.glb.json["materials"][primitive["material"]].get("extras", {})
            materials += [extras.get("index", 0)] * len(triangles[-1])
            first += self._count(primitive)
        return np.concatenate(triangles), materials

    def skin(self) -> tuple[np.ndarray, np.ndarray]:
        """Per vertex, indices into `joints` and their weights. A rigid mesh's one joint is its own node."""
        if self.skin_element:
            return np.hstack(self.sets("JOINTS")).astype(int), np.hstack(self.sets("WEIGHTS"))
        shape = sum(map(self._count, self.primitives)), 1
        return np.zeros(shape, int), np.ones(shape)


def meshes_of(glb: Glb, armature: Object) -> list[LevelMesh]:
    """In the order of the character's meshes."""
    meshes = [LevelMesh(glb, i, armature) for i, node in enumerate(glb.json["nodes"]) if "mesh" in node]
    return sorted(meshes, key=lambda each: each.part)
