"""The tissues of a head, and training volumes brought into MNI305 space."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import nibabel as nib
import numpy as np
import torch
import torch.nn.functional as F
from canvas import LABELLER_BOX, blur
from torch import Tensor

LEFT = [2, 3, 4, 5, 7, 8, 10, 11, 12, 13, 17, 18, 26, 28, 31]
RIGHT = [41, 42, 43, 44, 46, 47, 49, 50, 51, 52, 53, 54, 58, 60, 63]
LESION, FLUID, BONE = 77, 24, 515
# Parts of the maps' fluid: the lining of the skull, and what lies below it.
DURA, CANAL = 498, 499
CLASSES = [0, 14, 15, 16, LESION, *LEFT, *RIGHT]
# Drawn in the images but background to the labeller.
SURROUNDINGS = [FLUID, 85, DURA, CANAL, 502, 506, 507, 508, 509, 511, 512, 514, BONE, 516, 530]
TISSUES = CLASSES + SURROUNDINGS
SAME_AS = {25: LESION, 57: LESION, 30: 12, 62: 51, 72: FLUID, 80: LESION, 136: 31, 137: 31, 163: 63, 164: 63}
OTHER_SIDE = dict(zip(LEFT + RIGHT, RIGHT + LEFT, strict=True))
MIRRORED = [TISSUES.index(OTHER_SIDE.get(label, label)) for label in TISSUES]

BRAIN = tuple(CLASSES[1:])
BRAIN_AND_FLUID = (*BRAIN, FLUID, 85)
CAVITY = (*BRAIN_AND_FLUID, DURA)
WHITE, CORTEX, VENTRICLES = (2, 41, LESION), (3, 42), (4, 43, 5, 44, 31, 63)
# The three maps with the largest ventricles, kept for choosing among networks.
HELD_OUT = ("05", "16", "18")


@dataclass
class Head:
    tissues: Tensor  # indices into TISSUES
    scan: Tensor | None  # white matter at 108
    from_mni: Tensor  # 4 x 4, from MNI305 mm to the coordinates of grid_sample

    def sample(self, volume: Tensor, points: Tensor, mode: str = "bilinear") -> Tensor:
        grid = (points[..., None, :] * self.from_mni[:3, :3]).sum(-1) + self.from_mni[:3, 3]
        return F.grid_sample(volume.reshape(1, -1, *volume.shape[-3:]).float(), grid[None], mode, align_corners=True)[0]

    def tissues_at(self, points: Tensor) -> Tensor:
        return self.sample(self.tissues, points, "nearest")[0].int()

    def voxels_in_mni(self) -> Tensor:
        axes = torch.meshgrid(*[torch.linspace(-1, 1, size) for size in self.tissues.shape], indexing="ij")
        to_mni = self.from_mni.inverse()
        return (torch.stack(axes[::-1], -1)[..., None, :] * to_mni[:3, :3]).sum(-1) + to_mni[:3, 3]

    def with_tissue(self, label: int, where: Tensor) -> "Head":
        return replace(self, tissues=self.tissues.masked_fill(where, TISSUES.index(label)))


@cache
def membership(labels: tuple[int, ...]) -> Tensor:
    return torch.tensor([label in labels for label in TISSUES])


def among(tissues: Tensor, labels: tuple[int, ...]) -> Tensor:
    return membership(labels)[tissues.int()]


def read_voxels(path: Path) -> tuple[Tensor, Tensor]:
    image = nib.load(path)
    assert isinstance(image, nib.spatialimages.SpatialImage)
    return torch.tensor(np.asarray(image.dataobj, np.float32).T.copy()), torch.tensor(image.affine).float()


def to_sampling_grid(volume: Tensor) -> Tensor:
    to_grid = torch.diag(torch.tensor([2 / (size - 1) for size in volume.shape[::-1]] + [1]))
    to_grid[:3, 3] = -1
    return to_grid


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
        scan = scan * 108 / scan[among(tissues, (2, 41))].median()
    return Head(tissues.byte(), scan, to_sampling_grid(labels) @ to_scanner.inverse())


def align(head: Head, template: Head) -> Head:
    """Fits an affine map between blurred outlines of the hemispheres, the hindbrain and the deep grey matter."""
    hindbrain = [7, 8, 46, 47, 15, 16]
    deep = [10, 11, 12, 13, 17, 18, 49, 50, 51, 52, 53, 54]
    parts = [[n for n in side if n not in hindbrain] for side in (LEFT, RIGHT)] + [hindbrain, deep]
    ours, theirs = (blur(torch.stack([among(h.tissues, tuple(p)) for p in parts]).float(), 3) for h in (head, template))

    def centre(of: Head, outlines: Tensor) -> Tensor:
        voxel = outlines.sum(0).gt(0.5).nonzero().float().mean(0).flip(0)
        place = 2 * voxel / (torch.tensor(outlines.shape[:0:-1]) - 1) - 1
        return (of.from_mni.inverse() @ F.pad(place, (0, 1), value=1))[:3]

    points, pivot, start = LABELLER_BOX.points[::4, ::4, ::4], centre(template, theirs), centre(head, ours)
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


def without_bias(head: Head) -> Head:
    """Flattens the scan's white matter with a cubic polynomial, as the labeller's inputs have been corrected too."""
    assert head.scan is not None
    axes = torch.meshgrid(*[torch.linspace(-2, 2, size) for size in head.scan.shape], indexing="ij")
    terms = [
        axes[0] ** i * axes[1] ** j * axes[2] ** k for i in range(4) for j in range(4 - i) for k in range(4 - i - j)
    ]
    white = among(head.tissues, (2, 41, 7, 46, 16)) & (head.scan > 60)
    design = torch.stack([term[white] for term in terms], 1).double()
    weights = torch.linalg.solve(design.T @ design, design.T @ (head.scan[white] / 108).log().double()).float()
    field = torch.stack([weight * term for weight, term in zip(weights, terms, strict=True)]).sum(0)
    return replace(head, scan=head.scan / field.clamp(-0.3, 0.3).exp())


def with_fluid_divided(head: Head) -> Head:
    """The cavity ends just under the cerebellum, and its outermost voxel is dura."""
    height = head.voxels_in_mni()[..., 2]
    floor = height[among(head.tissues, (8, 47))].quantile(0.001) - 4
    fluid = among(head.tissues, (FLUID,))
    stray = blur(among(head.tissues, BRAIN).float(), 8) < 0.002
    head = head.with_tissue(CANAL, fluid & ((height < floor) | stray))
    lining = blur((~among(head.tissues, (*CAVITY, CANAL))).float(), 0.7) > 0.1
    return head.with_tissue(DURA, among(head.tissues, (FLUID,)) & lining)


def with_fluid_in_sulci(head: Head) -> Head:
    """FreeSurfer's labels leave the fluid around the brain out."""
    brain = among(head.tissues, BRAIN).float()
    hull = (blur((blur(brain, 2.5) > 0.1).float(), 2.5) > 0.87) | (blur(brain, 0.7) > 0.1)
    return head.with_tissue(FLUID, hull & (head.tissues == 0))


