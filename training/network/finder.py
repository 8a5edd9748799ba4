"""What the head finder is, and what it learns from: heads of any contrast and pose, at 2 mm."""

import numpy as np
import torch
import torch.nn.functional as F
from anatomy import BRAIN, CAVITY, DURA, FLUID, Head, TrainingData, among
from canvas import FINDER_BOX, LABELLER_BOX, Canvas, blur
from render import Renderer
from torch import Tensor
from unet import UNet

# Finer than the box, so that its voxels mix tissues as a scan's do.
DRAWING = Canvas((192, 192, 192), 4 / 3)


def shrunk(volumes: Tensor) -> Tensor:
    return F.interpolate(blur(volumes, 0.45)[None], FINDER_BOX.shape, mode="trilinear")[0]


def standardised(image: Tensor) -> Tensor:
    """As src/segmentation/head_finder.cpp does it: the 99th percentile at 130, and nothing over 200."""
    sample = image[::3, ::3, ::3].flatten()
    return (image * (130 / sample.topk(len(sample) // 100).values[-1].clamp(min=1e-3))).clamp(0, 200)


class Finder:
    """Real heads have no label for their cavity. They join once the network can mark it, and teach it that the same
    cavity holds when their brain shrinks or their contrast changes."""

    real_share, real_from, uses_of_a_drawing = 0.35, 0.35, 2

    def __init__(self, data: TrainingData, seed: int) -> None:
        self.data, self.renderer = data, Renderer(DRAWING, data, seed)
        self.real: list[Head] = []
        self.waiting: list[tuple[Tensor, Tensor]] = []

    @staticmethod
    def network() -> UNet:
        return UNet((16, 32, 48, 64, 64), FINDER_BOX, [0, FLUID, 1], [0, 1, 2])

    @staticmethod
    @torch.no_grad()
    def with_cavity(net: UNet, head: Head) -> Head:
        assert head.scan is not None
        scale, centre = 1.08, torch.tensor(LABELLER_BOX.centre)
        image = standardised(shrunk(head.sample(head.scan, DRAWING.points * scale + centre))[0])
        scores = net(image)[0] + net(image.flip(-1))[0].flip(-1)
        inside = FINDER_BOX.sample(1 - (scores / 2).softmax(0)[:1], (head.voxels_in_mni() - centre) / scale)[..., 0]
        return head.with_tissue(DURA, (inside > 0.5) & (head.tissues == 0))

    def next_example(self, net: UNet, done: float) -> tuple[Tensor, Tensor]:
        random = self.renderer.random
        if done > self.real_from and not self.real:
            whole = [head for head in self.data.real if head.scan is not None and (head.scan > 0).sum() > 2.5e6]
            self.real = [self.with_cavity(net, head) for head in whole]
        if not self.waiting:
            heads = self.real if self.real and random.random() < self.real_share else self.data.maps
            self.waiting = self.examples(heads[random.integers(len(heads))], self.uses_of_a_drawing)
        return self.waiting.pop()

    def example(self, head: Head) -> tuple[Tensor, Tensor]:
        return self.examples(head, 1)[0]

    def examples(self, head: Head, count: int) -> list[tuple[Tensor, Tensor]]:
        """Images, each with its voxels' shares of background, fluid and brain."""
        renderer, random = self.renderer, self.renderer.random
        points = renderer.sculptor.posed(
            random.normal(0, [0.3, 0.15, 0.15]),
            random.uniform(-0.27, 0.07),
            0.03,
            random.normal([0, 0, 15], [8, 10, 14]),
            1.3,
        )
        is_t1 = random.uniform() < 0.55
        body = renderer.sculptor.body(head, points, 0.5)
        picture = renderer.picture(body, renderer.t1_levels() if is_t1 else renderer.any_levels())
        image = renderer.scanned(picture, 0.1)
        if random.uniform() < 0.15:
            image = renderer.stripped(image, picture.tissues)
        masks = [among(picture.tissues, part).float() for part in (CAVITY, BRAIN)]
        face = (points[..., 1] - random.uniform(0.5, 1.3) * points[..., 2] > random.uniform(70, 110)).float()
        image, cavity, brain, face = shrunk(torch.stack([image, *masks, face]))
        return [self.framed(image, cavity, brain, face, is_t1, use % 2 == 1) for use in range(count)]

    def framed(
        self, image: Tensor, cavity: Tensor, brain: Tensor, face: Tensor, is_t1: bool, mirror: bool
    ) -> tuple[Tensor, Tensor]:
        """As a protocol shows it: with its coil's bias, resolution and field of view, and perhaps without the face."""
        random, uniform = self.renderer.random, self.renderer.random.uniform
        outside = 1 - (4 * blur(cavity, 1.5)).clamp(max=1)
        if not is_t1 and uniform() < 0.4:
            image = image * (1 - (1 - cavity) * uniform(0.4, 0.95))
        if uniform() < (0.1 if is_t1 else 0.4):
            for axis in (-1, -2, -3):
                image = blur(image, uniform(0.3, 1.1), (axis,))
        image = image * torch.exp(uniform(0, 0.3) * FINDER_BOX.noise(70))
        if uniform() < 0.06:
            image = image + (image < 15) * (1 - cavity) * uniform(10, 70) * (1 + 0.3 * torch.randn_like(image))
        if uniform() < 0.3:
            image = image * (1 - face * outside)
        image = image.clamp(min=0) ** np.exp(random.normal(0, 0.12))
        # Most scans hold the whole brain; a slab does not.
        reach = uniform([75, 95, 65], [170, 170, 170]) if uniform() < 0.85 else uniform([65, 85, 30], [130, 130, 80])
        centre = torch.tensor([0, 0, uniform(0, 30)]).float()
        seen = ((FINDER_BOX.points - centre).abs() < torch.tensor(reach).float()).all(-1)
        image, shares = standardised(image * seen), torch.stack([1 - cavity * seen, (cavity - brain) * seen, brain * seen])
        return (image.flip(-1), shares.flip(-1)) if mirror else (image, shares)

    @staticmethod
    def shares(target: Tensor) -> Tensor:
        return target.flatten(1).T
