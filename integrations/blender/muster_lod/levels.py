"""Muster's levels as objects beside the user's meshes."""
from typing import Any

import bpy
import numpy as np
from bpy.types import Bone, Mesh, Object, Scene
from mathutils import Matrix

from .baked_material import make_baked_material, remove_if_unused
from .level_file import LevelMesh
from .source import before_armature, copy_rest_mesh
from .stage import shape_keys_of
from .write_mesh import uv_values
from .write_model import ModelWriter


def transform(matrices: np.ndarray, vectors: np.ndarray, w: int) -> np.ndarray:
    """Each by its own matrix: points with a `w` of 1, and offsets with 0."""
    return (matrices[:, :3, :3] @ vectors[..., None])[..., 0] + w * matrices[:, :3, 3]


def scatter(items: Any, attribute: str, values: np.ndarray) -> None:
    items.foreach_set(attribute, values.astype(np.float32 if values.dtype.kind == "f" else np.int32).ravel())


def deforming_bone(bone: Bone | None) -> str | None:
    """A vertex group follows only a bone that has Deform on, which a rigid mesh's may not."""
    while bone and not bone.use_deform:
        bone = bone.parent
    return bone.name if bone else None


def set_weights(level: Object, file: LevelMesh, points: np.ndarray, vertices: np.ndarray) -> None:
    """Gives each of the mesh's `points` the weights of the file's vertex, in place of its bones' own."""
    bones = file.armature.data.bones
    for group in level.vertex_groups:
        if group.name in bones and bones[group.name].use_deform:
            group.remove(points.tolist())
    names, groups = [deforming_bone(bones.get(name)) for name in file.bones()], level.vertex_groups
    joints, weights = file.skin()
    for point, row, shares in zip(points.tolist(), joints[vertices].tolist(), weights[vertices].tolist()):
        for joint, share in zip(row, shares):
            if share > 0 and names[joint]:
                (groups.get(names[joint]) or groups.new(name=names[joint])).add([point], share, "ADD")


def put_on_armature(owner: Object, armature: Object, matrix: Matrix) -> None:
    owner.parent, owner.parent_type = armature, "OBJECT"
    owner.matrix_parent_inverse, owner.matrix_basis = matrix, Matrix.Identity(4)
    owner.modifiers.new("Armature", "ARMATURE").object = armature


def stand_in(source: Object, mesh: Mesh, number: int) -> Object:
    """A copy of the user's object around a new mesh. Below LOD0, its only modifier is the armature."""
    level = source.copy()
    level.data = mesh
    level.name = mesh.name = f"{source.name}_LOD{number}"
    position = len(before_armature(source))
    for index, modifier in enumerate(list(level.modifiers)):
        if index < position or (index > position and number > 0):
            level.modifiers.remove(modifier)
    for group in source.vertex_groups[len(level.vertex_groups):]:
        level.vertex_groups.new(name=group.name)
    level.hide_viewport = level.hide_render = True
    return level


def are_sound(faces: np.ndarray) -> np.ndarray:
    """Blender has no face with a point twice, and no two faces on the same points."""
    faces = np.sort(faces, axis=1)
    sound = np.zeros(len(faces), bool)
    sound[np.unique(faces, axis=0, return_index=True)[1]] = True
    return sound & (faces[:, 1:] != faces[:, :-1]).all(axis=1)


