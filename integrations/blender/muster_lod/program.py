"""Finding and running the muster program."""
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, Generator

import bpy

from .source import Refusal

Progress = tuple[float, str]
BUNDLED = Path(__file__).with_name("bin") / ("muster.exe" if sys.platform == "win32" else "muster")


def how_to_get_it() -> str:
    if sys.platform == "darwin":
        return (
            "There is no ready-made muster program for macOS. Build it from Muster's source with CMake, as "
            "its docs/building.md says, and give its path in the add-on's preferences"
        )
    return (
        "The muster program was not found. Install the add-on's zip for your system, which has it, or give "
        "its path in the add-on's preferences"
    )


def is_bundled() -> bool:
    """Linux's program is of no use on macOS, where it has the same name."""
    return sys.platform != "darwin" and BUNDLED.is_file()


def find_program() -> str:
    chosen = bpy.context.preferences.addons[__package__].preferences.program
    if not chosen and is_bundled():
        if not os.access(BUNDLED, os.X_OK):
            BUNDLED.chmod(0o755)  # Blender unpacks a zip without its permissions
        return str(BUNDLED)
    if program := shutil.which(bpy.path.abspath(chosen) if chosen else "muster"):
        return str(Path(program).resolve())
    if chosen:
        raise Refusal(f"'{chosen}' was not found; correct it in the add-on's preferences")
    raise Refusal(how_to_get_it())


def has_ended(process: subprocess.Popen) -> bool:
    try:
        process.wait(timeout=0.005)
        return True
    except subprocess.TimeoutExpired:
        return False


def lines_after(log: Path, prefix: str) -> list[str]:
    whole_lines = log.read_text("utf-8", "replace").split("\n")[:-1]
    return [line.removeprefix(prefix) for line in whole_lines if line.startswith(prefix)]


def call(command: list[str], folder: Path, start: float) -> Generator[Progress, None, dict[str, Any]]:
    """Yields its progress, from `start` to one."""
    # Files, unlike pipes, need no thread to drain them.
    result, log = folder / "result.json", folder / "log.txt"
    with open(result, "wb") as out, open(log, "wb") as err:
        process = subprocess.Popen(
            [*command, "--json"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    try:
        while not has_ended(process):
            share, _, stage = ["0 Running", *lines_after(log, "progress: ")][-1].partition(" ")
            yield start + (1 - start) * float(share), stage
    finally:
        if process.poll() is None:
            process.terminate()
        process.wait()
    if process.returncode != 0:
        errors = lines_after(log, "error: ")
        raise Refusal(errors[-1] if errors else f"Muster stopped with status {process.returncode}")
    return json.loads(result.read_bytes())
