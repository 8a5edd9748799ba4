"""Makes the default volume atlas, data/atlas/default.gcz, with gyrus's own commands.

    make_atlas.py TRAIN_DATA WORK_FOLDER OUT.gcz [--bin build/bin] [--rounds 2]

The label maps have no scans, so they are registered as "code" images, in which structures that touch have
distinct grey levels. fsaverage starts the process, and is fitted again at the end to put the atlas in MNI305 space.
 The brain's intensities
come from the two real scans; those of the head and of lesions also from T1 images rendered from the maps.
"""

import argparse
import subprocess
from pathlib import Path
from typing import cast

import nibabel as nib
import numpy as np
from nibabel.spatialimages import SpatialImage
from scipy import ndimage

HELD_OUT = ("05", "16", "18")  # the largest ventricles: kept for bench/atlas_accuracy.py
REAL_SCAN_WEIGHT = 5  # the real scans carry today's labelling conventions, and true intensities

LEFT = (2, 3, 4, 5, 7, 8, 10, 11, 12, 13, 17, 18, 26, 28, 30, 31, 78)
RIGHT = (41, 42, 43, 44, 46, 47, 49, 50, 51, 52, 53, 54, 58, 60, 62, 63, 79)
CISTERN, OUTER_CSF = 24, 257
RENUMBERED = {25: 78, 57: 79, 136: 31, 137: 31, 163: 63, 164: 63, 72: CISTERN}
UNKNOWN = -1  # an intensity that mri_ca_train leaves out
SIDELESS = (77, 251, 252, 253, 254, 255)

CODE = {
    2: 110,
    78: 110,
    3: 65,
    4: 20,
    5: 20,
    31: 20,
    14: 20,
    15: 20,
    7: 125,
    8: 45,
    10: 80,
    11: 50,
    12: 80,
    30: 80,
    13: 45,
    17: 45,
    18: 85,
    26: 35,
    28: 130,
    16: 90,
    85: 90,
}
TYPICAL_T1 = {
    2: 110,
    78: 72,
    3: 70,
    4: 26,
    5: 34,
    31: 58,
    14: 28,
    15: 26,
    7: 103,
    8: 72,
    10: 95,
    11: 82,
    12: 92,
    30: 60,
    13: 105,
    17: 74,
    18: 73,
    26: 77,
    28: 101,
    16: 99,
    85: 92,
    CISTERN: 40,
    OUTER_CSF: 30,
    502: 80,
    506: 25,
    507: 90,
    508: 70,
    509: 50,
    511: 60,
    512: 90,
    514: 50,
    515: 15,
    516: 60,
    530: 75,
}


def painted(labels: np.ndarray, levels: dict[int, int]) -> np.ndarray:
    table = np.zeros(600, np.float32)
    table[list(levels)] = list(levels.values())
    table[list(RIGHT)] = table[list(LEFT)]
    return table[labels]


def box_around(mask: np.ndarray, margin: int) -> tuple[slice, ...]:
    return tuple(slice(max(s.start - margin, 0), s.stop + margin) for s in ndimage.find_objects(mask.view(np.uint8))[0])


def distance_to(mask: np.ndarray) -> np.ndarray:
    return ndimage.distance_transform_edt(~mask)


def from_label_map(labels: np.ndarray) -> np.ndarray:
    """FreeSurfer's CSF is only the cistern between the thalami and under the fornix; the maps' is all the fluid."""
    table = np.arange(600, dtype=np.int16)
    table[CISTERN] = OUTER_CSF
    table[list(RENUMBERED)] = list(RENUMBERED.values())
    labels = table[labels]
    centre = labels[box_around((labels == 10) | (labels == 49), 4)]
    between = distance_to(centre == 10) + distance_to(centre == 49) < 22
    centre[(centre == OUTER_CSF) & between & (distance_to((centre == 4) | (centre == 43)) < 12)] = CISTERN
    return labels


def from_aseg(labels: np.ndarray) -> np.ndarray:
    """Gives the callosum and the lesions a side, and labels the fluid around the brain."""
    brain = labels[box_around(labels > 0, 8)]
    sideless = np.argwhere(np.isin(brain, SIDELESS))
    nearest = ndimage.distance_transform_edt(~np.isin(brain, (2, 41)), return_distances=False, return_indices=True)
    at = tuple(sideless.T)
    left = brain[tuple(axis[at] for axis in nearest)] == 2
    brain[at] = np.where(brain[at] == 77, np.where(left, 78, 79), np.where(left, 2, 41))
    brain[(brain == 0) & (ndimage.gaussian_filter((brain > 0).astype(np.float32), 3) > 0.25)] = OUTER_CSF
    return labels


def rendered_t1(labels: np.ndarray, seed: int) -> np.ndarray:
    """Typical intensities, blurred as by a scanner, with noise."""
    noise = np.random.default_rng(seed).standard_normal(labels.shape, np.float32)
    return np.abs(ndimage.gaussian_filter(painted(labels, TYPICAL_T1), 0.65) + 4 * noise * (labels > 0))


def load(path: Path) -> SpatialImage:
    return cast(SpatialImage, nib.load(path))


