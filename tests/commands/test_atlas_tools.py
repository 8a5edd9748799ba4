"""The atlas and registration commands, on FreeSurfer's command lines. Files are parsed from their specification."""

import gzip
import struct

import nibabel as nib
import numpy as np
import pytest
from outputs import voxels
from scipy import ndimage
from scipy.spatial.transform import Rotation

REAL_HEAD = "/usr/share/mricron/templates/ch2.nii.gz"
LEVELS = {2: 110, 41: 110, 3: 70, 42: 70, 4: 25, 43: 25, 10: 88, 49: 88}


def lia(size, mm):
    return np.array([[-mm, 0, 0, size * mm / 2], [0, 0, mm, -size * mm / 2], [0, -mm, 0, size * mm / 2], [0, 0, 0, 1]])


def phantom(size, mm, to_phantom=None):
    """Labels of nested ellipsoids."""
    matrix = (lia(size, mm) if to_phantom is None else to_phantom @ lia(size, mm)).astype(np.float32)
    x, y, z = nib.affines.apply_affine(matrix, np.moveaxis(np.indices((size,) * 3, np.float32), 0, -1)).T.swapaxes(1, 3)
    labels = np.zeros((size,) * 3, np.int32)
    for left, right, (a, b, c), (i, j, k) in [
        (3, 42, (0, 0, 0), (58, 74, 50)),
        (2, 41, (0, 0, 0), (49, 65, 41)),
        (10, 49, (17, -14, -14), (12, 16, 11)),
        (4, 43, (14, 10, 10), (8, 26, 9)),
    ]:
        inside = ((abs(x) - a) / i) ** 2 + ((y - b) / j) ** 2 + ((z - c) / k) ** 2 < 1
        labels[inside] = np.where(x[inside] < 0, left, right)
    return labels


def scan_of(labels, gain=1.0):
    table = np.zeros(64)
    table[list(LEVELS)] = list(LEVELS.values())
    noise = np.random.default_rng(0).normal(0, 3, labels.shape)
    return (gain * (table[labels] + noise) * (labels > 0)).astype(np.uint8)


def save(path, values, affine):
    nib.MGHImage(values, affine).to_filename(path)


def dice(a, b):
    return 2 * np.count_nonzero(a & b) / (np.count_nonzero(a) + np.count_nonzero(b))


def lta(path):
    lines = path.read_text().splitlines()
    kind = int(next(line for line in lines if line.startswith("type")).split()[2])
    return kind, np.loadtxt(lines[lines.index("1 4 4") + 1 :][:4])


def gap(a, b, radius=60):
    points = np.random.default_rng(0).uniform(-1, 1, (2000, 3))
    points = radius * points[(points**2).sum(1) < 1]
    return np.sqrt(((nib.affines.apply_affine(a, points) - nib.affines.apply_affine(b, points)) ** 2).sum(1).mean())


def rigid(turn, shift):
    return nib.affines.from_matvec(Rotation.from_rotvec(np.radians(turn)).as_matrix(), shift)


MOTION = rigid([12, 0, 6], [4, -6, 5])


@pytest.fixture
def subject(tmp_path):
    """nu.mgz and brainmask.mgz of a moved phantom. Returns its labels."""
    labels = phantom(64, 3, MOTION)
    for name in ("nu", "brainmask"):
        save(tmp_path / f"{name}.mgz", scan_of(labels, 0.8), lia(64, 3))
    (tmp_path / "transforms").mkdir()
    return labels


@pytest.fixture
def small_atlas(run, tmp_path):
    for name, shift in (("a", 1.5), ("b", -1.5)):
        labels = phantom(64, 3, rigid([0, 0, 0], [1, shift, shift]))
        (tmp_path / name / "mri").mkdir(parents=True)
        save(tmp_path / name / "mri/seg.mgz", labels, lia(64, 3))
        save(tmp_path / name / "mri/norm.mgz", scan_of(labels), lia(64, 3))
    run(
        "mri_ca_train",
        *"-prior_spacing 1 -node_spacing 2 -mask seg -parc_dir seg -T1 norm -check a b small.gca".split(),
    )
    return "small.gca"


def run_steps_7_to_10(run, atlas):
    for line in (
        f"mri_em_register -rusage used.dat -uns 3 -mask brainmask.mgz nu.mgz {atlas} transforms/talairach.lta",
        f"mri_ca_normalize -c ctrl_pts.mgz -mask brainmask.mgz nu.mgz {atlas} transforms/talairach.lta norm.mgz",
        "mri_ca_register -nobigventricles -T transforms/talairach.lta -align-after -mask brainmask.mgz "
        f"norm.mgz {atlas} transforms/talairach.m3z",
        f"mri_ca_label -relabel_unlikely 9 .3 -prior 0.5 -align norm.mgz transforms/talairach.m3z {atlas} aseg.mgz",
    ):
        run(*line.split())


