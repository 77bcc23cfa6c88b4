"""The wheel holds the whole product, and works away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from datetime import date
from pathlib import Path

import pytest

from splitvote.extras import MODULES
from support.command import environment
from support.honeypot import write_honeypot_week

CHECKOUT = Path(__file__).parents[1]
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
SOURCES = ("src", "flows", "tasks", "expectations", "pyproject.toml", "README.md", "LICENSE")


def call(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built by way of the source archive, from a copy, since a build litters its folder."""
    if not shutil.which("uv"):
        pytest.skip("uv is not on PATH")
    folder = tmp_path_factory.mktemp("wheel")
    litter = shutil.ignore_patterns("__pycache__", "*.egg-info")
    for name in SOURCES:
        if (CHECKOUT / name).is_dir():
            shutil.copytree(CHECKOUT / name, folder / name, symlinks=True, ignore=litter)
        else:
            shutil.copy(CHECKOUT / name, folder)
    call("uv", "build", "--python", sys.executable, cwd=folder)
    return next(folder.glob("dist/*.whl"))


def test_the_wheel_holds_every_module_and_template(wheel):
    expected = {
        Path(folder, name).relative_to(CHECKOUT / "src").as_posix()
        for folder, _, names in os.walk(CHECKOUT / "src/splitvote", followlinks=True)
        for name in names
        if "__pycache__" not in folder
    }
    with zipfile.ZipFile(wheel) as archive:
        held = set(archive.namelist())
    about = {name for name in held if ".dist-info/" in name}

    assert "splitvote/flows/daily.py" in expected
    assert held - about == expected
    assert any(name.endswith("/LICENSE") for name in about)


def test_the_installed_wheel_runs_a_day(wheel, tmp_path):
    call("uv", "venv", "--python", sys.executable, "env", cwd=tmp_path)
    call("uv", "pip", "install", "--python", "env", "--no-deps", wheel, cwd=tmp_path)
    # The libraries are borrowed, to save minutes. The link to the checkout does not come along,
    # since Python reads no .pth files in a folder that a .pth file names.
    installed = next(tmp_path.glob("env/lib/*/site-packages"))
    (installed / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    day = write_honeypot_week(tmp_path / "days", date(2026, 3, 2), 0, rows=600)[0]
    command = tmp_path / "env/bin/splitvote"

    assert call(command, "--version", cwd=tmp_path) == f"splitvote {PROJECT['version']}\n"
    call(command, "run", day, "--home", "home", cwd=tmp_path)
    assert "<svg" in (tmp_path / "home/reports/2026-03-02.html").read_text()


def test_every_extra_has_its_message():
    assert set(PROJECT["optional-dependencies"]) == set(MODULES)
