"""Changes of a head's shape: its pose, a brain that has shrunk in its skull, swollen ventricles, a thin skull."""

from dataclasses import dataclass

import numpy as np
import torch
from anatomy import BONE, BRAIN_AND_FLUID, CAVITY, FLUID, TISSUES, VENTRICLES, Head, among
from canvas import LABELLER_BOX, Canvas
from torch import Tensor

FLOW_LATTICE = Canvas((56, 72, 56), 3.0, LABELLER_BOX.centre)
BRAIN_CENTRE = (0.0, -20.0, 10.0)


@dataclass
class Body:
    """A head on a canvas."""

    tissues: Tensor
    scan: Tensor | None
    in_mni: Tensor  # each voxel's place, before the brain was changed


class Sculptor:
    def __init__(self, canvas: Canvas, random: np.random.Generator) -> None:
        self.canvas, self.random = canvas, random
        self.centre = torch.tensor(BRAIN_CENTRE)
        self.flows: dict[int, tuple[Tensor, float]] = {}

    def posed(self, turn: np.ndarray, log_size: float, stretch: float, shift: np.ndarray, bending: float) -> Tensor:
        """The MNI305 place of each voxel. `turn` is a rotation vector."""
        uniform, noise = self.random.uniform, self.canvas.noise
        change = np.cross(turn, np.eye(3)) + self.random.normal(0, stretch, (3, 3)) - log_size * np.eye(3)
        linear = torch.matrix_exp(torch.tensor(change, device="cpu")).float().to(self.centre.device)
        bend = uniform(0, 2.5) * noise(35, 3) + uniform(0, 1.6) * noise(18, 3) + uniform(0, 0.7) * noise(8, 3)
        centred = self.canvas.points - torch.tensor(self.canvas.centre + shift).float()
        turned = (centred[..., None, :] * linear).sum(-1)
        return turned + torch.tensor(LABELLER_BOX.centre) + bending * bend.movedim(0, -1)

    def flow_into_ventricles(self, head: Head) -> tuple[Tensor, float]:
        """Its divergence is about -1 in them, and it dies out towards the skull. Also their volume in ml."""
        if id(head) not in self.flows:
            lattice = FLOW_LATTICE
            fluid, cavity = (
                head.sample(LABELLER_BOX.blur(among(head.tissues, part), 1.5), lattice.points)[0]
                for part in (VENTRICLES, CAVITY)
            )
            potential = torch.stack([0.7 * mm**2 * lattice.blur(fluid, mm) for mm in (2, 4, 8, 16, 32)]).sum(0)
            hold = (2.5 * lattice.blur(cavity, 8) - 1.4).clamp(0, 1)
            flow = torch.stack(torch.gradient(potential, spacing=lattice.voxel_mm)[::-1]) * hold
            self.flows[id(head)] = flow, fluid.sum().item() * lattice.voxel_mm**3 / 1000
        return self.flows[id(head)]

    def swelling(self, head: Head, points: Tensor, added_ml: float) -> Tensor:
        flow, ml = self.flow_into_ventricles(head)
        steps = 12
        source = FLOW_LATTICE.points
        for _ in range(steps):
            source = source + FLOW_LATTICE.sample(flow, source) * (min(added_ml / ml, 7) / steps)
        return FLOW_LATTICE.sample((source - FLOW_LATTICE.points).movedim(-1, 0), points)

    def body(self, head: Head, points: Tensor, shrinking: float | None, is_child: bool) -> Body:
        """`shrinking` runs from 0, for the largest brain that fits, to 1."""
        uniform = self.random.uniform
        tissues = head.tissues_at(points)
        scan = None if head.scan is None else head.sample(head.scan, points)[0]
        body = Body(tissues, scan, points)
        if is_child or uniform() < 0.1:
            self.thin_skull(head, body)
        if is_child:
            self.narrow_sulci(body)
            return body
        inner = points
        if shrinking is not None:
            # The maps are mostly of old people, whose brains have room to grow.
            inner = torch.lerp(
                self.centre, points, float(np.interp(shrinking, [0, 1], [0.965 if scan is None else 1, 1.075]))
            )
        if uniform() < 0.25:
            inner = inner + self.swelling(head, inner, uniform(5, 130))
        if inner is not points:
            self.replace_brain(head, body, inner)
        return body

    def replace_brain(self, head: Head, body: Body, points: Tensor) -> None:
        tissues = head.tissues_at(points)
        room, brain = among(body.tissues, BRAIN_AND_FLUID), among(tissues, BRAIN_AND_FLUID)
        body.tissues = torch.where(room, torch.where(brain, tissues, TISSUES.index(FLUID)), body.tissues)
        if head.scan is not None and body.scan is not None:
            emptied = torch.lerp(body.scan, torch.tensor(self.random.uniform(8, 28)), self.canvas.blur(room, 0.4))
            body.scan = torch.lerp(emptied, head.sample(head.scan, points)[0], self.canvas.blur(brain & room, 0.4))

    def narrow_sulci(self, body: Body) -> None:
        """Lets a map's cortex grow into the fluid, short of the next bank."""
        if body.scan is not None:
            return
        fluid = among(body.tissues, (FLUID,))
        sigma_mm, least = self.random.uniform(1, 2.5), self.random.uniform(0.15, 0.35)
        for grey in (3, 42, 8, 47):
            near = self.canvas.blur(among(body.tissues, (grey,)), sigma_mm)
            body.tissues = body.tissues.masked_fill(fluid & (near > least) & (near < 0.5), TISSUES.index(grey))

    def thin_skull(self, head: Head, body: Body) -> None:
        """Draws the scalp in towards the cavity, as in a child."""
        points = torch.lerp(self.centre, body.in_mni, self.random.uniform(1.01, 1.09))
        inside = among(body.tissues, CAVITY if head.scan is None else BRAIN_AND_FLUID)
        kept = self.canvas.blur(inside, 1) > self.random.uniform(0.1, 0.4)
        outer = head.tissues_at(points)
        outer = outer.masked_fill(among(outer, CAVITY), TISSUES.index(BONE))
        body.tissues = torch.where(kept, body.tissues, outer)
        if head.scan is not None and body.scan is not None:
            body.scan = torch.lerp(head.sample(head.scan, points)[0], body.scan, self.canvas.blur(kept, 0.5))
