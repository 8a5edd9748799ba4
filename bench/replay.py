"""Replays FreeSurfer's own recon-all.cmd on a copy of a gyrus subject, through `gyrus link`.

    python bench/replay.py DATA/other/recon7/scripts/recon-all.cmd SUBJECT WORK [--cpu] [--left-only]

Lines of programs that gyrus lacks, or that need an atlas that it lacks, are counted and passed over.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

LACKING_ATLASES = r"a2009s|DKTatlas|exvivo|vpnl"


def measures(subject: Path) -> dict[str, float]:
    lines = [line for name in ("aseg", "lh.aparc") for line in (subject / f"stats/{name}.stats").open()]
    return {row[1]: float(row[-2]) for row in (line.split(", ") for line in lines if line.startswith("# Measure"))}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("commands", "subject", "work"):
        parser.add_argument(name, type=lambda word: Path(word).resolve())
    parser.add_argument("--cpu", action="store_true")
    parser.add_argument("--left-only", action="store_true")
    parser.add_argument("--prefix", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    arguments = parser.parse_args()

    gyrus = arguments.prefix.resolve() / "bin/gyrus"
    bert = shutil.copytree(arguments.subject, arguments.work / "bert")
    for run in ("002", "003"):
        shutil.copy(bert / "mri/orig/001.mgz", bert / f"mri/orig/{run}.mgz")
    text = arguments.commands.read_text().replace("\\n", "")
    text = re.sub(r"/\S*/bert/(?=(mri|surf|label|touch)/)", f"{bert}/", text)
    text = re.sub(r"/\S*/(?=average/|\w+LUT\.txt)", f"{gyrus.parents[1]}/share/gyrus-home/", text)
    lines = [line.split() for line in text.splitlines() if line.strip() and not line.strip().startswith("#")]
    ours = set(subprocess.check_output([gyrus, "--links"], text=True).split()) & {words[0] for words in lines}
    links = arguments.work / "links"
    subprocess.run([gyrus, "link", links, *ours, *["--cpu"] * arguments.cpu], check=True, capture_output=True)
    environment = {**os.environ, "PATH": f"{links}:/usr/bin:/bin", "SUBJECTS_DIR": str(arguments.work)}

    counts: Counter[str] = Counter()
    for words in lines:
        line = " ".join(words)
        if arguments.left_only and re.search(r"\brh\b|127", line) and not re.search(r"\blh\b", line):
            continue
        if words[0] not in ours | {"cp"} or "/raw/" in line:
            counts["other programs and files"] += 1
        elif re.search(LACKING_ATLASES, line):
            counts["other atlases"] += 1
        else:
            folder = bert / {"mris_curvature": "surf", "mri_segstats": ""}.get(words[0], "mri")
            done = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True, check=False)
            counts["failed" if done.returncode else "copies" if words[0] == "cp" else "worked"] += 1
            if done.returncode:
                print(f"{line}\n    {done.stderr.strip()}", flush=True)
    print(dict(counts))
    before, after = measures(arguments.subject), measures(bert)
    for name in ("BrainSegVol", "SubCortGrayVol", "CortexVol", "MeanThickness"):
        print(f"{name}: {100 * (after[name] / before[name] - 1):+.1f} %")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
