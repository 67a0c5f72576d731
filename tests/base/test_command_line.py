"""What every subcommand has in common."""
import json
import os
import re
import resource
import shutil
import signal
import subprocess

from support.harness import ASSETS, BIN, ROOT, Case, main


def start(command):
    """A shell starts background jobs with Ctrl-C ignored, which their children would inherit."""
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))


class CommandLine(Case):
    def commands(self):
        return re.findall(r"^  (\w+) ", self.muster("--help").stdout, re.MULTILINE)

    def test_every_command_has_help_and_json(self):
        self.assertLessEqual({"inspect", "lod", "measure", "bake", "pose", "bench"}, set(self.commands()))
        for command in self.commands():
            self.assertIn("--json", self.muster(command, "--help").stdout)

    def test_the_manual_names_every_option(self):
        manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
        for command in self.commands():
            for option in re.findall(r"^  (--[\w-]+)", self.muster(command, "--help").stdout, re.MULTILINE):
                self.assertTrue(option in manual, f"docs/ does not mention {option} of {command}")

    def test_bad_usage_gives_status_2_and_the_nearest_name(self):
        self.assertIn("muster lod", self.muster("lodd", status=2).stderr)
        self.assertIn("--split", self.muster("lod", "a.glb", "--splt", status=2).stderr)
        self.assertIn("needs a value", self.muster("lod", "a.glb", "-o", status=2).stderr)
        self.assertIn("whole number", self.muster("inspect", "a.glb", "--threads=1.5", status=2).stderr)
        for command in self.commands():
            self.muster(command, status=2)

    def test_bad_input_gives_status_1_and_one_line(self):
        cut = self.folder / "cut.glb"
        cut.write_bytes((ASSETS / "guard.glb").read_bytes()[:5000])
        empty = self.folder / "empty.gltf"
        empty.write_text(json.dumps({"asset": {"version": "2.0"}, "nodes": [{}], "scenes": [{"nodes": [0]}]}))
        for path in (self.folder / "missing.glb", cut, empty):
            for command, output in (("lod", "levels"), ("bake", "a.muster"), ("pose", "a.obj")):
                done = self.muster(command, path, "-o", self.folder / output, "--json", status=1)
                self.assertRegex(done.stderr, rf"\Aerror: .*{path.name}.*; .*\n\Z")
                self.assertIn(path.name, json.loads(done.stdout)["error"])
                self.assertFalse((self.folder / output).exists())

    def test_running_out_of_space_leaves_the_earlier_output_whole(self):
        output = self.folder / "guard.glb"
        self.muster("convert", ASSETS / "sword.glb", "-o", output)
        earlier = output.read_bytes()
        done = subprocess.run([BIN / "muster", "convert", ASSETS / "guard.glb", "-o", output],
                              capture_output=True, text=True,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
        self.assertEqual(done.returncode, 1)
        self.assertIn("free space", done.stderr)
        self.assertEqual(output.read_bytes(), earlier)
        self.assertEqual(list(self.folder.iterdir()), [output])

    def contents(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def test_ctrl_c_during_a_build_leaves_the_earlier_outputs(self):
        self.muster("lod", ASSETS / "sword.glb", "-o", self.folder)
        earlier = self.contents()
        command = [BIN / "muster", "lod", ASSETS / "guard.glb", ASSETS / "sword.glb", "-o", self.folder]
        with start(command + ["--progress"]) as run:
            self.assertIn("progress", run.stderr.readline())
            run.send_signal(signal.SIGINT)
        self.assertEqual(run.returncode, -signal.SIGINT)
        self.assertEqual(self.contents(), earlier)

    def test_ctrl_c_while_files_are_written_leaves_one_run_s_files_and_no_litter(self):
        convert = ["convert", ASSETS / "guard.glb", "-o", self.folder / "a.gltf"]
        self.muster(*convert)
        whole = self.contents()
        for _ in range(5):
            for name in whole:
                (self.folder / name).write_text("earlier")
            with start([BIN / "muster", *convert]) as run:
                while run.poll() is None and not any(self.folder.glob("*.tmp")):
                    pass
                run.send_signal(signal.SIGINT)
            self.assertTrue(self.contents() == whole, list(self.contents()))

    def test_a_link_is_followed_and_a_read_only_output_refused(self):
        real, link, sword = self.folder / "real.glb", self.folder / "link.glb", ASSETS / "sword.glb"
        link.symlink_to(real)
        self.assertIn("leads nowhere", self.muster("convert", sword, "-o", link, status=1).stderr)
        real.write_text("earlier")
        real.chmod(0o444)
        for path in (real, link):
            self.assertIn("read-only", self.muster("convert", sword, "-o", path, status=1).stderr)
        self.assertEqual(real.read_text(), "earlier")
        real.chmod(0o644)
        self.muster("convert", sword, "-o", link)
        self.assertEqual((link.is_symlink(), real.read_bytes()[:4]), (True, b"glTF"))
        real.chmod(0o444)
        self.muster("convert", sword, "-o", real)  # it would not change

    def test_what_a_killed_run_left_is_cleared(self):
        with subprocess.Popen(["true"]) as ended:
            pass
        kept = {f"a.glb.{os.getpid()}-0123abcd.tmp", f"b.glb.{ended.pid}.tmp", "a.glb.tmp"}
        for name in kept | {f"a.glb.{ended.pid}.tmp", f"a.glb.{ended.pid}-0123abcd.old.tmp"}:
            (self.folder / name).touch()
        self.muster("convert", ASSETS / "sword.glb", "-o", self.folder / "a.glb")
        self.assertEqual(set(self.contents()), kept | {"a.glb"})

    def test_a_batch_expands_patterns_and_tells_namesakes_apart(self):
        for name in ["a/x/model.glb", "b/x/Model.glb", "c/model.glb", "c/hero.glb"]:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ASSETS / "sword.glb", self.folder / name)
        self.muster("convert", ASSETS / "sword.glb", "-o", self.folder / "c/hero.fbx")
        inputs = [self.folder / pattern for pattern in ["*/x/*.glb", "none/*.fbx", "c", "c/hero.glb"]]
        options = "--level", 0.5, "--rounds", 0, "-o", self.folder / "out", "--json"
        done = self.muster("lod", *inputs, *options)
        self.assertIn("*.fbx: names no model", done.stderr)
        self.assertEqual(
            [chain["files"][0] for chain in json.loads(done.stdout)],
            ["a_x_model.glb", "b_x_Model.glb", "hero_fbx.glb", "hero_glb.glb", "c_model.glb"],
        )
        self.assertIn("no model to build", self.muster("lod", inputs[1], *options, status=1).stderr)

    def test_a_name_cannot_reorder_the_terminal_s_text(self):
        error = self.muster("inspect", "a\u202e\u2067\u2028\u20ac.glb", status=1).stderr
        self.assertRegex(error, r"a\?+\u20ac\.glb")


if __name__ == "__main__":
    main()
