"""The shared services, as infra/stack.py runs them."""

import random
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest

from splitvote.cli.servers import LOOPBACK, free_port
from splitvote.extras import MODULES

INFRA = Path(__file__).parents[2] / "infra"


def stack_script(*arguments):
    command = [sys.executable, INFRA / "stack.py", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    return done.stdout


class Stack:
    def __init__(self, folder):
        self.folder = folder

    def start(self, *services):
        stack_script("start", self.folder, "--only", *services)

    def stop(self, *services):
        stack_script("stop", self.folder, "--only", *services)

    @property
    def variables(self):
        """What points splitvote at the stack."""
        return dict(re.findall(r"export (\w+)='(.*)'", stack_script("env", self.folder)))

    @property
    def processes(self):
        """The process id of each running service."""
        found = re.findall(r"(\S+) +running as process (\d+)", stack_script("status", self.folder))
        return {name: int(number) for name, number in found}


@contextmanager
def started_stack():
    """A new stack. The calling test is skipped where a part of it is not installed."""
    missing = [name for name in ("initdb", "weed", "wget") if not shutil.which(name)]
    missing += [f"the {extra} extra" for extra, name in MODULES.items() if not find_spec(name)]
    if missing:
        pytest.skip(f"the shared services need {', '.join(missing)}")
    # Not in pytest's folder, which PostgreSQL's user may not enter.
    with tempfile.TemporaryDirectory(prefix="splitvote-stack-") as name:
        folder = Path(name)
        folder.chmod(0o711)
        try:
            stack_script("start", folder, "--port", _free_ports(12))
            yield Stack(folder)
        finally:
            stack_script("stop", folder)


def _free_ports(count):
    """The first of a row of free ports, below those that the system hands out by itself."""
    while True:
        first = random.SystemRandom().randrange(10_000, 15_000 - count)
        if all(free_port(LOOPBACK, first + step) for step in range(count)):
            return first
