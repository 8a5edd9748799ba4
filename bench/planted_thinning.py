"""Thins a patch of cortex in the images of half a study, and looks for it through recon-all, -qcache and mri_glmfit.

    python bench/planted_thinning.py SUBJECT [--gpu] [--subjects 12] [--jobs 1]

SUBJECT is a finished folder. Each made-up person is its head, bent and with noise of its own. In the patients, grey
matter next to the white is made white within 15 mm of a point in the left middle frontal gyrus. It exits 1 unless
the patch is found, and nothing else is in either hemisphere.
"""

import argparse
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nibabel as nib
import numpy as np
from group_study import TEMPLATE, Array, call, cluster_rows, load_frames, load_surface, save_descriptor
from scipy import ndimage, spatial

TEMPLATE_POINT = (-38, 30, 28)
RADIUS_MM = 15


def bent(voxels: Array, seed: int) -> Array:
    random = np.random.default_rng(seed)
    places: Array = np.indices(voxels.shape, np.float32)
    for axis in places:
        shift = random.normal(0, 1.5, (5, 5, 5)).astype(np.float32)
        for length in voxels.shape:
            weights = ndimage.zoom(np.eye(5, dtype=np.float32), (1, length / 5))
            shift = np.tensordot(shift, weights, (0, 0))
        axis += shift
    moved = ndimage.map_coordinates(voxels, places, order=1)
    return np.abs(moved + 2 * random.standard_normal(voxels.shape, np.float32))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("subject", type=Path)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--subjects", type=int, default=12)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    twin = "_cuda" * arguments.gpu

    white, sphere = (load_surface(arguments.subject / f"surf/lh.{name}")[0] for name in ("white", "sphere.reg"))
    template_white, template_sphere = (load_surface(TEMPLATE / f"surf/lh.{name}")[0] for name in ("white", "sphere"))
    own_point = white[spatial.KDTree(sphere).query(template_sphere)[1]]
    centre = own_point[np.linalg.norm(template_white - TEMPLATE_POINT, axis=1).argmin()]
    distance_on_template = np.linalg.norm(own_point - centre, axis=1)

    head, ribbon = (nib.MGHImage.from_filename(arguments.subject / f"mri/{name}.mgz") for name in ("orig", "ribbon"))
    healthy, tissue = head.get_fdata(dtype=np.float32), np.asarray(ribbon.dataobj)
    centre_voxel = nib.affines.apply_affine(np.linalg.inv(head.header.get_vox2ras_tkr()), centre)
    near = np.linalg.norm(np.indices(healthy.shape, np.float32).T - centre_voxel, axis=-1).T < RADIUS_MM
    inner_grey = near & (tissue == 3) & ndimage.binary_dilation(tissue == 2, ndimage.generate_binary_structure(3, 2))
    thinned = np.where(inner_grey | (near & (tissue == 2)), np.median(healthy[near & (tissue == 2)]), healthy)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def reconstruct(index: int) -> None:
            scan = nib.MGHImage(bent(healthy if index % 2 else thinned, index).astype(np.float32), head.affine)
            nib.save(scan, folder / f"s{index}.mgh")
            call(folder, "recon-all" + twin, "-i", f"s{index}.mgh", "-s", f"s{index}", "-all", "-qcache")

        with ThreadPoolExecutor(arguments.jobs) as pool:
            list(pool.map(reconstruct, range(arguments.subjects)))
        save_descriptor(folder / "study.fsgd", np.resize(["patients", "controls"], arguments.subjects), {})
        (folder / "c.mtx").write_text("1 -1\n")
        rows = {}
        for side in ("lh", "rh"):
            for line in (
                f"mris_preproc --fsgd study.fsgd --cache-in thickness.fwhm10.fsaverage --hemi {side} --out {side}.mgh",
                f"mri_glmfit --y {side}.mgh --fsgd study.fsgd --C c.mtx --surf fsaverage {side} --glmdir {side}",
                f"mri_glmfit-sim --glmdir {side} --perm 10000 3 abs --2spaces --freedman-lane",
            ):
                command, *words = line.split()
                call(folder, command + twin, *words)
            rows[side] = cluster_rows(folder / side / "c/perm.th30.abs.sig.cluster.summary")
            print(side, *rows[side], sep="\n")
        found = load_frames(folder / "lh/c/perm.th30.abs.sig.ocn.mgh")[0] > 0
        change = load_frames(folder / "lh/c/gamma.mgh")[0]
    planted = distance_on_template < RADIUS_MM
    covered = found[planted].mean()
    stray = (distance_on_template[found] > RADIUS_MM + 10).mean() if found.any() else 0
    print(f"Thickness changed by {change[planted].mean():.2f} mm in the patch, of which clusters cover {covered:.0%}.")
    print(f"{stray:.0%} of their vertices lie over 10 mm from it; the right hemisphere has {len(rows['rh'])}.")
    raise SystemExit(0 if covered > 0.5 and stray < 0.05 and change[planted].mean() < 0 and not rows["rh"] else 1)


if __name__ == "__main__":
    main()
