"""Measures the atlas tools, without the surfaces.

    atlas_accuracy.py DATA WORK [--bin build/bin] [--cuda] [--only check|old|lesions|turned]

check    Dice against FreeSurfer's aseg, from FreeSurfer's brain mask of each subject in DATA/check
old      Dice on T1 images rendered from the three held-out label maps, which have the largest ventricles; by
         the atlas alone, and fused with the network
lesions  the volume recovered of lesions planted in the white matter of each check subject
turned   how far mri_em_register's fit moves when a head is turned by 30 degrees and shifted by 40 mm
"""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import nibabel as nib
import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

sys.path.append(str(Path(__file__).resolve().parents[1] / "training"))
import make_atlas  # noqa: E402

STRUCTURES = {
    "ventricle": (4, 43), "thalamus": (10, 49), "caudate": (11, 50), "putamen": (12, 51), "pallidum": (13, 52),
    "hippocampus": (17, 53), "amygdala": (18, 54), "accumbens": (26, 58), "ventral DC": (28, 60), "brain stem": (16,),
    "cerebellar white": (7, 46), "cerebellar cortex": (8, 47),
}  # fmt: skip
CALLOSUM = range(251, 256)


def voxels(path: Path) -> np.ndarray:
    return np.asarray(make_atlas.load(path).dataobj)


def dice(a: np.ndarray, b: np.ndarray) -> float:
    return 2 * int((a & b).sum()) / max(int(a.sum() + b.sum()), 1)


def structure_dice(ours: np.ndarray, theirs: np.ndarray) -> dict[str, float]:
    either = (ours > 0) | (theirs > 0)
    a, b = ours[either], theirs[either]
    return {name: float(np.mean([dice(a == n, b == n) for n in labels])) for name, labels in STRUCTURES.items()}


