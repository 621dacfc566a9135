"""The panel in the Render properties."""

import textwrap
from typing import Any

import bpy  # type: ignore[import-not-found]

from .operators import status
from .settings import AIR, LOOK

ICONS = {"ERROR": "CANCEL", "WARNING": "ERROR", "INFO": "INFO"}
LETTER_WIDTH = 7  # pixels, at a scale of 1


class InRenderTab:
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "render"
    layout: Any

    def split_layout(self) -> Any:
        self.layout.use_property_split = True
        return self.layout


class TYNDALL_PT_shot(InRenderTab, bpy.types.Panel):  # type: ignore[misc]
    bl_label = "Tyndall"

    def draw(self, context: Any) -> None:
        layout = self.split_layout()
        layout.prop(context.scene.tyndall, "folder")
        layout.row().prop(context.scene.tyndall, "frames", expand=True)
        row = layout.row(align=True)
        row.operator("tyndall.export_shot", icon="EXPORT")
        row.operator("tyndall.update_shot", icon="FILE_REFRESH", text="")
        layout.operator("tyndall.render_light", icon="RENDER_STILL")
        if status.job:
            row = layout.box().row()
            row.label(text=status.progress, icon="TIME")
            row.operator("tyndall.cancel", icon="X", text="")
        elif status.lines:
            column = layout.box().column(align=True)
            letters = max(int(context.region.width / context.preferences.system.ui_scale / LETTER_WIDTH) - 8, 16)
            for kind, text in status.lines:
                for i, line in enumerate(textwrap.wrap(text, letters)):
                    column.label(text=line, icon="BLANK1" if i else ICONS[kind])


class TYNDALL_PT_air(InRenderTab, bpy.types.Panel):  # type: ignore[misc]
    bl_label = "Air"
    bl_parent_id = "TYNDALL_PT_shot"

    def draw(self, context: Any) -> None:
        self.layout.prop(context.scene.tyndall, "use_volumes")
        for names in (AIR, LOOK):
            column = self.split_layout().column()
            for name in names:
                column.prop(context.scene.tyndall, name)


class TYNDALL_UL_lights(bpy.types.UIList):  # type: ignore[misc]
    def draw_item(
        self, _context: Any, layout: Any, _data: Any, item: Any, _icon: int, _owner: Any, _active: str
    ) -> None:
        layout.prop(item.tyndall, "use", text="")
        layout.label(text=item.name, icon=f"LIGHT_{item.data.type}", translate=False)

    def filter_items(self, _context: Any, data: Any, name: str) -> tuple[list[int], list[int]]:
        wanted = self.filter_name.lower()
        shown = [each.type == "LIGHT" and wanted in each.name.lower() for each in getattr(data, name)]
        return [self.bitflag_filter_item * is_shown for is_shown in shown], []


class TYNDALL_PT_lights(InRenderTab, bpy.types.Panel):  # type: ignore[misc]
    bl_label = "Lights"
    bl_parent_id = "TYNDALL_PT_shot"

    def draw(self, context: Any) -> None:
        layout, scene = self.layout, context.scene
        layout.template_list("TYNDALL_UL_lights", "", scene, "objects", scene.tyndall, "active_light", rows=3)
        index = scene.tyndall.active_light
        if 0 <= index < len(scene.objects) and (light := scene.objects[index]).type == "LIGHT":
            column = self.split_layout().column()
            column.prop(light.tyndall, "dimmer")
            column.prop(light.tyndall, "resolution")


CLASSES = (TYNDALL_PT_shot, TYNDALL_PT_air, TYNDALL_UL_lights, TYNDALL_PT_lights)
