"""Reconstructs a scan as it is and turned by 10 degrees, and prints how much the measures change.

python bench/turned_head.py SCAN [RECON_ALL_FLAG...]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from recon_all import BIN, timed
from scipy.spatial.transform import Rotation

LARGE_MM3 = 3000


def measures(subject: Path) -> dict[str, float]:
    found = {}
    for side in ("lh", "rh"):
        rows = [line.split(", ") for line in (subject / f"stats/{side}.aparc.stats").read_text().splitlines()]
        found[f"{side} thickness"] = next(float(row[3]) for row in rows if row[1:2] == ["MeanThickness"])
    for line in (subject / "stats/aseg.stats").read_text().splitlines():
        if line.startswith("# Measure") and line.endswith("mm^3"):
            found[line.split(", ")[1]] = float(line.split(", ")[3])
        elif not line.startswith("#"):
            found[line.split()[4]] = float(line.split()[3])
    return found


def main() -> None:
    scan, *flags = sys.argv[1:]
    turn = Rotation.from_rotvec(10 * np.array([2, 1, 2]) / 3, degrees=True).as_matrix()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = "\n".join(" ".join(map(str, row)) + " 0" for row in turn)
        (folder / "turn.xfm").write_text(f"MNI Transform File\nLinear_Transform =\n{rows};\n")
        timed([BIN / "mri_convert", "--conform", scan, folder / "straight.mgz"])
        timed(
            [
                BIN / "mri_convert",
                "-at",
                folder / "turn.xfm",
                "-rt",
                "cubic",
                folder / "straight.mgz",
                folder / "turned.mgz",
            ]
        )
        for subject in ("straight", "turned"):
            timed([BIN / "recon-all", "-i", folder / f"{subject}.mgz", "-sd", folder, "-s", subject, "-all", *flags])
        before, after = measures(folder / "straight"), measures(folder / "turned")
    for key in ("lh thickness", "rh thickness"):
        print(f"{key}: {after[key] - before[key]:+.3f} mm")
    changes = {key: 100 * (after[key] / value - 1) for key, value in before.items() if value > LARGE_MM3}
    print(f"eTIV: {changes['eTIV']:+.2f} %")
    for key in sorted(changes, key=lambda key: -abs(changes[key]))[:4]:
        print(f"{key}: {changes[key]:+.2f} %")


if __name__ == "__main__":
    main()
