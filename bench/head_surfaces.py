"""Makes a finished subject's boundary-element surfaces as MNE does, and measures where they lie.

python bench/head_surfaces.py SUBJECT
"""

import sys
import tempfile
from pathlib import Path

import nibabel as nib
import numpy as np
from nibabel.freesurfer import read_geometry
from scipy import ndimage
from scipy.spatial import cKDTree
from timing import BIN, timed

SKIN_LEVEL = 27


def main() -> None:
    subject = Path(sys.argv[1])
    scan = nib.MGHImage.from_filename(subject / "mri/T1.mgz")
    to_voxels = np.linalg.inv(scan.header.get_vox2ras_tkr())
    with tempfile.TemporaryDirectory() as folder:
        timed([BIN / "mri_watershed", "-useSRAS", "-surf", f"{folder}/bem", subject / "mri/T1.mgz", f"{folder}/ws.mgz"])
        skull, faces = read_geometry(f"{folder}/bem_inner_skull_surface")
        skin = read_geometry(f"{folder}/bem_outer_skin_surface")[0]

    def distances(points: np.ndarray, solid: np.ndarray) -> np.ndarray:
        solid = np.pad(ndimage.binary_fill_holes(solid), 1)
        edge = np.argwhere(solid & ~ndimage.binary_erosion(solid)) - 1
        return np.asarray(cKDTree(edge).query(nib.affines.apply_affine(to_voxels, points))[0])

    pial = np.concatenate([read_geometry(subject / f"surf/{side}.pial")[0] for side in ("lh", "rh")])
    a, b, c = skull[faces.T]
    nearest = cKDTree((a + b + c) / 3).query(pial)[1]
    outside = np.einsum("ij,ij->i", pial - a[nearest], np.cross(b - a, c - a)[nearest]) > 0
    mask = np.asarray(nib.MGHImage.from_filename(subject / "mri/brainmask.mgz").dataobj) > 0
    to_edge = distances(skin, np.asarray(scan.dataobj) > SKIN_LEVEL)
    print(
        f"{subject.name}: {outside.sum()} pial vertices outside the inner skull, which lies a median of "
        f"{np.median(distances(skull, mask)):.1f} mm from the mask; {100 * np.mean(to_edge < 2):.1f} % of the skin "
        f"within 2 mm of the head's edge, median {np.median(to_edge):.1f} mm"
    )


if __name__ == "__main__":
    main()
