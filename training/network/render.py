"""Training images: drawn from label maps, or real scans with another contrast; then spoiled as scanners do."""

import numpy as np
import torch
from anatomy import BONE, BRAIN, CANAL, CAVITY, DURA, FLUID, MIRRORED, OTHER_SIDE, TISSUES, Head, TrainingData, among
from bodies import Body, Sculptor
from canvas import Canvas, blur
from illness import Illnesses, Picture
from torch import Tensor

# Typical intensities with white matter at 110; for the tissues of the head, their range.
T1_BRAIN = {2: 109, 3: 72, 4: 28, 5: 36, 7: 106, 8: 79, 10: 99, 11: 83, 12: 95, 13: 106, 14: 34, 15: 32, 16: 106,
            17: 76, 18: 78, FLUID: 30, CANAL: 30, 26: 80, 28: 104, 31: 58, 77: 76, 85: 92}  # fmt: skip
T1_HEAD = {0: (0, 10), DURA: (15, 75), 502: (30, 190), 506: (15, 45), 507: (45, 130), 508: (70, 110), 509: (30, 90),
           511: (30, 200), 512: (50, 100), 514: (25, 95), BONE: (3, 35), 516: (15, 140), 530: (60, 110)}  # fmt: skip
FAINT_EDGED = (2, 41, 10, 49, 13, 52, 28, 60, 16, 7, 46)


