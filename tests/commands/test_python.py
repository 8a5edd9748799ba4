"""The Python package, from the build tree."""

import os
import signal
import subprocess
import sys
import threading
import time

import gyrus
import nibabel as nib
import numpy as np
import pytest
from conftest import BIN, HEAD, HOME, ROOT
from nibabel import freesurfer
from scipy import stats
from scipy.spatial import ConvexHull

HAS_GPU = subprocess.run([BIN / "cudadetect"], capture_output=True, check=False).returncode == 0
on_each_device = pytest.mark.parametrize("device", ["cpu", "cuda"] if HAS_GPU else ["cpu"])


def voxels(image):
    return np.asarray(image.dataobj)


def dice(a, b):
    return 2 * (a & b).sum() / (a.sum() + b.sum())


@pytest.fixture(scope="module")
def ball():
    """fsaverage's sphere, with 10,242 vertices: its first, whose faces are their hull."""
    points = freesurfer.read_geometry(HOME / "subjects/fsaverage/surf/lh.sphere")[0][:10242]
    faces = ConvexHull(points).simplices
    inward = np.linalg.det(points[faces]) < 0
    faces[inward] = faces[inward, ::-1]
    return points, faces


@on_each_device
def test_the_volume_steps_are_recon_alls(finished, device):
    def stored(name):
        return nib.load(finished / f"mri/{name}.mgz")

    for step, source, result in [
        (gyrus.conform, nib.load(HEAD), "orig"),
        (gyrus.correct_bias, stored("orig"), "nu"),
        (gyrus.normalize, finished / "mri/nu.mgz", "T1"),
    ]:
        image = step(source, device=device)
        np.testing.assert_allclose(image.affine, stored(result).affine, atol=1e-4)
        assert np.abs(image.get_fdata() - voxels(stored(result))).mean() < 0.5, result
    assert dice(voxels(gyrus.strip_skull(stored("T1"), device=device)) > 0, voxels(stored("brainmask")) > 0) > 0.99
    assert dice(voxels(gyrus.segment(stored("nu"), device=device)) == 17, voxels(stored("aseg.network")) == 17) > 0.95


@on_each_device
def test_register_and_resample_undo_a_movement(device):
    fixed = nib.load(HEAD).slicer[::2, ::2, ::2]
    movement = nib.affines.from_matvec(nib.eulerangles.euler2mat(0.2, 0, 0.1), [5, -3, 2])
    moved = nib.Nifti1Image(fixed.get_fdata(), movement @ fixed.affine)
    matrix = gyrus.register(moved, fixed, device=device)
    np.testing.assert_allclose(matrix @ movement, np.eye(4), atol=0.05)
    assert np.abs(gyrus.resample(moved, fixed, matrix, device=device).get_fdata() - fixed.get_fdata()).mean() < 0.5


@on_each_device
def test_measures_of_a_ball(ball, device):
    points, faces = ball
    assert gyrus.vertex_areas(points, faces, device=device).sum() == pytest.approx(4e4 * np.pi, rel=1e-3)
    mean, gaussian = gyrus.curvature(points, faces, device=device)
    assert (np.median(mean), np.median(gaussian)) == pytest.approx((-1e-2, 1e-4), rel=0.02)
    np.testing.assert_allclose(gyrus.thickness(points, faces, 1.025 * points, device=device), 2.5, atol=0.01)
    spike = gyrus.smooth_values(points, faces, np.arange(len(points)) == 5000, 1, device=device)
    np.testing.assert_allclose(spike[spike > 0], [1 / 7] * 7, rtol=1e-6)
    cap = faces[(points[faces, 2] > 90).all(axis=1)]
    flat = gyrus.flatten(points, cap, points, device=device)
    lengths = [np.linalg.norm(shape[cap[:, 0]] - shape[cap[:, 1]], axis=1) for shape in (flat, points)]
    assert np.abs(lengths[0] / lengths[1] - 1).mean() < 0.03 and np.isnan(flat[points[:, 2] < 90]).all()


@on_each_device
def test_tessellation_is_in_scanner_coordinates(device):
    mask = np.zeros((9, 9, 9), bool)
    mask[2:5, 3:5, 4:8] = True
    affine = nib.affines.from_matvec(2 * np.eye(3), [10, 20, 30])
    points, faces = gyrus.tessellate(nib.Nifti1Image(mask.astype("u1"), affine), device=device)
    assert (list(points.min(axis=0)), list(points.max(axis=0))) == ([13, 25, 37], [19, 29, 45])
    assert np.linalg.det(points[faces].astype(float)).sum() / 6 == pytest.approx(8 * mask.sum())


