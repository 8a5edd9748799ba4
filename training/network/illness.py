"""What patients' scans show, painted into an image and its tissues."""

from dataclasses import dataclass

import numpy as np
import torch
from anatomy import BRAIN, CAVITY, CORTEX, FLUID, LESION, TISSUES, VENTRICLES, WHITE, Head, among
from canvas import Canvas
from torch import Tensor


@dataclass
class Picture:
    image: Tensor
    tissues: Tensor
    in_mni: Tensor
    white: float
    grey: float
    fluid: float


class Illnesses:
    def __init__(self, canvas: Canvas, random: np.random.Generator, traced_lesions: list[Head]) -> None:
        self.canvas, self.random, self.traced_lesions = canvas, random, traced_lesions

    def add_some(self, picture: Picture) -> None:
        shares = ((self.thin_cortex, 0.15), (self.lesions, 0.35), (self.stroke, 0.07), (self.gadolinium, 0.12))
        for illness, share in shares:
            if self.random.uniform() < share:
                illness(picture)

    def paint(self, picture: Picture, where: Tensor, level: Tensor | float, label: int | None = None) -> None:
        share = self.canvas.blur(where, self.random.uniform(0.45, 0.9))
        picture.image = picture.image + (level - picture.image) * share
        if label is not None:
            picture.tissues = picture.tissues.masked_fill(where, TISSUES.index(label))

    def near(self, picture: Picture, labels: tuple[int, ...], sigma_mm: float) -> Tensor:
        return self.canvas.blur(among(picture.tissues, labels), sigma_mm)

    def thin_cortex(self, picture: Picture) -> None:
        limit = self.random.uniform(0.03, 0.14) * (1 + 0.7 * self.canvas.noise(50))
        cortex = among(picture.tissues, CORTEX)
        outer = self.near(picture, (*WHITE, 17, 53, 18, 54), 1.5) < limit
        lost = cortex & outer & (self.near(picture, (0, FLUID), 1) > 0.02)
        fluid = among(picture.tissues, (FLUID,)) & (self.canvas.blur(lost, 1) > 0.1)
        self.paint(picture, lost | fluid, picture.fluid, FLUID)

    def lesions(self, picture: Picture) -> None:
        """Those of multiple sclerosis, or the confluent ones of old age."""
        uniform, noise = self.random.uniform, self.canvas.noise
        if uniform() < 0.55:
            traced = self.traced_lesions[self.random.integers(len(self.traced_lesions))]
            where = self.canvas.blur(traced.sample(traced.tissues, picture.in_mni)[0], 1) > uniform(0.15, 0.55)
        else:
            closeness = (self.near(picture, (4, 43), uniform(4, 9)) + 1e-6).log()
            ragged = uniform(0.3, 1.2) * noise(uniform(4, 9)) + uniform(0.3, 1.2) * noise(25)
            where = closeness + ragged + 0.04 * (picture.in_mni[..., 2].clamp(max=15) - 15) > uniform(-5.5, -2)
        apart = self.near(picture, (*CORTEX, 17, 53, 12, 51), uniform(0.8, 2)) < 0.04 * (2 * noise(12)).exp().clamp(
            max=4
        )
        where = where & among(picture.tissues, WHITE) & apart
        # 1 is as dark as cortex. Old lesions are darker still in their middle.
        core = (2 * self.canvas.blur(where, 1.5) - 1).clamp(min=0)
        depth = uniform(0.45, 1.15) + uniform(0, 0.25) * noise(7) + uniform(0, 0.9) * core * (0.7 + noise(10))
        level = picture.white + (picture.grey - picture.white) * depth.clamp(min=0.3)
        self.paint(picture, where, level.clamp(min=min(picture.fluid, picture.white)), LESION)

    def stroke(self, picture: Picture) -> None:
        uniform = self.random.uniform
        centre = [self.random.choice([-1, 1]) * uniform(25, 58), uniform(-80, 40), uniform(-15, 55)]
        depth = (
            uniform(8, 30) - (picture.in_mni - torch.tensor(centre).float()).norm(dim=-1) + 4 * self.canvas.noise(14)
        )
        scar = (depth > -uniform(0, 6)) & among(picture.tissues, WHITE)
        self.paint(picture, scar, picture.grey + 6 * self.canvas.noise(5), LESION)
        lost = (depth > 0) & among(picture.tissues, (*BRAIN, FLUID)) & ~among(picture.tissues, VENTRICLES)
        self.paint(picture, lost, picture.fluid + uniform(0, 12) + uniform(0, 6) * self.canvas.noise(4), FLUID)

    def gadolinium(self, picture: Picture) -> None:
        uniform, noise = self.random.uniform, self.canvas.noise
        free = ~among(picture.tissues, BRAIN)
        inside = self.near(picture, CAVITY, 1.5)
        middle = uniform(0.3, 0.7)
        falx = self.near(picture, (3,), 1.5) * self.near(picture, (42,), 1.5)
        tentorium = self.near(picture, CORTEX, 1.5) * self.near(picture, (8, 47), 1.5)
        folds = (falx + tentorium > uniform(0.01, 0.06)) & (noise(40) > -0.6)
        dura = ((inside - middle).abs() < uniform(0.1, 0.25)) | folds
        self.paint(picture, free & dura, picture.white * (uniform(0.8, 1.4) + 0.15 * noise(20)))
        sheets = (noise(9).abs() < uniform(0.03, 0.12)) & (inside > 0.6)
        sinus = (picture.in_mni[..., 0].abs() < uniform(2, 6)) & (inside > 0.2) & (inside < 0.97)
        vessels = free & (sheets | sinus) | among(picture.tissues, (31, 63))
        self.paint(picture, vessels, picture.white * uniform(1.2, 2))
