"""What FBX says in its own ways: visibility, opacity, tiling, layers, moved skins, and where textures lie."""
import json

import numpy as np
from PIL import Image

from gltf.document import TRIANGLE, Case, read_image, read_json
from support import harness

SECOND = 46186158000
POINTS = np.array(TRIANGLE, float)


def array(name, values):
    return f"{name}: *{len(values)} {{ a: {','.join(map(str, values))} }}\n"


def translation(x, y, z):
    return [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1]


class Scene:
    """An ASCII file, in metres."""

    def __init__(self, creator="FBX SDK", application=""):
        info = self.properties({"LastSaved|ApplicationName": f'"{application}"'})
        self.header = (
            f'FBXHeaderExtension: {{ FBXVersion: 7400\nCreator: "{creator}"\nSceneInfo: {{ {info} }} }}\n'
            f'GlobalSettings: {{ {self.properties({"UnitScaleFactor": 100})} }}\n'
        )
        self.objects, self.connections = [], []

    @staticmethod
    def properties(values):
        rows = [f'P: "{key}","","","",{",".join(map(str, np.ravel(value)))}' for key, value in values.items()]
        return "Properties70: {\n" + "\n".join(rows) + "\n}\n"

    def add(self, kind, name, subtype="", owner=0, slot=None, values=(), body=""):
        number = len(self.objects) + 1
        self.objects.append(
            f'{kind}: {number}, "{kind}::{name}", "{subtype}" {{\n{self.properties(dict(values))}{body}}}'
        )
        self.connect(number, owner, slot)
        return number

    def connect(self, member, owner, slot=None):
        self.connections.append(f'C: "OP",{member},{owner},"{slot}"' if slot else f'C: "OO",{member},{owner}')

    def mesh(self, name, parent=0, values=()):
        """Its geometry has the next number."""
        node = self.add("Model", name, "Mesh", parent, values=values)
        body = array("Vertices", np.ravel(TRIANGLE)) + array("PolygonVertexIndex", [0, 1, -3])
        self.add("Geometry", "", "Mesh", node, body=body)
        return node

    def bind(self, mesh, bone):
        """With both at the origin."""
        skin = self.add("Deformer", "", "Skin", mesh + 1)
        body = array("Indexes", [0, 1, 2]) + array("Weights", [1, 1, 1])
        body += array("Transform", translation(0, 0, 0)) + array("TransformLink", translation(0, 0, 0))
        self.connect(bone, self.add("Deformer", "", "Cluster", skin, body=body))

    def texture(self, material, slot, path, values=()):
        self.add("Texture", path, "", material, slot, values, f'RelativeFilename: "{path}"\n')

    def take(self, *layers):
        stack = self.add("AnimationStack", "Take")
        return [self.add("AnimationLayer", "", owner=stack, values=values) for values in layers or [{}]]

    def animate(self, layer, target, name, axis, first, last, stepped=False):
        """Over one second."""
        node = self.add("AnimationCurveNode", "", owner=layer)
        self.connect(node, target, name)
        body = array("KeyTime", [0, SECOND]) + array("KeyValueFloat", [first, last])
        body += array("KeyAttrFlags", [2 if stepped else 4]) + array("KeyAttrDataFloat", [0] * 4)
        self.add("AnimationCurve", "", "", node, "d|" + axis, body=body + array("KeyAttrRefCount", [2]))

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        objects, connections = "\n".join(self.objects), "\n".join(self.connections)
        path.write_text(
            f"; FBX 7.4.0 project file\n{self.header}Objects: {{\n{objects}\n}}\n"
            f"Connections: {{\n{connections}\n}}\n"
        )
        return path


class FbxCase(Case):
    def path_of(self, model):
        return model.save(self.folder / "model.fbx") if isinstance(model, Scene) else super().path_of(model)

    def warnings(self, model, *options):
        return "\n".join(self.inspect(model, *options)["warnings"])

    def meshes(self, model):
        return [[mesh["name"] for mesh in level["meshes"]] for level in self.inspect(model)["levels"]]


