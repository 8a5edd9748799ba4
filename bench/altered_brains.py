"""Alters a subject's scan in known ways, reconstructs each, and prints how the results follow.

    python bench/altered_brains.py SUBJECT [--gpu] [--only CHANGE...] [--keep FOLDER]

SUBJECT was made by this gyrus on the same back end.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import nibabel as nib
import numpy as np
from nibabel.freesurfer import read_annot, read_geometry
from numpy.typing import NDArray
from planted_faults import Subject
from scipy import ndimage, spatial
from steadiness import apart, column
from timing import BIN

Rerun = Callable[[NDArray], Path]


def voxels(subject: Subject, name: str) -> NDArray:
    return np.asarray(subject.image(name).dataobj, np.float32)


def stroke(subject: Subject, rerun: Rerun) -> str:
    """A cavity of 45 mm in the left hemisphere, around the supramarginal gyrus."""
    head, labels, centre, radius = voxels(subject, "orig"), voxels(subject, "aseg"), subject.spot(1031), 22.5
    lost = (subject.squared_distances(centre) < radius**2) & np.isin(labels, (2, 3, 77))
    share = ndimage.gaussian_filter(lost.astype(np.float32), 0.7)
    after = rerun(head + share * (np.median(head[labels == 4]) - head))
    (points, regions), (new_points, new_regions) = (
        (read_geometry(folder / "surf/lh.white")[0], read_annot(folder / "label/lh.aparc.annot")[0])
        for folder in (subject.folder, after)
    )
    cavity = nib.affines.apply_affine(subject.image("orig").header.get_vox2ras_tkr(), np.argwhere(lost))
    far = (regions > 0) & np.isinf(spatial.KDTree(cavity).query(points, distance_upper_bound=20)[0])
    changed = new_regions[spatial.KDTree(new_points).query(points[far])[1]] != regions[far]
    return f"{lost.sum() / 1000:.0f} ml lost; {100 * changed.mean():.1f} % of the cortex over 20 mm away changes region"


def hippocampus(subject: Subject, rerun: Rerun) -> str:
    """Warps the left one smaller, by a flow that dies out within about 10 mm."""
    head, inside = voxels(subject, "orig"), (voxels(subject, "aseg") == 17).astype(np.float32)
    box = tuple(slice(axis.min() - 24, axis.max() + 24) for axis in inside.nonzero())
    outward = -np.stack(np.gradient(ndimage.gaussian_filter(inside[box], 3)))
    grid = np.indices(outward.shape[1:])

    def warped(values: NDArray, strength: float, order: int) -> NDArray:
        return ndimage.map_coordinates(values[box], grid + strength * outward, order=order, mode="nearest")

    strengths = np.linspace(0, 16, 17)
    ratios = [warped(inside, strength, 1).sum() / inside.sum() for strength in strengths]
    head[box] = warped(head, float(np.interp(-0.85, np.negative(ratios), strengths)), 3)
    before, after = (column(f / "stats/aseg.stats", 4, 3)["Left-Hippocampus"] for f in (subject.folder, rerun(head)))
    return f"15 % smaller is measured as {100 - 100 * after / before:.1f} % smaller"


def trace_of_noise(subject: Subject, rerun: Rerun) -> str:
    head = voxels(subject, "orig")
    return apart([(subject.folder, rerun(head + (head > 0) * np.random.default_rng(0).normal(0, 0.3, head.shape)))])


CHANGES = {change.__name__: change for change in (stroke, hippocampus, trace_of_noise)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("subject", type=Path)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--only", nargs="+", choices=CHANGES, default=list(CHANGES))
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    subject = Subject(arguments.subject)
    with tempfile.TemporaryDirectory() as scratch:
        work = arguments.keep or Path(scratch)
        for name in arguments.only:

            def rerun(head: NDArray, name: str = name) -> Path:
                scan = work / f"{name}.mgh"
                nib.save(nib.MGHImage(head.clip(0).astype(np.float32), subject.image("orig").affine), scan)
                words = ["-i", scan, "-sd", work, "-s", name, "-all", *["-use-cuda"] * arguments.gpu]
                subprocess.run([BIN / "recon-all", *map(str, words)], check=True, stdout=subprocess.DEVNULL)
                return work / name

            print(f"{name}: {CHANGES[name](subject, rerun)}", flush=True)


if __name__ == "__main__":
    main()
