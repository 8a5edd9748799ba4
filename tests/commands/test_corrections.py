"""Simulations, permutations and clusters, against enumeration, MNE and nilearn."""

import itertools
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import mne
import nibabel as nib
import numpy as np
import pytest
from conftest import BIN
from group_calibration import CASES, Bench
from group_study import cluster_rows, make_coarse_subject, save_frames
from nilearn.mass_univariate import permuted_ols
from scipy import ndimage, stats
from scipy.sparse.csgraph import connected_components
from studies import frames_of, map_of

CORRECT = "mri_glmfit-sim --glmdir fit".split()


def read_csd(path):
    """By FreeSurfer's rules: `#` stands alone before a key and a value, and the count comes after the anatomy."""
    lines = [line.split() for line in path.read_text().splitlines()]
    comments = [words for words in lines if words[0].startswith("#")]
    assert lines[0] == ["#", "ClusterSimulationData", "2"] and all(w[0] == "#" and len(w) > 2 for w in comments)
    header = {words[1]: " ".join(words[2:]) for words in comments}
    assert list(header).index("anattype") < list(header).index("nrepetitions")
    rows = np.array(lines[len(comments) :], float)
    assert rows.shape == (int(header["nrepetitions"]), 5) and list(rows[:, 0]) == list(range(len(rows)))
    assert header["nreps"] == ("-1" if header["anattype"].startswith("surface") else header["nrepetitions"])
    return header, rows


def cluster_sums(study, chosen, weights):
    labels = connected_components(study.adjacency[chosen][:, chosen])[1] if chosen.any() else [0]
    return np.bincount(labels, weights[chosen] if chosen.any() else [0])


def mne_clusters(values, threshold, adjacency):
    """MNE's clusters or TFCE scores of this very map."""
    return mne.stats.permutation_cluster_1samp_test(
        np.ones((2, len(values))), threshold, 1, stat_fun=lambda _: values, adjacency=adjacency, buffer_size=None
    )[:2]


@pytest.mark.parametrize("kind", ["mc-z", "mc-full", "perm"])
@pytest.mark.parametrize(("sign", "number"), [("abs", 0), ("pos", 1), ("neg", -1)])
def test_each_simulation_finds_the_patch_in_its_tail(run, study, kind, sign, number):
    run(*study.FIT)
    done = run(*CORRECT, "--sim", kind, 200, 3, "null", "--sim-sign", sign, "--cwp", 0.01)
    assert done.stderr.count("false-positive rate") == done.stderr.count("--perm") == (kind == "mc-z")
    header, rows = read_csd(study.folder / "fit/csd/null.j001-groups.csd")
    assert (header["simtype"], header["anattype"], float(header["threshsign"])) == (kind, "surface coarse lh", number)
    assert len(rows) == 200 and (rows[:, 3] * (number or 1) > 0).all()
    found = map_of(study.folder / "fit/groups/null.sig.ocn.mgh") > 0
    if sign == "pos":
        assert not found.any()
    else:
        assert found[study.patch].mean() > 0.8 and study.patch[found].mean() > 0.8
        means = np.loadtxt(study.folder / "fit/groups/null.y.ocn.dat", ndmin=2)[:, 0]
        first = map_of(study.folder / "fit/groups/null.sig.ocn.mgh") == 1
        np.testing.assert_allclose(means, study.data[:, first].mean(axis=1), rtol=1e-6)


def test_a_seed_fixes_the_draws_at_any_thread_count(run, study):
    def simulated(*flags):
        run(*study.FIT, "--fwhm", 15, "--sim", "mc-z", 70, 2, "null", *flags)
        return read_csd(study.folder / "null-groups.csd")[1].tolist()

    assert simulated("--seed", 1, "--threads", 1) == simulated("--seed", 1, "--threads", 3) != simulated("--seed", 2)


