"""Timing a command, with the peak memory of it and all of its children."""

import json
import os
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil


@dataclass(frozen=True)
class Measured:
    seconds: float
    gigabytes: float
    #: None if it was stopped at its time limit.
    output: str | None

    @property
    def lines(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in (self.output or "").splitlines()]

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def own_environment() -> dict[str, str]:
    """The environment without any server or setting that it names."""
    outside = ("SPLITVOTE_", "MLFLOW_", "PREFECT_")
    return {name: value for name, value in os.environ.items() if not name.startswith(outside)}


def measure(*arguments: object, limit: float = float("inf")) -> Measured:
    """Run Python with these arguments."""
    command, peak = [sys.executable, *map(str, arguments)], 0
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = psutil.Popen(command, stdout=output, stderr=errors, env=own_environment())
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                if time.perf_counter() - start > limit:
                    for each in family:
                        each.kill()
                    return Measured(limit, peak / 1e9, None)
                process.wait(0.25)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if process.wait():
            raise SystemExit(f"{' '.join(command)} failed:\n{errors.read()}")
        return Measured(seconds, peak / 1e9, output.read())


def splitvote(*arguments: object) -> Measured:
    return measure("-m", "splitvote", *arguments)


def report(what: str, figure: object) -> None:
    print(f"{what:<58} {figure}", flush=True)
