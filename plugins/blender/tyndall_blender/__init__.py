"""Tyndall for Blender: writes a shot from the open scene, renders it, and adds the light in the compositor."""

import bpy  # type: ignore[import-not-found]

from . import operators, panel, settings

bl_info = {
    "name": "Tyndall",
    "description": "Volumetric light for the rendered picture",
    "blender": (3, 4, 0),
    "location": "Properties > Render > Tyndall",
    "category": "Render",
}

CLASSES = (*settings.CLASSES, *operators.CLASSES, *panel.CLASSES)


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Scene.tyndall = bpy.props.PointerProperty(type=settings.SceneSettings)
    bpy.types.Object.tyndall = bpy.props.PointerProperty(type=settings.LightSettings)


def unregister() -> None:
    operators.status.stop()
    del bpy.types.Object.tyndall
    del bpy.types.Scene.tyndall
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