@pytest.mark.parametrize("measure", ["size", "mass"])
@pytest.mark.parametrize("shuffle", ["groups", "signs", "nuisance", "pairs"])
def test_p_is_that_of_the_enumeration(run, study, shuffle, measure):
    count = {"groups": 8, "signs": 7, "nuisance": 6, "pairs": 10}[shuffle]
    data, flags = study.data[:count], ["--cluster-mass"] * (measure == "mass")
    design = np.column_stack([study.design[:count, 0], np.ones(count)])
    if shuffle == "signs":
        data, design = data - study.data[8:15], np.ones((count, 1))
        shuffles = [np.diag(signs) for signs in itertools.product([1, -1], repeat=count)]
    elif shuffle == "groups":
        halves = itertools.combinations(range(8), 4)
        shuffles = [np.eye(8)[np.ravel([half, sorted({*range(8)} - {*half})], "F")] for half in halves]
    elif shuffle == "nuisance":
        design = np.column_stack([design, study.design[:count, 2]])
        shuffles = [np.eye(count)[list(order)] for order in itertools.permutations(range(count))]
    else:
        design = np.column_stack([design[:, 0], np.repeat(np.eye(5), 2, axis=0)])
        swaps = itertools.product([0, 1], repeat=5)
        shuffles = [np.eye(count)[np.arange(count) ^ np.repeat(swap, 2)] for swap in swaps]
        np.savetxt(study.folder / "blocks.txt", np.arange(count) // 2, "%d")
        flags += ["--perm-blocks", "blocks.txt"]
    save_frames(study.folder / "y.mgh", data)
    np.savetxt(study.folder / "X.txt", design)
    np.savetxt(study.folder / "c.mtx", np.eye(1, design.shape[1]))
    run("mri_glmfit", *"--y y.mgh --X X.txt --C c.mtx --glmdir fit --no-report".split(), *study.ON_SURFACE)
    run(*CORRECT, *"--perm 1000 2 neg --perm-exact --cwp 1 --base exact --no-report".split(), *flags)

    residuals = data - design[:, 1:] @ np.linalg.pinv(design[:, 1:]) @ data
    solver, dof = np.linalg.pinv(design), count - design.shape[1]

    def measures(values):
        beta = solver @ values
        t = beta[0] / np.sqrt(np.square(values - design @ beta).sum(axis=0) / dof * (solver[0] @ solver[0]))
        return cluster_sums(study, -t >= stats.t.isf(0.01, dof), study.areas * (-t if measure == "mass" else 1))

    largest = np.array([measures(matrix @ residuals).max() for matrix in shuffles])
    expected = sorted((largest >= value * (1 - 1e-9)).mean() for value in measures(residuals))
    found = [float(row["CWP"]) for row in cluster_rows(study.folder / "fit/c/exact.sig.cluster.summary")]
    assert len(found) >= 2 and found == pytest.approx(expected, abs=1e-5)
    simulated = read_csd(study.folder / "fit/csd/exact.j001-c.csd")[1][:, 2]
    np.testing.assert_allclose(np.sort(simulated), np.sort(largest), rtol=1e-2)


def test_pointwise_p_agrees_with_nilearn(run, study):
    run(*study.FIT)
    run(*CORRECT, *"--perm 2000 3 abs --freedman-lane".split())
    theirs = permuted_ols(study.design[:, :1], study.data, study.design[:, 2:], n_perm=2000, random_state=0)
    ours = 10 ** -np.abs(map_of(study.folder / "fit/groups/perm.th30.abs.sig.voxel.mgh"))
    assert ((ours > 0.05) & (ours < 0.95)).sum() > 5
    np.testing.assert_allclose(ours, 10 ** -theirs["logp_max_t"][0], atol=0.06)


@pytest.mark.parametrize("where", ["surface", "volume"])
def test_clusters_and_tfce_are_mnes(run, study, where):
    if where == "surface":
        values, adjacency = 4 * (study.data[0] - study.data[2]), study.adjacency.tocoo()
        command = "mri_surfcluster --subject coarse --hemi lh".split()
    else:
        values = 12 * ndimage.gaussian_filter(np.random.default_rng(0).standard_normal((9, 10, 11)), 1.2)
        adjacency, command = mne.stats.combine_adjacency(9, 10, 11), ["mri_volcluster"]
    save_frames(study.folder / "t.mgh", values[None])
    values = map_of(study.folder / "t.mgh")
    ours = set()
    for sign in ("pos", "neg"):
        run(*command, *"--in t.mgh --thmin 1.5 --no-adjust --ocn ocn.mgh --sign".split(), sign)
        numbers = map_of(study.folder / "ocn.mgh")
        ours |= {tuple(np.flatnonzero(numbers == number)) for number in range(1, int(numbers.max()) + 1)}
    assert len(ours) > 5 and ours == {tuple(np.sort(each[0])) for each in mne_clusters(values, 1.5, adjacency)[1]}
    run(*command, *"--in t.mgh --tfce-out tfce.mgh --tfce-by-count --tfce-step 0.2".split())
    theirs = mne_clusters(values, {"start": 0, "step": 0.2}, adjacency)[0]
    np.testing.assert_allclose(map_of(study.folder / "tfce.mgh"), theirs, rtol=1e-5)


def test_tfce_finds_the_patch(run, study):
    run(*study.FIT)
    run(*CORRECT, *"--perm 200 3 abs --freedman-lane --tfce".split())
    found = map_of(study.folder / "fit/groups/perm.tfce.abs.sig.tfce.mgh") <= np.log10(0.05)
    assert found[study.patch].mean() > 0.8 and study.patch[found].mean() > 0.8


def test_cache_uses_a_stored_table_or_simulates(run, study):
    run(*study.FIT)
    fwhm = float((study.folder / "fit/fwhm.dat").read_text())
    summary = study.folder / "fit/groups/cache.th30.neg.sig.cluster.summary"
    run(
        "mri_mcsim",
        *"--o tables/coarse/lh/cortex --base mc-z --surf coarse lh --no-label --nreps 50".split(),
        "--fwhm",
        round(fwhm),
        "--thresh",
        3,
    )
    run(*CORRECT, *"--cache 3 neg --cache-dir tables".split())
    assert [row["CWP"] for row in cluster_rows(summary)][0] == "0.02000"
    run(*CORRECT, *"--cache 3 neg".split())
    assert [row["CWP"] for row in cluster_rows(summary)][0] == "0.00010"
    assert float(read_csd(study.folder / "fit/csd/cache.th30.neg.j001-groups.csd")[0]["nullfwhm"]) == fwhm


def test_jobs_merge_and_other_runs_stay_apart(run, study):
    run(*study.FIT)
    for base in ("fit/csd/a.j001", "fit/csd/a.j002", "fit/csd/a2.j001"):
        run(*study.FIT, "--sim", "perm", 50, 3, base, "--freedman-lane")
    run(*CORRECT, "--no-sim", "a")
    assert len(read_csd(study.folder / "fit/csd/all.a-groups.csd")[1]) == 100
    jobs = "--csd fit/csd/a.j001-groups.csd --csd fit/csd/a.j002-groups.csd".split()
    run(
        "mri_surfcluster",
        *jobs,
        *"--in fit/groups/sig.mgh --cwpvalthresh 0.05 --no-fixmni --sum sum --cwsig p.mgh".split(),
    )
    assert cluster_rows(study.folder / "sum") == cluster_rows(study.folder / "fit/groups/a.sig.cluster.summary") != []
    assert frames_of(study.folder / "p.mgh")[0].min() == pytest.approx(-np.log10(101))
    assert "seed" in run("mri_surfcluster", *jobs, *jobs, "--in", "fit/groups/sig.mgh", fails=True).stderr


def test_a_second_fit_does_not_inherit_the_mask(run, study):
    save_frames(study.folder / "outside.mgh", ~study.patch[None])
    run(*study.FIT, "--mask", "outside.mgh")
    run(*study.FIT, "--no-prune")
    run(*CORRECT, *"--perm 100 3 abs".split())
    assert map_of(study.folder / "fit/groups/perm.th30.abs.sig.ocn.mgh")[study.patch].any()


def test_an_interrupted_run_shows_progress_and_keeps_its_repetitions(run, study):
    run(*study.FIT)
    words = [BIN / CORRECT[0], *CORRECT[1:], *"--sim mc-full 1000000 3 long --threads 1 --sd .".split()]
    with subprocess.Popen(
        words, cwd=study.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            progress = process.stdout.readline()
        finally:
            process.send_signal(signal.SIGTERM)
        error = process.communicate()[1]
    kept = read_csd(study.folder / "fit/csd/long.j001-groups.csd")[1]
    assert process.returncode == 143 and f"keeps {len(kept)} of 1000000" in error
    assert progress.endswith(" of 1000000\n") and 0 < int(progress.split()[-3]) <= len(kept)
    run(*CORRECT, *"--sim mc-full 16 3 long".split(), fails=True)
    run(*CORRECT, "--no-sim", "long")
    assert float(cluster_rows(study.folder / "fit/groups/long.sig.cluster.summary")[0]["CWP"]) < 0.05


def test_a_volumes_clusters_are_joined_as_its_simulations(run, tmp_path):
    data = ndimage.gaussian_filter(np.random.default_rng(5).standard_normal((14, 14, 14, 12)), (1, 1, 1, 0))
    data[3:7, 3:7, 3:7] += 0.5
    data[7, 7, 7] += 0.5
    nib.save(nib.MGHImage(data.astype(np.float32), np.diag([2.0, 2, 2, 1])), tmp_path / "y.mgh")
    run("mri_glmfit", *"--y y.mgh --osgm --glmdir fit --nii.gz".split())
    run(*CORRECT, *"--perm 300 4 pos".split())
    assert read_csd(tmp_path / "fit/csd/perm.th40.pos.j001-osgm.csd")[0]["anattype"] == "volume"
    numbers = nib.load(tmp_path / "fit/osgm/perm.th40.pos.sig.ocn.nii.gz").get_fdata()
    assert numbers[5, 5, 5] == numbers[7, 7, 7] == 1
    run("mri_volcluster", *"--in fit/osgm/sig.nii.gz --csd fit/csd/perm.th40.pos.j001-osgm.csd --sum sum".split())
    ours, again = (cluster_rows(tmp_path / name)[0] for name in ("fit/osgm/perm.th40.pos.sig.cluster.summary", "sum"))
    assert ours["CWP"] == again["CWP"] and float(ours["Size(mm^3)"]) == 8 * (numbers == 1).sum()


def test_the_page_stands_alone(run, study, browser):
    name = "<i>patients & controls"
    (study.folder / f"{name}.mtx").write_text("1 -1 0 0\n")
    run(*study.FIT, "--C", f"{name}.mtx")
    run(*CORRECT, *"--perm 100 3 abs".split())
    browser.get((study.folder / "fit/perm.th30.abs.html").as_uri())
    images = browser.execute_script("return [...document.images].map(i => [i.alt, i.src.slice(0, 5), i.naturalWidth])")
    assert {"The design matrix", "Left, lateral", "Left, medial"} <= {alt for alt, _, _ in images}
    assert all(source == "data:" and width > 0 for _, source, width in images)
    assert len(browser.find_elements("css selector", "svg[aria-label='The null distribution']")) == 2
    text = browser.find_element("tag name", "body").text
    size = float(cluster_rows(study.folder / "fit/groups/perm.th30.abs.sig.cluster.summary")[0]["Size(mm^2)"])
    assert name in text and not browser.find_elements("tag name", "i") and f"{int(size)}." in text


def test_false_positives_are_near_their_rate(tmp_path):
    """bench/group_calibration.py in small. A method that never or often finds a cluster falls outside."""
    bench, case = Bench(make_coarse_subject(tmp_path, 3), repetitions=39, steps=3), "surface, nuisance"
    with ThreadPoolExecutor(2) as pool:
        *rates, fdr = np.mean(list(pool.map(partial(bench.study, case, CASES[case]), range(160))), axis=0)
    assert all(0.005 < rate < 0.125 for rate in rates) and 0.02 < fdr < 0.05, (rates, fdr)
