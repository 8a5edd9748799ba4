"""What every command has in common."""

import subprocess

import pytest
from conftest import BIN, ROOT

NAMES = subprocess.run([BIN / "gyrus", "--links"], capture_output=True, text=True, check=True).stdout.split()
HAS_TWINS = (BIN / "gyrus_cuda").exists()
HAS_GPU = subprocess.run([BIN / "cudadetect"], capture_output=True, check=False).returncode == 0


@pytest.mark.parametrize("name", [name for name in NAMES if HAS_TWINS or not name.endswith("_cuda")])
def test_version_help_and_unknown_flags(run, name):
    for flag in ("-all-info", "--all-info", "--version"):
        assert run(name, flag).stdout.startswith(f"{name} gyrus ")
    assert run(name, "--help").stdout.startswith("Usage: ")
    assert "-no-such-flag" in run(name, "-no-such-flag", fails=True).stderr


def test_the_reference_page_is_current(run):
    assert run("gyrus", "reference").stdout == (ROOT / "docs/commands.md").read_text()


@pytest.mark.skipif(HAS_GPU, reason="needs a machine without a GPU")
def test_cudadetect_without_a_gpu():
    done = subprocess.run([BIN / "cudadetect"], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (1, "Detecting CUDA... *** No CUDA enabled device(s) detected! ***\n")


@pytest.mark.skipif(HAS_GPU or not HAS_TWINS, reason="needs the twins and no GPU")
def test_a_twin_without_a_gpu_names_its_sibling(run, tmp_path):
    head = "/usr/share/mricron/templates/ch2.nii.gz"
    assert "run mri_convert instead" in run("mri_convert_cuda", head, "out.mgz", fails=True).stderr
    assert "run recon-all instead" in run("recon-all", "-i", head, "-s", "a", "-all", "-use-gpu", fails=True).stderr
    assert not list(tmp_path.iterdir())
