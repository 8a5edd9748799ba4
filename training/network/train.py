"""Trains the labelling network on a GPU. Needs PyTorch and nibabel.

    python training/network/train.py TRAIN_DATA --weights data/network/labeller.net --probe tests/data/network_probe.txt

The probe is PyTorch's output on a fixed pattern, which a test holds the C++ network to.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from anatomy import CLASSES, Head, align, read_head
from render import Renderer
from torch import Tensor
from unet import UNet, export

# The three maps with the largest ventricles, kept for testing.
HELD_OUT = ("05", "16", "18")
REAL_SHARE = 0.5


def read_training_data(folder: Path) -> tuple[list[Head], list[Head]]:
    template = read_head(folder / "fsaverage/mri/aseg.mgz")
    maps = [path for path in sorted(folder.glob("labels/*.nii.gz")) if path.name[13:15] not in HELD_OUT]
    real = [read_head(mri / "aseg.mgz", mri / "orig.mgz") for mri in sorted(folder.glob("aomic/*/mri"))]
    return [align(read_head(path), template) for path in maps], [align(head, template) for head in real]


def without_bias(head: Head) -> Head:
    """Flattens the scan's white matter with a cubic polynomial, as the network's inputs have been corrected too."""
    assert head.scan is not None
    axes = torch.meshgrid(*[torch.linspace(-2, 2, size) for size in head.scan.shape], indexing="ij")
    terms = [
        axes[0] ** i * axes[1] ** j * axes[2] ** k for i in range(4) for j in range(4 - i) for k in range(4 - i - j)
    ]
    white = torch.isin(head.tissues, torch.tensor([CLASSES.index(n) for n in (2, 41, 7, 46, 16)])) & (head.scan > 60)
    design = torch.stack([term[white] for term in terms], 1).double()
    weights = torch.linalg.solve(design.T @ design, design.T @ (head.scan[white] / 108).log().double()).float()
    field = torch.stack([weight * term for weight, term in zip(weights, terms, strict=True)]).sum(0)
    return Head(head.tissues, head.scan / field.clamp(-0.3, 0.3).exp(), head.from_mni)


def loss_of(scores: Tensor, classes: Tensor) -> Tensor:
    """Soft Dice plus cross-entropy."""
    logs = scores[0].movedim(0, -1).float().log_softmax(-1).flatten(0, 2)
    truth = (classes.reshape(-1, 1) == torch.arange(len(CLASSES), device=classes.device)).float()
    overlap = (logs.exp() * truth).sum(0) / ((logs.exp() + truth).sum(0) + 1)
    return 1 - 2 * overlap.mean() - (logs * truth).sum(1).mean()


def train(maps: list[Head], real: list[Head], seconds: float) -> UNet:
    net, renderer = UNet().to(memory_format=torch.channels_last_3d), Renderer(0, real)  # type: ignore[call-overload]

    @torch.compile
    def cost(image: Tensor, classes: Tensor) -> Tensor:
        with torch.autocast(image.device.type, torch.bfloat16):
            scores = net(image)
        return loss_of(scores, classes)

    optimiser = torch.optim.AdamW(net.parameters(), 0, (0.9, 0.99), weight_decay=0.03, fused=True)
    rendering = torch.cuda.Stream()
    torch.cuda.synchronize()
    start, step, done = time.time(), 0, 0.0
    while done < 1:
        step += 1
        optimiser.param_groups[0]["lr"] = 4e-3 * min(step / 60, 1, 1.6 * (1 - done))
        heads = real if renderer.random.random() < REAL_SHARE else maps
        # Rendering waits for its stream again and again, so it has its own and overlaps the step before.
        with torch.cuda.stream(rendering):
            example = renderer.example(heads[renderer.random.integers(len(heads))])
        torch.cuda.synchronize()
        for part in example:
            part.record_stream(torch.cuda.current_stream())
        value = cost(*example)
        optimiser.zero_grad()
        value.backward()
        torch.nn.utils.clip_grad_norm_(net.parameters(), 1)
        optimiser.step()
        done = (time.time() - start) / seconds
        if step % 500 == 1:
            print(f"step {step}, {time.time() - start:.0f} s, loss {value.item():.3f}", flush=True)
    return net


@torch.no_grad()
def probe(net: UNet) -> np.ndarray:
    """The scores at every 997th voxel of a 32 x 48 x 64 pattern."""
    z, y, x = torch.meshgrid(*[torch.arange(size).float() for size in (64, 48, 32)], indexing="ij")
    image = 70 + 40 * torch.sin(0.31 * x + 0.05 * z) * torch.cos(0.23 * y) + 20 * torch.sin(0.17 * z + 0.11 * y)
    torch.backends.cudnn.allow_tf32 = False
    return net(image)[0].flatten(1).T[::997].cpu().numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with labels/, aomic/ and fsaverage/")
    parser.add_argument("--weights", type=Path, required=True)
    parser.add_argument("--probe", type=Path, required=True)
    parser.add_argument("--seconds", type=float, default=510, help="training time, compilation included")
    arguments = parser.parse_args()
    torch.set_default_device("cuda")
    torch.backends.cudnn.benchmark = True
    torch.manual_seed(0)
    maps, real = read_training_data(arguments.data)
    net = train(maps, [without_bias(head) for head in real], arguments.seconds)
    arguments.weights.write_bytes(export(net))
    np.savetxt(arguments.probe, probe(net), "%.4f")


if __name__ == "__main__":
    main()
