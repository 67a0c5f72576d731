"""Time and size of wardrobes with many parts. Run: python3 -m bench.large_wardrobes"""
import json
import tempfile
from pathlib import Path

import numpy as np

from bench.large_files import cost
from tests.outfit.kit import Kit, Tube, choice_of

COUNTS = [20, 60, 200]
PROPS = 200


def write_layers(folder: Path, shirts: int, coats: int) -> Path:
    """No two garments are alike, and some shirts are wider than some coats."""
    random = np.random.default_rng(1)
    Kit(Tube(0.1, 0, 2, rings=81, sides=24), moves=True).save(folder / "body.glb")
    parts, parameters, items = {}, {}, {}
    for kind, count, radius, layer in ("shirt", shirts, 0.11, 1), ("coat", coats, 0.12, 2):
        names = [f"{kind}{i}" for i in range(count)]
        for name in names:
            wider, bottom, top = random.uniform([0, 0.3, 1.5], [0.012, 0.6, 1.8])
            Kit(Tube(radius + wider, bottom, top, rings=25, sides=24)).save(folder / f"{name}.glb")
            parts[name] = {"file": f"{name}.glb", "layer": layer}
        parameters[kind], kind_items = choice_of(kind, names)
        items.update(kind_items)
    path = folder / "wardrobe.json"
    path.write_text(json.dumps({"version": 1, "body": "body.glb", "parts": parts, "parameters": parameters,
                                "containers": {"worn": ["shirt", "coat"]}, "items": items}))
    return path


def write_props(folder: Path) -> Path:
    texture = np.random.default_rng(1).random((16, 16, 3)).repeat(64, 0).repeat(64, 1)
    items = {}
    for i in range(PROPS):
        Kit(Tube(0.01, 0, 0.5 + i / 1000, texture=texture), skinned=False).save(folder / f"prop{i}.glb")
        items[f"prop{i}"] = {"visual": {"file": f"prop{i}.glb", "socket": "upper"}}
    path = folder / "props.json"
    path.write_text(json.dumps({"version": 1, "body": "body.glb", "containers": {"held": 1}, "items": items}))
    return path


def main() -> None:
    print("| Shirts | Coats | `bake` | File | `dress` in one of each |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        baked = folder / "out.muster"
        for shirts, coats in [(count, 4) for count in COUNTS] + [(count // 2,) * 2 for count in COUNTS]:
            path = write_layers(folder, shirts, coats)
            cells = [shirts, coats, cost("bake", path, "-o", baked), f"{baked.stat().st_size / 1e6:.1f} MB",
                     cost("dress", folder / "body.glb", "--wardrobe", path, "--wear", "shirt0,coat0",
                          "-o", folder / "out.glb")]
            print("|", " | ".join(map(str, cells)), "|", flush=True)
        spent = cost("bake", write_props(folder), "-o", baked)
        megabytes = baked.stat().st_size / 1e6
        print(f"\n{PROPS} props that share a texture of 1024 pixels: {spent}, {megabytes:.1f} MB")


if __name__ == "__main__":
    main()
