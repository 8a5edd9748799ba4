"""Resuming, edits, faults and flags, on recon-all's own stages from brain.mgz on, made cheap by a small phantom."""

import fcntl
import gzip
import os
import random
import resource
import shutil
import socket
import subprocess
import time

import nibabel as nib
import numpy as np
import pytest
from conftest import BIN
from nibabel import freesurfer
from scipy import ndimage

SHAPE = (56, 32, 32)
AFFINE = np.array([[-1, 0, 0, 28], [0, 0, 1, -16], [0, -1, 0, 16], [0, 0, 0, 1]], float)
STAGES = "-asegmerge -maskbfs -segmentation -fill -tessellate -smooth1 -inflate1 -fix -autodetgwstats -noqc".split()


def save(path, values):
    nib.save(nib.MGHImage(np.asarray(values, np.uint8), AFFINE), path)


def load(path):
    return np.asarray(nib.load(path).dataobj).copy()


def phantom(radius):
    x, y, z = np.indices(SHAPE) - np.reshape(SHAPE, (3, 1, 1, 1)) / 2
    height = np.sqrt((np.abs(x) - 13) ** 2 + y**2 + z**2) - radius
    brain = ndimage.gaussian_filter(30 + 45 * np.clip(3.5 - height, 0, 1) + 35 * np.clip(0.5 - height, 0, 1), 0.4)
    brain = np.round(brain + np.random.default_rng(1).normal(0, 2, SHAPE)) * (height < 6)
    return brain, (np.where(height < 0, 2, 3) + 39 * (x < 0)) * (height < 3)


def give_inputs(subject, radius=8):
    (subject / "mri").mkdir(parents=True, exist_ok=True)
    brain, labels = phantom(radius)
    for name in ("orig", "norm", "brain", "brainmask"):
        save(subject / f"mri/{name}.mgz", brain)
    save(subject / "mri/aseg.auto.mgz", labels)


def results(subject):
    files = [path for path in subject.rglob("*") if path.is_file() and not path.name.startswith((".", "report"))]
    return {str(path.relative_to(subject)): path.read_bytes() for path in files if path.parent.name != "scripts"}


def stages_run(done):
    return {line[4:].rsplit(" ", 6)[0].strip() for line in done.stdout.replace("  ", " ").splitlines() if "#@#" in line}


@pytest.fixture
def subject(tmp_path):
    give_inputs(tmp_path / "s")
    return tmp_path / "s"


@pytest.fixture
def recon(run, subject):
    return lambda *flags, **options: run("recon-all", "-s", "s", *(flags or STAGES), **options)


def start(subject, *flags, **options):
    words = [BIN / "recon-all", "-sd", subject.parent, "-s", subject.name, *(flags or STAGES)]
    return subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)


def restart_from_nothing(subject):
    shutil.rmtree(subject)
    give_inputs(subject)


def test_a_rerun_does_only_what_is_missing(recon, subject):
    recon()
    first = results(subject)
    assert stages_run(recon()) == set()
    (subject / "surf/rh.smoothwm.nofix").unlink()
    assert stages_run(recon()) == {"Smooth1 rh"}
    assert "Fill" in stages_run(recon(*STAGES, "-force"))
    assert results(subject) == first


def test_a_moved_subject_stays_up_to_date(run, recon, subject):
    recon()
    subject.rename(subject.with_name("t"))
    assert stages_run(run("recon-all", "-s", "t", *STAGES)) == set()


def test_a_hundred_kills_leave_whole_files_and_resume_to_the_same_result(recon, subject):
    began = time.perf_counter()
    recon()
    duration = time.perf_counter() - began
    wanted = results(subject)
    moments, kills, unfinished = random.Random(6), 0, 0
    while kills < 100:
        restart_from_nothing(subject)
        for _ in range(4):
            process = start(subject)
            time.sleep(moments.uniform(0, duration / 2))
            process.kill()
            assert process.communicate()[1] == ""
            kills += process.returncode != 0
            found = results(subject)
            unfinished += len(found) < len(wanted)
            assert [name for name in found if found[name] != wanted[name]] == []
        recon()
        assert results(subject) == wanted
        assert not list(subject.rglob(".gyrus-*.tmp")) and not list(subject.glob("scripts/IsRunning*"))
    assert unfinished > 0


def test_a_full_disk_is_named_and_the_same_command_resumes(recon, subject):
    recon()
    wanted = results(subject)
    for most_bytes in (100, 3_000, 20_000):
        restart_from_nothing(subject)
        process = start(subject, preexec_fn=lambda n=most_bytes: resource.setrlimit(resource.RLIMIT_FSIZE, (n, n)))
        cause = process.communicate()[1]
        assert process.returncode == 1 and len(cause.splitlines()) == 1 and "make room" in cause
        assert results(subject).items() < wanted.items()
        recon()
        assert results(subject) == wanted


