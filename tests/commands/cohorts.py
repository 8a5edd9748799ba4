"""Small BIDS data sets for the tests."""

import nibabel as nib
from conftest import HEAD

# recon-all's flags for importing, averaging and conforming alone.
QUICKLY = "-autorecon1 -nonuintensitycor -notalairach -nonormalization -noskullstrip".split()


def add_scan(data_set, name, gain=1):
    """`name` is such as sub-01_ses-a_run-1."""
    folder = data_set.joinpath(*[part for part in name.split("_") if part[:4] in ("sub-", "ses-")], "anat")
    folder.mkdir(parents=True, exist_ok=True)
    head = nib.load(HEAD).slicer[::3, ::3, ::3]
    path = folder / f"{name}_T1w.nii.gz"
    nib.Nifti1Image(gain * head.get_fdata(dtype="f4"), head.affine).to_filename(path)
    return path


def times_of_results(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.suffix in (".mgz", ".html", ".tsv")}
