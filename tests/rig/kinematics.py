"""Joint positions from a GLB, and what they say of a retargeted clip. It shares no code with Muster."""

import json
import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np

Array = np.ndarray
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}
AT_REST = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}
LIMBS = [(0, 1), (1, 2), (3, 4), (4, 5)]  # of a side's shoulder, elbow, wrist, hip, knee, ankle and ball


def rotation_matrices(quaternions: Array) -> Array:
    x, y, z, w = np.moveaxis(quaternions / np.linalg.norm(quaternions, axis=-1, keepdims=True), -1, 0)
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    return np.moveaxis(np.array(rows), [0, 1], [-2, -1])


class Skeleton:
    def __init__(self, path: Path) -> None:
        data = Path(path).read_bytes()
        size = struct.unpack_from("<I", data, 12)[0]
        self.json, self.binary = json.loads(data[20:20 + size]), data[28 + size:]
        self.nodes = self.json["nodes"]
        self.parents = {child: i for i, node in enumerate(self.nodes) for child in node.get("children", [])}
        self.clips = self.json.get("animations", [])

    def floats(self, index: int) -> Array:
        accessor = self.json["accessors"][index]
        start = self.json["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        width = WIDTHS[accessor["type"]]
        values = np.frombuffer(
            self.binary, "<f4", accessor["count"] * width, start + accessor.get("byteOffset", 0)
        )
        return values.reshape(-1, width).astype(float)

    def key_times(self, clip: dict) -> Array:
        return max((self.floats(sampler["input"])[:, 0] for sampler in clip["samplers"]), key=len)

    def track(self, clip: dict, node: int, path: str, times: Array) -> Array:
        for channel in clip["channels"]:
            if channel["target"] == {"node": node, "path": path}:
                sampler = clip["samplers"][channel["sampler"]]
                keys, values = self.floats(sampler["input"])[:, 0], self.floats(sampler["output"])
                if sampler.get("interpolation") == "STEP":
                    return values[np.maximum(np.searchsorted(keys, times + 1e-5) - 1, 0)]
                values = values[1::3] if sampler.get("interpolation") == "CUBICSPLINE" else values
                if path == "rotation":
                    values[1:] *= np.cumprod(np.where((values[1:] * values[:-1]).sum(1) < 0, -1, 1))[:, None]
                return np.stack([np.interp(times, keys, column) for column in values.T], 1)
        return np.tile(np.array(self.nodes[node].get(path, AT_REST[path]), float), (len(times), 1))

    def worlds(self, clip: dict, node: int, times: Array) -> Array:
        local = np.tile(np.eye(4), (len(times), 1, 1))
        scale = self.track(clip, node, "scale", times)[:, None]
        local[:, :3, :3] = rotation_matrices(self.track(clip, node, "rotation", times)) * scale
        local[:, :3, 3] = self.track(clip, node, "translation", times)
        if "matrix" in self.nodes[node]:
            local[:] = np.reshape(self.nodes[node]["matrix"], (4, 4)).T
        return self.worlds(clip, self.parents[node], times) @ local if node in self.parents else local

    def positions(self, clip: dict, names: list[list[str]], times: Array) -> Array:
        """By time, side and joint."""
        index = {node.get("name"): i for i, node in enumerate(self.nodes) if "mesh" not in node}
        points = [[self.worlds(clip, index[name], times)[:, :3, 3] for name in side] for side in names]
        return np.moveaxis(np.array(points), 2, 0)


def leg_length(joints: Array) -> float:
    return float(np.median(np.linalg.norm(np.diff(joints[:, :, 3:6], axis=2), axis=3).sum(2)))


def limb_angles(source: Array, target: Array) -> Array:
    """In degrees, by time, side and limb."""
    a, b = (
        np.stack([each[:, :, end] - each[:, :, start] for start, end in LIMBS], 2)
        for each in (source, target)
    )
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=3), (a * b).sum(3)))


@dataclass
class Contacts:
    slides: list[float]  # per step: how far the target's ball strays from the source's own scaled path
    lifts: list[float]  # per planted frame: its height over its standing height, less the source's scaled


def contacts(
    source: Array, target: Array, source_ball: float, target_ball: float, on_the_spot: bool
) -> Contacts:
    """A foot is planted while the source's ball is within 1% of a leg of the height that it stands at, and,
    unless the clip walks `on_the_spot`, moves less than 0.3% of a leg in a frame."""
    leg = leg_length(source)
    scale = leg_length(target) / leg
    found = Contacts([], [])
    for side in range(2):
        own, other = source[:, side, -1], target[:, side, -1]
        planted = own[:, 1] - source_ball < 0.01 * leg
        planted &= on_the_spot | (np.linalg.norm(np.gradient(own, axis=0), axis=1) < 0.003 * leg)
        for frames in np.split(np.arange(len(own)), np.flatnonzero(np.diff(planted)) + 1):
            if planted[frames[0]]:
                stray = (other - scale * own)[frames][:, [0, 2]]
                found.slides.append(float(np.linalg.norm(np.ptp(stray, axis=0))))
                found.lifts += list(other[frames, 1] - target_ball - scale * (own[frames, 1] - source_ball))
    return found