@pytest.mark.parametrize("name", ["wm", "filled", "aseg.presurf"])
def test_an_edit_is_kept_and_reaches_the_surface(recon, subject, name):
    recon()
    path = subject / f"mri/{name}.mgz"
    before, right = (freesurfer.read_geometry(subject / f"surf/{side}.orig")[0] for side in ("lh", "rh"))
    edited = load(path)
    # Left is where x is high, and up where y is low.
    edited[30:, :12] = {"wm": 1, "filled": 0, "aseg.presurf": 8}[name]
    save(path, edited)
    saved = path.read_bytes()
    for flags in ([], ["-force"]):
        assert "its edits are kept" in recon(*STAGES, *flags).stdout
        assert path.read_bytes() == saved
        assert freesurfer.read_geometry(subject / "surf/lh.orig")[0][:, 2].max() < before[:, 2].max() - 2
    assert len(freesurfer.read_geometry(subject / "surf/rh.orig")[0]) == pytest.approx(len(right), rel=0.05)
    recon(*STAGES, "-clean")
    assert (subject / f"trash/1.{name}.mgz").read_bytes() == saved
    np.testing.assert_array_equal(freesurfer.read_geometry(subject / "surf/lh.orig")[0], before)


def test_edits_move_to_a_renewed_volume_whenever_the_run_is_killed(recon, subject):
    recon()
    edited = load(subject / "mri/wm.mgz")
    edited[40:43, 15:18, 15:18] = 1
    edited[40:43, 4:9, 15:18] = 255
    save(subject / "mri/wm.mgz", edited)
    give_inputs(subject, radius=7)
    shutil.copytree(subject, subject.with_name("edited"))
    began = time.perf_counter()
    recon("-segmentation")
    duration = time.perf_counter() - began
    wanted = np.where((edited == 1) | (edited == 255), edited, load(subject / "mri/wm.auto.mgz"))
    assert (wanted != edited).sum() > 100
    for share in np.linspace(0, 1, 20):
        np.testing.assert_array_equal(load(subject / "mri/wm.mgz"), wanted)
        assert not list(subject.glob("mri/*before-edits*"))
        shutil.rmtree(subject)
        shutil.copytree(subject.with_name("edited"), subject)
        process = start(subject, "-segmentation")
        time.sleep(share * duration)
        process.kill()
        process.communicate()
        recon("-segmentation")


def test_pial_edits_reach_the_masked_brain(recon, subject):
    recon("-maskbfs")
    before = load(subject / "mri/brain.finalsurfs.mgz")
    edited = before.copy()
    edited[41, 16, 16:19] = [0, 1, 255]
    save(subject / "mri/brain.finalsurfs.manedit.mgz", edited)
    recon("-maskbfs")
    np.testing.assert_array_equal(load(subject / "mri/brain.finalsurfs.mgz"), edited)
    recon("-maskbfs", "-clean-bfse")
    np.testing.assert_array_equal(load(subject / "mri/brain.finalsurfs.mgz"), before)


def test_stages_left_out_of_date_are_named(recon, subject):
    recon()
    give_inputs(subject, radius=7)
    assert "-fill" in recon("-segmentation").stderr


def test_files_that_are_not_ours_are_replaced_only_by_force(recon, subject):
    recon()
    ours = results(subject)
    (subject / "surf/lh.orig").write_bytes(ours["surf/rh.orig"])
    assert "lh.orig: it has changed since gyrus wrote it" in recon(fails=True).stderr
    (subject / "scripts/gyrus-journal.tsv").unlink()
    (subject / "scripts/lastcall.build-stamp.txt").write_text("freesurfer-linux-centos7_x86_64-7.4.1\n")
    (subject / "scripts/recon-all.done").write_text("theirs")
    theirs = results(subject)
    assert "gyrus did not write it" in recon(fails=True).stderr
    assert results(subject) == theirs
    recon("-qsphere")
    assert theirs.items() < results(subject).items() and (subject / "scripts/recon-all.done").read_text() == "theirs"
    recon(*STAGES, "-force")
    assert ours.items() < results(subject).items()


def test_a_journal_of_a_later_format_is_refused(recon, subject):
    recon("-maskbfs")
    with (subject / "scripts/gyrus-journal.tsv").open("a") as journal:
        journal.write("# gyrus journal 2\n")
    assert "a later gyrus" in recon("-maskbfs", fails=True).stderr


