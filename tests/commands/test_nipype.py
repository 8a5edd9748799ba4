"""nipype's interface to each of our tools, and its ReconAll on a finished folder."""

import gzip
import inspect
import re
import subprocess
from ast import literal_eval
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
from conftest import BIN, HOME, volumes_of
from nibabel import freesurfer
from nipype import Node
from nipype.interfaces import freesurfer as fs

GCA = HOME / "average/RB_all_2020-01-02.gca"
FOLDING = HOME / "average/lh.folding.atlas.acfb40.noaparc.i12.2016-08-02.tif"
REGIONS = HOME / "average/lh.DKaparc.atlas.acfb40.noaparc.i12.2016-08-02.gcs"
INTERFACES = {name: kind for part in (fs, fs.utils) for name, kind in inspect.getmembers(part, inspect.isclass)}
MESHES = "lh_white=@surf/lh.white rh_white=@surf/rh.white lh_pial=@surf/lh.pial rh_pial=@surf/rh.pial"

# An interface, its inputs, the output to check, and the file of the subject that this should resemble.
# @ is the subject's folder, and a bare word is True.
CASES = [
    ("MRIConvert", "in_file=@mri/rawavg.mgz conform out_type=niigz", "out_file", "mri/orig.mgz"),
    ("Resample", "in_file=@mri/orig.mgz voxel_size=(1,1,1)", "resampled_file", "mri/orig.mgz"),
    ("ApplyVolTransform", "source_file=@mri/rawavg.mgz target_file=@mri/orig.mgz reg_header", "transformed_file", "mri/orig.mgz"),
    ("MNIBiasCorrection", "in_file=@mri/orig.mgz iterations=1 protocol_iterations=1000 distance=50 no_rescale", "out_file", "mri/orig_nu.mgz"),
    ("Normalize", "in_file=@mri/nu.mgz gradient=1 out_file=T1.mgz", "out_file", "mri/T1.mgz"),
    ("WatershedSkullStrip", f"in_file=@mri/T1.mgz t1 brain_atlas={GCA} transform=@mri/transforms/talairach_with_skull.lta", "out_file", "mri/brainmask.mgz"),
    ("EMRegister", f"in_file=@mri/nu.mgz template={GCA} mask=@mri/brainmask.mgz nbrspacing=3 out_file=fit.lta", "out_file", "mri/transforms/talairach.lta"),
    ("CANormalize", f"in_file=@mri/nu.mgz atlas={GCA} transform=@mri/transforms/talairach.lta mask=@mri/brainmask.mgz control_points=points.mgz out_file=norm.mgz", "out_file", "mri/norm.mgz"),
    ("CARegister", f"in_file=@mri/norm.mgz template={GCA} transform=@mri/transforms/talairach.lta mask=@mri/brainmask.mgz align=after no_big_ventricles out_file=warp.m3z", "out_file", "mri/transforms/talairach.m3z"),
    ("CALabel", f"in_file=@mri/norm.mgz template={GCA} transform=@mri/transforms/talairach.m3z align prior=0.5 relabel_unlikely=(9,0.3) out_file=labels.mgz", "out_file", "mri/aseg.auto_noCCseg.mgz"),
    ("SegmentCC", "in_file=@mri/aseg.auto_noCCseg.mgz in_norm=@mri/norm.mgz out_rotation=up.lta copy_inputs out_file=aseg.auto.mgz", "out_file", "mri/aseg.auto.mgz"),
    ("ApplyMask", "in_file=@mri/brain.mgz mask_file=@mri/brainmask.mgz mask_thresh=5", "out_file", "mri/brain.finalsurfs.mgz"),
    ("SegmentWM", "in_file=@mri/antsdn.brain.mgz out_file=white.mgz", "out_file", "mri/wm.seg.mgz"),
    ("EditWMwithAseg", "in_file=@mri/wm.seg.mgz brain_file=@mri/brain.mgz seg_file=@mri/aseg.presurf.mgz keep_in out_file=white.mgz", "out_file", "mri/wm.asegedit.mgz"),
    ("MRIPretess", "in_filled=@mri/wm.asegedit.mgz in_norm=@mri/norm.mgz keep out_file=white.mgz", "out_file", "mri/wm.mgz"),
    ("MRIFill", "in_file=@mri/wm.mgz segmentation=@mri/aseg.presurf.mgz transform=@mri/transforms/talairach.lta log_file=cut.log out_file=filled.mgz", "out_file", "mri/filled.mgz"),
    ("MRITessellate", "in_file=@tmp/filled-pretess255.mgz label_value=255", "surface", "tmp/lh.tessellation"),
    ("ExtractMainComponent", "in_file=@tmp/lh.tessellation out_file=@lh.main", "out_file", "surf/lh.orig.nofix"),
    ("SmoothTessellation", "in_file=@surf/lh.orig.nofix disable_estimates seed=1234", "surface", "surf/lh.smoothwm.nofix"),
    ("FixTopology", "in_orig=@surf/lh.orig.nofix in_inflated=@surf/lh.inflated.nofix in_brain=@mri/brain.mgz in_wm=@mri/wm.mgz sphere=@surf/lh.qsphere.nofix hemisphere=lh ga mgz copy_inputs", "out_file", "surf/lh.orig"),
    ("RemoveIntersection", "in_file=@surf/lh.orig out_file=@lh.clean", "out_file", "surf/lh.orig"),
    ("MRIsInflate", "in_file=@surf/lh.smoothwm out_file=@surf/lh.new out_sulc=@surf/lh.sulc", "out_file", "surf/lh.inflated"),
    ("Sphere", "in_file=@surf/lh.inflated.nofix magic seed=1234 out_file=@lh.qsphere", "out_file", "surf/lh.qsphere.nofix"),
    ("Curvature", "in_file=@surf/lh.inflated threshold=0.999 n averages=5 save distances=(10,10) copy_input", "out_mean", "surf/lh.inflated.H"),
    ("Register", f"in_surf=@surf/lh.sphere target={FOLDING} in_sulc=@surf/lh.sulc in_smoothwm=@surf/lh.smoothwm curv out_file=lh.reg", "out_file", "surf/lh.sphere.reg"),
    ("Jacobian", "in_origsurf=@surf/lh.white.preaparc in_mappedsurf=@surf/lh.sphere.reg out_file=@lh.jacobian", "out_file", "surf/lh.jacobian_white"),
    ("Paint", f"in_surf=@surf/lh.sphere.reg template={FOLDING} template_param=6 averages=5 out_file=@lh.painted", "out_file", "surf/lh.avg_curv"),
    ("MRIsCALabel", f"hemisphere=lh canonsurf=@surf/lh.sphere.reg classifier={REGIONS} smoothwm=@surf/lh.smoothwm curv=@surf/lh.curv sulc=@surf/lh.sulc label=@label/lh.cortex.label aseg=@mri/aseg.presurf.mgz seed=1234 copy_inputs out_file=lh.aparc.annot", "out_file", "label/lh.aparc.annot"),
    ("VolumeMask", f"{MESHES} left_whitelabel=2 left_ribbonlabel=3 right_whitelabel=41 right_ribbonlabel=42 aseg=@mri/aseg.mgz save_ribbon copy_inputs", "out_ribbon", "mri/ribbon.mgz"),
    ("RelabelHypointensities", "lh_white=@surf/lh.white rh_white=@surf/rh.white aseg=@mri/aseg.presurf.mgz surf_directory=@surf out_file=hypos.mgz", "out_file", "mri/aseg.presurf.hypos.mgz"),
    ("Contrast", "hemisphere=lh thickness=@surf/lh.thickness white=@surf/lh.white annotation=@label/lh.aparc.annot cortex=@label/lh.cortex.label orig=@mri/orig.mgz rawavg=@mri/rawavg.mgz copy_inputs", "out_contrast", "surf/lh.w-g.pct.mgh"),
    ("CurvatureStats", "surface=@surf/lh.smoothwm curvfile1=@surf/lh.curv curvfile2=@surf/lh.sulc hemisphere=lh min_max values write copy_inputs out_file=lh.curv.stats", "out_file", "stats/lh.curv.stats"),
    ("ParcellationStats", f"{MESHES} hemisphere=lh wm=@mri/wm.mgz transform=@mri/transforms/talairach.xfm thickness=@surf/lh.thickness brainmask=@mri/brainmask.mgz aseg=@mri/aseg.presurf.mgz ribbon=@mri/ribbon.mgz cortex_label=@label/lh.cortex.label in_cortex=@label/lh.cortex.label in_annotation=@label/lh.aparc.annot surface=white th3 mgz tabular_output copy_inputs", "out_table", "stats/lh.aparc.stats"),
    ("SegStatsReconAll", f"{MESHES} segmentation_file=@mri/aseg.mgz aseg=@mri/aseg.mgz presurf_seg=@mri/aseg.presurf.mgz ribbon=@mri/ribbon.mgz transform=@mri/transforms/talairach.xfm lh_orig_nofix=@surf/lh.orig.nofix rh_orig_nofix=@surf/rh.orig.nofix partial_volume_file=@mri/norm.mgz in_intensity=@mri/norm.mgz intensity_units=MR brain_vol=brain-vol-from-seg color_table_file={HOME}/ASegStatsLUT.txt exclude_id=0 empty exclude_ctx_gm_wm supratent subcort_gm etiv wm_vol_from_surf cortex_vol_from_surf total_gray euler copy_inputs", "summary_file", "stats/aseg.stats"),
    ("SurfaceTransform", "source_annot_file=@label/lh.aparc.annot source_subject=colin target_subject=colin hemi=lh", "out_file", "label/lh.aparc.annot"),
    ("SurfaceSmooth", "in_file=@surf/lh.w-g.pct.mgh subject_id=colin hemi=lh smooth_iters=1", "out_file", "surf/lh.w-g.pct.mgh"),
    ("MRIsConvert", "in_file=@surf/lh.white out_datatype=gii", "converted", "surf/lh.white"),
    ("LTAConvert", "in_lta=@mri/transforms/talairach.lta out_lta", "out_lta", "mri/transforms/talairach.lta"),
]  # fmt: skip