class Visibility(FbxCase):
    def hiding(self, creator="FBX SDK"):
        scene = Scene(creator)
        scene.mesh("Body")
        scene.mesh("Collider", values={"Visibility": 0})
        group = scene.add("Model", "Targets", "Null", values={"Visibility": 0})
        scene.mesh("Smile", group)
        scene.mesh("Badge", group, {"Visibility Inheritance": 0})
        return scene

    def test_hidden_meshes_are_named_and_left_out_but_stay_hidden_in_fbx(self):
        for model in [self.hiding(), self.convert(self.hiding(), "out.fbx")]:
            self.assertEqual(self.meshes(model), [["Body", "Badge"]])
            self.assertIn("'Collider', 'Smile';", self.warnings(model))
        self.assertEqual(len(read_json(self.convert(self.hiding()))["meshes"]), 2)
        self.assertEqual(self.meshes(self.hiding("Blender")), [["Body", "Smile", "Badge"]])

    def test_a_hidden_mesh_can_be_named(self):
        path = self.path_of(self.hiding())
        baked = self.muster_json("bake", path, "--exclude-mesh", "Collider", "-o", self.folder / "a.muster")
        self.assertEqual(baked["levels"][0]["triangles"], 2)
        self.muster("lod", path, "--mesh", "Smile", "--level", 1, "-o", self.folder / "out")
        self.assertEqual(self.meshes(self.folder / "out/model.glb")[0], ["Smile"])

    def test_hidden_levels_count_and_so_does_a_file_that_hides_all(self):
        for names in [["Body"], ["Body_LOD1", "Body_LOD0"]]:
            scene = Scene()
            for i, name in enumerate(names):
                scene.mesh(name, values={"Visibility": i})
            self.assertEqual((self.meshes(scene), self.warnings(scene)), ([[n] for n in sorted(names)], ""))

    def test_a_take_shows_a_rigid_mesh_and_a_skinned_one_gets_a_warning(self):
        scene = Scene()
        sword, body = scene.mesh("Sword", values={"Visibility": 0}), scene.mesh("Body")
        scene.bind(body, scene.add("Model", "Hips", "LimbNode"))
        (layer,) = scene.take()
        scene.animate(layer, sword, "Visibility", "Visibility", 0, 1, stepped=True)
        self.assertEqual(self.warnings(scene), "")
        for time, scale in [(0.99, 0), (1, 1)]:
            self.assert_posed(scene, [*POINTS * scale, *POINTS], "--clip", "Take", "--time", time)
        scene.animate(layer, body, "Visibility", "Visibility", 1, 0, stepped=True)
        self.assertIn("shows or hides 'Body'", self.warnings(scene))


class Properties(FbxCase):
    def tagged(self, *rows):
        scene = Scene()
        scene.mesh("Body")
        scene.objects[0] = scene.objects[0].replace("Properties70: {", "\n".join(["Properties70: {", *rows]))
        return scene

    def losses(self, model):
        return self.muster("convert", self.path_of(model), "-o", self.folder / "out.fbx").stderr

    def test_user_properties_become_extras_and_fbx_names_them_as_lost(self):
        scene = self.tagged(
            'P: "team","KString","","U","red"', 'P: "mass","Number","","A+U",1.5',
            'P: "tint","Vector","","U",1,0,0.5', 'P: "mood","Enum","","U",1,"calm~angry"',
            'P: "UDP3DSMAX","KString","","U","lod = 2"', 'P: "Freeze","bool","","",1',
        )
        self.assertEqual(self.warnings(scene), "")
        self.assertEqual(read_json(self.convert(scene))["nodes"][0]["extras"],
                         {"team": "red", "mass": 1.5, "tint": [1, 0, 0.5], "mood": 1, "UDP3DSMAX": "lod = 2"})
        for model in [scene, self.convert(scene)]:
            self.assertIn("the property 'team', the property 'mass'", self.losses(model))
        scene.animate(*scene.take(), 1, "mass", "mass", 0, 1)
        self.assertIn("'mass' of 'Body'", self.warnings(scene))

    def test_an_exporter_s_own_are_passed_over(self):
        scene = self.tagged('P: "currentUVSet","KString","","U","map1"', 'P: "MaxHandle","int","","UH",2',
                            'P: "UDP3DSMAX","KString","","U","MapChannel:1 = UVChannel_1"')
        self.assertNotIn("extras", read_json(self.convert(scene))["nodes"][0])
        self.assertEqual(self.losses(scene), "")

    def test_a_camera_is_named_as_lost_and_muster_s_own_extras_are_not(self):
        self.muster("lod", self.path_of(self.tagged()), "--level", 1, "-o", self.folder / "levels")
        self.assertEqual(self.losses(self.folder / "levels/model.glb"), "")
        path = self.convert(self.tagged(), "out.gltf")
        document = json.loads(path.read_text())
        document["cameras"] = [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}]
        document["nodes"][0]["camera"] = 0
        path.write_text(json.dumps(document))
        self.assertIn("leaves out cameras;", self.losses(path))

    def test_only_a_hidden_display_layer_is_named(self):
        for shown in [0, 1]:
            scene = self.tagged()
            layer = scene.add("CollectionExclusive", "Guides", "DisplayLayer", values={"Show": shown})
            scene.connect(1, layer)
            self.assertEqual("'Guides' is hidden" in self.warnings(scene), not shown)
            self.assertEqual(self.meshes(scene), [["Body"]])