def voxels(path: Path) -> np.ndarray:
    return np.asarray(load(path).dataobj).astype(np.int16)


def write_subject(folder: Path, like: Path, labels: np.ndarray, t1: np.ndarray) -> None:
    (folder / "mri/transforms").mkdir(parents=True, exist_ok=True)
    affine = load(like).affine
    volumes = {
        "seg": np.where(labels < 500, labels, 0).astype(np.int16),
        "code": painted(labels, CODE).astype(np.uint8),
        "t1": t1.round().astype(np.int16),
    }
    for name, values in volumes.items():
        nib.MGHImage(values, affine).to_filename(folder / f"mri/{name}.mgh")


def prepare_subjects(data: Path, work: Path) -> list[str]:
    """Writes the subject folders that are missing. A name is listed once for each unit of its weight."""

    def missing(name: str) -> bool:
        return not (work / name / "mri/t1.mgh").exists()

    subjects = []
    for path in sorted(data.glob("labels/training_seg_*.nii.gz")):
        number = path.name.removeprefix("training_seg_")[:2]
        if number in HELD_OUT:
            continue
        subjects.append(f"map{number}")
        if missing(subjects[-1]):
            labels = from_label_map(voxels(path))
            rendered = np.isin(labels, (0, 78, 79)) | (labels >= 500)
            write_subject(
                work / subjects[-1], path, labels, np.where(rendered, rendered_t1(labels, int(number)), UNKNOWN)
            )
    for mri in sorted(data.glob("aomic/*/mri")):
        subjects += [mri.parent.name] * REAL_SCAN_WEIGHT
        if missing(subjects[-1]):
            labels, norm, head = from_aseg(voxels(mri / "aseg.mgz")), voxels(mri / "norm.mgz"), voxels(mri / "orig.mgz")
            white = np.isin(labels, (2, 41))
            t1 = np.where(norm > 0, norm / np.median(norm[white]), head / np.median(head[white]))
            write_subject(work / subjects[-1], mri / "aseg.mgz", labels, 108 * t1)
    if missing("fsaverage"):
        mri = data / "fsaverage/mri"
        write_subject(
            work / "fsaverage", mri / "aseg.mgz", from_aseg(voxels(mri / "aseg.mgz")), voxels(mri / "brain.mgz")
        )
    return subjects


def read_xfm(path: Path) -> np.ndarray:
    numbers = path.read_text().split("Linear_Transform =")[1].replace(";", "").split()
    return np.vstack([np.array(numbers, float).reshape(3, 4), [0, 0, 0, 1]])


def write_xfm(path: Path, matrix: np.ndarray) -> None:
    rows = "\n".join(" ".join(f"{value:.6f}" for value in row) for row in matrix[:3])
    path.write_text(f"MNI Transform File\n\nTransform_Type = Linear;\nLinear_Transform =\n{rows};\n")


def symmetric_part(matrix: np.ndarray) -> np.ndarray:
    mirror = np.diag([-1, 1, 1, 1])
    return (matrix + mirror @ matrix @ mirror) / 2


def make_atlas(data: Path, work: Path, out: Path, programs: Path, rounds: int) -> None:
    def run(program: str, *arguments: str | Path) -> None:
        subprocess.run([programs / program, *arguments], cwd=work, check=True)

    def train(atlas: str | Path, image: str, names: list[str], *flags: str) -> None:
        run("mri_ca_train", "-sdir", ".", "-sym", "-nomrf", "-seg", "seg.mgh", "-T1", image, *flags, *names, atlas)

    subjects = prepare_subjects(data, work)
    people = sorted(set(subjects))
    train("code.gca", "code.mgh", ["fsaverage"], "-noxform")
    transform = "talairach.lta"
    for name in people:
        run("mri_em_register", f"{name}/mri/code.mgh", "code.gca", f"{name}/mri/transforms/{transform}")
    for _ in range(rounds):
        train("code.gca", "code.mgh", subjects, "-xform", transform)
        transform = "talairach.m3d"
        for name in people:
            transforms = f"{name}/mri/transforms"
            run(
                "mri_ca_register",
                "-smoothness",
                "0.8",
                "-T",
                f"{transforms}/talairach.lta",
                f"{name}/mri/code.mgh",
                "code.gca",
                f"{transforms}/{transform}",
            )
    train("t1.gca", "t1.mgh", subjects, "-xform", transform, "-smooth", "0.2")
    run("mri_em_register", "fsaverage/mri/t1.mgh", "t1.gca", "drift.xfm")
    write_xfm(work / "anchor.xfm", np.linalg.inv(symmetric_part(read_xfm(work / "drift.xfm"))))
    train(out, "t1.mgh", subjects, "-xform", transform, "-smooth", "0.2", "-then", "anchor.xfm")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with labels/, aomic/ and fsaverage/")
    parser.add_argument("work", type=Path, help="a scratch folder; about 3 GB")
    parser.add_argument("out", type=Path)
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--rounds", type=int, default=2, help="rounds of non-linear registration")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    make_atlas(options.data, options.work, options.out.resolve(), options.bin.resolve(), options.rounds)


if __name__ == "__main__":
    main()
