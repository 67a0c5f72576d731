"""Ordinary glTF files pose as the specification says."""
import base64
import json
import os
import struct

import numpy as np
from document import (
    QUARTER_TURN,
    TRIANGLE,
    Case,
    Document,
    arm,
    everything,
    png,
    read_accessor,
    read_json,
    triangle,
)

from support import harness

POINTS = np.array(TRIANGLE, float)


def two_bones(attributes_of):
    """Joint 0 stays, joint 1 moves by 1 in X and joint 2 by 1 in Z, so a position shows its weights."""
    document = Document()
    document.node("still")
    document.node("x", 0, translation=[1, 0, 0])
    document.node("z", 0, translation=[0, 0, 1])
    document.node(
        "Body",
        mesh=document.mesh(attributes=attributes_of(document)),
        skin=document.add("skins", joints=[0, 1, 2]),
    )
    return document


class Sampling(Case):
    def test_primitives_that_share_vertices_keep_their_own_and_name_their_morphs(self):
        document = triangle()
        points = np.arange(21).reshape(7, 3) ** 2 % 11
        shared = {"attributes": {"POSITION": document.accessor(points)}, "extras": {"targetNames": ["A"]},
                  "targets": [{"POSITION": document.accessor(points)}] * 2}
        document["meshes"][0].update(weights=[1, 0], primitives=[
            {**shared, "indices": document.accessor(indices, "u1")} for indices in ([4, 0, 2], [2, 5, 6])])
        vertices, triangles = self.posed(document)
        np.testing.assert_array_equal(vertices, 2 * points[[0, 2, 4, 2, 5, 6]])
        np.testing.assert_array_equal(triangles, [[2, 0, 1], [3, 4, 5]])
        written = self.inspect(self.convert(document))
        self.assertEqual(written["levels"][0]["meshes"][0]["morphs"], ["A", "target_1"])

    def test_three_interpolations_give_three_exact_values(self):
        cubic = [[0, 0, 0], [0, 0, 0], [1, 0, 0], [0, 0, 0], [8, 0, 0], [0, 0, 0]]
        hermite = 2 * (0.25**3 - 2 * 0.25**2 + 0.25) + 8 * (3 * 0.25**2 - 2 * 0.25**3)
        plain = [[0, 0, 0], [8, 0, 0]]
        for mode, values, x in [("STEP", plain, 0), ("LINEAR", plain, 2), ("CUBICSPLINE", cubic, hermite)]:
            document = triangle()
            document.clip("Slide", (0, "translation", [1, 3], values, mode))
            self.assert_posed(document, POINTS + [x, 0, 0], "--clip", "Slide", "--time", 0.5)

    def test_time_stops_at_the_end_and_no_clip_is_the_rest_pose(self):
        document = triangle()
        document.clip("", (0, "translation", [5, 6], [[1, 0, 0], [2, 0, 0]]))
        self.assert_posed(document, POINTS)
        self.assert_posed(document, POINTS + [1, 0, 0], "--clip", "#0")
        self.assert_posed(document, POINTS + [2, 0, 0], "--clip=#0", "--time=99")

    def test_morphs_at_rest_by_node_and_animated(self):
        document = Document()
        mesh = document.mesh(targets=[{"POSITION": document.accessor([[0, 0, 1]] * 3)}])
        document["meshes"][mesh]["weights"] = [0.25]
        document.node("plain", mesh=mesh)
        document.node("own", mesh=mesh, weights=[0.5])
        document.clip("Swell", (0, "weights", [0, 1], [0, 2]))
        for model in [document, self.convert(document)]:
            self.assert_posed(model, [*POINTS + [0, 0, 0.25], *POINTS + [0, 0, 0.5]])
            self.assert_posed(
                model, [*POINTS + [0, 0, 1], *POINTS + [0, 0, 0.5]], "--clip", "Swell", "--time", 0.5
            )

    def test_an_animation_pointer_to_a_node_plays(self):
        document = triangle()
        document.clip("Slide", (0, "", [0], [[3, 0, 0]]))
        document["animations"][0]["channels"][0]["target"] = {
            "path": "pointer",
            "extensions": {"KHR_animation_pointer": {"pointer": "/nodes/0/translation"}},
        }
        self.assert_posed(document, POINTS + [3, 0, 0], "--clip", "Slide")


