"""Volumetric light for rendered pictures.

>>> shot = tyndall.Shot("examples/nave/shot.toml")
>>> shot.medium.extinction = 0.04
>>> pixels = shot.render()
"""

from . import parameters
from ._shot import Cancelled, Shot, ShotWarning
from .lib._core import Error, GpuError, ParameterError, set_threads
from .lib._core import version as __version__

__all__ = [
    "Cancelled",
    "Error",
    "GpuError",
    "ParameterError",
    "Shot",
    "ShotWarning",
    "__version__",
    "parameters",
    "set_threads",
]
