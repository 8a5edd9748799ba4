"""mris_convert, mri_info and mris_info, against nibabel and Connectome Workbench."""

import subprocess

import nibabel as nib
import numpy as np
import pytest
from nibabel import freesurfer, gifti

TETRAHEDRON = np.array([[0, 0, 0], [9, 0, 0], [0, 8, 0], [0, 0, 7]], "f4")
FACES = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]], "i4")


def workbench(*words):
    return subprocess.run(["wb_command", *map(str, words)], capture_output=True, text=True, check=True).stdout


def facts(text, separator):
    return {name.strip(): value.strip() for name, _, value in (row.partition(separator) for row in text.splitlines())}


def test_a_surface_goes_to_gifti_and_back(run, tmp_path, finished):
    points, faces, info = freesurfer.read_geometry(finished / "surf/rh.pial", read_metadata=True)
    run("mris_convert", finished / "surf/rh.pial", "pial.surf.gii")
    image = nib.load(tmp_path / "pial.surf.gii")
    np.testing.assert_array_equal(image.agg_data("pointset"), points)
    np.testing.assert_array_equal(image.agg_data("triangle"), faces)
    assert [float(image.darrays[0].meta[f"VolGeomC_{axis}"]) for axis in "RAS"] == list(info["cras"])
    seen = facts(workbench("-file-information", tmp_path / "pial.surf.gii"), ":")
    assert (seen["Structure"], seen["Surface Type (Secondary)"]) == ("CortexRight", "Pial")
    assert (seen["Normal Vectors Correct"], float(seen["Z-maximum"])) == ("true", round(points[:, 2].max(), 3))
    described = facts(run("mris_info", "pial.surf.gii").stdout, ":")
    assert int(described["num vertices"]) == len(points)
    assert float(described["surface area"]) == pytest.approx(float(seen["Surface Area"]), rel=1e-4)
    assert float(described["surface area"]) == pytest.approx(
        freesurfer.read_morph_data(finished / "surf/rh.area.pial").sum(), rel=1e-4
    )
    run("mris_convert", "pial.surf.gii", "back")
    back = freesurfer.read_geometry(tmp_path / "back", read_metadata=True)
    np.testing.assert_equal(back, (points, faces, {**info, "filename": ""}))

    run("mris_convert", "--to-scanner", finished / "surf/rh.pial", "scanner.gii")
    np.testing.assert_allclose(
        nib.load(tmp_path / "scanner.gii").agg_data("pointset"), points + info["cras"], atol=1e-4
    )
    run("mris_convert", "--to-tkr", "scanner.gii", "back")
    np.testing.assert_allclose(freesurfer.read_geometry(tmp_path / "back")[0], points, atol=1e-4)


def test_maps_and_regions_pass_through_workbench(run, tmp_path, finished):
    white = finished / "surf/lh.white"
    run("mris_convert", "-c", "thickness", white, "a.shape.gii")
    workbench("-metric-math", "2 * x", tmp_path / "b.shape.gii", "-var", "x", tmp_path / "a.shape.gii")
    run("mris_convert", "-c", "b.shape.gii", white, "doubled")
    thickness = freesurfer.read_morph_data(finished / "surf/lh.thickness")
    np.testing.assert_array_equal(freesurfer.read_morph_data(tmp_path / "doubled"), 2 * thickness)

    run("mris_convert", "--annot", finished / "label/lh.aparc.annot", white, "a.label.gii")
    workbench("-label-merge", tmp_path / "b.label.gii", "-label", tmp_path / "a.label.gii")
    run("mris_convert", "--annot", "b.label.gii", white, "back.annot")
    regions, _, names = freesurfer.read_annot(finished / "label/lh.aparc.annot")
    back, _, back_names = freesurfer.read_annot(tmp_path / "back.annot")
    np.testing.assert_array_equal(np.array(back_names)[back[regions > 0]], np.array(names)[regions[regions > 0]])
    assert "precentral" in run("mris_info", "back.annot").stdout


@pytest.mark.parametrize(("encoding", "order"), [("ASCII", "C"), ("B64BIN", "F"), ("B64GZ", "C")])
def test_every_encoding_is_read(run, tmp_path, encoding, order):
    arrays = [(TETRAHEDRON, "pointset"), (FACES, "triangle")]
    image = gifti.GiftiImage(
        darrays=[gifti.GiftiDataArray(*array, encoding=encoding, ordering=order) for array in arrays]
    )
    image.to_filename(tmp_path / "in.gii")
    run("mris_convert", "in.gii", "out")
    for ours, theirs in zip(
        freesurfer.read_geometry(tmp_path / "out"), nib.load(tmp_path / "in.gii").agg_data(), strict=True
    ):
        np.testing.assert_array_equal(ours, theirs)


