"""The OpenFX node, with its knobs linked to a Camera and a Light."""

from __future__ import annotations

import nuke  # type: ignore[import-not-found, unused-ignore]

from . import links
from .selection import DEPTH_CHANNEL, Node, Selection, SelectionError

# Nuke's name for an OpenFX effect, from its identifier and major version.
NODE_CLASS = "OFXtyndall.light_v1"


def _link(knob: Node, expressions: list[str]) -> None:
    if len(expressions) > 1:
        knob.setSingleValue(False)
    for channel, expression in enumerate(expressions):
        knob.setExpression(expression, channel)


def _link_to(node: Node, owner: str, kind: str, source: Node, keys: dict[str, list[links.Term]]) -> None:
    node[f"{owner}_placement"].setValue("matrix")
    node[f"{owner}_type"].setValue(kind)
    rows = links.matrix_of(source)[:3]
    columns = {key: [row[i] for row in rows] for i, key in enumerate(["x_axis", "y_axis", "z_axis", "position"])}
    for key, terms in {**columns, **keys}.items():
        _link(node[f"{owner}_{key.replace('.', '_')}"], [term.expression for term in terms])


def _depth_kind(image: Node) -> str:
    """Nuke's own renderer writes 1/z."""
    while image is not None and not image.Class().startswith("ScanlineRender"):
        image = image.input(0)
    return "z" if image is None else "inverse"


def _create(node_class: str) -> Node:
    # Or Nuke would wire it to what is selected.
    for node in nuke.selectedNodes():
        node.setSelected(False)
    return nuke.createNode(node_class, inpanel=False)


def _in_red(depth: Node) -> Node:
    """An OpenFX clip has only RGBA."""
    if depth is None or DEPTH_CHANNEL not in depth.channels():
        return depth
    copy = _create("Copy")
    for index in range(2):
        copy.setInput(index, depth)
    copy["from0"].setValue(DEPTH_CHANNEL)
    copy["to0"].setValue("rgba.red")
    return copy


def make_nodes(selection: Selection) -> list[Node]:
    """Makes a node for each light, in a chain below the plate."""
    camera = selection.camera
    camera_keys = links.camera_keys(camera)
    selected = nuke.selectedNodes()
    try:
        nodes = [_create(NODE_CLASS) for _ in selection.lights]
    except RuntimeError as error:
        for node in selected:
            node.setSelected(True)
        raise SelectionError(
            f"Nuke has not loaded Tyndall.ofx.bundle; add its folder to OFX_PLUGIN_PATH and restart. ({error})"
        ) from error

    source, depth = selection.plate, _in_red(selection.depth)
    for index, node in enumerate(nodes):
        light = selection.lights[index]
        node.setInput(0, source)
        node.setInput(1, depth)
        node["label"].setValue(light.name())
        node["plate_depth_kind"].setValue(_depth_kind(selection.depth))
        _link(node["plate_format"], ["input0.width", "input0.height"])
        _link_to(node, "camera", links.camera_type(camera), camera, camera_keys)
        _link_to(node, "light", links.light_type(light), light, links.light_keys(light))
        nuke.autoplace(node)
        source = node
    return nodes
