"""Running Muster and its peers on one source."""
import shutil
import subprocess
import sys
from pathlib import Path

from .document import Document
from .table import Table

HERE = Path(__file__).resolve().parent
MUSTER = HERE.parents[1] / "build/bin/muster"


def require_programs(muster: Path) -> None:
    for program in str(muster), "blender", "node":
        if not shutil.which(program):
            sys.exit(f"{program} is missing; see {HERE / 'README.md'}")


def run(*command: str | Path, check: bool = True) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if check and done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def prepare_source(muster: Path, path: Path, folder: Path) -> Path:
    source = folder / "source.glb"
    run(muster, "convert", path, "-o", source)
    document = Document(source)
    document.drop_morphs()
    document.save(source)
    for index, mesh in enumerate(document.json["meshes"]):
        table = document.table(mesh)
        if len(table.faces):
            table.save(folder / "meshes" / f"{index}.table")
    return source


def build_peer_levels(source: Path, levels: list[str]) -> dict[str, list[Path]]:
    folder = source.parent
    ratios = [level.split(":")[0] for level in levels]
    run("blender", "--background", "--factory-startup", "--python-exit-code", "1",
        "--python", HERE / "decimate.py", "--", folder, *ratios)
    run("node", HERE / "meshopt.js", folder, *ratios)
    files: dict[str, list[Path]] = {}
    for peer in sorted((folder / "peers").iterdir()):
        files[peer.name] = [folder / f"{peer.name}_LOD{index + 1}.glb" for index in range(len(levels))]
        for index, level in enumerate(levels):
            document = Document(source)
            for path in sorted((peer / str(index)).iterdir()):
                document.replace(int(path.stem), Table.load(path), influences=int(level.split(":")[1]))
            document.save(files[peer.name][index])
    return files
