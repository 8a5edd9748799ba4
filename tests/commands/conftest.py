import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("GYRUS_BIN", ROOT / "build/bin"))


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
