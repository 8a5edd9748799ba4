"""Prints a table of each structure's Dice with FreeSurfer's, and its volume over FreeSurfer's.

python bench/structures.py OURS THEIRS NAME...
"""

import sys
from pathlib import Path

import nibabel as nib
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

STRUCTURES = {
    "Lateral ventricle": [4, 43], "Thalamus": [10, 49], "Caudate": [11, 50], "Putamen": [12, 51], "Pallidum": [13, 52],
    "Hippocampus": [17, 53], "Amygdala": [18, 54], "Accumbens": [26, 58], "Ventral DC": [28, 60], "Brain stem": [16],
    "Cerebellar white matter": [7, 46], "Cerebellar cortex": [8, 47], "Cerebral white matter": [2, 41],
    "Cerebral cortex": [3, 42],
}  # fmt: skip


def counts(ours: Path, theirs: Path) -> list[NDArray]:
    """Of each label's voxels: ours, theirs and the shared ones."""
    a, b = (nib.MGHImage.from_filename(subject / "mri/aseg.mgz") for subject in (ours, theirs))
    wanted = np.asarray(b.dataobj).astype(int)
    found = ndimage.affine_transform(np.asarray(a.dataobj).astype(int), np.linalg.inv(a.affine) @ b.affine, order=0)
    return [np.bincount(labels.ravel(), minlength=256) for labels in (found, wanted, found[found == wanted])]


def main() -> None:
    ours, theirs, names = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]
    subjects = [counts(ours / name, theirs / name) for name in names]
    print(f"| Dice; volume, % | {' | '.join(names)} |\n|---|{'---:|' * len(names)}")
    for structure, labels in STRUCTURES.items():
        cells = [
            f"{np.mean(2 * shared[labels] / (found + wanted)[labels]):.2f}; "
            f"{round(100 * found[labels].sum() / wanted[labels].sum() - 100):+d}"
            for found, wanted, shared in subjects
        ]
        print(f"| {structure} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