def test_freesurfers_lines_leave_freesurfers_files(run, tmp_path, subject, small_atlas):
    run_steps_7_to_10(run, small_atlas)
    kind, to_atlas = lta(tmp_path / "transforms/talairach.lta")
    assert kind == 0
    assert gap(lia(64, 3) @ to_atlas @ np.linalg.inv(lia(64, 3)), MOTION) < 2
    assert abs(np.median(voxels(tmp_path / "norm.mgz")[subject == 2]) - 110) < 2
    assert voxels(tmp_path / "ctrl_pts.mgz").shape == (64, 64, 64, 6)
    aseg = voxels(tmp_path / "aseg.mgz")
    assert aseg.dtype == ">i4"
    assert min(dice(aseg == label, subject == label) for label in LEVELS) > 0.88
    assert (tmp_path / "talairach.log").exists()
    for stem in ("talairach", "aseg"):
        label, name, scale, offset, peak = (tmp_path / f"{stem}.label_intensities.txt").read_text().split()[:5]
        assert (label, name) == ("2", "Left_Cerebral_White_Matter")
        assert 110 * float(scale) + float(offset) == pytest.approx(float(peak), abs=2)

    # Each node, z fastest, holds a place in the scan whose label is the node's.
    morph = gzip.decompress((tmp_path / "transforms/talairach.m3z").read_bytes())
    assert struct.unpack_from(">f4i", morph) == (1, 64, 64, 64, 1)
    nodes = np.frombuffer(morph, [("start", ">f4", 3), ("place", ">f4", 3), ("index", ">i4", 3)], 64**3, 24)
    assert nodes["index"][65].tolist() == [0, 1, 1]
    tags = 24 + nodes.nbytes
    assert struct.unpack_from(">3i", morph, tags + 4 + 2 * 588) == (11, 2, 12)
    expected = np.frombuffer(morph, ">i4", 64**3, tags + 16 + 2 * 588)
    found = ndimage.map_coordinates(subject, nodes["place"].T, order=0)
    assert np.mean(found[expected > 0] == expected[expected > 0]) > 0.85

    save(tmp_path / "truth.mgz", subject, lia(64, 3))
    warp = "--m3z transforms/talairach.m3z --noDefM3zPath --nearest --mov truth.mgz".split()
    run("mri_vol2vol", *warp, "--o", "warped.mgz")
    assert np.mean(voxels(tmp_path / "warped.mgz").ravel() == found) > 0.999
    run("mri_vol2vol", *warp, "--inv-morph", "--targ", "warped.mgz", "--o", "back.mgz")
    assert dice(voxels(tmp_path / "back.mgz") == 10, subject == 10) > 0.9
    run("mri_vol2vol", *"--mov truth.mgz --lta transforms/talairach.lta --interp nearest --o moved.mgz".split())
    assert dice(voxels(tmp_path / "moved.mgz") == 10, phantom(64, 3) == 10) > 0.8

    run("mri_ca_register", "-invert-and-save", "transforms/talairach.m3z")
    among_nodes = np.stack(
        [voxels(tmp_path / f"transforms/talairach.m3z.inv.{axis}.mgz")[30, 25, 35] for axis in "xyz"]
    )
    places = nodes["place"].reshape(64, 64, 64, 3)
    there = [ndimage.map_coordinates(places[..., axis], among_nodes[:, None], order=1)[0] for axis in range(3)]
    assert there == pytest.approx([30, 25, 35], abs=0.05)
    assert (tmp_path / "transforms/talairach.inv.m3z").exists()

    run(
        "mri_ca_label",
        "-lh",
        "-nogibbs",
        "-write_probs",
        "probs",
        "norm.mgz",
        "transforms/talairach.lta",
        small_atlas,
        "lh.mgz",
    )
    assert set(np.unique(voxels(tmp_path / "lh.mgz"))) == {0, 2, 3, 4, 10}
    assert voxels(tmp_path / "probs.mgz").shape == (64, 64, 64, 6)

    donor = np.zeros((64, 64, 64), np.uint8)
    donor[30:34, 40:44, 30:34] = 47
    save(tmp_path / "donor.mgz", donor, nib.load(tmp_path / "norm.mgz").affine)
    run("mri_ca_label", "-cblum-from-seg", "donor.mgz", "norm.mgz", "transforms/talairach.lta", small_atlas, "c.mgz")
    np.testing.assert_array_equal(voxels(tmp_path / "c.mgz") == 47, donor == 47)


