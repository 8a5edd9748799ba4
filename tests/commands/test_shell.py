"""gyrus link, completion and the man pages."""

import os
import subprocess

import pytest
from conftest import BIN, HEAD


def bash(script, folder):
    environment = {**os.environ, "PATH": f"{folder}/freesurfer:/usr/bin:/bin", "GYRUS": str(BIN / "gyrus")}
    return subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True).stdout


def test_links_go_in_front_of_freesurfer(tmp_path):
    (tmp_path / "freesurfer").mkdir()
    for name in ("mri_convert", "mri_mask"):
        (tmp_path / "freesurfer" / name).write_text("#!/bin/sh\necho theirs\n")
        (tmp_path / "freesurfer" / name).chmod(0o755)
    script = f"""eval "$("$GYRUS" link --cpu "my links" mri_convert mri_info)"
                 mri_convert --conform {HEAD} orig.mgz; mri_info --conformed orig.mgz; mri_mask"""
    assert bash(script, tmp_path).split() == ["yes", "theirs"]
    if (BIN / "gyrus_cuda").exists():
        script = 'eval "$("$GYRUS" link "my links" mri_convert mri_info)"; mri_convert --version; mri_info --version'
        assert bash(script, tmp_path).split()[::3] == ["mri_convert_cuda", "mri_info"]


def test_link_replaces_nothing_of_others(run, tmp_path):
    (tmp_path / "mri_mask").write_text("theirs")
    assert "is not replaced" in run("gyrus", "link", "--cpu", ".", "mri_fill", "mri_mask", fails=True).stderr
    assert "not a tool" in run("gyrus", "link", "--cpu", ".", "freeview", fails=True).stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("mri_mask", "theirs")]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("gyrus mris_infl", "mris_inflate mris_inflate_cuda"),
        ("gyrus bids in out --participant_", "--participant_label"),
        ("/opt/bin/recon-all_cuda -autorecon3", "-autorecon3"),
        ("mri_convert --conform_m", "--conform_min"),
        ("mri_convert T1", ""),
    ],
)
def test_completion(tmp_path, typed, offered):
    script = f"""eval "$("$GYRUS" completion)"; COMP_WORDS=({typed}); COMP_CWORD={len(typed.split()) - 1}
                 complete -p {os.path.basename(typed.split()[0])} > /dev/null; _gyrus; echo "[${{COMPREPLY[*]}}]" """
    assert bash(script, tmp_path) == f"[{offered}]\n"


def test_the_man_pages_hold_the_help(run, tmp_path):
    run("gyrus", "man", "man")
    for page, command in (("mris_inflate_cuda", "mris_inflate"), ("gyrus-bids", "bids"), ("recon-all", "recon-all")):
        words = bash(f"MANWIDTH=2000 man --warnings -M man {page} 2>&1", tmp_path)
        assert "warning" not in words
        flags = [line.split() for line in run("gyrus", command, "--help").stdout.splitlines() if line.startswith("  -")]
        assert flags and all(" ".join(flag) in " ".join(words.split()) for flag in flags)
    assert "gyrus-bids(1)" in bash("man -M man gyrus", tmp_path)
