"""python3 -m bench.peers FILE...: each tool's error at each level, and how Muster compares with the best."""
import argparse
import json
import shutil
import statistics
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from .document import Document
from .table import Table
from .tools import MUSTER, build_peer_levels, prepare_source, require_programs, run

DEFAULT_LEVELS = ["0.5:4", "0.25:2", "0.1:2"]
BUDGET_SLACK = 1.05


@dataclass
class Score:
    character: str
    level: str
    tool: str
    triangles: int
    vertices: int
    max_mm: float
    rms_mm: float
    in_budget: bool


def build_muster_levels(muster: Path, source: Path, levels: list[str]) -> list[Path]:
    folder = source.parent / "muster"
    run(muster, "lod", source, "-o", folder, "--split", *(f"--level={level}" for level in levels))
    return [folder / f"source_LOD{index + 1}.glb" for index in range(len(levels))]


def score_character(muster: Path, path: Path, levels: list[str], folder: Path) -> list[Score]:
    source = prepare_source(muster, path, folder)
    triangles = sum(len(Table.load(folder / "meshes" / f"{node['mesh']}.table").faces)
                    for node in Document(source).json["nodes"]
                    if (folder / "meshes" / f"{node.get('mesh')}.table").exists())
    files = {"muster": build_muster_levels(muster, source, levels), **build_peer_levels(source, levels)}
    scores = []
    for index, level in enumerate(levels):
        budget = BUDGET_SLACK * triangles * float(level.split(":")[0])
        result = json.loads(run(muster, "measure", "--json", source, *(own[index] for own in files.values())))
        for tool, row in zip(files, result["levels"][-len(files):]):
            scores.append(Score(path.stem, level, tool, row["triangles"], row["vertices"],
                                row["motion_max_mm"], row["motion_rms_mm"], row["triangles"] <= budget))
    return scores


def print_scores(scores: list[Score]) -> None:
    print("| Character | Level | Tool | Triangles | Vertices | Worst, mm | RMS, mm |")
    print("|---|---|---|--:|--:|--:|--:|")
    for score in scores:
        print(f"| {score.character} | {score.level} | {score.tool} "
              f"| {score.triangles}{'' if score.in_budget else ' (over budget)'} | {score.vertices} "
              f"| {score.max_mm:.2f} | {score.rms_mm:.3f} |")


def print_summary(scores: list[Score], measure: str, name: str) -> None:
    ratios = []
    for ours in (score for score in scores if score.tool == "muster" and getattr(score, measure) > 0):
        peers = [getattr(score, measure) for score in scores if score.tool != "muster" and score.in_budget
                 and (score.character, score.level) == (ours.character, ours.level)]
        if peers:
            ratios.append(max(min(peers) / getattr(ours, measure), sys.float_info.min))
    if ratios:
        print(f"{name}, best peer over Muster: {statistics.geometric_mean(ratios):.2f} in the geometric mean "
              f"of {len(ratios)} levels, and {min(ratios):.2f} at the weakest.")


def level_argument(text: str) -> str:
    ratio, influences = text.split(":")
    if not (0 < float(ratio) < 1 and 1 <= int(influences) <= 8):
        raise ValueError(text)
    return text


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.peers", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--level", action="append", type=level_argument, metavar="RATIO:INFLUENCES")
    parser.add_argument("--muster", type=Path, default=MUSTER)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep every tool's levels, to look at")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    require_programs(arguments.muster)

    scores = []
    for path in arguments.files:
        print(path, file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            scores += score_character(arguments.muster, path, arguments.level or DEFAULT_LEVELS, Path(folder))
            if arguments.keep:
                shutil.copytree(folder, arguments.keep / path.stem, dirs_exist_ok=True)
    if arguments.json:
        print(json.dumps([asdict(score) for score in scores], indent=1))
        return
    print_scores(scores)
    print()
    print_summary(scores, "max_mm", "Worst error")
    print_summary(scores, "rms_mm", "RMS error")


if __name__ == "__main__":
    main()
