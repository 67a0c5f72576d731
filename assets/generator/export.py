"""Puts meshes, materials, the skeleton and the clips into glTF."""
from dataclasses import replace

import numpy as np

from .atlas import Textures, bake
from .body import stout
from .clips import CLIPS, Clip
from .glb import INDICES, VERTICES, Glb, Json
from .mesh import Mesh
from .moves import MOVES
from .skeleton import BONES, PARENT, REST, SOCKETS
from .subdivision import mean_by
from .vectors import Array, quaternion, unit


def _strongest_four(weights: Array) -> tuple[Array, Array]:
    """Subtracting the fifth weight lets a bone fade out, where cutting it off would leave a step."""
    joints = np.argsort(-weights.round(9), axis=1, kind="stable")[:, :5]
    strongest = np.take_along_axis(weights, joints, axis=1)
    kept = strongest[:, :4] - strongest[:, 4:]
    kept[kept < 0.002] = 0
    kept = np.round(kept / kept.sum(axis=1, keepdims=True), 4)
    kept[:, 0] += 1 - kept.sum(axis=1)
    return np.where(kept > 0, joints[:, :4], 0).astype(np.uint8), kept


def _tangents(points: Array, normals: Array, uv: Array, triangles: Array) -> Array:
    edges, uv_edges = (values[triangles[:, 1:]] - values[triangles[:, :1]] for values in (points, uv))
    along_u, along_v = (mean_by(triangles.ravel(), unit(direction).repeat(3, axis=0), len(points))
                        for direction in np.linalg.solve(uv_edges, edges).swapaxes(0, 1))
    tangents = unit(along_u - normals * (along_u * normals).sum(axis=1, keepdims=True))
    # A normal map's green points up the image, against v.
    handedness = np.where((np.cross(normals, tangents) * along_v).sum(axis=1) < 0, 1, -1)
    return np.column_stack([tangents, handedness])


def _add_mesh(glb: Glb, name: str, mesh: Mesh, uv: Array, material: Json, skinned: bool) -> int:
    corner_normals, corner_uv = mesh.corner_normals().reshape(-1, 3), uv.reshape(-1, 2)
    identity = np.column_stack([mesh.triangles.ravel(), corner_uv.round(5), corner_normals.round(3)]) + 0.0
    _, corners, indices = np.unique(identity, axis=0, return_index=True, return_inverse=True)
    vertices = mesh.triangles.ravel()[corners]
    points, normals = mesh.points[vertices], corner_normals[corners]
    attributes = {"POSITION": points, "NORMAL": normals, "TEXCOORD_0": corner_uv[corners]}
    if "normalTexture" in material:
        attributes["TANGENT"] = _tangents(points, normals, corner_uv[corners], indices.reshape(-1, 3))
    primitive: Json = {"material": glb.add("materials", material),
                       "indices": glb.accessor(indices.ravel().astype(np.uint16), INDICES)}
    item: Json = {"name": name, "primitives": [primitive]}
    if skinned:
        attributes["JOINTS_0"], attributes["WEIGHTS_0"] = _strongest_four(mesh.weights[vertices])
        moves = stout(mesh.points)
        turns = replace(mesh, points=mesh.points + moves).corner_normals().reshape(-1, 3)[corners] - normals
        primitive["targets"] = [{"POSITION": glb.accessor(moves[vertices], VERTICES, bounds=True),
                                 "NORMAL": glb.accessor(turns, VERTICES)}]
        item.update(weights=[0], extras={"targetNames": ["Stout"]})
    primitive["attributes"] = {key: glb.accessor(values, VERTICES, bounds=key == "POSITION")
                               for key, values in attributes.items()}
    return glb.add("meshes", item)


def _material(glb: Glb, name: str, textures: Textures, metal: bool) -> Json:
    surface: Json = {"baseColorTexture": glb.texture(f"{name}_colour", textures.colour)}
    if metal:
        texture = glb.texture(f"{name}_metallic_roughness", textures.metallic_roughness)
        surface["metallicRoughnessTexture"] = texture
    else:
        surface.update(metallicFactor=0, roughnessFactor=0.8)
    return {"name": name, "pbrMetallicRoughness": surface}


