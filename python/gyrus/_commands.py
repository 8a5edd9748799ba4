"""Running gyrus's commands inside this process."""

import os
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import nibabel as nib
import numpy as np
from nibabel.spatialimages import SpatialImage

from . import _core

Device = Literal["cpu", "cuda"]
FileName = str | os.PathLike[str]
Image = SpatialImage | FileName


def runner(device: Device, threads: int = 0) -> _core.Runner:
    if device not in ("cpu", "cuda"):
        raise ValueError(f'device must be "cpu" or "cuda", not {device!r}')
    return _core.Runner(device == "cuda", threads)


def run(
    command: str,
    *arguments: FileName | float,
    subjects_dir: FileName | None = None,
    device: Device = "cpu",
    threads: int = 0,
) -> str:
    """Runs any command, as in run("mri_convert", "T1.nii", "T1.mgz"), and returns what it printed.

    What it warns of becomes a UserWarning, and a failure a RuntimeError. With 0 threads, all cores are used.
    """
    words = [os.fsencode(word if isinstance(word, os.PathLike) else str(word)) for word in (command, *arguments)]
    folder = os.environ.get("SUBJECTS_DIR", "") if subjects_dir is None else subjects_dir
    output, warned = runner(device, threads).run(words, os.fsencode(folder))
    for line in os.fsdecode(warned).splitlines():
        warnings.warn(line, stacklevel=2)
    return os.fsdecode(output)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="gyrus-") as folder:
        yield Path(folder)


def file_of(image: Image, stem: Path) -> Path:
    """The image's own file, or else a copy named after `stem`."""
    if isinstance(image, str | os.PathLike):
        os.stat(image)  # raises FileNotFoundError
        return Path(image).absolute()
    if not isinstance(image, SpatialImage):
        raise TypeError(f"a nibabel image or a file name is needed, not {type(image).__name__}")
    if image.affine is None:
        raise ValueError("the image has no affine, so its left and right are in doubt")
    voxels = np.asanyarray(image.dataobj)
    voxels = voxels.astype(np.uint8) if voxels.dtype == bool else voxels
    path = stem.with_suffix(".nii")
    nib.Nifti1Image(voxels, image.affine, dtype=voxels.dtype.newbyteorder("=")).to_filename(path)
    return path


def recon_all(
    scans: Image | Sequence[Image] | None,
    subject: str,
    subjects_dir: FileName | None = None,
    *,
    flags: Sequence[str] = ("-all",),
    device: Device = "cpu",
    threads: int = 0,
) -> Path:
    """Reconstructs a subject, and returns its folder. Called again, it does only what is missing.

    `scans` is a T1-weighted image, file or DICOM folder, a list of runs to average, or None for a subject that has
    its scan. `subjects_dir` defaults to SUBJECTS_DIR. `flags` are recon-all's.
    """
    folder = os.environ.get("SUBJECTS_DIR") if subjects_dir is None else subjects_dir
    if not folder:
        raise ValueError("give subjects_dir, or set SUBJECTS_DIR")
    if isinstance(flags, str):
        raise TypeError(f"flags must be a list of words, such as {flags.split()}")
    if scans is None:
        scans = []
    runs: Sequence[Image] = scans if isinstance(scans, Sequence) and not isinstance(scans, str) else [scans]
    with scratch_folder() as scratch:
        inputs = [word for k, scan in enumerate(runs) for word in ("-i", file_of(scan, scratch / f"run-{k + 1}"))]
        run("recon-all", "-sd", folder, "-s", subject, *inputs, *flags, device=device, threads=threads)
    return Path(folder, subject)
