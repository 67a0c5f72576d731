"""Extensions that name meshes, morphs or images, which must hold as levels are added and formats change."""
import io
import resource
import subprocess

import numpy as np
from document import TRIANGLE, Case, Document, data_uri, everything, read_accessor, read_image, read_json
from document import triangle
from PIL import Image

from support import harness
from support.validator import assert_valid, needs_validator

SQUARE = TRIANGLE + [[1, 0, 0], [1, 1, 0], [0, 1, 0]]
SHEET = [[x + dx, y + dy, 0] for x in range(4) for y in range(4) for dx, dy, _ in SQUARE]


def face():
    """Node 1 has mesh 1, whose two morphs move it along X and Z. Mesh 0 is unused, so the numbers change."""
    document = Document()
    document.mesh()
    targets = [{"POSITION": document.accessor([offset] * len(SHEET))} for offset in [[1, 0, 0], [0, 0, 1]]]
    mesh = document.mesh(SHEET, targets=targets)
    document.node("Face", document.node("Root"), mesh=mesh, translation=[0, 2, 0])
    document["meshes"][1]["weights"] = [0.5, 0]
    return document


def point(document, *channels):
    """Adds the clip "Play". A channel is a pointer, times, values and perhaps an interpolation."""
    document.clip("Play", *[(None, "", *channel[1:]) for channel in channels])
    for channel, (pointer, *_) in zip(document["animations"][0]["channels"], channels):
        channel["target"] = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}
    document.json.setdefault("extensionsUsed", []).append("KHR_animation_pointer")
    return document


def hidden(visible=False):
    return {"KHR_node_visibility": {"visible": visible}}


def textured(image, kind, **material):
    file, document = io.BytesIO(), triangle()
    image.save(file, kind, lossless=True)
    source = {"source": document.add("images", name="skin", uri=data_uri(file.getvalue()))}
    document.add("textures", **({"extensions": {"EXT_texture_webp": source}} if kind == "WEBP" else source))
    document.add("materials", **(material or {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}))
    primitive = document["meshes"][0]["primitives"][0]
    primitive.update(material=0)
    primitive["attributes"]["TEXCOORD_0"] = document.accessor([[0, 0], [1, 0], [0, 1]])
    return document


class WithLevels(Case):
    def levels(self, model, *options):
        quick = "--level", 0.5, "--rounds", 0, "-o", self.folder / "levels"
        self.warned = self.muster("lod", self.path_of(model), *quick, *options).stderr
        return self.folder / "levels/model.glb"


class Pointers(WithLevels):
    def assert_moved(self, model, time, offset, *options):
        vertices = self.posed(model, "--clip", "Play", "--time", time, *options)[0]
        np.testing.assert_allclose(vertices.min(0), offset, atol=1e-3)

    def test_one_morph_s_weight_plays_at_every_level(self):
        for pointer in ["/nodes/1/weights/1", "/meshes/1/weights/1"]:
            document = point(face(), (pointer, [0, 1], [0, 1]))
            self.assert_moved(document, 0.25, [0.5, 2, 0.25])
            self.assert_moved(self.levels(document), 0.25, [0.5, 2, 0.25], "--level", 1)
        self.assert_moved(point(face(), ("/meshes/1/weights", [0], [1, 3])), 0, [1, 2, 3])

    def test_weights_of_different_kinds_and_times_combine(self):
        step = ("/nodes/1/weights/0", [0, 0.5], [0, 1], "STEP")
        ease = ("/nodes/1/weights/1", [0, 1], [0, 0, 0, 0, 1, 0], "CUBICSPLINE")
        for time, offset in [(0.25, [0, 2, 5 / 32]), (0.498, [0, 2, 0.497]), (0.5, [1, 2, 0.5])]:
            self.assert_moved(point(face(), step, ease), time, offset)

    def test_a_boolean_keeps_its_type_and_a_mesh_that_it_shows_stays(self):
        document = point(face(), ("/nodes/0/extensions/KHR_node_visibility/visible", [0, 1], [0, 1], "STEP"))
        document["animations"][0]["samplers"][0]["output"] = document.accessor([0, 1], "u1")
        document["nodes"][0]["extensions"] = hidden()
        document.node("Body", mesh=0)
        path = self.levels(document)
        values = read_accessor(path, read_json(path)["animations"][0]["samplers"][0]["output"])
        self.assertEqual((values.dtype, values.tolist()), (np.uint8, [[0], [1]]))
        self.assertEqual(len(self.inspect(path)["levels"][0]["meshes"]), 2)


