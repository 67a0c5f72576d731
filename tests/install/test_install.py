"""Uses the package as someone without the checkout would."""
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

from support.harness import BIN, ROOT, main

FETCHING_PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(Game LANGUAGES C)
include(FetchContent)
FetchContent_Declare(muster GIT_REPOSITORY "{url}" GIT_TAG {commit})
FetchContent_MakeAvailable(muster)
add_executable(example_crowd crowd.c)
target_link_libraries(example_crowd PRIVATE Muster::muster)
"""

TOOL_PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(Tool LANGUAGES C)
find_package(Muster 0.1 REQUIRED)
foreach(library muster_build muster_build_shared)
  add_executable(with_${library} tool.c)
  target_link_libraries(with_${library} PRIVATE Muster::${library})
endforeach()
"""

TOOL = r"""
#include <muster/build.h>
#include <muster/muster.h>
#include <stdio.h>

int main(int count, char **arguments) {
    muster_job *job = muster_job_create(NULL, NULL);
    muster_model *model = muster_model_load(job, arguments[count - 1], NULL);
    size_t size = 0;
    const void *data = muster_baked_data(muster_bake(job, model, NULL), &size);
    printf("%u\n", muster_asset_get_info(muster_asset_load(data, size, NULL, NULL))->clip_count);
    return 0;
}
"""


def run(*command, **environment):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True,
                          env={**os.environ, **environment})
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


class Package(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        run("cpack", "--config", BIN.parent / "CPackConfig.cmake", "-B", cls.folder / "package")
        cls.prefix = cls.folder / "prefix"
        cls.prefix.mkdir()
        archive = next((cls.folder / "package").glob("*.tar.gz"))
        run("tar", "-xf", archive, "-C", cls.prefix, "--strip-components=1")
        shutil.rmtree(cls.folder / "package")
        cls.libraries = next(cls.prefix.rglob("libmuster.a")).parent
        cls.assets = cls.prefix / "share/muster/assets"
        cls.tool = cls.prefix / "bin/muster"
        cls.baked = [cls.folder / "guard.muster", cls.folder / "sword.muster"]
        run(cls.tool, "lod", cls.assets / "guard.glb", "--level=0.2:2", "--rounds=0", "-o", cls.folder)
        run(cls.tool, "bake", cls.folder / "guard.glb", "--controller", cls.assets / "guard.controller.json",
            "-o", cls.baked[0])
        run(cls.tool, "bake", cls.assets / "sword.glb", "-o", cls.baked[1])

    def project(self, name):
        return shutil.copytree(ROOT / "examples", self.folder / name)

    def build(self, project, *options):
        run("cmake", "-S", project, "-B", project / "out", "-G", "Ninja", *options)
        run("cmake", "--build", project / "out")
        return project / "out"

    def check_example(self, program):
        printed = run(program, *self.baked, LD_LIBRARY_PATH=str(self.libraries))
        self.assertEqual(printed, run(BIN / "example_crowd", *self.baked))

    def test_the_installed_tool_does_the_main_job(self):
        timings = json.loads(run(self.tool, "bench", self.baked[0], "--count=100", "--json"))
        self.assertGreater(timings["ns_per_character"]["one_clip"], 0)

    def test_the_programs_use_the_shared_libraries_beside_them(self):
        for program in [*(self.prefix / "bin").iterdir(), BIN / "muster"]:
            found = re.search(r"libmuster_build\S* => (\S+)", run("ldd", program)).group(1)
            self.assertTrue(Path(found).resolve().is_relative_to(program.resolve().parent.parent), found)
            # An empty entry would load libraries from whatever folder the program is run in.
            folders = re.search(r"PATH.*\[(.*)\]", run("readelf", "-d", program)).group(1).split(":")
            self.assertNotIn("", folders)

    def test_the_manual_leads_to_the_examples_and_the_shader(self):
        (guide,) = self.prefix.glob("share/doc/*/docs/runtime.md")
        pages = [guide, guide.with_name("ik.md"), guide.parent.parent / "examples/README.md"]
        for page in pages:
            for link in re.findall(r"\]\(([^)#]+\.(?:c|glsl|json))\)", page.read_text()):
                self.assertTrue((page.parent / link).is_file(), link)

    def test_the_blender_add_on_is_included(self):
        with zipfile.ZipFile(self.prefix / "share/muster/muster_lod.zip") as add_on:
            self.assertIn("muster_lod/blender_manifest.toml", add_on.namelist())

    def test_shared_libraries_export_the_public_api_and_no_more(self):
        headers = "".join(path.read_text() for path in (self.prefix / "include/muster").glob("*.h"))
        declared = re.findall(r"^MUSTER_API[^(;]*\b(muster_\w+)\(", headers, re.MULTILINE)
        listing = "".join(run("nm", "-D", "--defined-only", self.libraries / name)
                          for name in ("libmuster.so", "libmuster_build.so"))
        self.assertCountEqual([line.split()[-1] for line in listing.splitlines()], declared)

    def test_the_runtime_needs_only_the_c_library(self):
        needed = re.findall(r"NEEDED.*\[lib(\w+)", run("readelf", "-d", self.libraries / "libmuster.so"))
        self.assertLessEqual(set(needed), {"c", "m", "pthread"})

    def test_each_header_compiles_alone_as_c_and_as_cpp(self):
        headers = sorted((self.prefix / "include/muster").glob("*.h"))
        strict = ("-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{self.prefix}/include")
        run("cc", "-std=c11", *strict, "-xc", *headers)
        run("c++", "-std=c++11", *strict, "-xc++", *headers)

    def test_find_package(self):
        built = self.build(self.project("found"), f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.check_example(built / "example_crowd")

    def test_the_tools_library_links_both_ways(self):
        project = self.project("tool")
        (project / "CMakeLists.txt").write_text(TOOL_PROJECT)
        (project / "tool.c").write_text(TOOL)
        built = self.build(project, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        for program in ("with_muster_build", "with_muster_build_shared"):
            self.assertEqual(run(built / program, self.assets / "guard.glb"), "5\n")

    def test_pkg_config(self):
        flags = run("pkg-config", "--cflags", "--libs", "muster",
                    PKG_CONFIG_PATH=f"{self.libraries}/pkgconfig")
        run("cc", ROOT / "examples/crowd.c", *flags.split(), "-o", self.folder / "linked")
        self.check_example(self.folder / "linked")

    @unittest.skipUnless((ROOT / ".git").exists(), "this is not a git checkout")
    def test_fetch_content_builds_the_runtime_with_no_dependency(self):
        project = self.project("fetched")
        commit = run("git", "-C", ROOT, "rev-parse", "HEAD").strip()
        (project / "CMakeLists.txt").write_text(FETCHING_PROJECT.format(url=ROOT.as_uri(), commit=commit))
        hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("PkgConfig", "meshoptimizer")]
        self.check_example(self.build(project, *hidden) / "example_crowd")


if __name__ == "__main__":
    main()
