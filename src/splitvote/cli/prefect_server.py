"""The home's own Prefect server. Prefect reads its settings on import, so none is imported here."""

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from splitvote.cli.servers import Server, started
from splitvote.errors import Failure
from splitvote.home import Home

_FOR_ANY_SERVER = {
    "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
    # Prefect rounds this down to whole seconds, and at 0 it spins on a core.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
}

# For the length of one command nothing is scheduled or watched, and nobody looks at a UI.
_FOR_ONE_COMMAND = {
    "PREFECT__SERVER_EPHEMERAL": "1",
    "PREFECT__SERVER_FINAL": "1",
    "PREFECT_API_EVENTS_STREAM_OUT_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    "PREFECT_UI_ENABLED": "false",
}

_LOCK_SECONDS = 30


@contextmanager
def prefect_server(
    home: Home, host: str, port: int, *, lasting: bool
) -> Iterator[tuple[Server, Callable[[], None]]]:
    """Start the server, and point this process at it. The second value waits until it is ready."""
    home.prefect.mkdir(exist_ok=True)
    database, whole = home.prefect / "prefect.db", home.prefect / "database-is-whole"
    url = f"http://{local_name(host)}:{port}/api"
    os.environ.update(PREFECT_HOME=str(home.prefect), PREFECT_API_URL=url)
    variables = {
        **_FOR_ANY_SERVER,
        **({"PREFECT_UI_API_URL": "/api"} if lasting else _FOR_ONE_COMMAND),
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{database}",
    }
    app = ["--factory", "prefect.server.api.server:create_app", "--log-level", "warning"]
    command = ["uvicorn", *app, "--host", host, "--port", str(port)]

    with (home.prefect / "server.lock").open("w") as lock:
        # The server inherits the lock, so a killed run's server has gone before the next starts.
        _take(lock)
        if not whole.exists():  # A kill may have left the database half migrated.
            for file in home.prefect.glob("prefect.db*"):
                file.unlink()
        log = home.logs / "prefect.log"
        # By the end, all is in the database, and an orderly stop would only wait for timers.
        with started("Prefect's server", command, variables, log, [lock.fileno()], 0.1) as server:

            def wait_until_ready() -> None:
                server.wait_for(f"{url}/health")
                whole.touch()

            yield server, wait_until_ready


def local_name(host: str) -> str:
    """How this machine reaches a server that listens on `host`, as a URL spells it."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"[{host}]" if ":" in host else host


def _take(lock: IO[str]) -> None:
    deadline = time.monotonic() + _LOCK_SECONDS
    while True:
        try:
            return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                raise Failure("Another splitvote is running this home's Prefect server.") from None
            time.sleep(0.1)