class Weights(Case):
    def test_byte_and_short_weights(self):
        for dtype, whole in [("u1", 255), ("u2", 65535)]:
            document = two_bones(
                lambda d: {
                    "JOINTS_0": d.accessor([[1, 2, 0, 0]] * 3, dtype),
                    "WEIGHTS_0": d.accessor(
                        [[whole // 5, whole - whole // 5, 0, 0]] * 3, dtype, normalized=True
                    ),
                }
            )
            self.assert_posed(document, POINTS + [0.2, 0, 0.8])

    def test_a_second_set_and_a_joint_listed_twice_are_merged(self):
        document = two_bones(
            lambda d: {
                **d.weights([[1, 0, 1, 0]] * 3, [[0.1, 0.2, 0.15, 0]] * 3),
                "JOINTS_1": d.accessor([[2, 1, 0, 0]] * 3, "u1"),
                "WEIGHTS_1": d.accessor([[0.5, 0.05, 0, 0]] * 3),
            }
        )
        self.assert_posed(document, POINTS + [0.3, 0, 0.5])
        self.assertEqual(self.inspect(document)["levels"][0]["influences"], 3)

    def test_sums_of_zero_and_of_less_than_one_are_normalised(self):
        document = two_bones(
            lambda d: d.weights([[1, 2, 0, 99]] * 3, [[0, 0, 0, 0], [0.49, 0.49, 0, 0], [0, 3, 0, 0]])
        )
        self.assert_posed(document, POINTS + [[1, 0, 0], [0.5, 0, 0.5], [0, 0, 1]])

    def test_a_skinned_node_s_own_transform_is_ignored(self):
        document = arm()
        document["nodes"][4].update(translation=[9, 9, 9], rotation=QUARTER_TURN, scale=[2, 2, 2])
        self.assert_posed(document, POINTS + [0, 4, 0])


class Geometry(Case):
    def test_strips_and_fans_keep_their_winding(self):
        strip = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 2, 0]]
        fan = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [-1, 1, 0]]
        for mode, points in [(5, strip), (6, fan)]:
            document = Document()
            document.node("Sheet", mesh=document.mesh(points, mode=mode))
            vertices, faces = self.posed(document)
            a, b, c = vertices[faces].transpose(1, 0, 2)
            np.testing.assert_allclose(np.cross(b - a, c - a), [[0, 0, 1]] * 3)

    def test_a_mirrored_matrix_keeps_faces_outward(self):
        document = triangle()
        document["nodes"][0]["matrix"] = [0, 2, 0, 0, 3, 0, 0, 0, 0, 0, 1, 0, 5, 0, 0, 1]
        for model in [document, self.convert(document)]:
            vertices, faces = self.posed(model)
            np.testing.assert_allclose(vertices, [[5, 0, 0], [5, 2, 0], [8, 0, 0]], atol=1e-5)
            a, b, c = vertices[faces[0]]
            self.assertGreater(np.cross(b - a, c - a)[2], 0)

    def test_degenerate_and_non_manifold_triangles_pass_through(self):
        faces = [[0, 1, 2], [0, 1, 3], [0, 1, 4], [2, 2, 3]]
        document = Document()
        indices = document.accessor(np.ravel(faces), "u4")
        document.node("Fin", mesh=document.mesh([*TRIANGLE, [0, 0, 1], [0, -1, 0]], indices=indices))
        self.assertEqual(self.posed(self.convert(document))[1].tolist(), faces)

    def test_interleaved_quantized_and_sparse_accessors(self):
        document = triangle()
        rows = b"".join(struct.pack("<4x3h2x", *row) for row in [[-32768, 0, 0], [32767, 0, 0], [0, 0, 0]])
        sparse = {
            "count": 1,
            "indices": {"bufferView": document.view(b"\2"), "componentType": 5121},
            "values": {"bufferView": document.view(struct.pack("<3h", 0, 32767, 0))},
        }
        document["accessors"][0] = {
            "bufferView": document.view(rows, byteStride=12),
            "byteOffset": 4,
            "count": 3.0,
            "componentType": 5122,
            "normalized": True,
            "type": "VEC3",
            "sparse": sparse,
        }
        self.assert_posed(document, [[-1, 0, 0], [1, 0, 0], [0, 1, 0]])

    def test_meshopt_compression(self):
        vertices, faces = self.posed(harness.ROOT / "tests/fuzz/corpus/gltf/meshopt.gltf")
        self.assertEqual((vertices.shape, faces.tolist()), ((3, 3), [[0, 1, 2]]))

    def test_draco_compression(self):
        packed = base64.b64decode(  # the triangle, with a colour in bytes
            "RFJBQ08CAgEAAAABAwEAAQIBAgAJAwAAAgIEAQEAAQAAAAAAAAAAAAAAAAAAgD8AAAAAAAAAAAAAAAAAAIA/AAAA"
            "AAABAQEBZwEwrQr/j1UFBF8lLoUAAAAA/wAAAA=="
        )
        document = triangle()
        del document["accessors"][0]["bufferView"]
        colour = document.add("accessors", componentType=5121, normalized=True, count=3, type="VEC4")
        draco = {"bufferView": document.view(packed), "attributes": {"POSITION": 0, "COLOR_0": 1}}
        primitive = document["meshes"][0]["primitives"][0]
        primitive["attributes"]["COLOR_0"] = colour
        primitive["extensions"] = {"KHR_draco_mesh_compression": draco}
        document.json["extensionsRequired"] = ["KHR_draco_mesh_compression"]
        path = self.convert(document)
        self.assert_posed(path, POINTS)
        written = read_json(path)
        self.assertNotIn("extensionsRequired", written)
        colours = read_accessor(path, written["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"])
        np.testing.assert_allclose(colours, [[1, 0, 0.2, 1]] * 3)

    def test_only_the_chosen_scene_shows_and_no_scene_shows_all(self):
        document = triangle()
        document.json["scene"] = document.add(
            "scenes", nodes=[document.node("Other", None, mesh=0, translation=[0, 0, 7])]
        )
        self.assert_posed(document, POINTS + [0, 0, 7])
        del document.json["scene"], document.json["scenes"]
        self.assert_posed(document, [*POINTS, *POINTS + [0, 0, 7]])

    def test_nameless_and_twice_named_bones(self):
        document = arm()
        del document["nodes"][0]["name"]
        document["nodes"][1]["name"] = "Arm"
        document.clip("Bend", (2, "rotation", [0], [QUARTER_TURN]))
        self.assert_posed(self.convert(document), [[-1, 3, 0], [-1, 4, 0], [-2, 3, 0]], "--clip", "Bend")


