"""Running flows from the command line, with a Prefect server that is there just long enough."""

import gc
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import ModuleType

import httpx

from splitvote.cli.logins import use_prefect_login
from splitvote.cli.prefect_server import prefect_server
from splitvote.cli.servers import LOOPBACK, answers, free_port
from splitvote.cli.terminal import log_to_file, quieten_libraries
from splitvote.errors import Failure
from splitvote.home import Home
from splitvote.privacy import hide_secrets


@contextmanager
def engine(home: Home) -> Iterator[ModuleType]:
    """Yield `splitvote.flows` to the holder of the home. No open run or server is left after."""
    with ExitStack() as stack:
        log_to_file(home)
        wait_until_ready = None
        if url := os.environ.get("PREFECT_API_URL"):
            check_prefect(url)
        elif url := served_prefect(home):
            check_prefect(url)
            os.environ.update(PREFECT_HOME=str(home.prefect), PREFECT_API_URL=url)
        else:
            os.environ["PREFECT_LOGGING_TO_API_ENABLED"] = "false"  # The home's log has it all.
            # Other users of this machine can reach loopback too.
            use_prefect_login(f"splitvote:{secrets.token_hex()}")
            server = prefect_server(home, LOOPBACK, free_port() or 0, lasting=False)
            _, wait_until_ready = stack.enter_context(server)

        # The imports take seconds, and so does the server's start. This way they overlap.
        gc.disable()
        import prefect

        from splitvote import flows
        from splitvote.flows.open_runs import close_open_runs
        from splitvote.tracking.database import prepare_database

        quieten_libraries()
        # A cell's thread gives up the interpreter at each array operation. With Python's default
        # of 5 ms, it would wait that long for Prefect's threads to give it back.
        sys.setswitchinterval(0.0002)
        # The libraries hold a million objects that live for good. Spare the collector from them.
        gc.freeze()
        gc.enable()
        if wait_until_ready:
            if not os.environ.get("MLFLOW_TRACKING_URI"):
                prepare_database(home)  # A new home's two databases are then made side by side.
            wait_until_ready()
        tag = f"splitvote-command-{home.id}"
        close_open_runs(tag)
        try:
            with prefect.tags(tag):
                yield flows
        finally:
            with suppress(httpx.HTTPError):  # If Prefect is what failed, the next run does it.
                close_open_runs(tag, after_work=True)


def served_prefect(home: Home) -> str | None:
    """The Prefect API of the `serve` that is running on this home, if one is."""
    served = home.serving()
    return served["prefect"] if served else None


def check_prefect(url: str) -> None:
    """Make sure that the server answers and lets us in."""
    login = os.environ.get("PREFECT_API_AUTH_STRING", "").partition(":")
    with httpx.Client(auth=(login[0], login[2]) if login[0] else None) as client:
        if os.environ.get("PREFECT_API_KEY"):
            return  # Prefect Cloud has its own login, and says so itself.
        if not answers(f"{url.rstrip('/')}/health", client):
            raise Failure(
                f"Prefect does not answer at {hide_secrets(url)}. Start it, or unset "
                "PREFECT_API_URL to use the home's own."
            )
        if not answers(f"{url.rstrip('/')}/admin/version", client):
            raise Failure(
                "Prefect refused the login. Set PREFECT_API_AUTH_STRING to user:password."
            )