class Renderer:
    def __init__(self, canvas: Canvas, data: TrainingData, seed: int) -> None:
        self.canvas, self.random = canvas, np.random.default_rng(seed)
        self.sculptor = Sculptor(canvas, self.random)
        self.illnesses = Illnesses(canvas, self.random, data.lesions)
        self.textures = [self.texture_of(head) for head in data.real]

    def texture_of(self, head: Head) -> Tensor:
        """What a real brain shows beyond one intensity for each structure."""
        assert head.scan is not None
        means = torch.stack([head.scan[head.tissues == k].mean().nan_to_num() for k in range(len(TISSUES))])
        inner = blur(among(head.tissues, BRAIN).float(), 1.5) > 0.97
        rest = (head.scan - blur(means[head.tissues.int()], 0.8)) * inner
        return head.sample(rest, self.canvas.points)[0].clamp(-15, 15)

    def t1_levels(self, is_child: bool) -> tuple[float, float, float]:
        """Of white matter, cortex and fluid. A child's contrast is low."""
        grey = self.random.uniform(76, 95) if is_child else self.random.uniform(56, 90)
        return 108, grey, grey * self.random.uniform(0.2, 0.7 if is_child else 0.6)

    def any_levels(self) -> tuple[float, float, float]:
        uniform = self.random.uniform
        grey = uniform(50, 110)
        return grey * uniform(0.55, 1.5), grey, grey * (uniform(0.1, 1.3) if uniform() < 0.5 else uniform(1, 2.6))

    def drawn(self, tissues: Tensor, white: float, grey: float, fluid: float) -> Tensor:
        uniform, normal, canvas = self.random.uniform, self.random.normal, self.canvas
        means = {
            n: float(np.interp(m, [28, 72, 109], [fluid, grey, white])) + normal(0, 9 if n in (31, 77) else 2.5)
            for n, m in T1_BRAIN.items()
        }
        means |= {n: uniform(*(span if n in (0, BONE) or uniform() < 0.8 else (0, 140))) for n, span in T1_HEAD.items()}
        if uniform() < 0.4:
            means[DURA] = means[FLUID]
        means[CANAL] = means[FLUID]
        image = torch.tensor([means[n] if n in means else means[OTHER_SIDE[n]] for n in TISSUES]).float()[tissues]
        faint = among(tissues, FAINT_EDGED).float()
        sigma = uniform(0.5, 2.7)
        softened = canvas.blur(image * faint, sigma) / (canvas.blur(faint, sigma) + 1e-6)
        image = torch.lerp(image, softened, faint * uniform(0.3, 1))
        brain = among(tissues, BRAIN)
        image = image + (~brain & (tissues > 0)) * (uniform(0, 0.35) * image + 5) * canvas.noise(uniform(2.7, 9))
        image = image + uniform(0, 3) * canvas.noise(9) + uniform(0, 3) * canvas.noise(3.3)
        texture = self.textures[self.random.integers(len(self.textures))]
        texture = texture.roll(self.random.integers(-3, 4, 3).tolist(), (0, 1, 2))
        return canvas.blur(image, uniform(0.5, 1.1)) + uniform(0, 0.8) * texture * brain

    def recoloured(self, scan: Tensor, tissues: Tensor, white: float, grey: float, fluid: float) -> Tensor:
        """Another scanner's contrast: new levels for fluid, grey and deep grey matter, and flatter white matter."""
        uniform, canvas = self.random.uniform, self.canvas
        knots = [0, 18, 62, 88, 108, 128, 255]
        deep = grey + (white - grey) * uniform(0.5, 0.78)
        inner = [0, fluid, grey, deep, white, white + uniform(4, 22), uniform(190, 400)]
        is_t1 = fluid < grey < white
        outer = inner if is_t1 else [0, *np.sort(uniform(3, 110, 2)), *uniform(40, 150, 4)]
        scan = scan * torch.exp((tissues == 0) * uniform(0, 0.3) * canvas.noise(13)) * uniform(0.97, 1.03)

        def mapped(levels: list[float]) -> Tensor:
            return torch.tensor(np.interp(np.arange(256), knots, levels)).float()[scan.round().clamp(0, 255).int()]

        image = mapped(outer)
        if not is_t1:
            image = torch.lerp(image, mapped([fluid, *inner[1:]]), canvas.blur(among(tissues, CAVITY), 0.8) ** 2)
        offsets = self.random.normal(0, uniform(0, 5), len(TISSUES))
        offsets = torch.tensor((offsets + offsets[MIRRORED]) / 2).float()
        brain = among(tissues, BRAIN)
        image = canvas.blur(image + canvas.blur(offsets[tissues], 1.1) * brain, uniform(0.3, 1))
        if uniform() < 0.25:
            image = torch.lerp(image, self.drawn(tissues, white, grey, fluid), brain * uniform(0, 0.7))
        return image

    def picture(self, body: Body, levels: tuple[float, float, float]) -> Picture:
        if body.scan is None:
            image = self.drawn(body.tissues, *levels)
        else:
            image = self.recoloured(body.scan, body.tissues, *levels)
        picture = Picture(image, body.tissues, body.in_mni, *levels)
        self.illnesses.add_some(picture)
        return picture

    def scanned(self, picture: Picture, most_bias: float) -> Tensor:
        """With a bias field, dark patches as at 7 T, thick slices or sharpening, ghosts and noise."""
        uniform, canvas = self.random.uniform, self.canvas
        image = picture.image * torch.exp(uniform(0, most_bias) * canvas.noise(48) + self.random.normal(0, 0.03))
        if uniform() < 0.15:
            place = torch.tensor([uniform(20, 50), uniform(-70, 30), uniform(-50, -20)]).float()
            folded = torch.cat([picture.in_mni[..., :1].abs(), picture.in_mni[..., 1:]], -1)
            away = ((folded - place) / torch.tensor(uniform(16, 34, 3)).float()).square().sum(-1)
            image = image * (1 - uniform(0.2, 0.7) * torch.exp(-away / 2))
        axis = int(self.random.integers(-3, 0))
        if uniform() < 0.15:
            image = blur(image, uniform(0.5, 1.1), (axis,))
        elif uniform() < 0.25:
            image = image + uniform(0.3, 1.2) * (image - blur(image, 0.9))
        if uniform() < 0.15:
            ripples = image - blur(image, 2, (axis,))
            image = image + uniform(0.05, 0.2) * ripples.roll(int(self.random.integers(3, 14)), axis)
        grain = torch.randn(canvas.shape)
        return (image + uniform(0, 6) * (grain if uniform() < 0.5 else 2 * blur(grain, 0.6))).abs()

    def stripped(self, image: Tensor, tissues: Tensor) -> Tensor:
        uniform = self.random.uniform
        near = self.canvas.blur(among(tissues, BRAIN if uniform() < 0.7 else CAVITY), 2.2)
        return image * ((near > uniform(0.02, 0.4)) | among(tissues, BRAIN))
