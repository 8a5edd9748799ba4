"""Compares smoothing and clusters with FreeSurfer's own results on fsaverage. It exits 1 if they differ.

    python bench/group_reference.py DATA

DATA holds `smoothing`, from dfsp-spirit/brainload, and `surfcluster`, from SereDef/verywise.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from group_study import call, cluster_rows, load_frames


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--gpu", action="store_true")
    arguments = parser.parse_args()
    twin = "_cuda" * arguments.gpu
    smoothing, clusters = (arguments.data.resolve() / name for name in ("smoothing", "surfcluster"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        flags = "--prune --s fsaverage --hemi lh --fwhm 10 --cortex --tval smooth.mgh --sval".split()
        call(folder, "mri_surf2surf" + twin, *flags, smoothing / "lh.area.fsaverage.mgh")
        error = np.abs(
            load_frames(folder / "smooth.mgh") - load_frames(smoothing / "lh.area.fwhm10.fsaverage.mgh")
        ).max()
        print(f"The smoothed maps differ by at most {error:.1e}")

        flags = "--subject fsaverage --hemi lh --thmin 3 --minarea 50 --annot aparc --no-fixmni".split()
        files = ["--in", clusters / "lh.area.stack1.-log10p.mgh", "--mask", clusters / "lh.area.finalMask.mgh"]
        call(folder, "mri_surfcluster" + twin, *flags, *files, "--sum", "summary", "--ocn", "ocn.mgh")
        stem = clusters / "lh.area.stack1.cache.th30.abs.sig"
        differing = np.count_nonzero(load_frames(folder / "ocn.mgh") != load_frames(Path(f"{stem}.ocn.mgh")))
        print(f"{differing} vertices have another cluster number")
        tables = [cluster_rows(path) for path in (folder / "summary", Path(f"{stem}.cluster.summary"))]
    for title, rows in zip(("gyrus", "FreeSurfer"), tables, strict=True):
        print(title, *rows, sep="\n")
    ours, theirs = (
        [[row[key] for key in ("Max", "VtxMax", "Size(mm^2)", "NVtxs", "Annot")] for row in rows] for rows in tables
    )
    raise SystemExit(0 if error <= 1e-5 and differing == 0 and ours == theirs else 1)


if __name__ == "__main__":
    main()
