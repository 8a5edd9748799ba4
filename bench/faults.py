"""Kills a real recon-all at random moments, and checks that the same command ends with the same files.

    python bench/faults.py SCAN [--gpu] [--kills 5]

With --gpu, one more attempt finds the GPU's memory taken (by PyTorch).
"""

import argparse
import random
import shutil
import subprocess
import tempfile
import time
import zlib
from pathlib import Path

from timing import BIN, timed


def checksums(subject: Path) -> dict[Path, int]:
    """Logs and the page hold times."""
    files = [path for path in subject.glob("*/**/*") if path.is_file() and path.parent.name != "scripts"]
    return {path: zlib.crc32(path.read_bytes()) for path in files if not path.name.startswith(".gyrus-")}


def run_with_gpu_memory_taken(command: list[str | Path]) -> str:
    import torch

    left = 1200 * 2**20
    taken = torch.empty(torch.cuda.mem_get_info()[0] - left, dtype=torch.uint8, device="cuda")
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    del taken
    torch.cuda.empty_cache()
    if done.returncode != 1:
        raise SystemExit(f"with the memory taken it ended with status {done.returncode}")
    return done.stderr.strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scan", type=Path)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--kills", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        subject = Path(name) / "s"
        command: list[str | Path] = [BIN / "recon-all", "-i", arguments.scan, "-sd", name, "-s", "s", "-all"]
        command += ["-use-cuda"] * arguments.gpu
        timed(command)
        wanted = checksums(subject)
        shutil.rmtree(subject)

        def check(event: str) -> None:
            found = checksums(subject)
            if not found.items() <= wanted.items():
                raise SystemExit(f"{event}: these differ: {[str(path) for path, _ in found.items() - wanted.items()]}")
            print(f"{event}: {len(found)} of {len(wanted)} files, all whole and the same", flush=True)

        if arguments.gpu:
            check(run_with_gpu_memory_taken(command))
        moments = random.Random(1)
        # Each attempt gets some way further, however long its start takes.
        for goal in sorted(moments.sample(range(10, len(wanted) // 2), arguments.kills)):
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            while sum(path.exists() for path in wanted) < goal and process.poll() is None:
                time.sleep(0.01)
            time.sleep(moments.uniform(0, 0.05))
            process.kill()
            check("Killed" if process.wait() != 0 else "It ended before the kill")
        timed(command)
        check("Resumed")
        if checksums(subject) != wanted or list(subject.rglob(".gyrus-*.tmp")):
            raise SystemExit("files are missing, or left over")


if __name__ == "__main__":
    main()
