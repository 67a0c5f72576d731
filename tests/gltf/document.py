"""Small glTF documents, built by hand for the tests."""
import base64
import io
import json
import struct
from pathlib import Path

import numpy as np
from PIL import Image

from support import harness

COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
QUARTER_TURN = [0, 0, 0.5**0.5, 0.5**0.5]  # about Z


def png(colour):
    file = io.BytesIO()
    Image.new("RGB", (2, 2), colour).save(file, "PNG")
    return file.getvalue()


def data_uri(data, kind="application/octet-stream"):
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


class Document:
    def __init__(self):
        self.json = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}
        self.binary = b""

    def __getitem__(self, key):
        return self.json[key]

    def add(self, kind, **members):
        self.json.setdefault(kind, []).append(members)
        return len(self.json[kind]) - 1

    def view(self, data, **members):
        index = self.add(
            "bufferViews", buffer=0, byteOffset=len(self.binary), byteLength=len(data), **members
        )
        self.binary += data + bytes(-len(data) % 4)
        return index

    def accessor(self, values, dtype="f4", **members):
        rows = np.array(values, dtype).reshape(len(values), -1)
        if dtype == "f4" and np.isfinite(rows).all():
            members.update(min=rows.min(0).tolist(), max=rows.max(0).tolist())
        return self.add(
            "accessors",
            bufferView=self.view(rows.tobytes()),
            componentType=COMPONENTS[dtype],
            count=len(rows),
            type=TYPES[rows.shape[1]],
            **members,
        )

    def mesh(self, positions=TRIANGLE, attributes=(), **members):
        primitive = {"attributes": {"POSITION": self.accessor(positions), **dict(attributes)}, **members}
        return self.add("meshes", primitives=[primitive])

    def node(self, name, parent="scene", **members):
        """A `parent` of None leaves it out of the scene."""
        index = self.add("nodes", name=name, **members)
        if parent == "scene":
            self["scenes"][0]["nodes"].append(index)
        elif parent is not None:
            self["nodes"][parent].setdefault("children", []).append(index)
        return index

    def clip(self, name, *channels):
        """A channel is a node, a path, times, values and, if it is not linear, an interpolation."""
        samplers = [
            {
                "input": self.accessor(times),
                "output": self.accessor(values),
                "interpolation": [*mode, "LINEAR"][0],
            }
            for _, _, times, values, *mode in channels
        ]
        targets = [
            {"sampler": i, "target": {"node": node, "path": path}}
            for i, (node, path, *_) in enumerate(channels)
        ]
        return self.add("animations", name=name, samplers=samplers, channels=targets)

    def texture(self, *rows):
        """Each row of the image has one colour."""
        file = io.BytesIO()
        Image.fromarray(np.array(rows, np.uint8)[:, None].repeat(8, 0)).save(file, "PNG")
        return self.add("textures", source=self.add("images", uri=data_uri(file.getvalue(), "image/png")))

    def weights(self, joints, weights):
        return {"JOINTS_0": self.accessor(joints, "u1"), "WEIGHTS_0": self.accessor(weights)}

    def text(self, uri=None):
        buffer = {"byteLength": len(self.binary), "uri": uri or data_uri(self.binary)}
        return json.dumps({**self.json, "buffers": [buffer]} if self.binary else self.json)

    def save(self, path, uri=None):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix.lower() == ".glb":
            text = json.dumps({**self.json, "buffers": [{"byteLength": len(self.binary)}]}).encode()
            text += b" " * (-len(text) % 4)
            body = (
                struct.pack("<I4s", len(text), b"JSON")
                + text
                + struct.pack("<I4s", len(self.binary), b"BIN")
                + self.binary
            )
            path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
        else:
            path.write_text(self.text(uri))
        return path


def triangle():
    document = Document()
    document.node("Triangle", mesh=document.mesh())
    return document


