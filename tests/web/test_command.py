"""`--for web`, as far as it needs no browser."""
import gzip
import json

from support import harness
from lod.tubes import Rig, tube
from outfit.kit import Kit, Tube

NAMES = ["body.glb", "body.glb.gz", "body.muster", "body.muster.gz"]


class ForWeb(harness.Case):
    def setUp(self):
        super().setUp()
        rig = Rig()
        colours = {"baseColorTexture": {"index": rig.texture([255, 0, 0], [0, 0, 255])}}
        rig.skinned(tube(), material=rig.add("materials", pbrMetallicRoughness=colours))
        self.source = rig.save(self.folder / "body.glb")
        self.out = self.folder / "out"

    def lod(self, *options, status=0):
        return self.muster("lod", self.source, "-o", self.out, "--level", "0.3", "--for", "web", *options,
                           status=status)

    def assert_files(self, triangles):
        for name in NAMES[::2]:
            plain, packed = (self.out / name).read_bytes(), (self.out / f"{name}.gz").read_bytes()
            self.assertEqual(gzip.decompress(packed), plain)
            self.assertLess(len(packed), len(plain))
        levels = self.muster_json("inspect", self.out / "body.muster")["levels"]
        self.assertEqual([level["triangles"] for level in levels], triangles)

    def test_the_folder_has_the_model_and_its_bake_with_the_same_levels(self):
        figures = json.loads(self.lod("--json").stdout)
        self.assertEqual(sorted(figures["files"]), sorted(path.name for path in self.out.iterdir()))
        self.assert_files([level["triangles"] for level in figures["levels"]])

    def test_a_rebuild_replaces_its_own_files_with_the_same_bytes(self):
        self.lod()
        first = [(self.out / name).read_bytes() for name in NAMES]
        self.lod()
        self.assertEqual([(self.out / name).read_bytes() for name in NAMES], first)

    def test_a_bake_of_the_users_own_is_kept(self):
        self.out.mkdir()
        self.muster("bake", self.source, "-o", self.out / "body.muster")
        own = (self.out / "body.muster").read_bytes()
        self.assertIn("--force", self.lod(status=1).stderr)
        self.assertEqual((self.out / "body.muster").read_bytes(), own)
        self.lod("--force")
        self.assertNotEqual((self.out / "body.muster").read_bytes(), own)

    def test_dress_writes_the_same_files(self):
        Kit(Tube(0.2, 0, 2), moves=True).save(self.source)
        shirt = Kit(Tube(0.3, 1, 1.6, "shirt")).save(self.folder / "shirt.glb")
        figures = self.muster_json("dress", self.source, "--part", shirt, "--for", "web", "-o", self.out)
        self.assert_files([level["triangles"] for level in figures["levels"]])


if __name__ == "__main__":
    harness.main()
