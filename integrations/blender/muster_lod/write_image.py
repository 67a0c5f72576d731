"""Blender's images as the PNG and JPEG files that glTF holds."""
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Image

Channel = tuple[Image, int, bool] | None  # with whether it is inverted; None is full everywhere
PNG, JPEG = b"\x89PNG", b"\xff\xd8"


def stored_file(image: Image) -> bytes | None:
    """Its own, if that is up to date and of a kind that glTF allows."""
    if image.is_dirty or image.source != "FILE":
        return None
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    data = image.packed_file.data if image.packed_file else path.read_bytes() if path.is_file() else b""
    return data if data.startswith((PNG, JPEG)) else None


def pixels_of(image: Image) -> np.ndarray:
    """Rows of RGBA, as an eight-bit file would hold them."""
    width, height = image.size
    pixels = np.empty(width * height * image.channels, np.float32)
    image.pixels.foreach_get(pixels)
    pixels = pixels.reshape(height, width, -1).clip(0, 1)
    if image.is_float and not image.colorspace_settings.is_data:  # Blender keeps such colours linear
        linear = pixels[..., :3]
        linear[:] = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return pixels


def compose(channels: list[Channel]) -> bytes:
    """A PNG file with these four channels, as large as the largest of them."""
    sources = {image: pixels_of(image) for image in {channel[0] for channel in channels if channel}}
    height, width, _ = max((pixels.shape for pixels in sources.values()), key=np.prod)
    composed = np.ones((height, width, 4), np.float32)
    for index, channel in enumerate(channels):
        if channel:
            pixels = sources[channel[0]]
            rows = np.arange(height) * pixels.shape[0] // height
            columns = np.arange(width) * pixels.shape[1] // width
            values = pixels[rows[:, None], columns, min(channel[1], pixels.shape[2] - 1)]
            composed[..., index] = 1 - values if channel[2] else values
    scratch = bpy.data.images.new("Muster scratch", width, height, alpha=True)
    try:
        scratch.pixels.foreach_set(composed.ravel())
        scratch.pack()
        return scratch.packed_file.data
    finally:
        bpy.data.images.remove(scratch)


def encode(channels: list[Channel]) -> bytes:
    """An image's own file, where that already has the channels in their places."""
    images = {channel[0] for channel in channels if channel}
    in_place = all(channel[1:] == (index, False) for index, channel in enumerate(channels) if channel)
    return (len(images) == 1 and in_place and stored_file(*images)) or compose(channels)
