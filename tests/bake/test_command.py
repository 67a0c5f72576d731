"""`muster bake`, and `inspect` and `pose` of what it writes."""
import base64
import json
import math
import struct

from support.harness import ASSETS, Case, main

GUARD = ASSETS / "guard.glb"
CONTROLLER = ASSETS / "guard.controller.json"
SWORD = ASSETS / "sword.glb"


def read_vertices(path):
    rows = (line.split() for line in path.read_text().splitlines())
    return [tuple(map(float, row[1:])) for row in rows if row[:1] == ["v"]]


def strip_document(nodes):
    """Meshes 0, 1 and 2 have three, two and one triangles, and the scene holds the first node."""
    data = struct.pack("<27f", *(value for i in range(9) for value in (i // 2, i % 2, 0)))
    return {
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": nodes,
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": i}}]} for i in range(3)],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": count}
                      for count in (9, 6, 3)],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}],
    }


def chain_head(ids):
    return {"mesh": 0, "extensions": {"MSFT_lod": {"ids": ids}},
            "extras": {"MSFT_screencoverage": [0.5, 0.25, 0.125]}}


class Bake(Case):
    def setUp(self):
        super().setUp()
        self.baked = self.folder / "out.muster"

    def strip(self, *nodes):
        path = self.folder / "strip.gltf"
        path.write_text(json.dumps(strip_document(nodes)))
        return path

    def pose(self, path, *options):
        self.muster("pose", path, *options, "-o", self.folder / "pose.obj")
        return read_vertices(self.folder / "pose.obj")

    def assert_refused(self, message, *arguments, status=1):
        errors = self.muster(*arguments, status=status).stderr
        self.assertIn(message, errors)
        self.assertEqual(errors.count("error:"), 1)

    def test_the_guard_with_every_option(self):
        told = self.muster_json("bake", GUARD, "-o", self.baked, "--controller", CONTROLLER,
                                "--socket", "hip=pelvis@0.1,0,0", "--socket=brow=head", "--skeleton", "root",
                                "--thresholds", "0.25", "--bands", "8,16,30", "--band-hysteresis", "0.5",
                                "--band-point", "0,1,0", "--unseen-interval", "16", "--prompt-events")
        self.assertEqual(told, self.muster_json("inspect", self.baked))
        self.assertEqual(told["bytes"], self.baked.stat().st_size)
        self.assertEqual(told["levels"][0]["screen_height"], 0.25)
        self.assertIn({"key": "hip", "bone": "pelvis"}, told["sockets"])
        self.assertIn({"name": "attack", "type": "trigger"}, told["controller"]["parameters"])
        self.assertEqual(told["animation_lod"], {
            "distances_m": [8, 16, 30], "intervals": [1, 2, 4, 8], "hysteresis_m": 0.5, "point_m": [0, 1, 0],
            "unseen_interval": 16, "prompt_events": True})
        self.assertIn("attachment.right.sword on hand_r", self.muster("inspect", self.baked).stdout)
        for options in ([], ["--clip", "Attack", "--time", "0.55"], ["--clip", "#2", "--time", "99"]):
            found, wanted = self.pose(self.baked, *options), self.pose(GUARD, *options)
            self.assertEqual(len(found), len(wanted))
            self.assertLess(max(map(math.dist, found, wanted)), 0.0018)
        obj = self.folder / "pose.obj"
        self.assert_refused("'Walk'", "pose", self.baked, "--clip", "Wakl", "-o", obj)
        self.assert_refused("has no LOD1", "pose", self.baked, "--level", "1", "-o", obj)

    def test_generated_levels_are_baked_and_posed(self):
        boots = ASSETS / "parts/boots.glb"
        built = self.muster_json("lod", boots, "-o", self.folder, "--level", "0.5:2")["levels"]
        levels = self.muster_json("bake", self.folder / "boots.glb", "-o", self.baked)["levels"]
        for index, level in enumerate(levels):
            self.assertEqual(level["triangles"], built[index]["triangles"])
            self.assertAlmostEqual(level["screen_height"], built[index]["screen_height"], 4)
            found = self.pose(self.baked, "--level", index)
            wanted = self.pose(self.folder / "boots.glb", "--level", index)
            self.assertLess(max(map(math.dist, found, wanted)), 1e-4)
        self.assertEqual(len(levels), 2)

    def test_a_prop(self):
        self.assertEqual(self.muster_json("bake", SWORD, "--rigid", "-o", self.baked)["joints"], 0)
        self.assertLess(max(map(math.dist, self.pose(self.baked), self.pose(SWORD))), 1e-5)
        self.assert_refused("follows one bone", "bake", GUARD, "--rigid", "-o", self.baked)

    def test_hand_made_chains(self):
        named = [{"children": [1, 2]}, {"name": "a_LOD1", "mesh": 2}, {"name": "a_LOD0", "mesh": 0}]
        told = self.muster_json("bake", self.strip(*named), "-o", self.baked, "--thresholds", "0.5,0.25")
        self.assertEqual([level["triangles"] for level in told["levels"]], [3, 1])
        self.assertEqual([level["screen_height"] for level in told["levels"]], [0.5, 0.25])
        with_camera = self.strip(chain_head([1, 2]), {"camera": 0}, {"mesh": 2})
        told = self.muster_json("bake", with_camera, "-o", self.baked)
        self.assertEqual([level["screen_height"] for level in told["levels"]], [0.5, 0.125])
        self.assertRegex(" ".join(told["warnings"]), "camera.*left out LOD1")

    def test_broken_chains(self):
        for message, nodes in [
            ("LOD1 is empty", [chain_head([1, 2]), {}, {"mesh": 2}]),
            ("LOD2 shares the mesh", [chain_head([1, 2]), {"mesh": 1}, {"mesh": 1}]),
            ("LOD2 has 2 triangles and LOD1 has 1", [chain_head([1, 2]), {"mesh": 2}, {"mesh": 1}]),
            ("MSFT_lod", [chain_head([1, 7]), {"mesh": 1}]),
        ]:
            self.assert_refused(message, "bake", self.strip(*nodes), "-o", self.baked)

    def test_a_socket_takes_a_turn_and_a_scale(self):
        told = self.muster_json("bake", GUARD, "-o", self.baked, "--socket", "hat=head@0,0,0,0,2,0,0,100")
        self.assertIn("'hat' scales what it holds by 100", " ".join(told["warnings"]))
        self.assert_refused("rotation", "bake", GUARD, "-o", self.baked, "--socket", "hat=head@0,0,0,0,0,0,0")

    def test_bad_usage(self):
        for option, value in [("--socket", "hand"), ("--socket", "a=b@1,2"), ("--thresholds", "0.5;0.2"),
                              ("--intervals", "1,2"), ("--intervals", "1.5"), ("--band-point", "1")]:
            self.assert_refused(option, "bake", SWORD, "-o", self.baked, option, value, status=2)
        self.assert_refused(".muster", "bake", SWORD, "-o", self.folder / "out.glb", status=2)

    def test_bad_files_leave_the_old_output_whole(self):
        self.muster("bake", SWORD, "-o", self.baked)
        before = self.baked.read_bytes()
        self.assert_refused("gone.glb", "bake", self.folder / "gone.glb", "-o", self.baked)
        self.assert_refused("gone.json", "bake", GUARD, "--controller", "gone.json", "-o", self.baked)
        self.assert_refused("mesh", "bake", self.strip({}), "-o", self.baked)
        self.assertEqual(self.baked.read_bytes(), before)
        self.baked.write_bytes(before[:len(before) // 2])
        self.assert_refused("out.muster", "inspect", self.baked)
        self.assert_refused("out.muster", "pose", self.baked, "-o", self.folder / "pose.obj")


if __name__ == "__main__":
    main()
