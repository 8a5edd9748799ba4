"""Compares gyrus's registration with its peers, on the same images in one run.

    python bench/registration_peers.py DATA [--gpu] [--only rigid|affine|nonlinear...] [--subject sub-10]

rigid, affine  a check subject's head against a noisy copy of it under a known transform; the error is the RMS
               distance from the truth over the brain
nonlinear      each method's own atlas (fsaverage for the peers) onto the subject's brain; the overlap is the mean Dice
               of the atlas's labels, carried by the warp alone, with FreeSurfer's

On the CPU the peers are Debian's elastix and conda-forge's ants, and times are processor seconds with one thread.
With --gpu the peer is PyPI's fireants, and times run from start to exit.
"""

import argparse
import gzip
import os
import sys
import tempfile
from pathlib import Path

import nibabel as nib
import numpy as np
from atlas_accuracy import make_atlas, structure_dice, voxels
from results import record
from scipy import ndimage
from scipy.spatial.transform import Rotation
from timing import ours, timed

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


def our_seconds(gpu: bool, *lines: str) -> float:
    times = [timed(ours(line, gpu)) for line in lines]
    return sum(time.wall if gpu else time.cpu for time in times)


def fireants_seconds(*words: str) -> float:
    time = timed([sys.executable, Path(__file__).with_name("run_fireants.py"), *words])
    print(f"  fireants: {time.output.splitlines()[-1]}")
    return time.wall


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


def our_result() -> np.ndarray:
    lines = Path("ours.lta").read_text().splitlines()
    return np.linalg.inv(np.loadtxt(lines[lines.index("1 4 4") + 1 :][:4]))


def linear(kind: str, mri: Path, gpu: bool) -> None:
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

    def error(found: np.ndarray) -> float:
        apart = nib.affines.apply_affine(found, brain) - nib.affines.apply_affine(truth, brain)
        return float(np.sqrt((apart**2).sum(1).mean()))

    flag = " --affine" * (kind == "affine")
    time = our_seconds(gpu, "mri_robust_register --mov moving.nii --dst fixed.nii --lta ours.lta --satit" + flag)
    if gpu:
        peer, peer_time = "fireants", fireants_seconds(kind, "fixed.nii", "moving.nii", "peer.txt")
        peer_result = RAS_TO_LPS @ np.loadtxt("peer.txt") @ RAS_TO_LPS
    else:
        transform = {"rigid": "EulerTransform", "affine": "AffineTransform"}[kind]
        Path("elastix.txt").write_text(ELASTIX.format(transform=transform).replace(") (", ")\n(") + "\n")
        line = "elastix -f fixed.nii -m moving.nii -p elastix.txt -out . -threads 1"
        peer, peer_time, peer_result = "elastix", timed(line.split()).cpu, elastix_result(kind)
    our_error, peer_error = error(our_result()), error(peer_result)
    print(f"{kind}: gyrus {time:.2f} s, {our_error:.3f} mm; {peer} {peer_time:.2f} s, {peer_error:.3f} mm")
    if kind == "rigid" and not gpu:
        found = f"{our_error:.3f} mm from a known motion (elastix {peer_error:.3f})"
        record("mri_robust_register", accuracy=found, peer=peer, peer_ratio=peer_time / time)


def save_node_labels(morph: Path, out: str) -> None:
    """The most probable labels of the shipped atlas, which a morph holds at every other voxel of the conformed grid."""
    nodes = 128**3
    labels = np.frombuffer(gzip.decompress(morph.read_bytes()), ">i4", nodes, 24 + 36 * nodes + 16 + 2 * 588).reshape(
        (128,) * 3
    )
    nib.MGHImage(labels, np.array([[-2, 0, 0, 128], [0, 0, 2, -128], [0, -2, 0, 128], [0, 0, 0, 1]])).to_filename(out)


def nonlinear(fsaverage: Path, mri: Path, gpu: bool) -> None:
    for source, name in (
        (mri / "brainmask.mgz", "brain"),
        (fsaverage / "brain.mgz", "template"),
        (fsaverage / "aseg.mgz", "labels"),
    ):
        nib.Nifti1Image(voxels(source).astype(np.float32), make_atlas.load(source).affine).to_filename(f"{name}.nii")

    def overlap(carried: str) -> float:
        return float(np.mean(list(structure_dice(voxels(Path(carried)), voxels(mri / "aseg.mgz")).values())))

    if gpu:
        peer, peer_time = (
            "fireants",
            fireants_seconds("nonlinear", "brain.nii", "template.nii", "peer.npy", "labels.nii"),
        )
        nib.Nifti1Image(np.load("peer.npy"), make_atlas.load(Path("brain.nii")).affine).to_filename("peer.nii")
    else:
        line = "antsRegistrationSyNQuick.sh -d 3 -n 1 -f brain.nii -m template.nii -o ants"
        peer, peer_time = "ANTs SyNQuick", timed(line.split()).cpu
        line = "antsApplyTransforms -d 3 -i labels.nii -r brain.nii -n NearestNeighbor -o peer.nii"
        timed([*line.split(), "-t", "ants1Warp.nii.gz", "-t", "ants0GenericAffine.mat"])
    lines = "mri_em_register brain.nii default ours.lta", "mri_ca_register -T ours.lta brain.nii default ours.m3z"
    time = our_seconds(gpu, *lines)
    save_node_labels(Path("ours.m3z"), "nodes.mgh")
    timed(ours("mri_vol2vol --m3z ours.m3z --inv-morph --nearest --mov brain.nii --targ nodes.mgh --o ours.nii"))
    dice, peer_dice = overlap("ours.nii"), overlap("peer.nii")
    print(f"nonlinear: gyrus {time:.2f} s, Dice {dice:.3f}; {peer} {peer_time:.2f} s, Dice {peer_dice:.3f}")
    if not gpu:
        record("mri_ca_register", accuracy=f"Carried labels: Dice {dice:.3f} (ANTs {peer_dice:.3f})")
        for tool in ("mri_em_register", "mri_ca_register"):
            record(tool, peer=f"{peer}; both steps", peer_ratio=peer_time / time)


def main() -> None:
    kinds = ["rigid", "affine", "nonlinear"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=kinds, nargs="+", default=kinds)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--subject", default="sub-10")
    options = parser.parse_args()
    data = options.data.resolve()
    if not options.gpu:
        os.environ["OMP_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        for kind in options.only:
            if kind == "nonlinear":
                nonlinear(data / "train/fsaverage/mri", data / "check" / options.subject / "mri", options.gpu)
            else:
                linear(kind, data / "check" / options.subject / "mri", options.gpu)


if __name__ == "__main__":
    main()
