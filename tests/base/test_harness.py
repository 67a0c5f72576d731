"""What a script test's exit status tells ctest."""
import subprocess
import sys

from support import harness

SCRIPT = """
from support import harness
class Cases(harness.Case):
    def test_first(self): {}
    def test_second(self): {}
harness.main()
"""


class Status(harness.Case):
    def status_of(self, first, second):
        command = [sys.executable, "-c", SCRIPT.format(first, second)]
        return subprocess.run(command, capture_output=True).returncode

    def test_one_skipped_case_shows_but_hides_no_failure(self):
        self.assertEqual(self.status_of("pass", "pass"), 0)
        self.assertEqual(self.status_of("pass", "self.skipTest('absent')"), harness.SKIPPED)
        self.assertEqual(self.status_of("self.fail()", "self.skipTest('absent')"), 1)


if __name__ == "__main__":
    harness.main()
