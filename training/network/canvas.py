"""The grids on which examples are drawn. Tensors are indexed [S, A, R], and points are (R, A, S) in mm."""

from dataclasses import dataclass
from functools import cached_property

import torch
import torch.nn.functional as F
from torch import Tensor


def blur(volume: Tensor, sigma: float, axes: tuple[int, ...] = (-1, -2, -3)) -> Tensor:
    """A Gaussian, in voxels. As products with matrices it takes the same short time at any width."""
    for axis in axes:
        places = torch.arange(float(volume.shape[axis]))
        taps = ((places[:, None] - places).square() * (-0.5 / sigma**2)).softmax(1)
        if axis == -1:
            volume = volume @ taps.T
        else:
            volume = (taps @ (volume if axis == -2 else volume.flatten(-2))).view(volume.shape)
    return volume


@dataclass(frozen=True)
class Canvas:
    shape: tuple[int, int, int]
    voxel_mm: float
    centre: tuple[float, float, float] = (0.0, 0.0, 0.0)

    @cached_property
    def points(self) -> Tensor:
        axes = [(torch.arange(size) - (size - 1) / 2) * self.voxel_mm for size in self.shape]
        return torch.stack(torch.meshgrid(*axes, indexing="ij")[::-1], -1) + torch.tensor(self.centre)

    def blur(self, volume: Tensor, sigma_mm: float) -> Tensor:
        return blur(volume.float(), sigma_mm / self.voxel_mm)

    def noise(self, cell_mm: float, channels: int = 1) -> Tensor:
        coarse = torch.randn(1, channels, *[max(2, int(size * self.voxel_mm / cell_mm)) for size in self.shape])
        return F.interpolate(coarse, self.shape, mode="trilinear")[0].squeeze(0)

    def sample(self, volume: Tensor, points: Tensor) -> Tensor:
        """`volume` is [channel, S, A, R]; the channels come last in the result."""
        reach = (torch.tensor(self.shape[::-1]) - 1) * (self.voxel_mm / 2)
        grid = (points - torch.tensor(self.centre)) / reach
        return F.grid_sample(volume[None], grid[None], align_corners=True)[0].movedim(0, -1)


# MNI305 is about a tenth larger than a head, so a voxel is about 1 mm of the scan.
LABELLER_BOX = Canvas((160, 192, 160), 1.1, (0.0, -17.0, 2.0))
# The finder's lies in the scanner, around the head.
FINDER_BOX = Canvas((128, 128, 128), 2.0)