def weld(file: LevelMesh, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rejoins seams. Returns a vertex of the file for each point, and each triangle's points."""
    identities = np.hstack([file.attribute("POSITION"), *file.skin(), *file.shapes().values()]) + 0.0
    _, firsts, points = np.unique(identities, axis=0, return_index=True, return_inverse=True)
    faces = points.ravel()[triangles]
    apart = ~are_sound(faces)  # such as the back of a card
    faces[apart] = len(firsts) + np.arange(3 * apart.sum()).reshape(-1, 3)
    return np.concatenate([firsts, triangles[apart].ravel()]), faces


def add_uv_map(mesh: Mesh, name: str, values: np.ndarray) -> None:
    scatter(*uv_values(mesh.uv_layers.new(name=name)), values * [1, -1] + [0, 1])


def copy_corners(mesh: Mesh, file: LevelMesh, corners: np.ndarray, first: Mesh) -> None:
    for original, values in zip(first.uv_layers, file.sets("TEXCOORD")):
        add_uv_map(mesh, original.name, values[corners])
    for original in first.uv_layers:
        mesh.uv_layers[original.name].active_render = original.active_render
    for original, values in zip(first.color_attributes, file.sets("COLOR")[-len(first.color_attributes):]):
        layer = mesh.color_attributes.new(original.name, "FLOAT_COLOR", "CORNER")
        scatter(layer.data, "color", values[corners])
    if first.color_attributes:
        mesh.color_attributes.active_color_index = first.color_attributes.active_color_index
        mesh.color_attributes.render_color_index = first.color_attributes.render_color_index


def new_mesh(positions: np.ndarray, faces: np.ndarray, corner_normals: np.ndarray) -> Mesh:
    mesh = bpy.data.meshes.new("")
    mesh.from_pydata(positions.tolist(), [], faces.tolist())
    mesh.polygons.foreach_set("use_smooth", [True] * len(mesh.polygons))
    if hasattr(mesh, "use_auto_smooth"):  # before Blender 4.1, custom normals need it
        mesh.use_auto_smooth = True
    mesh.normals_split_custom_set(corner_normals.tolist())
    return mesh


def add_shape_keys(level: Object, positions: np.ndarray, shapes: dict[str, np.ndarray]) -> None:
    if shapes and not shape_keys_of(level):
        level.shape_key_add(name="Basis")
    for name, offsets in shapes.items():
        block = level.shape_key_add(name=name, from_mix=False)
        block.value = 0  # it starts at one from Blender 5.0 on
        scatter(block.data, "co", positions + offsets)


def follow_shape_keys(level: Object, names: list[str], sources: list[Object]) -> None:
    """Drivers make those keys follow the user's first of each name, however that is animated."""
    all_keys = [shape_keys_of(source) for source in sources]
    for name in names:
        block = shape_keys_of(level).key_blocks[name]
        originals = next((keys for keys in all_keys if keys and name in keys.key_blocks), None)
        if not originals:
            continue
        original = originals.key_blocks[name]
        for setting in ("slider_min", "slider_max", "mute", "value"):
            setattr(block, setting, getattr(original, setting))
        driver = block.driver_add("value").driver
        driver.type = "SUM"
        target = driver.variables.new().targets[0]
        target.id_type, target.id, target.data_path = "KEY", originals, original.path_from_id("value")


def make_first_level(source: Object, file: LevelMesh, points: np.ndarray) -> Object:
    """LOD0 is the user's own mesh, polygons and all, with the weights that Muster fitted."""
    level = stand_in(source, copy_rest_mesh(source), 0)
    if file.skin_element:
        set_weights(level, file, *np.unique(points, return_index=True))
    if keys := shape_keys_of(level):
        keys.animation_data_clear()
        follow_shape_keys(level, keys.key_blocks.keys()[1:], [source])
    return level


def make_level(source: Object, first: Mesh, file: LevelMesh, number: int, writer: ModelWriter) -> Object:
    triangles, materials = file.triangles()
    vertices, faces = weld(file, triangles)
    positions = file.attribute("POSITION")[vertices]
    mesh = new_mesh(positions, faces, file.attribute("NORMAL")[triangles.ravel()])
    for material in first.materials:
        mesh.materials.append(material)
    slots = {slot.material: index for index, slot in reversed(list(enumerate(source.material_slots)))}
    slot_of_written = np.array([slots.get(material, 0) for material in writer.materials.written])
    scatter(mesh.polygons, "material_index", slot_of_written[materials])
    copy_corners(mesh, file, triangles.ravel(), first)
    level = stand_in(source, mesh, number)
    if file.skin_element:
        set_weights(level, file, np.arange(len(vertices)), vertices)
    shapes = {name: offsets[vertices] for name, offsets in file.shapes().items()}
    add_shape_keys(level, positions, shapes)
    follow_shape_keys(level, list(shapes), [source])
    return level


def make_merged_level(file: LevelMesh, number: int, writer: ModelWriter) -> Object:
    """One new object in the armature's space, for the whole character."""
    armature, sources = writer.character.armature, writer.character.meshes
    matrices = file.to_armature()
    normals = transform(np.linalg.pinv(matrices).transpose(0, 2, 1), file.attribute("NORMAL"), 0)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-20)
    triangles, _ = file.triangles()
    triangles = triangles[:, ::-1] if np.median(np.linalg.det(matrices)) < 0 else triangles
    vertices, faces = weld(file, triangles)
    positions = transform(matrices, file.attribute("POSITION"), 1)[vertices]
    mesh = new_mesh(positions, faces, normals[triangles.ravel()])
    add_uv_map(mesh, "Baked", file.attribute("TEXCOORD_0")[triangles.ravel()])
    mesh.materials.append(make_baked_material(file.glb, file.material()))
    level = bpy.data.objects.new(f"{sources[0].name}_LOD{number}", mesh)
    mesh.name, level.hide_viewport, level.hide_render = level.name, True, True
    put_on_armature(level, armature, Matrix.Identity(4))
    set_weights(level, file, np.arange(len(vertices)), vertices)
    shapes = {name: transform(matrices, offsets, 0)[vertices] for name, offsets in file.shapes().items()}
    add_shape_keys(level, positions, shapes)
    follow_shape_keys(level, list(shapes), [sources[file.part], *sources])
    return level


