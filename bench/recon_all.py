"""Times recon-all on one scan, and prints its stages as a Markdown table.

    python bench/recon_all.py SCAN [--gpu] [--cores N...] [--runs 3] [--batch JOBS] [--ants TEMPLATE_BRAIN]

--cores runs on the CPU, with so many cores each time. --batch also runs twice JOBS scans on the GPU, JOBS at a time.
--ants also times antsRegistrationSyNQuick.sh, aligning that brain (fsaverage's) to the scan's on the first --cores.
"""

import argparse
import csv
import os
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from results import record
from timing import BIN, Time, timed


@dataclass
class Run:
    time: Time
    by_command: dict[str, float]


def on_cores(count: int) -> list[str]:
    cores = sorted(os.sched_getaffinity(0))[:count]
    return ["env", "-u", "OMP_NUM_THREADS", "taskset", "-c", ",".join(map(str, cores))]


def reconstruct(scan: Path, subject: Path, cores: int | None) -> Run:
    """On the GPU if `cores` is None."""
    shutil.rmtree(subject, ignore_errors=True)
    words: list[str | Path] = [BIN / "recon-all", "-i", scan, "-sd", subject.parent, "-s", subject.name, "-all"]
    taken = timed([*on_cores(cores), *words] if cores else [*words, "-use-cuda"])
    totals: dict[str, float] = {}
    with (subject / "scripts/stage-times.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            totals[row["command"]] = totals.get(row["command"], 0) + float(row["seconds"])
    return Run(taken, totals)


def median_run(scan: Path, subject: Path, cores: int | None, runs: int) -> Run:
    return sorted((reconstruct(scan, subject, cores) for _ in range(runs)), key=lambda run: run.time.wall)[runs // 2]


def gpu_gib(scan: Path, subject: Path) -> float:
    """The rise in what nvidia-smi shows, context included."""
    query = "nvidia-smi --query-gpu=memory.used --format=csv,noheader,nounits --id=0".split()
    before = float(subprocess.check_output(query))
    with subprocess.Popen([*query, "-lms", "100"], stdout=subprocess.PIPE, text=True) as watcher:
        reconstruct(scan, subject, None)
        watcher.terminate()
        return (max(map(float, watcher.communicate()[0].split())) - before) / 1024


def scans_an_hour(scan: Path, folder: Path, jobs: int) -> float:
    start = time.perf_counter()
    with ThreadPoolExecutor(jobs) as pool:
        runs = list(pool.map(lambda k: reconstruct(scan, folder / f"batch{k}", None), range(2 * jobs)))
    return 3600 * len(runs) / (time.perf_counter() - start)


def ants_time(template: Path, subject: Path, cores: int) -> Time:
    fixed, moving = subject / "tmp/fixed.nii.gz", subject / "tmp/moving.nii.gz"
    timed([BIN / "mri_convert", subject / "mri/brainmask.mgz", fixed])
    timed([BIN / "mri_convert", template, moving])
    words = f"antsRegistrationSyNQuick.sh -d 3 -n {cores}".split()
    return timed([*on_cores(cores), *words, "-f", fixed, "-m", moving, "-o", f"{fixed}-"])


def print_table(runs: dict[str, Run]) -> None:
    def row(title: str, values: list[float]) -> None:
        print(f"| {title} | " + " | ".join(f"{value:.2f}" for value in values) + " |")

    print("| Seconds | " + " | ".join(runs) + " |\n|---|" + "---:|" * len(runs))
    first = next(iter(runs.values()))
    large = [name for name, seconds in first.by_command.items() if seconds > 0.02 * first.time.wall]
    for command in large:
        row(command, [run.by_command[command] for run in runs.values()])
    row("The others", [sum(s for name, s in run.by_command.items() if name not in large) for run in runs.values()])
    row("**Start to exit**", [run.time.wall for run in runs.values()])
    row("Processor seconds", [run.time.cpu for run in runs.values()])
    row("Peak host memory, GiB", [run.time.peak_gib for run in runs.values()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scan", type=Path)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--cores", type=int, nargs="*", default=[len(os.sched_getaffinity(0))])
    parser.add_argument("--runs", type=int, default=1, help="of the GPU and the first --cores; the median is shown")
    parser.add_argument("--batch", type=int, metavar="JOBS")
    parser.add_argument("--ants", type=Path, metavar="TEMPLATE_BRAIN")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scan, subject = arguments.scan, Path(name) / "subject"
        runs = {"GPU": median_run(scan, subject, None, arguments.runs)} if arguments.gpu else {}
        on_cpu = [median_run(scan, subject, n, 1 if k else arguments.runs) for k, n in enumerate(arguments.cores)]
        print_table(runs | {f"{count} cores": run for count, run in zip(arguments.cores, on_cpu, strict=True)})
        if arguments.gpu:
            print(f"\nPeak GPU memory: {gpu_gib(scan, subject):.1f} GiB")
        if arguments.gpu and on_cpu:
            record("recon-all", gpu_seconds=runs["GPU"].time.wall, cpu_seconds=on_cpu[0].time.wall)
        if arguments.batch:
            print(f"{scans_an_hour(scan, subject.parent, arguments.batch):.0f} scans an hour")
        if arguments.ants:
            ants = ants_time(arguments.ants, subject, arguments.cores[0])
            print(f"\nantsRegistrationSyNQuick.sh: {ants.wall:.1f} s, {ants.cpu:.1f} processor seconds")
            record("recon-all", peer="one ANTs SyNQuick", peer_ratio=ants.cpu / on_cpu[0].time.cpu)


if __name__ == "__main__":
    main()
