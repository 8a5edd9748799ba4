"""File trees of machines, for gyrus doctor and gyrus env."""

import json
import subprocess
from pathlib import Path

from conftest import BIN

LIB = "usr/lib/x86_64-linux-gnu"
PROFILE = 'TOP = $(_HERE_)/..\nINCLUDES += "-I$(TOP)/$(_TARGET_DIR_)/include" $(_SPACE_)\n'
MODULE = "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  {}  Release Build  (dvs-builder@U16)  Thu Oct 10\n"


class Tree:
    """Methods return the tree, so that a machine is one expression."""

    def __init__(self, root):
        self.root = Path(root)
        self.variables = {"PATH": "/usr/bin", "HOME": "/home/ada"}

    def cleared(self, path):
        """Absolute links in a tree lead to this machine's own files, which nothing here may touch."""
        file = self.root / path
        assert file.parent.resolve().is_relative_to(self.root.resolve())
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        return file

    def put(self, path, text=""):
        self.cleared(path).write_text(text)
        return self

    def link(self, path, target):
        self.cleared(path).symlink_to(target)
        return self

    def remove(self, *patterns):
        for file in [file for pattern in patterns for file in self.root.glob(pattern)]:
            self.cleared(file)
        return self

    def set(self, **variables):
        self.variables.update(variables)
        return self

    def card(self, name):
        device = "sys/bus/pci/devices/0000:07:00.0"
        self.put(f"{device}/vendor", "0x10de\n").put(f"{device}/class", "0x030200\n")
        return self.put("proc/driver/nvidia/gpus/0000:07:00.0/information", f"Model: \t\t {name}\nIRQ:   \t\t 140\n")

    def libcuda(self, version, folder=LIB):
        return self.put(f"{folder}/libcuda.so.{version}", "driver").link(
            f"{folder}/libcuda.so.1", f"libcuda.so.{version}"
        )

    def driver(self, version, folder=LIB):
        self.put("proc/driver/nvidia/version", MODULE.format(version) + "GCC version:  gcc version 12.3.0\n")
        self.put("proc/modules", "nvidia_uvm 1 0 - Live\nnvidia 1 1 - Live\n")
        return self.put("dev/nvidia0").put("dev/nvidiactl").libcuda(version, folder)

    def unload(self):
        return self.remove("proc/driver/nvidia/version", "proc/driver/nvidia/gpus/*/*", "proc/modules", "dev/*")

    def gcc(self, version):
        return self.put(f"usr/bin/g++-{version}").link("usr/bin/g++", f"/usr/bin/g++-{version}")

    def runtime(self, folder, version, lib="lib64", include="include"):
        major, minor = map(int, version.split(".")[:2])
        self.put(f"{folder}/{lib}/libcudart.so.{major}").put(f"{folder}/{include}/cuda_runtime.h")
        return self.put(
            f"{folder}/{include}/cuda_runtime_api.h", f"#define CUDART_VERSION  {1000 * major + 10 * minor}\n"
        )

    def toolkit(self, folder, version, **layout):
        self.put(f"{folder}/bin/nvcc").put(f"{folder}/bin/nvcc.profile", PROFILE)
        return self.runtime(folder, version, **layout).put(f"{folder}/lib64/stubs/libcuda.so", "stub")

    def conda(self, folder, version):
        target = "targets/x86_64-linux"
        self.put(f"{folder}/conda-meta/history").put(f"{folder}/bin/nvcc").put(f"{folder}/bin/nvcc.profile", PROFILE)
        return self.runtime(folder, version, f"{target}/lib", f"{target}/include")

    def use(self, folder):
        return self.set(PATH=f"/{folder}/bin:/usr/bin", LD_LIBRARY_PATH=f"/{folder}/lib64")

    def windows_driver(self, store, number):
        inf = f"[Version]\r\nClass       = Display\r\nDriverVer   = 08/14/2024, {number}\r\n"
        self.put(f"{store}/nvhda.inf_amd64_1/nvhda.inf", "Class = MEDIA\r\nDriverVer = 01/01/2024, 1.4.9.9999\r\n")
        return self.put(f"{store}/nv_dispi.inf_amd64_2/nv_dispi.inf", inf)

    def doctor(self, *flags):
        return doctor("--root", self.root, *flags, variables=self.variables)


def doctor(*flags, variables=None):
    """The JSON report, with its findings by their ids. The plain report and the exit status must tell the same."""

    def run(*more):
        return subprocess.run([BIN / "gyrus", "doctor", *flags, *more], env=variables, capture_output=True, text=True)

    as_json, plain = run("--json"), run()
    assert as_json.stdout, as_json.stderr
    report = json.loads(as_json.stdout)
    status = {"ready": 0, "cannot-compile": 2, "twins-cannot-run": 3}[report["verdict"]]
    assert as_json.returncode == plain.returncode == status
    assert all(finding[part] in plain.stdout for finding in report["findings"] for part in ("symptom", "cause", "fix"))
    return {**report, "findings": {finding["id"]: finding for finding in report["findings"]}}
