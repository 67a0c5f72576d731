"""Run from the repository's root: python3 -m assets.generator"""
import argparse
from pathlib import Path
from typing import Callable

from . import export
from .armour import build_boots, build_cuirass
from .body import build_body
from .crossbow import build_crossbow
from .garments import build_gloves, build_hat, build_shirt
from .glb import Glb
from .mesh import Mesh
from .props import build_helmet, build_shield, build_sword

ASSETS: dict[str, tuple[Callable[[], Mesh], Callable[[str, Mesh], Glb]]] = {
    "guard": (build_body, export.character),
    "sword": (build_sword, export.prop),
    "shield": (build_shield, export.prop),
    "crossbow": (build_crossbow, export.prop),
    "helmet": (build_helmet, export.prop),
    "garments/shirt": (build_shirt, export.garment),
    "garments/gloves": (build_gloves, export.garment),
    "garments/hat": (build_hat, export.garment),
    "parts/boots": (build_boots, export.part),
    "parts/cuirass": (build_cuirass, export.part),
}
MOVES = "moves"
NAMES = [*ASSETS, MOVES]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m assets.generator",
                                     description="Writes the sample assets.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)} (default: all)")
    parser.add_argument("-o", "--output", type=Path, default=Path(__file__).parent.parent, metavar="DIR")
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(NAMES):
        parser.error(f"there is no asset '{name}': choose from {', '.join(NAMES)}")
    for name in arguments.names or NAMES:
        path = arguments.output / f"{name}.glb"
        if name == MOVES:
            export.moves().save(path)
            print(f"{path}: clips")
            continue
        build, to_gltf = ASSETS[name]
        mesh = build()
        to_gltf(path.stem.capitalize(), mesh).save(path)
        print(f"{path}: {len(mesh.triangles)} triangles")


if __name__ == "__main__":
    main()
