"""The TOMO library from Fortran, and longtrack as a user runs it."""

import subprocess

import numpy as np
import pytest
from conftest import BIN, ROOT

LIBRARIES = BIN.parent / "lib"
BOOSTER = (ROOT / "data/examples/ps_booster.txt").read_text()
HAS_TWINS = (LIBRARIES / "libgyrus_tomo_cuda.so").exists()
HAS_GPU = subprocess.run([BIN / "cudadetect"], capture_output=True, check=False).returncode == 0
PARTICLES = 10_000
# The numbers in the header of TOMO's INDIVShavingC325.dat.
TOMO_NUMBERS = (
    "150 0 1000 9.999999999999999E-10 5 170 70 0 0 3 334.0 -1.E6 1 1 1 20 4 0 1 1 2637.197 0.0 0 0.0 1 2.0 0.4008 "
    "0.15722 0.795 25.0 8.239 4.1 0.93827231D9 1 0 0.0 0.0 0.36"
)


def fortran_caller(folder, library):
    sources = [ROOT / "ports/tomo/gyrus_tomo.f90", *sorted(ROOT.glob("tests/ports/*.f90"))]
    linking = [f"-L{LIBRARIES}", f"-l{library}", f"-Wl,-rpath,{LIBRARIES}"]
    subprocess.run(["gfortran", "-O3", "-o", "caller", *sources, *linking], cwd=folder, check=True)
    return folder / "caller"


@pytest.fixture(scope="module", params=["gyrus_tomo", *["gyrus_tomo_cuda"] * HAS_GPU])
def caller(request, tmp_path_factory):
    return fortran_caller(tmp_path_factory.mktemp("fortran"), request.param)


@pytest.mark.parametrize("second_rf", [0, 600])
def test_the_library_matches_the_fortran_over_745_turns(run, tmp_path, caller, second_rf):
    run(caller, "compare", PARTICLES, second_rf)
    tracks = np.fromfile(tmp_path / "tracks.bin", "f4").reshape(2, 2, 5, PARTICLES)
    resident = np.fromfile(tmp_path / "resident.bin", "f4").reshape(2, -1)
    pixel = np.array([1, 1, 0.0138, 3698.2, 1])[:, None]  # of x, y, dphi, denergy; selfvolt stays in volts
    for (reference, ours), kept in zip(tracks, resident, strict=True):
        gaps = np.abs(ours - reference) / pixel
        assert np.median(gaps, axis=1).max() < 1e-3
        assert np.percentile(gaps, 99, axis=1).max() < 2e-2
        assert (reference[0] > 254).any() and np.abs(reference[4]).max() > 120
        assert np.array_equal(kept[: 2 * PARTICLES], ours[:2].ravel())
        assert np.array_equal(kept[2 * PARTICLES :], np.bincount(ours[0].astype(int))[:254])


def test_fortran_sees_a_bad_turn_or_size(run, caller):
    done = run(caller, "errors", 100, 0)
    *refused, accepted = [line.split(maxsplit=3) for line in done.stdout.splitlines()]
    assert [line[:3] for line in refused] == [["1", turn, "T"] for turn in ("-1", "746", "743", "3", "5", "5")]
    assert [line[3].split()[1] for line in refused] == ["turnnow"] * 2 + ["nrep"] * 3 + ["sizeofarrays"]
    assert done.stderr.splitlines() == [line[3] for line in refused]
    assert accepted == ["0", "10", "F"]


@pytest.mark.skipif(HAS_GPU or not HAS_TWINS, reason="needs the twins and no GPU")
def test_the_twins_without_a_gpu_say_so(run, tmp_path):
    done = run(fortran_caller(tmp_path, "gyrus_tomo_cuda"), "errors", 100, 0)
    assert done.stdout.splitlines()[-1].startswith("2 5 T gputrack_self: no usable GPU")
    (tmp_path / "m.txt").write_text(BOOSTER)
    assert "run longtrack instead" in run("longtrack_cuda", "m.txt", "--out", "out", fails=True).stderr
    assert "run nbody instead" in run("nbody_cuda", "--plummer", 9, "--out", "a.csv", fails=True).stderr
    assert not (tmp_path / "out").exists() and not (tmp_path / "a.csv").exists()


@pytest.fixture
def track(run, tmp_path):
    """Runs longtrack on a machine file's text, and returns the times, the profiles and what it printed."""

    def track_bunch(text, *flags, **settings):
        (tmp_path / "m.txt").write_text(text)
        overrides = [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]
        done = run("longtrack", "m.txt", "--out", "out", *flags, *overrides)
        table = np.loadtxt(tmp_path / "out/profiles.csv", delimiter=",", skiprows=1)
        return table[:, 1], table[:, 2:], done.stdout

    return track_bunch


def frequency_of(times, signal):
    rising = np.flatnonzero((signal[:-1] < 0) & (signal[1:] >= 0))
    zeros = times[rising] + np.diff(times)[rising] * signal[rising] / (signal[rising] - signal[rising + 1])
    return (len(zeros) - 1) / (zeros[-1] - zeros[0])


