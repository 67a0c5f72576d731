"""What the add-on keeps in a scene and in the preferences."""
# Blender declares its properties as annotations, which the linters take for types.
# flake8: noqa: F722,F821
# mypy: disable-error-code="valid-type"
import shutil

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Object, PropertyGroup, ViewLayer

from .program import how_to_get_it, is_bundled
from .source import armature_of, meshes_on
from .text import draw_wrapped

MOST_LEVELS = 7  # after LOD0
GROUPS = ("twist", "fingers", "face")
DEFAULT_CHAIN = ((0.5, "4", ()), (0.25, "2", ("twist",)), (0.1, "2", ("twist", "fingers")))
DEFAULT_CULL = 0.01
# Files store these numbers.
INFLUENCES = {"AUTO": 8, "1": 0, "2": 1, "3": 2, "4": 3, "5": 5, "6": 6, "7": 7, "8": 4}
SIZES = (
    ("PIXELS", "Pixels", "The cheapest level that looks right at this size on screen"),
    ("RATIO", "Ratio", "A share of the triangles"),
    ("TRIANGLES", "Triangles", "A number of triangles"),
    ("ERROR", "Error", "The fewest triangles whose worst error in motion is within this"),
)
FORMS = (
    ("AUTO", "Automatic", "Merged if its size is in pixels and that pays, and otherwise separate"),
    ("MERGE", "Merged", "One mesh with one baked material, without hidden surfaces"),
    ("SEPARATE", "Separate", "Your own meshes and materials"),
    ("VISIBLE", "Visible Only", "Your own meshes and materials, without what no view sees"),
)


def use_own_chain(level: PropertyGroup, context: Context) -> None:
    """A script that sets a level means it to be built."""
    level.id_data.muster.chain = "CUSTOM"


