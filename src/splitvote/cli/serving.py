"""`serve`: the two servers and the schedules, for as long as it runs."""

import os
import signal
import threading
import time
from contextlib import ExitStack, suppress

import httpx
from filelock import FileLock, Timeout

from splitvote.cli.browsing import redraw_pages
from splitvote.cli.engine import check_prefect
from splitvote.cli.logins import check_exposure, prefect_login, use_prefect_login
from splitvote.cli.mlflow_server import mlflow_server
from splitvote.cli.prefect_server import prefect_server
from splitvote.cli.servers import Server, answers, free_port
from splitvote.cli.terminal import err, log_to_file, quieten_libraries, say
from splitvote.errors import Failure
from splitvote.home import Home
from splitvote.links import front_page, tracking_server
from splitvote.privacy import hide_secrets
from splitvote.settings import HOME_VARIABLE


def serve(home: Home) -> None:
    settings = home.settings.serve
    quieten_libraries()
    # The runs find the home here, so that Prefect's form asks for nothing but a day.
    os.environ[HOME_VARIABLE] = str(home.root)
    servers: list[Server] = []
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        with home.lock(wait=True):
            _be_the_only_one(home, stack)
            _check_before_starting(home)
            log_to_file(home)
            wait_until_ready = None
            if not os.environ.get("PREFECT_API_URL"):
                if login := prefect_login():
                    use_prefect_login(login)
                prefect = prefect_server(home, settings.host, settings.prefect_port, lasting=True)
                server, wait_until_ready = stack.enter_context(prefect)
                servers.append(server)
            if not tracking_server():
                mlflow = mlflow_server(home, settings.host, settings.mlflow_port)
                servers.append(stack.enter_context(mlflow)[0])
            redraw_pages(home)
            if wait_until_ready:
                wait_until_ready()
            home.remember("serve", {"prefect": hide_secrets(os.environ["PREFECT_API_URL"])})

        from splitvote.flows.deployments import run_schedules

        quieten_libraries()
        _stop_when_one_stops(servers)
        try:
            run_schedules(home, lambda: _announce(home))
        finally:
            for server in servers:
                server.check()
    say("Stopped.", "dim", err)


def _be_the_only_one(home: Home, stack: ExitStack) -> None:
    try:
        # Not at once: `status` takes this lock for an instant to see whether it is held.
        stack.enter_context(FileLock(home.serve_lock, timeout=1))
    except Timeout:
        raise Failure(f"`splitvote serve` is already running on {home.root}.") from None


def _check_before_starting(home: Home) -> None:
    from splitvote.lake import Lake

    settings = home.settings.serve
    check_exposure(settings.host)
    ports = {}
    if url := os.environ.get("PREFECT_API_URL"):
        check_prefect(url)
    else:
        ports["prefect_port"] = settings.prefect_port
    if url := tracking_server():
        with httpx.Client() as client:
            if not answers(f"{url.rstrip('/')}/health", client):
                raise Failure(
                    f"MLflow does not answer at {url}. Start it, or unset MLFLOW_TRACKING_URI."
                )
    else:
        ports["mlflow_port"] = settings.mlflow_port
    for name, port in ports.items():
        if free_port(settings.host, port) is None or list(ports.values()).count(port) > 1:
            raise Failure(f"Port {port} is in use. Free it, or change the serve.{name} setting.")
    if not os.access(home.inbox, os.R_OK | os.X_OK):
        raise Failure(f"{home.inbox} cannot be read. Check its owner and permissions.")
    Lake(home.lake_url).claim(home.id)


def _stop_when_one_stops(servers: list[Server]) -> None:
    """Half a service is worse than none: a service manager can restart only what has stopped."""

    def watch() -> None:
        while all(server.process.poll() is None for server in servers):
            time.sleep(1)
        if not any(server.process.stdin and server.process.stdin.closed for server in servers):
            os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


def _announce(home: Home) -> None:
    schedule = home.settings.schedule
    say(f"Results    {front_page(home)}")
    say(f"Prefect    {hide_secrets(os.environ['PREFECT_API_URL']).removesuffix('/api')}")
    say(f"Inbox      {home.inbox}")
    for name in ("ingest", "train", "detect"):
        say(f"{name.capitalize():<10} {getattr(schedule, name)} ({home.settings.timezone})")
    say("Serving. Press Ctrl-C to stop.", "dim", err)
