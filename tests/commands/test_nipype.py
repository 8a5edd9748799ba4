"""nipype's interface to each of our tools, and its ReconAll on a finished folder."""

import gzip
import inspect
import re
import subprocess
from ast import literal_eval
from pathlib import Path
from string import Template

import nibabel as nib
import numpy as np
import pytest
import tomllib
from conftest import BIN, HOME, volumes_of
from nibabel import freesurfer
from nipype import Node
from nipype.interfaces import freesurfer as fs

INTERFACES = {name: kind for part in (fs, fs.utils) for name, kind in inspect.getmembers(part, inspect.isclass)}
CASES = tomllib.loads(Path(__file__).with_name("nipype_cases.toml").read_text())
ABBREVIATIONS = {
    "HOME": HOME,
    "GCA": HOME / "average/RB_all_2020-01-02.gca",
    "FOLDING": HOME / "average/lh.folding.atlas.acfb40.noaparc.i12.2016-08-02.tif",
    "REGIONS": HOME / "average/lh.DKaparc.atlas.acfb40.noaparc.i12.2016-08-02.gcs",
    "MESHES": "lh_white=@surf/lh.white rh_white=@surf/rh.white lh_pial=@surf/lh.pial rh_pial=@surf/rh.pial",
}


def inputs_of(text, subject):
    inputs = {}
    for name, _, value in (word.partition("=") for word in Template(text).substitute(ABBREVIATIONS).split()):
        is_number = value[:1] in tuple("0123456789(")
        inputs[name] = literal_eval(value) if is_number else value.replace("@", f"{subject}/") or True
    return inputs


def numbers_in(path, kind):
    """`kind` is the name of such a file in a subject's folder."""
    if kind.endswith((".mgz", ".mgh")):
        return nib.load(path).get_fdata(dtype="f4").ravel()[::7]
    if kind.endswith(".m3z"):
        return np.frombuffer(gzip.decompress(path.read_bytes()), ">f4", 9 * 128**3, 24).reshape(-1, 9)[::7, 3:6].ravel()
    if kind.endswith(".annot"):
        return freesurfer.read_annot(path)[0]
    if kind.endswith((".lta", ".stats")):
        rows = [line for line in path.read_text().splitlines() if not re.search(r"^#|/|=|Surface|^subject", line)]
        return np.array(re.findall(r"(?<!\S)-?\d+\.\d+\S*", " ".join(rows)), float)
    if path.suffix == ".gii":
        return nib.load(path).agg_data("pointset").ravel()
    is_mesh = path.read_bytes().startswith(b"\xff\xff\xfe")
    return (freesurfer.read_geometry(path)[0] if is_mesh else freesurfer.read_morph_data(path)).ravel()


@pytest.fixture
def node_folder(colin, monkeypatch):
    (colin.parent / "node").mkdir()
    monkeypatch.chdir(colin.parent / "node")
    monkeypatch.setattr(fs.FSCommand, "_subjects_dir", str(colin.parent))


pytestmark = pytest.mark.usefixtures("node_folder")


@pytest.mark.parametrize("name", CASES)
def test_an_interface_gives_what_recon_all_did(colin, finished, name):
    inputs, output, like = (CASES[name][key] for key in ("inputs", "output", "like"))
    result = Node(INTERFACES[name](**inputs_of(inputs, colin)), name, base_dir=Path.cwd()).run()
    ours, wanted = numbers_in(Path(getattr(result.outputs, output)), like), numbers_in(finished / like, like)
    assert np.corrcoef(ours, wanted)[0, 1] > 0.9


def test_the_descriptions(colin):
    found = fs.utils.ImageInfo(in_file=colin / "mri/T1.mgz").run().outputs
    assert (found.dimensions, found.orientation, found.data_type) == ((256,) * 3, "LIA", "UCHAR (0)")
    assert fs.EulerNumber(in_file=colin / "surf/lh.white").run().outputs.euler == 2
    table = fs.SegStats(segmentation_file=colin / "mri/aseg.mgz", segment_id=[17], default_color_table=True).run()
    assert np.loadtxt(table.outputs.summary_file, usecols=3) == pytest.approx(
        volumes_of(colin)["Left-Hippocampus"], rel=0.1
    )
    sides = [colin / f"surf/{side}.pial" for side in ("lh", "rh")]
    both = fs.MRIsCombine(in_files=sides, out_file="both").run().outputs.out_file
    assert len(freesurfer.read_geometry(both)[0]) == sum(len(freesurfer.read_geometry(side)[0]) for side in sides)


