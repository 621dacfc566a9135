"""An OpenFX host, written from the specification, which loads a bundle as a compositor would.

Images are arrays of rows from the top down, as in a file. A rectangle is OpenFX's: x1, y1, x2, y2, with y up.
"""

import ctypes as c
import math
import os
import platform
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

OK, FAILED, UNKNOWN, MISSING_FEATURE, EXISTS, NO_MEMORY, BAD_INDEX, DEFAULT = 0, 1, 3, 4, 6, 8, 10, 14
P, S, N, D = c.c_void_p, c.c_char_p, c.c_int, c.c_double
ENTRY = c.CFUNCTYPE(N, S, P, P, P)
DEPTHS = {"uint8": "Byte", "uint16": "Short", "float16": "Half", "float32": "Float"}
COMPONENTS = {1: "Alpha", 3: "RGB", 4: "RGBA"}
PARTS = {"Double": 1, "Double2D": 2, "Double3D": 3, "RGB": 3}

objects = {}  # by handle


class Plugin(c.Structure):
    _fields_ = [
        ("api", S),
        ("api_version", N),
        ("identifier", S),
        ("major", c.c_uint),
        ("minor", c.c_uint),
        ("set_host", c.CFUNCTYPE(None, P)),
        ("entry", ENTRY),
    ]


class Properties(dict):
    """Lists of values, by name. It stands for its owner's handle too."""

    def __init__(self, **values):
        super().__init__({k: list(v) if isinstance(v, (list, tuple)) else [v] for k, v in values.items()})
        self.handle = id(self)
        objects[self.handle] = self

    def one(self, name, otherwise=None):
        return self.get(name, [otherwise])[0]


class Parameter(Properties):
    """`value` is as the plug-in reads it, or a function of time."""

    def __init__(self, kind):
        super().__init__()
        self.kind = kind.removeprefix("OfxParamType")
        self.value = None

    def instance(self):
        made = Parameter(self.kind)
        made.update({name: list(values) for name, values in self.items()})
        default = self.get("OfxParamPropDefault", ["" if self.kind == "String" else 0])
        made.value = default[0] if len(default) == 1 else tuple(default)
        return made


@dataclass
class Image:
    """`corner` is its lower left pixel, and `defined` its clip's region of definition, if that is other than it."""

    pixels: np.ndarray
    corner: tuple = (0, 0)
    aspect: float = 1.0
    defined: tuple = None
    top_down: bool = False  # in memory, which makes its row bytes negative
    padding: int = 0  # pixels after each row

    def __post_init__(self):
        pixels = np.atleast_3d(self.pixels)
        height, width, channels = pixels.shape
        self.memory = np.zeros((height, width + self.padding, channels), pixels.dtype)
        self.pixels = (self.memory if self.top_down else self.memory[::-1])[:, :width]
        self.pixels[:] = pixels
        self.bounds = (*self.corner, self.corner[0] + width, self.corner[1] + height)

    def properties(self, address=None):
        return Properties(
            OfxImagePropData=address or self.pixels[-1].ctypes.data,
            OfxImagePropBounds=self.bounds,
            OfxImagePropRowBytes=-self.pixels.strides[0],
            OfxImageEffectPropComponents="OfxImageComponent" + COMPONENTS[self.pixels.shape[2]],
            OfxImageEffectPropPixelDepth="OfxBitDepth" + DEPTHS[self.pixels.dtype.name],
            # As in Nuke, it tells nothing.
            OfxImagePropUniqueIdentifier="ffffffffffffffff",
        )


class RenderError(Exception):
    pass


def store(address, kind, value):
    kind.from_address(address).value = value