def test_only_a_living_run_locks_a_subject(recon, subject):
    recon()
    sign = subject / "scripts/IsRunning.lh"
    dead = subprocess.Popen(["true"])
    dead.wait()
    for host, process, cause in [(socket.gethostname(), os.getpid(), "another recon-all"), ("node7", 5, "on node7")]:
        sign.write_text(f"------\nSUBJECT s\nHOST {host}\nPROCESSID {process}\n")
        assert cause in recon(fails=True).stderr
        recon("-smooth1", "-hemi", "rh")
        recon("-maskbfs", "-no-isrunning")
    sign.write_text(f"------\nSUBJECT s\nHOST {socket.gethostname()}\nPROCESSID {dead.pid}\n")
    recon()
    assert not sign.exists()
    with (subject / "scripts/.gyrus-lock").open("w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX, 1)
        assert "another recon-all" in recon(fails=True).stderr
        assert "another recon-all" in recon("-smooth1", "-hemi", "lh", fails=True).stderr
        recon("-smooth1", "-hemi", "rh")


def test_the_hemispheres_can_run_side_by_side(recon, subject):
    recon()
    wanted = {name: data for name, data in results(subject).items() if name.startswith("surf/")}
    restart_from_nothing(subject)
    recon("-asegmerge", "-maskbfs", "-segmentation", "-fill")
    later = "white-preaparc cortex-label qsphere smooth2 inflate2 curvHK sphere surfreg jacobian_white avgcurv cortparc"
    off = [f"-no{flag}" for flag in f"{later} white pial pctsurfcon curvstats qc parcstats parcstats2 balabels".split()]
    runs = [start(subject, "-autorecon-hemi", side, *off) for side in ("lh", "rh")]
    assert [(process.communicate()[1], process.returncode) for process in runs] == [("", 0)] * 2
    assert "finished without error" in (subject / "scripts/recon-all-status-rh.log").read_text()
    assert stages_run(recon()) == {"Fix Topology"}
    assert wanted.items() <= results(subject).items()


def test_expert_options_are_checked_applied_and_kept(recon, subject, tmp_path):
    recon()
    before = results(subject)
    expert = tmp_path / "expert.txt"
    for text, cause in [("mri_tool -x", "line 1: no stage runs mri_tool"), ("\nmris_smooth -x", "line 2: mris_smooth")]:
        expert.write_text(text)
        assert cause in recon(*STAGES, "-expert", expert, fails=True).stderr
    expert.write_text("\ufeff# smoother\r\n\r\nMRIS_SMOOTH\t-n 2\r\n")
    assert stages_run(recon(*STAGES, "-expert", expert)) == {
        f"{s} {h}" for s in ("Smooth1", "Inflation1") for h in ("lh", "rh")
    }
    assert results(subject) != before and stages_run(recon()) == set()
    expert.write_text("mris_smooth -n 3")
    assert "-xopts-overwrite" in recon(*STAGES, "-expert", expert, fails=True).stderr
    recon(*STAGES, "-xopts-clean")
    assert before.items() < results(subject).items()


@pytest.mark.parametrize(
    "flag", "-T2 -FLAIR -T2pial -FLAIRpial -base -tp -long -cortparc2 -parcstats3 -balabels".split()
)
def test_what_cannot_be_done_is_refused_before_any_work(recon, subject, flag):
    assert f"{flag} is not supported" in recon(*STAGES, flag, fails=True).stderr
    assert not (subject / "scripts").exists()


def test_logs_go_where_they_are_asked_for(recon, tmp_path):
    recon("-maskbfs", "-log", "a", "-status", "b", "-done", "c", "-notify", "d", "-parallel", "-openmp", 2, "-3T")
    assert "mri_mask" in (tmp_path / "a").read_text() and "#@# Mask BFS" in (tmp_path / "b").read_text()
    assert "SUBJECT s" in (tmp_path / "c").read_text() and (tmp_path / "d").exists()


def test_a_failure_is_logged_as_freesurfer_does(run, tmp_path):
    for name, value in [("empty", 0), ("other", 1)]:
        nib.Nifti1Image(np.full((50, 50, 50), value, "u1"), np.diag([2, 2, 2, 1])).to_filename(tmp_path / f"{name}.nii")
    for _ in range(2):
        assert "too little for a head" in run("recon-all", "-i", "empty.nii", "-s", "a", "-all", fails=True).stderr
    scripts = tmp_path / "a/scripts"
    assert (scripts / "recon-all.done").read_text() == "1\n"
    assert "CMD mri_synthstrip" in (scripts / "recon-all.error").read_text()
    assert "exited with ERRORS" in (scripts / "recon-all-status.log").read_text().splitlines()[-1]
    assert "already has a scan other" in run("recon-all", "-i", "other.nii", "-s", "a", "-all", fails=True).stderr
    assert "run the earlier stages" in run("recon-all", "-s", "a", "-autorecon3", fails=True).stderr


def test_a_stream_longer_than_its_header_says_is_refused(run, tmp_path):
    save(tmp_path / "small.mgh", np.zeros(SHAPE))
    header = (tmp_path / "small.mgh").read_bytes()
    (tmp_path / "endless.mgz").write_bytes(gzip.compress(header) + gzip.compress(bytes(2**24)) * 2000)
    (tmp_path / "huge.mgh").write_bytes(header[:4] + np.array([1200, 1200, 1200, 50], ">i4").tobytes() + header[20:])
    for name, cause in [("endless.mgz", "unpacks to more than"), ("huge.mgh", "past the limit of 16 GiB")]:
        words = [BIN / "mri_convert", tmp_path / name, tmp_path / "out.mgz", "--threads", "1"]
        done = subprocess.run(
            words,
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**29,) * 2),
        )
        assert done.returncode == 1 and cause in done.stderr
