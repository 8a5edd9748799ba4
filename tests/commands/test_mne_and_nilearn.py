"""MNE and nilearn on one of our folders, with our programs as their FreeSurfer."""

import matplotlib.pyplot as plt
import mne
import numpy as np
import pytest
from conftest import HOME
from nibabel import freesurfer
from nilearn import plotting
from scipy.spatial import KDTree


def test_from_the_head_model_to_the_forward_solution(colin):
    mne.bem.make_watershed_bem("colin", gcaatlas=True)
    assert len(mne.make_bem_model("colin", ico=4)) == 3  # it refuses surfaces that do not nest
    bem = mne.make_bem_solution(mne.make_bem_model("colin", ico=3))
    sources = mne.setup_source_space("colin", spacing="oct4", add_dist=False)
    scalp = next(layer["rr"] for layer in bem["surfs"] if layer["id"] == mne.io.constants.FIFF.FIFFV_BEM_SURF_ID_HEAD)
    places = scalp[scalp[:, 2] > 0][::8]
    info = mne.create_info(len(places), 100, "eeg")
    info.set_montage(mne.channels.make_dig_montage(dict(zip(info.ch_names, places, strict=True)), coord_frame="head"))
    forward = mne.make_forward_solution(info, mne.transforms.Transform("head", "mri"), sources, bem, meg=False)
    assert forward["nsource"] == 2 * 258  # none lies outside the skull
    gain = forward["sol"]["data"] - forward["sol"]["data"].mean(axis=0)
    loudest = np.linalg.norm(gain.reshape(len(places), -1, 3), axis=2).argmax(axis=0)
    distances = np.linalg.norm(places[:, None] - forward["source_rr"], axis=2)
    assert np.median(distances[loudest, np.arange(len(loudest))] - distances.min(axis=0)) < 0.01


def test_the_dense_scalp(colin):
    mne.bem.make_scalp_surfaces("colin", force=False, no_decimate=True)
    scalp = mne.read_bem_surfaces(colin / "bem/colin-head-dense.fif")[0]
    pial = freesurfer.read_geometry(colin / "surf/lh.pial")[0]
    assert 8 < KDTree(1000 * scalp["rr"]).query(pial[pial[:, 2].argmax()])[0] < 25


def test_regions_morph_onto_those_of_fsaverage(colin):
    (colin.parent / "fsaverage").symlink_to(HOME / "subjects/fsaverage")
    ours, theirs = (
        {label.name: label for label in mne.read_labels_from_annot(name)} for name in ("colin", "fsaverage")
    )
    assert len([name for name in ours if not name.startswith(("unknown", "corpus"))]) == 68
    sources = mne.setup_source_space("colin", spacing="ico4", add_dist=False)
    vertices = [side["vertno"] for side in sources]
    inside = [np.isin(vertices[k], ours[f"precentral-{side}"].vertices) for k, side in enumerate(("lh", "rh"))]
    activity = mne.SourceEstimate(np.concatenate(inside)[:, None].astype(float), vertices, 0, 1, "colin")
    morphed = mne.compute_source_morph(sources, "colin", "fsaverage", spacing=4, smooth="nearest").apply(activity)
    for side, values in (("lh", morphed.lh_data), ("rh", morphed.rh_data)):
        found, wanted = values[:, 0] > 0.5, np.isin(np.arange(len(values)), theirs[f"precentral-{side}"].vertices)
        assert 2 * (found & wanted).sum() / (found.sum() + wanted.sum()) > 0.85


def test_the_colour_table_agrees_with_mnes():
    names, colours = mne.read_freesurfer_lut(HOME / "FreeSurferColorLUT.txt")
    known_names, known_colours = mne.read_freesurfer_lut()
    for name in ("ctx-rh-precentral", "wm-lh-cuneus", "Left-Hippocampus"):
        assert (names[name], list(colours[name][:3])) == (known_names[name], list(known_colours[name][:3]))


@pytest.mark.parametrize("form", ["freesurfer", "gifti"])
def test_nilearn_plots_thickness(run, colin, form):
    mesh, values = colin / "surf/lh.inflated", colin / "surf/lh.thickness"
    if form == "gifti":
        run("mris_convert", mesh, "mesh.surf.gii")
        run("mris_convert", "-c", values, mesh, "values.shape.gii")
        mesh, values = "mesh.surf.gii", "values.shape.gii"
    figure = plotting.plot_surf_stat_map(mesh, values, bg_map=colin / "surf/lh.sulc", cmap="Greens", colorbar=False)
    figure.canvas.draw()
    pixels = np.asarray(figure.canvas.buffer_rgba()).astype(int)
    plt.close(figure)
    assert (pixels[..., 1] > pixels[..., 0] + 20).mean() > 0.15