class Paths(Case):
    def textured(self, uri):
        document = triangle()
        document.add("textures", source=document.add("images", uri=uri))
        return document

    def test_however_an_editor_saved_it(self):
        text = json.dumps(json.loads(triangle().text()), indent="\t", sort_keys=True)
        for data in [b"\xef\xbb\xbf" + text.encode(), text.replace("\n", "\r\n").encode() + b"\r\n\r\n"]:
            (self.folder / "SAVED.GLTF").write_bytes(data)
            self.assert_posed(self.folder / "SAVED.GLTF", POINTS)

    def test_a_glb_reads_under_any_name(self):
        self.assert_posed(triangle().save(self.folder / "a.GLB").rename(self.folder / "a.vrm"), POINTS)

    def test_encoded_non_ascii_and_backslashed_paths_resolve_from_the_output(self):
        home = self.folder / "modèle 兵"
        (home / "tex tures").mkdir(parents=True)
        (home / "tex tures/é.png").write_bytes(png("green"))
        for uri in ["tex%20tures/%C3%A9.png", "tex tures\\é.png"]:
            document = self.textured(uri)
            (home / "da ta.bin").write_bytes(document.binary)
            source = document.save(home / "ça.gltf", uri="da%20ta.bin")
            self.assertIn(png("green"), self.convert(source, "elsewhere/out.glb").read_bytes())
            written = self.convert(source, "elsewhere/my ça.gltf")
            self.assertEqual(read_json(written)["images"], [{"uri": "my%20%C3%A7a_image0.png"}])
            self.assertEqual((written.parent / "my ça_image0.png").read_bytes(), png("green"))
            self.assert_posed(written, POINTS)

    def test_a_missing_texture_is_a_warning_and_keeps_its_reference(self):
        document = self.textured("gone%20away.png")
        self.assertRegex(self.inspect(document)["warnings"][0], "texture 'gone away.png' is missing")
        self.assertEqual(read_json(self.convert(document))["images"], [{"uri": "gone%20away.png"}])

    def test_files_outside_the_folder_need_permission(self):
        secret = self.folder / "model-private/secret.png"
        secret.parent.mkdir()
        secret.write_bytes(png("black"))
        (self.folder / "model").mkdir()
        os.symlink(secret, self.folder / "model/link.png")
        for uri in ["../model-private/secret.png", "..%2Fmodel-private\\secret.png", str(secret), "link.png"]:
            source = self.textured(uri).save(self.folder / "model/a.gltf")
            self.assertIn("--allow-outside-files", self.inspect(source)["warnings"][0])
            self.assertNotIn(png("black"), self.convert(source).read_bytes())
            self.assertIn(png("black"), self.convert(source, "out.glb", "--allow-outside-files").read_bytes())
        self.assert_refused(triangle().save(self.folder / "model/b.gltf", uri="link.png"), "outside")

    def test_an_outside_texture_still_resolves_from_a_new_folder(self):
        (self.folder / "shared maps").mkdir()
        (self.folder / "shared maps/a.png").write_bytes(png("black"))
        source = self.textured("..\\shared maps\\a.png").save(self.folder / "model/a.gltf")
        written = read_json(self.convert(source, "new/deeper/out.glb"))
        self.assertEqual(written["images"], [{"uri": "../../shared%20maps/a.png"}])

    def test_nothing_is_fetched(self):
        self.assertIn("fetches nothing", self.inspect(self.textured("unheard-of:a.png"))["warnings"][0])
        self.assert_refused(
            triangle().save(self.folder / "a.gltf", uri="unheard-of:a.bin"), "fetches nothing"
        )


