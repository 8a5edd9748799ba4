"""Algorithms on images. Each is the command of that job, so the two give the same result."""

from pathlib import Path
from typing import Literal

import nibabel as nib
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._commands import Device, Image, file_of, run, scratch_folder

Interpolation = Literal["nearest", "interpolate", "cubic"]
_FIND_HEAD = "mri_synthstrip -i {in} --shares {head.mgh}"


def _apply(image: Image, *lines: str, device: Device) -> nib.Nifti1Image:
    """Runs command lines from {in} to {out}. Any other {name} is a scratch file."""
    with scratch_folder() as scratch:
        source = file_of(image, scratch / "in")
        named = {"{in}": source, "{out}": scratch / "out.nii"}
        for line in lines:
            command, *words = line.split()
            files = [named.get(word, scratch / word[1:-1]) if word.startswith("{") else word for word in words]
            run(command, *files, device=device)
        return _load(named["{out}"])


def _load(path: Path) -> nib.Nifti1Image:
    return nib.Nifti1Image.from_bytes(path.read_bytes())


def conform(image: Image, *, device: Device = "cpu") -> nib.Nifti1Image:
    """FreeSurfer's cube of 256 voxels of 1 mm, as bytes: orig.mgz."""
    return _apply(image, "mri_convert --conform {in} {out}", device=device)


def correct_bias(image: Image, *, device: Device = "cpu") -> nib.Nifti1Image:
    """A head without its bias field, with white matter near 110: nu.mgz."""
    return _apply(
        image, _FIND_HEAD, "mri_nu_correct.mni --head {head.mgh} --white-110 --i {in} --o {out}", device=device
    )


def normalize(image: Image, *, device: Device = "cpu") -> nib.Nifti1Image:
    """From `correct_bias` to white matter at 110 throughout: T1.mgz."""
    return _apply(image, "mri_normalize -g 1 -mprage {in} {out}", device=device)


def strip_skull(image: Image, *, device: Device = "cpu") -> nib.Nifti1Image:
    """From `normalize` to the brain alone: brainmask.mgz."""
    return _apply(
        image,
        _FIND_HEAD,
        "mri_em_register -skull -head {head.mgh} -log {log} {in} default {atlas.lta}",
        "mri_watershed -T1 -head {head.mgh} -brain_atlas default {atlas.lta} {in} {out}",
        device=device,
    )


def segment(image: Image, *, device: Device = "cpu") -> nib.Nifti1Image:
    """From `correct_bias` to the network's labels, in FreeSurfer's numbering: aseg.network.mgz."""
    return _apply(
        image,
        _FIND_HEAD,
        "mri_em_register -skull -head {head.mgh} -log {log} -xfm {mni.xfm} {in} default {atlas.lta}",
        "mri_net_label {in} {mni.xfm} {out}",
        device=device,
    )


def register(moving: Image, fixed: Image, *, affine: bool = False, device: Device = "cpu") -> NDArray[np.float64]:
    """The rigid or affine 4 x 4 matrix from `moving`'s scanner coordinates to `fixed`'s, for scans of one contrast."""
    with scratch_folder() as scratch:
        source, target = file_of(moving, scratch / "moving"), file_of(fixed, scratch / "fixed")
        flags = ["--satit", "--iscale", *["--affine"] * affine]
        run(
            "mri_robust_register", *flags, "--mov", source, "--dst", target, "--lta", scratch / "fit.lta", device=device
        )
        lines = (scratch / "fit.lta").read_text().splitlines()
    return np.loadtxt(lines[lines.index("1 4 4") + 1 :][:4])


def resample(
    image: Image,
    like: Image,
    matrix: ArrayLike | None = None,
    *,
    interpolation: Interpolation = "interpolate",
    device: Device = "cpu",
) -> nib.Nifti1Image:
    """The image on the grid of `like`, moved by a matrix such as `register`'s."""
    rows = np.eye(4) if matrix is None else np.asarray(matrix, dtype=float)
    if rows.shape != (4, 4):
        raise ValueError(f"the matrix must be 4 x 4, not {rows.shape}")
    with scratch_folder() as scratch:
        numbers = "\n".join(" ".join(map(str, row)) for row in rows[:3])
        (scratch / "move.xfm").write_text(
            f"MNI Transform File\nTransform_Type = Linear;\nLinear_Transform =\n{numbers};\n"
        )
        flags = ["-rt", interpolation, "-at", scratch / "move.xfm", "-rl", file_of(like, scratch / "like")]
        run("mri_convert", *flags, file_of(image, scratch / "in"), scratch / "out.nii", device=device)
        return _load(scratch / "out.nii")
