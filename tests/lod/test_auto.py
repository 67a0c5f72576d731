"""Levels that are sized in pixels or merged, and the artist's controls."""
import io
import json

import numpy as np
from PIL import Image

from gltf.document import Document, data_uri, read_accessor, read_document, read_json, read_obj
from lod.tubes import Rig, capsule, coloured, painted, tube, turn
from support.harness import Case, main
from support.validator import assert_valid, needs_validator

RED, BLUE = [0.8, 0.05, 0.05, 1], [0.05, 0.05, 0.8, 1]


def first_primitive(path):
    document = read_json(path)
    mesh = next(node["mesh"] for node in document["nodes"] if "mesh" in node)
    return document["meshes"][mesh]["primitives"][0]


def baked(path, *slot):
    """The values of a material's texture at the centres of the triangles, and those centres."""
    document, primitive = read_document(path), first_primitive(path)
    use = document["materials"][primitive["material"]]
    for key in slot:
        use = use[key]
    stored = document["images"][document["textures"][use["index"]]["source"]]
    view = document["bufferViews"][stored["bufferView"]]
    texels = np.asarray(Image.open(io.BytesIO(document.binary[view["byteOffset"]:][:view["byteLength"]])))
    triangles = read_accessor(path, primitive["indices"]).reshape(-1, 3)
    uvs, centres = (read_accessor(path, primitive["attributes"][name])[triangles].mean(1)
                    for name in ("TEXCOORD_0", "POSITION"))
    x, y = (uvs * texels.shape[1::-1]).astype(int).T
    return texels[y, x].astype(float), centres


def two_halves(**upper):
    """Red below, and blue and metal above."""
    rig = Rig()
    rig.skinned(capsule(heights=(0, 1)), material=coloured(rig, RED, metallicFactor=0))
    rig.skinned(capsule(heights=(1, 2)), material=coloured(rig, BLUE))
    rig["materials"][1].update(upper)
    return rig


