"""Trains the labelling network or the head finder on a GPU. Needs PyTorch and nibabel.

    python training/network/train.py labeller TRAIN_DATA --weights data/network/labeller.net

It ends with the network's Dice and volume error on heads drawn from the held-out label maps.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from anatomy import TrainingData, read_training_data
from finder import Finder
from labeller import Labeller
from unet import UNet, export, load

TASKS: dict[str, type[Labeller | Finder]] = {"labeller": Labeller, "finder": Finder}


def train(net: UNet, task: Labeller | Finder, seconds: float, rate: float, is_new: bool) -> None:
    cost = torch.compile(task.cost, mode="reduce-overhead")
    optimiser = torch.optim.AdamW(net.parameters(), 0, (0.9, 0.99), weight_decay=0.03, fused=True)
    rendering = torch.cuda.Stream()
    torch.cuda.synchronize()
    start, step, done, total = time.time(), 0, 0.0, torch.zeros(())
    while done < 1:
        step += 1
        optimiser.param_groups[0]["lr"] = rate * min(step / 60, 1, 1.4 * (1 - done))
        # Rendering waits for its stream again and again, so it has its own and overlaps the step before.
        with torch.cuda.stream(rendering):
            example = [part.contiguous() for part in task.next_example(net, done > 0.3 or not is_new)]
        torch.cuda.synchronize()
        for part in example:
            part.record_stream(torch.cuda.current_stream())
        optimiser.zero_grad()
        torch.compiler.cudagraph_mark_step_begin()
        value = cost(net, *example)
        value.backward()
        torch.nn.utils.clip_grad_norm_(net.parameters(), 1)
        optimiser.step()
        done, total = (time.time() - start) / seconds, total + value.detach().clone()
        if step % 500 == 0:
            print(f"step {step}, {time.time() - start:.0f} s, loss {total.item() / 500:.3f}", flush=True)
            total = torch.zeros(())


@torch.no_grad()
def score_on_held_out(net: UNet, kind: type[Labeller | Finder], data: TrainingData) -> None:
    """On the same 30 examples each time."""
    torch.manual_seed(1)
    task, dice, errors = kind(data, 1), [], []
    for head in data.held_out * 10:
        image, target = task.example(head)
        chosen = net.log_shares(image).argmax(1)
        truth = task.shares(target).argmax(1)
        found, wanted, shared = (
            part.bincount(minlength=len(net.labels))[1:] for part in (chosen, truth, truth[chosen == truth])
        )
        dice.append((2 * shared / (found + wanted)).nanmean().item())
        errors.append(100 * (found.sum() / wanted.sum() - 1).item())
    print(f"held out: mean Dice {np.mean(dice):.4f}, worst {min(dice):.4f};", end=" ")
    print(f"error of the whole volume {np.mean(errors):+.2f} +- {np.std(errors):.2f} %", flush=True)


@torch.no_grad()
def probe(net: UNet) -> np.ndarray:
    """The scores at every 997th voxel of a 32 x 48 x 64 pattern."""
    z, y, x = torch.meshgrid(*[torch.arange(size).float() for size in (64, 48, 32)], indexing="ij")
    image = 70 + 40 * torch.sin(0.31 * x + 0.05 * z) * torch.cos(0.23 * y) + 20 * torch.sin(0.17 * z + 0.11 * y)
    torch.backends.cudnn.allow_tf32 = False
    return net(image)[0].flatten(1).T[::997].cpu().numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("network", choices=TASKS)
    parser.add_argument("data", type=Path, help="the folder that data/network/README.md describes")
    parser.add_argument("--weights", type=Path, required=True)
    parser.add_argument("--start", type=Path, help="weights to go on from")
    parser.add_argument("--probe", type=Path, help="PyTorch's output on a pattern, which a test holds the C++ to")
    parser.add_argument("--seconds", type=float, default=510, help="training time, compilation included")
    parser.add_argument("--rate", type=float, default=4e-3, help="the highest learning rate")
    parser.add_argument("--keep", type=float, default=0, help="the share of the first weights in the result")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    torch.set_default_device("cuda")
    torch.backends.cudnn.benchmark = True
    kind, data = TASKS[arguments.network], read_training_data(arguments.data)
    torch.backends.cuda.matmul.allow_tf32 = True
    net = kind.network().to(memory_format=torch.channels_last_3d)  # type: ignore[call-overload]
    if arguments.start:
        load(net, arguments.start.read_bytes())
        score_on_held_out(net, kind, data)
    first = [weights.detach().clone() for weights in net.parameters()]
    torch.manual_seed(arguments.seed)
    train(net, kind(data, arguments.seed), arguments.seconds, arguments.rate, arguments.start is None)
    for weights, before in zip(net.parameters(), first, strict=True):
        weights.data.lerp_(before, arguments.keep)
    arguments.weights.write_bytes(export(net))
    if arguments.probe:
        np.savetxt(arguments.probe, probe(net), "%.4f")
    score_on_held_out(net, kind, data)


if __name__ == "__main__":
    main()
