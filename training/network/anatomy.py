"""The labels, the network's box in MNI305 space, and training volumes brought into that space."""

from dataclasses import dataclass
from pathlib import Path

import nibabel as nib
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

LEFT = [2, 3, 4, 5, 7, 8, 10, 11, 12, 13, 17, 18, 26, 28, 31]
RIGHT = [41, 42, 43, 44, 46, 47, 49, 50, 51, 52, 53, 54, 58, 60, 63]
CLASSES = [0, 14, 15, 16, 77, *LEFT, *RIGHT]
# Drawn in the images but background to the network: fluid around the brain, and the tissues of the head.
SURROUNDINGS = [24, 85, 502, 506, 507, 508, 509, 511, 512, 514, 515, 516, 530]
TISSUES = CLASSES + SURROUNDINGS
SAME_AS = {25: 77, 57: 77, 30: 12, 62: 51, 72: 24, 80: 77, 136: 31, 137: 31, 163: 63, 164: 63}
OTHER_SIDE = dict(zip(LEFT + RIGHT, RIGHT + LEFT, strict=True))
MIRRORED = [TISSUES.index(OTHER_SIDE.get(label, label)) for label in TISSUES]

# Tensors are indexed [S, A, R]. MNI305 is about a tenth larger than a head, so a voxel is about 1 mm of the scan.
BOX_SHAPE = (160, 192, 160)
BOX_VOXEL_MM = 1.1
BOX_CENTRE = (0.0, -17.0, 2.0)


@dataclass
class Head:
    tissues: Tensor  # indices into TISSUES
    scan: Tensor | None  # white matter at 110
    from_mni: Tensor  # 4 x 4, from MNI305 mm to the coordinates of grid_sample

    def sample(self, volume: Tensor, points: Tensor, mode: str = "bilinear") -> Tensor:
        grid = (points[..., None, :] * self.from_mni[:3, :3]).sum(-1) + self.from_mni[:3, 3]
        return F.grid_sample(volume.reshape(1, -1, *volume.shape[-3:]).float(), grid[None], mode, align_corners=True)[0]


def box_points(step: int = 1) -> Tensor:
    """The MNI305 position of every step-th voxel of the box."""
    axes = [(torch.arange(0, size, step) - (size - 1) / 2) * BOX_VOXEL_MM for size in BOX_SHAPE]
    return torch.stack(torch.meshgrid(*axes, indexing="ij")[::-1], -1) + torch.tensor(BOX_CENTRE)


def blur(volume: Tensor, sigma: float) -> Tensor:
    reach = int(2.5 * sigma + 0.5)
    taps = np.exp(-0.5 * (np.arange(reach + 1) / sigma) ** 2)
    taps /= 2 * taps.sum() - 1
    for axis in (-1, -2, -3):
        total = volume * taps[0]
        for k in range(1, reach + 1):
            total.add_(volume.roll(k, axis) + volume.roll(-k, axis), alpha=taps[k])
        volume = total
    return volume


def among(tissues: Tensor, labels: list[int]) -> Tensor:
    return torch.tensor([label in labels for label in TISSUES])[tissues.long()]


def read_voxels(path: Path) -> tuple[Tensor, Tensor]:
    image = nib.load(path)
    assert isinstance(image, nib.spatialimages.SpatialImage)
    return torch.tensor(np.asarray(image.dataobj, np.float32).T.copy()), torch.tensor(image.affine).float()


def read_head(labels_path: Path, scan_path: Path | None = None) -> Head:
    """As it lies in the scanner; `align` brings it to MNI305."""
    labels, to_scanner = read_voxels(labels_path)
    table = torch.tensor([TISSUES.index(n) if n in TISSUES else 0 for n in (SAME_AS.get(k, k) for k in range(600))])
    tissues = table[labels.long()]
    # The corpus callosum is white matter of the nearer side; mri_cc finds it later.
    sides = blur((labels == 2).float() - (labels == 41).float(), 3)
    callosum = (labels >= 251) & (labels <= 255)
    tissues = torch.where(callosum, torch.where(sides > 0, TISSUES.index(2), TISSUES.index(41)), tissues)
    scan = read_voxels(scan_path)[0] if scan_path else None
    if scan is not None:
        scan = scan * 108 / scan[among(tissues, [2, 41])].median()
    to_grid = torch.diag(torch.tensor([2 / (size - 1) for size in labels.shape[::-1]] + [1]))
    to_grid[:3, 3] = -1
    return Head(tissues.byte(), scan, to_grid @ to_scanner.inverse())


def align(head: Head, template: Head) -> Head:
    """Fits an affine map between blurred outlines of the hemispheres, the hindbrain and the deep grey matter."""
    hindbrain = [7, 8, 46, 47, 15, 16]
    deep = [10, 11, 12, 13, 17, 18, 49, 50, 51, 52, 53, 54]
    parts = [[n for n in side if n not in hindbrain] for side in (LEFT, RIGHT)] + [hindbrain, deep]
    ours, theirs = (blur(torch.stack([among(h.tissues, p) for p in parts]).float(), 3) for h in (head, template))

    def centre(of: Head, outlines: Tensor) -> Tensor:
        voxel = outlines.sum(0).gt(0.5).nonzero().float().mean(0).flip(0)
        place = 2 * voxel / (torch.tensor(outlines.shape[:0:-1]) - 1) - 1
        return (of.from_mni.inverse() @ F.pad(place, (0, 1), value=1))[:3]

    points, pivot, start = box_points(4), centre(template, theirs), centre(head, ours)
    wanted = template.sample(theirs, points)
    change = torch.zeros(3, 4, requires_grad=True)

    def moved() -> Head:
        linear = torch.eye(3) + change[:, :3] / 60
        rows = torch.cat([linear, (start + change[:, 3] - linear @ pivot)[:, None]], 1)
        return Head(head.tissues, head.scan, head.from_mni @ torch.cat([rows, torch.eye(4)[3:]]))

    optimiser = torch.optim.Adam([change], 1.0)
    for rate in np.geomspace(1, 0.1, 80):
        optimiser.param_groups[0]["lr"] = rate
        optimiser.zero_grad()
        (moved().sample(ours, points) - wanted).square().mean().backward()
        optimiser.step()
    change = change.detach()
    return moved()
