"""What `muster wrap` can be told, and garments as artists save them, on the sample guard."""

from pathlib import Path
from typing import Callable

import numpy as np

from gltf.document import Case, Document
from rig.kinematics import Skeleton
from support import harness
from support.validator import assert_valid, needs_validator

GUARD = harness.ASSETS / "guard.glb"
SHIRT = harness.ASSETS / "garments/shirt.glb"
RUNNING = "--clip", "Run", "--time", 0.2


def tube(radius: float, low: float, high: float, rings: int = 12) -> tuple[np.ndarray, np.ndarray]:
    """Round the Y axis, facing out."""
    ring, side = np.divmod(np.arange(rings * 16), 16)
    angle = side * np.pi / 8
    points = np.stack(
        [radius * np.sin(angle), low + (high - low) * ring / (rings - 1), radius * np.cos(angle)], 1
    )
    a, b = np.arange(len(ring) - 16), (16 * ring + (side + 1) % 16)[:-16]
    return points, np.concatenate([np.stack([a, b, b + 16], 1), np.stack([a, b + 16, a + 16], 1)])


def garment(**meshes: tuple[np.ndarray, np.ndarray]) -> Document:
    document = Document()
    for name, (points, triangles) in meshes.items():
        document.node(name, mesh=document.mesh(points, indices=document.accessor(triangles.ravel(), "u2")))
    return document


def lengths(points: np.ndarray) -> np.ndarray:
    return np.linalg.norm(points[:, None] - points, axis=2)


def edited_guard(path: Path, edit: Callable[[Document, dict], None]) -> Path:
    guard, document = Skeleton(GUARD), Document()
    document.json, document.binary = guard.json, guard.binary
    edit(document, {node["name"]: node for node in guard.nodes})
    return document.save(path)


