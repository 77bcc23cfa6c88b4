"""The steps that commands share: open the home, run flows in it, print, and exit."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
from types import ModuleType
from typing import NoReturn

import typer

from splitvote.cli.days import describe_labels, exit_code, print_json, show
from splitvote.cli.engine import engine
from splitvote.cli.terminal import err, progress, say
from splitvote.clock import today
from splitvote.errors import Failure
from splitvote.explain import explain
from splitvote.home import Home
from splitvote.results import Handled, Outcome
from splitvote.settings.scale import Tier

open_home = Home.open

NO_RECORDS = "This home has no records yet. Load some with `splitvote run PATH`."


@contextmanager
def working(home: Home, wait: bool, notify: bool | None) -> Iterator[ModuleType]:
    """Hold the home, yield the flows ready to run, and show their progress."""
    with progress(), home.lock(wait):
        try:
            with engine(home) as flows:
                yield flows
        except Exception as error:
            # The flows report their own failures. This is for those that kept them from starting.
            from splitvote.notify.announcer import Announcer

            if isinstance(explained := explain(error), Failure):
                Announcer(home, today(datetime.now(UTC), home.settings), notify).failure(explained)
            raise


def newest_day(home: Home, as_json: bool) -> date:
    """The newest stored day. Without one there is nothing to score, and the command ends."""
    from splitvote.lake import Lake

    days = Lake(home.lake_url).records.days()
    if not days:
        finish(home, Outcome(day=None, status="no_data", message=NO_RECORDS), as_json)
    return days[-1]


def stored_rows(home: Home, days: list[date]) -> list[Outcome]:
    from splitvote.lake import Lake

    lake = Lake(home.lake_url)
    return [Outcome(day=day, rows=lake.rows(day)) for day in days]


def finish(
    home: Home, result: Handled | Outcome, as_json: bool, fail_on: Tier | None = None
) -> NoReturn:
    """Print the result and exit with its code."""
    handled = result if isinstance(result, Handled) else Handled(days=[result])
    if handled == Handled():
        newest_day(home, as_json)
        say(f"Nothing to do: no day is due, and {home.inbox} has no new file.", console=err)
    show(handled, home.settings.scale, as_json)
    raise typer.Exit(exit_code(handled, home.settings.scale, fail_on))


def finish_labels(home: Home, handled: Handled, as_json: bool) -> NoReturn:
    """Print what each file of labels did, and exit."""
    for file in handled.labels:
        if as_json:
            print_json(file.model_dump(mode="json"))
        elif file.status == "ok":
            say(describe_labels(file))
    for rejected in handled.rejected:
        say(f"Refused: {rejected.message}", "red", err)
    if any(file.changed for file in handled.labels):
        say("The next `splitvote run` scores those days again and learns from them.", "dim", err)
    raise typer.Exit(exit_code(handled, home.settings.scale))
