"""Wardrobes as packs ship them: the draft, the check, and what `dress` and `bake` leave out."""
import io
import json
import struct
from pathlib import Path

import numpy as np
from PIL import Image

from support import harness
from support.textured import read_images
from support.validator import assert_valid, needs_validator
from outfit.kit import Json, Kit, Tube, choice_of

SECTIONS = {"Feet": (0, 0.3), "Legs": (0.3, 1), "Body": (1, 1.7), "Head": (1.7, 2)}


def modular(prefix: str, radius: float, *extras: Tube) -> Kit:
    tubes = [Tube(radius, *span, f"{prefix}_{name}", rings=7) for name, span in SECTIONS.items()]
    return Kit(*tubes, *extras, moves=True)


def flat(colour: tuple[float, float, float], side: int = 64) -> np.ndarray:
    return np.tile(colour, (side, side, 1))


def images_in(path: Path) -> list[np.ndarray]:
    data = path.read_bytes()
    length = struct.unpack("<I", data[12:16])[0]
    document, buffer = json.loads(data[20:20 + length]), data[28 + length:]
    views = [document["bufferViews"][image["bufferView"]] for image in document.get("images", [])]
    files = [io.BytesIO(buffer[view.get("byteOffset", 0):][:view["byteLength"]]) for view in views]
    return [np.array(Image.open(file).convert("RGB")) for file in files]


def count_texels(image: np.ndarray, colour: tuple[float, float, float]) -> int:
    return int((np.abs(image / 255 - colour).max(axis=2) < 0.03).sum())


