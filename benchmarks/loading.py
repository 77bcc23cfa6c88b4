"""Filling a scratch home's lake by the ingest flow's own steps, without starting Prefect."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from splitvote.home import Home
from splitvote.intake.listing import list_sources, records_and_labels
from splitvote.tasks.ingestion import screen_file, store_day, store_labels


@contextmanager
def scratch_home() -> Iterator[Home]:
    with tempfile.TemporaryDirectory(prefix="splitvote-benchmark-") as folder:
        home = Home.open(folder)
        with home.lock():
            yield home


def load(home: Home, *paths: Path) -> None:
    """Ingest files, each in place of what its day held."""
    sources, missing = list_sources(paths, home.settings)
    records, labels = records_and_labels(sources, home.settings)
    refusals = [each.message for each in missing]
    for source in records:
        file, parts = screen_file.fn(home, source, None)
        refusals += [file.message] if file and file.message else []
        for part in parts:
            refusals += store_day.fn(home, part.day, [part], part.kind == "zeek", False).values()
    for source in labels:
        store_labels.fn(home, source)
    if refusals:
        raise SystemExit(refusals[0])
