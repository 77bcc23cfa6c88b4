"""`study`: running the papers' experiments, and printing them beside the published figures."""

import logging
from datetime import UTC, datetime
from pathlib import Path

from splitvote import published
from splitvote.cli.days import figure, grid_table, print_json, show_table, table
from splitvote.cli.terminal import log_to_file, progress, say
from splitvote.clock import today
from splitvote.detector import PAIR_SCALER
from splitvote.errors import InputError
from splitvote.home import Home
from splitvote.intake.screening import screen
from splitvote.readers import find_sources
from splitvote.reports.study import study_page
from splitvote.results import Cell, Study
from splitvote.schema import FEATURES
from splitvote.settings.scale import PAPERS_SCALE, Scale
from splitvote.study import WIDE_FEATURES, run_study

log = logging.getLogger(__name__)


def study(home: Home, path: Path, as_json: bool, wait: bool) -> None:
    settings = home.settings
    with progress(), home.lock(wait):
        log_to_file(home)
        sources = find_sources(path, settings.input)
        screened = (
            screen(sources[0], settings, today(datetime.now(UTC), settings))
            if len(sources) == 1
            else None
        )
        if screened is None:
            raise InputError(f"{path}: the study takes one file of labelled records.")
        log.info("Studying %s rows", f"{screened.rows.kept:,}")
        result = run_study(screened, settings)

        # Only now, when the terminal has been told to keep MLflow quiet.
        from splitvote.tracking.pages import drawing, log_page
        from splitvote.tracking.runs import log_study
        from splitvote.tracking.store import Store

        store = Store(home)
        result.run_id = log_study(store, result)
        with drawing("The study's page"):
            log_page(store, result.run_id, study_page(result, settings.scale))
    if as_json:
        print_json(result.model_dump(mode="json"))
    else:
        _show(result, settings.scale)


def _pair(accuracy_percent: float, seconds: float) -> str:
    return f"{accuracy_percent:.2f} / {seconds:,.2f}"


def _measured(cell: Cell) -> str:
    return _pair(100 * (cell.accuracy or 0), cell.seconds or 0)


def _show(result: Study, scale: Scale) -> None:
    say(f"This file: {result.train_rows:,} rows trained, {result.test_rows:,} tested", "bold")
    show_table(grid_table(result.grid, result.baseline, seconds=True))
    say("\nPublished: a day of about 57,300 rows", "bold")
    theirs = table("accuracy % / seconds", *published.GRID["fnn"])
    for classifier, cells in published.GRID.items():
        theirs.add_row(classifier, *(_pair(*cell) for cell in cells.values()))
    show_table(theirs)

    wide = len(result.wide_features)
    say(f"\n9 features against {len(WIDE_FEATURES)}, of which this file has {wide}", "bold")
    if wide > len(FEATURES):
        sets = table(
            "accuracy % / seconds", "9 here", f"{wide} here", "9 published", "17 published"
        )
        narrow = {cell.classifier: cell for cell in result.grid if cell.scaler == PAIR_SCALER}
        for cell in result.wide_grid:
            papers = (_pair(*each) for each in published.FEATURE_SETS[cell.classifier])
            sets.add_row(
                cell.classifier, _measured(narrow[cell.classifier]), _measured(cell), *papers
            )
        show_table(sets)

    say("\nConflicts in the last quarter of a day", "bold")
    days = table("", "tier", "conflicts", "percent", left=2)
    tier = scale.find(result.tier).name if result.tier else "too few rows"
    days.add_row("this file", tier, f"{result.conflicts:,}", figure(result.conflict_percent, ".2f"))
    for conflicts, rows in published.CONFLICTS:
        name = PAPERS_SCALE.tier_for(4 * conflicts, rows).name
        days.add_row("published", name, f"{conflicts:,}", f"{400 * conflicts / rows:.2f}")
    show_table(days)
    say(f"\n{published.why_they_differ(result.ceiling)}\nLogged to MLflow as run {result.run_id}.")
