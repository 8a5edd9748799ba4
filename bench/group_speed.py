"""Times the group statistics, start to exit, on fsaverage's 163,842 vertices with 4 regressors and a FWHM of 10 mm.

    python bench/group_speed.py [--gpu] [--subjects 100] [--repetitions 10000] [--only perm mc-z] [--peers 10000]

--peers also times nilearn's permuted_ols and MNE's one-sample cluster test on the same data and cores, with so many
permutations. Their times leave out start-up and reading.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from group_study import TEMPLATE, adjacency_of, call, load_frames, load_surface, save_descriptor, save_frames
from scipy import stats

FIT = "--y y.mgh --surf fsaverage lh --no-cortex "
METHODS = {
    "mc-z": "--glmdir groups --sim mc-z {} 3 mc-z --fwhm-override 10",
    "perm": "--glmdir groups --perm {} 3 abs",
    "perm, one sample": "--glmdir mean --perm {} 3 abs",
    "TFCE": "--glmdir groups --perm {} 3 abs --freedman-lane --tfce",
    "mc-full": "--glmdir groups --sim mc-full {} 3 mc-full --fwhm-override 10",
}


def seconds_of(action: Callable[[], object]) -> tuple[float, float]:
    """By the clock, and of CPU time in this process and its finished children."""
    start, cpu = time.perf_counter(), sum(os.times()[:4])
    action()
    return time.perf_counter() - start, sum(os.times()[:4]) - cpu


def make_study(folder: Path, subjects: int, twin: str) -> None:
    random = np.random.default_rng(0)
    save_frames(folder / "y.mgh", random.standard_normal((subjects, 163842), np.float32))
    call(folder, f"mri_surf2surf{twin}", *"--s fsaverage --hemi lh --sval y.mgh --tval y.mgh --fwhm 10".split())
    variables = {"age": random.uniform(20, 80, subjects), "icv": random.normal(1.5e6, 1.5e5, subjects)}
    save_descriptor(folder / "study.fsgd", np.resize(["patients", "controls"], subjects), variables)
    (folder / "difference.mtx").write_text("1 -1 0 0\n")


def time_methods(folder: Path, names: Iterable[str], repetitions: int, twin: str) -> dict[str, tuple[float, float]]:
    """After make_study. Each is the median of three runs, or one run if that takes over three seconds."""

    def median(name: str, line: str) -> tuple[float, float]:
        runs = [seconds_of(lambda: call(folder, name + twin, *line.split()))]
        runs += [seconds_of(lambda: call(folder, name + twin, *line.split())) for _ in range(2 * (runs[0][0] < 3))]
        return statistics.median_low(runs)

    times = {"fit": median("mri_glmfit", FIT + "--fsgd study.fsgd doss --C difference.mtx --glmdir groups")}
    for name in names:
        if "--glmdir mean" in METHODS[name]:
            call(folder, "mri_glmfit" + twin, *FIT.split(), "--osgm", "--glmdir", "mean")
        times[name] = median("mri_glmfit-sim", METHODS[name].format(repetitions) + " --overwrite")
    return times


def time_peers(folder: Path, repetitions: int) -> dict[str, tuple[float, float]]:
    import mne
    from nilearn.mass_univariate import permuted_ols

    data = load_frames(folder / "y.mgh")
    design = np.loadtxt(folder / "groups/Xg.dat")
    adjacency = adjacency_of(load_surface(TEMPLATE / "surf/lh.white")[1]).tocoo()
    jobs = int(os.environ.get("OMP_NUM_THREADS", len(os.sched_getaffinity(0))))
    threshold = stats.t.isf(0.001 / 2, len(data) - 1)
    return {
        "nilearn permuted_ols": seconds_of(
            lambda: permuted_ols(design[:, :1], data, design[:, 2:], n_perm=repetitions, random_state=0, n_jobs=jobs)
        ),
        "MNE one-sample cluster test": seconds_of(
            lambda: mne.stats.permutation_cluster_1samp_test(
                data, threshold, repetitions, adjacency=adjacency, n_jobs=jobs, buffer_size=None, verbose=False
            )
        ),
    }


def watch_gpu_memory(mebibytes: list[int]) -> subprocess.Popen[bytes]:
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits", "--id=0", "--loop-ms=50"]
    watcher = subprocess.Popen(query, stdout=subprocess.PIPE)
    threading.Thread(target=lambda: mebibytes.extend(map(int, watcher.stdout or [])), daemon=True).start()
    return watcher


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--gpu-memory", action="store_true", help="also report the peak, which slows start-up")
    parser.add_argument("--subjects", type=int, default=100)
    parser.add_argument("--repetitions", type=int, default=10000)
    parser.add_argument("--only", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--peers", type=int, metavar="PERMUTATIONS")
    arguments = parser.parse_args()
    twin = "_cuda" * arguments.gpu
    with tempfile.TemporaryDirectory() as name:
        make_study(Path(name), arguments.subjects, twin)
        mebibytes: list[int] = []
        watcher = watch_gpu_memory(mebibytes) if arguments.gpu_memory else None
        try:
            times = time_methods(Path(name), arguments.only, arguments.repetitions, twin)
        finally:
            if watcher:
                watcher.terminate()
        if arguments.peers:
            peers = time_peers(Path(name), arguments.peers)
            times |= {f"{title}, {arguments.peers} permutations": seconds for title, seconds in peers.items()}
    print("| Run | Seconds | CPU seconds |\n|---|---:|---:|")
    for title, (seconds, cpu) in times.items():
        print(f"| {title} | {seconds:.2f} | {cpu:.2f} |")
    if mebibytes:
        print(f"\nPeak of GPU memory: {max(mebibytes) / 1024:.1f} GiB")


if __name__ == "__main__":
    main()
