import shutil
import subprocess
from pathlib import Path

import pytest


def test_the_systemd_units_verify():
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd is not installed")
    units = sorted(Path(__file__).parents[1].glob("infra/systemd/*"))
    done = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert (len(units), done.returncode) == (3, 0), done.stderr
    assert "splitvote" not in done.stderr