@pytest.mark.parametrize(("field", "harmonic"), [(0.15722, 1), (2.5, 8)])
def test_the_synchrotron_frequency_matches_theory(track, field, harmonic):
    mass, momentum = 938.27231e6, field * 8.239 * 299792458
    energy = np.hypot(mass, momentum)
    beta, slip = momentum / energy, (mass / energy) ** 2 - 4.1**-2
    revolution = beta * 299792458 / (2 * np.pi * 25)
    theory = revolution * np.sqrt(harmonic * abs(slip) * 2637.197 / (2 * np.pi * beta**2 * energy))
    radian = 1 / (2 * np.pi * harmonic * revolution)
    bunch = ("--particles", 2000, "--half-length", 0.005 * radian, "--time-offset", 0.02 * radian)
    turns = round(revolution / theory / 30)
    settings = {"b0": field, "bdot": 0, "h": harmonic, "dtbin": radian / 2000, "synchronous_bin": 127, "dturns": turns}
    times, profiles, printed = track(BOOSTER, *bunch, **settings)
    assert frequency_of(times, profiles @ (np.arange(254) - 126.5)) == pytest.approx(theory, rel=1e-3)
    assert float(printed.split(" Hz tracked")[0].split()[-1]) == pytest.approx(theory, rel=1e-3)


def test_a_bunch_matched_to_its_self_field_keeps_its_length(track):
    """A parabolic bunch's self-field is linear, so it takes a known share of the RF's focusing."""
    half, charges, impedance, beta, omega = 3e-8, 4e9, 50, 0.382421, 2 * np.pi * 729863
    ohms = 376.73 / 2 * (1 / beta - beta) - impedance
    share = ohms / omega * 1.5 * charges * 1.602177e-19 / half**3 / (2637.197 * omega)
    assert 0.2 < share < 0.4
    drift = 2 * np.pi * (1 - beta**2 - 4.1**-2) / (beta**2 * 1015.4588e6)
    bunch = ("--particles", 50_000, "--half-length", half)
    bunch += ("--half-height", half * omega * np.sqrt(2637.197 * (1 - share) / drift))
    settings = {"bdot": 0, "dtbin": 5e-10, "dturns": 2, "synchronous_bin": 127, "bunch_charges": charges}

    def change_of_length(**self_field):
        profiles = track(BOOSTER, *bunch, **settings, **self_field)[1]
        lengths = np.sqrt(profiles @ (np.arange(254) - 126.5) ** 2)
        return np.ptp(lengths) / lengths[0]

    assert change_of_length(coupling=1, impedance=impedance) < 0.015
    assert change_of_length() == pytest.approx(1 - np.sqrt(1 - share), abs=0.01)


def test_tomos_own_header_and_a_typed_list_give_the_same_run(track, tmp_path):
    _, clean, printed = track(BOOSTER, "--particles", 3000, "--threads", 1)
    assert "77.1865 MeV" in printed and "0.4008 rad" in printed and "dEbin 3698.2 eV, xorigin -82.202" in printed
    assert clean.shape == (150, 254) and (clean.sum(axis=1) == 3000).all()
    assert all(
        (tmp_path / "out" / name).read_bytes().startswith(b"\x89PNG") for name in ("profiles.png", "phase_space.png")
    )
    typed = "PS Booster, ring 3\r\n" + BOOSTER.upper().replace(" = ", ";").replace(".", ",").replace("8,239", "8,2390")
    typed = typed.replace("2637,197", "2637,1970")
    assert np.array_equal(track(typed, "--particles", 3000, "--threads", 3)[1], clean)
    header = "LHCINDIV\n325\n! Input data file =\npipe\n! Number of frames in input data =\n"
    header += "\n! Next =\n".join(TOMO_NUMBERS.split()) + "\n0.001" * 20_000
    assert np.abs(track(header, "--particles", 3000)[1] - clean).max() <= 1


def test_a_bunch_from_a_table_comes_back_as_one(track, tmp_path):
    (tmp_path / "bunch.csv").write_text("time,energy\n0,0\n1e-9,0\n")
    track(BOOSTER, "--bunch", "bunch.csv", "--keep-particles", bdot=0, profiles=2, dturns=334)  # half a period
    end = np.loadtxt(tmp_path / "out/particles.csv", delimiter=",", skiprows=1)
    assert end[:, 0] == pytest.approx([0, -1e-9], abs=2e-12)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("0.795", "nan", ["line 11, bdot", "NaN"]),
        ("0.795", "0.795 T/s", ["line 11", "no unit"]),
        ("dturns = 5", "dturns = 2.5", ["line 3", "whole number"]),
        ("938.27231e6", "938.27", ["line 15", "eV"]),
        ("radius = 25", "radios = 25", ["line 12", "radios"]),
        ("q = 1", "h = 2", ["line 16", "twice"]),
        ("b0 = 0.15722", "", ["lacks", "b0"]),
        ("2637.197", "500", ["raise vrf1"]),
        ("4.1", "1.0825", ["crosses transition"]),
        ("q = 1", "impedance = 50", ["bunch_charges"]),
    ],
)
def test_a_bad_machine_is_refused_with_its_cause(run, tmp_path, old, new, words):
    (tmp_path / "m.txt").write_text(BOOSTER.replace(old, new))
    message = run("longtrack", "m.txt", "--out", "out", fails=True).stderr
    assert all(word in message for word in ["m.txt", *words]), message
    assert not (tmp_path / "out").exists()
