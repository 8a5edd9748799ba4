"""nbody, as a user runs it. tests/ports/nbody_test.cpp checks the forces."""

import csv

import numpy as np
import pytest
import rebound

HEADER = "m,x,y,z,vx,vy,vz"
PAIR = f"{HEADER}\n0.75,-0.375,0,0,0,-0.125,0\n0.25,1.125,0,0.5,0,0.375,0\n"
STEPS = ("--steps", 10, "--dt", 0.01)


def table(path):
    assert path.read_text().startswith(HEADER + "\n")
    return np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-12), ("single", 2e-5)])
def test_a_short_run_matches_rebound(run, tmp_path, precision, tolerance):
    run("nbody", "--plummer", 300, "--out", "a.csv")
    flags = ("--steps", 50, "--dt", 0.01, "--softening", 0.05, "--precision", precision)
    run("nbody", "--in", "a.csv", "--out", "b.csv", *flags)
    peer = rebound.Simulation()
    peer.integrator, peer.dt, peer.softening = "leapfrog", 0.01, 0.05
    for body in table(tmp_path / "a.csv"):
        peer.add(**dict(zip(HEADER.split(","), body, strict=True)))
    peer.steps(50)
    expected = [[body.m, *body.xyz, *body.vxyz] for body in peer.particles]
    assert np.abs(table(tmp_path / "b.csv") - expected).max() < tolerance


def test_the_drift_table_tells_the_true_energy(run, tmp_path):
    flags = ("--steps", 100, "--dt", 0.01, "--softening", 0.05)
    run("nbody", "--plummer", 200, *flags, "--out", "b.csv", "--drift", "drift.csv", "--picture", "b.png")
    bodies, history = table(tmp_path / "b.csv"), rows(tmp_path / "drift.csv")
    mass, gaps = bodies[:, 0], bodies[:, None, 1:4] - bodies[None, :, 1:4]
    potential = -np.triu(np.outer(mass, mass) / np.sqrt((gaps**2).sum(2) + 0.05**2), 1).sum()
    energy = mass @ (bodies[:, 4:] ** 2).sum(1) / 2 + potential
    start = float(history[0]["energy"])
    assert [int(row["step"]) for row in history] == list(range(0, 101, 10))
    assert float(history[-1]["energy"]) == pytest.approx(energy, rel=1e-12)
    assert float(history[-1]["energy_drift"]) == pytest.approx((energy - start) / -start, rel=1e-3)
    assert abs(float(history[-1]["energy_drift"])) < 1e-4
    assert float(history[-1]["momentum_drift"]) < 1e-14
    assert (tmp_path / "b.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("precision", ["single", "double"])
def test_a_restart_and_other_thread_counts_give_the_same_bytes(run, tmp_path, precision):
    flags = ("--plummer", 513, "--dt", 0.015625, "--softening", 0.03, "--precision", precision, "--every", 4)
    run("nbody", *flags, "--steps", 12, "--snapshots", "whole", "--out", "whole.csv", "--threads", 1)
    run("nbody", *flags, "--steps", 8, "--snapshots", "parts", "--pictures", "--threads", 3)
    run("nbody", "--restart", "parts/step-00000004.csv", "--steps", 8, "--out", "from4.csv")
    run("nbody", "--restart", "parts", "--steps", 4, "--every", 4, "--snapshots", "parts", "--out", "from8.csv")
    for name in ("from4.csv", "from8.csv", "parts/step-00000012.csv"):
        assert (tmp_path / name).read_text() == (tmp_path / "whole.csv").read_text()
    assert (tmp_path / "parts/drift.csv").read_text() == (tmp_path / "whole/drift.csv").read_text()
    assert len(list(tmp_path.glob("parts/*.png"))) == 3
    assert "another run" in run("nbody", *flags, "--steps", 4, "--snapshots", "parts", fails=True).stderr
    assert "--in starts a new run" in run("nbody", "--restart", "whole.csv", "--steps", 1, fails=True).stderr


def test_one_body_coasts(run, tmp_path):
    (tmp_path / "a.csv").write_text(f"{HEADER}\n2,1,2,3,1,0,-1\n")
    run("nbody", "--in", "a.csv", "--out", "b.csv", "--steps", 4, "--dt", 0.25)
    assert table(tmp_path / "b.csv").tolist() == [[2, 2, 2, 2, 1, 0, -1]]


def test_a_spreadsheets_table_gives_the_clean_result(run, tmp_path):
    (tmp_path / "a.csv").write_text(PAIR)
    saved = (
        "Two stars;;;;;;;\r\n\r\nName;X;Y;Z;VX;VY;VZ;M\r\nA;-0,375;0;0;0;-0,125;0;0,75\r\nB;1,125;0;0,5;0;0,375;0;0,25"
    )
    (tmp_path / "saved.csv").write_text(saved, encoding="utf-8-sig")
    run("nbody", "--in", "a.csv", "--out", "b.csv", *STEPS)
    run("nbody", "--in", "saved.csv", "--out", "c.csv", *STEPS)
    assert (tmp_path / "b.csv").read_text() == (tmp_path / "c.csv").read_text()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (PAIR.replace("1.125", "nan"), ["line 3, x", "NaN"]),
        (PAIR.replace("1.125", "inf"), ["line 3, x", "inf"]),
        (PAIR.replace("0.75", "heavy"), ["line 2, m", "heavy"]),
        (PAIR.replace("0.75", "#DIV/0!"), ["line 2, m", "#DIV/0!"]),
        (PAIR.replace("0.25", "-0.25"), ["line 3", "negative"]),
        (PAIR + "1,2,3\n", ["line 4", "missing"]),
        (PAIR.replace("vz", "w"), ["no column named vz"]),
        (PAIR + "1,-0.375,0,0,1,1,1\n", ["lines 2 and 4", "--softening"]),
        (HEADER + "\n", ["no rows"]),
    ],
)
def test_a_bad_table_is_refused_with_its_line(run, tmp_path, text, words):
    (tmp_path / "a.csv").write_text(text)
    message = run("nbody", "--in", "a.csv", "--out", "b.csv", *STEPS, fails=True).stderr
    assert all(word in message for word in ["a.csv", *words]), message
    assert not (tmp_path / "b.csv").exists()


def test_a_collision_and_bad_flags_are_refused(run, tmp_path):
    (tmp_path / "a.csv").write_text(f"{HEADER}\n1,-1,0,0,2,0,0\n1,1,0,0,-2,0,0\n")
    for flags, cause in [
        (("--steps", 1, "--dt", 1), "two bodies meet"),
        (("--steps", 1), "--dt"),
        (("--dt", 1), "--steps"),
        (("--steps", 1, "--dt", "nan"), "--dt"),
        ((*STEPS, "--softening", -1), "--softening"),
        ((*STEPS, "--out", "missing/b.csv"), "cannot write"),
    ]:
        assert cause in run("nbody", "--in", "a.csv", *flags, fails=True).stderr
