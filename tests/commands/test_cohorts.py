"""gyrus bids and gyrus cohort."""

import csv
import json
import os
import re
import shutil
import subprocess

import nibabel as nib
import numpy as np
import pytest
from cohorts import QUICKLY, add_scan, times_of_results
from conftest import BIN, HEAD, volumes_of


def bids(folder, *words):
    command = [BIN / "gyrus", "bids", "in", "out", *words]
    environment = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)


def listed(folder, *words):
    sessions = json.loads(bids(folder, "participant", "--list", *words).stdout)
    return {session["subject"]: [os.path.basename(scan) for scan in session["scans"]] for session in sessions}


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_sessions_are_apart_and_a_bad_scan_stops_no_other(tmp_path):
    odd = "sub-a b;$(touch x)"
    for name in ("sub-01_ses-a_run-1", "sub-01_ses-a_run-2", odd):
        add_scan(tmp_path / "in", name)
    add_scan(tmp_path / "in", "sub-01_ses-b", gain=2)
    add_scan(tmp_path / "in", "sub-00").write_bytes(b"cut short")
    done = bids(tmp_path, "participant", *QUICKLY)
    assert done.returncode == 1 and "the CPU is used" in done.stdout
    assert "sub-00_T1w.nii.gz" in done.stderr and done.stderr.endswith("1 of 4 sessions failed: sub-00\n")
    out = tmp_path / "out"
    runs = {path.name: len(list(path.glob("mri/orig/00?.mgz"))) for path in out.glob("sub-*")}
    assert runs == {"sub-01_ses-a": 2, "sub-01_ses-b": 1, odd: 1}
    first, second = (nib.load(out / f"sub-01_ses-{name}/mri/rawavg.mgz").get_fdata().sum() for name in "ab")
    assert second == pytest.approx(2 * first, rel=0.02)
    assert not (out / "sub-01_ses-a/mri/nu.mgz").exists() and not list(tmp_path.rglob("x"))
    description = json.loads((out / "dataset_description.json").read_text())
    assert (description["DatasetType"], description["GeneratedBy"][0]["Name"]) == ("derivative", "gyrus")

    before = times_of_results(out)
    add_scan(tmp_path / "in", "sub-00")
    assert bids(tmp_path, "participant", *QUICKLY).returncode == 0
    after = times_of_results(out)
    assert before.items() < after.items() and out / "sub-00/mri/orig.mgz" in after


def test_a_scan_that_failed_can_be_replaced(tmp_path):
    add_scan(tmp_path / "in", "sub-01", gain=0)
    assert bids(tmp_path, "participant").returncode == 1
    add_scan(tmp_path / "in", "sub-01")
    assert bids(tmp_path, "participant", *QUICKLY).returncode == 0
    assert nib.load(tmp_path / "out/sub-01/mri/orig.mgz").get_fdata().any()


