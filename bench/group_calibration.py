"""Counts false positives of each correction over made-up studies without an effect, through the commands.

    python bench/group_calibration.py [--studies 1000] [--repetitions 99] [--only surface] [--order 4]

A study has 40 subjects of smooth Gaussian noise: on the template's white surface at 2,562 vertices, or in a ball of
2,176 voxels. With `nuisance`, a covariate differs between the groups and acts on the data. `pairs` have a level of
their own and are permuted within. It exits 1 unless every rate at 0.05 lies within 3.2 standard errors of that, and
the false discovery rate, in studies with a true effect in a fifth of the points, stays under 0.05.
"""

import argparse
import os
import tempfile
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from group_study import (
    Array,
    adjacency_of,
    call,
    cluster_rows,
    load_frames,
    load_surface,
    make_coarse_subject,
    save_frames,
    smoothing_matrix,
)
from results import record
from scipy import ndimage

SUBJECTS = 40
METHODS = {
    "mc-z": "mc-z",
    "mc-full": "mc-full",
    "perm": "perm",
    "Freedman-Lane": "perm --freedman-lane",
    "mass": "perm --freedman-lane --cluster-mass",
    "TFCE": "perm --freedman-lane --tfce --tfce-step 0.2",
    "blocks": "perm --freedman-lane --perm-blocks blocks.txt",
}
EVERY_METHOD = [name for name in METHODS if name != "blocks"]
CASES = {
    "surface, two groups": EVERY_METHOD,
    "surface, nuisance": EVERY_METHOD,
    "surface, one sample": ["perm", "Freedman-Lane"],
    "surface, pairs": ["blocks"],
    "volume, two groups": EVERY_METHOD,
    "volume, nuisance": EVERY_METHOD,
}
ROWS = {"mri_glmfit, Monte Carlo": EVERY_METHOD[:2], "mri_glmfit, permutation": list(METHODS)[2:]}


@cache
def smoothing_on(white: Path, steps: int) -> Any:
    return smoothing_matrix(adjacency_of(load_surface(white)[1]), steps)


@dataclass
class Bench:
    white: Path
    repetitions: int = 99
    steps: int = 6
    threshold: float = 2

    def noise(self, case: str, random: np.random.Generator, frames: int = SUBJECTS) -> Array:
        if case.startswith("surface"):
            smoothing = smoothing_on(self.white, self.steps)
            values = (smoothing @ random.standard_normal((smoothing.shape[0], frames))).T
        else:
            wider = ndimage.gaussian_filter(random.standard_normal((frames, 24, 24, 24)), (0, 1.3, 1.3, 1.3))
            values = wider[:, 4:20, 4:20, 4:20]
        return values / values.std()

    def fit(self, folder: Path, case: str, data: Array, design: Array, *more: str) -> None:
        if case.startswith("volume"):
            data = data * (np.square(np.indices(data.shape[1:]) - 7.5).sum(axis=0) < 64)
        else:
            more += ("--surf", "coarse", "lh", "--no-cortex", "--sd", str(self.white.parents[2]))
        save_frames(folder / "y.mgh", data, 2)
        np.savetxt(folder / "X.txt", design)
        np.savetxt(folder / "c.mtx", np.eye(1, design.shape[1]))
        call(folder, "mri_glmfit", *"--y y.mgh --X X.txt --C c.mtx --glmdir . --no-report --threads 1".split(), *more)

    def study(self, case: str, methods: Iterable[str], seed: int) -> list[float]:
        """For each method whether it found a cluster, and last the share of false discoveries."""
        random = np.random.default_rng([seed, *case.encode()])
        data = self.noise(case, random)
        group = np.resize([0.5, -0.5], SUBJECTS)
        columns = [np.ones(SUBJECTS)] if "one sample" in case else [group, np.ones(SUBJECTS)]
        if "nuisance" in case:
            columns.append(1.5e6 + 1e5 * (group + random.standard_normal(SUBJECTS)))
            data += np.multiply.outer(columns[-1] / 1e5, self.noise(case, random, 1)[0])
        if "pairs" in case:
            columns[1:] = np.repeat(np.eye(SUBJECTS // 2), 2, axis=1)
            data += 3 * np.repeat(self.noise(case, random, SUBJECTS // 2), 2, axis=0)
        design = np.column_stack(columns)
        found = []
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            np.savetxt(folder / "blocks.txt", np.arange(SUBJECTS) // 2, "%d")
            self.fit(folder, case, data, design)
            for method in methods:
                kind, *flags = METHODS[method].split()
                flags += f"--glmdir . --overwrite --no-report --no-y --threads 1 --seed {seed}".split()
                call(folder, "mri_glmfit-sim", "--sim", kind, self.repetitions, self.threshold, "null", *flags)
                found.append(float(bool(cluster_rows(folder / "c/null.sig.cluster.summary"))))
            is_true = random.random(data.shape[1:]) < 0.2
            self.fit(folder, case, data + np.multiply.outer(design[:, 0], is_true), design, "--fdr")
            discovered = np.abs(load_frames(folder / "c/sig.fdr.mgh")[0]) >= -np.log10(0.05)
        return [*found, (discovered & ~is_true.ravel()).sum() / max(discovered.sum(), 1)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--repetitions", type=int, default=99, help="with 99 or 199, p can be exactly 0.05")
    parser.add_argument("--threshold", type=float, default=2)
    parser.add_argument("--order", type=int, default=4, help="of the surface's icosphere")
    parser.add_argument("--steps", type=int, default=6, help="of the surface's smoothing")
    parser.add_argument("--only", default="", help="cases with this in their name")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    margin = 3.2 * np.sqrt(0.05 * 0.95 / arguments.studies)
    holds = True
    seen: dict[str, list[float]] = {method: [] for method in METHODS}
    print("| Case |", " | ".join(arguments.methods), "| FDR |\n|---|" + "---:|" * (len(arguments.methods) + 1))
    with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(arguments.jobs) as pool:
        white = make_coarse_subject(Path(name), arguments.order)
        bench = Bench(white, arguments.repetitions, arguments.steps, arguments.threshold)
        for case in (case for case in CASES if arguments.only in case):
            methods = [method for method in CASES[case] if method in arguments.methods]
            *rates, fdr = np.mean(list(pool.map(partial(bench.study, case, methods), range(arguments.studies))), axis=0)
            holds &= fdr <= 0.05 and all(abs(rate - 0.05) <= margin for rate in rates)
            for method, rate in zip(methods, rates, strict=True):
                seen[method].append(rate)
            cells = {method: f"{rate:.3f}" for method, rate in zip(methods, rates, strict=True)}
            print(
                f"| {case} |",
                *(f"{cells.get(method, '')} |" for method in arguments.methods),
                f"{fdr:.3f} |",
                flush=True,
            )
    for row, methods in ROWS.items():
        if all(seen.values()) and arguments.studies >= 1000:
            rates = [rate for method in methods for rate in seen[method]]
            record(row, accuracy=f"Family-wise error {min(rates):.3f} to {max(rates):.3f} at 0.05")
    raise SystemExit(0 if holds else 1)


if __name__ == "__main__":
    main()
