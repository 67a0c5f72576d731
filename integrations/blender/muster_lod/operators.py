"""The buttons."""
# Blender declares its properties as annotations, which the linters take for types.
# flake8: noqa: F722,F821
# mypy: disable-error-code="valid-type"
from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object, Operator, Scene

from . import job, source as sources
from .settings import MOST_LEVELS

ENGINES = ("Unity", "Unreal", "Godot", "Web")


class Running:
    """The one job that may be under way."""

    steps: job.Steps | None = None
    progress: job.Progress = (0, "")


@bpy.app.handlers.persistent
def cancel_job(*_: object) -> None:
    if Running.steps:
        Running.steps.close()
    Running.steps = None


def redraw_sidebars(context: Context) -> None:
    """And not the viewports, which are slow in a heavy scene."""
    for area in context.screen.areas:
        for region in area.regions:
            if region.type == "UI":
                region.tag_redraw()


class JobOperator:
    """From a button, the job runs between the user's own events. From a script, it runs to its end."""

    report: Any
    options: Any
    poll_message_set: Any

    def start(self, context: Context) -> job.Steps:
        raise NotImplementedError

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        """Why the button is off."""
        settings = context.scene.muster
        obstacles = {
            "Pick a character first": not settings.source,
            "Muster is at work": Running.steps,
            "Leave Edit Mode first": context.edit_object,
            "Add a level first": not settings.is_automatic() and not settings.levels,
        }
        return next((text for text, is_there in obstacles.items() if is_there), None)

    @classmethod
    def poll(cls, context: Context) -> bool:
        if obstacle := cls.obstacle(context):
            cls.poll_message_set(obstacle)
        return not obstacle

    def invoke(self, context: Context, event: Event) -> set[str]:
        return self.execute(context)

    def advance(self) -> set[str]:
        if Running.steps is not self.steps:
            self.report({"INFO"}, "Cancelled")
            return {"CANCELLED"}
        Running.steps = None  # unless the step below goes well
        try:
            Running.progress = next(self.steps)
        except StopIteration as end:
            self.report({"INFO"}, end.value)
            return {"FINISHED"}
        except ReferenceError:
            self.report({"ERROR"}, "Part of the character was deleted meanwhile; try again")
            return {"CANCELLED"}
        except (sources.Refusal, OSError) as fault:
            self.report({"ERROR"}, str(fault))
            return {"CANCELLED"}
        Running.steps = self.steps
        return {"PASS_THROUGH"}

    def execute(self, context: Context) -> set[str]:
        self.steps = Running.steps = self.start(context)
        Running.progress = (0, "Starting")
        if self.options.is_invoke and not bpy.app.background:
            self.timer = context.window_manager.event_timer_add(0.05, window=context.window)
            context.window_manager.modal_handler_add(self)
            return {"RUNNING_MODAL"}
        while (state := self.advance()) == {"PASS_THROUGH"}:
            pass
        return state

    def modal(self, context: Context, event: Event) -> set[str]:
        if event.type == "ESC":
            cancel_job()
        elif event.type != "TIMER":
            return {"PASS_THROUGH"}
        state, shown = {"CANCELLED"}, Running.progress
        try:
            state = self.advance()
        finally:
            if state != {"PASS_THROUGH"}:
                self.cancel(context)
            if state != {"PASS_THROUGH"} or Running.progress != shown:
                redraw_sidebars(context)
        return state

    def cancel(self, context: Context) -> None:
        if getattr(self, "timer", None):
            context.window_manager.event_timer_remove(self.timer)
            self.timer = None
            if Running.steps is self.steps:
                cancel_job()


class MUSTER_OT_build(JobOperator, Operator):
    """Build the levels from all the motion that the armature has"""

    bl_idname = "muster.build"
    bl_label = "Build LODs"
    bl_options = {"UNDO"}

    def start(self, context: Context) -> job.Steps:
        return job.build_levels(context.scene)


