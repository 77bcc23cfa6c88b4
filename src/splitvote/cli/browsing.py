"""`ui`: the front page, on a server that is already there or on one of its own."""

import os
import sys
import time
import webbrowser
from contextlib import suppress
from datetime import UTC, datetime

from splitvote.cli.mlflow_server import mlflow_server
from splitvote.cli.servers import LOOPBACK, free_port
from splitvote.cli.terminal import err, quieten_libraries, say
from splitvote.errors import Failure, InputError
from splitvote.home import Home
from splitvote.links import front_page, tracking_server


def open_ui(home: Home, port: int | None, browser: bool) -> None:
    # A home with nothing but a study has runs to show, and no front page.
    if home.recall("front_page") is None and not home.mlflow_db.exists():
        raise InputError(
            f"{home.root} has no results yet. Try `splitvote demo`, or `splitvote run PATH`."
        )
    if tracking_server() or home.serving():
        _open(front_page(home), browser)
        return
    chosen = free_port(LOOPBACK, port or home.settings.serve.mlflow_port)
    if chosen is None and port:
        raise Failure(f"Port {port} is in use. Choose another with --port.")
    with (
        suppress(KeyboardInterrupt),
        mlflow_server(home, LOOPBACK, chosen or free_port() or 0) as (server, url),
    ):
        _open(front_page(home, url), browser)
        say("Press Ctrl-C to stop.", "dim", err)
        while True:
            server.check()
            time.sleep(1)


def redraw_pages(home: Home) -> None:
    """Bring the front page and the model cards up to date. The caller holds the home's lock."""
    quieten_libraries()  # MLflow looks at this when it is imported.
    from splitvote.tracking.front_page import refresh_pages
    from splitvote.tracking.store import Store

    refresh_pages(Store(home), datetime.now(UTC))


def _open(link: str, browser: bool) -> None:
    print(link, flush=True)
    # Without a screen, the browser that Python finds would take over the terminal.
    if browser and (sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)):
        webbrowser.open(link)
