"""Packs FreeSurfer's fsaverage into the files that `gyrus fsaverage` expands.

    python training/pack_fsaverage.py TRAIN_DATA data/fsaverage

TRAIN_DATA holds `fsaverage`, and `fsaverage5` as nilearn ships it.
"""

import argparse
import gzip
from pathlib import Path

import nibabel as nib
import numpy as np
from numpy.typing import NDArray


def save(path: Path, frames: list[NDArray[np.inexact]]) -> None:
    image = nib.MGHImage(np.stack(frames, axis=1).astype(np.float32)[:, None, None, :], np.eye(4))
    path.write_bytes(gzip.compress(image.to_bytes(), mtime=0))


def rounded(values: NDArray[np.float32], bits: int) -> NDArray[np.float32]:
    """To multiples of 2 ** -bits, whose floats end in zeros that pack well."""
    return np.ldexp(np.round(np.ldexp(values, bits)), -bits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train_data", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    full = arguments.train_data / "fsaverage"
    for hemisphere, side in (("lh", "left"), ("rh", "right")):
        shapes = [
            nib.GiftiImage.from_filename(arguments.train_data / f"fsaverage5/{name}_{side}.gii.gz").agg_data()[0]
            for name in ("white", "pial", "infl")
        ]
        save(arguments.output / f"{hemisphere}.shapes.mgz", [rounded(axis, 8) for shape in shapes for axis in shape.T])
        area, cortex = (
            nib.MGHImage.from_bytes((full / name).read_bytes()).get_fdata().ravel()
            for name in (f"surf/{hemisphere}.white.avg.area.mgh", f"label/{hemisphere}.fsaverage.cortex.mask.mgh")
        )
        curv, sulc = (nib.freesurfer.read_morph_data(full / f"surf/{hemisphere}.{name}") for name in ("curv", "sulc"))
        save(arguments.output / f"{hemisphere}.maps.mgz", [area, cortex, rounded(curv, 11), rounded(sulc, 9)])
        annotation = arguments.output / f"{hemisphere}.aparc.annot"
        nib.freesurfer.write_annot(annotation, *nib.freesurfer.read_annot(full / "label" / annotation.name))
        Path(f"{annotation}.gz").write_bytes(gzip.compress(annotation.read_bytes(), mtime=0))
        annotation.unlink()


if __name__ == "__main__":
    main()
