"""Made-up studies for the benchmarks and tests of the group statistics. It needs only numpy and scipy."""

import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from timing import BIN

Array = NDArray[Any]
TEMPLATE = BIN.parent / "share/gyrus-home/subjects/fsaverage"
MGH_HEADER_BYTES = 284


def call(folder: Path, name: str, *words: object) -> str:
    """Runs a command in the folder, which is also its SUBJECTS_DIR."""
    environment = {**os.environ, "SUBJECTS_DIR": str(folder)}
    done = subprocess.run([BIN / name, *map(str, words)], cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return done.stdout


def save_frames(path: Path, frames: Array, voxel_mm: float = 1) -> None:
    """As MGH. The array's axes are frame, then vertex or z, y and x."""
    size = (frames.shape[:0:-1] + (1, 1))[:3]
    header = np.array([1, *size, len(frames), 3, 0], ">i4").tobytes() + b"\0\1"
    header += np.array([voxel_mm] * 3 + [-1, 0, 0, 0, 0, -1, 0, 1, 0, 0, 0, 0], ">f4").tobytes()
    with path.open("wb") as file:
        file.write(header.ljust(MGH_HEADER_BYTES, b"\0"))
        file.writelines(frame.astype(">f4").tobytes() for frame in frames)


def load_frames(path: Path) -> Array:
    """A row for each frame."""
    size = np.fromfile(path, ">i4", 5)[1:]
    return np.fromfile(path, ">f4", size.prod(), offset=MGH_HEADER_BYTES).reshape(size[3], -1).astype(np.float32)


def load_surface(path: Path) -> tuple[Array, Array]:
    body = path.read_bytes().split(b"\n\n", 1)[1]
    vertices, faces = np.frombuffer(body, ">i4", 2)
    return (
        np.frombuffer(body, ">f4", 3 * vertices, 8).reshape(-1, 3).astype(float),
        np.frombuffer(body, ">i4", 3 * faces, 8 + 12 * vertices).reshape(-1, 3).astype(int),
    )


def adjacency_of(faces: Array) -> Any:
    """Of a closed mesh, with each vertex as its own neighbour."""
    edges = sparse.coo_array((np.ones(faces.size), (faces.ravel(), faces[:, [1, 2, 0]].ravel())))
    return (edges + sparse.eye_array(edges.shape[0])).tocsr()


def smoothing_matrix(adjacency: Any, steps: int) -> Any:
    return sparse.linalg.matrix_power((sparse.diags_array(1 / adjacency.sum(axis=1)) @ adjacency).tocsr(), steps)


def make_coarse_subject(folder: Path, order: int) -> Path:
    """The subject `coarse`: the template's left white surface on the vertices of a smaller icosphere."""
    white = folder / "coarse/surf/lh.white"
    white.parent.mkdir(parents=True)
    source = ["--srcsubject", "fsaverage", "--hemi", "lh", "--mapmethod", "nnf", "--trgsubject", "ico"]
    for name in ("white", "sphere.reg"):
        target = ["--trgicoorder", order, "--tval-xyz", "--tval", white.with_name(f"lh.{name}")]
        call(folder, "mri_surf2surf", *source, "--sval-xyz", name, *target)
    transforms = folder / "coarse/mri/transforms"
    transforms.mkdir(parents=True)
    (transforms / "talairach.xfm").write_bytes((TEMPLATE / "mri/transforms/talairach.xfm").read_bytes())
    return white


def save_descriptor(path: Path, classes: Array, variables: dict[str, Array]) -> None:
    lines = ["GroupDescriptorFile 1", *(f"Class {name}" for name in dict.fromkeys(classes))]
    lines += [f"Variables {' '.join(variables)}"] if variables else []
    for row, name in enumerate(classes):
        lines.append(" ".join(["Input", f"s{row}", name, *(str(values[row]) for values in variables.values())]))
    path.write_text("\n".join(lines) + "\n")


def cluster_rows(summary: Path) -> list[dict[str, str]]:
    lines = summary.read_text().splitlines()
    names = [line for line in lines if line.startswith("#")][-1].split()[1:]
    return [dict(zip(names, line.split(), strict=False)) for line in lines if not line.startswith("#")]
