"""What Muster does not change passes through, and what it writes is valid."""
import numpy as np
from document import TRIANGLE, Case, Document, arm, everything, png, read_accessor, read_json, triangle

from support import harness
from support.validator import assert_valid, needs_validator


class PassingThrough(Case):
    def test_everything_else_is_as_it_was(self):
        source, path = everything(), self.convert(everything())
        written = read_json(path)
        for key in [
            "materials",
            "textures",
            "samplers",
            "cameras",
            "scenes",
            "extras",
            "extensions",
            "extensionsRequired",
        ]:
            self.assertEqual(written[key], source[key], key)
        self.assertCountEqual(written["extensionsUsed"], source["extensionsUsed"])
        self.assertEqual({**written["asset"], "generator": ""}, {**source["asset"], "generator": ""})
        self.assertEqual(written["nodes"][:7], source["nodes"][:7])
        instances = written["nodes"][7]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]
        self.assertEqual(read_accessor(path, instances["TRANSLATION"]).tolist(), [[0, 0, 0], [2, 0, 0]])
        self.assertEqual((written["images"][0]["extras"], written["skins"][0]["skeleton"]), ({"dpi": 72}, 0))
        self.assertIn(png("red"), path.read_bytes())
        for key in ["name", "weights", "extras"]:
            self.assertEqual(written["meshes"][0][key], source["meshes"][0][key])
        primitive, original = written["meshes"][0]["primitives"][0], source["meshes"][0]["primitives"][0]
        self.assertEqual(primitive["extensions"], original["extensions"])
        self.assertCountEqual(primitive["attributes"], original["attributes"])
        np.testing.assert_allclose(
            read_accessor(path, primitive["attributes"]["COLOR_0"]), [[1, 0, 0.2, 1]] * 3
        )
        clip = written["animations"][0]
        self.assertEqual(
            (clip["channels"], clip["extras"]), (source["animations"][0]["channels"], {"loop": True})
        )
        self.assertEqual(
            [sampler.get("interpolation") for sampler in clip["samplers"]],
            [None, None, "CUBICSPLINE", "STEP"],
        )
        self.assertEqual(read_accessor(path, clip["samplers"][3]["output"]).tolist(), [[0.25], [0.75]])

    def test_a_second_pass_changes_nothing(self):
        first = self.convert(everything(), "first.glb")
        second = self.convert(self.convert(first, "between.gltf"), "second.glb")
        self.assertEqual(read_json(first), read_json(second))
        self.assertEqual(first.stat().st_size, second.stat().st_size)

    @needs_validator
    def test_the_validator_finds_no_error(self):
        rootless = arm()
        rootless["nodes"][1].pop("children")
        rootless["scenes"][0]["nodes"].append(2)
        rootless["skins"][0].update(joints=[0, 3, 2, 3], skeleton=0)
        mended = self.convert(rootless, "mended.glb")
        self.assert_posed(mended, self.posed(rootless)[0])
        assert_valid(
            mended,
            self.convert(everything(), "all.glb"),
            self.convert(everything(), "all.gltf"),
            self.convert(harness.ASSETS / "guard.glb", "guard.gltf"),
        )


class Encoding(Case):
    def primitive_of(self, document):
        path = self.convert(document)
        return path, read_json(path)["meshes"][0]["primitives"][0]

    def test_weights_are_sorted_whole_and_never_tiny(self):
        document = arm()
        weights = document.weights(
            [[1, 3, 2, 0], [2, 1, 2, 3], [3, 2, 1, 0]],
            [[0.1, 0.6, 0.28, 0], [0.25, 0.3, 0.45, 0], [0.0009, 1, 0, 0]],
        )
        document["meshes"][0]["primitives"][0]["attributes"].update(weights)
        path, primitive = self.primitive_of(document)
        self.assertEqual(
            read_accessor(path, primitive["attributes"]["JOINTS_0"]).tolist(),
            [[3, 2, 1, 0], [2, 1, 0, 0], [2, 0, 0, 0]],
        )
        np.testing.assert_allclose(
            read_accessor(path, primitive["attributes"]["WEIGHTS_0"]),
            [np.array([0.6, 0.28, 0.1, 0]) / 0.98, [0.7, 0.3, 0, 0], [1, 0, 0, 0]],
            atol=1e-7,
        )

    def test_indices_are_16_bit_where_they_fit(self):
        for count, dtype in [(65535, "u2"), (65536, "u4")]:
            document = Document()
            document.node(
                "Cloud",
                mesh=document.mesh(np.zeros((count, 3)), indices=document.accessor([0, 1, count - 1], "u4")),
            )
            path, primitive = self.primitive_of(document)
            indices = read_accessor(path, primitive["indices"])
            self.assertEqual((indices.dtype, indices.max()), (np.dtype(dtype), count - 1))

    def test_morphs_are_sparse_where_that_is_smaller(self):
        few = np.zeros((300, 3))
        few[7] = [0, 0, 1]
        document = Document()
        targets = [{"POSITION": document.accessor(offsets)} for offsets in [few, np.ones((300, 3))]]
        document.node("Face", mesh=document.mesh(TRIANGLE * 100, targets=targets), weights=[1, 0.5])
        path, primitive = self.primitive_of(document)
        accessors = read_json(path)["accessors"]
        self.assertEqual(
            ["sparse" in accessors[target["POSITION"]] for target in primitive["targets"]], [True, False]
        )
        self.assert_posed(path, np.array(TRIANGLE * 100) + few + 0.5)
        sparse = accessors[primitive["targets"][0]["POSITION"]]["sparse"]
        views = read_json(path)["bufferViews"]
        lengths = [views[sparse[key]["bufferView"]]["byteLength"] for key in ["indices", "values"]]
        self.assertEqual(lengths, [2 * sparse["count"], 12 * sparse["count"]])  # as Godot needs

    def test_equal_arrays_are_written_once_and_unused_meshes_never(self):
        document = triangle()
        document.mesh([[5, 5, 5]] * 3)
        document.node("Twin", mesh=document.mesh())
        written = read_json(self.convert(document))
        self.assertEqual((len(written["meshes"]), len(written["accessors"])), (2, 2))


if __name__ == "__main__":
    harness.main()
