"""Compiles the editor script as `muster lod --for unity` writes it, and runs its plain C#."""
import json
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

from gltf.document import Document
from support import harness
from support.points import read_obj

HERE = Path(__file__).parent


def distances_mm(points, vertices, faces):
    """To the nearest of all the triangles' edges and insides, in doubles."""
    corners = vertices[faces]
    edges = np.roll(corners, -1, axis=1) - corners
    normals = np.cross(edges[:, 0], edges[:, 1])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    inward = np.cross(normals[:, None], edges)
    for point in points:
        offsets = point - corners
        along = ((offsets * edges).sum(-1) / np.maximum((edges * edges).sum(-1), 1e-30)).clip(0, 1)
        to_edges = np.linalg.norm(offsets - along[..., None] * edges, axis=-1).min()
        above = ((offsets * inward).sum(-1) > 0).all(axis=1)
        yield 1000 * np.abs((offsets[above, 0] * normals[above]).sum(-1)).min(initial=to_edges)


@unittest.skipUnless(shutil.which("mcs"), "Mono's C# compiler is not installed")
class Script(harness.Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.built = Path(folder.name)
        subprocess.run(
            [
                harness.BIN / "muster",
                "lod",
                harness.ASSETS / "parts/boots.glb",
                "--clips",
                harness.ASSETS / "guard.glb",
                "--clip",
                "Run",
                "--for",
                "unity",
                "--level",
                "0.3:3",
                "--level",
                "0.1:1",
                "-o",
                cls.built,
            ],
            check=True,
            capture_output=True,
        )
        cls.json = cls.built / "boots.lod.json"
        cls.chain = json.loads(cls.json.read_text())
        api = cls.built / "UnityApi.dll"
        subprocess.run(["mcs", "-warn:0", "-target:library", f"-out:{api}", HERE / "UnityApi.cs"], check=True)
        subprocess.run(
            [
                "mcs",
                "-warn:4",
                "-warnaserror",
                "-optimize",
                f"-r:{api}",
                f"-out:{cls.built}/driver.exe",
                cls.built / "Editor/MusterSetUp.cs",
                HERE / "Driver.cs",
            ],
            check=True,
        )

    def drive(self, *arguments, status=0):
        done = subprocess.run(["mono", self.built / "driver.exe", *arguments], capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def pose_levels(self, name, *moment):
        for level in range(3):
            self.muster(
                "pose",
                self.built / "boots.fbx",
                *moment,
                "--level",
                level,
                "-o",
                self.folder / f"{name}.{level}.obj",
            )
        return self.folder / name

    def test_the_folder_has_the_model_the_report_and_the_script(self):
        self.assertEqual(sorted(self.chain["files"]),
                         ["Editor/MusterSetUp.cs", "boots.fbx", "boots.html", "boots.lod.json"])

    def test_says_which_levels_the_projects_skin_weights_cap(self):
        self.assertEqual([level["influences"] for level in self.chain["levels"]][1:], [3, 1])
        self.assertIn("'?Low>' caps LOD0, LOD1 at 2 per vertex", self.drive("cap", self.json, "<Low>", "2"))
        self.assertEqual(self.drive("cap", self.json, "Ultra", "255"), "")

    def test_finds_baked_levels_and_their_textures_by_name(self):
        self.muster("lod", harness.ASSETS / "shield.glb", "--level=0.5", "--level=40tris+merge", "--rounds=0",
                    "--for=unity", "-o", self.folder)
        self.assertEqual(self.drive("baked", self.folder / "shield.lod.json"), "False False True")
        self.assertRegex((self.folder / "shield.fbx").read_bytes(), rb"shield_Baked_LOD2_BaseColor_\d+\.png")

    def test_reads_the_chain(self):
        numbers = [float(word) for word in self.drive("chain", self.json, "a_LOD1_LOD2", "b_LOD0 1").split()]
        heights = [level["screen_height"] for level in self.chain["levels"]]
        np.testing.assert_allclose(
            numbers[:2], [self.chain["reference_size_m"], self.chain["reference_point_m"][1]], 1e-6
        )
        self.assertEqual(numbers[2:8:2], heights)
        self.assertEqual(
            numbers[3:8:2],
            [{3: 4}.get(level["influences"], level["influences"]) for level in self.chain["levels"]],
        )
        self.assertEqual(numbers[8:], [2, 0])
        self.assertIn("none of the 3 levels", self.drive("chain", self.json, "a_LOD3", status=3))

    def test_names_what_is_wrong_with_the_json(self):
        text = self.json.read_text()
        path = self.folder / "other.lod.json"
        self.assertIn("other.lod.json is missing", self.drive("chain", path, status=3))
        for content, fault in [
            (text[: len(text) // 2], "not JSON"),
            ("[" * 9999, "not JSON"),
            (json.dumps({**self.chain, "version": 2}), "version"),
            (text.replace('"screen_height"', '"height"'), "'screen_height' is missing"),
        ]:
            path.write_text(content)
            self.assertIn(fault, self.drive("chain", path, status=3))
        path.write_text(json.dumps({**self.chain, "source": 'a "b" \\ / é\n'}), encoding="utf-8-sig")
        self.drive("chain", path)

    def test_plays_eight_poses_of_each_clip_once(self):
        files = {
            "hero.fbx": ["Idle", "walk", "__preview__Idle"],
            "hero@walk.fbx": ["mixamo.com"],
            "heroine@x.fbx": ["x"],
            "hero@jump.FBX": ["mixamo.com"],
            "hero@more.fbx": ["Idle", "Sit"],
            "hero@jump.FBX.meta": ["y"],
        }
        for name, clips in files.items():
            (self.folder / name).write_text("\n".join(clips))
        self.assertEqual(
            self.drive("takes", self.folder / "hero.fbx").split(), ["Idle:8", "walk:8", "jump:8", "Sit:8"]
        )

    def test_the_check_agrees_with_muster_and_with_brute_force(self):
        length = next(
            clip["duration"]
            for clip in self.muster_json("inspect", self.built / "boots.fbx")["clips"]
            if clip["name"] == "Run"
        )
        poses = [self.pose_levels("rest")]
        poses += [
            self.pose_levels(f"run{i}", "--clip", "Run", "--time", length * (i + 0.5) / 8) for i in range(8)
        ]
        report = self.drive("measure", self.json, *poses)
        self.assertNotRegex(report, "<|further off")
        rows = [np.array(re.findall(r"([\d.]+) / ([\d.]+)", line), float) for line in report.splitlines()[3:]]
        first = read_obj(self.folder / "rest.0.obj")
        for number in (1, 2):
            triangles, _, _, work, worst, rms, rest = rows[number]
            self.assertEqual(list(triangles), [self.chain["levels"][number]["triangles"]] * 2)
            self.assertEqual(work[0], work[1])
            self.assertTrue(0.4 < worst[0] / worst[1] < 1.1 and 0.6 < rms[0] / rms[1] < 1.8, report)
            level = read_obj(self.folder / f"rest.{number}.obj")
            exact = max(
                max(distances_mm(a[0][np.unique(a[1])[::4]], *b)) for a, b in [(first, level), (level, first)]
            )
            self.assertAlmostEqual(rest[0], exact, delta=0.011)

        shutil.copy(self.folder / "run3.2.obj", self.folder / "run7.2.obj")
        self.assertIn("LOD2 is further off", self.drive("measure", self.json, *poses))
        merged = self.folder / "merged.lod.json"
        text = self.json.read_text()
        merged.write_text(text.replace('"measured_over": "all"', '"measured_over": "visible"'))
        self.assertNotIn("further off", self.drive("measure", merged, *poses))


class Project(harness.Case):
    def build(self, folder):
        chain = self.muster_json("lod", harness.ASSETS / "sword.glb", "--level=0.5:1", "--rounds=0",
                                 "--for=unity", "-o", self.folder / folder)
        written = (self.folder / folder / "Editor/MusterSetUp.cs").exists()
        self.assertEqual("Editor/MusterSetUp.cs" in chain["files"], written)
        return written, any("MusterSetUp.cs" in warning for warning in chain["warnings"])

    def test_a_project_gets_one_script(self):
        (self.folder / "Game/ProjectSettings").mkdir(parents=True)
        self.assertEqual(self.build("Game/Assets/Ignored~"), (True, False))
        (self.folder / "Game/Assets/Circle").symlink_to(self.folder / "Game/Assets")
        self.assertEqual(self.build("Game/Assets/Props/Sword"), (True, False))
        self.assertEqual(self.build("Game/Assets/Art/Assets/New"), (False, False))

        script = self.folder / "Game/Assets/Props/Sword/Editor/MusterSetUp.cs"
        script.write_text("// Muster, older")
        self.assertEqual(self.build("Game/Assets"), (False, True))
        self.assertEqual(script.read_text(), "// Muster, older")
        self.assertEqual(self.build("Game/Assets/Props/Sword"), (True, False))
        self.assertIn("MenuItem", script.read_text())

    def test_an_engine_gets_no_mesh_that_is_in_no_level(self):
        document = Document()
        document.json["extensionsUsed"] = ["KHR_node_visibility"]
        corners = [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)]
        grid = document.mesh([[x + i, y + j, 0] for x in range(6) for y in range(6) for i, j in corners])
        document.node("Body", mesh=grid)
        document.node("Collider", mesh=grid, extensions={"KHR_node_visibility": {"visible": False}})
        source = document.save(self.folder / "hero.gltf")
        self.assertEqual(self.muster_json("inspect", source)["skipped"][0]["kind"], "hidden")
        for engine in ("unity", "unreal"):
            out = self.folder / engine
            self.muster("lod", source, "--level=0.5:1", "--rounds=0", "--for", engine, "-o", out)
            found = self.muster_json("inspect", out / "hero.fbx")
            self.assertEqual([len(level["meshes"]) for level in found["levels"]], [1, 1])
            self.assertEqual(found["skipped"], [])

    def test_each_folder_outside_a_project_gets_its_own(self):
        for folder in ("Assets/A", "Assets/B"):
            self.assertEqual(self.build(folder), (True, False))


if __name__ == "__main__":
    harness.main()
