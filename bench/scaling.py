"""How time and memory grow with ten times the voxels, or nine times the vertices.

python bench/scaling.py SUBJECT [--gpu]
"""

import sys
import tempfile
from pathlib import Path

import nibabel as nib
import numpy as np
from timing import ours, timed

VOLUME_LINES = [
    "mri_convert {0}.mgz {0}.nii.gz",
    "mri_nu_correct.mni --i {0}.mgz --o {0}.nu.mgz --white-110",
    "mri_normalize {0}.nu.mgz {0}.T1.mgz",
    "mri_em_register {0}.nu.mgz default {0}.lta",
    "mri_watershed -T1 {0}.T1.mgz {0}.brain.mgz",
    "mri_ca_normalize -mask {0}.brain.mgz {0}.nu.mgz default {0}.lta {0}.norm.mgz",
    "mri_ca_label {0}.norm.mgz {0}.lta default {0}.aseg.mgz",
]
SURFACE_LINES = [
    "mris_smooth -nw {0}/lh.smoothwm {0}/lh.smoother",
    "mris_curvature -w {0}/lh.smoothwm",
    "mris_remove_intersection {0}/lh.smoothwm {0}/lh.clear",
    "mris_inflate {0}/lh.smoothwm {0}/lh.inflated",
    "mris_sphere {0}/lh.inflated {0}/lh.sphere",
    "mris_register {0}/lh.sphere default {0}/lh.sphere.reg",
]


def split_in_nine(points: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each new vertex is the mean of three corners, with repeats, so sorting those names it."""
    small = (
        "aaa aab aac,aab abb abc,aab abc aac,aac abc acc,abb bbb bbc,abb bbc abc,abc bbc bcc,abc bcc acc,acc bcc ccc"
    )
    corners = ["abc".index(letter) for letter in small if letter.isalpha()]
    triples = np.sort(faces[:, corners].reshape(-1, 3)).astype(np.int64)
    _, first, new_faces = np.unique(triples @ len(points) ** np.arange(3), return_index=True, return_inverse=True)
    return points[triples[first]].mean(1), new_faces.reshape(-1, 3)


def main() -> None:
    subject, gpu = Path(sys.argv[1]).resolve(), "--gpu" in sys.argv
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "usual.mgz").symlink_to(subject / "mri/orig.mgz")
        timed(ours("mri_convert --conform_size 0.464 usual.mgz large.mgz"), folder)
        mesh = nib.freesurfer.read_geometry(subject / "surf/lh.smoothwm")
        for size, (points, faces) in {"usual": mesh, "large": split_in_nine(*mesh)}.items():
            (folder / size).mkdir()
            nib.freesurfer.write_geometry(folder / size / "lh.smoothwm", points, faces)
        print("| Command | Input grows | Time grows | Memory grows |\n|---|---:|---:|---:|")
        for line in VOLUME_LINES + SURFACE_LINES:
            usual, large = (timed(ours(line.format(size), gpu), folder) for size in ("usual", "large"))
            growth = 10 if line in VOLUME_LINES else 9, large.cpu / usual.cpu, large.peak_gib / usual.peak_gib
            print("| {} | {} | {:.1f} | {:.1f} |".format(line.split()[0], *growth), flush=True)


if __name__ == "__main__":
    main()
