"""Plants one fault after another in a copy of a sound subject, and tells which of them recon_qc catches.

    python bench/planted_faults.py SUBJECT

The exit status is 1 if more than a tenth pass the checks. Where a check names a place, it must be the fault's.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import nibabel as nib
import numpy as np
from nibabel.freesurfer import read_annot, read_geometry, write_annot, write_geometry
from numpy.typing import NDArray
from timing import BIN

NEAR_MM = 25


class Subject:
    """Each method that plants a fault returns its voxel, or None if it is not in one place."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def image(self, name: str) -> nib.MGHImage:
        image = nib.load(self.folder / f"mri/{name}.mgz")
        assert isinstance(image, nib.MGHImage)
        return image

    def change(self, name: str, how: Callable[[NDArray], NDArray]) -> None:
        image = self.image(name)
        values = np.asarray(image.dataobj)
        changed = nib.MGHImage(how(values.copy()).astype(values.dtype), image.affine, image.header)
        nib.save(changed, self.folder / f"mri/{name}.mgz")

    def spot(self, label: int) -> NDArray:
        """The voxel of a label of aparc+aseg.mgz that is nearest to its middle."""
        voxels = np.argwhere(np.asarray(self.image("aparc+aseg").dataobj) == label)
        return voxels[np.linalg.norm(voxels - voxels.mean(0), axis=1).argmin()]

    def squared_distances(self, voxel: NDArray) -> NDArray:
        x, y, z = np.ogrid[tuple(slice(size) for size in self.image("orig").shape)]
        return (x - voxel[0]) ** 2 + (y - voxel[1]) ** 2 + (z - voxel[2]) ** 2

    def paint(self, name: str, label: int, radius: float, value: int) -> NDArray:
        voxel = self.spot(label)
        self.change(name, lambda values: np.where(self.squared_distances(voxel) < radius**2, value, values))
        return voxel

    def darken(self, label: int) -> NDArray:
        voxel = self.spot(label)
        self.change("nu", lambda values: values * (1 - 0.6 * np.exp(-self.squared_distances(voxel) / 500)))
        return voxel

    def shift_labels(self, name: str, label: int, by: int) -> NDArray:
        def shifted(values: NDArray) -> NDArray:
            return np.where(np.roll(values == label, by, 2), label, np.where(values == label, 2, values))

        voxel = self.spot(label)
        self.change(name, shifted)
        return voxel

    def move_surface(self, name: str, label: int, mm: float) -> NDArray:
        """Outwards, within about 12 mm of a region's middle."""
        path, voxel = self.folder / "surf" / name, self.spot(label)
        points, faces, geometry = read_geometry(path, read_metadata=True)
        centre = nib.affines.apply_affine(self.image("orig").header.get_vox2ras_tkr(), voxel)
        outward = (centre - points.mean(0)) / np.linalg.norm(centre - points.mean(0))
        share = np.exp(-((np.linalg.norm(points - centre, axis=1) / 12) ** 4))
        write_geometry(path, points + mm * share[:, None] * outward, faces, volume_info=geometry)
        return voxel

    def rename_regions(self, hemisphere: str, names: dict[str, str]) -> None:
        path = self.folder / f"label/{hemisphere}.aparc.annot"
        regions, colours, all_names = read_annot(path)
        changed = regions.copy()
        for old, new in names.items():
            changed[regions == all_names.index(old.encode())] = all_names.index(new.encode())
        write_annot(path, changed, colours, all_names)

    def move_talairach(self, change: NDArray) -> None:
        path = self.folder / "mri/transforms/talairach.xfm"
        rows = change @ np.array([line.strip(";").split() for line in path.read_text().splitlines()[-3:]], float)
        path.write_text(
            "MNI Transform File\nLinear_Transform =\n" + "\n".join(" ".join(map(str, r)) for r in rows) + ";\n"
        )

    def cut_off_crown(self) -> None:
        top = np.argwhere(np.asarray(self.image("aseg").dataobj) > 0)[:, 1].min()
        self.change("nu", lambda values: values * (np.arange(values.shape[1]) > top + 18)[:, None])

    def add_noise(self) -> None:
        noise = np.random.default_rng(0).normal(0, 18, self.image("norm").shape)
        self.change("norm", lambda values: (values + noise).clip(0, 255))

    def enhance_meninges(self) -> None:
        fluid = (np.asarray(self.image("aseg").dataobj) == 0) & (np.asarray(self.image("nu").dataobj) < 60)
        self.change("nu", lambda values: np.where(fluid & (np.indices(values.shape)[0] % 2 == 0), 170, values))

    def keep_neck(self) -> None:
        voxel = self.spot(16) + [0, 62, 0]
        self.change("brainmask", lambda values: np.where(self.squared_distances(voxel) < 22**2, 60, values))


