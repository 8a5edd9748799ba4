"""How far apart pairs of reconstructions lie: of one person scanned twice, or of one scan on the two back ends.

python bench/steadiness.py A1 A2 [B1 B2 ...]
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

DEEP = "Thalamus Caudate Putamen Pallidum Hippocampus Amygdala Accumbens-area Lateral-Ventricle".split()


def column(table: Path, name: int, value: int) -> dict[str, float]:
    rows = [line.split() for line in table.read_text().splitlines() if not line.startswith("#")]
    return {row[name]: float(row[value]) for row in rows}


def figures(subject: Path) -> list[list[float]]:
    """The deep volumes, and the regions' areas and thicknesses."""
    volumes = column(subject / "stats/aseg.stats", 4, 3)
    tables = [subject / f"stats/{side}.aparc.stats" for side in ("lh", "rh")]
    regional = [[value for table in tables for value in column(table, 0, index).values()] for index in (2, 4)]
    return [[volumes[f"{side}-{name}"] for side in ("Left", "Right") for name in DEEP], *regional]


def percent(pairs: NDArray) -> float:
    return float(np.mean(200 * abs(pairs[:, 0] - pairs[:, 1]) / pairs.sum(1)))


def apart(pairs: list[tuple[Path, Path]]) -> str:
    read = [[figures(subject) for subject in pair] for pair in pairs]
    volumes, areas, thickness = (np.array([[one[kind] for one in pair] for pair in read]) for kind in range(3))
    gaps = abs(thickness[:, 0] - thickness[:, 1])
    return (
        f"deep volumes {percent(volumes):.2f} %, regional area {percent(areas):.2f} %, "
        f"regional thickness {gaps.mean():.3f} mm, a pair's worst region {gaps.max(1).mean():.2f} mm"
    )


if __name__ == "__main__":
    subjects = [Path(word) for word in sys.argv[1:]]
    print(apart(list(zip(subjects[::2], subjects[1::2], strict=True))))