def names_in(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def painted_group_names(settings: "Settings", context: Context, typed: str) -> list[str]:
    """The character's vertex groups that are not bones."""
    armature = settings.source and armature_of(settings.source)
    names = {group.name for mesh in meshes_on(armature, settings.id_data) for group in mesh.vertex_groups}
    return sorted(names - set(armature.data.bones.keys())) if armature else []


class Level(PropertyGroup):
    size: EnumProperty(name="Size", items=SIZES, default="RATIO", update=use_own_chain)
    pixels: IntProperty(name="Pixels", description=SIZES[0][2], default=64, min=4, max=2048)
    ratio: FloatProperty(
        name="Ratio",
        description=SIZES[1][2],
        default=0.5,
        min=0.001,
        max=0.99,
        precision=3,
        update=use_own_chain,
    )
    triangles: IntProperty(name="Triangles", description=SIZES[2][2], default=1000, min=1)
    error_mm: FloatProperty(name="Millimetres", description=SIZES[3][2], default=5, min=0.01)
    form: EnumProperty(name="Form", items=FORMS)
    influences: EnumProperty(
        name="Influences",
        description="The most bones on a vertex. Automatic is four, unless the size is in pixels",
        default="4",
        items=[(count, count.title(), "", number) for count, number in INFLUENCES.items()],
        update=use_own_chain,
    )
    groups: EnumProperty(
        name="Without",
        description="Bones that the level does without",
        options={"ENUM_FLAG"},
        items=[(group, f"No {group}", "") for group in GROUPS],
        update=use_own_chain,
    )
    bones: StringProperty(
        name="No Bones", description="More to do without: names or patterns, with commas between"
    )
    most_bones: IntProperty(name="Most Bones", description="Drop what matters least. 0 is no limit", min=0)
    dropped_meshes: StringProperty(
        name="No Meshes", description="Leave these out from here down: names or patterns, with commas between"
    )
    start_pixels: FloatProperty(
        name="Starts At", description="The height on screen where it starts, in pixels", default=400, min=1
    )

    def argument(self) -> str:
        size = {
            "PIXELS": f"{self.pixels}px",
            "RATIO": f"{self.ratio:.4f}",
            "TRIANGLES": f"{self.triangles}tris",
            "ERROR": f"{self.error_mm:g}mm",
        }[self.size]
        form = {"MERGE": "+merge", "SEPARATE": "+separate", "VISIBLE": "+separate+visible"}.get(self.form, "")
        bones = [*(group for group in GROUPS if group in self.groups), *names_in(self.bones)]
        bones += [f"{self.most_bones}bones"] if self.most_bones else []
        return f"--level={size}{form}:{self.influences.replace('AUTO', '')}:{','.join(bones)}".rstrip(":")

    def may_bake(self) -> bool:
        return self.form == "MERGE" or (self.form == "AUTO" and self.size == "PIXELS")


class Part(PropertyGroup):
    object: PointerProperty(type=Object)


class Choice(PropertyGroup):
    object: PointerProperty(type=Object)
    is_included: BoolProperty()


class Fit(PropertyGroup):
    garment: PointerProperty(type=Object)
    fitted: PointerProperty(type=Object)


class Result(PropertyGroup):
    object: PointerProperty(type=Object)  # the first of the parts
    parts: CollectionProperty(type=Part)
    baked_material: PointerProperty(type=bpy.types.Material)
    triangles: IntProperty()
    bones: IntProperty()
    influences: IntProperty()
    draws: IntProperty()
    good_to_px: IntProperty()
    motion_mm: FloatProperty()
    rest_mm: FloatProperty()
    worst_frame: StringProperty()
    screen_height: FloatProperty()

    def objects(self) -> list[Object]:
        return [each for each in dict.fromkeys([self.object, *(part.object for part in self.parts)]) if each]

    def is_showing(self) -> bool:
        return any(not each.hide_viewport for each in self.objects())


class Notice(PropertyGroup):
    text: StringProperty()


class Build(PropertyGroup):
    """One character's levels. What is listed here is the add-on's own, and nothing else is."""

    source: PointerProperty(type=Object)
    collection: PointerProperty(type=bpy.types.Collection)
    results: CollectionProperty(type=Result)
    notices: CollectionProperty(type=Notice)
    originals: CollectionProperty(type=Part)  # the meshes that the levels stand for
    hidden: CollectionProperty(type=Part)  # those of them that were hidden to show a level

    def show(self, shown: int, view_layer: ViewLayer) -> None:
        """One level alone, or the originals for -1."""
        for number, result in enumerate(self.results):
            for level in result.objects():
                level.hide_viewport = number != shown
        in_view = set(view_layer.objects)
        for mesh in {self.source, *(part.object for part in self.hidden)} & in_view:
            mesh.hide_set(False)
        self.hidden.clear()
        for mesh in {self.source, *(part.object for part in self.originals)} & in_view:
            if shown >= 0 and not mesh.hide_get():
                mesh.hide_set(True)
                self.hidden.add().object = mesh


class Settings(PropertyGroup):
    source: PointerProperty(name="Mesh", type=Object, poll=lambda _, candidate: candidate.type == "MESH")
    levels: CollectionProperty(type=Level)
    builds: CollectionProperty(type=Build)
    choices: CollectionProperty(type=Choice)
    fits: CollectionProperty(type=Fit)
    chain: EnumProperty(
        name="Chain",
        default="CUSTOM",  # for scripts and files that know of no other; the Pick button chooses AUTO
        items=(
            ("AUTO", "Automatic", "The cheapest level that looks right at each size from 512 to 8 pixels"),
            ("CUSTOM", "Custom", "The levels that you list"),
        ),
    )
    merges: BoolProperty(
        name="Merge Far Levels", description="Into one mesh with one baked material: one draw", default=True
    )
    importance_group: StringProperty(
        name="Importance", description="A vertex group that shows what matters", search=painted_group_names
    )
    importance: FloatProperty(
        name="Factor", description="How many times an error counts at full weight", default=4, min=0.01, max=100
    )
    locked_group: StringProperty(
        name="Lock", description="A vertex group that every level keeps", search=painted_group_names
    )
    kept_bones: StringProperty(name="Keep Bones", description="Names, patterns or groups that no level drops")
    morphs: BoolProperty(name="Shape Keys", description="Keep the shape keys below LOD0", default=True)
    switch_by: EnumProperty(
        name="Switch By",
        items=(
            ("AUTO", "Automatic", "By picture if a size is in pixels, and otherwise by distance"),
            ("PICTURE", "Picture", "Where the level looks right"),
            ("DISTANCE", "Distance", "Where its worst error is within the pixel budget"),
            ("GIVEN", "Given Sizes", "Where each level of a custom chain says"),
        ),
    )
    export_name: StringProperty(name="File Name", description="Of exported files, in place of the mesh's")
    rounds: IntProperty(
        name="Rounds", description="Further tries that protect the worst places", default=2, min=0, max=8
    )
    pixel_budget: FloatProperty(
        name="Pixel Budget",
        description="The error that may show on screen, in pixels",
        default=1,
        min=0.01,
        max=100,
    )
    screen_height: IntProperty(
        name="Screen Height",
        description="The screen that the switch heights are for",
        default=1080,
        min=16,
        max=16384,
        subtype="PIXEL",
    )
    cull_below: FloatProperty(
        name="Cull Below",
        description="Hide the character under this share of the screen. At 0.01, a chain with sizes in pixels "
        "goes on down to two pixels",
        default=DEFAULT_CULL,
        min=0,
        max=0.5,
        precision=3,
    )

    def use_default_chain(self) -> None:
        self.levels.clear()
        for index, (ratio, influences, groups) in enumerate(DEFAULT_CHAIN):
            level = self.levels.add()
            level.start_pixels /= 2**index
            level.ratio, level.influences, level.groups = ratio, influences, set(groups)

    def is_automatic(self) -> bool:
        return self.chain == "AUTO"

    def may_bake(self) -> bool:
        return self.merges if self.is_automatic() else any(level.may_bake() for level in self.levels)

    def painted_groups(self) -> dict[str, str]:
        groups = {"_IMPORTANCE": self.importance_group, "_LOCK": self.locked_group}
        return {attribute: name for attribute, name in groups.items() if name}

    def chain_arguments(self) -> list[str]:
        if self.is_automatic():
            return ["--level=auto" if self.merges else "--level=auto+separate"]
        words = [level.argument() for level in self.levels]
        for number, level in enumerate(self.levels, 1):
            words += [f"--drop-mesh={name}@{number}" for name in names_in(level.dropped_meshes)]
        if self.switch_by == "GIVEN":
            words.append("--switch-at=" + ",".join(f"{level.start_pixels:g}px" for level in self.levels))
        return words

    def arguments(self) -> list[str]:
        optional = {
            f"--cull-below={self.cull_below:g}": abs(self.cull_below - DEFAULT_CULL) > 1e-6,
            f"--importance=attribute:_IMPORTANCE={self.importance:g}": self.importance_group,
            "--lock=attribute:_LOCK": self.locked_group,
            f"--switch-by={self.switch_by.lower()}": self.switch_by in ("PICTURE", "DISTANCE"),
            "--no-morphs": not self.morphs,
        }
        return [
            *self.chain_arguments(),
            f"--rounds={self.rounds}",
            f"--pixel-budget={self.pixel_budget:g}",
            f"--screen-height={self.screen_height}",
            *(f"--keep={name}" for name in names_in(self.kept_bones)),
            *(word for word, is_wanted in optional.items() if is_wanted),
        ]

    def builds_of(self, source: Object | None) -> list[Build]:
        """Those of its armature, with its own first. Earlier files have one for each mesh."""
        armature = source and armature_of(source)
        builds = [each for each in self.builds if armature and each.source]
        builds = [each for each in builds if armature_of(each.source) == armature]
        return sorted(builds, key=lambda each: each.source != source)

    def build_of(self, source: Object | None) -> Build | None:
        return next(iter(self.builds_of(source)), None)

    def level_objects(self) -> set[Object]:
        return {level for build in self.builds for result in build.results for level in result.objects()}

    def includes(self, mesh: Object) -> bool:
        """Unless the user has chosen, a mesh is in if they can see it."""
        if mesh == self.source:
            return True
        if choice := next((each for each in self.choices if each.object == mesh), None):
            return choice.is_included
        is_stood_in_for = any(part.object == mesh for build in self.builds for part in build.hidden)
        return not mesh.hide_render and (is_stood_in_for or mesh.visible_get())

    def choose(self, mesh: Object, is_included: bool) -> None:
        choice = next((each for each in self.choices if each.object == mesh), None) or self.choices.add()
        choice.object, choice.is_included = mesh, is_included


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    program: StringProperty(
        name="Muster Program",
        subtype="FILE_PATH",
        description="Leave it empty for the one in the add-on, or else on the PATH",
    )

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "program")
        if not self.program and not is_bundled() and not shutil.which("muster"):
            draw_wrapped(self.layout, context, how_to_get_it(), "INFO")


CLASSES = (Level, Part, Choice, Fit, Result, Notice, Build, Settings, Preferences)
