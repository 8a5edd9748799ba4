"""What the head finder is, and what it learns from: heads of any contrast and pose, at 2 mm."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
import torch
import torch.nn.functional as F
from anatomy import BRAIN, CAVITY, DURA, FLUID, Head, TrainingData, among
from canvas import FINDER_BOX, LABELLER_BOX, Canvas, blur
from render import Renderer
from torch import Tensor
from unet import UNet, loss_of

# Finer than the box, so that its voxels mix tissues as a scan's do.
DRAWING = Canvas((192, 192, 192), 4 / 3)
Result = TypeVar("Result")


class Drawing(NamedTuple):
    layers: Tensor  # the image, and the shares of the cavity, the brain and the face
    is_t1: bool
    has_skull: bool


def shrunk(volumes: Tensor) -> Tensor:
    return F.interpolate(blur(volumes, 0.45)[None], FINDER_BOX.shape, mode="trilinear")[0]


def standardised(image: Tensor) -> Tensor:
    """As src/segmentation/head_finder.cpp does it: the 99th percentile at 130, and nothing over 200."""
    sample = image[::3, ::3, ::3].flatten()
    return (image * (130 / sample.topk(len(sample) // 100).values[-1].clamp(min=1e-3))).clamp(0, 200)


class Finder:
    """Each step shows one head twice, with brains of two sizes, and the cavity must come out the same. Otherwise the
    network guesses the faint inside of the skull from the brain, and head size would shrink with atrophy.

    Real heads have no label for their cavity. They join once the network can mark it, and teach it that the same
    cavity holds when their brain shrinks or their contrast changes."""

    real_share = 0.45
    # Drawing takes longer than learning, so each drawing is framed several times, among others.
    uses_of_a_drawing, drawings_kept = 6, 40

    def __init__(self, data: TrainingData, seed: int) -> None:
        self.data, self.renderer = data, Renderer(DRAWING, data, seed)
        self.real: list[Head] = []
        self.drawings: deque[list[Drawing]] = deque(maxlen=self.drawings_kept)
        self.steps = 0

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

    def alike(self, *makers: Callable[[], Result]) -> list[Result]:
        """Runs each with the same random numbers."""
        generator = self.renderer.random.bit_generator
        seed, state, results = int(self.renderer.random.integers(2**31)), generator.state, []
        for make in makers:
            generator.state = state
            torch.manual_seed(seed)
            results.append(make())
        return results

    def next_example(self, net: UNet, can_label: bool) -> tuple[Tensor, ...]:
        random = self.renderer.random
        if can_label and not self.real:
            whole = [head for head in self.data.real if head.scan is not None and (head.scan > 0).sum() > 2.5e6]
            self.real = [self.with_cavity(net, head) for head in whole]
        if self.steps % self.uses_of_a_drawing == 0:
            heads = self.real if self.real and random.random() < self.real_share else self.data.maps
            head, less, more = heads[random.integers(len(heads))], random.uniform(0, 0.4) ** 2, random.uniform(0.3, 1)
            self.drawings.append(self.alike(lambda: self.drawing(head, less), lambda: self.drawing(head, more)))
        self.steps += 1
        one, other = self.drawings[random.integers(len(self.drawings))]
        first, second = self.alike(lambda: self.framed(one), lambda: self.framed(other))
        return *first, *second, torch.tensor(one.has_skull * (1.0 if one.is_t1 else 0.25))

    def cost(self, net: UNet, *example: Tensor) -> Tensor:
        logs = [net.log_shares(image) for image in example[0:4:2]]
        truths = [self.shares(target) for target in example[1:4:2]]
        first, second = (
            ((1 - found[:, 0].exp()).sum() + 1e4).log() - ((1 - truth[:, 0]).sum() + 1e4).log()
            for found, truth in zip(logs, truths, strict=True)
        )
        size_errors = 5 * (first - second).abs() + (first + second).abs()
        return (loss_of(logs[0], truths[0]) + loss_of(logs[1], truths[1])) / 2 + example[4] * size_errors

    def example(self, head: Head) -> tuple[Tensor, Tensor]:
        """An image, and its voxels' shares of background, fluid and brain."""
        return self.framed(self.drawing(head, None))

    def drawing(self, head: Head, shrinking: float | None) -> Drawing:
        renderer, random = self.renderer, self.renderer.random
        points = renderer.sculptor.posed(
            random.normal(0, [0.3, 0.15, 0.15]),
            random.uniform(-0.27, 0.07),
            0.03,
            random.normal([0, 0, 15], [8, 10, 14]),
            1.3,
        )
        is_t1, is_child = random.uniform() < 0.65, random.uniform() < 0.15
        body = renderer.sculptor.body(head, points, shrinking, is_child)
        picture = renderer.picture(body, renderer.t1_levels(is_child) if is_t1 else renderer.any_levels())
        image = renderer.scanned(picture, 0.1)
        has_skull = random.uniform() > 0.13
        if not has_skull:
            image = renderer.stripped(image, picture.tissues)
        masks = [among(picture.tissues, part).float() for part in (CAVITY, BRAIN)]
        face = (points[..., 1] - random.uniform(0.5, 1.3) * points[..., 2] > random.uniform(70, 110)).float()
        return Drawing(shrunk(torch.stack([image, *masks, face])), is_t1, has_skull)

    def framed(self, drawing: Drawing) -> tuple[Tensor, Tensor]:
        """As a protocol shows it: with its coil's bias, resolution and field of view, and perhaps without the face."""
        random, uniform = self.renderer.random, self.renderer.random.uniform
        image, cavity, brain, face = drawing.layers.roll(random.integers(-3, 4, 3).tolist(), (1, 2, 3))
        is_t1 = drawing.is_t1
        outside = 1 - (4 * blur(cavity, 1.5)).clamp(max=1)
        if not is_t1 and uniform() < 0.4:
            image = image * (1 - (1 - cavity) * uniform(0.4, 0.95))
        if uniform() < (0.1 if is_t1 else 0.4):
            for axis in (-1, -2, -3):
                image = blur(image, uniform(0.3, 1.1), (axis,))
        image = image * torch.exp(uniform(0, 0.25) * FINDER_BOX.noise(70))
        if uniform() < 0.06:
            image = image + (image < 15) * (1 - cavity) * uniform(10, 70) * (1 + 0.3 * torch.randn_like(image))
        if uniform() < 0.3:
            image = image * (1 - face * outside)
        image = image.clamp(min=0) ** np.exp(random.normal(0, 0.12))
        # Most scans hold the whole brain; a slab does not.
        reach = uniform([75, 95, 65], [170, 170, 170]) if uniform() < 0.85 else uniform([65, 85, 30], [130, 130, 80])
        centre = torch.tensor([0, 0, uniform(0, 30)]).float()
        seen = ((FINDER_BOX.points - centre).abs() < torch.tensor(reach).float()).all(-1)
        image, shares = (
            standardised(image * seen),
            torch.stack([1 - cavity * seen, (cavity - brain) * seen, brain * seen]),
        )
        return (image.flip(-1), shares.flip(-1)) if uniform() < 0.5 else (image, shares)

    @staticmethod
    def shares(target: Tensor) -> Tensor:
        return target.flatten(1).T