class ExportOperator(JobOperator):
    directory: StringProperty(subtype="DIR_PATH")

    def invoke(self, context: Context, event: Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class MUSTER_OT_export(ExportOperator, Operator):
    """Build the levels, and write a folder that the engine uses as it is"""

    bl_idname = "muster.export"
    bl_label = "Export"

    engine: EnumProperty(name="Engine", items=[(name.upper(), name, "") for name in ENGINES])

    def start(self, context: Context) -> job.Steps:
        return job.export(context.scene, self.engine.lower(), self.directory)


# The same as `export(engine="UNITY")`. It was released, so scripts may call it.
class MUSTER_OT_export_unity(ExportOperator, Operator):
    """Build the levels, and write the FBX file, its JSON and the editor script into a folder"""

    bl_idname = "muster.export_unity"
    bl_label = "Export for Unity"

    def start(self, context: Context) -> job.Steps:
        return job.export(context.scene, "unity", self.directory)


def selected_garment(context: Context) -> Any:
    active = context.active_object
    is_plain_mesh = active and active.type == "MESH" and not sources.is_skinned(active)
    return active if is_plain_mesh and active not in context.scene.muster.level_objects() else None


class MUSTER_OT_wrap(JobOperator, Operator):
    """Make a copy of the selected garment that follows the body. Model it over the rest pose"""

    bl_idname = "muster.wrap"
    bl_label = "Wrap Selected Garment"
    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if not selected_garment(context):
            return "Select a mesh that has no Armature modifier"
        return super().obstacle(context)

    def start(self, context: Context) -> job.Steps:
        return job.wrap(context.scene, selected_garment(context))


class MUSTER_OT_cancel(Operator):
    """Stop, and leave the file as it was"""

    bl_idname = "muster.cancel"
    bl_label = "Cancel"

    def execute(self, context: Context) -> set[str]:
        cancel_job()
        return {"FINISHED"}


def main_mesh(armature: Object, scene: Scene) -> Object | None:
    """The one that was built from, or else the largest, with skinned and visible ones first."""
    meshes = sources.meshes_on(armature, scene)
    if meshes and (build := scene.muster.build_of(meshes[0])) and build.source in meshes:
        return build.source
    meshes.sort(key=lambda each: (each.visible_get(), sources.is_skinned(each), len(each.data.polygons)))
    return meshes[-1] if meshes else None


def selected_mesh(context: Context) -> Object | None:
    """An armature stands for its main mesh, and a level for its source."""
    settings = context.scene.muster
    selected = [each for each in context.selected_objects if each.type in ("MESH", "ARMATURE")]
    picked = min(selected, key=lambda each: (each.type != "MESH", each != context.active_object), default=None)
    if picked and picked.type == "ARMATURE":
        return main_mesh(picked, context.scene)
    for build in settings.builds:
        if any(picked in result.objects() for result in build.results):
            return build.source
    return picked


class MUSTER_OT_pick(Operator):
    """Take the character of the selected mesh or armature"""

    bl_idname = "muster.pick"
    bl_label = "Pick Selected Character"
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> set[str]:
        settings = context.scene.muster
        picked = selected_mesh(context)
        try:
            sources.check(picked)
        except sources.Refusal as fault:
            self.report({"ERROR"}, str(fault))
            return {"CANCELLED"}
        settings.source = picked
        if not settings.levels:
            settings.use_default_chain()
            # A script gets the three levels of `muster lod` with no options, until it asks for more.
            settings.chain = "AUTO" if self.options.is_invoke else "CUSTOM"
        return {"FINISHED"}

    def invoke(self, context: Context, event: Event) -> set[str]:
        return self.execute(context)


class MUSTER_OT_toggle_mesh(Operator):
    """Take this mesh into the levels, or leave it out"""

    bl_idname = "muster.toggle_mesh"
    bl_label = "Include Mesh"
    bl_options = {"UNDO"}

    name: StringProperty()

    def execute(self, context: Context) -> set[str]:
        settings, mesh = context.scene.muster, context.scene.objects[self.name]
        settings.choose(mesh, not settings.includes(mesh))
        return {"FINISHED"}


class MUSTER_OT_add_level(Operator):
    """Add a level of half the size of the last"""

    bl_idname = "muster.add_level"
    bl_label = "Add Level"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return len(context.scene.muster.levels) < MOST_LEVELS

    def execute(self, context: Context) -> set[str]:
        levels = context.scene.muster.levels
        added = levels.add()
        if len(levels) > 1:
            last = levels[-2]
            for name in ("size", "form", "influences", "groups", "bones", "most_bones"):
                setattr(added, name, getattr(last, name))
            added.ratio, added.start_pixels = last.ratio / 2, last.start_pixels / 2
            added.error_mm = last.error_mm * 2
            added.pixels, added.triangles = last.pixels // 2, last.triangles // 2
        context.scene.muster.chain = "CUSTOM"
        return {"FINISHED"}


class MUSTER_OT_remove_level(Operator):
    """Remove this level from the next build"""

    bl_idname = "muster.remove_level"
    bl_label = "Remove Level"
    bl_options = {"UNDO"}

    index: IntProperty()

    def execute(self, context: Context) -> set[str]:
        context.scene.muster.levels.remove(self.index)
        context.scene.muster.chain = "CUSTOM"
        return {"FINISHED"}


class MUSTER_OT_show(Operator):
    """Show this alone, in place of the original and the other levels"""

    bl_idname = "muster.show"
    bl_label = "Show Alone"
    bl_options = {"UNDO"}

    level: IntProperty(default=-1, description="The level's number, or -1 for the original")

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.scene.muster.build_of(context.scene.muster.source) is not None

    def execute(self, context: Context) -> set[str]:
        context.scene.muster.build_of(context.scene.muster.source).show(self.level, context.view_layer)
        return {"FINISHED"}


CLASSES = (
    MUSTER_OT_build,
    MUSTER_OT_export,
    MUSTER_OT_export_unity,
    MUSTER_OT_wrap,
    MUSTER_OT_toggle_mesh,
    MUSTER_OT_cancel,
    MUSTER_OT_pick,
    MUSTER_OT_add_level,
    MUSTER_OT_remove_level,
    MUSTER_OT_show,
)
