"""One real head through the whole pipeline, and once more by replaying its commands."""

import filecmp
import os
import shutil
import subprocess
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
from conftest import BIN, HEAD, TEMPLATES
from nibabel import freesurfer
from outputs import measures, voxels
from scipy import ndimage


@pytest.fixture
def subject(reconstruction):
    return reconstruction


def test_the_volumes_are_conformed(subject):
    for name in "orig nu T1 brainmask norm aseg wm filled ribbon".split():
        image = nib.load(subject / f"mri/{name}.mgz")
        assert (image.shape, nib.aff2axcodes(image.affine)) == ((256,) * 3, tuple("LIA")), name
    assert np.median(voxels(subject / "mri/T1.mgz")[voxels(subject / "mri/aseg.mgz") == 2]) == pytest.approx(108, abs=4)


def test_the_mask_agrees_with_the_published_one(subject):
    ours, theirs = nib.load(subject / "mri/brainmask.mgz"), nib.load(TEMPLATES / "ch2bet.nii.gz")
    to_ours = np.linalg.inv(ours.affine) @ theirs.affine
    mask = ndimage.affine_transform(np.asarray(ours.dataobj), to_ours, output_shape=theirs.shape, order=0) > 0
    brain = np.asarray(theirs.dataobj) > 0
    assert mask[brain].mean() > 0.98
    assert mask.sum() < 1.3 * brain.sum()


@pytest.mark.parametrize(("side", "sign"), [("lh", -1), ("rh", 1)])
def test_the_surfaces_are_spheres_on_their_side(subject, side, sign):
    white, faces, info = freesurfer.read_geometry(subject / f"surf/{side}.white", read_metadata=True)
    assert len(white) - len(faces) // 2 == 2
    assert sign * (white + info["cras"])[:, 0].mean() > 20
    for name in "orig pial smoothwm inflated sphere".split():
        np.testing.assert_array_equal(freesurfer.read_geometry(subject / f"surf/{side}.{name}")[1], faces)
    a, b, c = freesurfer.read_geometry(subject / f"surf/{side}.sphere")[0][faces.T]
    assert (np.einsum("ij,ij->i", np.cross(b - a, c - a), a + b + c) > 0).all()
    maps = {name: freesurfer.read_morph_data(subject / f"surf/{side}.{name}") for name in ("sulc", "curv", "thickness")}
    cortex = freesurfer.read_label(subject / f"label/{side}.cortex.label")
    assert 2.2 < maps["thickness"][cortex].mean() < 3.2
    assert np.corrcoef(maps["sulc"], maps["curv"])[0, 1] > 0.3
    regions, _, names = freesurfer.read_annot(subject / f"label/{side}.aparc.annot")
    front, back = (white[regions == names.index(name), 1].mean() for name in (b"precentral", b"postcentral"))
    assert front > back + 5


def test_the_table_is_plausible(subject):
    found = measures(subject / "stats/aseg.stats")
    assert 0.65 < found["BrainSegVol"] / found["eTIV"] < 0.95
    assert found["lhCortexVol"] == pytest.approx((voxels(subject / "mri/aseg.mgz") == 3).sum(), rel=0.02)
    assert found["lhCortexVol"] == pytest.approx(found["rhCortexVol"], rel=0.05)
    assert len(np.loadtxt(subject / "stats/aseg.stats", usecols=1)) == 45


def test_the_logs_tell_of_success(subject):
    for name in ("recon-all.log", "recon-all-status.log"):
        assert "finished without error" in (subject / "scripts" / name).read_text().splitlines()[-1]
    assert "SUBJECT colin's head" in (subject / "scripts/recon-all.done").read_text()
    assert (subject / "touch/rh.sphmorph.touch").read_text().startswith("mris_sphere ")
    assert not list(subject.glob("scripts/IsRunning*")) and not list(subject.rglob(".gyrus-*.tmp"))


def test_replaying_the_commands_gives_the_same_files(subject):
    first = subject.with_name("first")
    shutil.copytree(subject, first)
    results = [
        p.relative_to(first) for p in first.rglob("*") if p.is_file() and p.parent.name not in ("scripts", "touch")
    ]
    results.remove(Path("report.html"))  # no command's result, since it shows their times
    for path in results:
        (subject / path).unlink()
    # Another thread count, which must not matter either.
    environment = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}", "OMP_NUM_THREADS": "3"}
    subprocess.run(["sh", "-e", subject / "scripts/recon-all.cmd"], check=True, env=environment, capture_output=True)
    assert [path for path in results if not filecmp.cmp(first / path, subject / path, shallow=False)] == []


def test_the_bem_surfaces_nest_around_the_pial(subject, run, tmp_path):
    run("mri_watershed", "-useSRAS", "-surf", "bem", subject / "mri/T1.mgz", "ws.mgz")
    layers = [freesurfer.read_geometry(tmp_path / f"bem_{name}_surface") for name in
              ("brain", "inner_skull", "outer_skull", "outer_skin")]  # fmt: skip
    assert all(len(points) == 10242 for points, _ in layers)
    outward = layers[3][0] - layers[0][0]
    for (inner, _), (outer, _) in zip(layers, layers[1:], strict=False):
        assert (np.einsum("ij,ij->i", outer - inner, outward) > 0).all()
    cortex = np.isin(voxels(subject / "mri/ribbon.mgz"), (3, 42))
    assert (voxels(tmp_path / "ws.mgz")[cortex] > 0).mean() > 0.995


def test_the_dense_scalp_lies_on_the_head(subject, run):
    run(
        "mkheadsurf",
        "-sd",
        subject.parent,
        "-subjid",
        subject.name,
        "-srcvol",
        "T1.mgz",
        "-thresh1",
        20,
        "-thresh2",
        20,
    )
    head = nib.load(subject / "mri/seghead.mgz")
    points, faces = freesurfer.read_geometry(subject / "surf/lh.seghead")
    assert len(points) > 100_000 and len(faces) % 2 == 0
    inside = ndimage.uniform_filter((np.asarray(head.dataobj) > 0).astype("f4"), 5)
    places = nib.affines.apply_affine(np.linalg.inv(head.header.get_vox2ras_tkr()), points)
    share = ndimage.map_coordinates(inside, places.T, order=1)
    assert ((share > 0) & (share < 1)).mean() > 0.99
    assert (np.asarray(head.dataobj)[voxels(subject / "mri/aseg.mgz") > 0] > 0).all()


def test_the_three_parts_make_the_whole(run):
    def lines(*flags):
        return run("recon-all", "-i", HEAD, "-s", "a", "-dontrun", *flags).stdout.splitlines()

    assert lines("-autorecon1", "-autorecon2", "-autorecon3") == lines("-all")
    assert lines("-autorecon1", "-autorecon2-volonly", "-autorecon2-perhemi", "-autorecon3") == lines("-all")
    assert "brainmask.mgz" in lines("-autorecon1", "-noqc")[-1]
    assert not [line for line in lines("-all", "-atlas-only") if "network" in line]
