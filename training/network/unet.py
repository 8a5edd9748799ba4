"""The network, and the file that src/segmentation/network.cpp runs it from (see docs/formats.md)."""

import struct

import numpy as np
import torch
import torch.nn.functional as F
from anatomy import BOX_CENTRE, BOX_SHAPE, BOX_VOXEL_MM, CLASSES, MIRRORED
from torch import Tensor, nn

WIDTHS = (16, 32, 64, 96, 128)
INPUTS = 4  # the image and three coordinates


class Layer(nn.Module):
    """A convolution, instance normalisation and a leaky rectifier."""

    def __init__(self, before: int, after: int, size: int = 3) -> None:
        super().__init__()
        self.convolution = nn.Conv3d(before, after, size, 1 if size == 3 else 2, 1 if size == 3 else 0, bias=False)
        # With one example a step this is instance normalisation, and faster than the module of that name.
        self.normalisation = nn.BatchNorm3d(after, track_running_stats=False)

    def forward(self, x: Tensor) -> Tensor:
        return F.leaky_relu(self.normalisation(self.convolution(x)), 0.01)


class UNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        pairs = list(zip(WIDTHS, WIDTHS[1:], strict=False))
        # Channels come in eights for the tensor cores; the extra inputs are zero and the extra outputs unused.
        self.stem = Layer(8, WIDTHS[0])
        self.down = nn.ModuleList(nn.Sequential(Layer(a, b, 2), Layer(b, b), Layer(b, b)) for a, b in pairs)
        self.lift = nn.ModuleList(nn.ConvTranspose3d(b, a, 2, 2, bias=False) for a, b in pairs[::-1])
        self.up = nn.ModuleList(Layer(a, a) for a, _ in pairs[::-1])
        self.head = nn.Conv3d(WIDTHS[0], 40, 1)

    def forward(self, image: Tensor) -> Tensor:
        axes = [(torch.arange(size, device=image.device) + 0.5) * (2 / size) - 1 for size in image.shape]
        x = torch.stack([image / 50 - 1.3, *torch.meshgrid(*axes, indexing="ij")[::-1]], -1)
        x = self.stem(F.pad(x, (0, 8 - INPUTS))[None].movedim(-1, 1))
        skips = []
        for block in self.down:
            skips.append(x)
            x = block(x)
        for lift, up in zip(self.lift, self.up, strict=True):
            x = up(lift(x) + skips.pop())
        return self.head(x)[:, : len(CLASSES)]


def floats(values: Tensor) -> bytes:
    return values.detach().cpu().numpy().astype(">f4").tobytes()


def packed(weights: Tensor) -> bytes:
    """Rounds a view [out, in, z, y, x] of the weights, in place, to bytes with a scale for each output."""
    scale = weights.abs().amax((1, 2, 3, 4), True) / 127
    whole = (weights / scale).round()
    weights.copy_(whole * scale)
    header = struct.pack(">3i", weights.shape[2], weights.shape[1], weights.shape[0])
    return header + floats(scale) + whole.permute(2, 3, 4, 1, 0).cpu().numpy().astype(np.int8).tobytes()


@torch.no_grad()
def export(net: UNet) -> bytes:
    """Leaves `net` with exactly the weights of the file."""

    def layer(part: nn.Module, inputs: int | None = None) -> bytes:
        assert isinstance(part, Layer)
        norm = part.normalisation
        return packed(part.convolution.weight[:, :inputs]) + floats(norm.weight) + floats(norm.bias)

    count = len(CLASSES)
    assert net.head.bias is not None
    parts = [b"GYRUSNET", struct.pack(">i3i4f", 1, *BOX_SHAPE[::-1], BOX_VOXEL_MM, *BOX_CENTRE)]
    parts += [struct.pack(f">{2 * count + 2}i", count, *CLASSES, *MIRRORED[:count], len(WIDTHS) - 1)]
    parts += [layer(net.stem, INPUTS)] + [layer(part) for block in net.down for part in block.children()]
    for lift, up in zip(net.lift, net.up, strict=True):
        parts += [packed(lift.get_parameter("weight").transpose(0, 1)), layer(up)]
    return b"".join([*parts, packed(net.head.weight[:count]), floats(net.head.bias[:count])])
