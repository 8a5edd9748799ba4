"""nibabel reads what we write, and writes what we read."""

import gzip

import nibabel as nib
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

VALUES = np.arange(4 * 5 * 6).reshape(4, 5, 6)


def oblique(seed=0, handedness=1):
    affine = np.eye(4)
    affine[:3, :3] = Rotation.random(random_state=seed).as_matrix() @ np.diag([0.8 * handedness, 1, 1.5])
    affine[:3, 3] = [10, -20, 30]
    return affine


def assert_holds(path, values, affine):
    image = nib.load(path)
    np.testing.assert_allclose(np.squeeze(image.get_fdata()), values, rtol=1e-6)
    np.testing.assert_allclose(image.affine, affine, atol=1e-3)
    return image


@pytest.mark.parametrize("kind", [nib.Nifti1Image, nib.Nifti2Image])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("code", ["u1", "i1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"])
def test_every_nifti_type_is_read(run, tmp_path, kind, order, code):
    image = kind(VALUES.astype(code), oblique(), kind.header_class(endianness=order), dtype=code)
    image.to_filename(tmp_path / "in.nii.gz")
    run("mri_convert", "in.nii.gz", "out.mgz")
    assert_holds(tmp_path / "out.mgz", VALUES, oblique())


@pytest.mark.parametrize("code", ["u1", "i2", "i4", "f4"])
@pytest.mark.parametrize("name", ["out.mgh", "out.mgz", "out.nii", "out.nii.gz"])
def test_type_and_frames_survive(run, tmp_path, code, name):
    frames = np.stack([VALUES, VALUES + 1], -1).astype(code)
    nib.MGHImage(frames, oblique()).to_filename(tmp_path / "in.mgz")
    run("mri_convert", "in.mgz", name)
    assert assert_holds(tmp_path / name, frames, oblique()).get_data_dtype().str[1:] == code


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("handedness", [1, -1])
def test_a_qform_alone_is_read_and_both_forms_are_written(run, tmp_path, seed, handedness):
    image = nib.Nifti1Image(VALUES.astype("i2"), None)
    image.set_qform(oblique(seed, handedness), 1)
    image.to_filename(tmp_path / "in.nii")
    run("mri_convert", "in.nii", "out.nii")
    written = assert_holds(tmp_path / "out.nii", VALUES, oblique(seed, handedness))
    np.testing.assert_allclose(written.get_qform(), oblique(seed, handedness), atol=1e-3)


def test_a_long_axis_is_written_as_nifti2(run, tmp_path):
    values = np.arange(163842, dtype="f4")
    nib.MGHImage(values[:, None, None], np.eye(4)).to_filename(tmp_path / "in.mgh")
    run("mri_convert", "in.mgh", "out.nii")
    assert isinstance(assert_holds(tmp_path / "out.nii", values, np.eye(4)), nib.Nifti2Image)


def test_slopes_pairs_and_upper_case_endings(run, tmp_path):
    image = nib.Nifti1Pair(VALUES.astype("i2"), oblique())
    image.header.set_slope_inter(2.5, -7)
    image.to_filename(tmp_path / "in.img")
    for ending in ("hdr", "img"):
        (tmp_path / f"in.{ending}").rename(tmp_path / f"it's é.{ending.upper()}")
    run("mri_convert", "it's é.HDR", "out.mgz")
    assert_holds(tmp_path / "out.mgz", VALUES * 2.5 - 7, oblique())


def test_gzip_of_several_members(run, tmp_path):
    whole = nib.Nifti1Image(VALUES.astype("f4"), oblique()).to_bytes()
    (tmp_path / "in.nii.gz").write_bytes(gzip.compress(whole[:700]) + gzip.compress(whole[700:]))
    run("mri_convert", "in.nii.gz", "out.mgz")
    assert_holds(tmp_path / "out.mgz", VALUES, oblique())


def test_doubtful_and_damaged_volumes_are_refused(run, tmp_path):
    image = nib.Nifti1Image(VALUES.astype("f4"), oblique())
    whole = image.to_bytes()
    image.set_qform(oblique(0, -1), 1, update_affine=False)
    cases = {
        "opposite handedness": image.to_bytes(),
        "neither a qform nor an sform": nib.Nifti1Image(VALUES.astype("f4"), None).to_bytes(),
        "cut short": whole[:-9],
        "compressed data": gzip.compress(whole)[:-30],
        "past the limit": whole[:42] + b"\xff\x7f" * 3 + whole[48:],
        "not a NIfTI": b"",
    }
    for cause, contents in cases.items():
        (tmp_path / "bad.nii").write_bytes(contents)
        message = run("mri_convert", "bad.nii", "out.mgz", fails=True).stderr
        assert "bad.nii" in message and cause in message
    assert [path.name for path in tmp_path.iterdir()] == ["bad.nii"]


def test_conforming_keeps_scanner_positions(run, tmp_path):
    values = np.zeros((60, 50, 40), "f4")
    values[40:46, 10:16, 20:24] = 900
    nib.Nifti1Image(values, oblique(3, -1)).to_filename(tmp_path / "in.nii")
    run("mri_convert", "in.nii", "out.mgz", "--conform")
    image = nib.load(tmp_path / "out.mgz")
    assert (image.shape, nib.aff2axcodes(image.affine), image.get_data_dtype()) == ((256,) * 3, tuple("LIA"), "u1")
    voxels = np.asarray(image.dataobj)
    centre = np.average(np.argwhere(voxels), 0, voxels[voxels > 0])
    expected = nib.affines.apply_affine(oblique(3, -1), [42.5, 12.5, 21.5])
    np.testing.assert_allclose(nib.affines.apply_affine(image.affine, centre), expected, atol=0.1)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_xfm_moves_a_volume(run, tmp_path, line_end):
    nib.MGHImage(VALUES.astype("f4"), np.eye(4)).to_filename(tmp_path / "in.mgz")
    lines = ["MNI Transform File", "Transform_Type = Linear;", "Linear_Transform =", "1 0 0 1", "0 1 0 0", "0 0 1 0 ;"]
    (tmp_path / "t.xfm").write_bytes(line_end.join(lines).encode())
    run("mri_convert", "in.mgz", "out.mgz", "-at", "t.xfm")
    np.testing.assert_array_equal(nib.load(tmp_path / "out.mgz").get_fdata()[1:], VALUES[:-1])


def test_segstats_counts_names_and_intensities(run, tmp_path):
    nib.MGHImage((VALUES // 60 * 17).astype("i4"), oblique()).to_filename(tmp_path / "seg.mgz")
    nib.MGHImage(VALUES.astype("f4"), oblique()).to_filename(tmp_path / "in.mgz")
    run("mri_segstats", "--seg", "seg.mgz", "--in", "in.mgz", "--ctab-default", "--excludeid", 0, "--sum", "t")
    rows = [line.split() for line in (tmp_path / "t").read_text().splitlines() if not line.startswith("#")]
    assert [row[:5] for row in rows] == [["1", "17", "60", "72.0", "Left-Hippocampus"]]
    np.testing.assert_allclose(np.array(rows[0][5:], float), [89.5, np.arange(60).std(ddof=1), 60, 119, 59], atol=1e-4)
