"""Makes the default atlases of folding and of regions, from fsaverage and the training subjects.

    python training/make_spherical_atlases.py TRAIN_DATA SCRATCH data/fsaverage

gyrus reconstructs each subject, so that the atlases suit its own surfaces and registration. Its programs must be on
the PATH.
"""

import argparse
import shutil
import subprocess
from pathlib import Path

import nibabel as nib
import numpy as np
from nibabel.freesurfer import read_annot, read_geometry, read_morph_data, write_annot
from numpy.typing import NDArray
from scipy import spatial

SCANS = {"aomic/sub-0001": "orig", "aomic/sub-0002": "orig", "ecog": "T1", "subject1": "brain"}
# It is the agreement of 40 people, but one example.
FSAVERAGE_WEIGHT = 2


def run(*words: str | Path) -> None:
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL)


def read_mgh(path: Path) -> nib.MGHImage:
    image = nib.load(path)
    assert isinstance(image, nib.MGHImage)
    return image


def carry_regions(labels: nib.MGHImage, subject: Path, hemisphere: str) -> None:
    """Gives each vertex the region of the cortex over it, as reference.annot."""
    grid = read_mgh(subject / "mri/orig.mgz")
    to_labels = np.linalg.inv(labels.affine) @ grid.affine @ np.linalg.inv(grid.header.get_vox2ras_tkr())
    white, pial = (read_geometry(subject / f"surf/{hemisphere}.{name}")[0] for name in ("white", "pial"))
    _, colours, names = read_annot(subject / f"label/{hemisphere}.aparc.annot")
    voxels, regions = np.asarray(labels.dataobj).astype(int), np.zeros(len(white), int)
    for depth in (0.7, 0.1, 0.25, 0.4):
        places = np.rint(nib.affines.apply_affine(to_labels, white + depth * (pial - white))).astype(int)
        found = voxels[tuple(places.T)] - (1000 if hemisphere == "lh" else 2000)
        regions = np.where((found > 0) & (found < len(names)), found, regions)
    write_annot(subject / f"label/{hemisphere}.reference.annot", regions, colours, names)


def standardised(values: NDArray) -> NDArray:
    return (values - values.mean()) / values.std()


def register(subject: Path, hemisphere: str, folding: Path) -> None:
    cortex, sphere = subject / f"label/{hemisphere}.cortex.label", subject / f"surf/{hemisphere}.sphere"
    run("mris_register", "-cortex", cortex, sphere, folding, f"{sphere}.new")


def adapt_sulc(folding: Path, nodes: NDArray, subjects: list[Path], hemisphere: str) -> None:
    """fsaverage's sulc comes from an older inflation, which left the insula deeper than today's does. A registration
    would squeeze the insula to be rid of that difference, so its broad part is added to the atlas."""
    blur_mm = 8
    image = read_mgh(folding)
    frames = image.get_fdata(dtype=np.float32)
    difference = -standardised(frames[:, 0, 0, 0])
    for subject in subjects:
        register(subject, hemisphere, folding)
        nearest = spatial.KDTree(read_geometry(subject / f"surf/{hemisphere}.sphere.new")[0]).query(nodes)[1]
        difference += standardised(read_morph_data(subject / f"surf/{hemisphere}.sulc"))[nearest] / len(subjects)
    mm, near = spatial.KDTree(nodes).query(nodes, 500)
    weights = np.exp(-0.5 * (mm / blur_mm) ** 2)
    frames[:, 0, 0, 0] += (weights * difference[near]).sum(1) / weights.sum(1)
    nib.save(nib.MGHImage(frames, image.affine, image.header), folding)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("train_data", "scratch", "output"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    scratch = arguments.scratch
    sources = {scratch / Path(folder).name: arguments.train_data / folder / "mri" for folder in SCANS}
    for (subject, source), scan in zip(sources.items(), SCANS.values(), strict=True):
        run("recon-all", "-i", source / f"{scan}.mgz", "-sd", scratch, "-s", subject.name, "-all")
    average = scratch / "average"
    shutil.copytree(scratch / "fsaverage", average, dirs_exist_ok=True)
    for hemisphere in ("lh", "rh"):
        folding = arguments.output / f"{hemisphere}.folding.mgz"
        run("mris_make_template", "-sdir", scratch, hemisphere, "sphere.reg", average.name, folding)
        nodes = read_geometry(average / f"surf/{hemisphere}.sphere.reg")[0][: read_mgh(folding).shape[0]]
        for _ in range(2):
            adapt_sulc(folding, nodes, list(sources), hemisphere)
        for subject, source in sources.items():
            register(subject, hemisphere, folding)
            carry_regions(read_mgh(source / "aparc+aseg.mgz"), subject, hemisphere)
        shutil.copy(average / f"surf/{hemisphere}.sphere.reg", average / f"surf/{hemisphere}.sphere.new")
        shutil.copy(average / f"label/{hemisphere}.aparc.annot", average / f"label/{hemisphere}.reference.annot")
        examples = [average.name] * FSAVERAGE_WEIGHT + [subject.name for subject in sources]
        regions = arguments.output / f"{hemisphere}.aparc.mgz"
        run(
            "mris_ca_train", "-blur", "1.5", "-sdir", scratch, hemisphere, "sphere.new", "reference", *examples, regions
        )


if __name__ == "__main__":
    main()
