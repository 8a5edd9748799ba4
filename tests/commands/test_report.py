"""A subject's page, in Chromium."""

import base64
import io
import json
import re

import nibabel as nib
import numpy as np
import pytest
from conftest import volumes_of
from PIL import Image
from scipy import ndimage

ODD_NAME = "<img src=x onerror=alert(1)> & 'é\" #1"


def picture(element):
    source = element.get_dom_attribute("href") or element.get_dom_attribute("src")
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(source.partition(",")[2])))).astype(int)


def corners(path):
    """Of an SVG path of relative lines, in pixels of the slice's picture."""
    pieces = re.findall(r"M([^l]+)l([^M]+)", path.get_dom_attribute("d"))
    steps = [np.array(re.findall(r"[+-]?\d+", " ".join(piece)), int).reshape(-1, 2) for piece in pieces]
    return np.concatenate([np.cumsum(piece, axis=0) for piece in steps]) / 10 - 0.5


def cells(browser, first):
    return [cell.text for cell in browser.find_elements("xpath", f"//tr[td[1]='{first}']/td")]


def test_a_run_leaves_a_whole_page(browser, finished):
    browser.get((finished / "report.html").as_uri())
    headings = [heading.text for heading in browser.find_elements("tag name", "h2")]
    assert headings == ["Slices", "Thickness", "Regions", "Volumes and thickness", "Stage times", "Methods"]
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert browser.execute_script("return [...document.images].map(image => image.naturalWidth)") == [640] * 8
    assert browser.get_log("browser") == []
    table = volumes_of(finished)
    assert cells(browser, "Hippocampus")[1:] == [
        f"{table[f'{side}-Hippocampus'] / 1000:.2f}" for side in ("Left", "Right")
    ]
    assert float(cells(browser, "Sphere")[1]) > 0
    assert "gyrus 0." in browser.find_element("id", "methods").text


@pytest.mark.parametrize("plane", ["Coronal", "Axial", "Sagittal"])
def test_the_outlines_lie_on_the_edges_of_the_picture(browser, finished, plane):
    browser.get((finished / "report.html").as_uri())
    view = browser.find_elements("css selector", f"svg[aria-label^={plane}]")[2]
    scan = picture(view.find_element("class name", "scan"))[..., 0].astype(float)
    for name in ("white", "pial"):
        points = corners(view.find_element("class name", name))

        def spread(shift, points=points):
            return ndimage.map_coordinates(scan, (points + shift).T[::-1], order=1).std()

        assert spread((0, 0)) < min(map(spread, [(0.7, 0), (-0.7, 0), (0, 0.7), (0, -0.7)])), name


def test_left_is_shown_where_the_page_says(run, browser, colin):
    labels = nib.load(colin / "mri/aseg.mgz")
    left_only = np.where(np.asarray(labels.dataobj) == 49, 0, labels.dataobj)
    nib.MGHImage(left_only, labels.affine).to_filename(colin / "mri/aseg.mgz")
    for side, mm in (("lh", 4), ("rh", 1)):
        count = len(nib.freesurfer.read_morph_data(colin / f"surf/{side}.thickness"))
        nib.freesurfer.write_morph_data(colin / f"surf/{side}.thickness", np.full(count, mm))
    run("gyrus", "report", "colin")
    browser.get((colin / "report.html").as_uri())
    view = browser.find_elements("css selector", "svg[aria-label^=Coronal]")[3]
    thalamus = (picture(view.find_element("class name", "labels")) == (0, 118, 14)).all(axis=2)
    assert view.text.split()[0] == "R" and np.nonzero(thalamus)[1].mean() > thalamus.shape[1] / 2 + 5
    left, right = (
        picture(browser.find_element("css selector", f"[alt='{side}, lateral']"))[220, 320]
        for side in ("Left", "Right")
    )
    assert left[1] > 3 * left[2] and right[2] > 3 * right[1]


def test_the_switches_and_sorting_work(browser, finished):
    browser.get((finished / "report.html").as_uri())
    view = browser.find_element("css selector", ".slices svg:nth-child(4)")
    shots = {view.screenshot_as_png}
    for switch in ("outlines", "labels"):
        browser.find_element("id", switch).click()
        shots.add(view.screenshot_as_png)
    assert len(shots) == 3
    small = view.size["width"]
    view.click()
    assert view.size["width"] > 3 * small
    view.click()
    browser.find_element("xpath", "//th[.='Seconds']").click()
    seconds = [float(cell.text) for cell in browser.find_elements("xpath", "//table[.//th='Seconds']//td[2]")]
    assert seconds == sorted(seconds, reverse=True)


def test_failed_checks_and_odd_names_show_as_text(run, browser, colin):
    checks = json.loads((colin / "stats/qc.json").read_text())
    checks["checks"] = [{**check, "passed": True} for check in checks["checks"]]
    checks["checks"][1].update(passed=False, value=None, meaning="<b>Too odd</b>")
    (colin / "stats/qc.json").write_text(json.dumps(checks))
    odd = colin.rename(colin.with_name(ODD_NAME))
    run("gyrus", "report", ODD_NAME)
    browser.get((odd / "report.html").as_uri())
    assert browser.title == browser.find_element("tag name", "h1").text == ODD_NAME
    assert browser.find_element("id", "verdict").text.startswith("1 of ")
    assert cells(browser, checks["checks"][1]["name"])[-1] == "<b>Too odd</b>"


def test_a_failed_run_leaves_a_page_that_says_why(run, browser, tmp_path):
    nib.Nifti1Image(np.zeros((40, 40, 40), "u1"), np.diag([4, 4, 4, 1])).to_filename(tmp_path / "empty.nii")
    cause = run("recon-all", "-i", "empty.nii", "-s", "a", "-all", fails=True).stderr
    browser.get((tmp_path / "a/report.html").as_uri())
    assert cause.strip().removeprefix("recon-all: ") in browser.find_element("id", "failure").text
