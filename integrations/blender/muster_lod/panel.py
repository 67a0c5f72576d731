"""The sidebar tab."""
from typing import Any

from bpy.types import Context, Panel, UILayout

from .operators import ENGINES, Running
from .source import armature_of, meshes_on
from .text import draw_wrapped

SIZE_PROPERTIES = {"PIXELS": "pixels", "RATIO": "ratio", "TRIANGLES": "triangles", "ERROR": "error_mm"}
OPTIONS = (
    "kept_bones",
    "morphs",
    "switch_by",
    "rounds",
    "pixel_budget",
    "screen_height",
    "cull_below",
    "export_name",
)


def in_two_columns(layout: UILayout) -> UILayout:
    """Labels beside their fields."""
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    return column


def draw_level(layout: UILayout, settings: Any, index: int) -> None:
    level, column = settings.levels[index], layout.box().column(align=True)
    row = column.row(align=True)
    row.label(text=f"LOD{index + 1}")
    row.prop(level, "size", text="")
    row.operator("muster.remove_level", text="", icon="X").index = index
    column.prop(level, SIZE_PROPERTIES[level.size])
    column.row(align=True).prop(level, "groups")
    column = in_two_columns(column)
    for name in ("form", "influences", "most_bones", "bones", "dropped_meshes"):
        column.prop(level, name)
    if settings.switch_by == "GIVEN":
        column.prop(level, "start_pixels")


def draw_chain(layout: UILayout, settings: Any) -> None:
    layout.row().prop(settings, "chain", expand=True)
    if settings.is_automatic():
        layout.prop(settings, "merges")
        return
    for index in range(len(settings.levels)):
        draw_level(layout, settings, index)
    layout.operator("muster.add_level", icon="ADD")


def draw_actions(layout: UILayout) -> None:
    if Running.steps:
        share, stage = Running.progress
        layout.label(text=f"{share:.0%}  {stage}", icon="TIME")
        layout.operator("muster.cancel", icon="CANCEL")
        return
    layout.operator("muster.build", icon="MOD_DECIM")
    layout.operator("muster.wrap", icon="MOD_CLOTH")
    column = layout.column(align=True)
    column.label(text="Export for", icon="EXPORT")
    row = column.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
    for name in ENGINES:
        row.operator("muster.export", text=name).engine = name.upper()


def draw_result(layout: UILayout, number: int, result: Any) -> None:
    column = layout.box().column(align=True)
    showing = result.is_showing()
    column.operator(
        "muster.show",
        text=f"LOD{number}: {result.triangles:,} triangles",
        depress=showing,
        icon="HIDE_OFF" if showing else "HIDE_ON",
    ).level = number
    if result.good_to_px and number > 0:
        column.label(text=f"Looks right up to {result.good_to_px} px")
    if showing:
        column.label(text=f"Bones {result.bones}, influences {result.influences}")
        if result.draws:
            column.label(text=f"Draw calls {result.draws}")
        column.label(text=f"{result.motion_mm:.1f} mm off in motion")
        column.label(text=f"{result.rest_mm:.1f} mm off at rest")
        column.label(text=f"Worst: {result.worst_frame}", translate=False)
        column.label(text=f"Down to {result.screen_height:.1%} of the screen")


class Sidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Muster"
    layout: Any


class Section(Sidebar):
    bl_parent_id = "MUSTER_PT_levels"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.scene.muster.source)


class MUSTER_PT_levels(Sidebar, Panel):
    bl_label = "Levels of Detail"

    def draw(self, context: Context) -> None:
        settings = context.scene.muster
        inputs = self.layout.column()
        inputs.enabled = not Running.steps
        source = settings.source
        text = source.name if source else "Pick Selected Character"
        inputs.operator("muster.pick", icon="EYEDROPPER", text=text, translate=False)
        if source:
            name = getattr(armature_of(source), "name", "No armature")
            inputs.label(text=name, icon="ARMATURE_DATA", translate=False)
            draw_chain(inputs, settings)
            draw_actions(self.layout)


class MUSTER_PT_meshes(Section, Panel):
    bl_label = "Meshes"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        settings = context.scene.muster
        column = self.layout.column(align=True)
        for mesh in meshes_on(armature_of(settings.source), context.scene):
            row = column.row()
            row.enabled = mesh != settings.source and not Running.steps
            icon = "CHECKBOX_HLT" if settings.includes(mesh) else "CHECKBOX_DEHLT"
            row.operator("muster.toggle_mesh", text=mesh.name, icon=icon, translate=False).name = mesh.name


class MUSTER_PT_options(Section, Panel):
    bl_label = "Options"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        settings = context.scene.muster
        column = in_two_columns(self.layout)
        column.enabled = not Running.steps
        column.prop(settings, "importance_group", icon="GROUP_VERTEX")
        if settings.importance_group:
            column.prop(settings, "importance")
        column.prop(settings, "locked_group", icon="GROUP_VERTEX")
        for name in OPTIONS:
            column.prop(settings, name)


class MUSTER_PT_results(Section, Panel):
    bl_label = "Results"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.scene.muster.build_of(context.scene.muster.source) is not None

    def draw(self, context: Context) -> None:
        build = context.scene.muster.build_of(context.scene.muster.source)
        if build.results:
            self.layout.operator("muster.show", text="Show Original", icon="OUTLINER_OB_MESH").level = -1
        for number, result in enumerate(build.results):
            draw_result(self.layout, number, result)
        for notice in build.notices:
            draw_wrapped(self.layout, context, notice.text, "ERROR")


CLASSES = (MUSTER_PT_levels, MUSTER_PT_meshes, MUSTER_PT_options, MUSTER_PT_results)