class Materials(FbxCase):
    def painted(self, maps, values=()):
        scene = Scene()
        scene.material = scene.add("Material", "Lash", owner=scene.mesh("Lashes"), values=values)
        for slot, pixels in maps.items():
            name = f"{len(scene.objects)}.png"
            Image.fromarray(np.array([pixels], np.uint8)).save(self.folder / name)
            scene.texture(scene.material, slot, name)
        return scene

    def test_an_opacity_map_becomes_the_colour_s_alpha(self):
        red, white = [200, 0, 0], [255, 255, 255]
        for maps, colour in [
            ({"DiffuseColor": [red, red], "TransparentColor": [0, 128]}, red),
            ({"TransparencyFactor": [[9, 9, 9, 0], [9, 9, 9, 128]], "DiffuseColor": [red]}, red),
            ({"Maya|baseColor": [red], "Maya|opacity": [0, 128]}, red),
            ({"3dsMax|Parameters|cutout_map": [0, 128]}, white),
        ]:
            scene = self.painted(maps, {"Opacity": 0})
            for model in [scene, self.convert(scene, "out.fbx")]:
                self.assertEqual(self.warnings(model), "")
                written = read_json(self.convert(model))
                material = written["materials"][0]
                self.assertEqual((material["alphaMode"], len(written["images"])), ("BLEND", 1))
                self.assertNotIn("baseColorFactor", material["pbrMetallicRoughness"])
                self.assertEqual(read_image(self.folder / "out.glb", 0), [[colour + [0], colour + [128]]])

    def test_opacity_as_a_number(self):
        for values in [
            {"Opacity": 0.25},
            {"TransparencyFactor": 0.75, "TransparentColor": [1, 1, 1]},
            {"Maya|opacity": [0.25] * 3},
            {"3dsMax|Parameters|transparency": 0.75},
        ]:
            material = read_json(self.convert(self.painted({}, values)))["materials"][0]
            self.assertEqual(material["pbrMetallicRoughness"]["baseColorFactor"][3], 0.25)

    def test_tiling_is_read_and_written(self):
        scene = self.painted({"NormalMap": [1]})
        tiling = {"Scaling": [2, 4, 1], "Translation": [0.5, 0.25, 0]}
        scene.texture(scene.material, "DiffuseColor", "3.png", tiling)
        for model in [scene, self.convert(scene, "out.fbx")]:
            slot = read_json(self.convert(model))["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]
            transform = slot["extensions"]["KHR_texture_transform"]
            self.assertEqual((transform["scale"], transform["offset"]), ([2, 4], [0.5, 1 - 4 - 0.25]))

    def test_what_is_left_out_is_named(self):
        scene = self.painted({"DiffuseColor": [1], "SpecularColor": [2]})
        tiling = {"Scaling": [2, 2, 1], "Rotation": [0, 0, 9]}
        scene.texture(scene.material, "TransparentColor", "4.png", tiling)
        scene.texture(scene.material, "NormalMap", "")
        scene.animate(*scene.take(), scene.material, "EmissiveColor", "X", 0, 1)
        for words in ["SpecularColor", "opacity map", "rotation", "no image on NormalMap", "animation"]:
            self.assertIn(words, self.warnings(scene))

    def test_holes_and_smoothing_without_normals_are_named(self):
        for name, mark in [("Hole", 1), ("Smoothing", 1), ("Hole", 0)]:
            scene = Scene()
            scene.mesh("Box")
            scene.objects[1] = scene.objects[1][:-1] + f"LayerElement{name}: 0 {{ {array(name, [mark])} }} }}"
            self.assertEqual(name.lower() in self.warnings(scene), mark)

    def test_textures_are_found_where_artists_keep_them(self):
        for i, (stated, place) in enumerate([
            ("C:\\Art\\skin.png", "Textures/skin.png"),
            ("..\\..\\Old\\Maps\\Skin.PNG", "maps/skin.png"),
            ("skin.png", "sourceimages/skin.png"),
            ("TEX\\skin.png", "Export/tex/Skin.png"),
        ]):
            scene = Scene()
            scene.texture(scene.add("Material", "Skin", owner=scene.mesh("Body")), "DiffuseColor", stated)
            path, image = scene.save(self.folder / f"{i}/Export/hero.fbx"), self.folder / f"{i}/{place}"
            image.parent.mkdir()
            Image.new("RGB", (1, 1)).save(image)
            self.assertEqual("--allow-outside-files" in self.warnings(path), "Export" not in place)
            self.assertEqual(self.warnings(path, "--allow-outside-files"), "")


class Layers(FbxCase):
    def assert_layered(self, upper, name, axes, values, expected, weight=None):
        scene = Scene()
        node, layers = scene.mesh("Box"), scene.take({}, upper)
        for layer, axis, value in zip(layers, axes, values):
            scene.animate(layer, node, name, axis, value, value)
        if weight:
            scene.animate(layers[1], layers[1], "Weight", "Weight", *weight)
        self.assert_posed(scene, expected, "--clip", "Take", "--time", 0.5)
        self.assertEqual(self.warnings(scene), "")

    def test_each_blend_mode(self):
        for upper, x in [
            ({}, 10),
            ({"Weight": 25}, 4),
            ({"BlendMode": 1, "Weight": 25}, 8),
            ({"BlendMode": 2, "Weight": 25}, 3.5),
            ({"Mute": 1}, 2),
        ]:
            self.assert_layered(upper, "Lcl Translation", "XX", [2, 8], POINTS + [x, 0, 0])
        self.assert_layered({}, "Lcl Translation", "XX", [2, 8], POINTS + [6, 0, 0], weight=(0, 100))

    def test_rotations_and_scales_accumulate_as_the_layer_says(self):
        self.assert_layered({}, "Lcl Rotation", "XZ", [90, 90], [[0, 0, 0], [0, 0, 1], [-1, 0, 0]])
        by_angle = {"RotationAccumulationMode": 1}
        self.assert_layered(by_angle, "Lcl Rotation", "XZ", [90, 90], [[0, 0, 0], [0, 1, 0], [0, 0, 1]])
        self.assert_layered({"Weight": 50}, "Lcl Scaling", "XX", [2, 9], POINTS * [6, 1, 1])
        self.assert_layered({"ScaleAccumulationMode": 1}, "Lcl Scaling", "XX", [2, 9], POINTS * [11, 1, 1])

    def test_the_limit(self):
        scene = Scene()
        scene.mesh("Box")
        scene.take(*[{}] * 65)
        self.assert_refused(scene, "64 animation layers")


class MovedSkins(FbxCase):
    def moved(self, application, *offsets, group=None):
        scene = Scene(application=application)
        scene.top = scene.add("Model", "All", "Null", values={"Lcl Translation": group}) if group else 0
        scene.bone = scene.add("Model", "Hips", "LimbNode", scene.top, values={"Lcl Rotation": [0, 0, 90]})
        scene.geometry = scene.add("Model", "Geometry", "Null", scene.top)
        for i, offset in enumerate(offsets):
            mesh = scene.mesh(f"Part{i}", scene.geometry, {"Lcl Translation": [offset, 0, 0]})
            scene.bind(mesh, scene.bone)
        return scene

    TURNED = np.array([[0, 0, 0], [0, 1, 0], [-1, 0, 0]])

    def test_maya_adds_the_move_and_other_programs_do_not(self):
        for application, x in [("Maya", 5), ("3ds Max", 0)]:
            scene = self.moved(application, 5, 5)
            for model in [scene, self.convert(scene, "out.fbx"), self.convert(scene)]:
                self.assert_posed(model, [*self.TURNED + [x, 0, 0]] * 2)
            self.assertEqual(self.warnings(scene), "")

    def test_a_take_may_make_the_move(self):
        scene = self.moved("Maya", 0)
        scene.animate(*scene.take(), scene.geometry, "Lcl Translation", "Z", 0, 4)
        self.assert_posed(scene, self.TURNED + [0, 0, 1], "--clip", "Take", "--time", 0.25)

    def test_a_group_around_everything_moves_it_once(self):
        self.assert_posed(self.moved("Maya", 0, group=[0, 0, 3]), self.TURNED + [0, 0, 3])

    def test_moves_that_one_skeleton_cannot_carry_are_named(self):
        self.assertIn("'Part1' was moved", self.warnings(self.moved("Maya", 0, 5)))
        scene = self.moved("3ds Max", 0)
        scene.connect(4, scene.add("Model", "Twin", "Mesh"))
        self.assertIn("'Twin' is an instance", self.warnings(scene))


if __name__ == "__main__":
    harness.main()
