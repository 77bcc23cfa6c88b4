"""Starting a server that cannot outlive this process, and waiting for it."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from splitvote.cli import tether
from splitvote.errors import Failure

LOOPBACK = "127.0.0.1"

_START_SECONDS = 180


@dataclass(frozen=True)
class Server:
    """A running child process, and where it logs."""

    name: str
    process: subprocess.Popen[bytes]
    log: Path

    def check(self) -> None:
        if self.process.poll() is not None:
            raise Failure(
                f"{self.name} stopped. See {self.log}, and check that the disk has space."
            )

    def wait_for(self, url: str) -> None:
        """Return once the URL answers."""
        deadline = time.monotonic() + _START_SECONDS
        with httpx.Client(trust_env=False) as client:
            while not answers(url, client):
                self.check()
                if time.monotonic() > deadline:
                    raise Failure(f"{self.name} did not start in time. See {self.log}.")
                time.sleep(0.05)


@contextmanager
def started(
    name: str,
    module: Sequence[str],
    variables: Mapping[str, str],
    log: Path,
    keep_open: Sequence[int] = (),
    patience: float = 5,
) -> Iterator[Server]:
    """Run `python -m MODULE...` during the block, and give it `patience` seconds to stop."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as output:
        process = subprocess.Popen(
            [sys.executable, "-I", tether.__file__, str(patience), sys.executable, "-m", *module],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.STDOUT,
            cwd=log.parent,
            env={**os.environ, **variables},
            pass_fds=keep_open,
            # Ctrl-C must reach this process alone, which still needs the server to close its runs.
            start_new_session=True,
        )
    with process:  # Leaving closes the pipe, and waits for the tether.
        yield Server(name, process, log)


def answers(url: str, client: httpx.Client) -> bool:
    try:
        return client.get(url).is_success
    except httpx.TransportError:
        return False


def free_port(host: str = LOOPBACK, port: int = 0) -> int | None:
    """`port` if it is free, or with 0 any free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as probe:
            return probe.getsockname()[1]
    except OSError:
        return None
