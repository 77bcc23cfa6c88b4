"""Sorting a screened file's rows into days, and setting them down until each day is merged."""

import uuid
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import feather

from splitvote.clock import last_credible_day
from splitvote.errors import InputError
from splitvote.intake.screening import Screened, timestamps
from splitvote.lake.tables import QUARANTINE, RECORDS, conform
from splitvote.readers import day_from_name
from splitvote.settings import Settings

_SPILL_SHARE = 0.05


@dataclass(frozen=True)
class Part:
    """One file's rows for one day."""

    day: date
    name: str
    shown: str
    kind: str
    #: Whether these rows only spilled over from the day that the file is about.
    is_spill: bool
    validation: dict[str, Any]
    stem: Path

    def records(self) -> pa.Table:
        return feather.read_table(self.stem.with_suffix(".records"))

    def quarantine(self) -> pa.Table:
        return feather.read_table(self.stem.with_suffix(".quarantine"))

    def discard(self) -> None:
        for suffix in (".records", ".quarantine"):
            self.stem.with_suffix(suffix).unlink()


def stage(
    screened: Screened, day: date | None, today: date, settings: Settings, scratch: Path
) -> list[Part]:
    """Write a file's rows to `scratch`, by day.

    Rows with full timestamps go by those. Others belong to `day`, or to the day in the file's name.
    """
    source, kept, quarantined = screened.source, screened.kept, screened.quarantined
    days = _days_of(kept, settings.timezone)
    if np.isnat(days).all():
        main = np.datetime64(day or day_from_name(source.name, settings.input))
        if main > last_credible_day(today):
            raise InputError(
                f"{source.shown}: its day, {main}, is in the future. Correct its name, or --day."
            )
        kept = _on_day(kept, main, settings.timezone)
    else:
        known, counts = np.unique(days[~np.isnat(days)], return_counts=True)
        main = known[counts.argmax()]
    days[np.isnat(days)] = main
    failed_days = _days_of(quarantined, settings.timezone)
    failed_days[~np.isin(failed_days, np.unique(days))] = main

    records, quarantine = conform(kept, RECORDS), conform(quarantined, QUARANTINE)
    validation = {
        "suite": screened.validation.suite,
        "checks": [asdict(check) for check in screened.validation.checks],
    }
    parts = []
    for each in np.unique(days):
        stem = scratch / uuid.uuid4().hex
        is_own = days == each
        is_spill = bool(each != main and (is_own.mean() < _SPILL_SHARE or _spans_one_day(kept)))
        # Yesterday's and today's export.csv must not be taken for corrections of each other.
        name = f"{source.name} ({main})" if is_spill and screened.kind == "table" else source.name
        tables = {
            ".records": records if is_own.all() else records.filter(is_own),
            ".quarantine": quarantine.filter(failed_days == each),
        }
        for suffix, table in tables.items():
            place = table.column_names.index("source_file")
            named = table.set_column(place, "source_file", pa.repeat(name, len(table)))
            feather.write_feather(named, stem.with_suffix(suffix))
        parts.append(
            Part(each.item(), name, source.shown, screened.kind, is_spill, validation, stem)
        )
    return parts


def _spans_one_day(kept: pd.DataFrame) -> bool:
    """Whether the rows are a day's export that was cut at another hour than the home's midnight."""
    return kept["start_time"].max() - kept["start_time"].min() <= pd.Timedelta(hours=25)


def _days_of(rows: pd.DataFrame, timezone: str) -> np.ndarray:
    times = timestamps(rows)
    if times is None:
        return np.full(len(rows), "NaT", "datetime64[D]")
    return local_days(times, timezone)


def local_days(times: pd.Series, timezone: str) -> np.ndarray:
    """The day on which each instant falls."""
    return times.dt.tz_convert(timezone).dt.tz_localize(None).to_numpy().astype("datetime64[D]")


def _on_day(kept: pd.DataFrame, day: np.datetime64, timezone: str) -> pd.DataFrame:
    """Turn times of day into timestamps."""
    if "start_time" not in kept or kept["start_time"].dtype.kind != "m":
        return kept
    # In the hour that occurs twice in autumn, a time of day is taken for the first.
    times = (kept["start_time"] + pd.Timestamp(day)).dt.tz_localize(
        timezone, ambiguous=np.ones(len(kept), bool), nonexistent="shift_forward"
    )
    return kept.assign(start_time=times.dt.tz_convert("UTC"))
