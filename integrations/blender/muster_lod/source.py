"""The user's character: its meshes, what is wrong with them, and each as the armature gets it."""
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Iterator

import bpy
from bpy.types import Mesh, Modifier, Object

from .clips import find_clips
from .keyed import Keyed
from .stage import Stage, references, shape_keys_of, with_movers

HOLDING_CONSTRAINTS = ("CHILD_OF", "COPY_TRANSFORMS")
OTHER_SURFACES = ("CURVE", "CURVES", "SURFACE", "META", "FONT")


class Refusal(Exception):
    """A fault that the user can mend. Its text says how."""


@dataclass
class Character:
    armature: Object
    meshes: list[Object]  # skinned ones, and rigid ones


def armature_modifiers(source: Object) -> list[Modifier]:
    return [modifier for modifier in source.modifiers if modifier.type == "ARMATURE"]


def is_skinned(source: Object) -> bool:
    return any(modifier.object for modifier in armature_modifiers(source))


def holding_constraint(source: Object) -> Any:
    """One that stands in for a bone parent, as often on a weapon."""
    for each in source.constraints:
        if each.type in HOLDING_CONSTRAINTS and not each.mute and each.influence > 0:
            if each.target and each.target.type == "ARMATURE":
                return each
    return None


def follows_vertices(rigid: Object) -> bool:
    return bool(rigid.parent) and rigid.parent_type in ("VERTEX", "VERTEX_3")


def bone_under(rigid: Object, armature: Object) -> str:
    """The one with the most weight on the vertices that it is parented to."""
    vertices, groups, bones = rigid.parent.data.vertices, rigid.parent.vertex_groups, armature.data.bones
    weights: dict[str, float] = {}
    for index in rigid.parent_vertices[: 1 if rigid.parent_type == "VERTEX" else 3]:
        for member in vertices[index].groups if index < len(vertices) else []:
            name = groups[member.group].name if member.group < len(groups) else ""
            if name in bones and bones[name].use_deform and member.weight > 0:
                weights[name] = weights.get(name, 0) + member.weight
    return max(weights, key=weights.__getitem__, default="")


def anchor_of(rigid: Object) -> tuple[Object | None, str]:
    """The armature and the bone that it hangs from, through any ancestors."""
    if constraint := holding_constraint(rigid):
        return constraint.target, constraint.subtarget
    if rigid.parent and rigid.parent.type == "ARMATURE":
        return rigid.parent, rigid.parent_bone if rigid.parent_type == "BONE" else ""
    if follows_vertices(rigid) and rigid.parent.type == "MESH" and is_skinned(rigid.parent):
        armature = armature_of(rigid.parent)
        return armature, bone_under(rigid, armature)
    return anchor_of(rigid.parent) if rigid.parent else (None, "")


def armature_of(source: Object) -> Object | None:
    if is_skinned(source):
        return next(modifier.object for modifier in armature_modifiers(source) if modifier.object)
    return anchor_of(source)[0]


@contextmanager
def resting_stage(objects: list[Object]) -> Iterator[Stage]:
    """With no action playing, and all that actions key at rest."""
    with Stage(with_movers(objects)) as stage:
        stage.stop(stage.doubles)
        Keyed(find_clips(objects)).reset(stage)
        yield stage


def meshes_on(armature: Object | None, scene: Any) -> list[Object]:
    """All that move with it, apart from the add-on's own levels and the shapes that bones are drawn as."""
    if not armature:
        return []
    others = scene.muster.level_objects() | {bone.custom_shape for bone in armature.pose.bones}
    return [
        each
        for each in scene.objects
        if each.type == "MESH" and each not in others and each.data.polygons and armature_of(each) == armature
    ]


def find_character(scene: Any) -> Character:
    source = scene.muster.source
    check(source)
    armature = armature_of(source)
    others = [each for each in meshes_on(armature, scene) if each != source and scene.muster.includes(each)]
    return Character(armature, [source, *others])


def list_what_is_left_out(character: Character, scene: Any) -> list[str]:
    """As notices. What the user unticked needs none."""
    known = {*character.meshes, *(choice.object for choice in scene.muster.choices)}
    hidden = [each.name for each in meshes_on(character.armature, scene) if each not in known]
    unmeshed = [
        each.name
        for each in scene.objects
        if each.type in OTHER_SURFACES and each.visible_get() and armature_of(each) == character.armature
    ]
    groups = {"as hidden; tick them under Meshes": hidden, "as not meshes; convert them": unmeshed}
    return [f"Left out {why} if you want them: {', '.join(names)}" for why, names in groups.items() if names]


def before_armature(source: Object) -> list[Modifier]:
    """A mesh that is not skinned has all of its modifiers before."""
    end = source.modifiers.find(armature_modifiers(source)[0].name) if is_skinned(source) else None
    return source.modifiers[:end]