class Options(Case):
    def wrap(self, model: object, *options: object, body: Path = GUARD, name: str = "out.glb") -> Path:
        self.result = self.muster_json(
            "wrap", body, self.path_of(model), *options, "--no-report", "-o", self.folder / name
        )
        return self.folder / name

    def running(self, model: Path) -> np.ndarray:
        return self.posed(model, *RUNNING)[0]

    def assert_near(self, a: np.ndarray, b: np.ndarray, metres: float) -> None:
        self.assertLess(np.linalg.norm(a - b, axis=1).max(), metres)

    def test_a_garment_is_wrapped_in_the_pose_that_it_was_modelled_in(self) -> None:
        def raise_arm(_: Document, nodes: dict) -> None:
            nodes["upperarm_l"]["rotation"] = [0, 0, 0.6, 0.8]

        body = edited_guard(self.folder / "waving.glb", raise_arm)
        gloves = harness.ASSETS / "garments/gloves.glb"
        wanted = self.running(self.wrap(gloves))
        self.assert_near(self.running(self.wrap(gloves, body=body)), wanted, 0.003)
        self.assertEqual((self.result["pose"], self.result["warnings"]), ("bind", []))
        waving, triangles = self.posed(self.folder / "out.glb")
        self.assertGreater(waving[:, 1].max(), 1.4)
        self.assert_near(
            self.running(self.wrap(garment(Gloves=(waving, triangles)), body=body)), wanted, 0.01
        )
        self.assertEqual(self.result["pose"], "rest")
        self.wrap(gloves, "--pose", "rest", body=body)
        self.assertGreater(self.result["distance_mm"]["max"], 200)
        self.muster("wrap", body, gloves, "--pose", "T", "-o", self.folder / "a.glb", status=2)

    def test_a_panel_that_faces_inward_follows_like_the_rest(self) -> None:
        points, triangles = self.posed(SHIRT)
        wanted = self.running(self.wrap(garment(Shirt=(points, triangles))))
        is_back = points[triangles][:, :, 2].mean(1) < 0
        flipped = np.where(is_back[:, None], triangles[:, [0, 2, 1]], triangles)
        self.assert_near(self.running(self.wrap(garment(Shirt=(points, flipped)))), wanted, 0.003)

    def test_a_long_coat_follows_the_shirt_and_the_legs(self) -> None:
        shirt, coat = self.wrap(SHIRT, name="shirt.glb"), garment(Coat=tube(0.22, 0.3, 1.2))
        wanted = self.running(self.wrap(coat))
        self.assertIsNone(self.result["suggested_socket"])
        self.assertNotIn("socket", "".join(self.result["warnings"]))
        bare = self.result["distance_mm"]
        for name in "over.glb", "over.muster":
            self.wrap(coat, "--over", shirt, name=name)
            self.assertLess(self.result["distance_mm"]["median"], bare["median"])
            self.assertLessEqual(self.result["distance_mm"]["max"], bare["max"])
        self.assert_near(self.running(self.folder / "over.glb"), wanted, 0.05)
        self.assert_near(
            self.running(self.wrap(coat, body=shirt)), wanted, 0.12
        )  # the hem moves by four times that
        self.assertIn("--over", self.result["warnings"][0])

    def test_meshes_can_be_chosen(self) -> None:
        belts = garment(Low=tube(0.2, 1, 1.05, 2), High=tube(0.2, 1.1, 1.2, 3))
        for options, count in [(("--mesh", "h*"), 48), (("--exclude-mesh", "High"), 32), ((), 80)]:
            self.wrap(belts, *options)
            self.assertEqual(self.result["vertices"], count)
        for option in "--mesh", "--exclude-body-mesh", "--exclude-bone", "--rigid", "--keep-weights":
            error = self.muster(
                "wrap", GUARD, self.path_of(belts), option, "Hihg", "-o", self.folder / "a.glb", status=1
            )
            self.assertIn("'Hihg'", error.stderr)

    def test_a_body_s_mesh_can_be_avoided(self) -> None:
        def add_shield(document: Document, nodes: dict) -> None:
            points, triangles = tube(0.21, 1, 1.2)
            hand = Skeleton(GUARD)
            index = hand.nodes.index(nodes["hand_l"])
            local = (
                np.c_[points, np.ones(len(points))]
                @ np.linalg.inv(hand.worlds({"channels": []}, index, [0])[0]).T
            )
            document.node(
                "Hoop",
                index,
                mesh=document.mesh(local[:, :3], indices=document.accessor(triangles.ravel(), "u2")),
            )

        body, belt = (
            edited_guard(self.folder / "armed.glb", add_shield),
            garment(Belt=tube(0.2, 1.05, 1.15, 3)),
        )
        wanted = self.running(self.wrap(belt))
        self.assertGreater(np.abs(self.running(self.wrap(belt, body=body)) - wanted).max(), 0.1)
        self.assert_near(
            self.running(self.wrap(belt, "--exclude-body-mesh", "Hoop", body=body)), wanted, 0.005
        )

    def test_a_skirt_that_is_kept_off_the_legs_does_not_follow_them(self) -> None:
        skirt = garment(Skirt=tube(0.22, 0.5, 0.9))
        change = [
            np.abs(lengths(self.running(self.wrap(skirt, *options))) - lengths(tube(0.22, 0.5, 0.9)[0])).max()
            for options in [(), ("--exclude-bone", "thigh_*+", "--exclude-bone", "spine_01+")]
        ]
        self.assertGreater(change[0], 0.1)
        self.assertLess(change[1], 1e-4)

    def test_a_rigid_region_keeps_its_shape_and_its_seam(self) -> None:
        upper, lower = tube(0.22, 0.8, 1.2), tube(0.22, 0.5, 0.8)
        for region in "Plate", "box:-1,0.79,-1,1,2,1":
            got = self.running(self.wrap(garment(Plate=upper, Skirt=lower), "--rigid", region))
            np.testing.assert_allclose(lengths(got[:192]), lengths(upper[0]), rtol=0.02, atol=1e-6)
            self.assertGreater(np.abs(lengths(got[192:]) - lengths(lower[0])).max(), 0.05)
            self.assert_near(got[:16], got[-16:], 1e-5)

    def test_a_region_keeps_its_own_weights_and_bones(self) -> None:
        points, triangles = tube(0.22, 0.5, 0.9)
        skirt = Document()
        pelvis = skirt.node("Pelvis", translation=[0, 0.94, 0])
        flap = skirt.node("flap", pelvis, translation=[0, -0.2, 0])
        binds = [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -y, 0, 1] for y in (0.94, 0.74)]
        attributes = skirt.weights([[1, 0, 0, 0]] * 192, [[1, 0, 0, 0]] * 192)
        attributes["_KEEP"] = skirt.accessor(points[:, 2] > 0.01)
        skirt.node(
            "Skirt",
            mesh=skirt.mesh(points, attributes, indices=skirt.accessor(triangles.ravel(), "u2")),
            skin=skirt.add("skins", joints=[pelvis, flap], inverseBindMatrices=skirt.accessor(binds)),
        )
        got, front = self.running(self.wrap(skirt, "--keep-weights", "_keep")), points[:, 2] > 0.01
        np.testing.assert_allclose(lengths(got[front]), lengths(points[front]), atol=1e-4)
        self.assertGreater(np.abs(lengths(got) - lengths(points)).max(), 0.05)
        self.assertIn("flap", [node["name"] for node in Skeleton(self.folder / "out.glb").nodes])
        self.wrap(skirt, "--keep-weights", "all", name="out.muster")

    def test_a_garment_is_refitted_from_another_body(self) -> None:
        def stouter(document: Document, nodes: dict) -> None:
            document["meshes"][0]["weights"] = [1]
            nodes["root"]["scale"] = [1.2] * 3

        body = edited_guard(self.folder / "stout.glb", stouter)
        self.muster("lod", body, "--level", "0.3:4", "--split", "-o", self.folder / "levels")
        shirt, wanted = Skeleton(self.wrap(SHIRT, name="shirt.glb")), Document()
        wanted.json, wanted.binary = shirt.json, shirt.binary
        stouter(wanted, {node["name"]: node for node in shirt.nodes})
        wanted = self.posed(wanted.save(self.folder / "wanted.glb"))[0]
        # On another mesh, the cloth may settle a little way along the skin.
        for target, most in (body, 0.015), (self.folder / "levels/stout_LOD1.glb", 0.04):
            self.assert_near(self.posed(self.wrap(SHIRT, "--made-for", GUARD, body=target))[0], wanted, most)
            self.assertEqual(self.result["warnings"], [])
            self.assertLess(self.result["live"]["poke_through_percent"], 2)

    def test_a_garment_is_refitted_onto_a_mirrored_body(self) -> None:
        body = edited_guard(self.folder / "left.glb", lambda _, nodes: nodes["root"].update(scale=[-1, 1, 1]))
        self.muster("lod", body, "--level", "0.3:4", "--split", "-o", self.folder / "levels")
        got = self.posed(self.wrap(SHIRT, "--made-for", GUARD, body=self.folder / "levels/left_LOD1.glb"))[0]
        self.assert_near(got, self.posed(SHIRT)[0], 0.03)

    @needs_validator
    def test_a_wrapped_model_has_the_body_s_levels(self) -> None:
        self.muster("lod", GUARD, "--level", "0.5:4", "--level", "0.1:2", "-o", self.folder)
        body = self.inspect(self.folder / "guard.glb")["levels"]
        for model, shares in [(SHIRT, [1, 0.5, 0.1]), (garment(Belt=tube(0.2, 1, 1.05, 2)), [1, 1, 1])]:
            assert_valid(self.wrap(model, body=self.folder / "guard.glb"))
            levels = self.inspect(self.folder / "out.glb")["levels"]
            np.testing.assert_allclose(
                [level["triangles"] / levels[0]["triangles"] for level in levels], shares, rtol=0.05
            )
            self.assertAlmostEqual(
                *[each[0]["screen_height"] / each[1]["screen_height"] for each in (levels, body)], 3
            )


if __name__ == "__main__":
    harness.main()
