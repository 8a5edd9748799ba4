"""Running and timing whole processes."""

import contextlib
import os
import signal
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

BIN = Path(os.environ.get("GYRUS_BIN", Path(__file__).resolve().parents[1] / "build/bin"))


@dataclass
class Time:
    wall: float
    # User plus system seconds, which other load on the machine hardly changes.
    cpu: float
    peak_gib: float
    output: str
    finished: bool = True


def timed(command: Sequence[str | Path], folder: Path | None = None, limit: float | None = None) -> Time:
    """A command that takes longer than `limit` seconds is stopped."""
    # A child's peak memory starts at its parent's, so that is set back to what is in use now.
    with contextlib.suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=output)
        stopper = threading.Timer(limit or threading.TIMEOUT_MAX, os.kill, [process.pid, signal.SIGKILL])
        stopper.daemon = True
        stopper.start()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        stopper.cancel()
        if status != 0 and (limit is None or wall < limit):
            raise SystemExit(f"{command[0]} failed")
        output.seek(0)
        return Time(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20, output.read(), status == 0)


def ours(line: str, gpu: bool = False) -> list[str | Path]:
    name, *words = line.split()
    return [BIN / (name + "_cuda" * gpu), *words]


def median_of_three(command: Sequence[str | Path], folder: Path | None = None) -> Time:
    times = [timed(command, folder) for _ in range(3)]
    wall, cpu = statistics.median(t.wall for t in times), statistics.median(t.cpu for t in times)
    return Time(wall, cpu, max(t.peak_gib for t in times), times[0].output)
