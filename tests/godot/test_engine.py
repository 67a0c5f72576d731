"""Runs the suites of scripts/ in Godot, in a copy of the demo project with further assets."""
import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from godot import models
from lod import tubes
from support import harness

GODOT = os.environ.get("MUSTER_GODOT")
SCRIPTS = Path(__file__).parent / "scripts"
BUILT = harness.BIN.parent / "godot"
PROJECT = harness.BIN.parent / "scratch/godot_project/project"
# Vulkan and OpenGL both draw on the processor, where compiling shaders costs more than running them. The
# editor's settings stay out of the user's home.
ENVIRONMENT = {"LIBGL_ALWAYS_SOFTWARE": "1", "VK_LOADER_DRIVERS_SELECT": "*lvp*", "LP_NUM_THREADS": "1",
               "GALLIVM_PERF": "nopt",
               **{f"XDG_{kind}_HOME": str(PROJECT.parent / kind) for kind in ("CONFIG", "DATA", "CACHE")}}
HARMLESS = "V-Sync"  # Xvfb has none
QUICK_RENDERING = "anti_aliasing/quality/msaa_3d=0\nlights_and_shadows/directional_shadow/size=512\n"
PRESET = """[preset.0]
name="Linux"
platform="Linux"
runnable=true
export_filter="resources"
export_files=PackedStringArray("res://equipment.tscn", "res://baked/sword.muster",
                               "res://baked/shield.muster")
include_filter="addons/muster/*"
exclude_filter=""

[preset.0.options]
binary_format/architecture="x86_64"
"""


