"""What the tests of the group statistics share."""

from dataclasses import dataclass
from pathlib import Path

import nibabel as nib
import numpy as np
from group_study import adjacency_of, load_surface, make_coarse_subject, save_descriptor, save_frames, smoothing_matrix


def frames_of(path):
    """A row for each frame, read by nibabel."""
    values = np.asarray(nib.load(path).dataobj, float)
    return values.reshape(np.prod(values.shape[:3]), -1, order="F").T


def map_of(path):
    (frame,) = frames_of(path)
    return frame


@dataclass
class Study:
    """In `folder`: the subject coarse, y.mgh, study.fsgd with age and icv, and groups.mtx for DOSS."""

    folder: Path
    data: np.ndarray
    design: np.ndarray
    patch: np.ndarray
    areas: np.ndarray
    adjacency: object

    ON_SURFACE = "--surf coarse lh --no-cortex".split()
    FIT = ["mri_glmfit", *"--y y.mgh --fsgd study.fsgd doss --C groups.mtx --glmdir fit".split(), *ON_SURFACE]


def make_study(folder):
    """24 subjects on 2,562 vertices. The patients are thinner in a patch."""
    vertices, faces = load_surface(make_coarse_subject(folder, 4))
    random = np.random.default_rng(1)
    adjacency = adjacency_of(faces)
    is_patient = np.arange(24) % 2 == 0
    variables = {"age": random.uniform(20, 80, 24).round(1), "icv": random.normal(1.5e6, 1.5e5, 24).round()}
    patch = np.linalg.norm(vertices - vertices[0], axis=1) < 20
    noise = (smoothing_matrix(adjacency, 3) @ random.standard_normal((len(vertices), 24))).T
    data = (2.5 + noise - 0.6 * np.outer(is_patient, patch) + 1e-6 * variables["icv"][:, None]).astype(np.float32)
    save_frames(folder / "y.mgh", data)
    save_descriptor(folder / "study.fsgd", np.where(is_patient, "patients", "controls"), variables)
    (folder / "groups.mtx").write_text("1 -1 0 0\n")
    a, b, c = vertices[faces.T]
    areas = np.bincount(faces.ravel(), np.repeat(np.linalg.norm(np.cross(b - a, c - a), axis=1) / 6, 3))
    design = np.column_stack([is_patient, ~is_patient, *variables.values()])
    return Study(folder, data.astype(float), design, patch, areas, adjacency)
