"""From subject folders to a stack of maps or a table."""

import csv

import numpy as np
import pytest
from conftest import HOME
from group_study import adjacency_of, save_frames
from nibabel import freesurfer
from scipy import spatial
from studies import frames_of, map_of

TEMPLATE = HOME / "subjects/fsaverage"


def cortex_of(subject, count):
    return np.isin(np.arange(count), freesurfer.read_label(subject / "label/lh.cortex.label"))


@pytest.mark.parametrize("side", ["lh", "rh"])
def test_the_template_is_a_whole_subject(side):
    for name in ("sphere.reg", "white", "pial", "inflated"):
        assert freesurfer.read_geometry(TEMPLATE / f"surf/{side}.{name}")[0].shape == (163842, 3)
    curv, sulc = (freesurfer.read_morph_data(TEMPLATE / f"surf/{side}.{name}") for name in ("curv", "sulc"))
    assert np.corrcoef(curv, sulc)[0, 1] > 0.6
    assert map_of(TEMPLATE / f"surf/{side}.white.avg.area.mgh").sum() == pytest.approx(82200, rel=0.002)
    regions, _, names = freesurfer.read_annot(TEMPLATE / f"label/{side}.aparc.annot")
    assert (regions[freesurfer.read_label(TEMPLATE / f"label/{side}.cortex.label")] > 0).mean() > 0.99
    assert b"precentral" in names and "Linear_Transform" in (TEMPLATE / "mri/transforms/talairach.xfm").read_text()


def test_resampling_uses_every_source_and_can_keep_the_total(run, colin):
    (colin.parent / "fsaverage").unlink(missing_ok=True)
    carry = "mri_surf2surf --srcsubject colin --trgsubject fsaverage --hemi lh --tval out.mgh --sval".split()
    run(*carry, "thickness", "--sfmt", "curv")
    source, target = (freesurfer.read_geometry(each / "surf/lh.sphere.reg")[0] for each in (colin, TEMPLATE))
    source, target = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in (source, target))
    taken = spatial.KDTree(source).query(target)[1]
    unused = np.setdiff1d(np.arange(len(source)), taken)
    receivers = np.r_[np.arange(len(target)), spatial.KDTree(target).query(source[unused])[1]]
    thickness = freesurfer.read_morph_data(colin / "surf/lh.thickness")
    expected = np.bincount(receivers, thickness[np.r_[taken, unused]]) / np.bincount(receivers)
    assert np.isclose(map_of(colin.parent / "out.mgh"), expected, atol=1e-5).mean() > 0.999
    run(*carry, "area", "--jac")
    total = freesurfer.read_morph_data(colin / "surf/lh.area").sum(dtype=float)
    assert map_of(colin.parent / "out.mgh").sum() == pytest.approx(total, rel=1e-6)
    assert "--tfmt curv" in run(*carry, "area", "--tfmt", "curv", fails=True).stderr


def test_ten_millimetres_are_74_steps_within_the_cortex(run, tmp_path):
    cortex = cortex_of(TEMPLATE, 163842)
    values = np.random.default_rng(0).standard_normal(163842)
    save_frames(tmp_path / "in.mgh", values[None])
    run("mri_surf2surf", *"--s fsaverage --hemi lh --sval in.mgh --tval out.mgh --fwhm 10 --cortex".split())
    adjacency = adjacency_of(freesurfer.read_geometry(TEMPLATE / "surf/lh.white")[1])
    shares = cortex / np.maximum(adjacency @ cortex, 1)
    for _ in range(74):
        values = shares * (adjacency @ (values * cortex))
    np.testing.assert_allclose(map_of(tmp_path / "out.mgh"), values, atol=1e-6)


def test_qcache_leaves_what_the_single_commands_make(run, colin):
    folder = colin.parent
    run("recon-all", *"-s colin -qcache -measure thickness -measure area -fwhm 0 -fwhm 5 -fwhm 10".split())
    assert (folder / "fsaverage").resolve() == TEMPLATE.resolve()
    for measure in ("thickness", "area"):
        run("mris_preproc", *f"--s colin --hemi lh --meas {measure} --fwhm 10 --out direct.mgh".split())
        run("mris_preproc", *f"--s colin --hemi lh --cache-in {measure}.fwhm10.fsaverage --out cached.mgh".split())
        np.testing.assert_allclose(map_of(folder / "cached.mgh"), map_of(folder / "direct.mgh"), atol=1e-5)
    assert 2 < map_of(colin / "surf/lh.thickness.fwhm5.fsaverage.mgh")[cortex_of(TEMPLATE, 163842)].mean() < 3.2
    assert (colin / "surf/rh.area.fwhm0.fsaverage.mgh").exists()


def test_any_subject_can_be_the_target(run, colin):
    folder = colin.parent
    thickness = freesurfer.read_morph_data(colin / "surf/lh.thickness")
    freesurfer.write_morph_data(folder / "lh.half", thickness / 2)
    (folder / "subjects.txt").write_bytes(b"\xef\xbb\xbfcolin\r\ncolin\r\n\r\n")
    stack = (
        "mris_preproc --f subjects.txt --target colin --hemi lh --out y.mgh --is colin/surf/lh.thickness --is lh.half"
    )
    run(*stack.split())
    expected = np.outer([1, 0.5], thickness * cortex_of(colin, len(thickness)))
    np.testing.assert_allclose(frames_of(folder / "y.mgh"), expected, atol=1e-6)
    run(*stack.split(), "--paired-diff")
    np.testing.assert_allclose(map_of(folder / "y.mgh"), expected[1], atol=1e-6)
    run("mri_surfcluster", *"--in y.mgh --subject colin --hemi lh --thmin 1.8 --oannot ./thick.annot --sum sum".split())
    assert ((freesurfer.read_annot(folder / "thick.annot")[0] > 0) == (map_of(folder / "y.mgh") >= 1.8)).all()


def test_tables_hold_the_subjects_figures(run, finished, tmp_path):
    names = ["Zoë", 'a, "b"']
    for name in names:
        (tmp_path / name).symlink_to(finished)

    def table(*words):
        run(*words, "--subjects", *names, "--delimiter", "comma", "--tablefile", "table.csv")
        with (tmp_path / "table.csv").open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def cells(file, name):
        return next(words for line in (finished / file).open() if name in (words := line.split()) and line[0] != "#")

    rows = table("aparcstats2table", "--hemi", "lh", "--meas", "thickness")
    assert [row["lh.aparc.thickness"] for row in rows] == names and len(rows[0]) == 1 + 34 + 3
    assert float(rows[1]["lh_insula_thickness"]) == float(cells("stats/lh.aparc.stats", "insula")[4])
    rows = table("asegstats2table")
    assert float(rows[1]["Left-Hippocampus"]) == float(cells("stats/aseg.stats", "Left-Hippocampus")[3])
    share = 100 * float(rows[0]["Left-Putamen"]) / float(rows[0]["EstimatedTotalIntraCranialVol"])
    assert float(table("asegstats2table", "--etiv")[0]["Left-Putamen"]) == pytest.approx(share)
    assert "--skip" in run("asegstats2table", *"--subjects Zoë absent -t out.txt".split(), fails=True).stderr