class References(WithLevels):
    def avatar(self):
        document = face()
        blink = {"morphTargetBinds": [{"node": 1, "index": 1, "weight": 1}]}
        document.json["extensions"] = {
            "VRMC_vrm": {
                "expressions": {"preset": {"blink": blink}},
                "firstPerson": {"meshAnnotations": [{"node": 1, "type": "thirdPersonOnly"}]},
            },
            "VRM": {"blendShapeMaster": {"blendShapeGroups": [{"binds": [{"mesh": 1, "index": 1}]}]}},
        }
        return document

    def assert_bound(self, path, morphed, annotated):
        written = read_json(path)
        new, old = written["extensions"]["VRMC_vrm"], written["extensions"]["VRM"]
        binds = new["expressions"]["preset"]["blink"]["morphTargetBinds"]
        nodes = [written["nodes"][bind["node"]] for bind in binds]
        self.assertEqual([node["name"] for node in nodes], morphed)
        binds = old["blendShapeMaster"]["blendShapeGroups"][0]["binds"]
        self.assertEqual(binds, [{"mesh": node["mesh"], "index": 1} for node in nodes])
        names = [written["nodes"][entry["node"]]["name"] for entry in new["firstPerson"]["meshAnnotations"]]
        self.assertEqual(names, annotated)

    def test_a_vrm_s_references_follow_its_meshes(self):
        both = ["Face_LOD0", "Face_LOD1"]
        self.assert_bound(self.convert(self.avatar()), ["Face"], ["Face"])
        self.assert_bound(self.levels(self.avatar(), "--no-morphs"), both[:1], both)
        path = self.levels(self.avatar(), "--split")
        self.assert_bound(path, both, both)
        self.assert_bound(self.convert(path), both, both)
        self.assert_bound(path.with_name("model_LOD1.glb"), ["Face"], ["Face"])
        path = self.levels(self.avatar(), "--lod0-on-node")
        self.assert_bound(path, ["Face", "Face_LOD1"], ["Face", "Face_LOD1"])

    def test_a_merged_mesh_is_found_by_its_morph_s_name_and_a_lost_one_is_named(self):
        document, dressed = self.avatar(), self.folder / "dressed.glb"
        document["meshes"][1]["extras"] = {"targetNames": ["Frown", "Blink"]}
        document["extensions"]["VRM"]["materialProperties"] = [{"name": "Skin"}]
        self.assertIn("VRM settings", self.muster("dress", self.path_of(document), "-o", dressed).stderr)
        written = read_json(dressed)
        (bind,) = written["extensions"]["VRMC_vrm"]["expressions"]["preset"]["blink"]["morphTargetBinds"]
        mesh = written["meshes"][written["nodes"][bind["node"]]["mesh"]]
        self.assertEqual((mesh["extras"]["targetNames"][bind["index"]], len(bind)), ("Blink", 3))
        document.node("Body", mesh=0)
        self.levels(document, "--mesh", "Body")
        self.assertIn("lose the morphs of 'Face'", self.warned)

    @needs_validator
    def test_lod0_can_stay_on_its_node(self):
        document = face()
        document.clip("Play", (1, "translation", [0, 1], [[0, 2, 0], [0, 4, 0]]), (1, "weights", [0], [0, 1]))
        path = self.levels(document, "--lod0-on-node")
        written = read_json(path)
        _, head, twin = written["nodes"]
        self.assertEqual((head["name"], head["mesh"]), ("Face", 0))
        self.assertEqual(head["extensions"], {"MSFT_lod": {"ids": [2]}})
        self.assertEqual((twin["name"], twin["translation"]), ("Face_LOD1", [0, 2, 0]))
        targets = [tuple(channel["target"].values()) for channel in written["animations"][0]["channels"]]
        self.assertCountEqual(targets, [(i, key) for i in [1, 2] for key in ["translation", "weights"]])
        assert_valid(path)
        self.assertEqual(read_json(self.convert(path)), written)
        self.assertEqual(self.inspect(path)["nodes"], 2)
        vertices = self.posed(path, "--level", 1, "--clip", "Play", "--time", 0.5)[0]
        np.testing.assert_allclose(vertices.min(0), [0, 3, 1], atol=1e-3)

    def test_a_node_with_children_cannot_keep_lod0(self):
        document = face()
        document.node("Hat", 1)
        self.assertEqual(read_json(self.levels(document, "--lod0-on-node"))["nodes"][3]["name"], "Face_LOD0")
        self.assertIn("LOD0 of 'Face' goes on a child", self.warned)


