"""What the add-on keeps in the preferences, in a scene and in a light."""

from typing import Any

import bpy  # type: ignore[import-not-found]

from .parameters import property_for

# Each property that stands for a key of the shot file.
AIR = {"density": "medium.extinction", "color": "medium.albedo", "anisotropy": "medium.anisotropy"}
LOOK = {
    "brightness": "look.brightness",
    "distance": "medium.far",
    "wisps": "medium.noise.low.strength",
    "wisp_size": "medium.noise.low.scale",
}

# From 4.5 on, a path that starts with // is marked as wrong unless its property allows it.
RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


class Preferences(bpy.types.AddonPreferences):  # type: ignore[misc]
    bl_idname = __package__
    __annotations__ = {
        "program": bpy.props.StringProperty(
            name="Program", description="The tyndall program. Left empty, it is sought on PATH", subtype="FILE_PATH"
        )
    }

    def draw(self, _context: Any) -> None:
        self.layout.prop(self, "program")


class SceneSettings(bpy.types.PropertyGroup):  # type: ignore[misc]
    __annotations__ = {
        "folder": bpy.props.StringProperty(
            name="Folder",
            description="Where the shot is written. Left empty, a folder beside the .blend file",
            subtype="DIR_PATH",
            options=RELATIVE,
        ),
        "frames": bpy.props.EnumProperty(
            name="Frames",
            description="Which frames are exported. The others get no light from Tyndall",
            items=[("CURRENT", "Current", "The current frame"), ("RANGE", "Range", "The scene's frame range and step")],
            options=set(),
        ),
        "use_volumes": bpy.props.BoolProperty(
            name="Use Scene's Volumes",
            description="Take the air from the world's volume and from boxes of fog, where the scene has any, "
            "and leave them out of the plate",
            default=True,
            options=set(),
        ),
        "density": property_for(AIR["density"], "Density", soft_max=1, step=0.1, precision=3),
        "color": property_for(AIR["color"], "Color"),
        "anisotropy": property_for(AIR["anisotropy"], "Anisotropy", default=0.5),
        "brightness": property_for(LOOK["brightness"], "Brightness", soft_max=10),
        "distance": property_for(LOOK["distance"], "Distance", default=100),
        "wisps": property_for(LOOK["wisps"], "Wisps"),
        "wisp_size": property_for(LOOK["wisp_size"], "Wisp Size"),
        "active_light": bpy.props.IntProperty(options={"HIDDEN"}),
    }


class LightSettings(bpy.types.PropertyGroup):  # type: ignore[misc]
    __annotations__ = {
        "use": bpy.props.BoolProperty(name="Use", description="Let this light shine in the air", default=True),
        "dimmer": property_for("light.dimmer", "Dimmer"),
        "resolution": bpy.props.IntProperty(
            name="Map Size",
            description="Texels across the light's depth map. Each of a point light's six faces has half as many",
            default=2048,
            min=32,
            max=8192,
            subtype="PIXEL",
            options=set(),
        ),
    }


CLASSES = (Preferences, SceneSettings, LightSettings)