def inputs_of(text, subject):
    inputs = {}
    for name, _, value in (word.partition("=") for word in text.split()):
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


@pytest.mark.parametrize(("name", "inputs", "output", "like"), CASES, ids=[case[0] for case in CASES])
def test_an_interface_gives_what_recon_all_did(colin, finished, name, inputs, output, like):
    result = Node(INTERFACES[name](**inputs_of(inputs, colin)), name, base_dir=Path.cwd()).run()
    ours, wanted = numbers_in(Path(getattr(result.outputs, output)), like), numbers_in(finished / like, like)
    assert np.corrcoef(ours, wanted)[0, 1] > 0.9


def test_the_descriptions(colin):
    found = fs.utils.ImageInfo(in_file=colin / "mri/T1.mgz").run().outputs
    assert (found.dimensions, found.orientation, found.data_type) == ((256,) * 3, "LIA", "UCHAR (0)")
    assert fs.EulerNumber(in_file=colin / "surf/lh.white").run().outputs.euler == 2
    table = fs.SegStats(segmentation_file=colin / "mri/aseg.mgz", segment_id=[17], default_color_table=True).run()
    assert np.loadtxt(table.outputs.summary_file, usecols=3) == pytest.approx(volumes_of(colin)["Left-Hippocampus"], rel=0.1)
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
    mean = fs.RobustTemplate(in_files=["a.mgz", "b.mgz"], auto_detect_sensitivity=True, transform_outputs=True, **flags).run()
    assert np.corrcoef(numbers_in(mean.outputs.out_file, ".mgz"), numbers_in("a.mgz", ".mgz"))[0, 1] > 0.99


