"""Blender's labels do not wrap."""
import textwrap

from bpy.types import Context, UILayout

PIXELS_A_LETTER = 6.5


def draw_wrapped(layout: UILayout, context: Context, text: str, icon: str) -> None:
    letters = context.region.width / context.preferences.system.ui_scale / PIXELS_A_LETTER - 10
    column = layout.column(align=True)
    for index, line in enumerate(textwrap.wrap(text, max(int(letters), 20))):
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)