class Inspecting(Case):
    def test_it_says_what_is_there_and_what_is_skipped(self):
        model = self.inspect(everything())
        self.assertEqual(model["clips"], [{"name": "Wave", "duration": 1, "channels": 3}])
        self.assertEqual((model["joints"], model["materials"], model["images"]), (4, ["Cloth", "Night"], 2))
        self.assertEqual(model["size_m"], [1, 1, 0.25])
        self.assertEqual(model["levels"][0]["meshes"][0]["morphs"], ["Swell"])
        self.assertEqual(
            sorted(item["kind"] for item in model["skipped"]),
            ["camera", "channels", "instances", "light", "lines", "material", "outside_scene"],
        )

    def test_the_guard_s_groups_and_sockets(self):
        text = self.muster("inspect", harness.ASSETS / "guard.glb").stdout
        self.assertRegex(text, r"twist \(4\)\n +upperarm_twist_01_l")
        self.assertIn("attachment.right.sword on hand_r", text)

    def test_names_stay_text(self):
        document = triangle()
        document["nodes"][0]["name"] = "a\x1b[2J\nv 9 9 9\\"
        self.assertNotIn("\x1b", self.muster("inspect", self.path_of(document)).stdout)
        self.assert_posed(document, POINTS)


if __name__ == "__main__":
    harness.main()
