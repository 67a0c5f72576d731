"""Builds the files that the web tests load: fixtures.py FOLDER"""
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from support import harness
from gltf.document import data_uri
from lod.tubes import Rig, tube
from outfit.kit import Kit, Tube

V, U = np.mgrid[0:1:128j, 0:1:128j]


def muster(*arguments: object) -> None:
    done = subprocess.run([harness.BIN / "muster", *map(str, arguments)], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)


def png(*channels: np.ndarray) -> bytes:
    file = io.BytesIO()
    Image.fromarray((255 * np.stack(channels, 2)).astype(np.uint8)).save(file, "PNG")
    return file.getvalue()


def texture(rig: Rig, *channels: np.ndarray) -> dict[str, int]:
    return {"index": rig.add("textures", source=rig.add("images", uri=data_uri(png(*channels), "image/png")))}


def figure() -> Rig:
    """A mapped body with tangents and a moving morph, a cut-out sleeve with neither, and a rigid hat."""
    rig = Rig()
    x, y = 0.5 * np.sin(4 * np.pi * U), 0.5 * np.sin(6 * np.pi * V)
    bumps = texture(rig, (x + 1) / 2, (y + 1) / 2, (np.sqrt(1 - x * x - y * y) + 1) / 2)
    finish = {"baseColorTexture": texture(rig, U, V, 1 - V), "metallicFactor": 0.3,
              "metallicRoughnessTexture": texture(rig, 0 * V, 0.4 + V / 2, U)}
    skin = rig.add("materials", name="skin", pbrMetallicRoughness=finish, normalTexture=bumps,
                   occlusionTexture=texture(rig, 1 - V / 2, 0 * V, 0 * V),
                   emissiveTexture=texture(rig, V > 0.8, 0 * V, 0 * V), emissiveFactor=[0.5, 0, 0])
    body = tube(radius=0.25)
    bulge = body[0]["NORMAL"] * 0.3 * (np.abs(body[0]["POSITION"][:, 1:2] - 1.4) < 0.3)
    rig.skinned(body, material=skin, targets=[{"POSITION": rig.accessor(bulge)}])
    rig["meshes"][0]["extras"] = {"targetNames": ["bulge"]}
    rig["animations"].clear()
    rig.clip("Bend", *rig.bends, (len(rig["nodes"]) - 1, "weights", [0, 1, 2], [0, 1, 0]))

    lace = {"baseColorTexture": texture(rig, 1 + 0 * V, 1 + 0 * V, U, np.sin(12 * V) > 0),
            "metallicFactor": 0}
    arrays, triangles = tube(rings=8, radius=0.5, heights=(0.1, 0.9))
    del arrays["TANGENT"]
    arrays["COLOR_0"] = np.c_[arrays["TEXCOORD_0"], np.ones(len(arrays["NORMAL"]))]
    rig.skinned((arrays, triangles), 2, material=rig.add(
        "materials", name="lace", pbrMetallicRoughness=lace, normalTexture=bumps, alphaMode="MASK",
        doubleSided=True))

    felt = rig.add("materials", name="felt", pbrMetallicRoughness={"baseColorFactor": [0, 0.6, 0, 1]})
    hat = rig.node("Hat", 7, mesh=rig.shape(tube(rings=4, radius=0.4, heights=(0, 0.2)), material=felt),
                   translation=[0, 0.2, 0])
    rig.node("Plume", hat, mesh=rig.shape(tube(rings=4, radius=0.1, heights=(0, 0.5)), material=felt))
    return rig


def build_figures(folder: Path, sources: Path) -> None:
    source = figure().save(sources / "figure.glb")
    muster("lod", source, "-o", folder, "--for", "web", "--level", "0.4", "--level", "32px",
           "--switch-at", "0.4,0.1")
    muster("lod", source, "-o", folder / "on_node", "--level", "0.4", "--lod0-on-node")
    for textures in ["rgba", "bc"]:
        muster("bake", source, "--textures", textures, "-o", folder / f"figure_{textures}.muster")
    eight = Rig().skinned(tube(radius=0.3), 8).save(sources / "eight.glb")
    muster("bake", eight, "-o", folder / "eight.muster")
    muster("pose", eight, "--clip", "Bend", "--time", 1, "-o", folder / "eight.obj")
    shutil.copy(harness.ROOT / "tests/fuzz/corpus/gltf/levels.gltf", folder / "version_1.gltf")


