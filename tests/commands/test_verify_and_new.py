"""gyrus verify and gyrus new, with the real toolkit."""

import json
import shlex
import shutil
import subprocess

import nibabel
import numpy as np
import pytest
from conftest import BIN, ROOT
from machines import Tree

HAS_GPU = subprocess.run([BIN / "cudadetect"], capture_output=True, check=False).returncode == 0
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
# Samples in NVIDIA's two layouts.
MAKEFILE = "CUDA_PATH ?= /gone\nall:\n\t$(CUDA_PATH)/bin/nvcc -arch=sm_$(SMS) -I../../../Common -o {0} {0}.cu\n"
CMAKE_LISTS = """cmake_minimum_required(VERSION 3.20)
project({0} CUDA)
include_directories(../../../Common)
add_executable({0} {0}.cu)
"""
SOURCE = "#include <helper_cuda.h>\nint main() {{ return {}; }}\n"


def call(*words, cwd, status=0):
    done = subprocess.run(words, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def outcomes(printed):
    lines = [line for line in printed.splitlines() if line.startswith(("passed", "FAILED", "not tried"))]
    return {line[11:].split(":")[0]: line[:10].strip() for line in lines}


@needs_nvcc
def test_verify_builds_the_product_and_a_copy_of_the_samples(tmp_path):
    samples = Tree(tmp_path / "cuda-samples").put("Common/helper_cuda.h", "#define FINE 0\n")
    for name, build_file, result in [
        ("new", "CMakeLists.txt", "FINE"),
        ("old", "Makefile", "2"),
        ("bad", "Makefile", "typo"),
    ]:
        samples.put(f"Samples/0_Intro/{name}/{name}.cu", SOURCE.format(result))
        samples.put(
            f"Samples/0_Intro/{name}/{build_file}", (MAKEFILE if build_file == "Makefile" else CMAKE_LISTS).format(name)
        )
    (samples.root / "Common/helper_cuda.h").chmod(0o444)
    originals = sorted(samples.root.rglob("*"))

    flags = ("--samples", "cuda-samples/Samples/0_Intro", "--copy-to", "my copy")
    printed = call(BIN / "gyrus", "verify", *flags, cwd=tmp_path, status=2)
    on_gpu = "passed" if HAS_GPU else "not tried"
    found = outcomes(printed)
    assert list(found.values())[:6] == ["passed"] * 3 + [on_gpu] * 3
    assert (found["bad"], found["new"], found["old"]) == ("FAILED", on_gpu, "not tried")
    assert '"typo" is undefined' in printed
    copy = tmp_path / "my copy/cuda-samples"
    assert (copy / "Samples/0_Intro/old/old").exists() and list(copy.glob("Samples/0_Intro/new/build*/new"))
    assert (copy / "Common/helper_cuda.h").stat().st_mode & 0o200
    assert sorted(samples.root.rglob("*")) == originals


def test_verify_without_a_working_compiler(run, tmp_path):
    kits = Tree(tmp_path).runtime("runtime", "12.4").toolkit("broken", "12.4")
    kits.put("broken/bin/nvcc", "#!/bin/sh\necho 'nvcc fatal : no luck'; exit 1\n")
    (tmp_path / "broken/bin/nvcc").chmod(0o755)
    printed = call(BIN / "gyrus", "verify", "--cuda", "runtime", cwd=tmp_path, status=3)
    assert list(outcomes(printed).values()) == ["not tried"] * 7
    printed = call(BIN / "gyrus", "verify", "--cuda", "broken", cwd=tmp_path, status=2)
    assert list(outcomes(printed).values()) == ["FAILED"] + ["not tried"] * 6 and "no luck" in printed
    assert "holds no sample" in run("gyrus", "verify", "--samples", "broken", fails=True).stderr


@needs_nvcc
def test_a_new_project_builds_and_passes_its_test(run, tmp_path):
    run("gyrus", "new", "my work/my-solver")
    project = tmp_path / "my work/my-solver"
    assert json.loads((project / ".vscode/settings.json").read_text())["files.associations"]["*.cu"] == "cuda-cpp"
    call("cmake", "-B", "build", cwd=project)
    call("cmake", "--build", "build", "--parallel", "2", cwd=project)
    assert call("ctest", "--test-dir", "build", cwd=project).count(" Passed ") == 1 + HAS_GPU
    printed = call("build/heat_bench", cwd=project)
    assert printed.count("G cells/s") == 1 + HAS_GPU
    if not HAS_GPU:
        file, line, message = printed.split("GPU: none. ")[1].split(":", 2)
        assert "cudaGetDeviceCount(&count)" in (project / file).read_text().splitlines()[int(line) - 1]
        assert message.startswith(" cudaGetDeviceCount(&count) failed with cudaError")


def test_new_replaces_nothing_and_refuses_bad_names(run, tmp_path):
    Tree(tmp_path).put("mine/notes")
    assert "is not replaced" in run("gyrus", "new", "mine", fails=True).stderr
    assert "cannot name" in run("gyrus", "new", "a)b", fails=True).stderr
    assert "not in gyrus's source" in run("gyrus", "new", "--tool", "mri_twice", fails=True).stderr
    Tree(tmp_path).put("cmake/command_list.cmake").put("src/commands/mri_mask.cpp")
    assert "is not replaced" in run("gyrus", "new", "--tool", "mri_mask", fails=True).stderr
    assert "cannot name" in run("gyrus", "new", "--tool", "mri_twice_cuda", fails=True).stderr
    assert len([path for path in tmp_path.rglob("*") if path.is_file()]) == 3


MAIN = """#include "src/commands/mri_twice.cpp"
#include "src/volume/mri_twice.cpp"
#include "cli/standalone.h"
int main(int count, char** words) {
  return gyrus::run_standalone(gyrus::commands::mri_twice(), false, {words + 1, words + count});
}
"""


def test_a_new_tool_works(run, tmp_path):
    """It is linked with this build's objects, since a whole build of its own would take minutes."""
    Tree(tmp_path).put("cmake/command_list.cmake").put("src/commands/other.cpp").put("main.cpp", MAIN)
    run("gyrus", "new", "--tool", "mri_twice")
    build = BIN.parent
    commands = [shlex.split(unit["command"]) for unit in json.loads((build / "compile_commands.json").read_text())]
    objects = [build / words[words.index("-o") + 1] for words in commands]
    core = [path for path in objects if "/gyrus_core.dir/" in str(path) or "/gyrus_without_cuda.dir/" in str(path)]
    flags = ("-std=c++20", "-Isrc", f"-I{ROOT}/src", f"-I{ROOT}/tests", "-I/usr/include/eigen3")
    call("g++", *flags, "main.cpp", *core, build / "libgyrus_runtime.a", "-ldeflate", "-lz", "-lexpat", cwd=tmp_path)
    call("g++", *flags, "-fsyntax-only", "tests/volume/mri_twice_test.cpp", cwd=tmp_path)
    if shutil.which("nvcc"):
        call(
            "nvcc",
            *flags,
            "--expt-relaxed-constexpr",
            "-ptx",
            "-x",
            "cu",
            "src/volume/mri_twice_kernels.h",
            cwd=tmp_path,
        )
        assert "MriTwiceVoxels" in (tmp_path / "mri_twice_kernels.ptx").read_text()
    values = np.arange(24, dtype="f4").reshape(2, 3, 4)
    nibabel.MGHImage(values, np.eye(4)).to_filename(tmp_path / "in.mgz")
    run(tmp_path / "a.out", "in.mgz", "out.mgz", "-by", 3)
    assert np.array_equal(nibabel.load(tmp_path / "out.mgz").get_fdata(), 3 * values)
