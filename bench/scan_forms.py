"""One real head in the forms that labs have. Each form is a function of the head, seeded by its own name."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import cast

import nibabel as nib
import numpy as np
import pydicom
from nibabel import orientations
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial.transform import Rotation

Array = NDArray[np.floating]


@dataclass
class Head:
    """Its axes are R, A, S. `brain` is a mask on the same grid."""

    values: Array
    affine: Array
    brain: NDArray[np.bool_]
    random: np.random.Generator = field(default_factory=np.random.default_rng)

    @property
    def white(self) -> float:
        return float(np.percentile(self.values[self.brain], 80))

    @property
    def centre(self) -> Array:
        return nib.affines.apply_affine(self.affine, ndimage.center_of_mass(self.brain))

    def millimetres(self) -> list[Array]:
        """From the middle of the brain along each axis, to broadcast."""
        steps, middle = nib.affines.voxel_sizes(self.affine), ndimage.center_of_mass(self.brain)
        return list(np.ix_(*((np.arange(n) - middle[k]) * steps[k] for k, n in enumerate(self.values.shape))))

    def air(self) -> NDArray[np.bool_]:
        tissue = ndimage.maximum_filter(ndimage.uniform_filter(self.values, 3) > 0.25 * self.white, 3)
        return ~(np.stack([ndimage.binary_fill_holes(s) for s in tissue.T]).T | ndimage.maximum_filter(self.brain, 9))


@dataclass
class Scan:
    path: Path
    # From the clean head's scanner space to this scan's.
    motion: Array = field(default_factory=lambda: np.eye(4))
    flags: tuple[str, ...] = ()
    same_resolution: bool = True


Form = Callable[[Head, Path], Scan]
FORMS: dict[str, Form] = {}


def form(function: Form) -> Form:
    FORMS[function.__name__] = function
    return function


def load_head(scan: Path, brain: Path) -> Head:
    image, mask = nib.as_closest_canonical(nib.load(scan)), cast(nib.Nifti1Image, nib.load(brain))
    to_mask = np.linalg.inv(mask.affine) @ image.affine
    inside = ndimage.affine_transform(np.asarray(mask.dataobj) > 0, to_mask, output_shape=image.shape, order=0)
    return Head(image.get_fdata(dtype="f4"), image.affine, inside)


def make(name: str, head: Head, folder: Path) -> Scan:
    (folder / name).mkdir(parents=True)
    return FORMS[name](replace(head, random=np.random.default_rng(zlib.crc32(name.encode()))), folder / name)


def saved(image: nib.Nifti1Pair, path: Path) -> Scan:
    image.to_filename(path)
    return Scan(path)


def nifti(values: NDArray, affine: Array, folder: Path, kind: str = "f4") -> Scan:
    return saved(nib.Nifti1Image(values.astype(kind), affine, dtype=kind), folder / "scan.nii")


def resampled(head: Head, steps: Array, turn: Array, folder: Path, blur: Array | float = 0) -> Scan:
    """Other voxels over the same head, which stays where it is."""
    old = nib.affines.voxel_sizes(head.affine)
    shape = np.ceil(old * head.values.shape / steps).astype(int)
    axes = turn @ head.affine[:3, :3] / old * steps
    middle = nib.affines.apply_affine(head.affine, (np.array(head.values.shape) - 1) / 2)
    affine = nib.affines.from_matvec(axes, middle - axes @ (shape - 1) / 2)
    source = ndimage.gaussian_filter(head.values, blur / old)
    return nifti(
        ndimage.affine_transform(source, np.linalg.inv(head.affine) @ affine, 0, shape).clip(0), affine, folder
    )


def turned(head: Head, degrees: float, axis: list[float], folder: Path) -> Scan:
    turn = Rotation.from_rotvec(degrees * np.array(axis) / np.linalg.norm(axis), degrees=True).as_matrix()
    motion = nib.affines.from_matvec(turn, head.centre - turn @ head.centre)
    return replace(nifti(head.values, motion @ head.affine, folder), motion=motion)


def reordered(letters: str) -> Form:
    def write(head: Head, folder: Path) -> Scan:
        order = orientations.ornt_transform(orientations.axcodes2ornt("RAS"), orientations.axcodes2ornt(letters))
        return saved(nib.Nifti1Image(head.values, head.affine).as_reoriented(order), folder / "scan.nii")

    return write


def stored_as(kind: str) -> Form:
    def write(head: Head, folder: Path) -> Scan:
        top = 1000 if kind[0] == "f" else min(np.iinfo(kind).max, 4e18)
        return nifti(np.round(head.values.astype("f8") * (top / head.values.max())), head.affine, folder, kind)

    return write


FORMS.update({f"axes_{letters}": reordered(letters) for letters in ("LAS", "PIR", "SPR")})
FORMS.update({f"type_{kind}": stored_as(kind) for kind in "u1 i1 u2 i2 u4 i4 u8 i8 f4 f8".split()})


@form
def oblique(head: Head, folder: Path) -> Scan:
    turn = Rotation.from_rotvec([12, 4, -5], degrees=True).as_matrix()
    padded = replace(
        head, values=np.pad(head.values, 8), affine=head.affine @ nib.affines.from_matvec(np.eye(3), [-8] * 3)
    )
    return resampled(padded, nib.affines.voxel_sizes(head.affine), turn, folder)


@form
def qform_only(head: Head, folder: Path) -> Scan:
    image = nib.Nifti1Image(head.values, None)
    image.set_qform(head.affine, 1)
    return saved(image, folder / "scan.nii")


@form
def sform_only(head: Head, folder: Path) -> Scan:
    image = nib.Nifti1Image(head.values, None)
    image.set_sform(head.affine, 1)
    return saved(image, folder / "scan.nii")


@form
def far_origin(head: Head, folder: Path) -> Scan:
    motion = nib.affines.from_matvec(np.eye(3), [400, -650, 1500])
    return replace(nifti(head.values, motion @ head.affine, folder), motion=motion)


@form
def turned_10(head: Head, folder: Path) -> Scan:
    return turned(head, 10, [2, 1, 2], folder)


@form
def nodded_30(head: Head, folder: Path) -> Scan:
    return turned(head, -30, [1, 0, 0], folder)


@form
def rolled_30(head: Head, folder: Path) -> Scan:
    return turned(head, 30, [0, 1, 0], folder)


@form
def long_neck(head: Head, folder: Path) -> Scan:
    added = round(360 / nib.affines.voxel_sizes(head.affine)[2]) - head.values.shape[2]
    neck = head.values[:, :, np.abs(np.arange(added)[::-1] % 24 - 12) + 2]
    affine = head.affine @ nib.affines.from_matvec(np.eye(3), [0, 0, -added])
    return nifti(np.concatenate([neck, head.values], 2), affine, folder)


@form
def fine_voxels(head: Head, folder: Path) -> Scan:
    return replace(resampled(head, np.full(3, 0.7), np.eye(3), folder), same_resolution=False)


@form
def fine_voxels_hires(head: Head, folder: Path) -> Scan:
    return replace(fine_voxels(head, folder), flags=("-hires",))


@form
def thick_slices(head: Head, folder: Path) -> Scan:
    scan = resampled(head, np.array([1, 1, 1.5]), np.eye(3), folder, blur=np.array([0, 0, 0.35]))
    return replace(scan, same_resolution=False)


@form
def slope(head: Head, folder: Path) -> Scan:
    step = head.values.max() / 60000
    image = nib.Nifti1Image(np.round(head.values / step - 30000).astype("i2"), head.affine)
    image.header.set_slope_inter(step, 30000 * step)
    return saved(image, folder / "scan.nii")


@form
def big_endian(head: Head, folder: Path) -> Scan:
    return saved(nib.Nifti1Image(head.values, head.affine, nib.Nifti1Header(endianness=">")), folder / "scan.nii")


@form
def unit_range(head: Head, folder: Path) -> Scan:
    return nifti(head.values / head.values.max(), head.affine, folder)


@form
def millions(head: Head, folder: Path) -> Scan:
    return nifti(head.values * (5e6 / head.white), head.affine, folder)


@form
def negative_offset(head: Head, folder: Path) -> Scan:
    return nifti(np.round(head.values * (300 / head.white)) - 200, head.affine, folder, "i2")


@form
def negative_noise(head: Head, folder: Path) -> Scan:
    values = head.values + head.air() * head.random.normal(0, 0.02 * head.white, head.values.shape)
    values.flat[head.random.integers(values.size, size=20)] = -50 * head.white
    return nifti(values, head.affine, folder)


@form
def nans(head: Head, folder: Path) -> Scan:
    gaps = head.air() | (head.random.random(head.values.shape) < 0.002)
    return nifti(np.where(gaps, np.nan, head.values), head.affine, folder)


@form
def bright_voxels(head: Head, folder: Path) -> Scan:
    values = head.values.copy()
    values.flat[head.random.integers(values.size, size=60)] = head.white * 10 ** head.random.uniform(1, 6, 60)
    return nifti(values, head.affine, folder)


@form
def fourth_dimension(head: Head, folder: Path) -> Scan:
    return nifti(head.values[..., None], head.affine, folder)


@form
def strong_bias(head: Head, folder: Path) -> Scan:
    """About a factor of two across the brain."""
    x, y, z = head.millimetres()
    field = 0.25 * x / 70 - 0.2 * y / 90 + 0.15 * z / 60 + 0.3 * np.exp(-(x**2 + y**2 + z**2) / (2 * 50**2))
    return nifti(head.values * np.exp(field), head.affine, folder)


@form
def mp2rage_air(head: Head, folder: Path) -> Scan:
    top = 1.45 * head.white
    values = np.where(head.air(), head.random.uniform(0, top, head.values.shape), head.values.clip(0, top))
    return nifti(np.round(values * (4095 / top)), head.affine, folder, "i2")


@form
def defaced(head: Head, folder: Path) -> Scan:
    _, y, z = head.millimetres()
    face = (y - z > 95) & ~ndimage.maximum_filter(head.brain, 9)
    return nifti(head.values * ~face, head.affine, folder)


@form
def stripped(head: Head, folder: Path) -> Scan:
    return nifti(head.values * head.brain, head.affine, folder)


@form
def stripped_noskullstrip(head: Head, folder: Path) -> Scan:
    return replace(stripped(head, folder), flags=("-noskullstrip",))


def write_dicom_series(values: NDArray, affine: Array, folder: Path, number: int, description: str) -> None:
    to_patient = np.diag([-1, -1, 1, 1]) @ affine
    steps = nib.affines.voxel_sizes(affine)
    pixels = np.round(values * (30000 / values.max())).clip(0).astype("<u2")

    def uid(*parts: object) -> str:
        return pydicom.uid.generate_uid(entropy_srcs=[str(part) for part in parts])

    for index in range(values.shape[2]):
        image = pydicom.Dataset()
        image.SOPClassUID, image.SOPInstanceUID = pydicom.uid.MRImageStorage, uid(number, "slice", index)
        image.StudyInstanceUID, image.SeriesInstanceUID = uid("study"), uid(number)
        image.Modality, image.ImageType, image.PatientPosition = "MR", ["ORIGINAL", "PRIMARY", "M"], "HFS"
        image.SeriesNumber, image.SeriesDescription, image.InstanceNumber = number, description, index + 1
        image.ImageOrientationPatient = list((to_patient[:3, :2] / steps[:2]).T.ravel().round(8))
        image.ImagePositionPatient = list(nib.affines.apply_affine(to_patient, [0, 0, index]).round(6))
        image.PixelSpacing, image.SliceThickness = [round(steps[1], 6), round(steps[0], 6)], round(steps[2], 6)
        image.set_pixel_data(
            np.ascontiguousarray(pixels[:, :, index].T), "MONOCHROME2", 16, generate_instance_uid=False
        )
        image.save_as(folder / f"IM{number}_{index:04}", enforce_file_format=True)


@form
def dicom_folder(head: Head, folder: Path) -> Scan:
    series = folder / 'Zoë\'s "T1" scan'
    series.mkdir()
    write_dicom_series(head.values, head.affine, series, 3, "mprage")
    return Scan(series)


@form
def dicom_file(head: Head, folder: Path) -> Scan:
    """Its folder holds another series too."""
    write_dicom_series(head.values[::8, ::8, ::8], head.affine @ np.diag([8, 8, 8, 1]), folder, 1, "scout")
    write_dicom_series(head.values, head.affine, folder, 3, "mprage")
    return Scan(folder / "IM3_0007")


@form
def hdr_img(head: Head, folder: Path) -> Scan:
    return saved(nib.Nifti1Pair(head.values, head.affine), folder / "scan.img")


@form
def odd_name(head: Head, folder: Path) -> Scan:
    scan = saved(nib.Nifti1Image(head.values, head.affine), folder / "scan.nii.gz")
    return Scan(scan.path.rename(folder / 'Zoë\'s "T1" scan.NII.GZ'))
