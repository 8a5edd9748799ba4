"""Times the two ports against their peers, in one run.

    python bench/ports.py [--gpu] [--caller PROGRAM]

The CPU's figures are for one core. TOMO needs gfortran, or tests/ports/tomo_caller.f90 ready built as PROGRAM;
the N-body peer is PyPI's rebound.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from timing import BIN

ROOT = Path(__file__).resolve().parents[1]


def build_caller(folder: Path, library: str) -> Path:
    sources = [ROOT / "ports/tomo/gyrus_tomo.f90", *sorted(ROOT.glob("tests/ports/*.f90"))]
    linking = [f"-L{BIN.parent}/lib", f"-l{library}"]
    subprocess.run(["gfortran", "-O3", "-o", "caller", *sources, *linking], cwd=folder, check=True)
    return folder / "caller"


def nbody_rate(program: str, bodies: int, steps: int, precision: str) -> float:
    flags = f"--plummer {bodies} --steps {steps} --dt 0.001 --softening 0.01 --precision {precision}"
    printed = subprocess.run([BIN / program, *flags.split()], capture_output=True, text=True, check=True).stdout
    return float(printed.split(" G interactions/s")[0].split()[-1])


def rebound_rate(folder: Path, bodies: int, steps: int) -> float:
    import rebound

    subprocess.run([BIN / "nbody", "--plummer", str(bodies), "--out", folder / "sphere.csv"], check=True)
    header, *rows = (line.split(",") for line in (folder / "sphere.csv").read_text().splitlines())
    peer = rebound.Simulation()
    peer.integrator, peer.dt, peer.softening = "leapfrog", 0.001, 0.01
    for row in rows:
        peer.add(**dict(zip(header, map(float, row), strict=True)))
    start = time.perf_counter()
    peer.steps(steps)
    return bodies**2 * steps / (time.perf_counter() - start) / 1e9


def nbody_on_the_cpu(folder: Path) -> None:
    runs = [
        (
            rebound_rate(folder, 8192, 5),
            nbody_rate("nbody", 8192, 20, "double"),
            nbody_rate("nbody", 8192, 40, "single"),
        )
        for _ in range(3)
    ]
    rates = [statistics.median(column) for column in zip(*runs, strict=True)]
    print("\n| N-body, 8,192 bodies | G interactions/s | Times rebound |\n|---|---:|---:|")
    for name, rate in zip(("rebound", "Double", "Single"), rates, strict=True):
        print(f"| {name} | {rate:.2f} | {rate / rates[0]:.1f} |")


def nbody_on_the_gpu() -> None:
    print("\n| N-body, G interactions/s | Single | Double |\n|---|---:|---:|")
    for bodies, steps in ((16_384, 1000), (131_072, 40), (1_000_000, 2)):
        single, double = (nbody_rate("nbody_cuda", bodies, steps, precision) for precision in ("single", "double"))
        print(f"| {bodies:,} bodies | {single:.0f} | {double:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--caller", type=Path)
    arguments = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    os.environ["LD_LIBRARY_PATH"] = f"{BIN.parent}/lib:" + os.environ.get("LD_LIBRARY_PATH", "/usr/lib")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        caller = arguments.caller or build_caller(folder, "gyrus_tomo" + "_cuda" * arguments.gpu)
        print("| TOMO, 500,000 particles | G particle-turns/s | Times Fortran |\n|---|---:|---:|", flush=True)
        subprocess.run([caller, "speed", "500000", "600"], check=True)
        nbody_on_the_gpu() if arguments.gpu else nbody_on_the_cpu(folder)


if __name__ == "__main__":
    main()
