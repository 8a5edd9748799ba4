"""Measures mri_synthstrip: its head size on known cavities and under atrophy, and its masks against FreeSurfer's.

python bench/head_size.py DATA [--model FILE]
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import nibabel as nib
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from timing import BIN

HELD_OUT = ("05", "16", "18")
HEADS = ("sub-02", "sub-04", "sub-06", "sub-10")
WHITE, FLUID = [2, 41, 7, 46, 16, 28, 60, 13, 52], [4, 43, 5, 44, 14, 15, 24]


def load(path: Path) -> tuple[NDArray, NDArray]:
    image = nib.load(path)
    assert isinstance(image, nib.spatialimages.SpatialImage)
    return np.asarray(image.dataobj), image.affine


def drawn_head(labels: NDArray) -> NDArray:
    """Plainer than the finder's training examples, and drawn by other code."""
    levels = np.full(600, 72, np.float32)
    for tissues, level in ((0, 0), (WHITE, 110), (FLUID, 25), (515, 10), (516, 60), (511, 130)):
        levels[tissues] = level
    noise = np.random.default_rng(0).standard_normal(labels.shape, np.float32)
    return abs(ndimage.gaussian_filter(levels[labels.astype(int)], 0.6) + 3 * noise)


def with_shrunken_brain(head: NDArray, labels: NDArray, scale: float) -> NDArray:
    """The skull stays as it is."""
    brain = ndimage.binary_fill_holes(ndimage.binary_closing(labels > 0, iterations=3))
    centre, fluid = np.array(ndimage.center_of_mass(brain)), np.median(head[labels == 4])
    alone = np.where(brain, head, fluid).astype(np.float32)
    smaller = ndimage.affine_transform(alone, np.full(3, 1 / scale), centre - centre / scale, order=1, cval=fluid)
    return np.where(brain, smaller, head)


def strip(head: NDArray, affine: NDArray, flags: list[str]) -> tuple[float, NDArray]:
    """The cavity's volume, and the mask."""
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        nib.save(nib.Nifti1Image(head.astype(np.float32), affine), work / "head.nii")
        words = ["-i", "head.nii", "-m", "mask.nii", "--size", "size.txt", *flags]
        subprocess.run([BIN / "mri_synthstrip", *words], cwd=work, check=True, stdout=subprocess.DEVNULL)
        return float((work / "size.txt").read_text().split()[0]), load(work / "mask.nii")[0] > 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    flags = ["--model", str(arguments.model.resolve())] if arguments.model else []
    for name in HELD_OUT:
        labels, affine = load(arguments.data / f"train/labels/training_seg_{name}.nii.gz")
        cavity = np.count_nonzero((labels > 0) & (labels < 500))
        print(f"map {name}: {100 * strip(drawn_head(labels), affine, flags)[0] / cavity - 100:+.1f} % from the cavity")
    for name in HEADS:
        mri = arguments.data / "check" / name / "mri"
        (head, affine), labels = load(mri / "T1.mgz"), load(mri / "aseg.mgz")[0]
        size, mask = strip(head, affine, flags)
        atrophied = strip(with_shrunken_brain(head, labels, 0.97), affine, flags)[0]
        print(
            f"{name}: {size / 1000:.0f} ml, {100 * atrophied / size - 100:+.1f} % with a brain 8.7 % smaller;",
            f"the mask keeps {100 * mask[labels > 0].mean():.2f} % at",
            f"{mask.sum() / np.count_nonzero(load(mri / 'brainmask.mgz')[0]):.2f} times FreeSurfer's size",
        )


if __name__ == "__main__":
    main()