def arm(prefix="", unit=1):
    """Nodes 0 to 3 are a chain of bones up Y, a metre apart. A triangle at the tip follows the last."""
    document = Document()
    for i, name in enumerate(["Hips", "Spine", "Arm", "Hand"]):
        document.node(prefix + name, i - 1 if i else "scene", translation=[0, unit, 0])
    binds = [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -(i + 1) * unit, 0, 1] for i in range(4)]
    skin = document.add("skins", joints=[0, 1, 2, 3], inverseBindMatrices=document.accessor(binds))
    weights = document.weights([[3, 0, 0, 0]] * 3, [[1, 0, 0, 0]] * 3)
    document.node("Body", mesh=document.mesh((np.array(TRIANGLE) + [0, 4, 0]) * unit, weights), skin=skin)
    return document


def everything():
    """A little of all that has to pass through."""
    document = arm()
    document["asset"].update(copyright="© A Studio", extras={"rev": 7})
    document.json["extras"] = {"pi": 3.141592653589793, "big": 2**53 + 1, "extensions": {"not_one": {}}}
    document.json["extensions"] = {
        "KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 2.5}]},
        "KHR_materials_variants": {"variants": [{"name": "Night"}]},
    }
    document.json["extensionsUsed"] = [
        "KHR_lights_punctual",
        "KHR_materials_variants",
        "KHR_materials_clearcoat",
        "KHR_texture_transform",
        "KHR_animation_pointer",
        "EXT_mesh_gpu_instancing",
        "ACME_glow",
    ]
    document.json["extensionsRequired"] = ["KHR_texture_transform"]
    sampler = document.add("samplers", magFilter=9728, minFilter=9986, wrapS=33071, name="crisp")
    document.add("images", uri=data_uri(png("red"), "image/png"), name="red", extras={"dpi": 72})
    document.add("images", bufferView=document.view(png("blue")), mimeType="image/png")
    document.add("textures", source=0, sampler=sampler)
    document.add("textures", source=1, name="coat")
    transform = {"KHR_texture_transform": {"offset": [0.25, 0.5], "rotation": 0.125}}
    document.add(
        "materials",
        name="Cloth",
        alphaMode="MASK",
        alphaCutoff=0.25,
        doubleSided=True,
        extras={"wet": True},
        pbrMetallicRoughness={
            "baseColorFactor": [0.5, 0.25, 1, 1],
            "metallicFactor": 0,
            "baseColorTexture": {"index": 0, "extensions": transform},
        },
        occlusionTexture={"index": 1, "texCoord": 1, "strength": 0.5},
        extensions={
            "KHR_materials_clearcoat": {"clearcoatFactor": 0.75, "clearcoatTexture": {"index": 1}},
            "ACME_glow": {"haloTexture": {"index": 0}, "power": 3},
        },
    )
    document.add("materials", name="Night")
    body = document["meshes"][0]
    body.update(name="BodyMesh", weights=[0.25], extras={"targetNames": ["Swell"], "artist": "nobody"})
    uvs = document.accessor([[0, 0], [1, 0], [0, 1]])
    body["primitives"][0].update(
        material=0,
        targets=[{"POSITION": document.accessor([[0, 0, 0], [0, 0, 1], [0, 0, 0]])}],
        extensions={"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}},
    )
    body["primitives"][0]["attributes"].update(
        TEXCOORD_0=uvs,
        TEXCOORD_1=uvs,
        _HEAT=document.accessor([1, 2, 3]),
        NORMAL=document.accessor([[0, 0, 1]] * 3),
        TANGENT=document.accessor([[1, 0, 0, -1]] * 3),
        COLOR_0=document.accessor([[255, 0, 51, 255]] * 3, "u1", normalized=True),
    )
    document["skins"][0].update(name="Rig", skeleton=0)
    document["nodes"][2]["extras"] = {"limit": [0, 90]}
    camera = document.add("cameras", type="perspective", perspective={"yfov": 0.7, "znear": 0.1})
    document.node("Eye", 3, camera=camera, extensions={"KHR_lights_punctual": {"light": 0}})
    document.node("Wire", 2, mesh=document.mesh(mode=3, indices=document.accessor([0, 1, 2], "u1")))
    instances = {"attributes": {"TRANSLATION": document.accessor([[0, 0, 0], [2, 0, 0]])}}
    spare = document.node(
        "Spare", None, mesh=document.mesh(), extensions={"EXT_mesh_gpu_instancing": instances}
    )
    document.add("scenes", name="Store", nodes=[spare])
    document.clip(
        "Wave",
        (2, "rotation", [1, 2], [[0, 0, 0, 1], QUARTER_TURN]),
        (4, "weights", [1, 2], [0, 1]),
        (0, "translation", [1, 2], [[0, 1, 0]] * 6, "CUBICSPLINE"),
        (None, "pointer", [1, 2], [0.25, 0.75], "STEP"),
    )
    pointer = {"KHR_animation_pointer": {"pointer": "/materials/0/alphaCutoff"}}
    document["animations"][0]["channels"][3]["target"] = {"path": "pointer", "extensions": pointer}
    document["animations"][0]["extras"] = {"loop": True}
    return document


def end_of_json(glb):
    return 20 + struct.unpack_from("<I", glb, 12)[0]


def read_json(path):
    data = Path(path).read_bytes()
    return json.loads(data[20:end_of_json(data)] if data[:4] == b"glTF" else data)


def read_document(path):
    """From a GLB."""
    data, document = Path(path).read_bytes(), Document()
    document.json, document.binary = read_json(path), data[end_of_json(data) + 8:]
    return document


def read_accessor(path, index):
    """From a GLB that Muster wrote, which never interleaves. Sparse accessors are not read."""
    document = read_document(path)
    accessor = document["accessors"][index]
    start = document["bufferViews"][accessor["bufferView"]]["byteOffset"] + accessor.get("byteOffset", 0)
    dtype = {code: name for name, code in COMPONENTS.items()}[accessor["componentType"]]
    width = {name: width for width, name in TYPES.items()}[accessor["type"]]
    return np.frombuffer(document.binary, dtype, accessor["count"] * width, start).reshape(-1, width)


def read_image(path, index):
    """From a GLB, as rows of RGBA."""
    document = read_document(path)
    view = document["bufferViews"][document["images"][index]["bufferView"]]
    data = document.binary[view["byteOffset"]:][:view["byteLength"]]
    return np.array(Image.open(io.BytesIO(data)).convert("RGBA")).tolist()


def read_obj(path):
    rows = [line.split() for line in Path(path).read_text().splitlines()]
    return (
        np.array([row[1:] for row in rows if row[0] == "v"], float),
        np.array([row[1:] for row in rows if row[0] == "f"], int) - 1,
    )


class Case(harness.Case):
    def muster(self, *arguments, status=0):
        try:
            done = super().muster(*arguments, status=status)
        except AssertionError as failure:
            self.skip_without_draco(str(failure))
            raise
        self.skip_without_draco(done.stderr)
        return done

    def skip_without_draco(self, errors):
        if "this build has no libdraco" in errors:
            self.skipTest("libdraco is absent")

    def path_of(self, model):
        return model.save(self.folder / "model.gltf") if isinstance(model, Document) else model

    def posed(self, model, *options):
        """The vertices and the triangles."""
        self.muster("pose", self.path_of(model), *options, "-o", self.folder / "posed.obj")
        return read_obj(self.folder / "posed.obj")

    def assert_posed(self, model, expected, *options):
        np.testing.assert_allclose(self.posed(model, *options)[0], expected, atol=2e-5)

    def convert(self, model, name="out.glb", *options):
        self.muster("convert", self.path_of(model), *options, "-o", self.folder / name)
        return self.folder / name

    def inspect(self, model, *options):
        return self.muster_json("inspect", self.path_of(model), *options)

    def assert_refused(self, model, *words, options=()):
        """One line that names the file, has the words, and ends in a cure."""
        path = self.path_of(model)
        error = self.muster("convert", path, *options, "-o", self.folder / "refused.glb", status=1).stderr
        self.assertRegex(error, r"\Aerror: [^\n]+; [^\n]+\n\Z")
        for word in [*words] if options else [path.name, *words]:
            self.assertIn(word, error)
        self.assertFalse((self.folder / "refused.glb").exists())
