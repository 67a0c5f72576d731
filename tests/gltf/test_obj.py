"""Reading OBJ."""
import numpy as np
from document import Case, png, read_accessor, read_image, read_json

from support import harness
from support.validator import assert_valid, needs_validator

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"


class Obj(Case):
    def file(self, text, name="shirt.obj"):
        (self.folder / name).write_bytes(text.encode())
        return self.folder / name

    def test_however_it_was_saved_the_vertices_keep_their_order(self):
        plain = SQUARE + "f 3 4 1 2\n"
        for text in [
            plain,
            "\ufeff" + plain.replace("\n", "\r\n"),
            plain.replace("\n", "\r").replace(" ", " \t").strip(),
            plain + "\0",  # as ZBrush ends it
            plain.strip() + "\0\0\r\n\x1a",
            "# C:\\\n\n" + SQUARE + "s off\nf -2 -1 \\\n -4 -3 # a quad",
        ]:
            vertices, faces = self.posed(self.file(text, "SHIRT.OBJ"))
            self.assertEqual(
                (vertices.tolist(), len(faces)), ([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], 2)
            )

    def test_smoothing_without_normals_is_named(self):
        self.assertIn("smoothing groups", self.muster("inspect", self.file(SQUARE + "s 1\nf 1 2 3")).stderr)

    def test_zbrush_s_polypaint(self):
        path = self.convert(self.file(SQUARE + "#MRGB ffff0000ff00ff00\n#MRGB ff0000ff\nf 1 2 3 4\n"))
        colours = read_json(path)["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"]
        self.assertEqual(read_accessor(path, colours).tolist(), [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]])

    def test_every_map_is_read_or_named(self):
        (self.folder / "c.png").write_bytes(png("red"))
        (self.folder / "d.png").write_bytes(png((64, 64, 64)))
        self.file(
            "newmtl lace\nKd 0.5\nmap_Kd -s 2 4 -o 0.5 0.25 -clamp on c.png\nmap_d -s 2 4 -o 0.5 0.25 d.png\n"
            "map_Ke c.png\nnorm c.png\nmap_Ks c.png\nPm 1\nNs 250\nnewmtl glass\nTr 0.75\n",
            "shirt.mtl",
        )
        model = self.file("mtllib shirt.mtl\n" + SQUARE + "usemtl lace\nf 1 2 3\nusemtl glass\nf 1 3 4\n")
        self.assertRegex(self.muster("inspect", model).stderr, r"\Awarning: .*'lace'.* map_Ks .*\n\Z")
        written = read_json(self.convert(model))
        lace, glass = written["materials"]
        pbr = lace["pbrMetallicRoughness"]
        self.assertEqual((pbr["baseColorFactor"], pbr["roughnessFactor"]), ([0.5, 0.5, 0.5, 1], 0.5))
        self.assertEqual((lace["alphaMode"], lace["emissiveFactor"]), ("BLEND", [1, 1, 1]))
        self.assertEqual(lace["normalTexture"], lace["emissiveTexture"])
        transform = pbr["baseColorTexture"]["extensions"]["KHR_texture_transform"]
        self.assertEqual((transform["scale"], transform["offset"]), ([2, 4], [0.5, 1 - 4 - 0.25]))
        texture = written["textures"][pbr["baseColorTexture"]["index"]]
        self.assertEqual(written["samplers"][texture["sampler"]]["wrapS"], 33071)
        self.assertEqual(read_image(self.folder / "out.glb", texture["source"])[0][0], [255, 0, 0, 64])
        self.assertEqual(glass["pbrMetallicRoughness"]["baseColorFactor"][3], 0.25)

    def test_a_number_that_no_fbx_reader_could_use_is_not_written(self):
        model = self.file("v 3e38 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\n")
        run = self.muster("convert", model, "-o", self.folder / "vast.fbx", status=1)
        self.assertIn("extreme values", run.stderr)
        self.assertFalse((self.folder / "vast.fbx").exists())

    def test_a_concave_face_is_cut_inside_its_outline(self):
        vertices, faces = self.posed(self.file("v 2 0 0\nv 1 1 0\nv 2 2 0\nv 0 1 0\nf 1 2 3 4\n"))
        a, b, c = vertices[faces].transpose(1, 0, 2)
        np.testing.assert_allclose(np.cross(b - a, c - a)[:, 2], [1, 1])

    @needs_validator
    def test_a_texture_lies_beside_its_library_and_needs_no_coordinates(self):
        (self.folder / "looks").mkdir()
        (self.folder / "looks/map.png").write_bytes(png("teal"))
        self.file("newmtl cloth\nmap_Kd map.png\n", "looks/shirt.mtl")
        path = self.convert(self.file("mtllib looks\\shirt.mtl\n" + SQUARE + "usemtl cloth\nf 1 2 3\n"))
        self.assertIn(png("teal"), path.read_bytes())
        assert_valid(path)

    @needs_validator
    def test_materials_seams_and_objects(self):
        (self.folder / "cloth map.png").write_bytes(png("teal"))
        self.file(
            "newmtl cloth\nKd 0.5 0.25 1\nd 0.5\nmap_Kd -s 1 1 1 -clamp on cloth map.png\n", "my shirt.mtl"
        )
        path = self.convert(
            self.file(
                "mtllib my shirt.mtl\n" + SQUARE + "vt 0 0\nvt 1 0.25\nvn 0 0 2\no Front\nusemtl cloth\n"
                "f 1/1/1 2/1/1 3/1/1\nf 1/2/1 3/1/1 4/1/1\nusemtl trim\n"
                "f 1//1 2//1 4//1\no Back\ng ignored\nf 3 2 1\n"
            )
        )
        written = read_json(path)
        self.assertEqual([node["name"] for node in written["nodes"]], ["Front", "Back"])
        self.assertEqual(
            written["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"], [0.5, 0.25, 1, 0.5]
        )
        self.assertIn(png("teal"), path.read_bytes())
        cloth, trim = written["meshes"][0]["primitives"]
        self.assertEqual(
            read_accessor(path, cloth["attributes"]["TEXCOORD_0"]).tolist(),
            [[0, 1], [1, 0.75], [0, 1], [0, 1], [0, 1]],
        )
        self.assertEqual(read_accessor(path, trim["attributes"]["NORMAL"]).tolist(), [[0, 0, 1]] * 3)
        assert_valid(path)

    def test_a_missing_library_and_lines_are_warnings(self):
        warnings = self.inspect(self.file("mtllib gone.mtl\n" + SQUARE + "l 1 2\nf 1 2 3\n"))["warnings"]
        self.assertRegex("\n".join(warnings), "'gone.mtl' is missing.*\n.*lines")

    def test_faults_name_their_line(self):
        for last, words in [
            ("f 1 2 5", "out of range"),
            ("f 0 1 2", "out of range"),
            ("f 1/1 2/1 3/1", "out of range"),
            ("f 1 2 -99999999999999999999999", "out of range"),
            ("f 1 2", "cut short"),
            ("v 1 2", "missing"),
            ("v nan 0 0", "finite"),
            ("v 1e999 0 0", "finite"),
            ("v 0,5 1,0 2,0", "decimal point"),
        ]:
            self.assert_refused(self.file(SQUARE + last), "line 5", words)
        self.assert_refused(self.file(SQUARE), "no mesh")


if __name__ == "__main__":
    harness.main()
