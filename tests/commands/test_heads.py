"""Finding the head: mri_synthstrip, the head's size, and heads that are old or not the same."""

import json
import shutil

import nibabel as nib
import numpy as np
import pytest
from conftest import HEAD
from head_size import with_shrunken_brain
from outputs import measures, voxels
from scipy import ndimage


def head_size(path):
    mm3, kind = path.read_text().split()
    return float(mm3), kind


@pytest.fixture
def head(finished):
    image = nib.load(finished / "mri/orig.mgz")
    return image.get_fdata(dtype="f4"), image.affine, voxels(finished / "mri/aseg.mgz")


def test_synthstrip_writes_a_scan_a_mask_and_distances_that_agree(run, tmp_path, head):
    values, affine, labels = head
    nib.save(nib.Nifti1Image(values - 5, affine), tmp_path / "in.nii")
    run("mri_synthstrip", "-i", "in.nii", "-o", "out.nii", "-m", "mask.nii", "-d", "distance.nii", "-b", 2)
    mask, distance = voxels(tmp_path / "mask.nii") > 0, voxels(tmp_path / "distance.nii")
    np.testing.assert_array_equal(mask, distance < 2)
    np.testing.assert_array_equal(voxels(tmp_path / "out.nii"), np.where(mask, values - 5, -5))
    assert (distance[labels > 0] < 1).mean() > 0.995 and (distance.min(), distance.max()) == pytest.approx((-20, 20))
    run("mri_synthstrip", "-i", "in.nii", "-m", "tight.nii", "--no-csf", "-t", 1)
    tight = voxels(tmp_path / "tight.nii") > 0
    assert tight[labels > 0].mean() > 0.99 and tight.sum() < 0.92 * (distance < 1).sum()


def test_synthstrip_follows_each_frame_of_another_contrast(run, tmp_path, head):
    values, affine, labels = head
    inside = ndimage.binary_dilation(ndimage.binary_closing(labels[::3, ::3, ::3] > 0, iterations=2))
    coarse = ndimage.gaussian_filter(values, 1)[::3, ::3, ::3] / np.median(values[labels == 2])
    bold = np.where(inside, np.interp(coarse, [0.25, 0.72, 1], [200, 120, 90]), 25 * coarse).astype("f4")
    frames = np.stack([bold, np.roll(bold, 5, 0)], -1)
    nib.save(nib.Nifti1Image(frames, affine @ np.diag([3, 3, 3, 1])), tmp_path / "bold.nii")
    run("mri_synthstrip", "-i", "bold.nii", "-m", "mask.nii", "-o", "out.nii", "-f", 7)
    masks, brain = voxels(tmp_path / "mask.nii") > 0, labels[::3, ::3, ::3] > 0
    assert masks[..., 0][brain].mean() > 0.99 and masks[..., 1][np.roll(brain, 5, 0)].mean() > 0.99
    assert masks[..., 0].sum() < 1.15 * inside.sum()
    assert (voxels(tmp_path / "out.nii")[~masks] == 7).all()


def test_synthstrip_refuses_what_it_cannot_do(run, tmp_path):
    nib.save(nib.Nifti1Image(np.zeros((64, 64, 64), "f4"), np.eye(4)), tmp_path / "blank.nii")
    assert "blank.nii" in run("mri_synthstrip", "-i", "blank.nii", "-m", "mask.nii", fails=True).stderr
    assert "nothing to write" in run("mri_synthstrip", "-i", HEAD, fails=True).stderr
    assert "not a gyrus network" in run("mri_synthstrip", "-i", HEAD, "-m", "m.nii", "--model", HEAD, fails=True).stderr
    assert not (tmp_path / "mask.nii").exists()


def test_etiv_is_the_cavity_and_does_not_shrink_with_the_brain(run, tmp_path, finished, head):
    mm3, kind = head_size(finished / "stats/head_size.txt")
    found = measures(finished / "stats/aseg.stats")
    assert kind == "measured" and (found["eTIV"], found["sTIV"]) == pytest.approx((mm3, mm3), rel=2e-3)
    values, affine, labels = head
    nib.save(nib.Nifti1Image(with_shrunken_brain(values, labels, 0.97), affine), tmp_path / "old.nii")
    run("recon-all", "-i", "old.nii", "-s", "old", "-motioncor", "-nuintensitycor", "-talairach", "-noreport")
    checks = {
        check["name"]: check["value"] for check in json.loads((tmp_path / "old/stats/qc.json").read_text())["checks"]
    }
    assert 1000 * checks["intracranial_volume_ml"] == pytest.approx(mm3, rel=0.02)