def build_wardrobe(folder: Path, sources: Path) -> None:
    trunk = Tube(0.2, 0, 2, "body", colour=(0.8, 0.6, 0.4), widening=0.1)
    body = Kit(trunk, moves=True).save(sources / "body.glb")
    weave = np.stack([0.5 + 0.4 * V, 0.6 + 0 * V, 0.5 + 0 * V], 2)
    Kit(Tube(0.3, 0.9, 1.7, "shirt", texture=weave, widening=0.1)).save(sources / "shirt.glb")
    Kit(Tube(0.3, 0, 0.5, "boots", shaded=True)).save(sources / "boots.glb")
    rod = Kit(Tube(0.08, 0, 1, "rod", texture=weave), skinned=False).save(sources / "rod.glb")
    (sources / "mask.png").write_bytes(png(V > 0.5, 0 * V, 0 * V))
    wardrobe = sources / "tubes.wardrobe.json"
    wardrobe.write_text(json.dumps({
        "version": 1, "body": "body.glb", "atlas_size": 256,
        "parts": {"shirt": {"file": "shirt.glb"}, "boots": {"file": "boots.glb"}},
        "parameters": {
            "top": {"type": "option", "parts": ["shirt"], "default": "none"},
            "shod": {"type": "bool", "parts": "boots", "default": False},
            "wide": {"type": "float", "morph": "wide"},
            "trim": {"type": "colour", "region": {"of": "shirt"}, "mask": "mask.png", "replace": True},
            "polish": {"type": "colour", "region": {"of": "boots"}, "default": "#ffffff"}},
        "containers": [{"worn": ["top", "feet"]}, {"held": ["right"]}],
        "items": {
            "shirt": {"parameters": {"slots": "top",
                                     "set": {"top": "shirt", "trim": "#2040e0", "wide": 0.5}}},
            "boots": {"parameters": {"slots": "feet", "set": {"shod": True, "polish": "#80c0ff"}}},
            "<b>rod</b>": {"visual": {"slots": "right", "file": "rod.glb", "socket": "upper",
                                      "translation": [0.7, 0, 0]}}}}))
    muster("bake", wardrobe, "--textures", "encoded", "-o", folder / "wardrobe.muster")
    muster("dress", body, "--wardrobe", wardrobe, "--wear", "shirt,boots,<b>rod</b>",
           "-o", folder / "dressed.glb")

    cloth = Tube(0.28, 0.5, 1.6, "cloak", colour=(0.1, 0.2, 0.9))
    cloak = Kit(cloth, skinned=False).save(sources / "cloak.glb")
    muster("bake", body, "--socket", "side=upper@0.7,0,0", "-o", folder / "body.muster")
    muster("bake", rod, "--rigid", "--textures", "encoded", "-o", folder / "rod.muster")
    for extension in ["muster", "glb"]:
        muster("wrap", body, cloak, "--no-report", "-o", folder / f"cloak.{extension}")
    muster("bake", body, "--clip-set", folder / "body.muster", "-o", folder / "borrower.muster")


def build_player(folder: Path) -> None:
    assets = harness.ASSETS
    muster("bake", assets / "guard.glb", "--clips", assets / "moves.glb", "--textures", "encoded",
           "--controller", assets / "player.controller.json", "-o", folder / "player.muster")
    native = [harness.ROOT / "build/web/native_scene", folder / "player.muster", folder / "native.snapshot"]
    (folder / "native.json").write_bytes(subprocess.run(native, capture_output=True, check=True).stdout)


if __name__ == "__main__":
    output = Path(sys.argv[1])
    shutil.rmtree(output, ignore_errors=True)
    (output / "sources").mkdir(parents=True)
    build_figures(output, output / "sources")
    build_wardrobe(output, output / "sources")
    build_player(output)
