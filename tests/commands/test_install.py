"""Each way to install, used from another folder with nothing of the checkout on any path."""

import filecmp
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nibabel as nib
import pytest
import scan_forms
from conftest import BIN, HEAD, ROOT

BUILD = BIN.parent
NEWEST_GLIBC = (2, 36)  # as docs/install.md states


def call(*words, **settings):
    done = subprocess.run(words, capture_output=True, text=True, check=False, **settings)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture(scope="module")
def dicom(tmp_path_factory):
    head = nib.load(HEAD).slicer[::2, ::2, ::2]
    folder = tmp_path_factory.mktemp("dicom")
    scan_forms.write_dicom_series(head.get_fdata(), head.affine, folder, 1, "mprage")
    return folder


@pytest.fixture
def check(dicom, tmp_path):
    """Takes DICOM as far as the fit to the atlas. The later stages need only the same data, which is compared."""
    bare = tmp_path / "bare"
    bare.mkdir()
    for name in ("dirname", "readlink"):
        (bare / name).symlink_to(shutil.which(name))

    def check_product(programs, prefix, system_path=bare):
        environment = {"PATH": f"{programs}:{system_path}"}
        script = f"""eval "$(gyrus env --tools)"; . "$FREESURFER_HOME/SetUpFreeSurfer.sh"
                     recon-all -i {dicom} -sd . -s a -motioncor -nuintensitycor -talairach
                     mris_info "$FREESURFER_HOME/subjects/fsaverage/surf/lh.white" """
        assert "163842" in call("/bin/sh", "-ec", script, cwd=tmp_path, env=environment)
        assert (tmp_path / "a/mri/transforms/talairach.xfm").exists() and (tmp_path / "a/report.html").exists()
        assert f"PROGRAM {prefix}/bin/gyrus" in (tmp_path / "a/scripts/recon-all.env").read_text()
        for path in filter(Path.is_file, ROOT.glob("data/*/**/*")):
            assert filecmp.cmp(path, prefix / "share/gyrus" / path.relative_to(ROOT / "data"), shallow=False)
        assert all(path.resolve().is_relative_to(prefix) and path.exists() for path in prefix.rglob("*"))
        assert not (programs / "recon-all").exists() and (programs / "cudadetect").exists()
        assert (programs.parent / "share/man/man1/recon-all.1").exists()
        assert (programs.parent / "share/bash-completion/completions/gyrus").exists()
        if (programs / "gyrus_cuda").exists():
            assert call(programs / "mris_sphere_cuda", "--version", env=environment).startswith("mris_sphere_cuda ")

    yield check_product
    shutil.rmtree(tmp_path)


def test_cmake_install_and_find_package(check, tmp_path):
    call("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved here")
    check(prefix / "bin", prefix, "/usr/bin")
    call("cmake", "-S", ROOT / "tests/user_project", "-B", tmp_path / "user", f"-DCMAKE_PREFIX_PATH={prefix}")
    call("cmake", "--build", tmp_path / "user")
    assert call(tmp_path / "user/user", "/usr/share/mricron/templates/aal.nii.gz", cwd=tmp_path) == "6\n"
    assert "Left-Hippocampus" in (tmp_path / "table.txt").read_text()


def test_the_tarball_needs_only_glibc(check, tmp_path):
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", "TGZ", "-B", tmp_path / "made")
    call("tar", "-xf", *tmp_path.glob("made/*.tar.gz"), "-C", tmp_path)
    (prefix,) = tmp_path.glob("gyrus-*")
    check(prefix / "bin", prefix)
    for program in {path.resolve() for path in prefix.glob("bin/*")}:
        needs = call("objdump", "-p", program)
        assert set(re.findall(r"NEEDED +(\w+)", needs)) <= {"libc", "libm", "ld"}, program
        assert max((2, int(minor)) for minor in re.findall(r"GLIBC_2\.(\d+)", needs)) <= NEWEST_GLIBC


def test_the_deb(check, tmp_path):
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", "DEB", "-B", tmp_path / "made")
    (package,) = tmp_path.glob("made/*.deb")
    assert "dcm2niix" in call("dpkg-deb", "--field", package, "Depends")
    assert "Inst gyrus " in call("apt-get", "install", "--simulate", package)
    call("dpkg-deb", "--extract", package, tmp_path / "root")
    check(tmp_path / "root/usr/bin", tmp_path / "root/usr", "/usr/bin")


def test_pip_from_a_git_url(check, dicom, tmp_path):
    """pip makes a wheel of the last commit. Laid out like build/, it finds its objects in ccache."""
    call(sys.executable, "-m", "venv", tmp_path / "venv")
    settings = {"TMPDIR": tmp_path, "CCACHE_BASEDIR": tmp_path, "SKBUILD_BUILD_DIR": "build"}
    settings["CMAKE_ARGS"] = "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DGYRUS_CUDA=OFF"
    cache = dict(re.findall(r"^(\w+):\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE))
    settings |= {"CXX": cache["CMAKE_CXX_COMPILER"], "CMAKE_GENERATOR": cache["CMAKE_GENERATOR"]}
    settings["CMAKE_BUILD_PARALLEL_LEVEL"] = str(len(os.sched_getaffinity(0)))
    commit = call("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    call(tmp_path / "venv/bin/pip", "install", f"git+{ROOT.as_uri()}@{commit}", env={**os.environ, **settings})
    (package,) = tmp_path.glob("venv/lib/*/site-packages/gyrus")
    check(tmp_path / "venv/bin", package)
    script = f"import gyrus; print(gyrus.conform('{dicom}').shape)"
    assert (
        call(tmp_path / "venv/bin/python", "-c", script, cwd=tmp_path, env={"PATH": tmp_path / "bare"})
        == "(256, 256, 256)\n"
    )
    assert (package / "py.typed").exists() and (package / "_core.pyi").exists()