class Packs(harness.Case):
    def setUp(self) -> None:
        super().setUp()
        self.body = Kit(Tube(0.1, 0, 2, "skin", rings=41), moves=True).save(self.folder / "body.glb")

    def write(self, **members: object) -> Path:
        path = self.folder / "wardrobe.json"
        path.write_text(json.dumps({"version": 1, "body": "body.glb", **members}))
        return path

    def test_dye_masks_keep_their_weights_under_bc(self) -> None:
        Kit(Tube(0.2, 0, 2, texture=flat((0.5, 0.5, 0.5), 128))).save(self.folder / "coat.glb")
        ramp = np.tile(np.linspace(0, 255, 128), (128, 1))
        stripes = np.indices((128, 128))[1] // 3 % 2 * 255
        masks = [(ramp, 0 * ramp, "bc", 8), (stripes, 255 - stripes, "rgba", 0)]
        for red, green, encoding, tolerance in masks:
            Image.fromarray(np.dstack([red, green, 0 * red]).astype(np.uint8)).save(self.folder / "mask.png")
            dyes = {channel: {"type": "colour", "region": {"of": "coat"}, "mask": "mask.png",
                              "channel": channel}
                    for channel in "rg"}
            wardrobe = self.write(parts={"coat": {"file": "coat.glb"}}, parameters=dyes)
            masks = []
            for how in ("rgba", "bc"):
                self.muster("bake", wardrobe, "--textures", how, "-o", self.folder / "out.muster")
                masks.append(read_images(self.folder / "out.muster")[-1])
            plain, packed = masks
            weights = plain.decode()
            self.assertEqual((weights[..., 0].min(), weights[..., 0].max()), (0, 255))
            self.assertTrue(packed.encoding.startswith(encoding), packed.encoding)
            self.assertLessEqual(np.percentile(np.abs(packed.decode() - weights), 99), tolerance)
            unused = weights.max(axis=(0, 1)) == 0
            self.assertEqual(packed.decode()[..., unused].max(), 0)

    def draft(self, body: Path) -> tuple[Json, Json]:
        found = self.muster_json("wardrobe", body, self.folder, "-o", self.folder / "draft.json")
        return json.loads((self.folder / "draft.json").read_text()), found

    def top_of(self, *options: object) -> float:
        """Of out.muster, as posed."""
        self.muster("pose", self.folder / "out.muster", *options, "-o", self.folder / "pose.obj")
        rows = (self.folder / "pose.obj").read_text().splitlines()
        return round(max(float(row.split()[2]) for row in rows if row.startswith("v ")), 1)

    def flags(self, path: Path, *options: object) -> set[tuple[str, str]]:
        found = self.muster_json("check", path, "-o", self.folder / "check.html", *options)
        return {(flag["kind"], flag["part"]) for look in found["looks"] for level in look["levels"]
                for flag in level["flags"]}

    def test_a_pack_of_whole_characters_gives_a_part_for_each_mesh(self) -> None:
        self.body.unlink()
        body = modular("Monk", 0.1).save(self.folder / "glTF/monk.glb")
        modular("Troll", 0.1, Tube(0.13, 1.9, 2.1, "Troll_Helmet")).save(self.folder / "glTF/troll.glb")
        for name in "monk", "troll":
            self.muster("convert", self.folder / f"glTF/{name}.glb",
                        "-o", self.folder / f"FBX (Unity)/{name}.fbx")
        draft, _ = self.draft(body)
        self.assertEqual({slot: option["parts"] for slot, option in draft["parameters"].items()},
                         {"feet": ["Troll_Feet"], "legs": ["Troll_Legs"], "torso": ["Troll_Body"],
                          "head": ["Troll_Head"], "hat": ["Troll_Helmet"]})
        self.assertEqual(draft["parts"]["Troll_Legs"], {"file": "glTF/troll.glb", "meshes": "Troll_Legs",
                                                        "replace": "Monk_Legs", "cover": False})
        found = self.muster_json("dress", body, "--wardrobe", self.folder / "draft.json",
                                 "--wear", "Troll_Legs,Troll_Head", "-o", self.folder / "out/dressed.glb")
        self.assertEqual(found["levels"][0]["triangles"], 4 * 6 * 12 * 2 + 3 * 12)  # three cuts are capped

    def test_folders_name_slots_and_strays_are_left_out(self) -> None:
        for path in "Chest/iron.vrm", "Shoes/iron.vrm", "Waist/leather_armor.glb", "misc/LongHair01.glb":
            Kit(Tube(0.12, 0.6, 0.9)).save(self.folder / path)
        Kit(Tube(0.1, 0, 2)).save(self.folder / "Body/pale.vrm")
        Kit(moves=True).save(self.folder / "clips/bend.glb")
        draft, found = self.draft(self.body)
        self.assertEqual({slot: option["parts"] for slot, option in draft["parameters"].items()},
                         {"torso": ["iron"], "feet": ["iron_2"], "waist": ["leather_armor"],
                          "hair": ["LongHair01"]})
        self.assertEqual(draft["required_slots"], "torso")
        self.assertRegex("\n".join(found["warnings"]), r"(?s)pale.vrm: .*a whole body.*bend.glb: .*--clips")

    @harness.needs_shared
    def test_the_draft_of_a_real_modular_pack_needs_no_edit(self) -> None:
        pack, path = harness.SHARED / "data/modular", self.folder / "draft.json"
        self.muster("wardrobe", pack / "scifi.glb", pack, "-o", path)
        draft = json.loads(path.read_text())
        self.assertEqual(draft["body"]["exclude_meshes"], "Pistol")
        self.assertEqual(draft["parameters"]["right"]["parts"], ["Pistol"])
        self.assertEqual(len(draft["parts"]), 5)
        self.assertEqual(self.flags(path, "--allow-outside-files", "--looks", 8), set())

    @harness.needs_shared
    def test_three_real_layers_stay_in_order_down_to_the_thighs_in_a_skirt(self) -> None:
        data, names = harness.SHARED / "data", ["tights", "male_casualsuit04", "female_elegantsuit01"]
        parts = {name: {"file": str(data / f"garments/{name}.glb"), "layer": 1 + names.index(name)}
                 for name in names}
        path = self.write(body=str(data / "characters/body.glb"), parts=parts)
        self.assertEqual(self.flags(path, "--allow-outside-files"), set())

    def test_the_check_flags_holes_lost_parts_and_poke_through_and_nothing_else(self) -> None:
        Kit(Tube(0.115, 0.3, 0.7)).save(self.folder / "band.glb")
        sound = self.write(levels="0.5:2", parts={"<b>&": {"file": "band.glb"}})
        self.assertEqual(self.flags(sound, "--looks", 1), set())
        page = (self.folder / "check.html").read_text()
        self.assertEqual(page.count("<img"), 4)
        self.assertNotIn("<b>", page)

        greedy = self.write(parts={"band": {"file": "band.glb", "hide": "box:-1,0.3,-1,1,1.5,1"}})
        self.assertEqual(self.flags(greedy, "--looks", 0), {("hole", "body")})

        # The part is too loose to hide skin, and does not keep up with the morph.
        Kit(Tube(0.1, 0, 2, rings=41, widening=0.1), moves=True).save(self.body)
        Kit(Tube(0.16, 0.3, 0.7, widening=0.02)).save(self.folder / "band.glb")
        swollen = self.write(parts={"band": {"file": "band.glb"}},
                             parameters={"girth": {"type": "float", "morph": "wide", "default": 1}})
        self.assertIn(("poke_through", "body"), self.flags(swollen, "--looks", 0))

        # The body's own coarse level is wider than the part.
        levels = Tube(0.1, 0, 2, "skin_LOD0", rings=41), Tube(0.2, 0, 2, "skin_LOD1", rings=21)
        Kit(*levels, moves=True).save(self.body)
        Kit(Tube(0.115, 0.3, 0.7)).save(self.folder / "band.glb")
        buried = self.write(parts={"band": {"file": "band.glb", "cover": False}})
        self.assertIn(("lost_part", "band"), self.flags(buried, "--looks", 0))

    @needs_validator
    def test_dress_reads_and_writes_only_what_is_worn(self) -> None:
        colours = {"red": (1, 0, 0), "green": (0, 1, 0), "absent": (0, 0, 1)}
        for name in "red", "green":
            Kit(Tube(0.12, 0.2, 0.8, texture=flat(colours[name]))).save(self.folder / f"{name}.glb")
        Image.new("RGB", (64, 64), (255, 255, 0)).save(self.folder / "gold.png")
        option, items = choice_of("top", list(colours))
        items["gilt"] = {"parameters": {"set": {"top": "red", "cloth": "gold"}}}
        items["woad"] = {"parameters": {"set": {"top": "red", "dye": "#0000ff"}}}
        path = self.write(parts={name: {"file": f"{name}.glb"} for name in colours}, items=items,
                          containers={"worn": "top"}, parameters={
                              "top": option,
                              "dye": {"type": "colour", "region": {"of": "red"}, "replace": True},
                              "cloth": {"type": "variant", "region": {"of": "red"},
                                        "textures": {"gold": "gold.png"}}})
        out = self.folder / "out.glb"
        palette = [(1, 0, 0), (0, 1, 0), (1, 1, 0), (0, 0, 1)]
        for item, shown in zip(("red", "green", "gilt", "woad"), palette):
            self.muster("dress", self.body, "--wardrobe", path, "--wear", item, "-o", out)
            atlas, = images_in(out)
            self.assertEqual([colour for colour in palette if count_texels(atlas, colour)], [shown])
        assert_valid(out)

    def test_texels_go_by_size_on_the_body_and_by_priority(self) -> None:
        face, amulet = (1, 0, 0), (0, 0, 1)
        Kit(Tube(0.12, 0.2, 1.8, texture=flat(face, 256))).save(self.folder / "face.glb")
        Kit(Tube(0.13, 0.1, 0.12, texture=flat(amulet, 200))).save(self.folder / "amulet.glb")
        for priority, kept, halved in (1, face, amulet), (16, amulet, face):
            path = self.write(atlas_size=400, parts={"face": {"file": "face.glb", "cover": False},
                                                     "amulet": {"file": "amulet.glb", "priority": priority}})
            self.muster("dress", self.body, "--wardrobe", path, "-o", self.folder / "out.glb")
            atlas, = images_in(self.folder / "out.glb")
            self.assertGreater(count_texels(atlas, kept), (256 if kept == face else 200) ** 2)
            self.assertLess(count_texels(atlas, halved), 150 ** 2)

    def test_spare_meshes_are_left_out_at_every_level(self) -> None:
        Kit(Tube(0.1, 0, 2, "skin"), Tube(0.02, 1, 2.5, "Spear"), moves=True).save(self.body)
        self.muster("lod", self.body, "--level", "0.5:2", "-o", self.folder / "lod")
        levelled, out = self.folder / "lod/body.glb", self.folder / "out.muster"

        def top(*arguments: object) -> float:
            self.muster("bake", *arguments, "-o", out)
            return self.top_of("--level", 1)

        self.assertEqual(top(levelled), 2.5)
        self.assertEqual(top(levelled, "--exclude-mesh", "Sp*"), 2)
        self.assertEqual(top(self.write(body="lod/body.glb"), "--exclude-mesh", "Spear"), 2)
        self.assertEqual(top(self.write(body={"file": "lod/body.glb", "meshes": "skin"})), 2)
        refused = self.muster("bake", levelled, "--exclude-mesh", "Spaer", "-o", out, status=1)
        self.assertIn("has no mesh 'Spaer'; did you mean 'Spear'?", refused.stderr)

    def test_a_part_far_from_the_body_gets_a_warning(self) -> None:
        for skinned, words in (False, "it lies about"), (True, "no point of 'far' is within"):
            far = Kit(Tube(0.1, 3, 3.2), skinned=skinned).save(self.folder / "far.glb")
            done = self.muster("dress", self.body, "--part", far, "-o", self.folder / "out.glb")
            self.assertIn(words, done.stderr)

    def test_a_part_whose_weights_were_never_painted_gets_a_warning_and_can_be_wrapped(self) -> None:
        Kit(Tube(0.12, 1.7, 2.1, painted=False)).save(self.folder / "crown.glb")
        Kit(Tube(0.12, 0.1, 0.5)).save(self.folder / "boot.glb")
        for wrap in False, True:
            path = self.write(parts={"crown": {"file": "crown.glb", "wrap": wrap},
                                     "boot": {"file": "boot.glb"}})
            warnings = self.muster_json("bake", path, "-o", self.folder / "out.muster")["warnings"]
            self.assertEqual(["'crown' follows 'lower' alone" in text for text in warnings],
                             [] if wrap else [True])
            self.assertEqual(self.top_of("--clip", "bend", "--time", 1) > 2, not wrap)

    def test_paint_that_cannot_show_gets_a_warning(self) -> None:
        tubes = Tube(0.1, 0, 1, "bare", unwrapped=False), Tube(0.1, 1, 2, "shaded", shaded=True)
        Kit(*tubes, moves=True).save(self.body)
        Image.new("RGB", (4, 4), (255, 255, 255)).save(self.folder / "white.png")
        variant = {"type": "variant", "textures": {"white": "white.png"}, "default": "white"}
        dye = {"type": "colour", "mask": "white.png", "replace": True, "default": "#0000ff"}
        no_uvs = "the mesh 'bare' of 'body' has no texture coordinates"
        for keys, mesh, words in ((variant, "bare", no_uvs), (dye, "bare", no_uvs), (variant, "shaded", ""),
                                  (dye, "shaded", "'c' cannot replace vertex colours of several hues")):
            path = self.write(parameters={"c": {**keys, "region": mesh}})
            found = self.muster_json("dress", self.body, "--wardrobe", path, "-o", self.folder / "out.glb")
            self.assertEqual([words in text for text in found["warnings"]], [True] if words else [],
                             found["warnings"])

    def test_fills_takes_off_what_is_in_the_way_or_is_refused(self) -> None:
        def wear(fills: object, status: int = 0) -> str:
            items = {"gown": {"fills": fills, "parameters": {"containers": "worn", "set": {"on": True}}},
                     "trousers": {"parameters": {"slots": "legs", "set": {"on": False}}}}
            path = self.write(containers={"worn": ["torso", "legs"]}, items=items,
                              parameters={"on": {"type": "bool", "parts": []}})
            return self.muster("dress", self.body, "--wardrobe", path, "--wear", "trousers,gown@worn/torso",
                               "-o", self.folder / "out.glb", status=status).stderr

        self.assertIn("'gown' would fill only one slot of 'worn'", wear("legs", status=1))
        self.assertIn("'gown' takes off 'trousers', since both take up worn/legs", wear(["torso", "legs"]))

    def test_a_draft_warns_of_a_mesh_with_no_name(self) -> None:
        modular("Troll", 0.1, Tube(0.13, 1.9, 2.1, "")).save(self.folder / "troll.glb")
        _, found = self.draft(self.body)
        self.assertIn("troll.glb: mesh 4 is left out, since it has no name", "\n".join(found["warnings"]))

    def test_mistakes_come_before_the_fit(self) -> None:
        """The part is far from the body, so a fit that began would warn of it."""
        Kit(Tube(0.1, 3, 3.2), skinned=False).save(self.folder / "far.glb")
        controller = {"version": 1, "states": {"idle": {"clip": "bent"}}}
        (self.folder / "typo.json").write_text(json.dumps(controller))
        parts, out = {"far": {"file": "far.glb"}}, self.folder / "out.muster"

        def holding(file: str, socket: str) -> Json:
            return {"containers": {"held": 1}, "items": {"x": {"visual": {"file": file, "socket": socket}}}}

        def painting(**keys: object) -> Json:
            return {"parameters": {"c": {"type": "colour", **keys}}}

        for members, output, words in (
                ({"controller": "typo.json"}, out, "typo.json:1: "),
                (holding("far.glb", "uper"), out, "did you mean 'upper'"),
                (holding("gone.glb", "upper"), out, "gone.glb"),
                (painting(region={"bones": "lowr"}), out, "did you mean 'lower'"),
                (painting(region="all", mask="gone.png"), out, "gone.png"),
                ({}, self.body / "new/out.muster", "cannot write it")):
            refused = self.muster("bake", self.write(parts=parts, **members), "-o", output, status=1)
            self.assertIn(words, refused.stderr)
            self.assertNotIn("warning", refused.stderr)
        self.assertEqual(list(self.folder.glob("**/*.tmp")), [])


if __name__ == "__main__":
    harness.main()