def test_the_watershed_keeps_gyri_that_wide_sulci_part(run, tmp_path, head):
    values, affine, labels = head
    far_from_white = ~ndimage.binary_dilation(np.isin(labels, (2, 41)), np.ones((3, 3, 3)))
    lost = np.isin(labels, (3, 42)) & far_from_white
    lost |= (labels == 0) & ndimage.binary_dilation(lost)
    wasted = ndimage.gaussian_filter(np.where(lost, 0.6 * np.median(values[labels == 4]), values).astype("f4"), 0.7)
    nib.save(nib.Nifti1Image(wasted, affine), tmp_path / "old.nii")
    run("mri_watershed", "old.nii", "brain.nii")
    run("mri_watershed", "-cut-dura", "old.nii", "tight.nii")
    usual, tight = (voxels(tmp_path / name) > 0 for name in ("brain.nii", "tight.nii"))
    assert usual[(labels > 0) & ~lost].mean() > 0.998 and tight[(labels > 0) & ~lost].mean() > 0.995
    assert tight.sum() < usual.sum()


def test_measured_and_estimated_head_sizes_are_not_mixed(run, tmp_path, finished, head, study):
    values, affine, labels = head
    nib.save(nib.Nifti1Image(values * ndimage.binary_dilation(labels > 0, iterations=2), affine), tmp_path / "in.nii")
    names = [line.split()[1] for line in (tmp_path / "study.fsgd").read_text().splitlines() if line.startswith("Input")]
    whole, stripped = (shutil.copytree(finished / "stats", tmp_path / name / "stats") for name in names[:2])
    run(*study.FIT)
    run("mri_synthstrip", "-i", "in.nii", "--size", stripped / "head_size.txt")
    assert head_size(stripped / "head_size.txt")[1] == "estimated"
    for name in ("aseg.stats", "lh.aparc.stats"):
        (stripped / name).write_text((whole / name).read_text().replace("HeadSize measured", "HeadSize estimated"))

    table = ["--subjects", *names[:2], "-t", "table.tsv"]
    for words in (["asegstats2table"], ["aparcstats2table", "--hemi", "lh"]):
        assert f"that of {names[1]} is only estimated" in run(*words, *table, "--etiv", fails=True).stderr
    assert "covariate" in run("asegstats2table", *table).stderr
    assert "SegmentedTotalIntracranialVol" in (tmp_path / "table.tsv").read_text().split()
    assert "only estimated" in run(*study.FIT, fails=True).stderr
    (tmp_path / "study.fsgd").write_text((tmp_path / "study.fsgd").read_text().replace("icv", "activity"))
    run(*study.FIT)


def test_another_person_is_refused_as_a_second_run_but_a_shaken_repeat_is_not(run, tmp_path):
    image = nib.load(HEAD)
    values, affine = (
        ndimage.gaussian_filter(image.get_fdata(dtype="f4"), 0.5)[::2, ::2, ::2],
        image.affine @ np.diag([2, 2, 2, 1]),
    )
    turned = ndimage.rotate(values, 8, (1, 2), reshape=False, order=1)
    shaken = 0.6 * turned + 0.25 * np.roll(turned, 2, 1) + 0.15 * np.roll(turned, -5, 1)
    shaken += np.random.default_rng(0).normal(0, 6, values.shape)
    # A mirror image has the same skull, and is more alike than any other person.
    for name, scan in {"first": values, "shaken": abs(shaken), "other": values[::-1]}.items():
        nib.save(nib.Nifti1Image(scan.astype("f4"), affine), tmp_path / f"{name}.nii")
    run("recon-all", "-i", "first.nii", "-i", "shaken.nii", "-s", "same", "-motioncor", "-noqc", "-noreport")
    cause = run("recon-all", "-i", "first.nii", "-i", "other.nii", "-s", "two", "-motioncor", fails=True).stderr
    assert "not the same person" in cause and not (tmp_path / "two/mri/rawavg.mgz").exists()


def test_flags_for_hard_brains_reach_their_stages(run):
    flags = "-s s -all -dontrun -bigventricles -wsthresh 35 -gcut".split()
    lines = {line.split()[0]: line for line in run("recon-all", "-i", HEAD, *flags).stdout.splitlines()}
    assert "-h 35 -cut-dura" in lines["mri_watershed"]
    assert "-bigventricles" in lines["mri_ca_register"] and "-bigventricles" in lines["mri_ca_label"]


def test_a_folder_from_before_the_finder_and_the_network_goes_on(run, colin):
    for name in ("mri/head.mgz", "stats/head_size.txt", "mri/aseg.network.mgz", "mri/aseg.atlas.mgz"):
        (colin / name).unlink()
    assert "--fine-seg" not in run("recon-all", "-s", "colin", "-pial", "-dontrun").stdout
    assert "--fine-seg" in run("recon-all", "-s", "colin", "-all", "-dontrun").stdout
    assert run("recon-all", "-s", "colin", "-skullstrip", "-dontrun").stdout.startswith("mri_synthstrip")
    run("recon-all", "-s", "colin", "-segstats", "-noreport")
    assert "sTIV" not in measures(colin / "stats/aseg.stats") and "eTIV" in measures(colin / "stats/aseg.stats")
