"""Start and stop the shared services on loopback, without Docker.

Run it with the Python in which splitvote and its extras are installed. `postgres`, `initdb`,
`pg_isready`, `weed` and `wget` must be on PATH.
"""

import argparse
import json
import os
import pwd
import secrets
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from splitvote.cli.servers import LOOPBACK, free_port
from splitvote.errors import Failure
from splitvote.extras import MODULES, require

#: In the order in which they start. Those of one stage need only the stages before it.
STAGES = (("postgres", "s3", "scheduler"), ("prefect", "mlflow", "worker-1", "worker-2"))
SERVICES = tuple(name for stage in STAGES for name in stage)
PROGRAMS = ("postgres", "initdb", "pg_isready", "weed", "wget")

#: Each port's distance from the first. SeaweedFS takes seven from WEED_PORT on.
_PORTS = {"MLFLOW": 0, "PREFECT": 1, "POSTGRES": 2, "S3": 3, "DASK": 4, "WEED": 5}
PORT_COUNT = 12

_FIRST_PORT = 15000
_START_SECONDS = 300
_STOP_SECONDS = 30
_SCRIPT = Path(__file__).with_name("service.sh")
_NOT_INHERITED = ("AWS_", "DASK_", "MLFLOW_", "PG", "PREFECT_", "SPLITVOTE_", "WEED_")


def new_secrets() -> dict[str, str]:
    """Fresh logins for every service."""
    return {
        "PGPASSWORD": secrets.token_hex(16),
        "AWS_ACCESS_KEY_ID": secrets.token_hex(10),
        "AWS_SECRET_ACCESS_KEY": secrets.token_hex(20),
        "PREFECT_API_AUTH_STRING": f"splitvote:{secrets.token_hex(16)}",
        "MLFLOW_TRACKING_USERNAME": "splitvote",
        "MLFLOW_TRACKING_PASSWORD": secrets.token_hex(16),
        "MLFLOW_FLASK_SERVER_SECRET_KEY": secrets.token_hex(32),
    }


