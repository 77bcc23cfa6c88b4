"""The commands that look into stored days or a file: hosts, evidence, backtest and study."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from splitvote.cli import options

Csv = Annotated[bool, typer.Option("--csv", help="Print every column as CSV.")]


def hosts(
    home: options.HomePath = None,
    json: options.Json = False,
    csv: Csv = False,
    day: options.Day = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many hosts.")] = 20,
) -> None:
    """List the day's hosts to look at first, with their evidence."""
    from splitvote.cli import findings, session

    findings.show_hosts(session.open_home(home), day, limit, findings.form(json, csv))


def evidence(
    home: options.HomePath = None,
    json: options.Json = False,
    csv: Csv = False,
    day: options.Day = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How many rows. Default: 20 in a table.")
    ] = None,
) -> None:
    """List the day's conflicts and blind spots, worst first."""
    from splitvote.cli import findings, session

    findings.show_evidence(session.open_home(home), day, limit, findings.form(json, csv))


def backtest(
    home: options.HomePath = None,
    json: options.Json = False,
    seed: options.Seed = None,
    first: Annotated[date | None, options.day_option("--from", "The first day to report.")] = None,
    last: Annotated[date | None, options.day_option("--to", "The last day to report.")] = None,
    label_delay: Annotated[
        int, typer.Option(min=0, max=3650, metavar="DAYS", help="Let labels come this much later.")
    ] = 0,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a page of plots, as HTML.")
    ] = None,
) -> None:
    """Replay the stored days as a fresh home would run them, and change nothing."""
    from splitvote.cli import backtesting, session

    backtesting.backtest(session.open_home(home, seed), first, last, label_delay, json, report)


def study(
    path: Annotated[Path, typer.Argument(help="A labelled file.")],
    home: options.HomePath = None,
    json: options.Json = False,
    seed: options.Seed = None,
    wait: options.Wait = False,
) -> None:
    """Run the papers' experiments on one file, beside their published figures."""
    from splitvote.cli import session, studying

    studying.study(session.open_home(home, seed), path, json, wait)
