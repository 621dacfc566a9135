"""What each selected node is."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

Node = Any  # Nuke has no type stubs.

DEPTH_CHANNEL = "depth.Z"


class SelectionError(Exception):
    """The message says what to select or change."""


def _is_a(node: Node, classes: str) -> bool:
    return re.fullmatch(classes, node.Class()) is not None


def _is_depth_pass(image: Node) -> bool:
    file = Path(image["file"].value()).name if "file" in image.knobs() else ""
    return "rgba.green" not in image.channels() or "depth" in (image.name() + file).lower()


def _names(nodes: list[Node]) -> str:
    return ", ".join(sorted(node.name() for node in nodes))


class Selection:
    """One camera and its lights, with any plate, depth pass and meshes. Nodes of no use are passed over."""

    def __init__(self, nodes: list[Node]) -> None:
        nodes = sorted(nodes, key=lambda node: str(node.name()))
        cameras = [node for node in nodes if _is_a(node, r"Camera\d*")]
        self.lights = [node for node in nodes if _is_a(node, r"Light\d*|Spotlight|DirectLight")]
        self.meshes = [node for node in nodes if _is_a(node, r"ReadGeo\d*")]
        if len(cameras) != 1:
            raise SelectionError(f"Select one Camera, not {_names(cameras)}." if cameras else "Select a Camera too.")
        if not self.lights:
            raise SelectionError("Select a Light, Spot, Point or Direct node of the classic 3D system too.")
        self.camera = cameras[0]
        for node in [self.camera, *self.lights]:
            if "world_matrix" not in node.knobs():
                raise SelectionError(f"{node.name()} has no world matrix; use a node of the classic 3D system.")

        images = [
            node
            for node in nodes
            if "world_matrix" not in node.knobs()
            and not _is_a(node, r"ReadGeo\d*|Scene|Viewer|Dot|BackdropNode|StickyNote")
            and node.channels()
        ]
        passes = [image for image in images if len(images) > 1 and _is_depth_pass(image)]
        plates = [image for image in images if image not in passes]
        if len(images) > 1 and (len(plates), len(passes)) != (1, 1):
            raise SelectionError(
                f'Of {_names(images)}, select one plate, and at most one depth pass with "depth" in its name.'
            )
        self.plate = plates[0] if plates else None
        self.depth = passes[0] if passes else None
        if self.depth is None and self.plate is not None and DEPTH_CHANNEL in self.plate.channels():
            self.depth = self.plate
