"""Compares one of our subjects with FreeSurfer's reconstruction of the same conformed scan, and records the figures.

python bench/agreement.py OURS THEIRS
"""

import sys
from pathlib import Path

import nibabel as nib
import numpy as np
from atlas_accuracy import make_atlas, structure_dice, voxels
from results import record


def talairach_gap(ours: Path, theirs: Path) -> float:
    aseg = theirs / "mri/aseg.mgz"
    brain = nib.affines.apply_affine(make_atlas.load(aseg).affine, np.argwhere(voxels(aseg) > 0)[::100])
    a, b = (make_atlas.read_xfm(subject / "mri/transforms/talairach.xfm") for subject in (ours, theirs))
    return float(np.sqrt((nib.affines.apply_affine(a - b, brain) ** 2).sum(1).mean()))


def euler_number(path: Path) -> int:
    points, faces = nib.freesurfer.read_geometry(path)
    edges = np.unique(np.sort(faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
    return len(points) - len(edges) + len(faces)


def mean_thickness(subject: Path) -> float:
    values = np.concatenate([nib.freesurfer.read_morph_data(subject / f"surf/{side}h.thickness") for side in "lr"])
    return float(values[values > 0.1].mean())


def main() -> None:
    ours, theirs = map(Path, sys.argv[1:])
    their_labels = voxels(theirs / "mri/aseg.mgz")
    kept = (voxels(ours / "mri/brainmask.mgz")[their_labels > 0] > 0).mean()
    dice = np.mean(list(structure_dice(voxels(ours / "mri/aseg.mgz"), their_labels).values()))
    before, after = (euler_number(ours / f"surf/lh.{name}") for name in ("orig.nofix", "orig"))
    figures = {
        "mri_em_register": f"{talairach_gap(ours, theirs):.1f} mm RMS from FreeSurfer's talairach.xfm",
        "mri_watershed": f"Keeps {100 * kept:.2f} % of FreeSurfer's brain",
        "mri_ca_label": f"Deep structures: Dice {dice:.3f} with FreeSurfer's",
        "mris_fix_topology": f"Euler number {before} to {after}",
        "recon-all": f"Mean thickness {mean_thickness(ours) - mean_thickness(theirs):+.2f} mm from FreeSurfer's",
    }
    for tool, figure in figures.items():
        print(f"{tool}: {figure}")
        record(tool, accuracy=figure)


if __name__ == "__main__":
    main()
