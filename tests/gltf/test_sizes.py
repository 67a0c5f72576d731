"""Small files of odd shapes give outputs in line with what they hold."""
import numpy as np
from document import QUARTER_TURN, TRIANGLE, Case, Document

from support import harness

STILL = [0, 0, 0, 1]


def rig(joint_count, mesh_count=1):
    """The joints are the children of node 0. Each mesh follows one."""
    document = Document()
    document.node("Root")
    joints = [document.node(f"Joint{i}", 0, translation=[0, 0, i]) for i in range(joint_count)]
    skin = document.add("skins", joints=joints)
    for i in range(mesh_count):
        weights = document.weights([[i % joint_count, 0, 0, 0]] * 3, [[1, 0, 0, 0]] * 3)
        document.node(f"Mesh{i}", mesh=document.mesh(TRIANGLE, weights), skin=skin)
    return document


class ToFbx(Case):
    def assert_small(self, document, megabytes, *moment):
        path = self.convert(document, "out.fbx")
        self.assertLess(path.stat().st_size, megabytes * 1e6)
        np.testing.assert_allclose(self.posed(path, *moment)[0], self.posed(document, *moment)[0], atol=1e-3)

    def test_many_clips_of_one_joint(self):
        document = rig(100)
        for i in range(500):
            document.clip(f"Clip{i}", (1 + i % 100, "rotation", [0, 0.1], [STILL, QUARTER_TURN]))
        self.assert_small(document, 4, "--clip", "Clip100", "--time", 0.1)

    def test_many_meshes(self):
        self.assert_small(rig(100, 1000), 5)

    def test_a_stray_key(self):
        document = rig(60)
        keys = [0, 1, 6000], [STILL, QUARTER_TURN, STILL]
        document.clip("Wave", *[(joint, "rotation", *keys) for joint in range(1, 61)])
        self.assert_small(document, 1, "--clip", "Wave", "--time", 3000)
        self.assertRegex("".join(self.inspect(document)["warnings"]), "'Wave' has a key at 6000 s.* at 1 s")


class Baking(Case):
    def test_joints_whose_keys_share_no_times(self):
        document, random = rig(200, 200), np.random.default_rng(1)
        channels = []
        for joint in range(1, 201):
            times = np.sort([0, 4, *random.uniform(0, 4, 40)])
            channels.append((joint, "translation", times, [[np.sin(time + joint), 0, 0] for time in times]))
        channels[0] = (1, "translation", [0, 2, 2.0001, 2.0002, 4], [[0, y, 0] for y in [0, 0, 50, 0, 0]])
        for name, chosen in [("Smooth", channels[1:]), ("Spike", channels)]:
            document.clip(name, *chosen)
        path = self.folder / "a.muster"
        baked = self.muster_json("bake", self.path_of(document), "-o", path)
        self.assertLess(max(clip["frames"] for clip in baked["clips"]), 2048)
        self.assertRegex("".join(baked["warnings"]), r"\A[^']*'Spike' strays[^']*\Z")
        moment = "--clip", "Smooth", "--time", 1.234
        np.testing.assert_allclose(self.posed(path, *moment)[0], self.posed(document, *moment)[0], atol=0.01)


if __name__ == "__main__":
    harness.main()
