"""Clicks through the panel in a real window, which was started with --enable-event-simulate."""
import os
import sys
import traceback
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parent))
from cases import support  # noqa: E402

WINDOW = bpy.context.window_manager.windows[0]
AREA = next(area for area in WINDOW.screen.areas if area.type == "VIEW_3D")
SIDEBAR = next(region for region in AREA.regions if region.type == "UI")
ROW = 16  # pixels, and less than a button is high


def press(key, **place):
    for value in ("PRESS", "RELEASE"):
        WINDOW.event_simulate(key, value, **place)
        yield


def hovered_command():
    with bpy.context.temp_override(window=WINDOW, area=AREA, region=SIDEBAR):
        if not bpy.ops.ui.copy_python_command_button.poll():
            return ""
        bpy.ops.ui.copy_python_command_button()
    return bpy.context.window_manager.clipboard


def click(command):
    """Python is not told where buttons are, so the pointer goes down the sidebar until it meets this one."""
    for y in range(SIDEBAR.y + SIDEBAR.height - ROW, SIDEBAR.y, -ROW):
        place = {"x": SIDEBAR.x + SIDEBAR.width // 3, "y": y}
        WINDOW.event_simulate("MOUSEMOVE", "NOTHING", **place)
        yield
        if command in hovered_command():
            yield from press("LEFTMOUSE", **place)
            return
    raise AssertionError(f"No button runs {command}")


def open_tab():
    yield from press("ESC")  # the splash screen
    AREA.spaces[0].show_region_ui = True
    yield
    yield
    SIDEBAR.active_panel_category = "Muster"
    SIDEBAR.tag_redraw()
    yield


def draw_every_section(settings):
    """Sections that start closed are drawn too, as pop-overs."""
    settings.chain, settings.switch_by, settings.importance_group = "CUSTOM", "GIVEN", "mask"
    for name in ("levels", "meshes", "options", "results"):
        with bpy.context.temp_override(window=WINDOW, area=AREA, region=SIDEBAR):
            bpy.ops.wm.call_panel(name=f"MUSTER_PT_{name}")
        yield
        yield from press("ESC")


def use_the_panel():
    running, settings = support.module("operators").Running, bpy.context.scene.muster
    tube = bpy.data.objects["Tube <1>"]
    yield from open_tab()
    yield from click("muster.pick(")
    assert settings.source == tube and settings.chain == "AUTO"

    yield from click("muster.build(")
    assert running.steps, "the window waited for the build"
    yield from press("ESC")
    assert not running.steps and not settings.builds

    yield from click("muster.build(")
    while running.steps:
        yield
    results = settings.builds[0].results
    assert results[-1].triangles < results[0].triangles / 4
    yield from click("muster.show(level=0")
    assert tube.hide_get() and results[0].is_showing()
    yield from draw_every_section(settings)
    print("Every button worked", flush=True)


def advance(steps):
    try:
        next(steps)
        return 0.05
    except StopIteration:
        os._exit(0)
    except Exception:
        traceback.print_exc()
        os._exit(1)


bpy.ops.preferences.addon_enable(module=support.PACKAGE)
support.clear_file()
support.add_bend("Bend", "upper")
support.add_tube(support.add_armature("Rig")).select_set(True)
STEPS = use_the_panel()
bpy.app.timers.register(lambda: advance(STEPS), first_interval=0.5)
