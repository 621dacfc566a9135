"""The same set-ups, as a shot file and as a node's controls."""

from pathlib import Path

from ofx_host import Node
from pictures import make_maps, make_set, write_exr

PLATE, DEPTH = make_set()
SHADOW, COOKIE = make_maps()

FILES = """
[plate]
image = "plate.exr"
depth = { file = "depth.exr", kind = "z" }
"""
CAMERA = """
[world]
up = "y"
[camera]
position = [0.5, 1.5, 2]
rotation = [-4, 6, 2]
rotation_order = "zxy"
focal = 30
"""
AIR = """
[medium]
extinction = 0.05
anisotropy = 0.6
noise.low = { scale = 2, strength = 0.5 }
noise.wind = [1, 0, 0]
"""
SPOT = """
[[light]]
position = [-2, 6, -5]
target = [0, 0, -3]
fov = 50
intensity = 400
color = [1, 0.8, 0.6]
softness = 1
shadow = { file = "shadow.exr", kind = "z" }
cookie = { file = "cookie.exr", strength = 0.8 }
"""
CAMERA_CONTROLS = {"camera_position": (0.5, 1.5, 2), "camera_rotation": (-4, 6, 2), "camera_focal": 30}
AIR_CONTROLS = {
    "medium_extinction": 0.05,
    "medium_noise_low_scale": 2,
    "medium_noise_low_strength": 0.5,
    "medium_noise_wind": (1, 0, 0),
}
SPOT_CONTROLS = {
    "Shadow": SHADOW,
    "Cookie": COOKIE,
    "light_type": "spot",
    "light_placement": "target",
    "light_position": (-2, 6, -5),
    "light_target": (0, 0, -3),
    "light_fov": 50,
    "light_intensity": 400,
    "light_color": (1, 0.8, 0.6),
    "light_softness": 1,
    "light_cookie_strength": 0.8,
}

SHOTS = {
    "light": FILES + CAMERA + AIR + SPOT,
    "rays": FILES + '[render]\nmethod = "radial"\n[rays]\ncenter = [0.3, 0.25]\nblur = 1\nshimmer.strength = 0.5',
    "billboards": FILES
    + CAMERA
    + SPOT
    + '[render]\nmethod = "billboard"\n[billboards]\nseed = 3\n[bloom]\nstrength = 1',
}
CONTROLS = {
    "light": CAMERA_CONTROLS | AIR_CONTROLS | SPOT_CONTROLS,
    "rays": {"rays_center": (0.3, 0.25), "rays_blur": 1, "rays_shimmer_strength": 0.5},
    "billboards": CAMERA_CONTROLS | SPOT_CONTROLS | {"billboards_seed": 3, "bloom_strength": 1},
}


def write_images():
    for name, pixels in {"plate": PLATE, "depth": DEPTH, "shadow": SHADOW, "cookie": COOKIE}.items():
        write_exr(f"{name}.exr", pixels)


def write_shot(text, name="shot.toml"):
    Path(name).write_text(text)
    return Path(name).absolute()


def make_node(host, effect="light", **changes):
    return Node(host, effect, **({"Source": PLATE, "Depth": DEPTH} | CONTROLS[effect] | changes))
