"""Compares gyrus's registration with elastix and ANTs, on the same images and the same number of threads.

    python bench/registration_peers.py DATA [--only rigid|affine|nonlinear] [--threads 1] [--subject sub-10]

rigid, affine  a check subject's head against a noisy copy of it under a known transform; the error is the RMS
               distance from the truth over the brain
nonlinear      each method's own atlas (fsaverage for ANTs) onto the subject's brain; the overlap is the mean Dice of
               the atlas's labels, carried by the warp alone, with FreeSurfer's

It needs Debian's elastix and conda-forge's ants on the PATH. Times are processor seconds, user and system.
"""

import argparse
import gzip
import os
import resource
import subprocess
import tempfile
from pathlib import Path

import nibabel as nib
import numpy as np
from atlas_accuracy import make_atlas, structure_dice, voxels
from recon_all import BIN
from scipy import io, ndimage
from scipy.spatial.transform import Rotation

RAS_TO_LPS = np.diag([-1, -1, 1, 1])
# A usual elastix set-up: four levels of 256 stochastic steps, and no resampled image.
ELASTIX = """(Registration "MultiResolutionRegistration") (Transform "{transform}")
(Metric "AdvancedMattesMutualInformation") (Optimizer "AdaptiveStochasticGradientDescent")
(FixedImagePyramid "FixedSmoothingImagePyramid") (MovingImagePyramid "MovingSmoothingImagePyramid")
(Interpolator "LinearInterpolator") (ResampleInterpolator "FinalBSplineInterpolator") (Resampler "DefaultResampler")
(ImageSampler "RandomCoordinate") (NumberOfSpatialSamples 2048) (NewSamplesEveryIteration "true")
(NumberOfResolutions 4) (MaximumNumberOfIterations 256) (AutomaticParameterEstimation "true")
(AutomaticScalesEstimation "true") (AutomaticTransformInitialization "true") (UseDirectionCosines "true")
(WriteResultImage "false")"""


def seconds(*lines: str) -> float:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    for line in lines:
        subprocess.run(line.split(), check=True, stdout=subprocess.DEVNULL)
    return used() - before


