"""The source tree against the layout in docs/architecture.md."""
import re

from support import harness

SRC = harness.ROOT / "src"

# A folder includes only itself and the folders of earlier rows.
LAYERS = [
    "base",
    "runtime/asset", "runtime/clip", "runtime/pose", "runtime/controller", "runtime/skin", "runtime/world",
    "runtime/garment", "runtime/outfit", "runtime/snapshot",
    "tools/support", "tools/mesh", "tools/image", "tools/model", "tools/rig",
    "tools/io/common", "tools/io/gltf tools/io/fbx tools/io/obj", "tools/io",
    "tools/measure", "tools/simplify", "tools/proxy", "tools/fit", "tools/lod",
    "tools/bake", "tools/garment", "tools/outfit",
    "tools/pipeline",
]
RANKS = {folder: rank for rank, row in enumerate(LAYERS) for folder in row.split()}

# The programs see the public API, their own folder, and what the two share.
PROGRAMS = {"cli": {"cli", "program"}, "view": {"view", "program"}, "program": {"program"}}

INTRINSICS = re.compile(r"\b(_mm\d*_\w+|__m(128|256)\w*|float32x4\w*_t|v\w+q_[fsu]\d+|wasm_[fiuv]\d+\w+)\b")


def sources():
    for path in sorted(SRC.rglob("*")):
        if path.suffix in (".c", ".h", ".cpp"):
            yield path.relative_to(SRC).as_posix(), path.read_text()


def folder_of(path):
    folders = [folder for folder in [*RANKS, *PROGRAMS] if path.startswith(folder + "/")]
    return max(folders, key=len, default=None)


def may_include(path, header):
    if header.startswith("muster/"):
        return True
    own, other = folder_of(path), folder_of(header)
    if own in PROGRAMS:
        return other in PROGRAMS[own]
    return own in RANKS and other in RANKS and (own == other or RANKS[other] < RANKS[own])


class Layout(harness.Case):
    def test_no_include_runs_against_the_layout(self):
        includes = [(path, header) for path, text in sources()
                    for quote, header in re.findall(r'^\s*#\s*include (["<])(.+\.h)[">]', text, re.MULTILINE)
                    if quote == '"' or (SRC / header).is_file()]
        self.assertGreater(len(includes), 100)
        wrong = [f"{path}: {header}" for path, header in includes if not may_include(path, header)]
        self.assertEqual(wrong, [])

    def test_the_rule_refuses_each_kind_of_wrong_include(self):
        self.assertTrue(may_include("tools/io/load_save.c", "tools/io/fbx/fbx.h"))
        for path, header in [("runtime/pose/a.c", "runtime/world/a.h"), ("cli/a.c", "base/a.h"),
                             ("tools/io/fbx/a.c", "tools/io/gltf/a.h"), ("view/a.c", "cli/a.h"),
                             ("tools/io/fbx/a.c", "tools/io/a.h"),
                             ("tools/lod/a.c", "../bake/a.h"), ("tools/unlisted/a.c", "base/a.h")]:
            self.assertFalse(may_include(path, header), f"{path}: {header}")

    def test_a_header_guard_is_its_path(self):
        for path, text in sources():
            if path.endswith(".h") and folder_of(path) in RANKS:
                self.assertIn(f"#ifndef MU_{re.sub('[/.]', '_', path).upper()}\n", text[:2000], path)

    def test_intrinsics_stay_in_the_vector_layer(self):
        self.assertEqual([path for path, text in sources()
                          if not path.startswith("base/simd/") and INTRINSICS.search(text)], [])


if __name__ == "__main__":
    harness.main()
