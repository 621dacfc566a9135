import os
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from ._table import Array, Document
from .lib import _core
from .parameters import ShotKeys

Device = Literal["auto", "cpu", "cuda"]
Out = TypeVar("Out", bound=Array)
Progress = Callable[[float], object]


class Cancelled(_core.Error):
    """A render's `cancel` was set. Its arrays are part written, and no file is."""


class ShotWarning(UserWarning):
    """What the command line would print as a warning."""


Cancelled.__module__ = ShotWarning.__module__ = "tyndall"


def _listener(progress: Progress | None, cancel: threading.Event | None) -> Progress | None:
    if cancel is None:
        return progress

    def hear(share: float) -> None:
        if progress is not None:
            progress(share)
        if share < 1 and cancel.is_set():
            raise Cancelled("the render was cancelled")

    return hear


class Shot(ShotKeys):
    """A shot file's keys, from a file or from nothing.

    They are attributes, as `shot.medium.extinction` and `shot.lights["key"].fov`, and items under the names that
    `--set` takes, as `shot["light.key.fov"]`. A key that names an image can take an array. Threads can share a shot.
    """

    __slots__ = ("_idle", "_light_only")

    def __init__(self, file: str | os.PathLike[str] | None = None) -> None:
        super().__init__(Document(_core.Shot() if file is None else _core.Shot(file)), "")
        self._idle: list[_core.Renderer] = []
        self._light_only = True  # of the last load, whose images are cached

    def __repr__(self) -> str:
        return "<tyndall.Shot>"

    def __getitem__(self, key: str) -> Any:
        return self._document.get(key)

    def __setitem__(self, key: str, value: object) -> None:
        self._document.set(key, value)

    def value_at(self, key: str, frame: int) -> Any:
        """An animated key's value on one frame. Elsewhere it is read on the first."""
        return self._document.get(key, frame)

    @property
    def frames(self) -> list[int]:
        """Those that the shot lists, or else those that its plate has. A still has none."""
        with self._document.lock:
            return self._document.core.frames()

    def shape(self, frame: int | None = None) -> tuple[int, int]:
        """The height and width of the output, with any overscan."""
        loaded = self._load(self._light_only, frame)
        return loaded.height(), loaded.width()

    @overload
    def render(
        self,
        out: None = None,
        *,
        frame: int | None = None,
        light_only: bool = False,
        layers: Mapping[str, Array] | None = None,
        region: tuple[int, int, int, int] | None = None,
        device: Device = "auto",
        threads: int = 0,
        progress: Progress | None = None,
        cancel: threading.Event | None = None,
    ) -> NDArray[np.float32]: ...

    @overload
    def render(
        self,
        out: Out,
        *,
        frame: int | None = None,
        light_only: bool = False,
        layers: Mapping[str, Array] | None = None,
        region: tuple[int, int, int, int] | None = None,
        device: Device = "auto",
        threads: int = 0,
        progress: Progress | None = None,
        cancel: threading.Event | None = None,
    ) -> Out: ...

    def render(
        self,
        out: Array | None = None,
        *,
        frame: int | None = None,
        light_only: bool = False,
        layers: Mapping[str, Array] | None = None,
        region: tuple[int, int, int, int] | None = None,
        device: Device = "auto",
        threads: int = 0,
        progress: Progress | None = None,
        cancel: threading.Event | None = None,
    ) -> Array:
        """Returns the plate with the light added, as linear RGB of the shape (height, width, 3).

        Args:
            out: The float32 array to fill and return, on the CPU or the GPU. A fourth channel is left as it is.
            frame: By default, the first.
            light_only: The light alone, as `--pass light` gives it.
            layers: Further arrays to fill, by name: light, haze, splash, transmittance, light_depth or group_NAME.
            region: The x, y, width and height of the pixels to write.
            device: Any array on the GPU implies "cuda".
            threads: 0 for one for each core.
            progress: Hears what share is done, from 0 to 1, on this thread. An exception from it stops the render.
            cancel: Once it is set, the render stops and raises Cancelled.
        """
        loaded = self._load(light_only, frame)
        if out is None:
            out = (np.empty if region is None else np.zeros)((loaded.height(), loaded.width(), 3), np.float32)
        hear = _listener(progress, cancel)
        filled = dict(layers or {})
        self._run(lambda one: one.render(loaded, _pass(light_only), out, filled, region, device, threads, hear))
        return out

    def save(
        self,
        *files: str | os.PathLike[str],
        frame: int | None = None,
        light_only: bool = False,
        layers: Sequence[str] = (),
        device: Device = "auto",
        threads: int = 0,
        progress: Progress | None = None,
        cancel: threading.Event | None = None,
    ) -> None:
        """Renders one frame into files, as `tyndall render` does. The frame's number replaces #### in a name.

        `layers` has the names that `--layers` takes. The other arguments are those of `render`.
        """
        loaded = self._load(light_only, frame)
        names = layers.split(",") if isinstance(layers, str) else layers
        self._run(lambda one: one.save(loaded, files, names, device, threads, _listener(progress, cancel)))

    def _load(self, light_only: bool, frame: int | None) -> _core.ShotFrame:
        with self._document.lock:
            loaded = self._document.core.load(_pass(light_only), frame)
            self._light_only = light_only
            return loaded

    def _run(self, render: Callable[[_core.Renderer], list[str]]) -> None:
        """Each thread borrows a renderer, whose working memory then waits for the next."""
        with self._document.lock:
            renderer = self._idle.pop() if self._idle else _core.Renderer()
        try:
            notes = render(renderer)
        finally:
            self._idle.append(renderer)
        for note in notes:
            warnings.warn(note, ShotWarning, stacklevel=3)


def _pass(light_only: bool) -> _core.Pass:
    return _core.Pass.light if light_only else _core.Pass.composite
