"""Training examples: T1-like images drawn from label maps, and real scans with altered shape and contrast."""

import numpy as np
import torch
import torch.nn.functional as F
from anatomy import BOX_CENTRE, BOX_SHAPE, CLASSES, MIRRORED, OTHER_SIDE, TISSUES, Head, among, blur, box_points
from torch import Tensor

# Typical intensities with white matter at 110; for the tissues of the head, their range.
BRAIN = {2: 109, 3: 72, 4: 28, 5: 36, 7: 106, 8: 79, 10: 99, 11: 83, 12: 95, 13: 106, 14: 34, 15: 32, 16: 106, 17: 76,
         18: 78, 24: 30, 26: 80, 28: 104, 31: 58, 77: 76, 85: 92}  # fmt: skip
HEAD = {0: (0, 10), 502: (30, 190), 506: (15, 45), 507: (45, 130), 508: (70, 110), 509: (30, 90), 511: (30, 110),
        512: (50, 100), 514: (25, 95), 515: (3, 35), 516: (15, 140), 530: (60, 110)}  # fmt: skip
FAINT_EDGED = [2, 41, 10, 49, 13, 52, 28, 60, 16, 7, 46]


class Renderer:
    def __init__(self, seed: int, real_heads: list[Head]) -> None:
        self.random = np.random.default_rng(seed)
        self.points = box_points()
        self.mirrored = torch.tensor(MIRRORED)
        self.textures = [self.texture_of(head) for head in real_heads]

    def texture_of(self, head: Head) -> Tensor:
        """What a real brain shows beyond one intensity for each structure."""
        assert head.scan is not None
        tissues = head.tissues.long()
        means = torch.stack([head.scan[tissues == k].mean().nan_to_num() for k in range(len(TISSUES))])
        inner = blur(((tissues > 0) & (tissues < len(CLASSES))).float(), 1.5) > 0.97
        return head.sample((head.scan - blur(means[tissues], 0.8)) * inner, self.points)[0].clamp(-15, 15)

    def noise(self, cell: float, channels: int = 1) -> Tensor:
        coarse = torch.randn(1, channels, *[max(2, int(size / cell)) for size in BOX_SHAPE])
        return F.interpolate(coarse, BOX_SHAPE, mode="trilinear")[0].squeeze(0)

    def warped_points(self, bending: float) -> Tensor:
        uniform, normal = self.random.uniform, self.random.normal
        turn = normal(0, 0.04, (3, 3))
        linear = torch.matrix_exp(torch.tensor(turn - turn.T + normal(0, 0.025, (3, 3)) + normal(0, 0.03) * np.eye(3)))
        bend = (
            uniform(0, 2.5) * self.noise(32, 3)
            + uniform(0, 1.6) * self.noise(16, 3)
            + uniform(0, 0.7) * self.noise(7, 3)
        )
        centre = torch.tensor(BOX_CENTRE)
        turned = ((self.points - centre)[..., None, :] * linear.float()).sum(-1)
        return turned + centre + 2.5 * torch.randn(3) + bending * bend.movedim(0, -1)

    def drawn(self, tissues: Tensor) -> Tensor:
        uniform, normal = self.random.uniform, self.random.normal
        grey, fluid = uniform(0.62, 1.35), uniform(-14, 14)
        means = {n: m + fluid if m < 50 else 110 + (m - 110) * grey for n, m in BRAIN.items()}
        means = {n: m + normal(0, 9 if n in (31, 77) else 3) for n, m in means.items()}
        means |= {n: uniform(*(span if n == 0 or uniform() < 0.8 else (0, 140))) for n, span in HEAD.items()}
        image = torch.tensor([means[n] if n in means else means[OTHER_SIDE[n]] for n in TISSUES]).float()[tissues]
        faint = among(tissues, FAINT_EDGED).float()
        sigma = uniform(0.5, 2.5)
        image = torch.lerp(image, blur(image * faint, sigma) / (blur(faint, sigma) + 1e-6), faint * uniform(0.3, 1))
        outside = (tissues == 0) | (tissues >= len(CLASSES))
        near_bone = blur(among(tissues, [515, 516]).float(), 1) > uniform(0.02, 0.3)
        image = image + (near_bone & among(tissues, [24])) * (uniform(0, 45) + 10 * self.noise(16))  # the dura
        image = image + (outside & (tissues > 0)) * (uniform(0, 0.35) * image + 5) * self.noise(uniform(2.5, 8))
        image = image + uniform(0, 3) * self.noise(8) + uniform(0, 3) * self.noise(3)
        texture = self.textures[self.random.integers(len(self.textures))]
        texture = texture.roll(self.random.integers(-3, 4, 3).tolist(), (0, 1, 2))
        return blur(image, uniform(0.45, 1.0)) + uniform(0, 0.8) * texture * ~outside

    def recoloured(self, scan: Tensor, tissues: Tensor) -> Tensor:
        """Another scanner's contrast: new levels for fluid, grey and deep grey matter, and flatter white matter."""
        uniform = self.random.uniform
        grey = uniform(56, 88)
        deep = grey + (108 - grey) * uniform(0.5, 0.78)
        levels = [0, grey * uniform(0.25, 0.6), grey, deep, 108, 108 + uniform(4, 22), uniform(190, 400)]
        curve = torch.tensor(np.interp(np.arange(256), [0, 18, 62, 88, 108, 128, 255], levels)).float()
        offsets = self.random.normal(0, uniform(0, 5), len(TISSUES))
        offsets = (offsets + offsets[MIRRORED]) / 2
        scan = scan * torch.exp((tissues == 0) * uniform(0, 0.3) * self.noise(12)) * uniform(0.97, 1.03)
        image = curve[scan.round().clamp(0, 255).long()] + blur(torch.tensor(offsets).float()[tissues], 1) * (
            tissues > 0
        )
        return blur(image, uniform(0.3, 0.9))

    def example(self, head: Head, bending: float = 1) -> tuple[Tensor, Tensor]:
        """An image, and the index in CLASSES of each voxel."""
        uniform = self.random.uniform
        points = self.warped_points(bending * (1 if head.scan is None else 1.3))
        tissues = head.sample(head.tissues, points, "nearest")[0].long()
        if head.scan is None:
            image = self.drawn(tissues)
        else:
            scan = head.sample(head.scan, points)[0]
            image = self.recoloured(scan, tissues)
            if uniform() < 0.3:
                image = torch.lerp(image, self.drawn(tissues), (tissues > 0) * uniform(0, 0.7))
        classes = tissues * (tissues < len(CLASSES))
        image = image * torch.exp(uniform(0, 0.09) * self.noise(44) + self.random.normal(0, 0.03))
        grain = torch.randn(BOX_SHAPE)
        image = (image + uniform(0, 6) * (grain if uniform() < 0.5 else 2 * blur(grain, 0.6))).abs().clamp(max=255)
        if uniform() < 0.2:
            image = image * (blur((classes > 0).float(), 2) > uniform(0.02, 0.35))
        return (image.flip(-1), self.mirrored[classes].flip(-1)) if uniform() < 0.5 else (image, classes)
