"""The surface commands from smoothing to regional tables, by the command lines that their callers use."""

import nibabel as nib
import numpy as np
import pytest
from nibabel import freesurfer as fs
from outputs import voxels
from scipy.spatial import ConvexHull

CENTRES = {"lh": (-24, 0, 0), "rh": (24, 0, 0)}


def directions(count=3000):
    height = 1 - (2 * np.arange(count) + 1) / count
    angle = np.arange(count) * np.pi * (3 - np.sqrt(5))
    across = np.sqrt(1 - height**2)
    return np.column_stack([across * np.cos(angle), across * np.sin(angle), height])


UNIT = directions()
FACES = ConvexHull(UNIT).simplices
FACES = np.where(np.linalg.det(UNIT[FACES])[:, None] > 0, FACES, FACES[:, ::-1])
DEPTH = np.sin(6 * UNIT[:, 0] + 1) * np.cos(5 * UNIT[:, 1]) + np.sin(7 * UNIT[:, 2] + 2 * UNIT[:, 0])
WHITE = UNIT * (17 - DEPTH)[:, None]
PIAL = UNIT * (19.5 - DEPTH)[:, None]
PATCH_ROW = [("code", ">i4"), ("xyz", ">f4", 3)]


def areas(points):
    return np.linalg.norm(np.cross(*(points[FACES[:, k]] - points[FACES[:, 0]] for k in (1, 2))), axis=1) / 2


def folds(sphere):
    return np.count_nonzero(np.linalg.det(sphere[FACES]) <= 0)


def write_patch(path, vertices):
    rows = np.zeros(len(vertices), PATCH_ROW)
    rows["code"], rows["xyz"] = vertices + 1, 17 * UNIT[vertices]
    path.write_bytes(np.array([-1, len(rows)], ">i4").tobytes() + rows.tobytes())


def write_label(path, vertices):
    path.write_text(f"#!ascii label\n{len(vertices)}\n" + "".join(f"{vertex} 0 0 0 0\n" for vertex in vertices))


@pytest.fixture
def subject(tmp_path):
    folder = tmp_path / "bert"
    for name in ("surf", "label", "mri", "stats"):
        (folder / name).mkdir(parents=True)
    for side, centre in CENTRES.items():
        for name, points in (("white", WHITE), ("smoothwm", WHITE), ("pial", PIAL)):
            fs.write_geometry(folder / f"surf/{side}.{name}", points + centre, FACES)
        fs.write_geometry(folder / f"surf/{side}.sphere.reg", 100 * UNIT, FACES)
        fs.write_morph_data(folder / f"surf/{side}.thickness", np.full(len(UNIT), 2.5))
        write_label(folder / f"label/{side}.cortex.label", np.flatnonzero(UNIT[:, 2] > -0.9))
        colours = np.array([[25, 5, 25, 0], [200, 0, 0, 0], [0, 200, 0, 0]])
        fs.write_annot(
            folder / f"label/{side}.halves.annot", np.where(UNIT[:, 1] > 0, 1, 2), colours, ["unknown", "front", "back"]
        )
    to_scanner = np.array([[-1, 0, 0, 48], [0, 0, 1, -24], [0, -1, 0, 24], [0, 0, 0, 1]], float)
    nib.save(nib.MGHImage(np.zeros((96, 48, 48), np.uint8), to_scanner), folder / "mri/aseg.presurf.mgz")
    return folder


def test_smooth_is_the_mean_of_a_vertex_and_its_neighbours(run, subject):
    surf = subject / "surf"
    run("mris_smooth", "-n", 1, "-nw", "-seed", 1234, surf / "lh.white", "once")
    ring = np.unique(FACES[(FACES == 7).any(1)])
    assert fs.read_geometry(surf / "lh.once")[0][7] == pytest.approx(WHITE[ring].mean(0) + CENTRES["lh"], abs=1e-4)
    assert not (surf / "lh.curv").exists()
    run("mris_smooth", "-r", surf / "lh.white", "kept")
    assert fs.read_morph_data(surf / "lh.area").sum() == pytest.approx(areas(WHITE).sum(), rel=1e-4)
    assert np.corrcoef(fs.read_morph_data(surf / "lh.curv"), DEPTH)[0, 1] > 0.8


def test_euler_number_prints_what_nipype_parses(run, subject):
    lines = run("mris_euler_number", "-o", "holes", subject / "surf/lh.white").stdout.splitlines()
    assert lines[0] == "euler # = v-e+f = 2g-2: 3000 - 8994 + 5996 = 2 --> 0 holes"
    assert lines[-1] == "total defect index = 0"
    assert int((subject.parent / "holes").read_text()) == 0


