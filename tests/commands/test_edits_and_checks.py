"""Edits that only a real head can show, and the quality checks. test_reruns.py has the other edits."""

import json

import nibabel as nib
import numpy as np
import pytest
from planted_faults import FAULTS, Subject
from scipy import ndimage


def voxels(path):
    return np.asarray(nib.load(path).dataobj).copy()


def edit(path, values):
    image = nib.load(path)
    nib.save(nib.MGHImage(values, image.affine, image.header), path)


def checks(subject):
    return {check["name"]: check for check in json.loads((subject / "stats/qc.json").read_text())["checks"]}


def failed(subject):
    return {name for name, check in checks(subject).items() if not check["passed"]}


@pytest.fixture
def recon(run, colin):
    return lambda *flags: run("recon-all", "-sd", colin.parent, "-s", colin.name, *flags)


def test_a_good_brain_passes_every_check(finished):
    assert len(checks(finished)) == 43 and failed(finished) == set()


def test_a_wrong_talairach_transform_is_kept_used_and_reported(recon, colin):
    path, before = colin / "mri/transforms/talairach.xfm", checks(colin)["intracranial_volume_ml"]["value"]
    rows = np.array([line.strip(";").split() for line in path.read_text().splitlines()[-3:]], float)
    text = "MNI Transform File\nLinear_Transform =\n" + "\n".join(" ".join(map(str, row)) for row in 1.4 * rows) + ";\n"
    path.write_text(text)
    lta = (colin / "mri/transforms/talairach.xfm.lta").read_text()
    done = recon("-talairach")
    assert path.read_text() == text and (colin / "mri/transforms/talairach.xfm.lta").read_text() != lta
    assert checks(colin)["intracranial_volume_ml"]["value"] == pytest.approx(before / 1.4**3, rel=1e-3)
    assert {"talairach_gap_mm", "mask_over_intracranial_volume"} <= failed(colin)
    assert "QUALITY CHECK FAILED" in done.stderr and "-segstats" in done.stderr
    assert checks(colin)["mask_over_intracranial_volume"]["meaning"] in (colin / "report.html").read_text()


def test_what_is_erased_from_the_mask_leaves_the_brain(recon, colin):
    mask = voxels(colin / "mri/brainmask.mgz")
    mask[100:110, 60:100, 120:130] = 1
    edit(colin / "mri/brainmask.mgz", mask)
    assert voxels(colin / "mri/brain.finalsurfs.mgz")[100:110, 60:100, 120:130].any()
    recon("-skullstrip", "-maskbfs", "-force", "-noqc", "-noreport")
    np.testing.assert_array_equal(voxels(colin / "mri/brainmask.mgz"), mask)
    assert not voxels(colin / "mri/brain.finalsurfs.mgz")[100:110, 60:100, 120:130].any()


def test_control_points_brighten_their_surroundings(recon, colin):
    brain, image = voxels(colin / "mri/brain.mgz"), nib.load(colin / "mri/brain.mgz")
    dark = np.argwhere((voxels(colin / "mri/aseg.presurf.mgz") == 2) & (ndimage.maximum_filter(brain, 3) < 100))
    points = dark[np.linalg.norm(dark - dark[len(dark) // 2], axis=1) < 12]
    places = nib.affines.apply_affine(image.header.get_vox2ras_tkr(), points)
    np.savetxt(colin / "tmp/control.dat", places, footer=f"info\nnumpoints {len(points)}\nuseRealRAS 0", comments="")
    lines = recon("-autorecon2-cp", "-dontrun").stdout.splitlines()
    assert lines[0].startswith("mri_normalize") and "control.dat" in lines[0]
    recon("-normalization2", "-noqc", "-noreport")
    assert voxels(colin / "mri/brain.mgz")[tuple(points.T)].mean() > brain[tuple(points.T)].mean() + 5


@pytest.mark.parametrize(
    ("flag", "first", "last"),
    [("-autorecon2-wm", "mri_fill", "mris_curvature"), ("-autorecon-pial", "mri_mask", "mri_segstats")],
)
def test_freesurfers_flags_for_edits_start_where_they_should(recon, flag, first, last):
    lines = recon(flag, "-dontrun", "-noqc").stdout.splitlines()
    assert (lines[0].split()[0], lines[-1].split()[0]) == (first, last)


def test_planted_faults_fail_their_checks_at_their_places(run, colin):
    wanted = {
        "a gyrus cut from the mask": "brain_outside_mask_ml",
        "ventricle painted into the putamen": "labels_against_network_ml",
        "pial sunk into a gyrus": "rh_white_outside_pial_ml",
        "white pulled back from a gyrus": "lh_white_surface_too_deep_ml",
        "the central gyri swapped": "rh_region_out_of_place_percent",
        "entorhinal cortex lost": "lh_region_out_of_place_percent",
        "a dark temporal lobe": "signal_loss_percent",
        "noise": "lh_contrast_to_noise",
    }
    places = {check: FAULTS[fault](Subject(colin)) for fault, check in wanted.items()}
    stderr = run("recon_qc", "--sd", colin.parent, colin.name).stderr
    assert set(places) <= failed(colin) and len(stderr.splitlines()) == len(failed(colin))
    assert not {"atlas_disagreement_percent", "talairach_gap_mm", "rh_pial_surface_too_far_ml"} & failed(colin)
    for name, voxel in places.items():
        assert voxel is None or np.linalg.norm(checks(colin)[name]["voxel"] - voxel) < 20, name
    assert "entorhinal, which is missing" in stderr and checks(colin)["signal_loss_percent"]["place"] in stderr
    assert "brain_outside_scan_percent" not in stderr
    Subject(colin).cut_off_crown()
    assert "brain_outside_scan_percent" in run("recon_qc", "--sd", colin.parent, colin.name).stderr


def test_thin_and_lopsided_cortex_is_listed_but_passes(run, colin):
    for name in ("thickness", "volume"):
        path = colin / f"surf/rh.{name}"
        nib.freesurfer.write_morph_data(path, 0.5 * nib.freesurfer.read_morph_data(path))
    done = run("recon_qc", "--sd", colin.parent, colin.name)
    unusual = {name for name, check in checks(colin).items() if check["unusual"]}
    assert {"rh_mean_thickness_mm", "rh_cortex_ml", "thickness_asymmetry_mm", "cortex_asymmetry_percent"} <= unusual
    assert "lh_mean_thickness_mm" not in unusual and failed(colin) == set()
    assert done.stderr == "" and done.stdout.count("Unusual, but no fault") == len(unusual)
