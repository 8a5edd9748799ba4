"""recon-all's own command lines from brain.mgz to thickness, on two round hemispheres."""

import json
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
from nibabel import freesurfer as fs
from scipy import ndimage

SHAPE = (72, 44, 44)
RADIUS, THICKNESS = 11, 3
LEFT_CENTRE = np.array([-17, 0, 0])
AFFINE = np.array([[-1, 0, 0, 40], [0, 0, 1, -20], [0, -1, 0, 25], [0, 0, 0, 1]], float)
SEGMENT = """
mri_mask -T 5 s/mri/brain.mgz s/mri/brain.mgz s/mri/brain.finalsurfs.mgz
AntsDenoiseImageFs -i s/mri/brain.mgz -o s/mri/antsdn.brain.mgz
mri_segment -wsizemm 13 -mprage s/mri/antsdn.brain.mgz s/mri/wm.seg.mgz
mri_edit_wm_with_aseg -keep-in s/mri/wm.seg.mgz s/mri/brain.mgz s/mri/aseg.mgz s/mri/wm.asegedit.mgz
mri_pretess s/mri/wm.asegedit.mgz wm s/mri/brain.mgz s/mri/wm.mgz
mri_fill -a ponscc.cut.log -xform talairach.lta -segmentation s/mri/aseg.mgz s/mri/wm.mgz s/mri/filled.mgz
"""
TESSELLATE = """
mri_pretess s/mri/filled.mgz 255 s/mri/brain.mgz filled-pretess255.mgz
mri_tessellate filled-pretess255.mgz 255 s/surf/lh.orig.nofix
mris_extract_main_component s/surf/lh.orig.nofix s/surf/lh.orig.nofix
"""
FIX = (
    "mris_fix_topology -mgz -sphere qsphere.nofix -inflated inflated.nofix -orig orig.nofix -out orig.premesh"
    " -ga -seed 1234 s lh"
)
SCAN = "--adgws-in gw.dat --wm s/mri/wm.mgz --threads 1 --invol s/mri/brain.finalsurfs.mgz --seg s/mri/aseg.mgz --lh"
PLACE = f"""
mris_remove_intersection s/surf/lh.orig.premesh s/surf/lh.orig
mris_autodet_gwstats --o gw.dat --i s/mri/brain.finalsurfs.mgz --wm s/mri/wm.mgz --surf s/surf/lh.orig.premesh
mris_place_surface {SCAN} --i s/surf/lh.orig --o lh.pre --white --nsmooth 5
mri_label2label --label-cortex lh.pre s/mri/aseg.mgz 0 cortex.label
mris_place_surface {SCAN} --i lh.pre --o s/surf/lh.white --white --nsmooth 0 --rip-label cortex.label --rip-bg \
--rip-surf lh.pre
mris_place_surface {SCAN} --i s/surf/lh.white --o s/surf/lh.pial --pial --nsmooth 0 --rip-label cortex.label \
--pin-medial-wall cortex.label --repulse-surf s/surf/lh.white --white-surf s/surf/lh.white
mris_place_surface --curv-map s/surf/lh.white 2 10 s/surf/lh.curv
mris_place_surface --area-map s/surf/lh.white s/surf/lh.area
mris_place_surface --thickness s/surf/lh.white s/surf/lh.pial 20 5 s/surf/lh.thickness
vertexvol --s s --lh --th3
"""


def save(path, values):
    nib.save(nib.MGHImage(np.asarray(values, np.uint8), AFFINE), path)


def load(path):
    return np.asarray(nib.load(path).dataobj)


def run_lines(run, lines):
    return [run(*line.split()) for line in lines.strip().splitlines()]


def euler_number(path):
    points, faces = fs.read_geometry(path)
    return len(points) - len(faces) // 2


@pytest.fixture
def subject(tmp_path, run):
    for folder in ("mri", "surf", "label", "stats"):
        (tmp_path / "s" / folder).mkdir(parents=True)
    x, y, z = np.indices(SHAPE) - np.reshape(SHAPE, (3, 1, 1, 1)) / 2
    height = np.sqrt((np.abs(x) - 17) ** 2 + y**2 + z**2) - RADIUS
    brain = 30 + 45 * np.clip(THICKNESS + 0.5 - height, 0, 1) + 35 * np.clip(0.5 - height, 0, 1)
    brain = ndimage.gaussian_filter(brain, 0.4) + np.random.default_rng(1).normal(0, 2, SHAPE)
    for name in ("brain", "orig", "rawavg"):
        save(tmp_path / f"s/mri/{name}.mgz", np.round(brain) * (height < THICKNESS + 4))
    save(tmp_path / "s/mri/aseg.mgz", (np.where(height < 0, 2, 3) + 39 * (x < 0)) * (height < THICKNESS))
    run_lines(run, SEGMENT)
    return tmp_path / "s"


def add_handle_and_island(subject: Path):
    filled = load(subject / "mri/filled.mgz").copy()
    filled[49:58, 22, 29:37] = 255
    filled[50:57, 22, 33:36] = 0
    filled[40, 3, 3] = 255
    save(subject / "mri/filled.mgz", filled)


