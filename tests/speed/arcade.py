"""A seeded set that nothing was tuned to: lamps and a sun over a slatted roof on pillars, at any size."""

import numpy as np
import OpenEXR

FOV = 70


def boxes_of(random):
    """Low and high corners. The camera is at the origin and looks along -Z."""
    boxes = [((-40, -2, -60), (40, -1.6, 5))]
    for z in np.arange(-40.0, -4, 5):
        boxes += [((x, -1.6, z), (x + 0.5, 4, z + 0.5)) for x in np.arange(-14, 14, 5.5) + random.uniform(0, 1)]
    for z in np.arange(-40, -2, 0.9):
        boxes.append(((-15, 4, z), (15, 4.15, z + random.uniform(0.3, 0.8))))
    return np.array(boxes)


def depth_of(boxes, width, height):
    pitch = 2 * np.tan(np.radians(FOV / 2)) / width
    slopes = (np.arange(width) + 0.5 - width / 2) * pitch, (height / 2 - 0.5 - np.arange(height)) * pitch
    depth = np.full((height, width), 1e10, np.float32)
    for box in boxes:
        across, down = (np.sort(box[:, axis, None] / slopes[axis], 0).astype(np.float32) for axis in (0, 1))
        near, far = max(-box[1, 2], 0), -box[0, 2]
        columns, rows = (np.flatnonzero((each[0] < far) & (each[1] > near)) for each in (across, down))
        part = np.ix_(rows, columns)
        enters = np.maximum(np.maximum(across[0, columns], down[0, rows, None]), near)
        hit = enters < np.minimum(across[1, columns], down[1, rows, None])
        depth[part] = np.minimum(depth[part], np.where(hit, enters, 1e10))
    return depth


def write_mesh(path, boxes, cuts):
    """Each face is `cuts` by `cuts` quads."""
    u, v = np.mgrid[: cuts + 1, : cuts + 1].reshape(2, -1) / cuts
    faces = [np.roll([u, v, 0 * u + side], axis, 0).T for axis in range(3) for side in (0, 1)]
    points = np.concatenate([low + face * (high - low) for low, high in boxes for face in faces])
    corner = np.flatnonzero((u < 1) & (v < 1))[:, None] + np.array([0, 1, cuts + 2, cuts + 1])
    quads = np.concatenate([corner + 1 + first for first in range(0, len(points), len(u))])
    with path.open("w") as file:
        np.savetxt(file, points, "v %.5f %.5f %.5f")
        np.savetxt(file, quads, "f %d %d %d %d")


def light_of(random, index):
    if index == 0:
        return "type = 'sun'\nposition = [-9, 16, -30]\ntarget = [0, 0, -16]\nintensity = 6"
    x, z = random.uniform(-13, 13), random.uniform(-38, -5)
    target = [x + random.uniform(-3, 3), -1.6, z + random.uniform(-3, 3)]
    color = random.uniform(0.2, 1, 3).tolist()
    return (
        f"position = {[x, 7, z]}\ntarget = {target}\nfov = {random.uniform(15, 50)}\ncolor = {color}\nintensity = 300"
    )


def write_shot(folder, size, lights, cuts=1, seed=1):
    """Returns the shot file, and its plate and depth as a host would give them."""
    random = np.random.default_rng(seed)
    boxes = boxes_of(random)
    depth = depth_of(boxes, *size)
    plate = np.ones((*depth.shape, 4), np.float32)
    plate[..., :3] = np.where(depth < 1e10, 0.3 / (2 + depth), 1.5)[..., None]
    channels = {"RGBA": plate.astype(np.float16), "Z": depth}
    OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION}, channels).write(str(folder / "plate.exr"))
    write_mesh(folder / "arcade.obj", boxes, cuts)
    text = f"""
        world.up = "y"
        plate = {{ image = "plate.exr", depth = {{ channel = "Z", kind = "z" }} }}
        camera = {{ position = [0, 0, 0], rotation = [0, 0, 0], fov = {FOV} }}
        medium = {{ extinction = 0.02, anisotropy = 0.4, far = 60 }}
        mesh = [{{ file = "arcade.obj" }}]
        billboards = {{ follow = "target", target = [0, -1.6, -18], size = 24, length = 8 }}
    """
    (folder / "shot.toml").write_text(text + "".join(f"\n[[light]]\n{light_of(random, i)}\n" for i in range(lights)))
    return folder / "shot.toml", plate, depth