def is_modified(source: Object) -> bool:
    return any(modifier.show_viewport for modifier in before_armature(source))


def check(source: Object | None) -> None:
    if source is None or not source.users_scene:
        raise Refusal("Select a mesh or an armature, and pick it with the eyedropper")
    if len(armature_modifiers(source)) > 1:
        raise Refusal(f"'{source.name}' has a second Armature modifier, and engines skin once; remove it")
    if not armature_of(source):
        raise Refusal(f"'{source.name}' has no armature; give it an Armature modifier that names one")
    if source.parent and source.parent_type == "ARMATURE" and not is_skinned(source):
        raise Refusal(f"'{source.name}' is skinned by its parent type; give it an Armature modifier instead")


def skinning_notices(source: Object) -> Iterator[str]:
    modifier = armature_modifiers(source)[0]
    if modifier.use_deform_preserve_volume:
        yield "Preserve Volume is on, but engines skin linearly, and so do these figures"
    if modifier.use_bone_envelopes or modifier.vertex_group:
        yield "Bone envelopes and the modifier's vertex group are ignored, as in engines"
    if bendy := sum(bone.use_deform and bone.bbone_segments > 1 for bone in modifier.object.data.bones):
        yield f"B-Bones treated as straight, as in engines: {bendy}"
    after = source.modifiers[len(before_armature(source)) + 1:]
    if later := ", ".join(each.name for each in after if each.show_viewport):
        yield f"'{source.name}' has {later} after its armature, which lower levels and exports lack"


def moves_by_itself(rigid: Object) -> bool:
    held = holding_constraint(rigid)
    data = rigid.animation_data
    if any(each != held and not each.mute for each in rigid.constraints) or (held and held.influence < 1):
        return True
    return bool(data and (data.action or data.nla_tracks or data.drivers))


def rigid_notices(rigid: Object) -> Iterator[str]:
    """For any motion within what it hangs from."""
    bone, link = anchor_of(rigid)[1], rigid
    place = f"the bone '{bone}'" if bone else "the armature"
    while not moves_by_itself(link):
        if follows_vertices(link):
            yield (
                f"'{rigid.name}' hangs from vertices, which engines lack, so it is taken as fixed to "
                f"{place}; parent it to a bone, or skin it"
            )
        if follows_vertices(link) or holding_constraint(link) or link.parent.type == "ARMATURE":
            return
        link = link.parent
    yield f"'{rigid.name}' is taken as fixed to its parent; to move it, give it a bone"


def check_all(character: Character) -> list[str]:
    """Raises Refusal, or returns the notices."""
    notices: list[str] = []
    for source in character.meshes:
        check(source)
        if is_modified(source) and shape_keys_of(source):
            notices.append(
                f"'{source.name}' has modifiers to apply first, so its levels have no shape keys, only their "
                "mix at rest; apply or remove the modifiers to keep them"
            )
        notices += skinning_notices(source) if is_skinned(source) else rigid_notices(source)
    return notices


def may_change_shape(source: Object) -> bool:
    """Before the armature. If not, the actions need no search, which takes long in a file with many."""
    modifiers = before_armature(source)
    follows_others = any(holder in modifiers for holder, _ in references(source))
    return bool(follows_others or source.animation_data or shape_keys_of(source))


def copy_rest_mesh(source: Object) -> Mesh:
    """A new mesh, as it enters the Armature modifier."""
    if not is_modified(source):
        return source.data.copy()
    staging: Any = resting_stage if may_change_shape(source) else Stage
    with staging([source]) as stage:
        if (armature := armature_of(source)) in stage.doubles:
            stage.doubles[armature].data.pose_position = "REST"
        double = stage.doubles[source]
        double.show_only_shape_key = False
        for modifier in double.modifiers[len(before_armature(source)):]:
            double.modifiers.remove(modifier)
        graph = stage.evaluate(bpy.context.scene.frame_start)
        return bpy.data.meshes.new_from_object(
            double.evaluated_get(graph), preserve_all_data_layers=True, depsgraph=graph
        )


@contextmanager
def rest_mesh(source: Object) -> Iterator[Mesh]:
    mesh = copy_rest_mesh(source)
    try:
        yield mesh
    finally:
        bpy.data.meshes.remove(mesh)


def outline(character: Character) -> list[Any]:
    """What must not change while Muster runs, for its result to fit the objects."""
    shapes: list[Any] = [character.armature.data.bones.keys()]
    for source in character.meshes:
        with rest_mesh(source) as mesh:
            keys = mesh.shape_keys.key_blocks.keys() if mesh.shape_keys else []
            shapes.append((source.mode == "EDIT", len(mesh.vertices), len(mesh.loops), keys))
    return shapes
