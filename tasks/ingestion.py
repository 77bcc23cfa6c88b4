"""The tasks of ingestion."""

import logging
from collections.abc import Sequence
from datetime import date
from itertools import groupby
from typing import Any

from prefect import Task

from splitvote.clock import last_credible_day
from splitvote.errors import InputError
from splitvote.home import Home
from splitvote.intake.analyst_labels import add_labels
from splitvote.intake.ids_labels import add_eve, label_day
from splitvote.intake.listing import day_for, records_and_labels
from splitvote.intake.merging import merge_day
from splitvote.intake.parts import Part, stage
from splitvote.intake.screening import screen
from splitvote.lake import Lake
from splitvote.readers import Source, content_kind, read_eve, read_labels
from splitvote.results import FileOutcome, Handled, LabelOutcome
from splitvote.tasks.base import task

log = logging.getLogger(__name__)


@task()
def screen_file(
    home: Home, source: Source, day: date | None, today: date
) -> tuple[FileOutcome | None, list[Part]]:
    """Read and validate a file, and set its rows down by day. A refusal is a result."""
    try:
        screened = screen(source, home.settings, today)
        if screened is None:
            log.info("Passed over %s: it holds no connections", source.shown)
            return None, []
        parts = stage(screened, day, today, home.settings, home.scratch)
    except InputError as error:
        days = [each for each in [day or source.day] if each and each <= last_credible_day(today)]
        return FileOutcome(file=source.shown, status="rejected", message=str(error), days=days), []
    rows = screened.rows
    log.info("Read %s: %s kept, %s quarantined", source.shown, f"{rows.kept:,}", rows.quarantined)
    return FileOutcome(file=source.shown, rows=rows, days=[part.day for part in parts]), parts


@task(task_run_name="store {day}")
def store_day(
    home: Home, day: date, parts: list[Part], replace: bool, append: bool, named: bool
) -> dict[str, str]:
    """Publish a day in the lake. Returns the reason for each file that it refused."""
    lake = Lake(home.lake_url)
    refused = merge_day(lake, day, parts, replace=replace, append=append, named=named)
    label_day(lake, day, home.settings.suricata)
    for part in parts:
        part.discard()
    return refused


@task()
def store_labels(home: Home, source: Source) -> LabelOutcome:
    """Label stored rows from Suricata's log or from a table. A refusal is a result."""
    lake, settings = Lake(home.lake_url), home.settings
    try:
        if content_kind(source, settings.input) == "eve":
            eve = read_eve(source, settings.input, settings.timezone)
            return add_eve(lake, eve, source.shown, settings)
        return add_labels(lake, read_labels(source, settings.input), source.shown)
    except InputError as error:
        return LabelOutcome(file=source.shown, status="rejected", message=str(error))


def store_sources(
    home: Home,
    sources: Sequence[Source],
    today: date,
    day: date | None = None,
    *,
    replace: bool = False,
    append: bool = False,
    with_prefect: bool = True,
) -> Handled:
    """Screen every file of records, store their days in order, and then add the labels.

    Without Prefect the tasks run as plain functions, as tests and benchmarks want them.
    """

    def call(step: Task, *arguments: object) -> Any:
        return (step if with_prefect else step.fn)(home, *arguments)

    records, labels = records_and_labels(sources, home.settings)
    handled = Handled()
    parts: list[Part] = []
    for source in records:
        file, found = call(screen_file, source, day_for(source, day, len(records)), today)
        handled.files += [file] if file else []
        parts += found
    parts.sort(key=lambda part: part.day)
    for each, group in groupby(parts, key=lambda part: part.day):
        handled.reject(call(store_day, each, list(group), replace, append, each == day))
    handled.labels = [call(store_labels, source) for source in labels]
    return handled
