import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("GYRUS_BIN", ROOT / "build/bin"))
TEMPLATES = Path("/usr/share/mricron/templates")
HEAD = TEMPLATES / "ch2.nii.gz"
HOME = BIN.parent / "share/gyrus-home"

# Before the clients are imported: nothing may phone home, and nipype reads FreeSurfer's version at once.
os.environ.update(NIPYPE_NO_ET="1", NO_ET="1", SE_AVOID_STATS="true", SE_OFFLINE="true", MPLBACKEND="agg")
os.environ["FREESURFER_HOME"] = str(HOME)


def volumes_of(subject):
    rows = [line.split() for line in (subject / "stats/aseg.stats").read_text().splitlines() if line[0] != "#"]
    return {row[4]: float(row[3]) for row in rows}


@pytest.fixture(scope="session")
def reconstruction(tmp_path_factory):
    """The one whole run of the tests. Only test_recon_all.py uses it as it is; the others get copies."""
    folder = tmp_path_factory.mktemp("subjects") / "colin's head"
    words = ["-i", HEAD, "-sd", folder.parent, "-s", folder.name, "-all", "-threads", "2"]
    subprocess.run([BIN / "recon-all", *words], check=True, stdout=subprocess.DEVNULL)
    shutil.copytree(folder, folder.with_name("untouched"))
    return folder


@pytest.fixture(scope="session")
def finished(request):
    """A finished subject made from HEAD, only to read. GYRUS_TEST_SUBJECT may name one, to save the run."""
    given = os.environ.get("GYRUS_TEST_SUBJECT")
    return Path(given) if given else request.getfixturevalue("reconstruction").with_name("untouched")


@pytest.fixture
def colin(finished, tmp_path, monkeypatch):
    """A copy of it in tmp_path, and the environment of a user who has gyrus in place of FreeSurfer."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SUBJECTS_DIR", str(tmp_path))
    monkeypatch.setenv("PATH", str(HOME / "bin"), prepend=os.pathsep)
    yield shutil.copytree(finished, tmp_path / "colin")
    shutil.rmtree(tmp_path / "colin", ignore_errors=True)


@pytest.fixture
def study(tmp_path):
    from studies import make_study

    return make_study(tmp_path)


@pytest.fixture(scope="session")
def browser():
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    for flag in ("headless", "no-sandbox", "window-size=1330,1000", "host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def run(tmp_path):
    """Runs a command in tmp_path, which is also SUBJECTS_DIR. With fails=True it must refuse in one line."""

    def run_command(name, *words, fails=False):
        environment = {**os.environ, "SUBJECTS_DIR": str(tmp_path)}
        command = [BIN / name, *map(str, words)]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == (1 if fails else 0), done.stdout + done.stderr
        if fails:
            assert len(done.stderr.splitlines()) == 1, done.stderr
        return done

    return run_command
