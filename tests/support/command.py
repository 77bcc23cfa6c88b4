"""Running the real `splitvote` command, cut off from any server that the environment names."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

OUTSIDE = ("SPLITVOTE_", "MLFLOW_", "PREFECT_", "AWS_")


def environment(**variables):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(OUTSIDE)}
    return {**kept, **variables}


def command_line(*arguments):
    return [sys.executable, "-m", "splitvote", *map(str, arguments)]


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def lines(self):
        """What `--json` printed."""
        return [json.loads(line) for line in self.out.splitlines()]


def splitvote(*arguments, expect=0, **variables):
    """Run the command to its end, and check its exit code unless `expect` is None."""
    done = subprocess.run(
        command_line(*arguments),
        env=environment(**variables),
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert expect in (None, done.returncode), done.stdout + done.stderr
    return Result(done.returncode, done.stdout, done.stderr)
