"""Brings the rendered light into a scene's compositor."""

from pathlib import Path
from typing import Any

import bpy  # type: ignore[import-not-found]

from .folder import LIT, PLATE, Record, at_frame

LIGHT_NODE = "Tyndall Light"
PLATE_NODE = "Tyndall Plate"
ADD_NODE = "Tyndall Add"
FRAMES_NODE = "Tyndall Frames"
COLUMN = 240  # the width of a node and the gap after it

# In Blender 5 a scene's compositor is a node group, and its Composite and Mix nodes are gone.
IS_GROUP = bpy.app.version >= (5, 0)
OUTPUT = "NodeGroupOutput" if IS_GROUP else "CompositorNodeComposite"


def tree_of(scene: Any) -> Any:
    """The scene's compositor, made and turned on if need be."""
    scene.render.use_compositing = True
    if not IS_GROUP:
        scene.use_nodes = True
        return scene.node_tree
    if scene.compositing_node_group is None:
        scene.compositing_node_group = bpy.data.node_groups.new("Compositor Nodes", "CompositorNodeTree")
    return scene.compositing_node_group


def result_of(tree: Any) -> Any:
    """The socket that takes the finished picture."""
    if IS_GROUP and not any(getattr(item, "in_out", "") == "OUTPUT" for item in tree.interface.items_tree):
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    outputs = [node for node in tree.nodes if node.bl_idname == OUTPUT] or [_new(tree, OUTPUT, (COLUMN, 0))]
    return max(outputs, key=lambda node: getattr(node, "is_active_output", False)).inputs[0]


def _new(tree: Any, kind: str, place: tuple[float, float], name: str = "") -> Any:
    node = tree.nodes.new(kind)
    node.location = place
    if name:
        node.name = node.label = name
    return node


def _layers_of(scene: Any, tree: Any) -> list[Any]:
    return [node for node in tree.nodes if node.type == "R_LAYERS" and node.scene in (scene, None)]


def _bare_render(scene: Any, tree: Any) -> Any:
    node = (_layers_of(scene, tree) or [_new(tree, "CompositorNodeRLayers", (-COLUMN, 0))])[0]
    node.scene = scene
    return node.outputs["Image"]


def _render_of(scene: Any, tree: Any) -> Any:
    """The socket with the render as it is before any grade or lens effect, but after denoising."""
    if used := [node.outputs["Image"] for node in _layers_of(scene, tree) if node.outputs["Image"].is_linked]:
        socket = next((each for each in used if each.node.layer == bpy.context.view_layer.name), used[0])
        return next((link.to_node.outputs[0] for link in socket.links if link.to_node.type == "DENOISE"), socket)
    result = result_of(tree)
    if not result.is_linked:
        tree.links.new(_bare_render(scene, tree), result)
    return result.links[0].from_socket


def _give_way_to_render(scene: Any, tree: Any, name: str) -> None:
    """Removes the node of that name, if there is one. What it fed gets the render."""
    if name not in tree.nodes:
        return
    switch = tree.nodes.get(FRAMES_NODE)
    links = switch.inputs["Off"].links if switch else ()
    render = links[0].from_socket if links else _bare_render(scene, tree)
    for taker in [link.to_socket for link in tree.nodes[name].outputs[0].links]:
        tree.links.new(render, taker)
    tree.nodes.remove(tree.nodes[name])


def _switch_on_for(switch: Any, frames: list[int]) -> None:
    socket = switch.inputs.get("Switch")  # a property before 4.5
    curve = socket.driver_add("default_value") if socket else switch.driver_add("check")
    step = frames[1] - frames[0] if frames[1:] else 1
    # Blender works out so simple an expression itself, even with Python scripts turned off.
    curve.driver.expression = f"{frames[0]} <= frame <= {frames[-1]} and fmod(frame - {frames[0]}, {step}) < 1"


def _insert_add(scene: Any, tree: Any) -> None:
    """Straight after the render, with a switch that goes round it on the frames that were not exported."""
    _give_way_to_render(scene, tree, FRAMES_NODE)
    source = _render_of(scene, tree)
    takers = [link.to_socket for link in source.links]
    x, y = source.node.location
    for node in tree.nodes:
        if node.parent is None and node.location.x > x + source.node.width / 2:
            node.location.x += 2 * COLUMN
    x += source.node.width + COLUMN / 4
    add = _new(tree, "ShaderNodeMixRGB" if IS_GROUP else "CompositorNodeMixRGB", (x, y - COLUMN / 2), ADD_NODE)
    add.blend_type = "ADD"
    add.inputs[0].default_value = 1
    switch = _new(tree, "CompositorNodeSwitch", (x + COLUMN, y), FRAMES_NODE)
    tree.links.new(source, add.inputs[1])
    tree.links.new(source, switch.inputs["Off"])
    tree.links.new(add.outputs[0], switch.inputs["On"])
    for taker in takers:
        tree.links.new(switch.outputs[0], taker)


def _show(tree: Any, name: str, path: Path, frames: list[int], place: tuple[float, float]) -> Any:
    """The image node of that name, new or not, showing these files."""
    node = tree.nodes.get(name) or _new(tree, "CompositorNodeImage", place, name)
    first, last = frames[0], frames[-1]
    file = str(path.with_name(at_frame(path.name, first)))
    node.image = bpy.data.images.load(file, check_existing=True)
    node.image.source = "FILE" if first == last else "SEQUENCE"
    node.frame_start, node.frame_offset, node.frame_duration = first, first - 1, last - first + 1
    node.use_auto_refresh = True
    node.image.reload()
    if bpy.data.filepath:
        node.image.filepath_raw = bpy.path.relpath(file)
    node.image = node.image  # reads the file's layers into sockets
    return node


def add_light(scene: Any, folder: Path, record: Record) -> list[str]:
    """Adds the light straight after the render, or refreshes nodes that are there. Returns notes for the user."""
    notes = []
    had_nodes = scene.compositing_node_group if IS_GROUP else scene.node_tree
    if had_nodes and not (scene.render.use_compositing and (IS_GROUP or scene.use_nodes)):
        notes.append("The scene's compositor was off, and is now on with the nodes that it had")
    tree = tree_of(scene)
    if is_new := ADD_NODE not in tree.nodes:
        _insert_add(scene, tree)
    if switch := tree.nodes.get(FRAMES_NODE):
        _switch_on_for(switch, record.frames)
        if bpy.data.actions and {*range(scene.frame_start, scene.frame_end + 1, scene.frame_step)} - {*record.frames}:
            notes.append("Only the exported frames get the light. For an animation, export with Frames set to Range")
    add = tree.nodes[ADD_NODE]
    x, y = add.location
    light = _show(tree, LIGHT_NODE, folder / LIT, record.frames, (x - COLUMN, y - 2 * COLUMN))
    if is_new or not (add.inputs[2].is_linked or light.outputs["light"].is_linked):
        tree.links.new(light.outputs["light"], add.inputs[2])
    if not record.took_volumes:
        _give_way_to_render(scene, tree, PLATE_NODE)
        return notes
    is_first = is_new or PLATE_NODE not in tree.nodes
    plate = _show(tree, PLATE_NODE, folder / PLATE, record.frames, (x - 2 * COLUMN, y - 2 * COLUMN))
    if is_first:
        tree.links.new(plate.outputs["Image"], add.inputs[1])
        notes.append("The light is added to the exported plate, as a new render would have the volumes too")
    return notes
