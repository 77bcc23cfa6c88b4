"""Small synthetic tables of records, and ways to load them without Prefect."""

from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd

from splitvote.intake.listing import list_sources
from splitvote.lake import Lake
from splitvote.schema import FEATURES
from splitvote.tasks.ingestion import store_sources

MONDAY = date(2024, 3, 4)

#: The pair alone, with one start: the quickest night there is.
QUICK = '[training]\ngrid = "detector"\nnetwork_starts = 2\n'


def day(number):
    return MONDAY + timedelta(days=number)


def records(rows=600, seed=0, attack_share=0.5):
    """A day in time order whose classes are easy to tell apart, though not perfectly."""
    rng = np.random.default_rng(seed)
    is_attack = rng.random(rows) < attack_share
    looks_bad = is_attack ^ (rng.random(rows) < 0.02)
    table = pd.DataFrame(
        {
            name: rng.poisson(2 + 6 * looks_bad)
            if name.endswith("count")
            else (0.5 * looks_bad + 0.5 * rng.random(rows)).round(1)
            for name in FEATURES
        }
    )
    seconds = np.sort(rng.integers(0, 86_400, rows))
    return table.assign(
        service=np.where(looks_bad, "ssh", "dns"),
        label=np.where(is_attack, -1, 1),
        source_ip=[f"203.0.113.{host}" for host in rng.integers(1, 40, rows)],
        destination_ip="192.0.2.1",
        destination_port=np.where(looks_bad, 22, 53),
        start_time=pd.to_datetime(seconds, unit="s").strftime("%H:%M:%S"),
    )


def inverted(table):
    return table.assign(label=-table["label"])


def write(folder, when, table=None, name=None):
    """Save a table, by default a day's own `records`, under the day's name."""
    table = records(seed=when.toordinal()) if table is None else table
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (name or f"{when:%Y%m%d}.csv")
    table.to_csv(path, index=False)
    return path


def configure(home, text):
    """The home, with these settings."""
    home.root.mkdir(parents=True, exist_ok=True)
    (home.root / "splitvote.toml").write_text(text)
    return type(home).open(home.root)


def load(home, *paths, replace=False, append=False):
    """Ingest files by the flow's own tasks, called as plain functions."""
    with home.lock():
        sources, missing = list_sources(paths, home.settings)
        handled = store_sources(
            home,
            sources,
            datetime.now(UTC).date(),
            replace=replace,
            append=append,
            with_prefect=False,
        )
    handled.files[:0] = missing
    return handled


def lake_of(home):
    return Lake(home.lake_url)


def files_in(folder):
    """Every file under a folder with its content, to show that nothing changed."""
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