def test_series_labels_of_one_colour_and_other_formats(run, tmp_path):
    freesurfer.write_geometry(tmp_path / "lh.shape", TETRAHEDRON, FACES)
    series = np.arange(12, dtype="f4").reshape(4, 1, 1, 3)
    nib.MGHImage(series, np.eye(4)).to_filename(tmp_path / "series.mgh")
    run("mris_convert", "-f", "series.mgh", "lh.shape", "series.func.gii")
    np.testing.assert_array_equal(nib.load(tmp_path / "series.func.gii").agg_data(), series.squeeze())
    assert "--da_num" in run("mris_convert", "-c", "series.func.gii", "lh.shape", "one", fails=True).stderr
    run("mris_convert", "-c", "series.func.gii", "--da_num", 2, "lh.shape", "one.asc")
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "one.asc")[:, 1:], np.c_[TETRAHEDRON, series[:, 0, 0, 2]])

    labels = gifti.GiftiImage(darrays=[gifti.GiftiDataArray(np.array([0, 1, 1, 0], "i4"), "label")])
    for key, name in enumerate(["a & b", "c"]):
        labels.labeltable.labels.append(gifti.GiftiLabel(key, 1, 0, 0, 1))
        labels.labeltable.labels[-1].label = name
    labels.to_filename(tmp_path / "red.label.gii")
    run("mris_convert", "--annot", "red.label.gii", "lh.shape", "red.annot")
    run("mris_convert", "--annot", "red.annot", "lh.shape", "again.label.gii")
    again = nib.load(tmp_path / "again.label.gii")
    assert (list(again.agg_data()), again.labeltable.get_labels_as_dict()) == ([0, 1, 1, 0], {0: "a & b", 1: "c"})

    run("mris_convert", "-s", 2, "lh.shape", "big.stl")
    triangles = np.fromfile(
        tmp_path / "big.stl", [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("", "u2")], offset=84
    )
    np.testing.assert_array_equal(triangles["corners"], 2 * TETRAHEDRON[FACES])
    run("mris_convert", "--combinesurfs", "lh.shape", "lh.shape", "two.asc")
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "lh.two.asc", skiprows=10)[:, :3], np.r_[FACES, FACES + 4])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("</GIFTI>", "", "not a whole GIFTI file"),
        ('Dim0="4"', 'Dim0="5"', "cut short or damaged"),
        ('Dim0="4"', 'Dim0="200000000"', "more than the 268435456 values"),
        ("GZipBase64Binary", "ExternalFileBinary", "inside the file"),
        ("<Data>", "<Data>!", "base64"),
        ("NIFTI_INTENT_POINTSET", "NIFTI_INTENT_NONE", "no surface"),
    ],
)
def test_a_damaged_gifti_is_refused(run, tmp_path, old, new, cause):
    freesurfer.write_geometry(tmp_path / "lh.shape", TETRAHEDRON, FACES)
    run("mris_convert", "lh.shape", "in.gii")
    (tmp_path / "in.gii").write_text((tmp_path / "in.gii").read_text().replace(old, new))
    assert cause in run("mris_convert", "in.gii", "out", fails=True).stderr
    assert not (tmp_path / "out").exists()


def test_mri_info_agrees_with_nibabel(run, tmp_path):
    affine = nib.affines.from_matvec(nib.eulerangles.euler2mat(1.4, 0.2, -2.9) * [1, 2, 3], [10, -20, 30])
    image = nib.MGHImage(np.arange(240, dtype="i2").reshape(4, 5, 6, 2), affine)
    image.to_filename(tmp_path / "a.mgz")

    def numbers(*flags):
        return np.loadtxt(run("mri_info", *flags, "a.mgz").stdout.splitlines())

    np.testing.assert_allclose(numbers("--vox2ras"), affine, atol=1e-4)
    np.testing.assert_allclose(numbers("--ras2vox-tkr"), np.linalg.inv(image.header.get_vox2ras_tkr()), atol=1e-4)
    np.testing.assert_allclose(numbers("--cras"), image.header["Pxyz_c"], atol=1e-3)
    assert list(numbers("--dim")) == [4, 5, 6, 2]
    assert list(numbers("--stats")) == [0, 239, 119.5]
    assert list(numbers("--voxel", 1, 2, 3)) == list(image.dataobj[1, 2, 3])
    assert run("mri_info", "--orientation", "a.mgz").stdout.strip() == "".join(nib.aff2axcodes(affine))
    assert facts(run("mri_info", "a.mgz").stdout, ":")["dimensions"] == "4 x 5 x 6 x 2"
    assert "outside" in run("mri_info", "--voxel", 4, 0, 0, "a.mgz", fails=True).stderr