class Others(Case):
    def test_a_hidden_mesh_is_in_no_level_but_is_written_back(self):
        document = face()
        document["nodes"][0]["extensions"] = hidden()
        document.node("Body", mesh=0, extensions=hidden(True))
        for model in [document, self.convert(document), self.convert(document, "out.fbx")]:
            found = self.inspect(model)
            self.assertEqual([mesh["name"] for mesh in found["levels"][0]["meshes"]], ["Body"])
            self.assertEqual([item["kind"] + item["name"] for item in found["skipped"]], ["hiddenFace"])

    def test_a_texture_outside_the_folder_is_not_taken_for_its_namesake_inside(self):
        document = textured(Image.new("L", (1, 1)), "PNG")
        document["images"][0]["uri"] = "../skin.png"
        path = document.save(self.folder / "hero/hero.gltf")
        for folder in [self.folder, path.parent]:
            Image.new("L", (1, 1)).save(folder / "skin.png")
        self.assertIn("'../skin.png' is outside", self.muster("inspect", path).stderr)

    def test_khronos_s_meshopt_compression(self):
        source = harness.ROOT / "tests/fuzz/corpus/gltf/meshopt.gltf"
        path = self.folder / "packed.gltf"
        path.write_text(source.read_text().replace("EXT_meshopt", "KHR_meshopt"))
        self.assert_posed(path, self.posed(source)[0])
        for members, data in [({}, b"\xa1" + bytes(40)), ({"filter": "COLOR"}, b"\xa0")]:
            document = triangle()
            packed = {**document["bufferViews"][document.view(data)], "byteStride": 12, "count": 3, **members}
            document["bufferViews"][0]["extensions"] = {"KHR_meshopt_compression": packed}
            self.assert_refused(document, "gltfpack -cc")

    def test_fbx_names_what_it_has_no_place_for(self):
        warned = self.muster("convert", self.path_of(everything()), "-o", self.folder / "a.fbx").stderr
        for name in ["KHR_materials_clearcoat", "ACME_glow", "KHR_lights_punctual", "KHR_animation_pointer"]:
            self.assertIn(name, warned)


class Images(Case):
    PIXELS = [[[10, 20, 30, 255], [40, 50, 60, 255]]]

    def assert_reaches_fbx_and_bake(self, document):
        self.assertFalse(self.muster("convert", self.path_of(document), "-o", self.folder / "a.fbx").stderr)
        self.assertIn(b"\x89PNG", (self.folder / "a.fbx").read_bytes())
        self.assertEqual(read_image(self.convert(self.folder / "a.fbx"), 0), self.PIXELS)
        self.muster("bake", self.path_of(document), "-o", self.folder / "a.muster")
        self.assertIn(np.array(self.PIXELS, np.uint8).tobytes(), (self.folder / "a.muster").read_bytes())

    @needs_validator
    def test_webp(self):
        document = textured(Image.fromarray(np.array(self.PIXELS, np.uint8)), "WEBP")
        document.json["extensionsUsed"] = document.json["extensionsRequired"] = ["EXT_texture_webp"]
        self.assertEqual(read_json(self.convert(document))["textures"], document["textures"])
        assert_valid(self.folder / "out.glb")
        if "stays WebP" in self.muster("convert", self.path_of(document), "-o", self.folder / "a.fbx").stderr:
            self.skipTest("libwebp is absent")
        self.assert_reaches_fbx_and_bake(document)

    def test_a_specular_glossiness_material(self):
        glossy = {"KHR_materials_pbrSpecularGlossiness": {"diffuseTexture": {"index": 0}}}
        image = Image.fromarray(np.array(self.PIXELS, np.uint8))
        self.assert_reaches_fbx_and_bake(textured(image, "PNG", extensions=glossy))

    def test_one_past_the_limit_is_copied_but_stops_a_bake(self):
        path = self.path_of(textured(Image.new("L", (16385, 1)), "PNG"))
        self.assertRegex(self.muster("lod", path, "-o", self.folder).stderr, "'skin'.*limit of 16384")
        bake = "bake", path, "-o", self.folder / "a.muster"
        self.assertRegex(self.muster(*bake, status=1).stderr, "error: .*'skin'.*16385 x 1 .*limit of 16384")
        textured(Image.new("L", (16384, 1)), "PNG").save(path)
        self.muster(*bake)

    def test_a_lack_of_memory_is_named(self):
        def run(*arguments):
            return subprocess.run(
                [harness.BIN / "muster", *arguments], capture_output=True, text=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20)),
            )

        path = self.path_of(textured(Image.new("L", (8192, 8192)), "PNG"))
        if run("--version").returncode == 0:  # a sanitizer cannot start under the limit
            done = run("bake", path, "--threads", "1", "-o", self.folder / "a.muster")
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, "'skin'.*memory")


if __name__ == "__main__":
    harness.main()