def test_the_surfaces_of_a_shell_have_its_measures(run, subject):
    run_lines(run, TESSELLATE + FIX + PLACE)
    white, _, header = fs.read_geometry(subject / "surf/lh.white", read_metadata=True)
    assert np.linalg.norm(white - LEFT_CENTRE, axis=1) == pytest.approx(RADIUS, abs=0.35)
    assert header["cras"] == pytest.approx([4, 2, 3])

    def values(name):
        return fs.read_morph_data(subject / f"surf/lh.{name}")

    assert values("thickness").mean() == pytest.approx(THICKNESS, abs=0.1)
    assert values("curv").mean() == pytest.approx(-1 / RADIUS, rel=0.1)
    assert values("area").sum() == pytest.approx(4 * np.pi * RADIUS**2, rel=0.03)
    assert values("area.mid").sum() == pytest.approx(2 * np.pi * (RADIUS**2 + (RADIUS + THICKNESS) ** 2), rel=0.03)
    assert values("volume").sum() == pytest.approx(4 / 3 * np.pi * ((RADIUS + THICKNESS) ** 3 - RADIUS**3), rel=0.05)

    colours = np.array([[25, 5, 25, 0], [200, 0, 0, 0]])
    fs.write_annot(subject / "label/lh.aparc.annot", (white[:, 2] > 0).astype(int), colours, ["unknown", "top"])
    line = f"{SCAN} --i s/surf/lh.white --o lh.half --pial --aparc s/label/lh.aparc.annot"
    run("mris_place_surface", *line.split())
    moved = (fs.read_geometry(subject.parent / "lh.half")[0] != white).any(1)
    assert (moved == (white[:, 2] > 0)).all()

    run("pctsurfcon", "--s", "s", "--lh-only")
    contrast = load(subject / "surf/lh.w-g.pct.mgh").ravel()
    assert contrast.mean() == pytest.approx(200 * (110 - 75) / (110 + 75), abs=6)
    row = (subject / "stats/lh.w-g.pct.stats").read_text().splitlines()[-1].split()
    assert (row[1], int(row[2]), row[4]) == ("1001", np.count_nonzero(white[:, 2] > 0), "top")
    assert float(row[5]) == pytest.approx(contrast[white[:, 2] > 0].mean(), abs=1e-3)


def test_a_handle_is_removed_and_reported(run, subject):
    add_handle_and_island(subject)
    run_lines(run, TESSELLATE)
    assert euler_number(subject / "surf/lh.orig.nofix") == 0
    done = run(*FIX.split())
    assert "eno=0" in done.stdout
    assert euler_number(subject / "surf/lh.orig.premesh") == 2

    labels, borders, hulls = (
        fs.read_morph_data(subject / f"surf/lh.defect_{n}") for n in ("labels", "borders", "chull")
    )
    points = fs.read_geometry(subject / "surf/lh.orig.nofix")[0]
    assert set(labels) == set(borders) == {0, 1}
    assert (hulls == labels + borders).all()
    assert np.linalg.norm(points[labels > 0] - [-17, 12, 0], axis=1).max() < 8

    run("defect2seg", "--s", "s", "--lh-only")
    assert set(np.unique(load(subject / "mri/lh.surface.defects.mgz"))) == {0, 1001}
    (point,) = json.loads((subject / "surf/lh.defects.pointset").read_text())["points"]
    assert list(point["coordinates"].values()) == pytest.approx(points[labels > 0].mean(0) + [4, 2, 3], abs=0.01)


@pytest.mark.parametrize(
    "line",
    ["-ga -mgz -sphere qsphere.nofix s lh", "-rusage use.dat -mgz -sphere qsphere.nofix -ga -seed 1234 s lh", "s lh"],
)
def test_nipype_and_version_6_repair_orig_in_place(run, subject, line):
    add_handle_and_island(subject)
    run_lines(run, TESSELLATE)
    (subject / "surf/lh.orig.nofix").rename(subject / "surf/lh.orig")
    run("mris_fix_topology", *line.split())
    assert euler_number(subject / "surf/lh.orig") == 2


def test_hand_edits_survive_a_new_segmentation(run, subject):
    edited = load(subject / "mri/wm.mgz").copy()
    edited[53, 22, 31], edited[53, 22, 35] = 1, 255
    save(subject / "mri/wm.mgz", edited)
    run("mri_pretess", "-keep", "s/mri/wm.asegedit.mgz", "wm", "s/mri/brain.mgz", "s/mri/wm.mgz")
    assert list(load(subject / "mri/wm.mgz")[53, 22, [31, 35]]) == [1, 255]


def test_scanner_coordinates_differ_by_the_centre(run, subject):
    run("mri_tessellate", subject / "mri/filled.mgz", 127, "./rh.plain")
    run("mri_tessellate", "-n", subject / "mri/filled.mgz", 127, "./rh.scanner")
    plain, scanner = (fs.read_geometry(subject.parent / name)[0] for name in ("rh.plain", "rh.scanner"))
    assert plain.mean(0) == pytest.approx(-LEFT_CENTRE, abs=0.1)
    assert np.allclose(scanner - plain, [4, 2, 3])


def test_bad_inputs_are_refused_by_name(run, subject):
    assert "value 9" in run("mri_tessellate", "s/mri/filled.mgz", 9, "./lh.none", fails=True).stderr
    assert "-segmentation" in run("mri_fill", "s/mri/wm.mgz", "out.mgz", fails=True).stderr
    assert "aseg.mgz" in run("mri_segment", "s/mri/aseg.mgz", "out.mgz", fails=True).stderr
    run_lines(run, TESSELLATE)
    points, faces = fs.read_geometry(subject / "surf/lh.orig.nofix")
    fs.write_geometry(subject / "surf/lh.open", points, faces[1:])
    assert "is open" in run("mris_fix_topology", "-orig", "open", "s", "lh", fails=True).stderr
    thickness = ["--thickness", "s/surf/lh.orig.nofix", "s/surf/lh.open", 20, 5, "./lh.t"]
    assert "lh.open" in run("mris_place_surface", *thickness, fails=True).stderr
    assert not (subject / "surf/lh.orig").exists()
