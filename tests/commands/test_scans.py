"""Scans as labs have them, as far as conforming. bench/scan_variants.py takes the same forms to the end."""

import shutil
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
import scan_forms
from scipy import ndimage

TEMPLATES = Path("/usr/share/mricron/templates")


@pytest.fixture(scope="module")
def head():
    return scan_forms.load_head(TEMPLATES / "ch2.nii.gz", TEMPLATES / "ch2bet.nii.gz")


@pytest.fixture(scope="module")
def probes(head):
    """Scanner positions all over the brain, and the clean scan's values there, blurred as by interpolation."""
    voxels = np.argwhere(ndimage.minimum_filter(head.brain, 3))[::37]
    return nib.affines.apply_affine(head.affine, voxels), ndimage.gaussian_filter(head.values, 0.6)[tuple(voxels.T)]


def sample(image, points):
    voxels = nib.affines.apply_affine(np.linalg.inv(image.affine), points)
    return ndimage.map_coordinates(np.asarray(image.dataobj), voxels.T, output="f4", order=1, cval=np.nan)


@pytest.mark.parametrize("name", scan_forms.FORMS)
def test_each_form_conforms_to_the_same_brain(run, tmp_path, head, probes, name):
    scan = scan_forms.make(name, head, tmp_path)
    run("recon-all", "-i", scan.path, "-s", "s", "-motioncor", "-noqc", *scan.flags)
    conformed = nib.load(tmp_path / "s/mri/orig.mgz")
    voxel_mm = 0.7 if "-hires" in scan.flags else 1
    assert conformed.header.get_zooms() == pytest.approx([voxel_mm] * 3)
    assert nib.aff2axcodes(conformed.affine) == tuple("LIA") and conformed.get_data_dtype() == "u1"
    assert conformed.shape == (256 if voxel_mm == 1 else 310,) * 3

    points, clean = probes
    found = sample(conformed, nib.affines.apply_affine(scan.motion, points))
    assert np.isfinite(found).all(), "the brain is cropped"
    assert 60 < np.percentile(found, 80) < 250
    if name == "strong_bias":
        clean = sample(nib.load(scan.path), points)
    assert np.corrcoef(clean, found)[0, 1] > 0.97
    assert abs(np.polyfit(clean, found, 1)[1]) < 0.06 * found.mean(), "the zero level has moved"
    assert np.mean(np.abs(found / found.mean() - clean / clean.mean()) > 0.45) < 2e-4, "there are holes or spikes"
    if name == "mp2rage_air":
        air = np.argwhere(ndimage.minimum_filter(head.air(), 7))[::101]
        assert np.nanmean(sample(conformed, nib.affines.apply_affine(head.affine, air))) < 2
    shutil.rmtree(tmp_path / name)


def refusal(run, tmp_path, scan):
    cause = run("recon-all", "-i", scan, "-s", "s", "-autorecon1", fails=True).stderr
    assert not (tmp_path / "s/mri/brainmask.mgz").exists()
    return cause


def coarse(head):
    return head.values[::2, ::2, ::2], head.affine @ np.diag([2, 2, 2, 1])


def test_doubtful_scans_are_refused_before_a_subject_is_made(run, tmp_path, head):
    values, affine = coarse(head)
    opposed = nib.Nifti1Image(values, affine)
    opposed.set_qform(np.diag([-1, 1, 1, 1]) @ affine, 1)
    images = {
        "opposite handedness": opposed,
        "neither a qform nor an sform": nib.Nifti1Image(values, None),
        "2 frames": nib.Nifti1Image(np.stack([values, values], -1), affine),
        "not that of a whole head": nib.Nifti1Image(values[:, :, 40:50], affine),
        "thicker than the cortex": nib.Nifti1Image(values[:, :, ::3], affine @ np.diag([1, 1, 3, 1])),
    }
    for cause, image in images.items():
        image.to_filename(tmp_path / "scan.nii")
        assert cause in refusal(run, tmp_path, "scan.nii")
    nib.AnalyzeImage(values, affine).to_filename(tmp_path / "old.img")
    assert "left and right are unknown" in refusal(run, tmp_path, "old.img")
    assert not (tmp_path / "s").exists()


def test_doubtful_dicom_is_refused(run, tmp_path, head, monkeypatch):
    folder = tmp_path / "dicom"
    folder.mkdir()
    assert "no DICOM image" in refusal(run, tmp_path, folder)
    scan_forms.write_dicom_series(*coarse(head), folder, 3, "mprage")
    (folder / "IM3_0040").rename(tmp_path / "lost")
    assert "probably missing" in refusal(run, tmp_path, folder)
    (tmp_path / "lost").rename(folder / "IM3_0040")
    scan_forms.write_dicom_series(*coarse(head), folder, 4, "flair")
    cause = refusal(run, tmp_path, folder)
    assert "2 series" in cause and "3_mprage" in cause and "4_flair" in cause
    monkeypatch.setenv("PATH", "/nonexistent")
    assert "needs the program dcm2niix" in refusal(run, tmp_path, folder)


@pytest.mark.parametrize(
    ("cause", "levels"),
    [
        ("not a T1-weighted head|not like a T1-weighted head", [0, 240, 130, 90, 60]),
        ("not a T1-weighted head", [0, 40, 130, 105, 120]),
        ("it is a CT", [-1000, 5, 40, 30, -80]),
    ],
    ids=["T2", "FLAIR", "CT"],
)
def test_other_contrasts_are_refused(run, tmp_path, head, cause, levels):
    values, affine = coarse(head)
    brain = head.brain[::2, ::2, ::2]
    other = np.interp(values / head.white, [0.05, 0.25, 0.72, 1, 1.6], levels)
    other = np.where(brain, other, np.where(values > 0.3 * head.white, levels[3], levels[0]))
    nib.Nifti1Image(other.astype("f4"), affine).to_filename(tmp_path / "scan.nii")
    found = refusal(run, tmp_path, "scan.nii")
    assert any(words in found for words in cause.split("|")), found
