"""Installs the add-on's zip in a Blender with settings of its own, and runs in_blender.py or in_window.py.

MUSTER_ZIP names a zip of `./dev package` to test. Without it, the zip is made of this build's files.
"""
import os
import shutil
import subprocess
import tomllib
import unittest
import zipfile
from pathlib import Path

from support import harness

HERE = Path(__file__).parent
ZIP = harness.BIN.parent / "muster_lod.zip"
CURRENT = os.environ.get("MUSTER_BLENDER")
needs_current = unittest.skipUnless(CURRENT, "Blender 5 was not found; ./dev engines fetches it")


class Addon(harness.Case):
    def run_program(self, *command):
        environment = {**os.environ, "MUSTER_BIN": str(harness.BIN), "LIBGL_ALWAYS_SOFTWARE": "1",
                       "BLENDER_USER_RESOURCES": str(self.folder), "XDG_CACHE_HOME": str(self.folder),
                       "GALLIVM_PERF": "nopt", "WAYLAND_DISPLAY": ""}
        done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              text=True, timeout=500)
        self.assertEqual(done.returncode, 0, done.stdout)
        return done.stdout

    def zip_with_program(self):
        if "MUSTER_ZIP" in os.environ:
            return os.environ["MUSTER_ZIP"]
        path = shutil.copy(ZIP, self.folder)
        with zipfile.ZipFile(path, "a") as archive:
            # A copy of the program would not find its libraries.
            archive.writestr("muster_lod/bin/muster", '#!/bin/sh\nexec "$MUSTER_BIN/muster" "$@"\n')
        return path

    def install(self, blender):
        """As the preferences' button does."""
        version = self.run_program(blender, "--version").split("Blender ")[1].split(".")
        path = self.zip_with_program()
        if (int(version[0]), int(version[1])) >= (4, 2):
            self.run_program(blender, "--command", "extension", "install-file", "--repo=user_default", path)
        else:
            self.run_program(blender, "-b", "--python-exit-code", "1", "--python-expr",
                             f"import bpy; bpy.ops.preferences.addon_install(filepath={str(path)!r})")

    def run_cases(self, blender):
        self.install(blender)
        self.run_program(blender, "-b", "-t", "1", "--python-exit-code", "1",
                         "--python", HERE / "in_blender.py")

    def test_installed_manifest(self):
        with zipfile.ZipFile(ZIP) as archive:
            manifest = tomllib.loads(archive.read("muster_lod/blender_manifest.toml").decode())
        self.assertIn(manifest["version"], self.muster("--version").stdout)
        for text in (manifest["tagline"], *manifest["permissions"].values()):
            self.assertLessEqual(len(text), 64)  # Blender refuses longer ones

    @unittest.skipUnless(shutil.which("blender"), "Blender is not installed")
    def test_installed_blender(self):
        self.run_cases("blender")

    @needs_current
    def test_current_blender(self):
        self.run_cases(CURRENT)

    @needs_current
    def test_window(self):
        self.install(CURRENT)
        output = self.run_program("xvfb-run", "-a", "-s", "-screen 0 800x600x24", CURRENT,
                                  "--enable-event-simulate", "--python", HERE / "in_window.py")
        self.assertIn("Every button worked", output)
        self.assertNotIn("Traceback", output)  # Blender only prints a fault in a panel


if __name__ == "__main__":
    harness.main()