@unittest.skipUnless(GODOT, "Godot 4.6 was not found; ./dev engines fetches it")
class Engine(harness.Case):
    def godot(self, *arguments, renderer=None, project=PROJECT):
        """Gives its output, which has no error or warning but those that a suite's tests have looked at."""
        command = [GODOT, "--path", project, *arguments, "--audio-driver", "Dummy"]
        if renderer:
            command = ["xvfb-run", "-a", *command, "--rendering-method", renderer, "--resolution", "160x90"]
        else:
            command.append("--headless")
        done = subprocess.run(command, env={**os.environ, **ENVIRONMENT}, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, timeout=500)
        output = done.stdout
        unchecked = re.sub(r"(?s)suite begins.*suite ends", "", output)
        self.assertEqual(done.returncode, 0, output)
        self.assertEqual([line for line in unchecked.splitlines()
                          if re.search("ERROR|WARNING", line) and HARMLESS not in line], [], output)
        return output

    def suite(self, name, renderer=None):
        output = self.godot("--script", f"tests/{name}.gd", "--fixed-fps", "60", renderer=renderer)
        print(*re.findall("^(?:passed|measured) .*", output, re.MULTILINE), sep="\n")
        self.assertIn(f"suite ends: {renderer or 'headless'}", output)

    def bake(self, model, name, *options):
        self.muster("bake", model, *options, "-o", PROJECT / f"made/{name}.muster")

    def make_guards(self, made):
        guard = harness.ASSETS / "guard.glb"
        shutil.copy(guard, made)
        shutil.copy(harness.ASSETS / "sword.glb", made)
        controller = json.loads((harness.ASSETS / "guard.controller.json").read_text())
        arm = {"name": "arm", "two_bone": ["upperarm_l", "lowerarm_l", "hand_l"], "bend": [0, 0, -1]}
        controller.update(version=2, ik=[arm])
        (self.folder / "controller.json").write_text(json.dumps(controller))
        self.bake(guard, "reaching", "--controller", self.folder / "controller.json")
        self.muster("pose", made / "reaching.muster", "--clip=Attack", "--time=0.5", "-o", made / "posed.obj")

    def make_tubes(self, made):
        painted = models.painted().save(made / "painted.glb")
        for storage in ("rgba", "encoded", "bc"):
            self.bake(painted, f"painted_{storage}", "--textures", storage)
        self.bake(models.painted(tangents=False).save(self.folder / "plain.glb"), "painted_no_tangents")
        for name, mode in {"repeat": models.REPEAT, "clamp": models.CLAMP, "mirror": models.MIRROR}.items():
            self.bake(models.wrapped(wrapT=mode).save(self.folder / f"{name}.glb"), name)
        self.muster("lod", models.with_props().save(made / "props.glb"), "--level=0.4", "--level=0.15",
                    "--level=100tris+merge", "--switch-at=0.3,0.15,0.05", "--for=godot",
                    "-o", made / "levels")
        self.muster("lod", models.with_props(uvs=False).save(self.folder / "no_uvs.glb"), "--level=0.1",
                    "--for=godot", "-o", made / "levels")
        wardrobe = models.write_dyed_wardrobe(self.folder)
        self.bake(wardrobe, "dyed")
        self.bake(wardrobe, "dyed_far", "--auto", "--textures=bc")
        self.muster("lod", self.folder / "body.glb", "--level=0.4", "-o", self.folder / "levels")
        self.muster("dress", self.folder / "levels/body.glb", "--wardrobe", wardrobe, "--wear=dyes",
                    "--for=godot", "-o", made / "dressed")
        self.bake(self.folder / "body.glb", "body")
        self.bake(self.folder / "vest.glb", "on_clip_set", "--clip-set", made / "body.muster")
        self.bake(self.folder / "vest.glb", "on_painted", "--clip-set", made / "painted_rgba.muster")
        sleeve = tubes.Rig()
        blue = tubes.coloured(sleeve, [0, 0, 1, 1], metallicFactor=0)
        sleeve.node("Sleeve", mesh=sleeve.shape(tubes.tube(radius=0.2, heights=(0.5, 1.8)), material=blue))
        sleeve.save(self.folder / "sleeve.glb")
        for output in ("sleeve.muster", "sleeve.glb"):
            self.muster("wrap", self.folder / "body.glb", self.folder / "sleeve.glb", "-o", made / output)

    def test_project_imports_with_no_error(self):
        shutil.rmtree(PROJECT, ignore_errors=True)
        shutil.copytree(BUILT, PROJECT, ignore=shutil.ignore_patterns(".godot"))
        shutil.copytree(SCRIPTS, PROJECT / "tests")
        (PROJECT / "made").mkdir()
        self.make_guards(PROJECT / "made")
        self.make_tubes(PROJECT / "made")
        with (PROJECT / "project.godot").open("a") as settings:
            settings.write(QUICK_RENDERING)
        self.godot("--import")

    def test_scripting(self):
        self.suite("scripting")
        self.suite("lifetime")
        self.suite("warnings")

    def test_forward_plus(self):
        self.suite("pictures", "forward_plus")
        self.suite("levels", "forward_plus")

    def test_gl_compatibility(self):
        self.suite("pictures", "gl_compatibility")
        self.suite("levels", "gl_compatibility")
        self.suite("lifetime", "gl_compatibility")

    def copy_demo(self):
        project = shutil.copytree(PROJECT, self.folder / "demo", ignore=shutil.ignore_patterns("made"))
        shutil.copy(BUILT / "project.godot", project)
        return project

    def test_editor_previews_a_crowd_and_has_help(self):
        project = self.copy_demo()
        plugin = project / "addons/check"
        plugin.mkdir()
        (plugin / "plugin.cfg").write_text('[plugin]\nname=""\ndescription=""\nauthor=""\nversion=""\n'
                                           'script="../../tests/editor.gd"\n')
        with (project / "project.godot").open("a") as settings:
            settings.write('[editor_plugins]\nenabled=PackedStringArray("res://addons/check/plugin.cfg")\n')
        found = json.loads(re.search("^found (.*)", self.godot("--editor", project=project), re.MULTILINE)[1])
        self.assertEqual(found["previewed"], [100, 3])
        self.assertGreater(found["draws"], 0)
        self.assertNotIn("MultiMesh", found["saved"])
        self.assertIn("preview_count = 3", found["saved"])
        for name, words in {"MusterCrowd": "Moves time on by", "MusterAsset": "A clip's length"}.items():
            self.assertIn(words, found[name])
            self.assertNotIn("There is currently no description", found[name])

    def test_editor_exports_a_game_that_runs(self):
        project = self.copy_demo()
        shutil.rmtree(project / "tests")
        game = self.folder / "game"
        shutil.copytree(project / "addons/muster/bin", game / "addons/muster/bin")
        (project / "export_presets.cfg").write_text(PRESET)
        self.godot("--export-pack", "Linux", game / "game.pck", project=project)
        output = self.godot("--main-pack", game / "game.pck", "--script", SCRIPTS / "exported.gd",
                            project=game)
        self.assertRegex(output, r"draws [1-9]")


if __name__ == "__main__":
    harness.main()
