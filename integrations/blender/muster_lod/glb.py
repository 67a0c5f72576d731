"""As much of binary glTF as passes between the add-on and Muster.

Blender's own glTF add-on would change the selection, the frame and the pose, and differs between versions.
"""
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np

TYPES = {5121: "<u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
SHAPES = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
JSON_START = 20


class Glb:
    def __init__(self) -> None:
        self.json: dict[str, Any] = {"asset": {"version": "2.0"}}
        self.binary = bytearray()

    def add(self, kind: str, element: dict[str, Any]) -> int:
        self.json.setdefault(kind, []).append(element)
        return len(self.json[kind]) - 1

    def add_bytes(self, data: bytes) -> int:
        view = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)})
        self.binary += data + bytes(-len(data) % 4)
        return view

    def add_array(self, values: Any, dtype: str = "<f4") -> int:
        """`values` has a row for each element."""
        rows = np.asarray(values, dtype).reshape(len(values), -1)
        return self.add(
            "accessors",
            {
                "bufferView": self.add_bytes(rows.tobytes()),
                "count": len(rows),
                "componentType": next(code for code, each in TYPES.items() if each == dtype),
                "type": next(name for name, width in SHAPES.items() if width == rows.shape[1]),
            },
        )

    def save(self, path: Path) -> None:
        self.json["buffers"] = [{"byteLength": len(self.binary)}]
        text = json.dumps(self.json).encode()
        text += b" " * (-len(text) % 4)
        size = JSON_START + len(text) + 8 + len(self.binary)
        path.write_bytes(
            struct.pack("<4sIII4s", b"glTF", 2, size, len(text), b"JSON")
            + text
            + struct.pack("<I4s", len(self.binary), b"BIN")
            + self.binary
        )

    @classmethod
    def load(cls, path: Path) -> "Glb":
        data = path.read_bytes()
        json_end = JSON_START + struct.unpack_from("<I", data, 12)[0]
        glb = cls()
        glb.json = json.loads(data[JSON_START:json_end])
        glb.binary = bytearray(data[json_end + 8:])
        return glb

    def view(self, index: int) -> bytes:
        view = self.json["bufferViews"][index]
        return bytes(self.binary[view.get("byteOffset", 0):][: view["byteLength"]])

    def _rows(self, place: dict[str, Any], component_type: int, shape: tuple[int, int]) -> np.ndarray:
        view = self.json["bufferViews"][place["bufferView"]]
        dtype = np.dtype(TYPES[component_type])
        strides = (view.get("byteStride", shape[1] * dtype.itemsize), dtype.itemsize)
        start = view.get("byteOffset", 0) + place.get("byteOffset", 0)
        return np.ndarray(shape, dtype, self.binary, start, strides).copy()

    def array(self, index: int) -> np.ndarray:
        accessor = self.json["accessors"][index]
        kind, shape = accessor["componentType"], (accessor["count"], SHAPES[accessor["type"]])
        rows = self._rows(accessor, kind, shape) if "bufferView" in accessor else np.zeros(shape, TYPES[kind])
        if sparse := accessor.get("sparse"):
            changed = self._rows(sparse["indices"], sparse["indices"]["componentType"], (sparse["count"], 1))
            rows[changed[:, 0]] = self._rows(sparse["values"], kind, (sparse["count"], shape[1]))
        return rows / np.iinfo(rows.dtype).max if accessor.get("normalized") else rows