TURN = np.array([[1, 0, 0], [0, np.cos(0.4), -np.sin(0.4)], [0, np.sin(0.4), np.cos(0.4)]])
FAULTS: dict[str, Callable[[Subject], NDArray | None]] = {
    "a gyrus cut from the mask": lambda s: s.paint("brainmask", 1024, 7, 0),
    "a temporal pole cut from the mask": lambda s: s.paint("brainmask", 2033, 7, 1),
    "cerebellum cut from the mask": lambda s: s.paint("brainmask", 8, 8, 0),
    "neck left in the mask": Subject.keep_neck,
    "part of a hippocampus labelled as cortex": lambda s: s.paint("aseg.presurf", 17, 7, 3),
    "ventricle painted into the putamen": lambda s: s.paint("aseg.presurf", 51, 7, 43),
    "a thalamus shifted by 6 mm": lambda s: s.shift_labels("aseg.presurf", 10, 6),
    "the network misses an occipital pole": lambda s: s.paint("aseg.network", 2011, 14, 0),
    "the network misplaces a putamen": lambda s: s.shift_labels("aseg.network", 12, 22),
    "pial in the dura": lambda s: s.move_surface("lh.pial", 1028, 4),
    "pial in the orbit": lambda s: s.move_surface("rh.pial", 2012, 4),
    "pial sunk into a gyrus": lambda s: s.move_surface("rh.pial", 2008, -4),
    "white pulled back from a gyrus": lambda s: s.move_surface("lh.white", 1015, -5),
    "white pushed into the cortex": lambda s: s.move_surface("rh.white", 2022, 4),
    "entorhinal cortex lost": lambda s: s.rename_regions("lh", {"entorhinal": "fusiform"}),
    "the central gyri swapped": lambda s: s.rename_regions(
        "rh", {"precentral": "postcentral", "postcentral": "precentral"}
    ),
    "the cingulate slipped": lambda s: s.rename_regions(
        "lh", {"posteriorcingulate": "isthmuscingulate", "isthmuscingulate": "posteriorcingulate"}
    ),
    "talairach.xfm too large": lambda s: s.move_talairach(1.3 * np.eye(3)),
    "talairach.xfm turned": lambda s: s.move_talairach(TURN),
    "the crown outside the scan": Subject.cut_off_crown,
    "a dark temporal lobe": lambda s: s.darken(1009),
    "a dark frontal pole": lambda s: s.darken(2027),
    "noise": Subject.add_noise,
    "a contrast agent": Subject.enhance_meninges,
}


def catching_checks(sound: Path, plant: Callable[[Subject], NDArray | None], work: Path) -> list[str]:
    folder = shutil.copytree(sound, work / "planted")
    voxel = plant(Subject(folder))
    subprocess.run([BIN / "recon_qc", "--sd", work, folder.name], check=True, capture_output=True)
    failed = [check for check in json.loads((folder / "stats/qc.json").read_text())["checks"] if not check["passed"]]
    shutil.rmtree(folder)
    return [
        check["name"]
        for check in failed
        if voxel is None or (check["voxel"] and np.linalg.norm(check["voxel"] - voxel) < NEAR_MM)
    ]


def main() -> None:
    missed = 0
    with tempfile.TemporaryDirectory() as work:
        for name, plant in FAULTS.items():
            checks = catching_checks(Path(sys.argv[1]), plant, Path(work))
            missed += not checks
            print(f"{name}: {', '.join(checks) or 'MISSED'}", flush=True)
    print(f"{len(FAULTS) - missed} of {len(FAULTS)} caught")
    sys.exit(missed > len(FAULTS) / 10)


if __name__ == "__main__":
    main()
