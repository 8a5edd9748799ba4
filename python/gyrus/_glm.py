"""The general linear model."""

from dataclasses import dataclass

import numpy as np
from nibabel.spatialimages import SpatialImage
from numpy.typing import ArrayLike, NDArray

from ._commands import Device, runner


@dataclass(frozen=True)
class GlmFit:
    """Each map has the shape of one subject's data."""

    dof: int
    beta: NDArray[np.float32]
    """A map for each column of the design."""
    gamma: NDArray[np.float32]
    """A map for each row of the contrast."""
    residual_variance: NDArray[np.float32]
    statistic: NDArray[np.float32]
    """t for a contrast of one row, and otherwise F."""
    sig: NDArray[np.float32]
    """-log10 p, two-sided, with the sign of t."""


def glm(data: ArrayLike | SpatialImage, design: ArrayLike, contrast: ArrayLike, *, device: Device = "cpu") -> GlmFit:
    """Fits the design, which has a row for each subject, at every point, and tests the contrast.

    In an array the subjects run along the first axis. In an image they are the frames, as for mri_glmfit.
    """
    values = np.moveaxis(np.asarray(data.dataobj), -1, 0) if isinstance(data, SpatialImage) else data
    values = np.ascontiguousarray(values, dtype=np.float32)
    rows = np.ascontiguousarray(design, dtype=np.float64)
    weights = np.atleast_2d(np.ascontiguousarray(contrast, dtype=np.float64))
    if rows.ndim != 2 or len(rows) != len(values):
        raise ValueError(
            f"the design needs a row for each of the {len(values)} subjects, but has the shape {rows.shape}"
        )
    if weights.shape[1:] != rows.shape[1:]:
        raise ValueError(f"the contrast needs rows of {rows.shape[1]} weights, but has the shape {weights.shape}")
    dof, beta, gamma, *maps = runner(device).glm(values, len(values), rows, weights)
    shape = values.shape[1:]
    return GlmFit(dof, beta.reshape(-1, *shape), gamma.reshape(-1, *shape), *(each.reshape(shape) for each in maps))