def test_inflate_sphere_and_register_to_an_own_atlas(run, subject):
    surf = subject / "surf"
    run("mris_inflate", "-no-save-sulc", surf / "lh.smoothwm", surf / "lh.inflated")
    assert not (surf / "lh.sulc").exists()
    run("mris_inflate", "-rusage", "usage", surf / "lh.smoothwm", surf / "lh.inflated")
    sulc = fs.read_morph_data(surf / "lh.sulc")
    assert np.corrcoef(sulc, DEPTH)[0, 1] > 0.7
    run("mris_sphere", "-q", "-p", 6, "-a", 128, "-seed", 1234, surf / "lh.inflated", surf / "lh.qsphere")
    assert (
        "final distance error %" in run("mris_sphere", "-seed", 1234, surf / "lh.inflated", surf / "lh.sphere").stdout
    )
    for name in ("qsphere", "sphere"):
        sphere = fs.read_geometry(surf / f"lh.{name}")[0]
        assert folds(sphere) == 0
        assert np.linalg.norm(sphere, axis=1) == pytest.approx(100, abs=1e-3)

    turned = 100 * UNIT[:, [1, 2, 0]]
    fs.write_geometry(surf / "lh.sphere.reg", turned, FACES)
    run("mris_smooth", "-n", 0, "-a", 3, surf / "lh.smoothwm", "same")
    run("mris_make_template", "lh", "sphere.reg", "bert", "own.mgz")
    run("mris_register", "-curv", "-jacobian", "jacobian", surf / "lh.sphere", "own.mgz", surf / "lh.found")
    found = fs.read_geometry(surf / "lh.found")[0]
    assert folds(found) == 0
    assert np.median(np.linalg.norm(found - turned, axis=1)) < 3
    run("mris_jacobian", surf / "lh.smoothwm", surf / "lh.found", surf / "lh.again")
    assert fs.read_morph_data(surf / "lh.again") == pytest.approx(fs.read_morph_data(surf / "lh.jacobian"))
    assert np.median(fs.read_morph_data(surf / "lh.again")) == pytest.approx(1, abs=0.1)
    run("mrisp_paint", "-a", 1, "own.mgz#3", surf / "lh.found", surf / "lh.painted")
    assert np.corrcoef(fs.read_morph_data(surf / "lh.painted"), sulc)[0, 1] > 0.95
    assert ".tif" in run("mris_register", surf / "lh.sphere", "lh.folding.tif", "out", fails=True).stderr
    assert "not a sphere" in run("mris_register", surf / "lh.white", "default", "out", fails=True).stderr


@pytest.mark.parametrize(
    ("flags", "least_kept"),
    [("-O pial -w 10", 1), ("-seed 0 -threads 1 -distances 15 80 -n 200 -dilate 1 -p 1 -tol 0.005", 0.85)],
    ids=["pycortex", "autoflatten"],
)
def test_flatten_writes_an_unmirrored_patch(run, subject, flags, least_kept):
    patch, flat = subject / "surf/lh.cap.patch.3d", subject / "surf/lh.cap.flat.patch.3d"
    chosen = np.flatnonzero(UNIT[:, 2] > 0)
    write_patch(patch, chosen[::-1])
    run("mris_flatten", *flags.split(), patch, flat)
    rows = np.frombuffer(flat.read_bytes(), PATCH_ROW, offset=8)
    assert least_kept * len(chosen) <= len(rows) <= (least_kept + 0.12) * len(chosen)
    assert (rows["xyz"][:, 2] == 0).all()
    assert 50 < (rows["code"] < 0).sum() < 150
    plane = np.full_like(UNIT, np.nan)
    plane[np.abs(rows["code"]) - 1] = rows["xyz"] + [0, 0, 1]
    assert (np.linalg.det(plane[FACES[np.isfinite(plane[FACES]).all((1, 2))]]) > 0).all()


def test_flatten_names_a_hole_and_writes_nothing(run, subject):
    write_patch(subject / "surf/lh.cap.patch.3d", np.flatnonzero((UNIT[:, 2] > 0) & (UNIT[:, 2] < 0.98)))
    message = run("mris_flatten", subject / "surf/lh.cap.patch.3d", "flat", fails=True).stderr
    assert "lh.cap.patch.3d: the patch has 1 hole(s), one at vertex" in message
    assert not (subject / "surf/lh.flat").exists()