def undeforming_notices(file: LevelMesh) -> list[str]:
    joints, weights = file.skin()
    names = file.bones()
    bones = [file.armature.data.bones.get(names[joint]) for joint in np.unique(joints[weights > 0])]
    return [
        f"Bone '{bone.name}' has Deform off, so merged levels ignore its own motion here, though not in "
        "exports; turn Deform on"
        for bone in bones
        if bone and not bone.use_deform
    ]


def make_chain(chain: list[list[LevelMesh]], writer: ModelWriter) -> list[list[Object]]:
    """Each level's objects, in the order of the character's meshes."""
    firsts: dict[int, Object] = {}  # each part at LOD0, whose layers the later levels follow
    made: list[list[Object]] = [[] for _ in chain]
    for number, files in enumerate(chain):
        for file in files:
            source = writer.character.meshes[file.part]
            if number == 0:
                level = firsts[file.part] = make_first_level(source, file, writer.points[file.part])
            elif file.is_merged():
                level = make_merged_level(file, number, writer)
                writer.notices += undeforming_notices(file)
            else:
                level = make_level(source, firsts[file.part].data, file, number, writer)
            made[number].append(level)
    return made


def remove_object(owner: Object) -> None:
    mesh = owner.data
    bpy.data.objects.remove(owner)
    if mesh.users == 0:
        bpy.data.meshes.remove(mesh)


def remove_levels(build: Any) -> None:
    if build.hidden or any(result.is_showing() for result in build.results):
        build.show(-1, bpy.context.view_layer)
    baked = {result.baked_material for result in build.results} - {None}
    for level in [level for result in build.results for level in result.objects()]:
        remove_object(level)
    build.results.clear()
    build.originals.clear()
    for material in baked:
        remove_if_unused(material)


def empty_build(scene: Scene, source: Object) -> Any:
    """The character's one build, with no levels, and with a collection in the scene."""
    settings = scene.muster
    while len(builds := settings.builds_of(source)) > 1:
        remove_levels(builds[-1])
        settings.builds.remove(list(settings.builds).index(builds[-1]))
    build = settings.build_of(source) or settings.builds.add()
    remove_levels(build)
    build.source = source
    build.collection = build.collection or bpy.data.collections.new(f"{source.name} LODs")
    if build.collection not in scene.collection.children_recursive:
        scene.collection.children.link(build.collection)
    return build


def replace_levels(scene: Scene, chain: list[list[LevelMesh]], writer: ModelWriter) -> Any:
    """Returns the build."""
    sources = writer.character.meshes
    earlier = getattr(scene.muster.build_of(sources[0]), "results", [])
    showing = next((number for number, result in enumerate(earlier) if result.is_showing()), -1)
    build = empty_build(scene, sources[0])
    for source in sources:
        build.originals.add().object = source
    for files, objects in zip(chain, make_chain(chain, writer)):
        result = build.results.add()
        for level in objects:
            build.collection.objects.link(level)
            result.parts.add().object = level
        result.object = objects[0]
        result.baked_material = objects[0].data.materials[0] if files[0].is_merged() else None
    if showing >= 0:
        build.show(min(showing, len(chain) - 1), bpy.context.view_layer)
    return build