class Auto(Case):
    def lod(self, model, *options, status=0):
        path = model.save(self.folder / "a.glb")
        if status:
            return self.muster("lod", path, "-o", self.folder / "out", *options, status=status).stderr
        return self.muster_json("lod", path, "-o", self.folder / "out", "--split", "--rounds=0", *options)

    def split(self, level=1):
        return self.folder / f"out/a_LOD{level}.glb"

    def posed(self, path, *options):
        self.muster("pose", path, "-o", self.folder / "pose.obj", *options)
        return read_obj(self.folder / "pose.obj")[0]

    def test_a_size_in_pixels_looks_right_there_and_switches_by_the_picture(self):
        chain = self.lod(two_halves(), "--level=40px", "--level=12px")
        _, near, far = levels = chain["levels"]
        self.assertEqual((chain["switch_by"], chain["warnings"]), ("picture", []))
        self.assertTrue(40 <= near["good_to_px"] < 60 and 12 <= far["good_to_px"], levels)
        self.assertEqual([level["draws"] for level in levels], [2, 1, 1])
        ends = [level["screen_height"] * 1080 for level in levels]
        np.testing.assert_allclose(ends, [near["good_to_px"], far["good_to_px"], 2], rtol=1e-4)
        again = self.muster_json("measure", self.folder / "a.glb", self.split())["levels"][0]
        self.assertAlmostEqual(again["good_to_px"], near["good_to_px"], delta=6)

    def test_the_fit_to_pictures_beats_the_same_triangles_without_it(self):
        level = "--level=60tris+merge:2"
        sizes = [self.lod(two_halves(), level, f"--switch-by={rule}")["levels"][1]["good_to_px"]
                 for rule in ("distance", "picture")]
        self.assertGreater(sizes[1], 1.1 * sizes[0])

    def test_a_level_that_cannot_look_right_warns_and_shows_late(self):
        chain = self.lod(painted(RED), "--level=64px:1:2bones")
        self.assertIn("looks right only up to", chain["warnings"][0])
        self.assertLess(chain["levels"][1]["good_to_px"], 64)
        switch_px = chain["levels"][0]["screen_height"] * 1080
        self.assertAlmostEqual(switch_px, chain["levels"][1]["good_to_px"], 2)

    def test_a_merged_level_has_the_colours_emission_and_metalness_of_its_source(self):
        self.lod(two_halves(emissiveFactor=[0, 1, 0]), "--level=200tris+merge")
        pbr = "pbrMetallicRoughness"
        for slot, channel, below, above in [((pbr, "baseColorTexture"), 0, 231, 63),
                                            ((pbr, "baseColorTexture"), 2, 63, 231),
                                            (("emissiveTexture",), 1, 0, 255),
                                            ((pbr, "metallicRoughnessTexture"), 2, 0, 255)]:
            texels, centres = baked(self.split(), *slot)
            np.testing.assert_allclose(texels[centres[:, 1] < 0.9, channel], below, atol=2)
            np.testing.assert_allclose(texels[centres[:, 1] > 1.1, channel], above, atol=2)
        self.assertNotIn("normalTexture", read_json(self.split())["materials"][-1])

    def test_a_normal_map_is_baked_so_as_to_give_the_same_normals(self):
        rig = Rig()
        tilted = rig.texture((128, 218, 218))  # 45 degrees toward the image's top, which is down the tube
        rig.skinned(tube(), material=rig.add("materials", normalTexture={"index": tilted}))
        self.lod(rig, "--level=200tris+merge")
        texels, _ = baked(self.split(), "normalTexture")
        primitive = first_primitive(self.split())
        triangles = read_accessor(self.split(), primitive["indices"]).reshape(-1, 3)
        normals, tangents = (read_accessor(self.split(), primitive["attributes"][name])[triangles].mean(1)
                             for name in ("NORMAL", "TANGENT"))
        frames = np.stack([tangents[:, :3], np.cross(normals, tangents[:, :3]) * tangents[:, 3:], normals], 1)
        mapped = np.einsum("ti,tij->tj", texels[:, :3] / 127.5 - 1, frames)
        self.assertAlmostEqual(np.median(mapped[:, 1]), -0.7, delta=0.1)

    def test_webp_and_specular_glossiness_are_baked_in_their_colours(self):
        file = io.BytesIO()
        Image.new("RGB", (4, 4), (231, 63, 63)).save(file, "WEBP", lossless=True)
        webp, glossy = painted([1, 1, 1, 1]), painted([1, 1, 1, 1])
        image = webp.add("images", uri=data_uri(file.getvalue(), "image/webp"))
        texture = webp.add("textures", extensions={"EXT_texture_webp": {"source": image}})
        webp["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = {"index": texture}
        texture = {"index": glossy.texture((255, 63, 255))}
        diffuse = {"diffuseFactor": [0.8, 1, 0.05, 1], "diffuseTexture": texture}
        glossy["materials"][0]["extensions"] = {"KHR_materials_pbrSpecularGlossiness": diffuse}
        for rig in (webp, glossy):
            self.lod(rig, "--level=50tris+merge")
            texels, _ = baked(self.split(), "pbrMetallicRoughness", "baseColorTexture")
            self.assertLessEqual(np.abs(texels - [231, 63, 63, 255]).max(), 2)

    def test_a_texture_that_cannot_be_read_is_never_baked(self):
        rig = two_halves(name="Coat")
        texture = rig.add("textures", source=rig.add("images", uri="absent.png"))
        rig["materials"][1]["pbrMetallicRoughness"]["baseColorTexture"] = {"index": texture}
        self.assertIn("material 'Coat' cannot be read", self.lod(rig, "--level=0.5+merge", status=1))
        chain = self.lod(rig, "--level=16px")
        self.assertEqual(chain["levels"][1]["form"], "separate")
        self.assertTrue(any("no level is merged" in warning for warning in chain["warnings"]))

    def test_what_glass_or_a_morph_shows_is_not_hidden(self):
        glass = painted(RED)
        clear = glass.add("materials", extensions={"KHR_materials_transmission": {"transmissionFactor": 1}})
        glass.skinned(capsule(radius=0.3, heights=(-0.1, 2.1)), material=clear)
        self.assertEqual(self.lod(glass, "--level=0.6+visible")["levels"][1]["draws"], 2)
        for name in ("jawOpen", "Fcl_MTH_A", "x2"):
            rig, (arrays, triangles) = Rig(), capsule()
            is_jaw = (arrays["NORMAL"][:, 2:] > 0.8) * (np.abs(arrays["POSITION"][:, 1:2] - 1) < 0.1)
            rig.skinned((arrays, triangles), targets=[{"POSITION": rig.accessor(is_jaw * [0, 0, -0.1])}])
            rig["meshes"][0]["extras"] = {"targetNames": [name]}
            rig.skinned(tube(4, 8, 0.06, (0.95, 1.05)))
            self.assertEqual(self.lod(rig, "--level=0.9+visible")["levels"][1]["draws"], 2, name)

    def test_a_merged_level_waits_for_its_picture_whatever_the_rule(self):
        near, far = self.lod(two_halves(), "--level=0.9+merge", "--switch-by=distance")["levels"]
        self.assertLessEqual(near["screen_height"] * 1080, far["good_to_px"] + 0.01)

    def test_a_kept_node_of_a_prop_is_still_a_bone_when_merged(self):
        prop = Document()
        prop.node("Hull", mesh=Rig.shape(prop, capsule(8, 8)))
        prop.node("Turret", 0, mesh=Rig.shape(prop, capsule(6, 8, 0.3, (0, 0.4))))
        self.assertEqual(self.lod(prop, "--level=0.5+merge", "--keep=Turret")["levels"][1]["bones"], 2)

    def test_cut_outs_stay_cut_out(self):
        rig = Rig()
        holes = rig.texture((255, 255, 255, 255), (255, 255, 255, 0))  # the upper half of the tube
        material = coloured(rig, RED, baseColorTexture={"index": holes})
        rig["materials"][material].update(alphaMode="MASK", doubleSided=True)
        level = self.lod(rig.skinned(tube(3, 12), material=material), "--level=40tris+merge")["levels"][1]
        material = read_json(self.split())["materials"][-1]
        self.assertEqual((material["alphaMode"], material["doubleSided"]), ("MASK", True))
        self.assertGreater(level["good_to_px"], 16)

    @needs_validator
    def test_rigid_parts_and_other_bind_spaces_are_skinned_into_one_mesh(self):
        rig = Rig(scale=[2, 2, 2]).skinned(capsule(heights=(0, 1)))
        rig.skinned(capsule(heights=(1, 2)), stored_scale=100, stored_shift=(5, 0, 0))
        stud = rig.shape(capsule(6, 6, 0.1, (0, 0.5)))
        rig.node("Mirrored", 3, mesh=stud, translation=[0.4, 0, 0], scale=[-1, 1, 1])
        swung = rig.node("Swung", 5, mesh=stud, translation=[-0.4, 0, 0])
        rig.json["animations"] = []
        rig.clip("Bend", *rig.bends, (swung, "rotation", [0, 2], [turn(0), turn(2)]))
        level = self.lod(rig, "--level=0.9+merge")["levels"][1]
        self.assertEqual(level["draws"], 1)
        self.assertLess(level["all_frames_max_mm"], 10)
        self.assertGreater(level["good_to_px"], 128)
        assert_valid(self.split(), self.folder / "out/a.glb")

        expected = self.posed(self.split(), "--clip=Bend", "--time=1.5")
        self.muster("convert", self.folder / "out/a.glb", "-o", self.folder / "a.fbx")
        self.muster("bake", self.folder / "out/a.glb", "-o", self.folder / "a.muster")
        for name in ("a.fbx", "a.muster"):
            posed = self.posed(self.folder / name, "--level=1", "--clip=Bend", "--time=1.5")
            self.assertLess(np.linalg.norm(posed[:, None] - expected, axis=2).min(0).max(), 0.005, name)

    def test_building_again_from_the_result_leaves_no_old_texture_behind(self):
        self.lod(two_halves(), "--level=100tris+merge")
        self.muster("lod", self.folder / "out/a.glb", "-o", self.folder / "again", "--level=100tris+merge")
        first, second = (read_json(self.folder / name / "a.glb") for name in ("out", "again"))
        for kind in ("materials", "images", "textures", "skins"):
            self.assertEqual(len(first[kind]), len(second[kind]), kind)

    def test_a_prop_gets_an_automatic_chain_with_no_skin(self):
        prop = Document()
        prop.node("Club", mesh=Rig.shape(prop, capsule(12, 8), material=coloured(prop, RED)))
        knob = Rig.shape(prop, capsule(6, 8, 0.3, (0, 0.4)), material=coloured(prop, BLUE))
        prop.node("Knob", 0, mesh=knob)
        levels = self.lod(prop, "--auto")["levels"]
        self.assertTrue(levels[-1]["draws"] == 1 and levels[-1]["triangles"] <= 16, levels[-1])
        self.assertNotIn("skins", read_json(self.folder / "out/a.glb"))

    def test_a_wardrobe_takes_sizes_in_pixels_and_refuses_to_merge(self):
        Rig().skinned(capsule(12, 8)).save(self.folder / "body.glb")
        for name, radius in [("vest", 0.2), ("coat", 0.3)]:
            Rig().skinned(tube(12, 8, radius, (0.5, 1.5))).save(self.folder / f"{name}.glb")
        wardrobe = {"version": 1, "body": "body.glb", "levels": ["32px"],
                    "parts": {name: {"file": f"{name}.glb"} for name in ("vest", "coat")}}
        path = self.folder / "a.json"
        path.write_text(json.dumps(wardrobe))
        near, far = self.muster_json("bake", path, "-o", self.folder / "a.muster")["levels"]
        self.assertTrue(32 <= near["screen_height"] * 1080 < 64, near)
        self.assertLess(far["triangles"], near["triangles"] / 2)
        path.write_text(json.dumps({**wardrobe, "levels": ["0.5+merge"]}))
        refusal = self.muster("bake", path, "-o", self.folder / "a.muster", status=1)
        self.assertIn("leave out +merge", refusal.stderr)

    def test_a_model_of_which_nothing_shows_keeps_its_surfaces(self):
        rig = painted([1, 1, 1, 0])
        rig["materials"][0]["alphaMode"] = "MASK"
        self.assertGreater(self.lod(rig, "--level=0.5+visible")["levels"][1]["triangles"], 200)

    def test_hidden_surfaces_stay_in_a_ratio_unless_told(self):
        rig = Rig().skinned(capsule()).skinned(tube(radius=0.03, heights=(0.5, 1.5)))
        kept, dropped = (self.lod(rig, f"--level=0.6{word}")["levels"][1] for word in ("", "+visible"))
        self.assertEqual((kept["draws"], kept["measured_over"]), (2, "all"))
        self.assertEqual((dropped["draws"], dropped["measured_over"]), (1, "visible"))
        self.assertLess(dropped["all_frames_max_mm"], 5)

    def test_morphs_stay_while_they_can_be_seen(self):
        rig, shape = Rig(), capsule()
        targets = [{"POSITION": rig.accessor(shape[0]["NORMAL"] * depth)} for depth in (0.002, 0.1)]
        rig.skinned(shape, targets=targets)
        self.lod(rig, "--level=32px", "--level=4px", "--strip")
        self.assertEqual(len(first_primitive(self.split())["targets"]), 1)
        offsets = read_accessor(self.split(), first_primitive(self.split())["targets"][0]["POSITION"])
        self.assertAlmostEqual(np.median(np.linalg.norm(offsets, axis=1)), 0.1, delta=0.02)

    @needs_validator
    def test_a_stripped_level_has_only_what_it_uses_and_moves_the_same(self):
        rig = two_halves()
        rig.node("attachment.tip", 1)
        rig["asset"]["copyright"] = "A Studio"
        self.lod(rig, "--level=80tris+merge:2:bone5,bone6,bone7")
        expected = self.posed(self.split(), "--clip=Bend", "--time=1.2")
        self.lod(rig, "--level=80tris+merge:2:bone5,bone6,bone7", "--strip")
        np.testing.assert_allclose(self.posed(self.split(), "--clip=Bend", "--time=1.2"), expected, atol=1e-5)
        stripped = read_json(self.split())
        names = [node["name"] for node in stripped["nodes"]]
        self.assertTrue("attachment.tip" in names and "bone5" not in names, names)
        self.assertEqual((len(stripped["skins"][0]["joints"]), len(stripped["materials"])), (5, 1))
        self.assertEqual(stripped["asset"]["copyright"], "A Studio")
        assert_valid(self.split(0), self.split())

    def share_above(self, height):
        positions = self.posed(self.split())
        return (positions[:, 1] > height).mean()

    def test_importance_draws_triangles_however_it_is_given(self):
        rig = two_halves(name="Coat")
        count = rig["accessors"][rig["meshes"][1]["primitives"][0]["attributes"]["POSITION"]]["count"]
        rig["meshes"][1]["primitives"][0]["attributes"]["_WANTED"] = rig.accessor(np.ones(count))
        self.lod(rig, "--level=0.2")
        plain = self.share_above(1.01)
        for what in ("mesh:Body1", "material:co*", "attribute:_wanted", "bone:bone5"):
            self.lod(rig, "--level=0.2", f"--importance={what}=10")
            self.assertGreater(self.share_above(1.01), plain + 0.025, what)

    def test_locked_vertices_stay_where_they_are(self):
        rig, (arrays, triangles) = Rig(), tube()
        rim = arrays["POSITION"][:, 1] == 0
        rig.skinned(({**arrays, "_RIM": rim}, triangles))
        for level in ("0.1:4:bone1,bone2", "24px"):
            self.lod(rig, f"--level={level}", "--lock=attribute:_RIM")
            gaps = np.linalg.norm(arrays["POSITION"][rim, None] - self.posed(self.split()), axis=2).min(1)
            self.assertLess(gaps.max(), 1e-5, level)
        warnings = self.lod(rig, "--level=6tris", "--lock=attribute:_RIM")["warnings"]
        self.assertIn("to hold its locked", warnings[0])

    def test_a_dropped_mesh_goes_from_its_level_down_and_is_not_missed(self):
        levels = self.lod(two_halves(), "--level=0.5", "--level=0.2", "--drop-mesh=Body1@2")["levels"]
        self.assertEqual([level["dropped_meshes"] for level in levels], [[], [], ["Body1"]])
        self.assertEqual([level["draws"] for level in levels], [2, 2, 1])
        self.assertLess(levels[2]["all_frames_max_mm"], 30)
        levels = self.lod(two_halves(), "--level=32px", "--level=12px", "--drop-mesh=Body1@12px")["levels"]
        self.assertAlmostEqual(levels[1]["screen_height"] * 1080, 12, 3)

    def test_switch_heights_can_be_the_users_own(self):
        levels = self.lod(painted(RED), "--level=0.5", "--level=0.2", "--switch-at=0.3,54px")["levels"]
        np.testing.assert_allclose([level["screen_height"] for level in levels], [0.3, 0.05, 0.01], rtol=1e-5)

    def test_wrong_controls_name_their_cure(self):
        for options, status, words in [(["--level=64px+fuse"], 2, "merge, separate or visible"),
                                       (["--level=2px"], 2, "from 4 to 2048"),
                                       (["--auto", "--level=0.5"], 2, "whole chain"),
                                       (["--switch-by=eye"], 2, "picture or distance"),
                                       (["--switch-at=0.1,0.2,0.3"], 2, "below the one before"),
                                       (["--switch-at=0.1"], 2, "one switch height for each"),
                                       (["--importance=Body=2"], 2, "mesh:, material:"),
                                       (["--importance=mesh:Body0=0"], 2, "0.01 to 100"),
                                       (["--auto", "--drop-mesh=Body0@2"], 2, "Cape@64px"),
                                       (["--lock=mesh:Bodi0"], 1, "did you mean 'Body0'"),
                                       (["--drop-mesh=Body*@1"], 1, "no mesh; drop fewer")]:
            self.assertIn(words, self.lod(painted(RED), *options, status=status))
        self.assertFalse((self.folder / "out").exists())


if __name__ == "__main__":
    main()
