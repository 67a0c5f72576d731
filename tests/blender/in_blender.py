"""Runs the tests of cases/ inside Blender, where the add-on is installed. Words after -- go to unittest."""
import sys
import unittest
from pathlib import Path

import bpy

HERE = Path(__file__).parent
sys.path.append(str(HERE))
from cases.support import PACKAGE  # noqa: E402

bpy.ops.preferences.addon_enable(module=PACKAGE)
chosen = sys.argv[sys.argv.index("--") + 1:] if "--" in sys.argv else []
words = ["in_blender", "discover", "-v", f"-s{HERE / 'cases'}", f"-t{HERE}", *chosen]
result = unittest.main(module=None, argv=words, exit=False).result
bpy.ops.preferences.addon_disable(module=PACKAGE)
sys.exit(0 if result.testsRun and result.wasSuccessful() and not hasattr(bpy.types.Scene, "muster") else 1)
