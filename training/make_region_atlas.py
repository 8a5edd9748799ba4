"""Makes the default atlas of regions from fsaverage and the training subjects that FreeSurfer has labelled.

    python training/make_region_atlas.py TRAIN_DATA SCRATCH data/fsaverage

gyrus reconstructs each subject, so that the atlas holds the borders where gyrus's own registration puts them.
Its programs must be on the PATH.
"""

import argparse
import subprocess
from pathlib import Path

import nibabel as nib
import numpy as np
from nibabel.freesurfer import read_annot, read_geometry, write_annot

SCANS = {"aomic/sub-0001": "orig", "aomic/sub-0002": "orig", "ecog": "T1", "subject1": "brain"}
# It is the agreement of 40 people, but one example.
FSAVERAGE_WEIGHT = 2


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("train_data", "scratch", "output"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    subjects = [Path(folder).name for folder in SCANS]
    for subject, (folder, scan) in zip(subjects, SCANS.items(), strict=True):
        source = arguments.train_data / folder / "mri"
        command = ["recon-all", "-i", source / f"{scan}.mgz", "-sd", arguments.scratch, "-s", subject, "-all"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        for hemisphere in ("lh", "rh"):
            carry_regions(read_mgh(source / "aparc+aseg.mgz"), arguments.scratch / subject, hemisphere)
    # A folder of the same name, since mris_ca_train knows fsaverage's sphere.
    average = arguments.scratch / "average/fsaverage"
    (average / "label").mkdir(parents=True, exist_ok=True)
    for hemisphere in ("lh", "rh"):
        regions = read_annot(arguments.train_data / f"fsaverage/label/{hemisphere}.aparc.annot")
        write_annot(average / f"label/{hemisphere}.reference.annot", *regions)
        examples = [*["average/fsaverage"] * FSAVERAGE_WEIGHT, *subjects]
        command = ["mris_ca_train", "-blur", "1.5", "-sdir", arguments.scratch, hemisphere, "sphere.reg", "reference"]
        subprocess.run([*command, *examples, arguments.output / f"{hemisphere}.aparc.mgz"], check=True)


if __name__ == "__main__":
    main()
