"""The commands for a first look: demo and ui."""

from pathlib import Path
from typing import Annotated

import typer

from splitvote.cli import options


def demo(
    home: Annotated[
        Path | None,
        typer.Option("--home", metavar="DIR", help="An empty folder. Default: a temporary one."),
    ] = None,
    json: options.Json = False,
    seed: options.Seed = None,
    fail_on: options.FailOn = None,
) -> None:
    """Run a week of synthetic days, one of them eventful, in a home of their own."""
    from splitvote.cli import demonstration

    demonstration.demo(home, seed, json, fail_on)


def ui(
    home: options.HomePath = None,
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, metavar="N", help="Default: 5000, if it is free."),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Open the MLflow UI on the latest results."""
    from splitvote.cli import browsing, session

    browsing.open_ui(session.open_home(home), port, browser)