class Bench:
    def __init__(self, data: Path, work: Path, programs: Path, suffix: str) -> None:
        self.suffix = suffix
        self.data, self.programs, self.mri = data, programs, work / "subject/mri"
        self.mri.mkdir(parents=True, exist_ok=True)

    def run(self, line: str) -> str:
        program, *words = line.split()
        command = [str(self.programs / (program + self.suffix)), *words]
        return subprocess.run(command, cwd=self.mri, check=True, stdout=subprocess.PIPE, text=True).stdout

    def save(self, image: np.ndarray, like: Path) -> None:
        nib.MGHImage(image.round().clip(0, 255).astype(np.uint8), make_atlas.load(like).affine).to_filename(
            self.mri / "in.mgh"
        )

    def label(self, brain: np.ndarray, like: Path) -> tuple[np.ndarray, str]:
        self.save(brain, like)
        self.run("mri_em_register in.mgh default fit.lta")
        self.run("mri_ca_normalize in.mgh default fit.lta norm.mgh")
        jacobian = self.run("mri_ca_register -T fit.lta norm.mgh default fit.m3d").split()[-1]
        self.run("mri_ca_label -prior 0.5 -align norm.mgh fit.m3d default plain.mgh")
        self.run("mri_cc -sdir ../.. -aseg plain.mgh -norm norm.mgh -o aseg.mgh subject")
        return voxels(self.mri / "aseg.mgh").copy(), jacobian

    def fused(self, head: np.ndarray, like: Path) -> np.ndarray:
        """After `label`, whose morph it uses."""
        self.save(head, like)
        self.run("mri_em_register -skull in.mgh default head.xfm")
        self.run("mri_net_label --confidence sure.mgh in.mgh head.xfm network.mgh")
        self.run("mri_ca_label -prior 0.5 -align -fuse network.mgh sure.mgh norm.mgh fit.m3d default fused.mgh")
        return voxels(self.mri / "fused.mgh")

    def check_folders(self) -> list[Path]:
        return sorted(self.data.glob("check/*/mri"))

    def check(self) -> Iterator[str]:
        for mri in self.check_folders():
            ours, jacobian = self.label(voxels(mri / "brainmask.mgz"), mri / "brainmask.mgz")
            theirs = voxels(mri / "aseg.mgz")
            callosum = dice(np.isin(ours, CALLOSUM), np.isin(theirs, CALLOSUM))
            yield f"{mri.parent.name}: {summary(ours, theirs)}, callosum {callosum:.3f}, least Jacobian {jacobian}"

    def old(self) -> Iterator[str]:
        for number in make_atlas.HELD_OUT:
            path = self.data / f"train/labels/training_seg_{number}.nii.gz"
            truth = make_atlas.from_label_map(make_atlas.voxels(path))
            mask = ndimage.binary_dilation((truth > 0) & (truth < make_atlas.OUTER_CSF), iterations=2)
            head = make_atlas.rendered_t1(truth, int(number))
            ours, jacobian = self.label(head * mask, path)
            yield f"map {number}: {summary(ours, truth)}, least Jacobian {jacobian}"
            yield f"map {number} fused: {summary(self.fused(head, path), truth)}"

    def lesions(self) -> Iterator[str]:
        """Eight balls of 3 to 6 mm radius, as dark as grey matter, at random places in deep white matter."""
        for mri in self.check_folders():
            brain, aseg = voxels(mri / "brainmask.mgz").astype(np.float32), voxels(mri / "aseg.mgz")
            white, random = np.isin(aseg, (2, 41)), np.random.default_rng(0)
            deep = np.argwhere(ndimage.binary_erosion(white, iterations=7))
            planted, axes = np.zeros(white.shape, bool), np.ogrid[tuple(map(slice, white.shape))]
            for centre in random.choice(deep, 8):
                planted |= (
                    sum((axis - c) ** 2 for axis, c in zip(axes, centre, strict=True)) < random.uniform(3, 6) ** 2
                )
            planted &= white
            share = ndimage.gaussian_filter(planted.astype(np.float32), 0.6)
            ours, _ = self.label(
                brain + share * (np.median(brain[aseg == 3]) - np.median(brain[white])), mri / "aseg.mgz"
            )
            found = np.count_nonzero((ours == 77) & (share > 0.01))
            yield f"{mri.parent.name}: planted {planted.sum()} mm3, found {found} ({found / planted.sum() - 1:+.0%})"

    def turned(self) -> Iterator[str]:
        random = np.random.default_rng(0)

        def direction() -> np.ndarray:
            vector = random.standard_normal(3)
            return vector / np.linalg.norm(vector)

        def fit(image: np.ndarray, like: Path) -> np.ndarray:
            self.save(image, like)
            self.run("mri_em_register -skull in.mgh default fit.xfm")
            return make_atlas.read_xfm(self.mri / "fit.xfm") @ make_atlas.load(like).affine

        for path in [
            *sorted(self.data.glob("train/aomic/*/mri/orig.mgz")),
            *sorted(self.data.glob("check/*/mri/T1.mgz")),
        ]:
            head, brain = voxels(path), np.argwhere(voxels(path.with_name("aseg.mgz")) > 0)[::100]
            first, gaps = fit(head, path), []
            for _ in range(3):
                turn = Rotation.from_rotvec(np.radians(30) * direction()).as_matrix()
                motion = nib.affines.from_matvec(turn, brain.mean(0) - turn @ brain.mean(0) + 40 * direction())
                second = fit(ndimage.affine_transform(head, np.linalg.inv(motion), order=1), path) @ motion
                apart = nib.affines.apply_affine(first, brain) - nib.affines.apply_affine(second, brain)
                gaps.append(f"{np.sqrt((apart**2).sum(1).mean()):.2f}")
            yield f"{path.parts[-3]}: {', '.join(gaps)} mm RMS"


def summary(ours: np.ndarray, theirs: np.ndarray) -> str:
    found = structure_dice(ours, theirs)
    worst = min((name for name in found if name != "accumbens"), key=found.__getitem__)
    return (
        f"mean Dice {np.mean(list(found.values())):.3f}, ventricle {found['ventricle']:.3f}, "
        f"worst but accumbens {found[worst]:.3f} ({worst})"
    )


def main() -> None:
    parts = ["check", "old", "lesions", "turned"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--cuda", action="store_true")
    options = parser.parse_args()
    bench = Bench(options.data, options.work, options.bin.resolve(), "_cuda" * options.cuda)
    for part in [options.only] if options.only else parts:
        for line in getattr(bench, part)():
            print(f"{part}, {line}", flush=True)


if __name__ == "__main__":
    main()
