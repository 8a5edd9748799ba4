"""Times the group statistics, start to exit, on fsaverage's 163,842 vertices with 4 regressors and a FWHM of 10 mm.

    python bench/group_speed.py [--gpu] [--cpu] [--only perm mc-z] [--subjects 100] [--repetitions 10000] [--peers]

--peers also times nilearn's permuted_ols beside perm, and MNE's cluster test beside one-sample, on the same data and
with as many permutations. Run it on one core, as with `taskset -c 0`: it compares CPU seconds, which other load hardly
changes. The peers' leave out start-up and reading, and nilearn's leave out clusters.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np
from group_study import TEMPLATE, adjacency_of, call, load_frames, load_surface, save_descriptor, save_frames
from results import record
from scipy import stats
from timing import ours, timed

FIT = "mri_glmfit --y y.mgh --surf fsaverage lh --no-cortex --sd . "
CORRECT = "mri_glmfit-sim --overwrite --glmdir "
LINES = {
    "fit": FIT + "--fsgd study.fsgd doss --C difference.mtx --glmdir groups",
    "mc-z": CORRECT + "groups --sim mc-z {} 3 mc-z --fwhm-override 10",
    "perm": CORRECT + "groups --perm {} 3 abs",
    "one-sample": CORRECT + "mean --perm {} 3 abs",
    "TFCE": CORRECT + "groups --perm {} 3 abs --freedman-lane --tfce",
    "mc-full": CORRECT + "groups --sim mc-full {} 3 mc-full --fwhm-override 10",
}
ROWS = {"mc-z": "mri_glmfit, Monte Carlo", "perm": "mri_glmfit, permutation"}


def make_study(folder: Path, subjects: int, gpu: bool) -> None:
    random = np.random.default_rng(0)
    save_frames(folder / "y.mgh", random.standard_normal((min(subjects, 100), 163842), np.float32))
    smooth = "--s fsaverage --hemi lh --sval y.mgh --tval y.mgh --fwhm 10".split()
    call(folder, "mri_surf2surf" + "_cuda" * gpu, *smooth)
    if subjects > 100:
        # Mixtures of those hundred cost as much to test, and far less to make.
        save_frames(
            folder / "y.mgh", random.standard_normal((subjects, 100), np.float32) @ load_frames(folder / "y.mgh")
        )
    variables = {"age": random.uniform(20, 80, subjects), "icv": random.normal(1.5e6, 1.5e5, subjects)}
    save_descriptor(folder / "study.fsgd", np.resize(["patients", "controls"], subjects), variables)
    (folder / "difference.mtx").write_text("1 -1 0 0\n")


def seconds_of(folder: Path, line: str, gpu: bool, runs: int) -> float:
    """The median; a run of over 20 s is not repeated."""
    walls = [timed(ours(line, gpu), folder).wall]
    walls += [timed(ours(line, gpu), folder).wall for _ in range(runs - 1) if walls[0] < 20]
    return statistics.median(walls)


def peers(folder: Path, repetitions: int) -> dict[str, tuple[str, Callable[[], object]]]:
    """For two of our runs, the peer's name and its call."""
    import mne
    from nilearn.mass_univariate import permuted_ols

    data = load_frames(folder / "y.mgh")
    design = np.loadtxt(folder / "groups/Xg.dat")
    adjacency = adjacency_of(load_surface(TEMPLATE / "surf/lh.white")[1]).tocoo()
    threshold = stats.t.isf(0.001 / 2, len(data) - 1)
    return {
        "perm": (
            "nilearn",
            lambda: permuted_ols(design[:, :1], data, design[:, 2:], n_perm=repetitions, random_state=0),
        ),
        "one-sample": (
            "MNE",
            lambda: mne.stats.permutation_cluster_1samp_test(
                data, threshold, repetitions, adjacency=adjacency, buffer_size=None, verbose=False
            ),
        ),
    }


def compare_with_peers(folder: Path, repetitions: int, methods: list[str]) -> None:
    for method, (peer, action) in peers(folder, repetitions).items():
        if method not in methods:
            continue
        own = timed(ours(LINES[method].format(repetitions)), folder).cpu
        start = time.process_time()
        action()
        theirs = time.process_time() - start
        print(f"{method}: {own:.2f} CPU seconds. {peer}: {theirs:.1f}, or {theirs / own:.1f} times that.", flush=True)
        if method in ROWS:
            record(ROWS[method], peer=f"{peer}, {repetitions:,} permutations", peer_ratio=theirs / own)


@contextmanager
def watching_gpu_memory() -> Iterator[None]:
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits", "--id=0", "--loop-ms=50"]
    watcher = subprocess.Popen(query, stdout=subprocess.PIPE)
    mebibytes: list[int] = []
    threading.Thread(target=lambda: mebibytes.extend(map(int, watcher.stdout or [])), daemon=True).start()
    try:
        yield
    finally:
        watcher.terminate()
    print(f"Peak of GPU memory: {max(mebibytes) / 1024:.1f} GiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--cpu", action="store_true", help="as well as --gpu")
    parser.add_argument("--gpu-memory", action="store_true", help="also report the peak, which slows start-up")
    parser.add_argument("--subjects", type=int, default=100)
    parser.add_argument("--repetitions", type=int, default=10000)
    parser.add_argument("--mc-full-repetitions", type=int, help="fewer for the slowest method")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=LINES, default=LINES)
    parser.add_argument("--peers", action="store_true")
    arguments = parser.parse_args()
    on_gpu = [True] * arguments.gpu + [False] * (arguments.cpu or not arguments.gpu)
    if arguments.peers and len(os.sched_getaffinity(0)) > 1:
        parser.error("--peers needs a single core")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make_study(folder, arguments.subjects, arguments.gpu)
        if "one-sample" in arguments.only:
            timed(ours(FIT + "--osgm --glmdir mean", arguments.gpu), folder)
        print("| Seconds |", *(f"{'GPU' if gpu else 'CPU'} |" for gpu in on_gpu), "\n|---|" + "---:|" * len(on_gpu))
        with watching_gpu_memory() if arguments.gpu_memory else nullcontext():
            for method in dict.fromkeys(["fit", *arguments.only]):
                fewer = arguments.mc_full_repetitions if method == "mc-full" else None
                line = LINES[method].format(fewer or arguments.repetitions)
                seconds = [seconds_of(folder, line, gpu, arguments.runs) for gpu in on_gpu]
                print(f"| {method} |", *(f"{each:.2f} |" for each in seconds), flush=True)
                if method in ROWS and (len(on_gpu), arguments.subjects, arguments.repetitions) == (2, 100, 10000):
                    record(ROWS[method], gpu_seconds=seconds[0], cpu_seconds=seconds[1])
        if arguments.peers:
            compare_with_peers(folder, arguments.repetitions, arguments.only)


if __name__ == "__main__":
    main()