def full_size_gca():
    """The layout and size of RB_all_2020-01-02.gca: 256^3, spacings 2 and 4, neighbour lists, at least 72 MB."""
    labels = phantom(128, 2)
    known = np.array([0, *LEVELS])
    shares = np.stack([ndimage.gaussian_filter((labels == n).astype(np.float32), 0.8) for n in known], -1).reshape(
        -1, 9
    )
    shares[shares < 1e-3] = 0
    present = shares > 0
    record = np.zeros((len(shares), 10, 2), ">i4")
    record[:, 0] = np.stack([present.sum(1), np.full(len(shares), 320)], 1)
    record[:, 1:, 0], record[:, 1:, 1] = known, shares.view(np.int32)
    priors = record[np.c_[np.ones(len(shares), bool), present]].tobytes()

    def neighbours(label):
        return 6 * (struct.pack(">iifif", 2, label, 0.9, 2 if label == 3 else 3, 0.1))

    classifiers = [struct.pack(">iff", n, LEVELS.get(n, 0), 25) + neighbours(n) for n in known]
    in_nodes = present.reshape(64, 2, 64, 2, 64, 2, 9).any((1, 3, 5)).reshape(-1, 9)
    _, first, kind_of = np.unique(in_nodes @ 2 ** np.arange(9), return_index=True, return_inverse=True)
    kinds = in_nodes[first]
    records = [struct.pack(">2i", k.sum(), 2560) + b"".join(classifiers[n] for n in np.flatnonzero(k)) for k in kinds]
    header = struct.pack(">3f8i", 5, 2, 4, 128, 128, 128, 64, 64, 64, 1, 0)
    tail = struct.pack(">5i12f3i3f", 0xAB2C, 2, 1, 0, 3, -1, 0, 0, 0, 0, -1, 0, 1, 0, 0, 0, 0, 256, 256, 256, 1, 1, 1)
    return header + b"".join(records[k] for k in kind_of.ravel()) + priors + tail


def test_an_atlas_of_freesurfers_size_and_layout_works(run, tmp_path, subject):
    atlas = full_size_gca()
    assert 72e6 < len(atlas) < 80e6
    (tmp_path / "full.gca").write_bytes(atlas)
    run_steps_7_to_10(run, "full.gca")
    aseg = voxels(tmp_path / "aseg.mgz")
    assert min(dice(aseg == label, subject == label) for label in LEVELS) > 0.88
    assert len(gzip.decompress((tmp_path / "transforms/talairach.m3z").read_bytes())) == 83_888_912


def test_bad_input_is_refused_by_name(run, tmp_path, subject, small_atlas):
    save(tmp_path / "blank.mgz", np.zeros((64,) * 3, np.uint8), lia(64, 3))
    save(tmp_path / "noise.mgz", np.random.default_rng(0).integers(0, 255, (64,) * 3, np.uint8), lia(64, 3))
    (tmp_path / "short.gca").write_bytes((tmp_path / small_atlas).read_bytes()[:100_000])
    for line, cause in {
        "mri_em_register nu.mgz nu.mgz x.lta": "not a GCA",
        "mri_em_register nu.mgz short.gca x.lta": "cut short",
        "mri_em_register blank.mgz small.gca x.lta": "blank",
        "mri_em_register noise.mgz small.gca x.lta": "not like a T1-weighted head",
        "mri_em_register -mask blank.mgz nu.mgz small.gca x.lta": "masks everything",
        "mri_ca_normalize -long aseg.mgz nu.mgz small.gca none x.mgz": "-long",
        "mri_ca_register nu.mgz small.gca x.mgz": ".m3z",
        "mri_ca_label blank.mgz none small.gca x.mgz": "blank",
        "mri_robust_register --mov nu.mgz --dst nu.mgz --lta x.lta": "--satit",
        "mri_robust_register --mov blank.mgz --dst nu.mgz --lta x.lta --satit": "blank.mgz",
        "mri_robust_template --mov nu.mgz nu.mgz --template x.mgz --lta x.lta": "one for each",
    }.items():
        assert cause in run(*line.split(), fails=True).stderr, line
    assert not list(tmp_path.glob("x.*"))


def test_the_shipped_atlas_finds_a_real_head_in_any_pose(run, tmp_path):
    """The head is in MNI space already."""
    run("mri_em_register", "-skull", REAL_HEAD, "default", "upright.xfm")
    head, motion = nib.load(REAL_HEAD), rigid([-20, 15, 16.6], [25, -20, 24])
    save(tmp_path / "turned.mgh", np.asarray(head.dataobj, np.uint8), motion @ head.affine)
    run("mri_em_register", "-skull", "turned.mgh", "default", "turned.xfm")

    def xfm(name):
        numbers = (tmp_path / name).read_text().split("Linear_Transform =")[1].replace(";", "").split()
        return np.vstack([np.array(numbers, float).reshape(3, 4), [0, 0, 0, 1]])

    assert gap(xfm("upright.xfm"), np.eye(4)) < 4
    assert gap(xfm("turned.xfm") @ motion, xfm("upright.xfm")) < 1


