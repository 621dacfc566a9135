"""Scenes to export, and the means to read what comes of them."""

import math
import subprocess

import bpy
import tomllib
from mathutils import Vector


def aim(thing, position, target):
    thing.location = position
    thing.rotation_euler = (Vector(target) - Vector(position)).to_track_quat("-Z", "Y").to_euler()
    return thing


def add(name, data):
    thing = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(thing)
    return thing


def shader(owner, kind, socket, **inputs):
    """Gives a material or a world a new node, on that socket of its output."""
    owner.use_nodes = True
    tree = owner.node_tree
    node = tree.nodes.new(kind)
    for name, value in inputs.items():
        node.inputs[name].default_value = value
    tree.links.new(node.outputs[0], tree.get_output_node("CYCLES").inputs[socket])
    return node


def box(name, centre, size):
    """A black box, so that all that a render shows is the air."""
    bpy.ops.mesh.primitive_cube_add(size=1, location=centre)
    thing = bpy.context.object
    thing.name, thing.scale = name, size
    thing.data.materials.append(bpy.data.materials.new(name))
    shader(thing.active_material, "ShaderNodeBsdfDiffuse", "Surface", Color=(0, 0, 0, 1))
    return thing


def fog(owner, density=0.06):
    return shader(owner, "ShaderNodeVolumeScatter", "Volume", Color=(1, 1, 1, 1), Density=density, Anisotropy=0.4)


def fog_box(centre, size, density=0.06):
    thing = box("Fog", centre, size)
    thing.active_material.node_tree.links.clear()
    return thing, fog(thing.active_material, density)


def light(kind, name="Key", position=(1, 2, 6.5), target=(-0.5, -1, 0), resolution=32):
    thing = aim(add(name, bpy.data.lights.new(name, kind)), position, target)
    thing.data.energy = 3 if kind == "SUN" else 2000
    thing.tyndall.resolution = resolution
    if kind == "SUN":
        thing.data.angle = 0
    elif kind != "AREA":
        thing.data.shadow_soft_size = 0
    return thing


def pergola(size):
    """Slats over a floor and a post, before a camera. It has no light or air."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("World")
    shader(scene.world, "ShaderNodeBackground", "Surface", Color=(0, 0, 0, 1))
    render = scene.render
    render.engine, render.threads_mode, render.threads = "CYCLES", "FIXED", 1
    render.resolution_x, render.resolution_y = size
    scene.cycles.samples, scene.cycles.use_denoising = 1, False
    scene.camera = aim(add("Camera", bpy.data.cameras.new("Camera")), (1, -11, 1.5), (0, 0, 2.2))
    scene.camera.data.lens, scene.camera.data.clip_end = 45, 100
    box("Floor", (0, 0, -0.1), (12, 12, 0.2))
    box("Post", (-1.5, -2, 1.5), (0.5, 0.5, 3))
    for i in range(4):
        box(f"Slat {i}", (1.1 * i - 1.4, 0.5, 4.5), (0.5, 4, 0.1))
    return scene


def shot(folder):
    return tomllib.loads((folder / "shot.toml").read_text(encoding="utf-8"))


def pixels(path):
    """Red, green and blue of each pixel, from the bottom row up."""
    image = bpy.data.images.load(str(path))
    values = image.pixels[:]
    bpy.data.images.remove(image)
    return [value for i, value in enumerate(values) if i % 4 != 3]


def render(scene, path):
    settings = scene.render.image_settings
    settings.file_format, settings.color_depth = "OPEN_EXR", "32"
    bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(str(path))
    return pixels(path)


def tyndall(*arguments):
    return subprocess.run(["tyndall", *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True).stdout


def light_pass(folder, *options):
    tyndall("render", folder / "shot.toml", "-o", folder / "light.exr", "--pass", "light", "--threads", 1, *options)
    return pixels(folder / "light.exr")


def single_scattering(scene, path, samples, seed=0):
    """Cycles' own light, through the middle of each pixel."""
    cycles = scene.cycles
    cycles.samples, cycles.seed, cycles.use_adaptive_sampling = samples, seed, False
    cycles.volume_bounces = cycles.light_sampling_threshold = cycles.sample_clamp_indirect = 0
    cycles.pixel_filter_type, cycles.filter_width = "GAUSSIAN", 0.01
    return render(scene, path)


def rms(got, want):
    """The project's measure of error: each value's over its own size plus the mean."""
    mean = sum(want) / len(want)
    return math.sqrt(sum(((g - w) / (w + mean)) ** 2 for g, w in zip(got, want, strict=True)) / len(want))


def comparison(kind, fit, size, resolution):
    """The pergola in fog under one light, seen through a shifted lens. Returns the scene, the light and the volume."""
    scene = pergola(size)
    lens = scene.camera.data
    lens.sensor_fit, lens.shift_x, lens.shift_y = fit, 0.12, -0.04
    lens.sensor_width, lens.sensor_height = 36, 18
    key = light(kind, resolution=resolution)
    key.data.color = (1, 0.7, 0.4)
    if kind == "SPOT":
        key.data.spot_size, key.data.spot_blend = math.radians(70), 0.3
    if kind == "SUN":
        # No sunlight gets through endless air in Cycles, so it is a box.
        return scene, key, fog_box((0, -3, 3), (14, 20, 8))[1]
    return scene, key, fog(scene.world)
