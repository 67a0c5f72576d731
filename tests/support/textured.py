"""Squares with textures, as glTF, and the images of a .muster file."""
import base64
import io
import json
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

ENCODINGS = ["rgba", "png", "jpeg", "bc1", "bc3", "bc4", "bc5"]
Json = dict[str, Any]


def waves(width: int, height: int, seed: int = 0) -> Image.Image:
    """Smooth and opaque, with each channel unlike the others, and no two sides alike."""
    y, x = np.mgrid[:height, :width]
    u, v = (x + 0.5) / width, (y + 0.5) / height
    channels = [0.55 + 0.4 * np.sin(5 * u + seed), 0.1 + 0.7 * v, 0.3 + 0.2 * np.cos(7 * u * v + seed),
                np.ones(u.shape)]
    return Image.fromarray(np.round(255 * np.dstack(channels)).astype(np.uint8))


def bumps(width: int, height: int) -> Image.Image:
    y, x = np.mgrid[:height, :width]
    normals = np.dstack([0.6 * np.sin(x / 9), 0.6 * np.cos(y / 7), np.ones(x.shape)])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    return Image.fromarray(np.round(127.5 + 127.5 * normals).astype(np.uint8))


def as_file(image: Image.Image, kind: str = "png", **options: Any) -> bytes:
    file = io.BytesIO()
    (image.convert("RGB") if kind == "jpeg" else image).save(file, kind, **options)
    return file.getvalue()


def material(colour: int | None = None, finish: int | None = None, **more: Any) -> Json:
    """Numbers are those of images. `more` has glTF's keys."""
    maps = {"baseColorTexture": colour, "metallicRoughnessTexture": finish}
    core = {key: {"index": image} for key, image in maps.items() if image is not None}
    return {"pbrMetallicRoughness": core,
            **{key: {"index": value} if key.endswith("Texture") else value for key, value in more.items()}}


def save_squares(path: Path, files: list[bytes], materials: list[Json], nearest: bool = False) -> Path:
    """A row of squares that face +Z, one for each material."""
    def uri(data: bytes) -> str:
        return "data:application/octet-stream;base64," + base64.b64encode(data).decode()

    corners = [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)]
    data = struct.pack("<30f", *(value for x, y in corners for value in (x, y, 0, x, 1 - y)))
    attributes = {"POSITION": 0, "TEXCOORD_0": 1}
    numbers = range(len(materials))
    path.write_text(json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": list(numbers)}], "materials": materials,
        "nodes": [{"mesh": i, "translation": [i, 0, 0]} for i in numbers],
        "meshes": [{"primitives": [{"attributes": attributes, "material": i}]} for i in numbers],
        "images": [{"uri": uri(file)} for file in files],
        "samplers": [{"magFilter": 9728 if nearest else 9729}],
        "textures": [{"source": i, "sampler": 0} for i in range(len(files))],
        "accessors": [{"bufferView": 0, "byteOffset": offset, "componentType": 5126, "type": kind, "count": 6}
                      for offset, kind in ((0, "VEC3"), (12, "VEC2"))],
        "bufferViews": [{"buffer": 0, "byteLength": len(data), "byteStride": 20}],
        "buffers": [{"byteLength": len(data), "uri": uri(data)}]}))
    return path


@dataclass
class StoredImage:
    width: int
    height: int
    encoding: str
    data: bytes  # of a PNG or a JPEG; otherwise up to the end of the section

    def decode(self, mip: int = 0) -> np.ndarray:
        """By PIL, which knows nothing of Muster."""
        if self.encoding == "rgba":
            return np.asarray(Image.frombytes("RGBA", (self.width, self.height), self.data), int)
        if self.encoding in ("png", "jpeg"):
            return np.asarray(Image.open(io.BytesIO(self.data)).convert("RGBA"), int)
        mode, number, size = {"bc1": ("RGBA", 1, 8), "bc3": ("RGBA", 3, 16), "bc4": ("L", 4, 8),
                              "bc5": ("RGB", 5, 16)}[self.encoding]
        sides = [(max(self.width >> i, 1), max(self.height >> i, 1)) for i in range(mip + 1)]
        start = sum(-(-width // 4) * -(-height // 4) * size for width, height in sides[:-1])
        image = Image.frombytes(mode, sides[-1], self.data[start:], "bcn", (number, self.encoding.upper()))
        return np.asarray(image.convert("RGBA"), int)


def read_images(path: Path) -> list[StoredImage]:
    file = path.read_bytes()
    rows = (struct.unpack_from("<4sIQQ", file, 24 + 24 * i) for i in range(file[12]))
    sections = {tag: file[offset:offset + size] for tag, _, offset, size in rows}
    return [StoredImage(width, height, ENCODINGS[encoding], sections[b"DATA"][at:at + size if size else None])
            for _, width, height, at, encoding, size in struct.iter_unpack("<6I", sections[b"IMAG"])]
