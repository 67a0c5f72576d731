"""A garment that `muster wrap` has fitted: a copy of the user's, with weights and the body's shape keys."""
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix
from mathutils.kdtree import KDTree

from .level_file import LevelMesh
from .levels import add_shape_keys, follow_shape_keys, put_on_armature, remove_object, set_weights, transform
from .source import Character, copy_rest_mesh
from .stage import references, shape_keys_of
from .write_mesh import gather


def nearest_vertices(points: np.ndarray, vertices: np.ndarray) -> np.ndarray:
    tree = KDTree(len(vertices))
    for index, vertex in enumerate(vertices.tolist()):
        tree.insert(vertex, index)
    tree.balance()
    return np.array([tree.find(point)[1] for point in points.tolist()])


def make_fitted(garment: Object, matrix: Matrix, body: Character, file: LevelMesh) -> Object:
    """It keeps the user's polygons, and takes the result of their modifiers. `matrix` is to the armature."""
    fitted = garment.copy()
    fitted.data = copy_rest_mesh(garment)
    fitted.modifiers.clear()
    fitted.constraints.clear()
    fitted.animation_data_clear()
    put_on_armature(fitted, body.armature, matrix)
    to_garment = np.array(matrix.inverted_safe()) @ file.to_armature()
    keys = fitted.data.shape_keys
    points = gather(keys.key_blocks[0].data if keys else fitted.data.vertices, "co", 3)
    vertices = nearest_vertices(points, transform(to_garment, file.attribute("POSITION"), 1))
    set_weights(fitted, file, np.arange(len(points)), vertices)
    shapes = {
        name: transform(to_garment, offsets, 0)[vertices]
        for name, offsets in file.shapes().items()
        if not name.startswith("garment.") and not (keys and name in keys.key_blocks) and offsets.any()
    }
    add_shape_keys(fitted, points, shapes)
    follow_shape_keys(fitted, list(shapes), body.meshes)
    return fitted


def fit_of(scene: Scene, garment: Object) -> Any:
    return next((fit for fit in scene.muster.fits if fit.garment == garment), None)


def take_over(earlier: Object, fitted: Object) -> None:
    """The earlier copy may be the picked mesh or a build's source, and its shape keys may drive levels."""
    if keys := shape_keys_of(earlier):
        # Remapping the keys would also give them to the earlier mesh, which would take them with it.
        for holder, name in (place for each in bpy.data.objects for place in references(each)):
            if getattr(holder, name) == keys:
                setattr(holder, name, shape_keys_of(fitted))
    earlier.user_remap(fitted)
    remove_object(earlier)


def replace_fitted(scene: Scene, garment: Object, matrix: Matrix, body: Character, file: LevelMesh) -> Object:
    fit = fit_of(scene, garment) or scene.muster.fits.add()
    fitted = make_fitted(garment, matrix, body, file)
    if fit.fitted:
        take_over(fit.fitted, fitted)
    fitted.name = fitted.data.name = f"{garment.name} fitted"
    fit.garment, fit.fitted = garment, fitted
    for collection in [] if fitted.users_collection else garment.users_collection:
        collection.objects.link(fitted)
    garment.hide_set(True)
    scene.muster.choose(garment, False)
    return fit.fitted