@on_each_device
def test_the_surface_steps_are_recon_alls(finished, device):
    white, faces = freesurfer.read_geometry(finished / "surf/rh.smoothwm")
    inflated, sulc = gyrus.inflate(white, faces, device=device)
    np.testing.assert_allclose(sulc, freesurfer.read_morph_data(finished / "surf/rh.sulc"), atol=0.1)
    sphere = gyrus.sphere(inflated, faces, white, device=device)
    assert (np.linalg.det(sphere[faces].astype(float)) > 0).all()
    registered = gyrus.register_sphere(sphere, faces, white, sulc, "rh", device=device)
    assert np.linalg.norm(registered - freesurfer.read_geometry(finished / "surf/rh.sphere.reg")[0], axis=1).mean() < 2


@on_each_device
def test_the_glm_agrees_with_scipy(device):
    data = np.random.default_rng(1).normal(size=(18, 4, 5, 6)).astype("f4")
    design = np.eye(3).repeat(6, axis=0)
    fit = gyrus.glm(data[:12], design[:12, :2], [1, -1], device=device)
    t, p = stats.ttest_ind(data[:6].astype(float), data[6:12])
    assert fit.dof == 10
    np.testing.assert_allclose(fit.beta[1], data[6:12].mean(axis=0), atol=1e-6)
    np.testing.assert_allclose([fit.statistic, fit.sig], [t, -np.log10(p) * np.sign(t)], atol=1e-4)
    image = nib.Nifti1Image(np.moveaxis(data, 0, -1), np.eye(4))
    fit = gyrus.glm(image, design, [[1, -1, 0], [0, 1, -1]], device=device)
    np.testing.assert_allclose(fit.statistic, stats.f_oneway(*np.split(data.astype(float), 3))[0], atol=1e-4)


def test_bad_input_raises_ordinary_exceptions(ball, tmp_path):
    points, faces = ball
    for kind, cause, call in [
        (ValueError, "shape", lambda: gyrus.inflate(points.T, faces)),
        (ValueError, "only their numbers", lambda: gyrus.inflate(points, faces + 1)),
        (ValueError, "finite", lambda: gyrus.curvature(points * np.nan, faces)),
        (ValueError, "number of vertices", lambda: gyrus.thickness(points, faces, points[1:])),
        (ValueError, "each vertex", lambda: gyrus.smooth_values(points, faces, [1, 2], 1)),
        (ValueError, "5 subjects", lambda: gyrus.glm(np.ones((5, 3)), np.ones((4, 1)), [1])),
        (ValueError, "column", lambda: gyrus.glm(np.eye(5), np.ones((5, 2)), [1, 0])),
        (ValueError, "device", lambda: gyrus.inflate(points, faces, device="gpu")),
        (ValueError, "no command", lambda: gyrus.run("freeview")),
        (TypeError, "nibabel image", lambda: gyrus.conform(np.ones((9, 9, 9)))),
        (FileNotFoundError, "missing", lambda: gyrus.recon_all(tmp_path / "missing.nii", "a", tmp_path)),
        (RuntimeError, "-nonsense", lambda: gyrus.recon_all(HEAD, "a", tmp_path, flags=["-nonsense"])),
        *[(RuntimeError, "GPU|CUDA", lambda: gyrus.inflate(points, faces, device="cuda"))] * (not HAS_GPU),
    ]:
        with pytest.raises(kind, match=cause):
            call()


@on_each_device
def test_ctrl_c_from_another_thread_stops_a_run_which_can_go_on(tmp_path, device):
    def press_once_it_runs():  # which it can only do if the GIL is free
        while not (tmp_path / "a b/mri/rawavg.mgz").exists():
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press_once_it_runs, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        gyrus.recon_all(nib.load(HEAD), "a b", tmp_path, device=device)
    assert not (tmp_path / "a b/surf/lh.white").exists() and not list(tmp_path.rglob("IsRunning*"))
    folder = gyrus.recon_all([nib.load(HEAD)], "a b", tmp_path, flags=["-motioncor"], device=device)
    assert gyrus.run("mri_info", "--conformed", folder / "mri/orig.mgz") == "yes\n"


def test_the_types_catch_mistakes(tmp_path):
    (tmp_path / "use.py").write_text(
        'import gyrus\ngyrus.glm([[1]], [[1]], [1]).dof + 1\ngyrus.conform("a", device="gpu")\n'
    )
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "--no-error-summary", "use.py"]
    done = subprocess.run(
        command, cwd=tmp_path, env={**os.environ, "MYPYPATH": ROOT / "python"}, capture_output=True, text=True
    )
    assert [line.split(":")[1] for line in done.stdout.splitlines()] == ["3"], done.stdout
