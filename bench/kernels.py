"""The ten costliest kernels of a recon-all on the GPU, and how near they come to its limits.

    python bench/kernels.py SCAN

It needs Nsight Compute (ncu), which measures launches 1, 2, 5, 10, 20 and so on of each kernel, and PyTorch, which
measures the bandwidth of a copy. Shares of a limit are ncu's "speed of light", weighted by the launches' times.
"""

import csv
import json
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import torch
from timing import BIN

METRICS = {
    "time": "gpu__time_duration.sum",
    "bytes": "dram__bytes.sum",
    "memory": "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed",
    "arithmetic": "sm__throughput.avg.pct_of_peak_sustained_elapsed",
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


def recon_all(scan: str, subject: Path) -> list[str | Path]:
    return [BIN / "recon-all_cuda", "-i", scan, "-sd", subject.parent, "-s", subject.name, "-all", "-no-parallel"]


def seconds_by_kernel(scan: str, folder: Path) -> dict[str, list[float]]:
    trace = folder / "trace.json"
    subprocess.run([*recon_all(scan, folder / "timed"), "--profile-trace", trace], check=True, capture_output=True)
    seconds = defaultdict(list)
    for event in json.loads(trace.read_text())["traceEvents"]:
        # The scan and the sort are CUB's.
        if event["cat"] == "kernel" and event["name"][0].isupper():
            seconds[event["name"]].append(event["dur"] / 1e6)
    return seconds


def pattern_of(kernel: str) -> str:
    """For the name as the compiler spells it, without a colon, which ncu would split at."""
    spellings = {"u8": "unsigned char", "u32": "unsigned int", "i32": "int", "Vec3": "Vector3<float>"}
    return r"\W" + r"(\W|gyrus)+".join(spellings.get(word, word) for word in re.findall(r"\w+", kernel)) + ">"


def measured_launches(scan: str, folder: Path, kernels: list[str]) -> dict[str, list[Launch]]:
    log = folder / "ncu.csv"
    flags = "--csv --page raw --print-units base --clock-control none --cache-control none --kernel-name-base demangled"
    chosen = f"::regex:{'|'.join(map(pattern_of, kernels))}:^[125]0*$"
    words = [
        "ncu",
        *flags.split(),
        "--metrics",
        ",".join(METRICS.values()),
        "--kernel-id",
        chosen,
        "--log-file",
        str(log),
    ]
    subprocess.run([*words, *recon_all(scan, folder / "measured")], check=True, stdout=subprocess.DEVNULL)
    rows = list(csv.DictReader(line for line in log.read_text().splitlines() if line.startswith('"')))
    return {
        kernel: [
            {key: float(row[metric].replace(",", "")) for key, metric in METRICS.items()}
            for row in rows
            if re.search(pattern_of(kernel), row["Kernel Name"])
        ]
        for kernel in kernels
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        seconds = seconds_by_kernel(sys.argv[1], Path(name))
        costliest = sorted(seconds, key=lambda kernel: -sum(seconds[kernel]))[:10]
        launches = measured_launches(sys.argv[1], Path(name), costliest)
    copy = copy_bytes_per_second()
    print(f"A copy moves {copy / 1e12:.2f} TB/s. All kernels take {sum(map(sum, seconds.values())):.2f} s.\n")
    print("| Kernel | Launches | ms | Memory limit, % | Arithmetic limit, % | Most MB | Over 100 MB: % of a copy |")
    print("|---|" + "---:|" * 6)
    for kernel in costliest:
        found = launches[kernel]
        total = sum(launch["time"] for launch in found) or float("nan")
        shares = [sum(launch[key] * launch["time"] for launch in found) / total for key in ("memory", "arithmetic")]
        rates = [100e9 * launch["bytes"] / launch["time"] / copy for launch in found if launch["bytes"] > STREAM_BYTES]
        most = max((launch["bytes"] / 1e6 for launch in found), default=float("nan"))
        cells = [len(seconds[kernel]), 1e3 * sum(seconds[kernel]), *shares, most, *([min(rates)] if rates else [])]
        print(f"| `{kernel}` | " + " | ".join(f"{cell:.0f}" for cell in cells) + " |" + " |" * (not rates))


if __name__ == "__main__":
    main()
