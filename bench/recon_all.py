"""Times recon-all on one scan and prints its stages as a Markdown table.

    python bench/recon_all.py SCAN --runs 3 --cpu --gpu [--ants TEMPLATE_BRAIN]

--ants also times antsRegistrationSyNQuick.sh, aligning that brain (fsaverage's) to the scan's on the same cores.
"""

import argparse
import csv
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

BIN = Path(os.environ.get("GYRUS_BIN", Path(__file__).resolve().parents[1] / "build/bin"))


@dataclass
class Run:
    seconds: float
    peak_gib: float
    by_command: dict[str, float]
    folder: Path


def timed(command: list[str | Path]) -> tuple[float, float]:
    """Seconds from start to exit, and the peak of resident memory in GiB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 2**20


def seconds_by_command(subject: Path) -> dict[str, float]:
    totals: dict[str, float] = {}
    with (subject / "scripts/stage-times.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            totals[row["command"]] = totals.get(row["command"], 0) + float(row["seconds"])
    return totals


def median_run(scan: Path, subjects: Path, flags: list[str], runs: int) -> Run:
    results = []
    for index in range(runs):
        folder = subjects / f"run{len(flags)}-{index}"
        seconds, peak = timed([BIN / "recon-all", "-i", scan, "-sd", subjects, "-s", folder.name, "-all", *flags])
        results.append(Run(seconds, peak, seconds_by_command(folder), folder))
    return sorted(results, key=lambda run: run.seconds)[runs // 2]


def ants_seconds(template: Path, subject: Path) -> float:
    fixed, moving = subject / "tmp/fixed.nii.gz", subject / "tmp/moving.nii.gz"
    timed([BIN / "mri_convert", subject / "mri/brainmask.mgz", fixed])
    timed([BIN / "mri_convert", template, moving])
    cores = str(len(os.sched_getaffinity(0)))
    return timed(["antsRegistrationSyNQuick.sh", "-d", "3", "-n", cores, "-f", fixed, "-m", moving, "-o", f"{fixed}-"])[
        0
    ]


def print_table(runs: dict[str, Run]) -> None:
    def row(title: str, values: list[float]) -> None:
        print(f"| {title} | " + " | ".join(f"{value:.2f}" for value in values) + " |")

    print("| Seconds | " + " | ".join(runs) + " |\n|---|" + "---:|" * len(runs))
    for command in next(iter(runs.values())).by_command:
        row(command, [run.by_command[command] for run in runs.values()])
    row("**Start to exit**", [run.seconds for run in runs.values()])
    row("Peak host memory, GiB", [run.peak_gib for run in runs.values()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scan", type=Path)
    parser.add_argument("--cpu", action="store_true")
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--runs", type=int, default=1, help="the median run is shown")
    parser.add_argument("--ants", type=Path, metavar="TEMPLATE_BRAIN")
    arguments = parser.parse_args()
    wanted = {"GPU": ["-use-cuda"]} if arguments.gpu else {}
    if arguments.cpu or not arguments.gpu:
        wanted[f"CPU, {len(os.sched_getaffinity(0))} cores"] = []
    with tempfile.TemporaryDirectory() as subjects:
        runs = {
            name: median_run(arguments.scan, Path(subjects), flags, arguments.runs) for name, flags in wanted.items()
        }
        print_table(runs)
        if arguments.ants:
            print(f"\nantsRegistrationSyNQuick.sh: {ants_seconds(arguments.ants, [*runs.values()][0].folder):.1f} s")


if __name__ == "__main__":
    main()
