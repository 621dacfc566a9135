"""Stands in for Nuke's module: the calls that the script makes, as Foundry's reference describes them.

An OpenFX node has the knobs of the real plug-in, and renders through the test host.
"""

import math
import re
from types import SimpleNamespace

import ofx_host

IDENTITY = [float(i % 5 == 0) for i in range(16)]
CHANNELS = {"u": 0, "v": 1, "r": 0, "g": 1, "b": 2}
FUNCTIONS = {"tan": math.tan, "radians": math.radians, "clamp": lambda x, low, high: min(max(x, low), high)}

state = SimpleNamespace()


def reset(host):
    state.__dict__.update(host=host, nodes=[], messages=[], commands={}, answers=[], frames=(1, 3), project="")


class Knob:
    """Its value may be a function of the frame. An enumeration's is an index."""

    def __init__(self, value, choices=None):
        self.held, self.choices, self.expressions = value, choices, {}
        self.single = isinstance(value, (list, tuple)) and len(set(value)) == 1

    def value(self):
        return self.choices[self.held] if self.choices else self.held

    def evaluate(self):
        return self.held

    def setValue(self, value):
        self.held = self.choices.index(value) if self.choices else value

    def setSingleValue(self, single):
        self.single = single

    def setExpression(self, expression, channel=-1):
        assert 0 <= channel < (len(self.held) if isinstance(self.held, (list, tuple)) else 1)
        self.expressions[0 if self.single else channel] = expression

    def getValueAt(self, frame):
        value = self.held(frame) if callable(self.held) else self.held
        return value if isinstance(value, (list, tuple)) else float(value)


class Node:
    def __init__(self, node_class, name, channels=(), **knobs):
        self._class, self._name, self._channels = node_class, name, list(channels)
        self._knobs = {key: value if isinstance(value, Knob) else Knob(value) for key, value in knobs.items()}
        self._knobs["label"] = Knob("")
        self._inputs, self.selected = {}, True
        state.nodes.append(self)

    def __getitem__(self, name):
        if name not in self._knobs:
            raise NameError(f"knob {name} does not exist")
        return self._knobs[name]

    def Class(self):
        return self._class

    def name(self):
        return self._name

    def knobs(self):
        return dict(self._knobs)

    def channels(self):
        return self._channels

    def input(self, index):
        return self._inputs.get(index)

    def setInput(self, index, node):
        self._inputs[index] = node

    def setSelected(self, selected):
        self.selected = selected


def evaluate(expression, frame, size):
    def look_up(match):
        name, knob, channel = match.groups()
        if name == "input0":
            return repr(size[["width", "height"].index(knob)])
        value = next(node for node in state.nodes if node.name() == name)[knob].getValueAt(frame)
        return repr(value[int(CHANNELS.get(channel, channel))] if isinstance(value, (list, tuple)) else value)

    return eval(re.sub(r"\b([A-Za-z]\w*)\.(\w+)(?:\.(\w+))?", look_up, expression), dict(FUNCTIONS))


def render(node, frame):
    """The RGBA of an image node."""
    if node.Class() == "Copy":
        assert (node["from0"].value(), node["to0"].value()) == ("depth.Z", "rgba.red")
        pixels = node.input(0).pixels.copy()
        pixels[..., 0] = node.input(1).depth
        return pixels
    if not node.Class().startswith("OFX"):
        return node.pixels
    clips = {name: render(node.input(i), frame) for i, name in enumerate(["Source", "Depth"]) if node.input(i)}
    effect = ofx_host.Node(state.host, "light", project=(1.0, 1.0), **clips)
    for name, parameter in effect.parameters.items():
        knob = node[name]
        parts = list(knob.held) if isinstance(knob.held, tuple) else [knob.held]
        for channel, expression in knob.expressions.items():
            parts[channel] = evaluate(expression, frame, clips["Source"].shape[1::-1])
        parameter.value = parts[0] if len(parts) == 1 else parts[:1] * len(parts) if knob.single else parts
    return effect.render(time=frame)


def createNode(node_class, knobs="", inpanel=True):
    inputs = dict(enumerate(selectedNodes()))
    if node_class == "Copy":
        node = Node(node_class, "Copy1", from0="rgba.alpha", to0="rgba.alpha")
    else:
        plugins = state.host.plugins if state.host else {}
        identifier = {f"OFX{name}_v{plugin.major}": name for name, plugin in plugins.items()}.get(node_class)
        if identifier is None:
            raise RuntimeError(f"{node_class}: Unknown command")
        parameters = state.host.describe(identifier).parameters.items()
        made = {name: Knob(each.instance().value, each.get("OfxParamPropChoiceOption")) for name, each in parameters}
        node = Node(node_class, f"TyndallLight{len(state.nodes)}", **made)
    node._inputs = inputs
    return node


def selectedNodes():
    return [node for node in reversed(state.nodes) if node.selected]


def autoplace(_node):
    pass


def filename(node):
    return node["file"].value() or None


def message(text):
    state.messages.append(text)


def ask(_prompt):
    return state.answers.pop(0)


def getFilename(message, pattern=None, default=None, favorites=None, type=None, multiple=False):
    return state.answers.pop(0)


class Root:
    def __getitem__(self, name):
        return {"project_directory": Knob(state.project)}[name]

    def firstFrame(self):
        return state.frames[0]

    def lastFrame(self):
        return state.frames[1]

    def fps(self):
        return 24.0

    def format(self):
        return SimpleNamespace(width=lambda: 48, height=lambda: 64, pixelAspect=lambda: 2.0)


def root():
    return Root()


def menu(name):
    assert name == "Nodes"
    return SimpleNamespace(addMenu=lambda _name: SimpleNamespace(addCommand=state.commands.__setitem__))