@dataclass
class TrainingData:
    maps: list[Head]
    held_out: list[Head]
    real: list[Head]
    lesions: list[Head]  # `tissues` is a mask


def read_training_data(folder: Path) -> TrainingData:
    template = read_head(folder / "fsaverage/mri/aseg.mgz")
    maps = {
        path.name[13:15]: with_fluid_divided(align(read_head(path), template))
        for path in sorted(folder.glob("labels/*.nii.gz"))
    }
    raw = [read_head(mri / "aseg.mgz", mri / "orig.mgz") for mri in sorted(folder.glob("aomic/*/mri"))]
    normalised = [
        read_head(folder / name / "mri/aseg.mgz", folder / name / "mri" / scan)
        for name, scan in (("ecog", "T1.mgz"), ("subject1", "brain.mgz"))
    ]
    real = [with_fluid_in_sulci(align(head, template)) for head in [*map(without_bias, raw), *normalised]]
    # They lie in MNI152 space, which is near enough.
    masks = [read_voxels(path) for path in sorted(folder.glob("lesions/*/lesions.nii.gz"))]
    return TrainingData(
        [head for name, head in maps.items() if name not in HELD_OUT],
        [head for name, head in maps.items() if name in HELD_OUT],
        real,
        [Head(mask, None, to_sampling_grid(mask) @ to_mni.inverse()) for mask, to_mni in masks],
    )
