"""Filling a scratch home's lake by the ingest flow's own steps, without starting Prefect."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from splitvote.home import Home
from splitvote.intake.listing import list_sources
from splitvote.tasks.ingestion import store_sources


@contextmanager
def scratch_home() -> Iterator[Home]:
    with tempfile.TemporaryDirectory(prefix="splitvote-benchmark-") as folder:
        home = Home.open(folder)
        with home.lock():
            yield home


def load(home: Home, *paths: Path) -> None:
    """Ingest files, each in place of what its day held."""
    sources, missing = list_sources(paths, home.settings)
    handled = store_sources(
        home, sources, datetime.now(UTC).date(), replace=True, with_prefect=False
    )
    if refused := [*missing, *handled.rejected]:
        raise SystemExit(refused[0].message)