class Host:
    """A process has one at a time, as it has one copy of the plug-in."""

    def __init__(self, bundle, threads=None, name="test", without=()):
        self.threads = threads or len(os.sched_getaffinity(0))
        self.pool = ThreadPoolExecutor(16)
        self.local = threading.local()
        self.serial = False
        self.faults, self.messages, self.lines, self.edits = [], [], [], []
        self.images_held = 0
        self.lock = threading.Lock()
        self.strings = {}
        self.callbacks = []
        self.suites = {key: table for key, table in self.make_suites().items() if key[0] not in without}
        self.properties = Properties(OfxPropName=name)
        fetch = c.CFUNCTYPE(P, P, S, N)(self.fetch_suite)
        self.callbacks.append(fetch)
        self.struct = (P * 2)(self.properties.handle, c.cast(fetch, P))

        folder = "Linux-" + platform.machine().replace("x86_64", "x86-64")
        self.binary = Path(bundle) / "Contents" / folder / Path(bundle).stem if Path(bundle).is_dir() else bundle
        self.library = c.CDLL(str(self.binary), os.RTLD_NOW | os.RTLD_LOCAL)
        self.library.OfxGetPlugin.restype = c.POINTER(Plugin)
        count = self.library.OfxGetNumberOfPlugins()
        plugins = [self.library.OfxGetPlugin(i).contents for i in range(count)]
        self.plugins = {plugin.identifier.decode(): plugin for plugin in plugins}
        for plugin in plugins:
            plugin.set_host(c.addressof(self.struct))
            self.load_status = plugin.entry(b"OfxActionLoad", None, None, None)

    def fetch_suite(self, _host, name, version):
        table = self.suites.get((name.decode(), version))
        return table and c.addressof(table)

    def table(self, size, functions):
        """Of `size` functions, given by their places. Calling any other is a fault."""

        def guarded(function):
            def call(*arguments):
                try:
                    return function(*arguments) or OK
                except Exception:
                    self.faults.append(traceback.format_exc())
                    return FAILED

            return call

        entries = [functions.get(i, (lambda: 1 / 0,)) for i in range(size)]
        made = [c.CFUNCTYPE(N, *types)(guarded(function)) for function, *types in entries]
        self.callbacks += made
        return (P * size)(*(c.cast(function, P) for function in made))

    def make_suites(self):
        def setter(kind):
            def put(handle, name, index, value):
                values = objects[handle].setdefault(name.decode(), [])
                assert index <= len(values)
                values[index : index + 1] = [value.decode() if kind is S else value]

            return put, P, S, N, kind

        def getter(kind):
            def get(handle, name, index, out):
                values = objects[handle].get(name.decode())
                if values is None or index >= len(values):
                    return UNKNOWN if values is None else BAD_INDEX
                store(out, kind, self.c_string(values[index]) if kind is S else values[index])

            return get, P, S, N, P

        kinds = [P, S, D, N]
        properties = {i: setter(kind) for i, kind in enumerate(kinds)}
        properties |= {8 + i: getter(kind) for i, kind in enumerate(kinds)}
        own_handle = (lambda handle, out: store(out, P, handle), P, P)
        effects = {
            0: own_handle,
            1: own_handle,
            2: (lambda effect, name, out: self.define(objects[effect].clips, name, Properties(), out), P, S, P),
            3: (lambda effect, *rest: self.find(objects[effect].clips, *rest), P, S, P, P),
            5: (self.fetch_image, P, D, P, P),
            6: (self.release_image, P),
            7: (self.region_of_definition, P, D, P),
            8: (lambda effect: int(objects[effect].abort()), P),
        }
        # Linux passes variadic arguments where it would pass named ones.
        parameters = {
            0: (self.define_parameter, P, S, S, P),
            1: (lambda effect, *rest: self.find(objects[effect].parameters, *rest), P, S, P, P),
            5: (self.value_at, P, D, P, P, P),
            8: (self.set_value, P, D, D, D),
            16: (lambda *_: self.edits.append("begin"), P, S),
            17: (lambda *_: self.edits.append("end"), P),
        }
        threads = {0: (self.run_threads, P, c.c_uint, P), 1: (lambda out: store(out, c.c_uint, self.threads), P)}
        messages = {
            0: (self.post, P, S, S, S, S),
            1: (self.set_error, P, S, S, S, S),
            2: (lambda effect: setattr(objects[effect], "error", None), P),
        }
        return {
            ("OfxPropertySuite", 1): self.table(18, properties),
            ("OfxImageEffectSuite", 1): self.table(13, effects),
            ("OfxParameterSuite", 1): self.table(18, parameters),
            ("OfxMultiThreadSuite", 1): self.table(9, threads),
            ("OfxMessageSuite", 1): self.table(1, messages),
            ("OfxMessageSuite", 2): self.table(3, messages),
            ("OfxDrawSuite", 1): self.table(6, {1: (lambda *_: OK, P, P), 4: (self.draw, P, N, P, N)}),
        }

    def c_string(self, text):
        return self.strings.setdefault(text, text.encode())

    @staticmethod
    def define(named, name, made, out):
        if name.decode() in named:
            return EXISTS
        named[name.decode()] = made
        store(out, P, made.handle)

    def define_parameter(self, effect, kind, name, out):
        return self.define(objects[effect].parameters, name, Parameter(kind.decode()), out)

    @staticmethod
    def find(named, name, out, properties):
        for address in filter(None, [out, properties]):
            store(address, P, named[name.decode()].handle)

    def value_at(self, handle, time, *outs):
        parameter = objects[handle]
        value = parameter.value(time) if callable(parameter.value) else parameter.value
        if parameter.kind == "String":
            store(outs[0], S, self.c_string(value))
        elif parameter.kind in PARTS:
            for i in range(PARTS[parameter.kind]):
                store(outs[i], D, value if parameter.kind == "Double" else value[i])
        else:
            store(outs[0], N, value)

    @staticmethod
    def set_value(handle, *parts):
        objects[handle].value = parts[: PARTS[objects[handle].kind]]

    def region_of_definition(self, clip, _time, out):
        (D * 4).from_address(out)[:] = objects[clip].node.defined(objects[clip].name)

    def fetch_image(self, handle, _time, _region, out):
        clip = objects[handle]
        image = self.local.output if clip.name == "Output" else clip.node.images.get(clip.name)
        if not isinstance(image, Image):
            return image or FAILED
        with self.lock:
            self.images_held += 1
        store(out, P, image.properties(clip.node.address_of(image)).handle)

    def release_image(self, handle):
        del objects[handle]
        with self.lock:
            self.images_held -= 1

    def run_threads(self, function, count, argument):
        assert not getattr(self.local, "spawned", False), "multiThread may not be called recursively"
        work = c.CFUNCTYPE(None, c.c_uint, c.c_uint, P)(function)

        def run(index):
            self.local.spawned = True
            work(index, count, argument)
            self.local.spawned = False

        others = [] if self.serial else [self.pool.submit(run, i) for i in range(1, count)]
        for index in range(count if self.serial else 1):
            run(index)
        for other in others:
            other.result()

    def post(self, _effect, kind, _id, pattern, text):
        self.messages.append((kind.decode(), (pattern % text).decode()))

    @staticmethod
    def set_error(effect, _kind, _id, pattern, text):
        objects[effect].error = (pattern % text).decode()

    def draw(self, _context, primitive, points, count):
        assert primitive == 0
        self.lines = np.array((D * (2 * count)).from_address(points)).reshape(-1, 2, 2)

    def act(self, entry, action, handle, arguments=None, out=None):
        status = entry(action.encode(), *(None if part is None else part.handle for part in (handle, arguments, out)))
        assert not self.faults, self.faults.pop()
        return status

    def describe(self, identifier, context="General"):
        descriptor = Properties()
        descriptor.clips, descriptor.parameters = {}, {}
        entry = self.plugins[identifier].entry
        assert self.act(entry, "OfxActionDescribe", descriptor) == OK
        assert "OfxImageEffectContext" + context in descriptor["OfxImageEffectPropSupportedContexts"]
        arguments = Properties(OfxImageEffectPropContext="OfxImageEffectContext" + context)
        assert self.act(entry, "OfxImageEffectActionDescribeInContext", descriptor, arguments) == OK
        return descriptor


