"""Times the surface tools on one subject, beside their peers on the same cores, and prints a Markdown table.

    python bench/surface_tools.py SUBJECT [--gpu] [--runs 3] [--workbench] [--autoflatten]

SUBJECT has mri/aseg.mgz, surf/?h.{white,pial}, surf/lh.smoothwm and surf/lh.full.patch.3d; it is copied, not changed.
--workbench needs wb_command (Debian's connectome-workbench); --autoflatten needs that PyPI package, and an hour.
Each peer runs once. "CPU s" is user plus system time, which other load on the machine hardly changes.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import nibabel as nib
import numpy as np

BIN = Path(os.environ.get("GYRUS_BIN", Path(__file__).resolve().parents[1] / "build/bin"))
SURFACES = [f"{side}.{layer}" for side in ("lh", "rh") for layer in ("white", "pial")]
# In order, since each reads what those before it wrote.
OURS = {
    "inflate": "mris_inflate surf/lh.smoothwm surf/lh.inflated",
    "sphere": "mris_sphere surf/lh.inflated surf/lh.sphere",
    "register": "mris_register surf/lh.sphere default surf/lh.sphere.reg",
    "flatten": "mris_flatten surf/lh.full.patch.3d surf/lh.flat.patch.3d",
    "volmask": "mris_volmask --sd .. subject",
    "volmask, with distances": "mris_volmask --sd .. --save_distance subject",
}


@dataclass
class Time:
    wall: float
    cpu: float


def timed(commands: list[list[str]], folder: Path) -> Time:
    start, cpu = time.perf_counter(), 0.0
    for command in commands:
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            raise SystemExit(f"{command[0]} failed")
        cpu += usage.ru_utime + usage.ru_stime
    return Time(time.perf_counter() - start, cpu)


def time_ours(line: str, suffix: str, folder: Path, runs: int) -> Time:
    name, *words = line.split()
    times = [timed([[str(BIN / (name + suffix)), *words]], folder) for _ in range(runs)]
    return Time(statistics.median(each.wall for each in times), statistics.median(each.cpu for each in times))


def copy_subject(source: Path, copy: Path) -> None:
    for name in ["mri/aseg.mgz", *(f"surf/{name}" for name in [*SURFACES, "lh.smoothwm", "lh.full.patch.3d"])]:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, copy / name)


def convert_for_workbench(folder: Path) -> None:
    for name in [*SURFACES, "lh.smoothwm"]:
        points, faces = nib.freesurfer.read_geometry(folder / "surf" / name)
        arrays = [
            nib.gifti.GiftiDataArray(points.astype(np.float32), "pointset"),
            nib.gifti.GiftiDataArray(faces.astype(np.int32), "triangle"),
        ]
        nib.save(nib.GiftiImage(darrays=arrays), folder / f"{name}.surf.gii")
    grid = nib.MGHImage.from_filename(folder / "mri/aseg.mgz")
    nib.save(nib.Nifti1Image(np.zeros(grid.shape, np.uint8), grid.header.get_vox2ras_tkr()), folder / "grid.nii")


def time_peers(arguments: argparse.Namespace, folder: Path) -> dict[str, tuple[str, Time]]:
    peers = {}
    if arguments.workbench:
        convert_for_workbench(folder)
        inflate = "wb_command -surface-generate-inflated lh.smoothwm.surf.gii a.surf.gii b.surf.gii".split()
        # Workbench's help advises 2.5 for a mesh of 150,000 vertices.
        peers["inflate"] = ("wb_command", timed([[*inflate, "-iterations-scale", "2.5"]], folder))
        distance = "wb_command -create-signed-distance-volume {}.surf.gii grid.nii d.nii -exact-limit 3 -approx-limit 3"
        distances = ("wb_command", timed([distance.format(name).split() for name in SURFACES], folder))
        peers["volmask"] = peers["volmask, with distances"] = distances
    if arguments.autoflatten:
        flatten = "autoflatten flatten surf/lh.full.patch.3d --base-surface surf/lh.smoothwm -o peer.patch.3d"
        peers["flatten"] = ("autoflatten", timed([flatten.split()], folder))
    return peers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("subject", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    for flag in ("--gpu", "--workbench", "--autoflatten"):
        parser.add_argument(flag, action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "subject"
        copy_subject(arguments.subject, folder)
        peers = time_peers(arguments, folder)
        print("| Tool | GPU, s | CPU path, s | CPU s | Peer | Peer, s | Peer's CPU s | Ratio of CPU s |")
        print("|---" * 8 + "|")
        for tool, line in OURS.items():
            gpu = f"{time_ours(line, '_cuda', folder, arguments.runs).wall:.2f}" if arguments.gpu else ""
            ours = time_ours(line, "", folder, arguments.runs)
            beside = "| | |"
            if tool in peers:
                name, peer = peers[tool]
                beside = f"{name} | {peer.wall:.1f} | {peer.cpu:.1f} | {peer.cpu / ours.cpu:.1f}"
            print(f"| {tool} | {gpu} | {ours.wall:.2f} | {ours.cpu:.2f} | {beside} |", flush=True)


if __name__ == "__main__":
    main()