def test_a_group_analysis(colin):
    thickness = fs.MRISPreproc(target="fsaverage", hemi="lh", surf_measure="thickness", subjects=["colin"]).run()
    scaled = [
        fs.Concatenate(in_files=[thickness.outputs.out_file], multiply_by=factor, concatenated_file=f"{factor}.mgh").run()
        for factor in (1, 2, 3)
    ]
    stack = fs.Concatenate(in_files=[each.outputs.concatenated_file for each in scaled], concatenated_file="y.mgh").run()
    place = {"surf": True, "subject_id": "fsaverage", "hemi": "lh", "glm_dir": "fit"}
    fit = fs.OneSampleTTest(in_file=stack.outputs.concatenated_file, one_sample=True, **place).run()
    values = nib.load(fit.outputs.gamma_file).get_fdata()
    assert np.median(values[values > 0]) == pytest.approx(2 * np.median(freesurfer.read_morph_data(colin / "surf/lh.thickness")), rel=0.1)


def test_a_label_goes_to_fsaverage(colin):
    average = HOME / "subjects/fsaverage"
    places = {"source_sphere_reg": colin / "surf/lh.sphere.reg", "source_white": colin / "surf/lh.white"}
    places |= {"sphere_reg": average / "surf/lh.sphere.reg", "white": average / "surf/lh.white"}
    names = {"source_subject": "colin", "subject_id": "average", "hemisphere": "lh", "copy_inputs": True, "subjects_dir": Path.cwd()}
    result = fs.Label2Label(source_label=colin / "label/lh.cortex.label", out_file="lh.carried.label", **places, **names).run()
    ours, theirs = (set(freesurfer.read_label(path)) for path in (result.outputs.out_file, average / "label/lh.cortex.label"))
    assert len(ours ^ theirs) < 0.3 * (163842 - len(theirs))


def test_every_tool_with_an_interface_is_tried():
    ours = subprocess.run([BIN / "gyrus", "--links"], capture_output=True, text=True, check=True).stdout.split()
    interfaces = {name: getattr(kind, "_cmd", None) for name, kind in INTERFACES.items()}
    source = Path(__file__).read_text()
    tried = {tool for name, tool in interfaces.items() if f'("{name}", ' in source or f".{name}(" in source}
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
