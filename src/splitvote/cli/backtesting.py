"""`backtest`: replaying days, and printing what they add up to."""

import logging
import os
from collections import Counter
from datetime import date
from pathlib import Path

import typer

from splitvote.backtest import replay, summarise
from splitvote.cli.days import coloured, exit_code, figure, show, show_days, show_table, table
from splitvote.cli.session import NO_RECORDS, finish
from splitvote.cli.terminal import err, progress, say
from splitvote.errors import InputError
from splitvote.home import Home
from splitvote.lake import Lake
from splitvote.reports.backtest import backtest_page
from splitvote.reports.render import as_html
from splitvote.results import Backtest, Handled, Outcome
from splitvote.settings.scale import Scale

log = logging.getLogger(__name__)


def backtest(
    home: Home,
    first: date | None,
    last: date | None,
    label_delay: int,
    as_json: bool,
    report: Path | None,
) -> None:
    lake, scale = Lake(home.lake_url), home.settings.scale
    stored = lake.records.days()
    if not stored:
        finish(home, Outcome(day=None, status="no_data", message=NO_RECORDS), as_json)
    if not any((first or day) <= day <= (last or day) for day in stored):
        raise InputError(
            f"No stored day is in that range. They run from {stored[0]} to {stored[-1]}."
        )
    if report and (report.is_dir() or not os.access(report.parent, os.W_OK | os.X_OK)):
        # Now, and not after a replay that may take an hour.
        raise InputError(f"--report {report}: name a file in a folder that you can write to.")
    handled = Handled()
    with progress():
        for findings in replay(lake, home.settings, home.key, first, last, label_delay):
            handled.days.append(findings.outcome)
            log.debug("Replayed %s", findings.outcome.day, extra={"step": True})
    result = summarise(handled.days)
    if as_json:
        show(handled, scale, as_json)
    else:
        _show(result, scale)
    if report:
        report.write_text(as_html(backtest_page(result, scale)), "utf-8")
        say(f"The plots are in {report}", "dim", err)
    raise typer.Exit(exit_code(handled, scale))


def _show(result: Backtest, scale: Scale) -> None:
    show_days(result.days)
    alerts = Counter(day.alert.tier for day in result.days if day.alert)
    detections = [day.detection for day in result.days if day.detection]
    conflicts = Counter(each.tier for each in detections)
    blind_spots = Counter(each.blind_spot_tier for each in detections)
    tiers = table("days by tier", "action", "alerts", "by conflicts", "by blind spots", left=2)
    for tier in scale.root:
        counts = (str(counter[tier.id]) for counter in (alerts, conflicts, blind_spots))
        tiers.add_row(coloured(tier.name, tier.colour), tier.action, *counts)
    say("")
    show_table(tiers)
    if not result.pooled:
        say("\nNo scored row has a label, so there are no error figures.")
        return

    by_ids = any(each.measure == "agreement" for each in detections)
    error = "differs from Suricata %" if by_ids else "error %"
    pooled = table("all rows pooled", error, "false positives %", "recall %", "MCC")
    for name, figures in result.pooled.items():
        pooled.add_row(
            "always the commoner class" if name == "baseline" else name,
            figure(1 - (figures.accuracy or 0), ".2f", 100),
            figure(figures.false_positive_rate, ".2f", 100),
            figure(figures.recall, ".2f", 100),
            figure(figures.mcc, ".2f"),
        )
    say("")
    show_table(pooled)
    say("\nHow each signal follows the share of rows on which either of the pair errs:")
    for name, r in result.correlations.items():
        say(f"  {name.replace('_', ' '):<12} r = {figure(r, '.2f')}")
