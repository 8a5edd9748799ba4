"""What the labelling network is, and what it learns from."""

import torch
from anatomy import CLASSES, MIRRORED, Head, TrainingData
from canvas import LABELLER_BOX
from render import Renderer
from torch import Tensor
from unet import UNet, loss_of


class Labeller:
    real_share = 0.6

    def __init__(self, data: TrainingData, seed: int) -> None:
        self.data, self.renderer = data, Renderer(LABELLER_BOX, data, seed)
        self.mirrored = torch.tensor(MIRRORED, dtype=torch.int32)

    @staticmethod
    def network() -> UNet:
        return UNet((16, 32, 64, 96, 128), LABELLER_BOX, CLASSES, MIRRORED[: len(CLASSES)])

    def next_example(self, net: UNet, can_label: bool) -> tuple[Tensor, ...]:
        random = self.renderer.random
        heads = self.data.real if random.random() < self.real_share else self.data.maps
        return self.example(heads[random.integers(len(heads))])

    def example(self, head: Head) -> tuple[Tensor, Tensor]:
        """An image, and the index in CLASSES of each voxel."""
        renderer, random = self.renderer, self.renderer.random
        # The box follows the skull, so a brain may fill more or less of it than fsaverage's does.
        points = renderer.sculptor.posed(
            random.normal(0, 0.055, 3),
            random.normal(0, 0.035),
            0.025,
            random.normal(0, 2.5, 3),
            1 if head.scan is None else 1.3,
        )
        is_child = random.uniform() < 0.1
        shrinking = random.uniform() if random.uniform() < 0.2 else None
        picture = renderer.picture(
            renderer.sculptor.body(head, points, shrinking, is_child), renderer.t1_levels(is_child)
        )
        image = renderer.scanned(picture, 0.1).clamp(max=255)
        if random.uniform() < 0.25:
            image = renderer.stripped(image, picture.tissues)
        classes = picture.tissues * (picture.tissues < len(CLASSES))
        if random.uniform() < 0.05:
            seen = (points[..., 2] - random.uniform(-5, 15)).abs() < random.uniform(55, 75)
            image, classes = image * seen, classes * seen
        return (image.flip(-1), self.mirrored[classes].flip(-1)) if random.uniform() < 0.5 else (image, classes)

    def cost(self, net: UNet, *example: Tensor) -> Tensor:
        image, classes = example
        return loss_of(net.log_shares(image), self.shares(classes))

    @staticmethod
    def shares(classes: Tensor) -> Tensor:
        return (classes.reshape(-1, 1) == torch.arange(len(CLASSES), device=classes.device)).float()
