"""Bodies, garments and packs made of tubes up Y, on two bones that meet at a height of 1 m."""
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from assets.generator.glb import INDICES, VERTICES, Glb

Json = dict[str, Any]


@dataclass
class Tube:
    radius: float
    bottom: float
    top: float
    name: str = "tube"
    rings: int = 13
    sides: int = 12
    colour: tuple[float, float, float] = (1, 1, 1)  # linear
    texture: np.ndarray | None = None  # sRGB, from 0 to 1. It goes round, and its first row is at the bottom
    widening: float = 0  # what the morph "wide" adds to the radius
    painted: bool = True  # or else it follows the lower bone alone
    unwrapped: bool = True
    shaded: bool = False  # with vertex colours, from green at the bottom to red at the top


class Kit:
    """One file. With `moves` it has the clip "bend", which turns the upper bone by 45 degrees."""

    def __init__(self, *tubes: Tube, skinned: bool = True, moves: bool = False) -> None:
        self.glb = Glb()
        if skinned:
            self._add_skeleton(moves)
        for tube in tubes:
            skin = {"skin": 0} if skinned else {}
            self.glb.node({"name": tube.name, "mesh": self._add_mesh(tube, skinned), **skin})

    def save(self, path: Path) -> Path:
        self.glb.save(path)
        return path

    def _add_skeleton(self, moves: bool) -> None:
        glb = self.glb
        joints = [glb.node({"name": "lower"}), glb.node({"name": "upper", "translation": [0, 1, 0]}, 0)]
        binds = np.tile(np.eye(4).ravel(), (2, 1))
        binds[1, 13] = -1
        glb.add("skins", {"joints": joints, "inverseBindMatrices": glb.accessor(binds)})
        if moves:
            turns = np.array([[0, 0, 0, 1], [0, 0, np.sin(np.pi / 8), np.cos(np.pi / 8)]])
            sampler = {"input": glb.accessor(np.array([0.0, 1]), bounds=True), "output": glb.accessor(turns)}
            channel = {"sampler": 0, "target": {"node": 1, "path": "rotation"}}
            glb.add("animations", {"name": "bend", "samplers": [sampler], "channels": [channel]})

    def _add_material(self, tube: Tube) -> int:
        shading: Json = {"baseColorFactor": [*tube.colour, 1], "metallicFactor": 0}
        if tube.texture is not None:
            shading["baseColorTexture"] = self.glb.texture(tube.name, tube.texture)
        return self.glb.add("materials", {"name": tube.name, "pbrMetallicRoughness": shading})

    def _add_mesh(self, tube: Tube, skinned: bool) -> int:
        glb, columns = self.glb, tube.sides + 1
        grids = np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, tube.rings))
        u, v = (grid.ravel() for grid in grids)
        angle = 2 * np.pi * (u % 1)
        normals = np.stack([np.cos(angle), 0 * u, np.sin(angle)], 1)
        heights = tube.bottom + v * (tube.top - tube.bottom)
        positions = tube.radius * normals + np.outer(heights, [0, 1, 0])
        attributes = {"POSITION": glb.accessor(positions, VERTICES, bounds=True),
                      "NORMAL": glb.accessor(normals, VERTICES)}
        if tube.unwrapped:
            attributes["TEXCOORD_0"] = glb.accessor(np.stack([u, v], 1), VERTICES)
        if tube.shaded:
            attributes["COLOR_0"] = glb.accessor(np.stack([v, 1 - v, 0 * v], 1), VERTICES)
        if skinned:
            upper = np.clip((heights - 0.8) / 0.4, 0, 1) * tube.painted
            joints = np.outer(upper > 0, [0, 1, 0, 0]).astype(np.uint8)
            attributes["JOINTS_0"] = glb.accessor(joints, VERTICES)
            attributes["WEIGHTS_0"] = glb.accessor(np.stack([1 - upper, upper, 0 * u, 0 * u], 1), VERTICES)
        first = np.arange(tube.rings * columns).reshape(tube.rings, columns)[:-1, :-1].reshape(-1, 1)
        corners = (first + [0, columns, 1, 1, columns, columns + 1]).ravel().astype(np.uint32)
        primitive = {"attributes": attributes, "indices": glb.accessor(corners, INDICES),
                     "material": self._add_material(tube)}
        mesh: Json = {"name": tube.name, "primitives": [primitive]}
        if tube.widening:
            offsets = glb.accessor(tube.widening * normals, VERTICES, bounds=True)
            primitive["targets"] = [{"POSITION": offsets}]
            mesh["extras"] = {"targetNames": ["wide"]}
        return glb.add("meshes", mesh)


def choice_of(slot: str, parts: list[str]) -> tuple[Json, Json]:
    """An option named after the slot, and an item for each of its parts."""
    items = {part: {"parameters": {"slots": slot, "set": {slot: part}}} for part in parts}
    return {"type": "option", "parts": parts}, items
