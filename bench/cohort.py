"""Times `gyrus bids` on copies of one scan, and the drawing of a subject's page.

python bench/cohort.py SCAN --sessions 1 8 [flags of gyrus bids]
"""

import argparse
import shutil
import statistics
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from timing import BIN, median_of_three, timed

WATCH_GPUS = "nvidia-smi --query-gpu=utilization.gpu --format=csv,noheader,nounits -lms 100".split()


def run_cohort(scan: Path, folder: Path, sessions: int, flags: list[str]) -> None:
    for number in range(sessions):
        link = folder / f"in/sub-{number}/anat/sub-{number}_T1w{''.join(scan.suffixes)}"
        link.parent.mkdir(parents=True)
        link.symlink_to(scan.resolve())
    with tempfile.TemporaryFile("w+") as samples:
        with ExitStack() as stack:
            if shutil.which(WATCH_GPUS[0]):
                stack.callback(stack.enter_context(subprocess.Popen(WATCH_GPUS, stdout=samples)).terminate)
            time = timed([BIN / "gyrus", "bids", "in", "out", "participant", *flags], folder)
        samples.seek(0)
        busy = [float(line) for line in samples]
    print(time.output, end="")
    print(f"{time.wall:.1f} s, {3600 * sessions / time.wall:.0f} scans an hour, {time.cpu:.0f} s of CPU time")
    if busy:
        print(f"GPU busy: mean {statistics.mean(busy):.0f} %, median {statistics.median(busy):.0f} %", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scan", type=Path)
    parser.add_argument("--sessions", type=int, nargs="+", default=[8])
    arguments, flags = parser.parse_known_args()
    for sessions in arguments.sessions:
        with tempfile.TemporaryDirectory() as name:
            run_cohort(arguments.scan, Path(name), sessions, flags)
            page = median_of_three([BIN / "gyrus", "report", "-sd", "out", "sub-0"], Path(name))
            print(f"A page, from files on disk: {page.wall:.2f} s", flush=True)


if __name__ == "__main__":
    main()
