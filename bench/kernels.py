"""The ten costliest kernels of a recon-all on the GPU, and how near they come to its limits.

    python bench/kernels.py SCAN

It needs Nsight Compute (ncu), which measures launches 1, 3, 10, 30 and so on of each kernel, and PyTorch, which
measures the bandwidth of a copy. The arithmetic limit is one instruction a cycle from each scheduler. Shares are
weighted by the launches' times.
"""

import csv
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import torch
from timing import BIN

# So few that a launch need not be replayed.
METRICS = {
    "nanoseconds": "gpu__time_duration.sum",
    "bytes": "dram__bytes.sum",
    "arithmetic": "smsp__issue_active.avg.pct_of_peak_sustained_elapsed",
}
STREAM_BYTES = 100e6
Launch = dict[str, float]


def copy_bytes_per_second() -> float:
    source, target = torch.zeros(2, 2**28, device="cuda")
    fastest = float("inf")
    for _ in range(10):
        torch.cuda.synchronize()
        start = time.perf_counter()
        target.copy_(source)
        torch.cuda.synchronize()
        fastest = min(fastest, time.perf_counter() - start)
    return 2 * source.nbytes / fastest


def recon_all(scan: str, folder: Path, subject: str) -> list[str | Path]:
    """Profiled, so that kernels run one by one and not in graphs."""
    flags: list[str | Path] = ["-all", "-no-parallel", "--profile-trace", folder / f"{subject}.json"]
    return [BIN / "recon-all_cuda", "-i", scan, "-sd", folder, "-s", subject, *flags]


def seconds_by_kernel(scan: str, folder: Path) -> dict[str, list[float]]:
    subprocess.run(recon_all(scan, folder, "timed"), check=True, capture_output=True)
    seconds = defaultdict(list)
    for event in json.loads((folder / "timed.json").read_text())["traceEvents"]:
        # The scan and the sort are CUB's.
        if event["cat"] == "kernel" and event["name"][0].isupper():
            seconds[event["name"].partition("<")[0]].append(event["dur"] / 1e6)
    return seconds


def mangled(kernel: str) -> str:
    return f"{len(kernel)}{kernel}"


def measured_launches(scan: str, folder: Path, kernels: list[str]) -> dict[str, list[Launch]]:
    log = folder / "ncu.csv"
    flags = "--csv --page raw --print-units base --clock-control none --cache-control none"
    flags += " --kernel-name-base mangled --print-kernel-base mangled --metrics " + ",".join(METRICS.values())
    chosen = f"::regex:{'|'.join(map(mangled, kernels))}:^[13]0*$"
    words = ["ncu", *flags.split(), "--kernel-id", chosen, "--log-file", str(log)]
    subprocess.run([*words, *recon_all(scan, folder, "measured")], check=True, capture_output=True)
    rows = list(csv.DictReader(line for line in log.read_text().splitlines() if line.startswith('"')))
    return {
        kernel: [
            {key: float(row[metric].replace(",", "")) for key, metric in METRICS.items()}
            for row in rows
            if mangled(kernel) in row["Kernel Name"]
        ]
        for kernel in kernels
    }


def row(kernel: str, seconds: list[float], launches: list[Launch], copy: float) -> str:
    def share_of_copy(some: list[Launch]) -> float:
        return 100e9 * sum(each["bytes"] for each in some) / sum(each["nanoseconds"] for each in some) / copy

    times = [launch["nanoseconds"] for launch in launches]
    arithmetic = statistics.fmean([launch["arithmetic"] for launch in launches], times)
    most = max(launch["bytes"] for launch in launches) / 1e6
    cells = [f"{cell:.0f}" for cell in (len(seconds), 1e3 * sum(seconds), share_of_copy(launches), arithmetic, most)]
    streams = [launch for launch in launches if launch["bytes"] > STREAM_BYTES]
    return "| " + " | ".join([f"`{kernel}`", *cells, f"{share_of_copy(streams):.0f}" if streams else ""]) + " |"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        seconds = seconds_by_kernel(sys.argv[1], Path(name))
        costliest = sorted(seconds, key=lambda kernel: -sum(seconds[kernel]))[:10]
        launches = measured_launches(sys.argv[1], Path(name), costliest)
    copy = copy_bytes_per_second()
    print(f"A copy moves {copy / 1e12:.2f} TB/s. All kernels take {sum(map(sum, seconds.values())):.2f} s.\n")
    print("| Kernel | Launches | ms | Memory, % of a copy | Arithmetic, % | Most MB | Over 100 MB: % of a copy |")
    print("|---|" + "---:|" * 6)
    for kernel in costliest:
        print(row(kernel, seconds[kernel], launches[kernel], copy))


if __name__ == "__main__":
    main()
