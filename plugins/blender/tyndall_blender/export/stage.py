"""Turns the copy of the scene into what each kind of pass needs."""

from typing import Any

import bpy  # type: ignore[import-not-found]

from ..compositor import IS_GROUP, result_of, tree_of
from .air import is_fog, output_of

SURFACES = ("BSDF_", "SUBSURFACE_SCATTERING", "EMISSION", "EEVEE_SPECULAR", "HOLDOUT")


def _pin(thing: Any, name: str, value: bool | str) -> None:
    """Sets an object's switch to a value, or to that of another switch, whatever keys either has."""
    if thing.animation_data is None:
        setattr(thing, name, getattr(thing, value) if isinstance(value, str) else value)
        return
    thing.driver_remove(name)
    driver = thing.driver_add(name).driver
    if isinstance(value, str):
        driver.type = "SUM"
        target = driver.variables.new().targets[0]
        target.id, target.data_path = thing, value
    else:
        driver.expression = str(int(value))


def _cut(tree: Any, socket: Any) -> list[Any]:
    """Removes a socket's links, and returns the inputs that they fed."""
    takers = [link.to_socket for link in socket.links]
    for link in socket.links:
        tree.links.remove(link)
    return takers


def one_picture(scene: Any, view_layer: str) -> None:
    """Leaves one view of one layer, and none of the user's outputs."""
    render = scene.render
    render.use_compositing = render.use_sequencer = render.use_multiview = render.use_stamp = False
    render.use_single_layer = False
    for layer in scene.view_layers:
        layer.use = layer.name == view_layer


def clear_air(scene: Any, boxes: set[str]) -> None:
    if output := output_of(scene.world):
        _cut(scene.world.node_tree, output.inputs["Volume"])
    for thing in bpy.data.objects:
        if thing.name in boxes:
            _pin(thing, "hide_render", True)


def _start_afresh(render: Any) -> None:
    """Keeps Cycles' data from one render to the next, but not that of the stage before, which 3.4 leaves stale."""
    render.use_persistent_data = False
    render.use_persistent_data = True


def plain_cycles(scene: Any) -> None:
    """One ray through the middle of each pixel."""
    render, cycles = scene.render, scene.cycles
    render.engine = "CYCLES"
    render.use_motion_blur = render.use_freestyle = False
    _start_afresh(render)
    cycles.samples, cycles.time_limit, cycles.max_bounces = 1, 0, 0
    cycles.min_transparent_bounces = cycles.transparent_max_bounces = 256  # a ray that ends early gives a false depth
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.pixel_filter_type, cycles.filter_width = "GAUSSIAN", 0.01
    for layer in scene.view_layers:
        layer.samples = 0


def _shader_trees() -> list[Any]:
    groups = [group for group in bpy.data.node_groups if group.type == "SHADER"]
    return groups + [material.node_tree for material in bpy.data.materials if material.node_tree]


def _keep_only_transparency(tree: Any) -> None:
    """Otherwise a ray may scatter off a surface too faint to give a depth, and the pixel reads as sky."""
    for node in list(tree.nodes):
        if node.type == "BSDF_PRINCIPLED":
            alpha = node.inputs["Alpha"]
            mix = tree.nodes.new("ShaderNodeMixShader")
            mix.inputs[0].default_value = alpha.default_value
            tree.links.new(tree.nodes.new("ShaderNodeBsdfTransparent").outputs[0], mix.inputs[1])
            if alpha.is_linked:
                tree.links.new(alpha.links[0].from_socket, mix.inputs[0])
            elif tree.animation_data:
                driver = mix.inputs[0].driver_add("default_value").driver
                driver.type = "SUM"
                target = driver.variables.new().targets[0]
                target.id_type, target.id = "NODETREE", tree
                target.data_path = alpha.path_from_id("default_value")
            for taker in _cut(tree, node.outputs[0]):
                tree.links.new(mix.outputs[0], taker)
        elif node.type.startswith(SURFACES) and node.type != "BSDF_TRANSPARENT":
            _cut(tree, node.outputs[0])
        elif node.type == "OUTPUT_MATERIAL":
            _cut(tree, node.inputs["Volume"])


def depth_only(scene: Any, view_layer: str) -> None:
    """Makes a render give the planar depth of the first surface that is at least half opaque."""
    plain_cycles(scene)
    scene.world = None
    for camera in bpy.data.cameras:
        camera.dof.use_dof = False
    for thing in bpy.data.objects:
        if thing.type in ("LIGHT", "GPENCIL", "GREASEPENCIL") or is_fog(thing):
            _pin(thing, "hide_render", True)
    for tree in _shader_trees():
        _keep_only_transparency(tree)
    layer = scene.view_layers[view_layer]
    layer.use_pass_z, layer.pass_alpha_threshold = True, 0.5

    if IS_GROUP:
        scene.compositing_node_group = None
    tree = tree_of(scene)
    tree.animation_data_clear()
    tree.nodes.clear()
    source = tree.nodes.new("CompositorNodeRLayers")
    source.scene, source.layer = scene, view_layer
    tree.links.new(source.outputs["Depth"], result_of(tree))
    if hasattr(scene.render, "compositor_device"):
        scene.render.compositor_device = "CPU"


def _show_all(collection: Any) -> None:
    collection.holdout = collection.indirect_only = False
    for child in collection.children:
        _show_all(child)


def as_lights_see(scene: Any, view_layer: str, *, is_cycles: bool) -> Any:
    """Lets the camera see just what casts shadows. Returns a new camera, which is the scene's from now on."""
    _show_all(scene.view_layers[view_layer].layer_collection)
    for thing in bpy.data.objects:
        # Before 4.2, EEVEE had the switch in the material.
        modes = {getattr(slot.material, "shadow_method", "") for slot in thing.material_slots}
        _pin(thing, "visible_camera", "visible_shadow" if is_cycles or modes != {"NONE"} else False)
        thing.is_holdout = thing.is_shadow_catcher = False
    for tree in _shader_trees():
        for node in [node for node in tree.nodes if node.type == "LIGHT_PATH"]:
            for taker in _cut(tree, node.outputs["Is Camera Ray"]):
                if taker.type == "VALUE":
                    taker.default_value = 0
            for taker in _cut(tree, node.outputs["Is Shadow Ray"]):
                tree.links.new(node.outputs["Is Camera Ray"], taker)

    render = scene.render
    _start_afresh(render)
    render.use_border = scene.cycles.use_camera_cull = scene.cycles.use_distance_cull = False
    render.resolution_percentage, render.pixel_aspect_x, render.pixel_aspect_y = 100, 1, 1
    scene.cycles.dicing_camera = scene.cycles.dicing_camera or scene.camera
    scene.timeline_markers.clear()
    scene.camera = new_camera(scene)
    return scene.camera


def new_camera(scene: Any) -> Any:
    camera = bpy.data.objects.new("Tyndall", bpy.data.cameras.new("Tyndall"))
    scene.collection.objects.link(camera)
    return camera


def set_half_width(camera: Any, half_width: float) -> None:
    """Sets the lens by half of the picture's width at a distance of 1."""
    camera.data.type, camera.data.sensor_width = "PERSP", 36
    camera.data.lens = 18 / half_width