def _numbers(values: Array) -> list[float]:
    return list((values.round(7) + 0.0).tolist())


def _add_skeleton(glb: Glb) -> int:
    """The bones must be the first nodes, so that a bone's number is also its node's."""
    for bone in BONES:
        parent = PARENT[bone]
        glb.node({"name": bone, "translation": _numbers(REST[bone] - REST.get(parent, 0))},
                 BONES.index(parent) if parent else None)
    inverse_binds = np.tile(np.eye(4), (len(BONES), 1, 1))
    inverse_binds[:, 3, :3] = [-REST[bone] for bone in BONES]
    return glb.add("skins", {"name": "Skeleton", "skeleton": 0, "joints": list(range(len(BONES))),
                             "inverseBindMatrices": glb.accessor(inverse_binds)})


def _continuous(rotations: list[Array]) -> Array:
    keys = np.array([quaternion(rotation) for rotation in rotations])
    keys[1:] *= np.cumprod(np.sign((keys[1:] * keys[:-1]).sum(axis=1)))[:, None]
    return keys


def _add_clip(glb: Glb, clip: Clip) -> None:
    """Every clip has the same channels, so that none inherits part of another's pose."""
    times = np.linspace(0, clip.seconds, round(clip.seconds * clip.keys_per_second) + 1)
    rigs = [clip.rig_at(time) for time in times]
    tracks = [(bone, "rotation", _continuous([rig.rotation[bone] for rig in rigs])) for bone in BONES[1:]]
    tracks += [(bone, "translation", np.array([rig.translation[bone] for rig in rigs]))
               for bone in ("pelvis", "spine_02", "spine_03", "brow_l", "brow_r")]
    key_times = glb.accessor(times, bounds=True)
    glb.add("animations", {
        "name": clip.name,
        "samplers": [{"input": key_times, "output": glb.accessor(keys)} for _, _, keys in tracks],
        "channels": [{"sampler": index, "target": {"node": BONES.index(bone), "path": path}}
                     for index, (bone, path, _) in enumerate(tracks)]})


def character(name: str, mesh: Mesh) -> Glb:
    glb, textures = Glb(), bake(mesh, 1024, crease_shadow=0.3)
    skin = _add_skeleton(glb)
    for key, socket in SOCKETS.items():
        glb.node({"name": key, "translation": _numbers(socket.position - REST[socket.bone]),
                  "rotation": _numbers(quaternion(socket.rotation))}, BONES.index(socket.bone))
    material = _material(glb, name, textures, metal=False)
    glb.node({"name": name, "skin": skin,
              "mesh": _add_mesh(glb, name, mesh, textures.uv, material, skinned=True)})
    for clip in CLIPS:
        _add_clip(glb, clip)
    return glb


def moves() -> Glb:
    glb = Glb()
    _add_skeleton(glb)
    for clip in MOVES:
        _add_clip(glb, clip)
    return glb


def part(name: str, mesh: Mesh) -> Glb:
    glb, textures = Glb(), bake(mesh, 512, crease_shadow=0.2)
    skin = _add_skeleton(glb)
    material = _material(glb, name, textures, metal=True)
    material["normalTexture"] = glb.texture(f"{name}_normal", textures.normal)
    glb.node({"name": name, "skin": skin,
              "mesh": _add_mesh(glb, name, mesh, textures.uv, material, skinned=True)})
    return glb


def _unskinned(name: str, mesh: Mesh, texture_size: int, metal: bool) -> Glb:
    glb, textures = Glb(), bake(mesh, texture_size, crease_shadow=0.15)
    material = _material(glb, name, textures, metal)
    glb.node({"name": name, "mesh": _add_mesh(glb, name, mesh, textures.uv, material, skinned=False)})
    return glb


def prop(name: str, mesh: Mesh) -> Glb:
    return _unskinned(name, mesh, 512, metal=True)


def garment(name: str, mesh: Mesh) -> Glb:
    return _unskinned(name, mesh, 512, metal=False)