def test_registration_and_averaging_as_in_fmriprep(colin):
    scan = nib.load(colin / "mri/rawavg.mgz").slicer[::2, ::2, ::2]
    scan.to_filename("a.mgz")
    nib.MGHImage(scan.dataobj, nib.affines.from_matvec(np.eye(3), [4, 0, 0]) @ scan.affine).to_filename("b.mgz")
    fit = fs.RobustRegister(source_file="a.mgz", target_file="b.mgz", auto_sens=True, est_int_scale=True).run()
    assert numbers_in(Path(fit.outputs.out_reg_file), ".lta")[3] == pytest.approx(4, abs=0.05)
    flags = {"intensity_scaling": True, "initial_timepoint": 1, "fixed_timepoint": True, "no_iteration": True}
    mean = fs.RobustTemplate(
        in_files=["a.mgz", "b.mgz"], auto_detect_sensitivity=True, transform_outputs=True, **flags
    ).run()
    assert np.corrcoef(numbers_in(mean.outputs.out_file, ".mgz"), numbers_in("a.mgz", ".mgz"))[0, 1] > 0.99


def test_a_group_analysis(colin):
    place = {"subject_id": "fsaverage", "hemi": "lh"}
    carried = fs.MRISPreproc(target="fsaverage", hemi="lh", surf_measure="thickness", subjects=["colin"]).run()
    smoothed = fs.SurfaceSmooth(in_file=carried.outputs.out_file, fwhm=5, **place).run()
    rough, smooth = (nib.load(each.outputs.out_file).get_fdata(dtype="f4") for each in (carried, smoothed))
    cortex = smooth > 0
    assert smooth[cortex].std() < 0.95 * rough[cortex].std() and np.corrcoef(smooth[cortex], rough[cortex])[0, 1] > 0.8
    own = freesurfer.read_morph_data(colin / "surf/lh.thickness")
    assert np.median(smooth[cortex]) == pytest.approx(np.median(own[own > 0]), rel=0.1)
    nib.MGHImage(smooth[..., None] * np.float32([1, 2, 6]), np.eye(4)).to_filename("y.mgh")
    fit = fs.OneSampleTTest(in_file="y.mgh", surf=True, glm_dir="fit", **place).run()
    np.testing.assert_allclose(nib.load(fit.outputs.gamma_file).get_fdata(), 3 * smooth, atol=1e-4)


def test_a_label_goes_to_fsaverage(colin):
    average = HOME / "subjects/fsaverage"
    places = {"source_sphere_reg": colin / "surf/lh.sphere.reg", "source_white": colin / "surf/lh.white"}
    places |= {"sphere_reg": average / "surf/lh.sphere.reg", "white": average / "surf/lh.white"}
    names = {
        "source_subject": "colin",
        "subject_id": "average",
        "hemisphere": "lh",
        "copy_inputs": True,
        "subjects_dir": Path.cwd(),
    }
    result = fs.Label2Label(
        source_label=colin / "label/lh.cortex.label", out_file="lh.carried.label", **places, **names
    ).run()
    ours, theirs = (
        set(freesurfer.read_label(path)) for path in (result.outputs.out_file, average / "label/lh.cortex.label")
    )
    assert len(ours ^ theirs) < 0.3 * (163842 - len(theirs))


def test_every_tool_with_an_interface_is_tried():
    ours = subprocess.run([BIN / "gyrus", "--links"], capture_output=True, text=True, check=True).stdout.split()
    interfaces = {name: getattr(kind, "_cmd", None) for name, kind in INTERFACES.items()}
    source = Path(__file__).read_text()
    tried = {tool for name, tool in interfaces.items() if name in CASES or f".{name}(" in source}
    assert set(interfaces.values()) & set(ours) == tried


def test_recon_all_resumes_with_only_the_atlases_that_we_lack(colin):
    def interface(**inputs):
        return fs.ReconAll(subject_id="colin", subjects_dir=colin.parent, **inputs)

    words = interface().cmdline.split()
    left = {step for step, _, _ in fs.ReconAll._steps if f"-no{step}" not in words}
    assert left == {"cortparc2", "parcstats2", "cortparc3", "parcstats3", "aparc2aseg", "balabels"}
    # That step stays only for the two other parcellations.
    assert (colin / "mri/aparc+aseg.mgz").exists()
    for directive in ("autorecon1", "autorecon2-volonly", "autorecon2-perhemi"):
        assert interface(directive=directive).cmdline == "echo recon-all: nothing to do"
    white = (colin / "surf/lh.white").stat().st_mtime_ns
    assert interface(openmp=2).run().outputs.aseg == str(colin / "mri/aseg.mgz")
    assert (colin / "surf/lh.white").stat().st_mtime_ns == white