def about_centre(matrix: np.ndarray, shift: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """An ITK transform, in RAS."""
    return RAS_TO_LPS @ nib.affines.from_matvec(matrix, shift + centre - matrix @ centre) @ RAS_TO_LPS


def elastix_result(kind: str) -> np.ndarray:
    lines = Path("TransformParameters.0.txt").read_text().splitlines()
    fields = {words[0]: words[1:] for line in lines if (words := line.strip("()").split())}
    numbers, centre = (np.array(fields[name], float) for name in ("TransformParameters", "CenterOfRotationPoint"))
    if kind == "affine":
        return about_centre(numbers[:9].reshape(3, 3), numbers[9:], centre)
    return about_centre(Rotation.from_euler("ZXY", numbers[[2, 0, 1]]).as_matrix(), numbers[3:], centre)


def ants_result() -> np.ndarray:
    fields = io.loadmat("ants0GenericAffine.mat")
    numbers = next(value for name, value in fields.items() if name.startswith("AffineTransform")).ravel()
    return about_centre(numbers[:9].reshape(3, 3), numbers[9:], fields["fixed"].ravel())


def our_result() -> np.ndarray:
    lines = Path("ours.lta").read_text().splitlines()
    return np.linalg.inv(np.loadtxt(lines[lines.index("1 4 4") + 1 :][:4]))


def linear(kind: str, mri: Path, threads: int) -> None:
    head = make_atlas.load(mri / "T1.mgz")
    brain = nib.affines.apply_affine(head.affine, np.argwhere(voxels(mri / "aseg.mgz") > 0)[::100])
    matrix = Rotation.from_rotvec(np.radians([8, -5, 6])).as_matrix()
    if kind == "affine":
        matrix = matrix @ np.diag([1.06, 0.95, 1.03])
    truth = nib.affines.from_matvec(matrix, [6, -8, 5] + brain.mean(0) - matrix @ brain.mean(0))
    values, random = voxels(mri / "T1.mgz").astype(np.float32), np.random.default_rng(0)
    moved = ndimage.affine_transform(values, np.linalg.inv(truth @ head.affine) @ head.affine, order=1)
    for name, image in (("fixed.nii", values), ("moving.nii", moved)):
        nib.Nifti1Image(np.abs(image + 3 * random.standard_normal(image.shape, np.float32)), head.affine).to_filename(
            name
        )
    transform = {"rigid": "EulerTransform", "affine": "AffineTransform"}[kind]
    Path("elastix.txt").write_text(ELASTIX.format(transform=transform).replace(") (", ")\n(") + "\n")

    ours = "mri_robust_register --mov moving.nii --dst fixed.nii --lta ours.lta --satit" + " --affine" * (
        kind == "affine"
    )
    for name, line, result in (
        ("gyrus", ours, our_result),
        (
            "elastix",
            f"elastix -f fixed.nii -m moving.nii -p elastix.txt -out . -threads {threads}",
            lambda: elastix_result(kind),
        ),
        (
            "ANTs",
            f"antsRegistrationSyNQuick.sh -d 3 -t {kind[0]} -n {threads} -f fixed.nii -m moving.nii -o ants",
            ants_result,
        ),
    ):
        time = seconds(line)
        apart = nib.affines.apply_affine(result(), brain) - nib.affines.apply_affine(truth, brain)
        print(f"| {kind} | {name} | {time:.1f} | {np.sqrt((apart**2).sum(1).mean()):.3f} mm |", flush=True)


def save_node_labels(morph: Path, out: str) -> None:
    """The most probable labels of the shipped atlas, which a morph holds at every other voxel of the conformed grid."""
    nodes = 128**3
    labels = np.frombuffer(gzip.decompress(morph.read_bytes()), ">i4", nodes, 24 + 36 * nodes + 16 + 2 * 588).reshape(
        (128,) * 3
    )
    nib.MGHImage(labels, np.array([[-2, 0, 0, 128], [0, 0, 2, -128], [0, -2, 0, 128], [0, 0, 0, 1]])).to_filename(out)


def nonlinear(fsaverage: Path, mri: Path, threads: int) -> None:
    for source, name in (
        (mri / "brainmask.mgz", "brain"),
        (fsaverage / "brain.mgz", "template"),
        (fsaverage / "aseg.mgz", "labels"),
    ):
        nib.Nifti1Image(voxels(source).astype(np.float32), make_atlas.load(source).affine).to_filename(f"{name}.nii")

    def report(name: str, time: float, carried: str) -> None:
        overlap = np.mean(list(structure_dice(voxels(Path(carried)), voxels(mri / "aseg.mgz")).values()))
        print(f"| nonlinear | {name} | {time:.1f} | Dice {overlap:.3f} |", flush=True)

    time = seconds(f"antsRegistrationSyNQuick.sh -d 3 -n {threads} -f brain.nii -m template.nii -o ants")
    seconds(
        "antsApplyTransforms -d 3 -i labels.nii -r brain.nii -n NearestNeighbor "
        "-t ants1Warp.nii.gz -t ants0GenericAffine.mat -o ants.nii"
    )
    report("ANTs", time, "ants.nii")
    time = seconds(
        "mri_em_register brain.nii default ours.lta", "mri_ca_register -T ours.lta brain.nii default ours.m3z"
    )
    save_node_labels(Path("ours.m3z"), "nodes.mgh")
    seconds("mri_vol2vol --m3z ours.m3z --inv-morph --nearest --mov brain.nii --targ nodes.mgh --o ours.nii")
    report("gyrus", time, "ours.nii")


def main() -> None:
    kinds = ["rigid", "affine", "nonlinear"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=kinds)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--subject", default="sub-10")
    options = parser.parse_args()
    data = options.data.resolve()
    os.environ.update(PATH=f"{BIN}:{os.environ['PATH']}", OMP_NUM_THREADS=str(options.threads))
    print("| Task | Program | Seconds | Result |\n|---|---|---:|---:|")
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        for kind in [options.only] if options.only else kinds:
            if kind == "nonlinear":
                nonlinear(data / "train/fsaverage/mri", data / "check" / options.subject / "mri", options.threads)
            else:
                linear(kind, data / "check" / options.subject / "mri", options.threads)


if __name__ == "__main__":
    main()
