"""A tube on a chain of bones, from which the tests make characters unlike the samples."""
import numpy as np

from gltf.document import Document

BONES, HEIGHT = 8, 2


def tube(rings=24, sides=12, radius=0.15, heights=(0, HEIGHT), shift=(0, 0, 0)):
    """Its attributes and triangles. It has a waist and a texture seam."""
    v, u = np.mgrid[0:1:(rings + 1) * 1j, 0:1:(sides + 1) * 1j].reshape(2, -1)
    angle, y = 2 * np.pi * (u % 1), heights[0] + v * (heights[1] - heights[0])
    normals = np.stack([np.cos(angle), 0 * y, np.sin(angle)], 1)
    positions = normals * (radius * (1 + 0.2 * np.sin(5 * y)))[:, None] + np.outer(y, [0, 1, 0]) + shift
    tangents = np.stack([-np.sin(angle), 0 * y, np.cos(angle), 1 + 0 * y], 1)
    first = (np.arange(rings)[:, None] * (sides + 1) + np.arange(sides)).ravel()
    triangles = (first[:, None] + [0, sides + 1, 1, 1, sides + 1, sides + 2]).reshape(-1, 3)
    uvs = np.stack([u, v], 1)
    return {"POSITION": positions, "NORMAL": normals, "TANGENT": tangents, "TEXCOORD_0": uvs}, triangles


def capsule(rings=24, sides=12, radius=0.15, heights=(0, HEIGHT)):
    """A tube whose ends are closed."""
    arrays, triangles = tube(rings, sides, radius, heights)
    arrays["POSITION"][arrays["TEXCOORD_0"][:, 1] % 1 == 0] *= [0, 1, 0]
    return arrays, triangles


def coloured(document, colour, **members):
    return document.add("materials", pbrMetallicRoughness={"baseColorFactor": colour, **members})


def painted(colour):
    rig = Rig()
    return rig.skinned(tube(), material=coloured(rig, colour))


def turn(angle):
    return [0, 0, np.sin(angle / 2), np.cos(angle / 2)]


class Rig(Document):
    """Nodes 0 to 7 are the bones, up Y, under a root that takes `placing`. One clip bends them."""

    def __init__(self, **placing):
        super().__init__()
        step = HEIGHT / BONES
        for bone in range(BONES):
            self.node(f"bone{bone}", bone - 1 if bone else None, translation=[0, step if bone else 0, 0])
        self.node("Root", children=[0], **placing)
        self.bends = [(bone, "rotation", [0, 1, 2], [turn(0), turn(0.1 * bone), turn(-0.3)])
                      for bone in range(1, BONES)]
        self.clip("Bend", *self.bends)

    def skin(self, stored_scale=1, stored_shift=(0, 0, 0)):
        binds = np.tile(np.diag([1 / stored_scale] * 3 + [1]), (BONES, 1, 1))
        binds[:, 3, 1] = -np.arange(BONES) * HEIGHT / BONES
        binds[:, 3, :3] -= np.array(stored_shift) / stored_scale
        return self.add("skins", joints=list(range(BONES)), inverseBindMatrices=self.accessor(binds))

    def skinning(self, positions, influences):
        gaps = np.abs(positions[:, 1:2] * BONES / HEIGHT - 0.501 - np.arange(BONES))
        joints = np.argsort(gaps)
        weights = np.exp(-np.take_along_axis(gaps, joints, 1) * 4 / influences)
        joints[:, influences:] = weights[:, influences:] = 0
        weights /= weights.sum(1, keepdims=True)
        sets = {}
        for i in range((influences + 3) // 4):
            sets[f"JOINTS_{i}"] = self.accessor(joints[:, 4 * i:4 * i + 4], "u1")
            sets[f"WEIGHTS_{i}"] = self.accessor(weights[:, 4 * i:4 * i + 4])
        return sets

    def shape(self, shape, influences=0, stored_scale=1, stored_shift=(0, 0, 0), **members):
        arrays, triangles = shape
        attributes = {name: self.accessor(rows) for name, rows in arrays.items() if name != "POSITION"}
        if influences:
            attributes.update(self.skinning(arrays["POSITION"], influences))
        indices = self.accessor(triangles.ravel(), "u4")
        positions = arrays["POSITION"] * stored_scale + stored_shift
        return self.mesh(positions, attributes, indices=indices, **members)

    def skinned(self, shape, influences=4, stored_scale=1, stored_shift=(0, 0, 0), **members):
        mesh = self.shape(shape, influences, stored_scale, stored_shift, **members)
        self.node(f"Body{mesh}", mesh=mesh, skin=self.skin(stored_scale, stored_shift))
        return self
