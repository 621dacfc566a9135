"""Measures a lamp by shining it on a white card in Cycles.

That gives its blend, scale, spread and nodes as this version of Blender has them, with no formula to keep in step.
"""

import math
from array import array
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import-not-found]
from mathutils import Matrix  # type: ignore[import-not-found]

from ..folder import PASSES
from ..messages import warn
from . import images, stage
from .lights import Profile
from .view import Keys

SIZE = 256
TEXTURED_SIZE = 512
TINT_SIZE = 16


class Probe:
    def __init__(self, like: Any, folder: Path) -> None:
        self.folder = folder
        self.known: dict[Profile, Keys] = {}
        self.scene = scene = bpy.data.scenes.new("Tyndall")
        stage.plain_cycles(scene)
        scene.render.use_persistent_data = False
        scene.render.threads_mode, scene.render.threads = like.render.threads_mode, like.render.threads
        scene.cycles.light_sampling_threshold = 0
        scene.camera = stage.new_camera(scene)

        card = bpy.data.meshes.new("Card")
        card.from_pydata([(-20, -20, -1), (20, -20, -1), (20, 20, -1), (-20, 20, -1)], [], [(0, 1, 2, 3)])
        card.materials.append(bpy.data.materials.new("White"))
        card.materials[0].use_nodes = True
        tree = card.materials[0].node_tree
        white = tree.nodes.new("ShaderNodeBsdfDiffuse")
        white.inputs["Color"].default_value = (1, 1, 1, 1)
        tree.links.new(white.outputs[0], tree.get_output_node("CYCLES").inputs["Surface"])
        scene.collection.objects.link(bpy.data.objects.new("Card", card))

    def keys_for(self, profile: Profile) -> Keys:
        """A cookie for a spot; for a sun or a point light, the `tint` of its nodes."""
        if profile not in self.known:
            self.known[profile] = self._cookie(profile) if profile.kind in ("SPOT", "AREA") else self._tint(profile)
        return self.known[profile]

    def _cookie(self, profile: Profile) -> Keys:
        size = TEXTURED_SIZE if profile.nodes else SIZE
        file = f"{PASSES}/cookie{len(self.known)}.exr"
        images.write(self._measure(profile, size), size, self.scene, self.folder / file)
        return {"cookie.file": file}

    def _tint(self, profile: Profile) -> Keys:
        if not profile.nodes:
            return {}
        pixels = self._measure(profile, TINT_SIZE)
        parts = [pixels[i::4] for i in range(3)]
        if any(max(part) > 1.05 * min(part) + 1e-6 for part in parts):
            warn(f'The pattern of "{profile.nodes}" is taken as even: only a spot or an area light projects one')
        return {"tint": [sum(part) / len(part) for part in parts]}

    def _light(self, profile: Profile) -> Any:
        """A light of no size, with an intensity of 1 in the shot's terms."""
        if profile.nodes:
            light = next(each for each in bpy.data.lights if each.name_full == profile.nodes).copy()
            light.animation_data_clear()
        else:
            light = bpy.data.lights.new("Tyndall", profile.kind)
        for name, neutral in (("exposure", 0), ("normalize", True), ("use_temperature", False)):
            if hasattr(light, name):
                setattr(light, name, neutral)
        light.color, light.energy = (1, 1, 1), 1 if profile.kind == "SUN" else 4 * math.pi
        light.cycles.use_multiple_importance_sampling = False
        if profile.kind == "SUN":
            light.angle = 0
        elif profile.kind == "AREA":
            light.shape, light.size, light.spread = "DISK", min(profile.half_width, 1) / 100, profile.angle
        else:
            light.shadow_soft_size = 0
        if profile.kind == "SPOT":
            light.spot_size, light.spot_blend = profile.angle, profile.blend
        return light

    def _measure(self, profile: Profile, size: int) -> "array[float]":
        scene = self.scene
        lamp = bpy.data.objects.new("Tyndall", self._light(profile))
        lamp.matrix_world = Matrix(profile.stretch).to_4x4()
        scene.collection.objects.link(lamp)
        scene.frame_set(profile.frame)
        scene.render.resolution_x = scene.render.resolution_y = size
        stage.set_half_width(scene.camera, profile.half_width)
        images.render(scene, self.folder / "probe.exr")
        bpy.data.objects.remove(lamp)

        # The card shows 1 / pi of what falls on it, and that is less where a lamp is far and aslant.
        pixels = images.take(self.folder / "probe.exr")
        squares = [((2 * i + 1) / size - 1) ** 2 * profile.half_width**2 for i in range(size)]
        power = 0 if profile.kind == "SUN" else 1.5
        gains = [math.pi * (1 + x + y) ** power for y in squares for x in squares]
        for i in range(3):
            pixels[i::4] = array("f", [max(value, 0) * gain for value, gain in zip(pixels[i::4], gains, strict=True)])
        return pixels