class Stack:
    """The services whose data, logs and logins are in one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._file = self.folder / "stack.json"

    def create(self, first_port: int) -> None:
        """Choose the ports and logins, unless an earlier start has."""
        if self._file.exists():
            return
        if not all(free_port(LOOPBACK, first_port + step) for step in range(PORT_COUNT)):
            raise Failure(f"Not all {PORT_COUNT} ports from {first_port} are free. Pass --port.")
        self.folder.mkdir(parents=True, exist_ok=True)
        ports = {f"{name}_PORT": str(first_port + step) for name, step in _PORTS.items()}
        self._file.touch(0o600)
        self._file.write_text(json.dumps({**ports, **new_secrets()}, indent=1))

    @property
    def variables(self) -> dict[str, str]:
        if not self._file.exists():
            raise Failure(f"There is no stack in {self.folder}. Start one first.")
        return json.loads(self._file.read_text())

    def client_variables(self) -> dict[str, str]:
        """What points splitvote at this stack."""
        kept = self.variables
        at = {name: f"{LOOPBACK}:{kept[f'{name}_PORT']}" for name in _PORTS}
        logins = ("AWS_", "MLFLOW_TRACKING_", "PREFECT_API_")
        return {
            **{name: value for name, value in kept.items() if name.startswith(logins)},
            "MLFLOW_TRACKING_URI": f"http://{at['MLFLOW']}",
            "PREFECT_API_URL": f"http://{at['PREFECT']}/api",
            "SPLITVOTE_DASK_SCHEDULER": f"tcp://{at['DASK']}",
            "SPLITVOTE_LAKE_URL": f"s3://splitvote/lake?endpoint_override={at['S3']}&scheme=http",
        }

    def start(self, names: list[str]) -> None:
        """Start those that are not running, and return when all are ready."""
        for stage in STAGES:
            chosen = [name for name in stage if name in names]
            launched = {name: self._launch(name) for name in chosen if not self.process(name)}
            for name in chosen:
                self._wait_for(name, launched.get(name))

    def stop(self, names: list[str]) -> None:
        for stage in reversed(STAGES):
            running = {name: self.process(name) for name in stage if name in names}
            family: list[psutil.Process] = []
            for name, process in running.items():
                if process:
                    with suppress(psutil.NoSuchProcess):
                        family += [process, *process.children(recursive=True)]
                        # On SIGTERM, PostgreSQL would wait for its clients to leave.
                        process.send_signal(signal.SIGINT if name == "postgres" else signal.SIGTERM)
            deadline = time.monotonic() + _STOP_SECONDS
            while any(map(_is_alive, family)) and time.monotonic() < deadline:
                time.sleep(0.1)
            for process in filter(_is_alive, family):
                process.kill()

    def process(self, name: str) -> psutil.Process | None:
        """The service's process. Its folder tells it from one that got the same id later."""
        with suppress(FileNotFoundError, psutil.Error):
            process = psutil.Process(int((self.folder / f"{name}.pid").read_text()))
            if _is_alive(process) and Path(process.cwd()).is_relative_to(self.folder / name):
                return process
        return None

    def _launch(self, name: str) -> subprocess.Popen[bytes]:
        data, call = self.folder / name, self._call("run", name)
        data.mkdir(mode=0o700, exist_ok=True)
        if "user" in call:
            os.chown(data, call["user"], call["group"])
        with (self.folder / f"{name}.log").open("ab") as log:
            process = subprocess.Popen(**call, stdout=log, stderr=log, start_new_session=True)
        (self.folder / f"{name}.pid").write_text(str(process.pid))
        return process

    def _wait_for(self, name: str, launched: subprocess.Popen[bytes] | None) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while subprocess.run(**self._call("check", name)).returncode:
            if (launched and launched.poll() is not None) or time.monotonic() > deadline:
                raise Failure(f"{name} did not start. See {self.folder / name}.log.")
            time.sleep(0.5)

    def _call(self, action: str, name: str) -> dict[str, Any]:
        """The arguments with which `subprocess` runs an action of service.sh."""
        kept = {key: text for key, text in os.environ.items() if not key.startswith(_NOT_INHERITED)}
        call: dict[str, Any] = {
            # As text, since PostgreSQL's user may have no right to read the checkout.
            "args": ["sh", "-c", _SCRIPT.read_text(), _SCRIPT.name, action, name.partition("-")[0]],
            "stdin": subprocess.DEVNULL,
            "cwd": self.folder / name,
            "env": {
                **kept,
                **self.variables,
                "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
                "DATA": str(self.folder / name),
                "LISTEN": LOOPBACK,
                "no_proxy": LOOPBACK,
            },
        }
        if name == "postgres" and os.geteuid() == 0:  # It refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            call |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        return call


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _check_installation() -> None:
    for extra in MODULES:
        require(extra, "The stack")
    if missing := [program for program in PROGRAMS if not shutil.which(program)]:
        raise Failure(f"The stack needs these programs on PATH: {', '.join(missing)}.")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, purpose in {
        "start": "Start the services, and wait until they are ready.",
        "stop": "Stop the services. Their data stays.",
        "status": "Say which services are running.",
        "env": "Print the shell lines that point splitvote at the stack.",
    }.items():
        command = commands.add_parser(name, help=purpose)
        command.add_argument("folder", type=Path, help="Holds the data, logs and logins.")
        if name in ("start", "stop"):
            command.add_argument("--only", nargs="+", choices=SERVICES, default=list(SERVICES))
        if name == "start":
            about = f"The first of {PORT_COUNT} ports. Only the first start reads it."
            command.add_argument("--port", type=int, default=_FIRST_PORT, help=about)
    commands.add_parser("secrets", help="Print fresh logins, as Compose's .env file holds them.")
    return parser


def main() -> None:
    given = _parser().parse_args()
    if given.command == "secrets":
        print("\n".join(f"{name}={value}" for name, value in new_secrets().items()))
        return
    stack = Stack(given.folder)
    if given.command == "env":
        print("\n".join(f"export {key}='{text}'" for key, text in stack.client_variables().items()))
        return
    if given.command == "start":
        _check_installation()
        stack.create(given.port)
        stack.start(given.only)
    elif given.command == "stop":
        stack.stop(given.only)
    for name in SERVICES:
        process = stack.process(name)
        print(f"{name:<10} {f'running as process {process.pid}' if process else 'stopped'}")


if __name__ == "__main__":
    try:
        main()
    except Failure as error:
        sys.exit(f"Failed: {error}")
