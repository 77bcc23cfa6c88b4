"""The commands that run a home: serve, status, prune and notify."""

from typing import Annotated

import typer

from splitvote.cli import options


def serve(home: options.HomePath = None) -> None:
    """Run the schedules, with the Prefect and MLflow UIs, until stopped."""
    from splitvote.cli import serving, session

    serving.serve(session.open_home(home))


def status(
    home: options.HomePath = None,
    json: options.Json = False,
    days: Annotated[int, typer.Option(min=1, max=3660, metavar="N", help="How many days.")] = 14,
) -> None:
    """Show recent days, gaps, the champion, undelivered alerts and the next run."""
    from splitvote.cli import overview
    from splitvote.home import Home

    overview.show_status(Home.open(home), days, json)


def prune(
    home: options.HomePath = None,
    json: options.Json = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list what would go.")] = False,
    wait: options.Wait = False,
) -> None:
    """Remove the models, runs and records that the retention settings no longer keep."""
    from splitvote.cli import pruning, session

    pruning.prune(session.open_home(home), dry_run, json, wait)


notify = typer.Typer(no_args_is_help=True, help="Try the notification routes, or send what waits.")


@notify.command("test")
def send_test(home: options.HomePath = None) -> None:
    """Send a test message by every route."""
    from splitvote.cli import notifying, session

    notifying.send_test(session.open_home(home))


@notify.command()
def retry(home: options.HomePath = None, wait: options.Wait = False) -> None:
    """Send the undelivered alerts now."""
    from splitvote.cli import notifying, session

    notifying.retry(session.open_home(home), wait)
