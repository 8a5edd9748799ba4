"""Algorithms on triangle meshes: vertices of shape (n, 3) in mm, and faces of shape (m, 3), as nibabel reads them."""

from typing import Literal

import numpy as np
from nibabel import freesurfer
from numpy.typing import ArrayLike, NDArray

from ._commands import Device, Image, file_of, run, runner, scratch_folder

Floats = NDArray[np.float32]
Faces = NDArray[np.int32]


def _floats(values: ArrayLike) -> Floats:
    return np.ascontiguousarray(values, dtype=np.float32)


def _points(vertices: ArrayLike) -> Floats:
    points = _floats(vertices)
    if points.ndim != 2 or points.shape[1] != 3:
        raise ValueError(f"vertices must have the shape (n, 3), not {points.shape}")
    return points


def _faces(faces: ArrayLike) -> Faces:
    corners = np.asarray(faces)
    if corners.ndim != 2 or corners.shape[1] != 3 or corners.dtype.kind not in "iu":
        raise ValueError(f"faces must be integers of shape (m, 3), not {corners.dtype} of {corners.shape}")
    return np.ascontiguousarray(corners, dtype=np.int32)


def inflate(vertices: ArrayLike, faces: ArrayLike, *, device: Device = "cpu") -> tuple[Floats, Floats]:
    """The inflated vertices, and sulc: the depth of each vertex, positive in sulci."""
    inflated, sulc = runner(device).inflate(_points(vertices), _faces(faces))
    return inflated.reshape(-1, 3), sulc


def sphere(inflated: ArrayLike, faces: ArrayLike, white: ArrayLike, *, device: Device = "cpu") -> Floats:
    """The vertices on a sphere of radius 100, with no folded face and the distances of `white`."""
    return runner(device).sphere(_points(inflated), _faces(faces), _points(white)).reshape(-1, 3)


def smooth_values(
    vertices: ArrayLike, faces: ArrayLike, values: ArrayLike, steps: int, *, device: Device = "cpu"
) -> Floats:
    """Replaces each vertex's value `steps` times by the mean of itself and its neighbours."""
    return runner(device).smooth_values(_points(vertices), _faces(faces), _floats(values), steps)


def curvature(vertices: ArrayLike, faces: ArrayLike, *, device: Device = "cpu") -> tuple[Floats, Floats]:
    """The mean curvature, positive in sulci, and the Gaussian curvature."""
    return runner(device).curvature(_points(vertices), _faces(faces))


def vertex_areas(vertices: ArrayLike, faces: ArrayLike, *, device: Device = "cpu") -> Floats:
    """A third of the area of the faces at each vertex."""
    return runner(device).vertex_areas(_points(vertices), _faces(faces))


def thickness(white: ArrayLike, faces: ArrayLike, pial: ArrayLike, *, device: Device = "cpu") -> Floats:
    """The mean of the distances from each surface to the other, at most 5 mm."""
    return runner(device).thickness(_points(white), _faces(faces), _points(pial))


def tessellate(labels: Image, label: int = 1, *, device: Device = "cpu") -> tuple[Floats, Faces]:
    """The vertices, in scanner coordinates, and the faces around the voxels that hold `label`."""
    with scratch_folder() as scratch:
        run("mri_tessellate", "-n", file_of(labels, scratch / "labels"), label, scratch / "mesh", device=device)
        vertices, faces = freesurfer.read_geometry(scratch / "mesh")
    return _points(vertices), _faces(faces)


def register_sphere(
    sphere: ArrayLike,
    faces: ArrayLike,
    white: ArrayLike,
    sulc: ArrayLike,
    hemisphere: Literal["lh", "rh"],
    *,
    device: Device = "cpu",
) -> Floats:
    """The sphere's vertices, moved until the folds match fsaverage's: sphere.reg."""
    if hemisphere not in ("lh", "rh"):
        raise ValueError(f'hemisphere must be "lh" or "rh", not {hemisphere!r}')
    with scratch_folder() as scratch:
        stem = scratch / hemisphere
        freesurfer.write_geometry(f"{stem}.sphere", _points(sphere), _faces(faces))
        freesurfer.write_geometry(f"{stem}.smoothwm", _points(white), _faces(faces))
        freesurfer.write_morph_data(f"{stem}.sulc", _floats(sulc))
        run("mris_register", "-curv", f"{stem}.sphere", "default", f"{stem}.reg", device=device)
        return _points(freesurfer.read_geometry(f"{stem}.reg")[0])


def flatten(white: ArrayLike, faces: ArrayLike, inflated: ArrayLike, *, device: Device = "cpu") -> Floats:
    """Lays a disc flat, with the distances of `white`. Returns x and y; NaN for vertices that `faces` leave out."""
    return runner(device).flatten(_points(white), _faces(faces), _points(inflated)).reshape(-1, 2)