def test_volmask_and_the_segmentations_made_from_it(run, subject):
    labels = "--label_left_white 2 --label_left_ribbon 3 --label_right_white 41 --label_right_ribbon 42"
    run("mris_volmask", "--aseg_name", "aseg.presurf", *labels.split(), "--save_ribbon", "--save_distance", "bert")
    mri = subject / "mri"
    ribbon = voxels(mri / "ribbon.mgz")
    assert (ribbon[72, 24, 24], ribbon[24, 24, 24]) == (2, 41)
    assert (ribbon == 2).sum() == pytest.approx(np.linalg.det(WHITE[FACES]).sum() / 6, rel=0.005)
    assert np.array_equal(voxels(mri / "rh.ribbon.mgz"), ribbon == 42)
    assert np.array_equal(voxels(mri / "lh.dwhite.ribbon.mgz") > 0, ribbon == 2)

    def surfaces(left, right):
        for side, offset in (("lh", left), ("rh", right)):
            yield from (f"--{side}-annot", subject / f"label/{side}.halves.annot", offset)
            yield from (
                f"--{side}-white",
                subject / f"surf/{side}.white",
                f"--{side}-pial",
                subject / f"surf/{side}.pial",
            )

    run("mri_relabel_hypointensities", mri / "aseg.presurf.mgz", subject / "surf", "hypos.mgz")
    run(
        "mri_surf2volseg",
        "--i",
        "hypos.mgz",
        "--o",
        "aseg.mgz",
        "--fix-presurf-with-ribbon",
        mri / "ribbon.mgz",
        *surfaces(0, 0),
    )
    assert np.array_equal(voxels(subject.parent / "aseg.mgz"), ribbon)
    run("mri_surf2volseg", "--i", "aseg.mgz", "--o", "aparc.mgz", "--label-cortex", *surfaces(1000, 2000))
    run("mri_surf2volseg", "--i", "aparc.mgz", "--o", "wmparc.mgz", "--label-wm", *surfaces(3000, 4000))
    assert set(np.unique(voxels(subject.parent / "wmparc.mgz")[48:, :, 28:])) == {0, 1001, 3001, 5001}


def test_annotations_come_from_the_atlas_or_from_another_subject(run, subject):
    run(
        "mris_ca_label",
        "-l",
        subject / "label/lh.cortex.label",
        "-seed",
        1234,
        "bert",
        "lh",
        "sphere.reg",
        "default",
        "aparc",
    )
    regions, _, names = fs.read_annot(subject / "label/lh.aparc.annot")
    assert np.array_equal(regions > 0, UNIT[:, 2] > -0.9)
    assert {b"precentral", b"insula", b"cuneus"} < {names[region] for region in regions}

    halves = fs.read_annot(subject / "label/lh.halves.annot")[0]
    run("mris_ca_train", "lh", "sphere.reg", "halves", "bert", "own.mgz")
    run("mris_ca_label", "bert", "lh", "sphere.reg", "own.mgz", "learned")
    assert (fs.read_annot(subject / "label/lh.learned.annot")[0] == halves).mean() > 0.95

    other = subject.parent / "ernie"
    for name in ("surf", "label"):
        (other / name).mkdir(parents=True)
    fs.write_geometry(other / "surf/lh.sphere.reg", 100 * UNIT[::-1], len(UNIT) - 1 - FACES)
    run(
        "mri_surf2surf",
        "--srcsubject",
        "bert",
        "--trgsubject",
        "ernie",
        "--hemi",
        "lh",
        "--sval-annot",
        "halves",
        "--tval",
        "lh.halves.annot",
    )
    assert np.array_equal(fs.read_annot(other / "label/lh.halves.annot")[0], halves[::-1])


def test_anatomical_stats_add_up_to_the_hemisphere(run, subject):
    label = subject / "label"
    flags = ["-th3", "-mgz", "-cortex", label / "lh.cortex.label", "-f", "table", "-b", "-a", label / "lh.halves.annot"]
    run("mris_anatomical_stats", *flags, "-c", "colours", "-noglobal", "bert", "lh", "white")
    lines = (subject.parent / "table").read_text().splitlines()
    assert "# Measure Cortex, NumVert, Number of Vertices, 2850, unitless" in lines
    rows = {line.split()[0]: np.array(line.split()[1:], float) for line in lines if not line.startswith("#")}
    between = (np.linalg.det(PIAL[FACES]) - np.linalg.det(WHITE[FACES])).sum() / 6
    assert (rows["front"] + rows["back"])[:5] == pytest.approx([3000, areas(WHITE).sum(), between, 5, 0], rel=0.002)
    assert "front" in (subject.parent / "colours").read_text()
    assert "number of vertices = 2850" in run("mris_anatomical_stats", "-l", "cortex", "bert", "lh").stdout


def test_curvature_of_a_ball(run, subject):
    ball = subject / "surf/lh.sphere.reg"
    assert "ICI = 1.0" in run("mris_curvature", "-w", "-seed", 1234, ball).stdout
    assert fs.read_morph_data(f"{ball}.H") == pytest.approx(-0.01, rel=0.05)
    white = subject / "surf/lh.white"
    run("mris_curvature", "-thresh", ".999", "-n", "-a", 5, "-w", "-distances", 3, 10, white)
    assert fs.read_morph_data(f"{white}.H").std() == pytest.approx(1, abs=1e-3)
    summary = run(
        "mris_curvature_stats", "-m", "--writeCurvatureFiles", "-G", "-F", "sphere.reg", "bert", "lh", "thickness"
    )
    assert "(using 'lh.thickness'): 2.50000 +- 0.00000" in summary.stdout
    assert fs.read_morph_data(f"{ball}.BE.crv") == pytest.approx(2e-4, rel=0.1)
