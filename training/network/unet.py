"""The network, and the file that src/segmentation/network.cpp runs it from (see docs/formats.md)."""

import io
import struct

import numpy as np
import torch
import torch.nn.functional as F
from canvas import Canvas
from torch import Tensor, nn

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
    def __init__(self, widths: tuple[int, ...], box: Canvas, labels: list[int], mirrored: list[int]) -> None:
        super().__init__()
        self.box, self.labels, self.mirrored = box, labels, mirrored
        pairs = list(zip(widths, widths[1:], strict=False))
        # Channels come in eights for the tensor cores; the extra inputs are zero and the extra outputs unused.
        self.stem = Layer(8, widths[0])
        self.down = nn.ModuleList(nn.Sequential(Layer(a, b, 2), Layer(b, b), Layer(b, b)) for a, b in pairs)
        self.lift = nn.ModuleList(nn.ConvTranspose3d(b, a, 2, 2, bias=False) for a, b in pairs[::-1])
        self.up = nn.ModuleList(Layer(a, a) for a, _ in pairs[::-1])
        self.head = nn.Conv3d(widths[0], -(-len(labels) // 8) * 8, 1)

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
        return self.head(x)[:, : len(self.labels)]

    def log_shares(self, image: Tensor) -> Tensor:
        """[voxel, class], worked out in half precision."""
        with torch.autocast(image.device.type, torch.bfloat16):
            scores = self(image)
        return scores[0].movedim(0, -1).float().log_softmax(-1).flatten(0, 2)


def loss_of(logs: Tensor, truth: Tensor) -> Tensor:
    """Soft Dice plus cross-entropy."""
    overlap = (logs.exp() * truth).sum(0) / ((logs.exp() + truth).sum(0) + 1)
    return 1 - 2 * overlap.mean() - 2 * (logs * truth).sum(1).mean()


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

    count, box = len(net.labels), net.box
    assert net.head.bias is not None
    parts = [b"GYRUSNET", struct.pack(">i3i4f", 1, *box.shape[::-1], box.voxel_mm, *box.centre)]
    parts += [struct.pack(f">{2 * count + 2}i", count, *net.labels, *net.mirrored, len(net.lift))]
    parts += [layer(net.stem, INPUTS)] + [layer(part) for block in net.down for part in block.children()]
    for lift, up in zip(net.lift, net.up, strict=True):
        parts += [packed(lift.get_parameter("weight").transpose(0, 1)), layer(up)]
    return b"".join([*parts, packed(net.head.weight[:count]), floats(net.head.bias[:count])])


@torch.no_grad()
def load(net: UNet, data: bytes) -> None:
    """The reverse of `export`, for a network of the same shape."""
    count = len(net.labels)
    stream = io.BytesIO(data[8 + 4 * (8 + 2 * count + 2) :])

    def take(kind: str, number: int) -> Tensor:
        return torch.tensor(np.frombuffer(stream.read(np.dtype(kind).itemsize * number), kind).astype(np.float32))

    def weights(target: Tensor) -> None:
        size, inputs, outputs = struct.unpack(">3i", stream.read(12))
        scale = take(">f4", outputs)
        whole = take("i1", size**3 * inputs * outputs).reshape(size, size, size, inputs, outputs)
        target[:outputs, :inputs] = (whole * scale).permute(4, 3, 0, 1, 2)

    def layer(part: nn.Module) -> None:
        assert isinstance(part, Layer)
        weights(part.convolution.weight)
        for values in (part.normalisation.weight, part.normalisation.bias):
            values.copy_(take(">f4", len(values)))

    for part in [net.stem, *(part for block in net.down for part in block.children())]:
        layer(part)
    for lift, up in zip(net.lift, net.up, strict=True):
        weights(lift.get_parameter("weight").transpose(0, 1))
        layer(up)
    weights(net.head.weight)
    net.get_parameter("head.bias")[:count] = take(">f4", count)
