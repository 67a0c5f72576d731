"""A whole character as a GLB. Each mesh's node has its index in the character as `part` in its extras."""
import re
from pathlib import Path
from typing import Iterator

import numpy as np
from bpy.types import Object

from . import motion, write_rig
from .clips import Clip, find_clips
from .glb import Glb
from .motion import Rest
from .source import Character, Refusal, anchor_of, is_skinned, rest_mesh
from .write_material import MaterialWriter
from .write_mesh import Colours, MeshWriter


class ModelWriter:
    """`painted` gives the vertex group behind each of Muster's own attributes."""

    def __init__(
        self, character: Character, rest: Rest, notices: list[str], painted: dict[str, str], colours: Colours
    ) -> None:
        self.character, self.rest, self.notices, self.glb = character, rest, notices, Glb()
        self.materials = MaterialWriter(self.glb, notices)
        self.meshes = MeshWriter(self.glb, self.materials, character.armature, painted, colours)
        self.points: list[np.ndarray] = []  # per part, the mesh's vertex behind each of the file's
        self.clips: list[Clip] = []
        self.morphed: dict[Object, int] = {}  # the node of each mesh that has shape keys

    def part_name(self, source: Object) -> str:
        """Muster would take `Arm_LOD1` for an earlier level, and replace it."""
        name = re.sub(r"(?i)_(?=lod0?[1-9]\d?$)", "-", source.name)
        if name != source.name:
            self.notices.append(f"'{source.name}' is taken as a part; untick it under Meshes if it is not")
        return name

    def add_mesh(self, source: Object) -> int:
        """Returns its node."""
        with rest_mesh(source) as mesh:
            if not mesh.polygons:
                raise Refusal(f"'{source.name}' has no faces; give it some, or leave it out")
            part, name = len(self.points), self.part_name(source)
            self.points.append(self.meshes.add(mesh, source, self.rest.shape_values[source]))
            node = self.glb.add("nodes", {"name": name, "mesh": part, "extras": {"part": part}})
            if mesh.shape_keys and len(mesh.shape_keys.key_blocks) > 1:
                self.morphed[source] = node
        return node

    def add_parts(self) -> None:
        glb, armature = self.glb, self.character.armature
        for source, matrix in zip(self.character.meshes, self.rest.matrices):
            node = self.add_mesh(source)
            if is_skinned(source):
                glb.json["nodes"][node]["skin"] = write_rig.add_skin(glb, armature, matrix)
                glb.json["scenes"][0]["nodes"].append(node)
            else:
                write_rig.attach(glb, armature, node, anchor_of(source)[1], matrix)

    def add_clips(self) -> Iterator[float]:
        """Yields the share that is done."""
        self.clips = find_clips(self.character.meshes)
        yield from motion.sample(self.character, self.clips)
        sheared: set[int] = set()
        for clip in self.clips:
            write_rig.add_clip(self.glb, self.character.armature, clip, self.rest, self.morphed)
            sheared.update(write_rig.sheared_nodes(self.character.armature, clip))
            yield 1
        self.name_shear(sheared)

    def name_shear(self, nodes: set[int]) -> None:
        """Only where it reaches a mesh, since control bones often shear."""
        armature, bones = self.character.armature, self.character.armature.data.bones
        holders = {anchor_of(each)[1] for each in self.character.meshes if not is_skinned(each)}
        used = [bone for bone in bones if bone.use_deform or bone.name in holders]
        reaching = {each for bone in used for each in (bone, *bone.parent_recursive)}
        if names := [bone.name for i, bone in enumerate(bones, 1) if i in nodes and bone in reaching]:
            self.notices.append(
                "Bones shear against their parents, which exports and these figures lack; scale the parents "
                f"evenly, or set Inherit Scale to Full: {', '.join(names)}"
            )
        if 0 in nodes:
            self.notices.append(f"'{armature.name}' is sheared, which exports lack; scale its parent evenly")

    def write(self, path: Path) -> Iterator[float]:
        write_rig.add_skeleton(self.glb, self.character.armature, self.rest.world, with_bones=True)
        self.add_parts()
        yield from self.add_clips()
        self.glb.save(path)

    def write_boneless(self, path: Path) -> None:
        """The meshes alone, where they stand at rest."""
        write_rig.add_skeleton(self.glb, self.character.armature, self.rest.world, with_bones=False)
        for source, matrix in zip(self.character.meshes, self.rest.matrices):
            write_rig.attach(self.glb, self.character.armature, self.add_mesh(source), "", matrix)
        self.glb.save(path)
