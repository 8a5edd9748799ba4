"""mri_glmfit against statsmodels, and its text inputs as people save them."""

import nibabel as nib
import numpy as np
import pytest
import statsmodels.api as sm
from group_study import save_frames, smoothing_matrix
from scipy import io, stats
from studies import frames_of, map_of

POINTS = range(0, 2562, 61)


def assert_agrees(folder, name, contrast, fit_at, points=POINTS):
    """`fit_at(point)` is statsmodels' result."""
    found = {key: frames_of(folder / f"{key}.mgh") for key in ("beta", "rvar")}
    found |= {key: frames_of(folder / name / f"{key}.mgh") for key in ("gamma", "F", "sig")}
    contrast = np.atleast_2d(contrast)
    for point in points:
        fit = fit_at(point)
        test, gamma = fit.f_test(contrast), contrast @ fit.params
        sign = np.sign(gamma[0]) if len(contrast) == 1 else 1
        expected = {"beta": fit.params, "rvar": fit.scale, "gamma": gamma, "F": test.fvalue}
        for key, value in (expected | {"sig": -sign * np.log10(test.pvalue)}).items():
            np.testing.assert_allclose(found[key][:, point], value, rtol=1e-5, err_msg=f"{key} at {point}")


def test_doss_with_a_head_volume_agrees_with_statsmodels(run, study):
    (study.folder / "slopes.mtx").write_text("0 0 1 0\n0 0 0 1\n")
    assert run(*study.FIT, "--C", "slopes.mtx", "--eres-save", "--fdr").stdout.endswith("mri_glmfit done\n")
    fit = study.folder / "fit"
    for name, contrast in (("groups", [1, -1, 0, 0]), ("slopes", np.eye(4)[2:])):
        assert_agrees(fit, name, contrast, lambda point: sm.OLS(study.data[:, point], study.design).fit(method="qr"))
    np.testing.assert_allclose(
        frames_of(fit / "eres.mgh")[:, 9], sm.OLS(study.data[:, 9], study.design).fit().resid, 1e-4
    )
    np.testing.assert_array_equal(io.loadmat(fit / "X.mat")["X"], study.design)
    p = 10 ** -np.abs(map_of(fit / "groups/sig.mgh"))
    np.testing.assert_allclose(np.abs(map_of(fit / "groups/z.mgh")), stats.norm.isf(p / 2), rtol=1e-5)
    q = sm.stats.multipletests(p, method="fdr_bh")[1]
    np.testing.assert_allclose(10 ** -np.abs(map_of(fit / "groups/sig.fdr.mgh")), q, rtol=1e-5)


def test_dods_has_freesurfers_column_order(run, study):
    (study.folder / "age.mtx").write_text("0 0 1 -1 0 0\n")
    run("mri_glmfit", *"--y y.mgh --fsgd study.fsgd --C age.mtx --glmdir fit".split(), *study.ON_SURFACE)
    design = np.hstack([study.design[:, :2] * column[:, None] for column in (np.ones(24), *study.design.T[2:])])
    np.testing.assert_array_equal(np.loadtxt(study.folder / "fit/Xg.dat"), design)
    fit_at = lambda point: sm.OLS(study.data[:, point], design).fit(method="qr")  # noqa: E731
    assert_agrees(study.folder / "fit", "age", [0, 0, 1, -1, 0, 0], fit_at)


def test_weights_and_a_regressor_for_each_vertex(run, study):
    variances, regressor = np.random.default_rng(2).uniform(0.5, 4, (2, *study.data.shape)).astype(np.float32)
    save_frames(study.folder / "variances.mgh", variances)
    save_frames(study.folder / "regressor.mgh", regressor)
    (study.folder / "groups.mtx").write_text("1 -1 0 0 0\n0 0 0 0 1\n")
    run(*study.FIT, "--wls", "variances.mgh", "--pvr", "regressor.mgh")
    written = frames_of(study.folder / "fit/wn.mgh")
    np.testing.assert_allclose(written, variances**-0.5 / (variances**-0.5).mean(axis=0), rtol=1e-6)

    def fit_at(point):
        weights = variances[:, point].astype(float) ** -0.5
        design = np.column_stack([study.design, regressor[:, point]])
        return sm.WLS(study.data[:, point], design, (weights / weights.mean()) ** 2).fit(method="qr")

    assert_agrees(study.folder / "fit", "groups", [[1, -1, 0, 0, 0], [0, 0, 0, 0, 1]], fit_at)


def test_a_volume_is_masked_and_pruned_and_keeps_tiny_p(run, tmp_path):
    data = np.random.default_rng(3).standard_normal((6, 5, 4, 60)).astype(np.float32)
    data[1, 0, 0] += 1000
    data[2, 0, 0, 7] = 0
    mask = np.ones((6, 5, 4), np.float32)
    mask[3, 0, 0] = 0
    affine = np.diag([2.0, 2, 3, 1])
    nib.save(nib.Nifti1Image(data, affine), tmp_path / "y.nii.gz")
    nib.save(nib.Nifti1Image(mask, affine), tmp_path / "mask.nii")
    run("mri_glmfit", *"--y y.nii.gz --osgm --mask mask.nii --glmdir fit".split())
    assert list(np.flatnonzero(map_of(tmp_path / "fit/mask.mgh") == 0)) == [2, 3]
    sig = map_of(tmp_path / "fit/osgm/sig.mgh")
    assert sig[1] > 170 and sig[2] == sig[3] == 0
    np.testing.assert_allclose(nib.load(tmp_path / "fit/beta.mgh").affine, affine, atol=1e-5)
    values = frames_of(tmp_path / "y.nii.gz")
    assert_agrees(tmp_path / "fit", "osgm", [1], lambda point: sm.OLS(values[:, point], np.ones(60)).fit(), [0, 1, 119])


