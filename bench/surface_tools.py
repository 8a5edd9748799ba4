"""Runs the surface tools on FreeSurfer's surfaces of one subject, beside their peers, and records speed and accuracy.

    python bench/surface_tools.py SUBJECT [--workbench] [--autoflatten SECONDS]

SUBJECT has mri/{aseg,ribbon}.mgz, surf/?h.{white,pial} and surf/lh.{smoothwm,sulc,full.patch.3d}; it is not changed.
--workbench needs wb_command (Debian's connectome-workbench). --autoflatten needs that PyPI package, which takes about
an hour unless it is stopped after SECONDS. Times are processor seconds.
"""

import argparse
import re
import shutil
import tempfile
from pathlib import Path

import nibabel as nib
import numpy as np
from results import record
from timing import Time, median_of_three, ours, timed

SURFACES = [f"{side}.{layer}" for side in ("lh", "rh") for layer in ("white", "pial")]
# In order, since each reads what those before it wrote.
LINES = [
    "mris_inflate surf/lh.smoothwm surf/lh.inflated",
    "mris_sphere surf/lh.inflated surf/lh.sphere",
    "mris_flatten surf/lh.full.patch.3d surf/lh.flat.patch.3d",
    "mris_volmask --sd .. --save_distance subject",
]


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


def time_peers(arguments: argparse.Namespace, folder: Path) -> dict[str, tuple[str, list[Time]]]:
    peers = {}
    if arguments.workbench:
        convert_for_workbench(folder)
        # Workbench's help advises 2.5 for a mesh of 150,000 vertices.
        inflate = (
            "wb_command -surface-generate-inflated lh.smoothwm.surf.gii a.surf.gii b.surf.gii -iterations-scale 2.5"
        )
        peers["mris_inflate"] = ("wb_command", [timed(inflate.split(), folder)])
        distance = "wb_command -create-signed-distance-volume {}.surf.gii grid.nii d.nii -exact-limit 3 -approx-limit 3"
        distances = [timed(distance.format(name).split(), folder) for name in SURFACES]
        peers["mris_volmask"] = ("wb_command; both with distances", distances)
    if arguments.autoflatten:
        flatten = "autoflatten flatten surf/lh.full.patch.3d --base-surface surf/lh.smoothwm -o peer.patch.3d"
        peers["mris_flatten"] = ("autoflatten", [timed(flatten.split(), folder, arguments.autoflatten)])
    return peers


def accuracy(tool: str, output: str, folder: Path, theirs: Path) -> str:
    if tool == "mris_inflate":
        maps = [nib.freesurfer.read_morph_data(subject / "surf/lh.sulc") for subject in (folder, theirs)]
        return f"sulc: r {np.corrcoef(maps)[0, 1]:.4f} with FreeSurfer's"
    if tool == "mris_volmask":
        a, b = (nib.MGHImage.from_filename(subject / "mri/ribbon.mgz").get_fdata() for subject in (folder, theirs))
        cortex = [np.isin(a, (10, 110, 3, 42)), np.isin(b, (3, 42))]
        return f"Cortex: Dice {2 * np.logical_and(*cortex).sum() / np.sum(cortex):.4f} with FreeSurfer's"
    error, folds = re.findall(r"error %([\d.]+)\s+(\d+) folded", output)[0]
    return f"{float(error):.1f} % distance error as printed, {folds} folds"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("subject", type=Path)
    parser.add_argument("--workbench", action="store_true")
    parser.add_argument("--autoflatten", type=float, metavar="SECONDS")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "subject"
        copy_subject(arguments.subject, folder)
        peers = time_peers(arguments, folder)
        for line in LINES:
            tool, time = line.split()[0], median_of_three(ours(line), folder)
            found = accuracy(tool, time.output, folder, arguments.subject)
            record(tool, accuracy=found)
            print(f"{tool}: {time.cpu:.1f} s; {found}")
            if tool in peers:
                name, times = peers[tool]
                seconds, finished = sum(each.cpu for each in times), all(each.finished for each in times)
                record(tool, peer=name, peer_ratio=seconds / time.cpu, peer_unfinished=not finished)
                print(f"  {name}: {seconds:.1f} s" + ("" if finished else ", stopped unfinished"))


if __name__ == "__main__":
    main()
