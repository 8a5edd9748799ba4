"""Reconstructs a head in every form of scan_forms.py, and compares each result with the clean scan's.

    python bench/scan_variants.py SCAN [--gpu] [--jobs N] [--only FORM...] [--keep FOLDER]

The exit status is 1 if a large structure changes by over 3 %, or mean thickness by over 0.05 mm at the same resolution.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from scan_forms import FORMS, Scan, load_head, make
from timing import BIN

LARGE_MM3 = 10_000
# These depend on the skull, which some forms lack.
LEFT_OUT = ("MaskVol", "eTIV", "sTIV")


def measures(subject: Path) -> tuple[dict[str, float], list[float]]:
    """Volumes by name, and each hemisphere's mean thickness."""
    volumes, thickness = {}, []
    for side in ("lh", "rh"):
        rows = [line.split(", ") for line in (subject / f"stats/{side}.aparc.stats").read_text().splitlines()]
        thickness.append(next(float(row[3]) for row in rows if row[1:2] == ["MeanThickness"]))
    for line in (subject / "stats/aseg.stats").read_text().splitlines():
        if line.startswith("# Measure") and line.endswith("mm^3"):
            volumes[line.split(", ")[1]] = float(line.split(", ")[3])
        elif not line.startswith("#"):
            volumes[line.split()[4]] = float(line.split()[3])
    return volumes, thickness


def reconstruct(scan: Scan, subject: Path, flags: list[str]) -> str:
    """Returns the cause of a failure."""
    words = ["-i", str(scan.path), "-sd", str(subject.parent), "-s", subject.name, "-all", *scan.flags, *flags]
    done = subprocess.run([BIN / "recon-all", *words], capture_output=True, text=True, check=False)
    return done.stderr.strip() if done.returncode else ""


def compare(name: str, clean_scan: Path, folder: Path, flags: list[str]) -> tuple[bool, str]:
    scan = make(name, load_head(clean_scan, folder / "clean/mri/brainmask.mgz"), folder / "scans")
    cause = reconstruct(scan, folder / name, flags)
    shutil.rmtree(folder / "scans" / name)
    if cause:
        return False, f"| {name} | {cause} | | | |"
    (before, thickness_before), (after, thickness) = measures(folder / "clean"), measures(folder / name)
    changes = {key: 100 * (after[key] / value - 1) for key, value in before.items() if value > LARGE_MM3}
    worst = max((key for key in changes if key not in LEFT_OUT), key=lambda key: abs(changes[key]))
    shifts = [new - old for new, old in zip(thickness, thickness_before, strict=True)]
    checks = json.loads((folder / name / "stats/qc.json").read_text())["checks"]
    failed = ", ".join(check["name"] for check in checks if not check["passed"])
    holds = abs(changes[worst]) <= 3 and (max(map(abs, shifts)) <= 0.05 or not scan.same_resolution)
    cells = [name, f"{changes[worst]:+.1f} ({worst})", "{:+.3f} / {:+.3f}".format(*shifts), f"{changes['eTIV']:+.1f}"]
    return holds, "| " + " | ".join([*cells, failed]) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scan", type=Path)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=FORMS, default=list(FORMS), metavar="FORM")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the subjects here")
    arguments = parser.parse_args()
    flags = ["-use-cuda"] if arguments.gpu else []
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(arguments.jobs) as pool:
        folder = arguments.keep or Path(scratch)
        if cause := reconstruct(Scan(arguments.scan), folder / "clean", flags):
            raise SystemExit(cause)
        print("| Form | Largest change of a volume over 10 ml, % | Thickness, mm | eTIV, % | Failed checks |")
        print("|---|---|---|---|---|")
        misses = []
        results = pool.map(partial(compare, clean_scan=arguments.scan, folder=folder, flags=flags), arguments.only)
        for name, (holds, row) in zip(arguments.only, results, strict=True):
            print(row, flush=True)
            misses += [] if holds else [name]
    if misses:
        raise SystemExit(f"Outside the limits: {', '.join(misses)}")


if __name__ == "__main__":
    main()