def moved_head(values, motion, seed):
    """Noisy, with 20 blocks of 30 mm copied from elsewhere, as in Reuter et al. 2010."""
    random = np.random.default_rng(seed)
    to_head = np.linalg.inv(nib.load(REAL_HEAD).affine) @ motion @ lia(256, 1)
    moved = ndimage.affine_transform(values, to_head, output_shape=(256,) * 3, order=1)
    for source, target in random.integers(50, 176, (20, 2, 3)):
        moved[tuple(slice(n, n + 30) for n in target)] = moved[tuple(slice(n, n + 30) for n in source)].copy()
    return moved + 10 * random.standard_normal(moved.shape, np.float32)


def test_robust_register_recovers_a_large_motion_of_a_damaged_head(run, tmp_path):
    head = np.asarray(nib.load(REAL_HEAD).dataobj, np.float32)
    centred, half = rigid([0, 0, 0], [0, -17, 10]), rigid(12.5 * np.array([2, -1, 2]) / 3, [16.7, 8.3, -16.7])
    save(tmp_path / "a.mgh", moved_head(head, centred @ half, 1), lia(256, 1))
    save(tmp_path / "b.mgh", moved_head(1.05 * head, centred @ np.linalg.inv(half), 2), lia(256, 1))
    run("mri_robust_register", *"--satit --iscale --mov a.mgh --dst b.mgh --lta ab.lta --iscaleout scale.txt".split())
    run("mri_robust_register", *"--satit --iscale --mov b.mgh --dst a.mgh --lta ba.lta".split())
    kind, forward = lta(tmp_path / "ab.lta")
    assert kind == 1
    assert gap(forward, half @ half, 100) < 0.05
    assert gap(forward @ lta(tmp_path / "ba.lta")[1], np.eye(4), 100) < 0.001
    assert float((tmp_path / "scale.txt").read_text()) == pytest.approx(1.05, abs=0.005)


def test_robust_tools_write_their_images_in_the_right_spaces(run, tmp_path, subject):
    save(tmp_path / "still.mgz", scan_of(phantom(64, 3)), lia(64, 3))
    run(
        "mri_robust_register",
        *"-mov nu.mgz --dst still.mgz --lta x.lta --sat 4.685 --iscale --mapmov mapped.mgz --mapmovhdr header.mgz "
        "--weights w.mgz --halfmov hm.mgz --halfdst hd.mgz --halfweights hw.mgz "
        "--halfmovlta hm.lta --halfdstlta hd.lta".split(),
    )
    found = lta(tmp_path / "x.lta")[1]
    assert gap(found, MOTION) < 0.5
    assert gap(np.linalg.inv(lta(tmp_path / "hd.lta")[1]) @ lta(tmp_path / "hm.lta")[1], found) < 1e-6
    assert np.allclose(nib.load(tmp_path / "header.mgz").affine, found @ lia(64, 3), atol=1e-3)
    for one, other in (("mapped", "still"), ("hm", "hd")):
        a, b = (voxels(tmp_path / f"{name}.mgz").astype(float) for name in (one, other))
        assert np.median(abs(a - b)[b > 0]) < 5
    assert np.median(voxels(tmp_path / "w.mgz")[phantom(64, 3) == 2]) < 0.2

    run(
        "mri_robust_template",
        *"--mov still.mgz nu.mgz --average 1 --template rawavg.mgz --satit --inittp 1 --fixtp --noit --iscale "
        "--iscaleout 1.txt 2.txt --subsample 200 --lta 1.lta 2.lta".split(),
    )
    assert np.allclose(lta(tmp_path / "1.lta")[1], np.eye(4))
    assert gap(lta(tmp_path / "2.lta")[1], MOTION) < 0.5
    assert np.median(voxels(tmp_path / "rawavg.mgz")[phantom(64, 3) == 2]) == pytest.approx(110 * 0.8**0.5, abs=2)
    run(
        "mri_robust_template",
        *"--mov still.mgz nu.mgz --ixforms 1.lta 2.lta --noit --average 0 --template again.mgz".split(),
    )
    assert np.median(voxels(tmp_path / "again.mgz")[phantom(64, 3) == 2]) == pytest.approx(110 * 0.9, abs=2)
