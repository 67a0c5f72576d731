"""Small characters that use what the guard does not."""
import io
import json

import numpy as np
from PIL import Image

from gltf.document import data_uri
from lod import tubes

REPEAT, CLAMP, MIRROR = 10497, 33071, 33648
TEXTURE_SIZE = 60, 72  # its mip levels are not whole blocks


def texture(document, paint, **sampler):
    """`paint` takes U and V, and gives the channels from 0 to 1."""
    v, u = np.meshgrid(*((np.arange(side) + 0.5) / side for side in TEXTURE_SIZE), indexing="ij")
    pixels = np.stack(np.broadcast_arrays(*paint(u, v)), -1)
    file = io.BytesIO()
    Image.fromarray((255 * pixels).round().astype(np.uint8)).save(file, "PNG")
    image = document.add("images", uri=data_uri(file.getvalue(), "image/png"))
    return {"index": document.add("textures", source=image, sampler=document.add("samplers", **sampler))}


def bumps(u, v):
    x, y = 0.5 * np.sin(6 * np.pi * u), 0.5 * np.sin(8 * np.pi * v)
    return (x + 1) / 2, (y + 1) / 2, (np.sqrt(1 - x * x - y * y) + 1) / 2


def painted(tangents=True):
    """Eight influences, vertex colours, two morphs, cut-outs, and every kind of texture."""
    rig = tubes.Rig()
    material = rig.add(
        "materials", name="Paint", alphaMode="MASK", doubleSided=True, emissiveFactor=[0.1, 0.05, 0.3],
        pbrMetallicRoughness={
            "baseColorFactor": [0.9, 0.8, 0.7, 1], "metallicFactor": 0.5,
            "baseColorTexture": texture(rig, lambda u, v: (u, 0.9 - v / 2, 0.5, abs(v - 0.3) > 0.04)),
            "metallicRoughnessTexture": texture(rig, lambda u, v: (1, 0.4 + u / 2, v))},
        normalTexture=texture(rig, bumps),
        occlusionTexture=texture(rig, lambda u, v: (0.3 + 0.7 * v,) * 3),
        emissiveTexture=texture(rig, lambda u, v: (v, 1 - v, 1 - v)))
    arrays, triangles = tubes.tube(sides=24, radius=0.35)
    arrays["TANGENT"][:, 3] = 1
    arrays["COLOR_0"] = 1 - 0.6 * arrays["TEXCOORD_0"][:, [1, 1, 0]] * [1, 0, 1]
    if not tangents:
        del arrays["TANGENT"]
    height = arrays["POSITION"][:, 1:2]
    targets = [{"POSITION": rig.accessor(arrays["NORMAL"] * 0.2 * (abs(height - at) < 0.3))}
               for at in (0.5, 1.5)]
    rig.skinned((arrays, triangles), 8, material=material, targets=targets)
    rig["meshes"][0]["extras"] = {"targetNames": ["Low", "High"]}
    rig.clip("Swell", *rig.bends, (len(rig["nodes"]) - 1, "weights", [0, 2], [0, 1, 1, 0]))
    return rig


def wrapped(**sampler):
    """Its V runs from -1 to 2, over a texture that goes from black to red."""
    rig = tubes.Rig()
    arrays, triangles = tubes.tube(radius=0.35)
    arrays["TEXCOORD_0"] = arrays["TEXCOORD_0"] * [1, 3] - [0, 1]
    colour = texture(rig, lambda u, v: (v, 0, 0), **sampler)
    material = tubes.coloured(rig, [1, 1, 1, 1], baseColorTexture=colour, metallicFactor=0)
    return rig.skinned((arrays, triangles), material=material)


def with_props(uvs=True):
    """A scaled body with a morph, a mirrored prop on its last bone, and a base beside the rig."""
    rig = tubes.Rig(scale=[0.8] * 3, translation=[0.2, 0, 0])
    body = tubes.tube()
    if not uvs:
        del body[0]["TEXCOORD_0"], body[0]["TANGENT"]
    swell = [{"POSITION": rig.accessor(body[0]["NORMAL"] * 0.1)}]
    rig.skinned(body, material=tubes.coloured(rig, [0.8, 0.3, 0.2, 1]), targets=swell)
    rig["meshes"][0]["extras"] = {"targetNames": ["Swell"]}
    rig.clip("Swell", *rig.bends, (len(rig["nodes"]) - 1, "weights", [0, 2], [0, 1]))
    prop = rig.shape(tubes.capsule(heights=(0, 0.6)), material=tubes.coloured(rig, [0.2, 0.3, 0.8, 1]))
    rig.node("Prop", tubes.BONES - 1, mesh=prop, translation=[0.2, 0, 0], rotation=tubes.turn(-1.2),
             scale=[-1, 1, 1])
    rig.node("Base", mesh=prop, translation=[-0.6, 0, 0])
    return rig


def write_dyed_wardrobe(folder):
    """A tinted body, and a vest with a dye that multiplies and one that replaces. `dyes` sets all three."""
    tubes.painted([0.6, 0.6, 0.6, 1]).save(folder / "body.glb")
    vest = tubes.Rig()
    cloth = texture(vest, lambda u, v: (0.5 + 0.3 * u, 0.4 + 0.2 * u, 0.2))
    vest.skinned(tubes.tube(radius=0.35, heights=(0.4, 1.6)),
                 material=tubes.coloured(vest, [1, 1, 1, 1], baseColorTexture=cloth, metallicFactor=0))
    vest.save(folder / "vest.glb")
    halves = np.uint8([[[255, 0, 0]], [[0, 255, 0]]])
    Image.fromarray(halves.repeat(32, 0).repeat(64, 1)).save(folder / "mask.png")
    dye = {"type": "colour", "region": {"of": "vest"}, "mask": "mask.png"}
    colours = {"skin": "#ff6030", "low": "#40ff80", "high": "#2040c0"}
    (folder / "wardrobe.json").write_text(json.dumps({
        "version": 1, "body": "body.glb", "levels": ["0.5"], "parts": {"vest": {"file": "vest.glb"}},
        "parameters": {"vest": {"type": "bool", "parts": "vest", "default": True},
                       "skin": {"type": "colour", "region": {"of": "body"}, "default": "#ffffff"},
                       "low": {**dye, "channel": "r", "default": "#ffffff"},
                       "high": {**dye, "channel": "g", "replace": True}},
        "containers": [{"worn": ["dyes"]}],
        "items": {"dyes": {"parameters": {"set": colours}}}}))
    return folder / "wardrobe.json"