class Node(Properties):
    """An instance. Keywords with a capital are clips, and the rest parameters."""

    def __init__(self, host, effect, project=None, scale=(1.0, 1.0), **settings):
        super().__init__()
        self.host, self.scale, self.error = host, scale, None
        self.entry = host.plugins["tyndall." + effect].entry
        self.descriptor = host.describe("tyndall." + effect)
        self.parameters = {name: each.instance() for name, each in self.descriptor.parameters.items()}
        self.clips = {name: Properties(OfxImageEffectPropFrameRate=24.0) for name in self.descriptor.clips}
        for name, clip in self.clips.items():
            clip.node, clip.name = self, name
        self.images = {}
        self.abort = lambda: False
        self.address_of = lambda image: None  # on a card
        self.render_arguments = {}
        assert self.act("OfxActionCreateInstance") == OK
        self.set(**settings)
        self["OfxImageEffectPropProjectOffset"] = [0.0, 0.0]
        self["OfxImageEffectPropProjectSize"] = list(project or self.defined("Source")[2:])

    def act(self, action, out=None, **arguments):
        status = self.host.act(self.entry, action, self, properties := Properties(**arguments), out)
        del objects[properties.handle]
        return status

    def destroy(self):
        assert self.act("OfxActionDestroyInstance") == OK

    def set(self, **settings):
        for name, value in settings.items():
            if name in self.clips:
                self.connect(name, Image(value) if isinstance(value, np.ndarray) else value)
                continue
            parameter = self.parameters[name]
            if parameter.kind == "Choice" and isinstance(value, str):
                value = parameter["OfxParamPropChoiceOption"].index(value)
            parameter.value = str(value) if isinstance(value, Path) else value
        self.act("OfxActionInstanceChanged", OfxPropTime=0.0)
        return self

    def connect(self, name, image):
        """In place of an image, it takes the status with which fetching it fails."""
        self.images[name] = image
        self.clips[name]["OfxImageClipPropConnected"] = [int(image is not None)]
        self.clips[name]["OfxImagePropPixelAspectRatio"] = [getattr(image, "aspect", 1.0)]

    def defined(self, name):
        image = self.images.get(name)
        if not isinstance(image, Image):
            return (0.0,) * 4
        factors = (image.aspect / self.scale[0], 1 / self.scale[1]) * 2
        return image.defined or tuple(side * factor for side, factor in zip(image.bounds, factors, strict=True))

    def region_of_definition(self, time=0.0):
        out = Properties()
        assert self.act("OfxImageEffectActionGetRegionOfDefinition", out, OfxPropTime=time) == OK
        return tuple(out["OfxImageEffectPropRegionOfDefinition"])

    def frame(self):
        """Its region of definition, in pixels."""
        across = self.scale[0] / self.clips["Source"].one("OfxImagePropPixelAspectRatio", 1.0)
        x1, y1, x2, y2 = np.round(np.multiply(self.region_of_definition(), (across, self.scale[1]) * 2), 6)
        return math.floor(x1), math.floor(y1), math.ceil(x2), math.ceil(y2)

    def render_into(self, output, window=None, time=0.0):
        self.host.local.output = output
        status = self.act(
            "OfxImageEffectActionRender",
            OfxPropTime=float(time),
            OfxImageEffectPropRenderWindow=window or output.bounds,
            OfxImageEffectPropRenderScale=self.scale,
            **self.render_arguments,
        )
        if status != OK:
            raise RenderError(self.error or f"status {status}")
        return output.pixels

    def blank(self, window, channels=4, dtype=np.float32, **layout):
        fill = np.nan if np.issubdtype(dtype, np.floating) else 77
        pixels = np.full((window[3] - window[1], window[2] - window[0], channels), fill, dtype)
        return Image(pixels, window[:2], **layout)

    def render(self, time=0.0, tiles=1, **layout):
        """The whole frame, from `tiles` by `tiles` parts, each in a buffer of its own."""
        rows = [
            [self.render_into(self.blank(window, **layout), time=time) for window in row]
            for row in tiles_of(self.frame(), tiles)
        ]
        return np.concatenate([np.concatenate(row, axis=1) for row in reversed(rows)])

    def interact(self, action, pen=(0.0, 0.0), time=0.0, pixel=1.0):
        version = "V2" if "OfxImageEffectPluginPropOverlayInteractV2" in self.descriptor else "V1"
        entry = ENTRY(self.descriptor.one("OfxImageEffectPluginPropOverlayInteract" + version))
        arguments = Properties(
            OfxPropEffectInstance=self.handle,
            OfxPropTime=time,
            OfxInteractPropPixelScale=(pixel, pixel),
            OfxInteractPropPenPosition=pen,
            **({"OfxInteractPropDrawContext": self.handle} if version == "V2" else {}),
        )
        return self.host.act(entry, "OfxInteractAction" + action, Properties(), arguments)


def tiles_of(window, count):
    xs, ys = (np.linspace(window[i], window[i + 2], count + 1).astype(int).tolist() for i in range(2))
    return [[(xs[i], ys[j], xs[i + 1], ys[j + 1]) for i in range(count)] for j in range(count)]
