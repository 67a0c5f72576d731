"""What every script test needs: the built tool, the real characters, and a visible skip."""
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ASSETS = ROOT / "assets"
BIN = Path(os.environ.get("MUSTER_BIN", ROOT / "build/bin"))
SHARED = Path(os.environ.get("MUSTER_SHARED", ROOT.parent / "shared")).resolve()
SKIPPED = 77  # the status that ctest shows as a skip

needs_shared = unittest.skipUnless(SHARED.is_dir(), f"the real characters are absent from {SHARED}")
sys.path += [str(SHARED / "judge"), str(ROOT)]


class Case(unittest.TestCase):
    """A test with an empty folder of its own."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def muster(self, *arguments, status=0):
        done = subprocess.run([BIN / "muster", *map(str, arguments)], capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertNotIn("Sanitizer", done.stderr)
        self.assertNotIn("runtime error:", done.stderr)
        return done

    def muster_json(self, *arguments):
        return json.loads(self.muster(*arguments, "--json").stdout)


def main():
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    # ctest has one result for a script, and "Passed" would hide a case that did not run.
    sys.exit(SKIPPED if result.skipped else 0)
