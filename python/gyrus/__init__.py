"""FreeSurfer's slow tools, rebuilt for CPUs and GPUs. Every function takes device="cpu" or "cuda"."""

from ._commands import Device, recon_all, run
from ._core import version as __version__
from ._glm import GlmFit, glm
from ._surfaces import (
    curvature,
    flatten,
    inflate,
    register_sphere,
    smooth_values,
    sphere,
    tessellate,
    thickness,
    vertex_areas,
)
from ._volumes import conform, correct_bias, normalize, register, resample, segment, strip_skull

__all__ = [
    "Device",
    "GlmFit",
    "__version__",
    "conform",
    "correct_bias",
    "curvature",
    "flatten",
    "glm",
    "inflate",
    "normalize",
    "recon_all",
    "register",
    "register_sphere",
    "resample",
    "run",
    "segment",
    "smooth_values",
    "sphere",
    "strip_skull",
    "tessellate",
    "thickness",
    "vertex_areas",
]
