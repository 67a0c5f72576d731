"""python3 -m bench.peers.screen FILE...: the triangles that look right at each size on screen."""
import argparse
import json
import math
import statistics
import tempfile
import time
from pathlib import Path

from .tools import MUSTER, build_peer_levels, prepare_source, require_programs, run

SIZES = (256, 128, 64, 32, 16)
FEWEST_TRIANGLES = 35  # of a peer's last level


def needed(ladder: list[tuple[int, int]], size: int) -> float:
    """Between the two of a tool's levels, as triangles and good_to_px, on either side of the size."""
    rungs = sorted(ladder)
    first = next(index for index, (_, good_to) in enumerate(rungs) if good_to >= size)
    if first == 0:
        return rungs[0][0]
    (few, below), (many, above) = rungs[first - 1:first + 1]
    return float(few * (many / few) ** (math.log(size / max(below, 1)) / math.log(above / max(below, 1))))


def peer_needs(muster: Path, source: Path, triangles: int) -> list[float]:
    ratios = [2.0**-power for power in range(1, 13) if triangles * 2.0**-power >= FEWEST_TRIANGLES]
    ladders = []
    for files in build_peer_levels(source, [f"{ratio}:4" for ratio in ratios]).values():
        ladder = [(triangles, 512)]
        for file in files:
            level = json.loads(run(muster, "measure", "--json", source, file, check=False)).get("levels")
            ladder += [(level[0]["triangles"], level[0]["good_to_px"])] if level else []  # or nothing is left
        ladders.append(ladder)
    return [min(needed(ladder, size) for ladder in ladders) for size in SIZES]


def print_character(muster: Path, path: Path, folder: Path) -> list[float]:
    source = prepare_source(muster, path, folder)
    started = time.monotonic()
    chain = json.loads(run(muster, "lod", source, "--auto", "--json", "-o", folder / "muster"))
    seconds, levels = time.monotonic() - started, chain["levels"]
    starts = [level["screen_height"] * chain["screen_pixels"] for level in levels[:-1]]
    shown = [levels[sum(start > size - 0.01 for start in starts)]["triangles"] for size in SIZES]
    needs = peer_needs(muster, source, levels[0]["triangles"])
    cells = " | ".join(f"{own:,} / {need:,.0f}" for own, need in zip(shown, needs))
    print(f"| {path.stem} | {cells} | {seconds:.0f} s |", flush=True)
    return [need / own for own, need in zip(shown, needs)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.peers.screen", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--muster", type=Path, default=MUSTER)
    arguments = parser.parse_args()
    require_programs(arguments.muster)
    print(f"| Muster / best peer | {' | '.join(f'{size} px' for size in SIZES)} | Built in |")
    print("|---|" + "--:|" * (len(SIZES) + 1))
    ratios = []
    for path in arguments.files:
        with tempfile.TemporaryDirectory() as folder:
            ratios += print_character(arguments.muster, path, Path(folder))
    print(f"\nBest peer over Muster: {statistics.geometric_mean(ratios):.2f} in the geometric mean, "
          f"and {min(ratios):.2f} at the weakest.")


if __name__ == "__main__":
    main()