def test_smoothing_is_freesurfers_steps_and_is_estimated(run, study):
    noise = np.random.default_rng(4).standard_normal(study.data.shape).astype(np.float32)
    save_frames(study.folder / "y.mgh", noise)
    run(*study.FIT, "--fwhm", 30)
    steps = round(1.14 * 4 * np.pi * 30**2 / np.log(256) / (7 * study.areas.mean()))
    smooth = (smoothing_matrix(study.adjacency, steps) @ noise.T).T
    expected = np.linalg.lstsq(study.design, smooth, rcond=0)[0][0]
    np.testing.assert_allclose(frames_of(study.folder / "fit/beta.mgh")[0], expected, atol=1e-5)
    assert float((study.folder / "fit/fwhm.dat").read_text()) == pytest.approx(30, rel=0.1)


DESCRIPTOR = """GroupDescriptorFile 1
Title Étude
Class témoins
Class malades
Variables âge
Input Zoë témoins 30.5
Input b témoins 41.25
Input c témoins 52
Input d malades 33.5
Input e malades 47
Input f malades 61.75
"""
TABLE = "Sujet épaisseur volume\nZoë 2.5 4100\nb 2.25 4000\nc 2.5 4300\nd 2.125 3700\ne 2 3900\nf 1.75 3600\n"
FILES = {"study.fsgd": DESCRIPTOR, "table.txt": TABLE, "c.mtx": "0.5 -0.5 0\n"}
FIT_TABLE = "mri_glmfit --table table.txt --fsgd study.fsgd doss --C c.mtx --glmdir fit".split()
FORMS = {
    "clean": lambda text: text,
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: text + "\n \n\n",
    "tabs": lambda text: text.replace(" ", "\t"),
    "commas": lambda text: text.replace(" ", ","),
    "padded cells": lambda text: text.replace(" ", ",").replace("\n", ",,\r\n") + ",,,\r\n",
    "decimal commas": lambda text: text.replace(" ", ";").replace(".", ","),
}


@pytest.mark.parametrize("locale", ["C", "de_DE.UTF-8"])
@pytest.mark.parametrize("form", FORMS)
def test_text_files_give_the_clean_result(run, tmp_path, monkeypatch, form, locale):
    monkeypatch.setenv("LC_ALL", locale)
    for name, text in FILES.items():
        (tmp_path / name).write_bytes(FORMS[form](text).encode())
    run(*FIT_TABLE)
    design = [[1, 0, 30.5], [1, 0, 41.25], [1, 0, 52], [0, 1, 33.5], [0, 1, 47], [0, 1, 61.75]]
    data = np.loadtxt(TABLE.splitlines(), skiprows=1, usecols=(1, 2))
    assert_agrees(tmp_path / "fit", "c", [0.5, -0.5, 0], lambda point: sm.OLS(data[:, point], design).fit(), [0, 1])
    assert (tmp_path / "fit/sig.table.dat").read_text("utf-8").split()[::2] == ["Sujet", "épaisseur", "volume"]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("study.fsgd", " 47", " NA", "line 10, âge: the value is missing"),
        ("study.fsgd", " 47", "", "line 10: e has 0 values for 1 variables"),
        ("study.fsgd", " 47", " 1,234", "line 10, âge: in '1,234' the ',' could mark decimals or thousands"),
        ("study.fsgd", "e malades", "e Malades", "line 10: no Class line declares 'Malades'"),
        ("study.fsgd", "Input f malades 61.75\n", "", "it has 5 subjects, but the data have 6"),
        ("table.txt", " 3900", " n/a", "line 6, volume: the value is missing"),
        ("table.txt", "\n", " x\n", "column 4, x, holds no numbers"),
        ("table.txt", " 3900", "", "line 6 has 2 cells"),
        ("c.mtx", " 0\n", "\n", "line 1: the contrast has 2 weights in a row, but the design has 3 columns"),
    ],
)
def test_a_bad_file_is_named_with_its_line(run, tmp_path, name, old, new, message):
    for each, text in FILES.items():
        (tmp_path / each).write_text(text.replace(old, new) if each == name else text, "utf-8")
    error = run(*FIT_TABLE, fails=True).stderr
    assert f"{name}: " in error and message in error
    assert not (tmp_path / "fit").exists()


def test_a_descriptor_may_come_from_a_web_page(run, tmp_path):
    (tmp_path / "s.fsgd").write_text(DESCRIPTOR.replace(" ", "\xa0"), "utf-8")
    run("mri_glmfit", *"--fsgd s.fsgd doss --xonly X.txt".split())
    assert np.loadtxt(tmp_path / "X.txt")[-1].tolist() == [0, 1, 61.75]


def test_dependent_columns_are_named(run, tmp_path):
    rows = "".join(f"Input s{k} {'ab'[k % 2]} {k * k} {k % 2}\n" for k in range(6))
    (tmp_path / "s.fsgd").write_text("GroupDescriptorFile 1\nClass a\nClass b\nVariables age dose\n" + rows)
    error = run("mri_glmfit", *"--fsgd s.fsgd doss --xonly X.txt".split(), fails=True).stderr
    assert "s.fsgd: line 4: the design is rank-deficient: one of b, dose" in error


@pytest.mark.parametrize(("flag", "kind"), [("--mrtm1", "PET"), ("--logan", "PET"), ("--dti", "diffusion")])
def test_other_models_are_refused_by_name(run, flag, kind):
    error = run("mri_glmfit", flag, "a", fails=True).stderr
    assert flag in error and kind in error
