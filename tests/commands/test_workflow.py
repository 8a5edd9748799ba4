"""The Snakemake workflow, on this machine and on a real Slurm."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from cohorts import QUICKLY, add_scan, times_of_results
from conftest import BIN, HEAD, ROOT

SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "workflow/Snakefile"]
SETTINGS = ["--config", "bids=in", "out=out", "batch=1", f"flags={' '.join(QUICKLY)}"]
ODD = "sub-b {c};$(touch x)"


@pytest.fixture
def start(finished, tmp_path):
    """sub-a is finished already, so that there is something to sum up."""
    (tmp_path / "in/sub-a/anat").mkdir(parents=True)
    (tmp_path / "in/sub-a/anat/sub-a_T1w.nii.gz").symlink_to(HEAD)
    shutil.copytree(finished, tmp_path / "out/sub-a")
    add_scan(tmp_path / "in", ODD)
    environment = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}:/usr/sbin"}
    return lambda *words: subprocess.run(
        words, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300
    )


def test_on_one_machine_with_a_bad_scan(start, tmp_path):
    add_scan(tmp_path / "in", "sub-c").write_bytes(b"cut short")
    words = [*SNAKEMAKE, "--cores", "2", "--keep-going", *SETTINGS]
    done = start(*words)
    assert done.returncode == 1 and "sessions failed: sub-c" in done.stderr, done.stderr
    assert (tmp_path / "out" / ODD / "mri/orig.mgz").exists() and not list(tmp_path.rglob("x"))
    assert "sub-a\t" in (tmp_path / "out/group/volumes.tsv").read_text()

    before = times_of_results(tmp_path / "out" / ODD)
    add_scan(tmp_path / "in", "sub-c")
    done = start(*words)
    assert done.returncode == 0 and done.stderr.count("localrule reconstruct:") == 1, done.stderr
    assert (tmp_path / "out/sub-c/mri/orig.mgz").exists() and times_of_results(tmp_path / "out" / ODD) == before


@pytest.mark.skipif(os.geteuid() != 0, reason="Slurm's daemons need root")
def test_on_slurm_each_job_gets_a_gpu(start, tmp_path):
    cluster = ["unshare", "--net", "--mount", Path(__file__).with_name("slurm_cluster.sh")]
    impatient = [
        "--slurm-init-seconds-before-status-checks",
        "3",
        "--seconds-between-status-checks",
        "2",
        "--slurm-no-account",
        "--slurm-status-command",
        "squeue",
    ]
    done = start(*cluster, *SNAKEMAKE, "--workflow-profile", ROOT / "workflow/slurm", *impatient, *SETTINGS)
    assert done.returncode == 0, done.stderr
    jobs = (tmp_path / "shown_jobs.txt").read_text().splitlines()
    assert len(jobs) == 2 and all("JobState=COMPLETED" in job and "gpu:1" in job for job in jobs)
    assert (tmp_path / "out" / ODD / "mri/orig.mgz").exists() and (tmp_path / "out/group/report.html").exists()