def test_only_runs_of_one_kind_are_taken_together(tmp_path):
    names = ["sub-1_run-10", "sub-1_run-2", "sub-2_part-mag", "sub-2_part-phase", "sub-3", "sub-3_ce-gad"]
    for name in names:
        add_scan(tmp_path / "in", name)
    (tmp_path / "in/sub-1/anat/._sub-1_run-2_T1w.nii.gz").touch()
    (tmp_path / "in/sub-4/func").mkdir(parents=True)
    assert listed(tmp_path, "--select", "ce-") == {
        "sub-1": ["sub-1_run-2_T1w.nii.gz", "sub-1_run-10_T1w.nii.gz"],
        "sub-2": ["sub-2_part-mag_T1w.nii.gz"],
        "sub-3": ["sub-3_T1w.nii.gz"],
    }
    assert list(listed(tmp_path, "--participant_label", "sub-2", "1")) == ["sub-1", "sub-2"]
    done = bids(tmp_path, "participant", "--participant-label", "3", "4")
    assert done.returncode == 1 and "sub-3, sub-3_ce-gad" in done.stderr and "sub-4 has no T1" in done.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("in out participant --participant_label 7", "no participant '7'"),
        ("in out subject", "participant or group"),
        ("in in participant", "a folder of their own"),
        ("in/sub-1 out participant", "no scan"),
        ("in out participant -T2 a.nii", "only T1-weighted"),
        ("in out participant -hemi up", "lh or rh"),
    ],
)
def test_a_wrong_command_is_refused(tmp_path, words, cause):
    add_scan(tmp_path / "in", "sub-1")
    done = subprocess.run([BIN / "gyrus", "bids", *words.split()], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and cause in done.stderr


def add_result(finished, folder, scale=1.0, hippocampus=1.0):
    """The tables of `finished`, with volumes scaled."""
    shutil.copytree(finished / "stats", folder / "stats")
    (folder / "mri").mkdir()
    (folder / "report.html").write_text("<title>arrived</title>")

    def scaled(row):
        return f"{float(row[1]) * scale * (hippocampus if 'Left-Hippocampus' in row[2] else 1):.1f}{row[2]}"

    table = folder / "stats/aseg.stats"
    table.write_text(re.sub(r"(\d+\.\d)(  [A-Z3-5][\w-]+ )", scaled, table.read_text()))


@pytest.fixture
def cohort(finished, tmp_path):
    for number in range(1, 8):
        (tmp_path / f"in/sub-{number}/anat").mkdir(parents=True)
        (tmp_path / f"in/sub-{number}/anat/sub-{number}_T1w.nii.gz").symlink_to(HEAD)
    for number in range(1, 7):
        add_result(finished, tmp_path / f"out/sub-{number}", 1 + number / 100, 0.5 if number == 4 else 1)
    return tmp_path


PARTICIPANTS = """participant_id\tage\tsex\tsite\tnote
sub-1\t20.5\tF\tA\tone
sub-2\t30\tM\tA\ttwo
sub-3\tn/a\tM\tA\tthree
sub-4\t50\tf\tA\tfour
sub-5\t60\tM\tA\tfive
sub-6\t70\tF\tA\tsix
sub-7\t80\tF\tA\tseven
"""
DESCRIPTOR = """GroupDescriptorFile 1
Title participants
Class F
Class M
Variables age
Input sub-1 F 20.5
Input sub-2 M 30
Input sub-4 F 50
Input sub-5 M 60
Input sub-6 F 70
"""


@pytest.mark.parametrize(
    "text",
    [
        PARTICIPANTS,
        "\ufeffOur study\r\n\r\n" + PARTICIPANTS.replace("\t", ";").replace(".", ",").replace("\n", "\r\n"),
        PARTICIPANTS.replace("\t", ",").replace("sub-", "").replace("participant_id", "Participant ID") + "\n\n",
    ],
    ids=["clean", "spreadsheet", "typed"],
)
def test_the_group_level_writes_a_descriptor(cohort, text):
    (cohort / "in/participants.tsv").write_text(text, newline="")
    done = bids(cohort, "group")
    assert done.returncode == 0 and (cohort / "out/group/participants.fsgd").read_text() == DESCRIPTOR
    for note in ("sub-7 is left out", "sub-3 has no age", "column site", "column note"):
        assert note in done.stderr


def test_columns_can_be_chosen_and_are_checked(cohort):
    (cohort / "in/participants.tsv").write_text(PARTICIPANTS.replace("70", "70+"))
    assert "line 7" in bids(cohort, "group").stderr
    assert "no column height" in bids(cohort, "group", "--covariates", "height").stderr
    assert bids(cohort, "group", "--factors", "sex", "site").returncode == 0
    assert "Input sub-3 M-A\n" in (cohort / "out/group/participants.fsgd").read_text()


def test_repeated_sessions_get_a_descriptor_each(finished, tmp_path):
    for name in ("sub-1_ses-a", "sub-1_ses-b", "sub-2_ses-a"):
        add_scan(tmp_path / "in", name)
        add_result(finished, tmp_path / "out" / name)
    (tmp_path / "in/participants.tsv").write_text(PARTICIPANTS)
    assert bids(tmp_path, "group", "--covariates", "age").returncode == 0
    inputs = {path.name: re.findall(r"Input (\S+)", path.read_text()) for path in tmp_path.glob("out/group/*.fsgd")}
    assert inputs == {
        "participants_ses-a.fsgd": ["sub-1_ses-a", "sub-2_ses-a"],
        "participants_ses-b.fsgd": ["sub-1_ses-b"],
    }
    assert {row["session_id"] for row in rows(tmp_path / "out/group/volumes.tsv")} == {"ses-a", "ses-b"}


def test_the_tables_are_tidy(cohort, finished):
    assert bids(cohort, "group").returncode == 0
    volumes = {(row["participant_id"], row["structure"]): row for row in rows(cohort / "out/group/volumes.tsv")}
    original = volumes_of(finished)
    assert float(volumes["sub-2", "Right-Putamen"]["volume_mm3"]) == pytest.approx(
        1.02 * original["Right-Putamen"], abs=0.1
    )
    assert ("sub-6", "eTIV") in volumes
    regions = [row for row in rows(cohort / "out/group/thickness.tsv") if row["participant_id"] == "sub-1"]
    assert len(regions) == 2 * 35
    expected = np.loadtxt(finished / "stats/rh.aparc.stats", usecols=4)
    np.testing.assert_allclose([float(row["thickness_mm"]) for row in regions[35:69]], expected)
    checks = json.loads((finished / "stats/qc.json").read_text())["checks"]
    figures = [
        float(row["value"]) for row in rows(cohort / "out/group/quality.tsv") if row["participant_id"] == "sub-5"
    ]
    np.testing.assert_allclose(figures, [check["value"] for check in checks])


def test_the_page_puts_the_odd_first_and_names_stay_text(run, browser, cohort, finished):
    odd = '=1+1\t"<script>#?%41'
    add_result(finished, cohort / "out" / odd, 1.03, 0.8)
    run("gyrus", "cohort", "-sd", "out")
    assert "'" + odd in {row["participant_id"] for row in rows(cohort / "out/group/volumes.tsv")}
    browser.get((cohort / "out/group/report.html").as_uri())
    links = browser.find_elements("css selector", "#ranking a")
    assert [link.get_property("textContent") for link in links[:2]] == ["sub-4", odd] and len(links) == 7
    assert "Left-Hippocampus -" in browser.find_element("css selector", "#ranking tbody tr").text
    assert browser.get_log("browser") == []
    links[1].click()
    assert browser.title == "arrived"

    checks = cohort / "out/sub-2/stats/qc.json"
    checks.write_text(re.sub(r'"passed": ?true', '"passed": false', checks.read_text()))
    run("gyrus", "cohort", "-sd", "out")
    browser.get((cohort / "out/group/report.html").as_uri())
    assert browser.find_element("css selector", "#ranking a").text == "sub-2"
