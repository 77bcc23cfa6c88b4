"""Telling a day that is only partly there, since missing rows make any day look calm."""

from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd

from splitvote.alerts.signals import LEAST_SCORED_ROWS
from splitvote.clock import is_weekend, like_days
from splitvote.lake import Lake
from splitvote.results import Outcome, Problem

_LOOK_BACK_DAYS = 14
_LEAST_DAYS = 2
#: A day under this share of the largest is no measure of others.
_STUB = 0.01
#: What a quiet day has: this quantile of the like days.
_QUIET = 0.2
#: A day is short below this share of a quiet day. The first weekend has only weekdays to go by.
_SHORT, _SHORT_FOR_A_FIRST_WEEKEND = 0.3, 0.1
#: An empty hour counts as missing where this many rows were due.
_DUE_IN_AN_HOUR = 20


def check_completeness(
    lake: Lake, outcomes: Mapping[date, Outcome], day: date, times: pd.Series, timezone: str
) -> list[Problem]:
    """Compare the day's rows, given by their start times, with whole days of its kind before it."""
    recent = [each for each in lake.records.days() if each < day][-_LOOK_BACK_DAYS:]
    rows = {each: note["rows"] for each in recent if (note := lake.records.note(each))}
    # A few long connections make stubs of days, and an outage must not set the standard either.
    stub = max(LEAST_SCORED_ROWS, _STUB * max(rows.values(), default=0))
    short_days = {each for each in recent if (known := outcomes.get(each)) and known.incomplete}
    earlier = [each for each in rows if rows[each] >= stub and each not in short_days]
    like, short = like_days(earlier, day), _SHORT
    if len(like) < _LEAST_DAYS:
        like, short = earlier, _SHORT_FOR_A_FIRST_WEEKEND if is_weekend(day) else _SHORT
    has_past = len(like) >= _LEAST_DAYS

    faults = []
    if has_past:
        quiet = np.quantile([rows[each] for each in like], _QUIET)
        if len(times) < short * quiet:
            faults.append(f"it has {len(times):,} rows, where even a quiet day has {quiet:,.0f}")

    counts = _by_hour(times, timezone)
    empty = (counts == 0) & np.isin(np.arange(24), _hours_of(day, timezone))
    if counts.any() and empty.any():
        past = [_by_hour(_times(lake, each), timezone) for each in like]
        due = np.quantile(past, _QUIET, axis=0) if has_past else np.median(counts[counts > 0])
        if len(hours := np.flatnonzero(empty & (due >= _DUE_IN_AN_HOUR))):
            faults.append(f"it has no rows for {_ranges(hours)}")
    if not faults:
        return []
    message = (
        f"The day is incomplete: {' and '.join(faults)}. Its tier speaks only for the rows that "
        "came. Check the sensor and the copy; late rows are scored when they arrive."
    )
    return [Problem(kind="incomplete", message=message)]


def _times(lake: Lake, day: date) -> pd.Series:
    return lake.records.read(day, ["start_time"])["start_time"].to_pandas()


def _by_hour(times: pd.Series, timezone: str) -> np.ndarray:
    return np.bincount(times.dropna().dt.tz_convert(timezone).dt.hour, minlength=24)


def _hours_of(day: date, timezone: str) -> np.ndarray:
    """The hours that the day has: one is skipped when the clocks go forward."""
    around = pd.date_range(pd.Timestamp(day, tz="UTC") - pd.Timedelta(days=1), periods=72, freq="h")
    local = around.tz_convert(timezone)
    return local.hour[local.date == day].to_numpy()


def _ranges(hours: np.ndarray) -> str:
    runs = np.split(hours, np.flatnonzero(np.diff(hours) > 1) + 1)
    return ", ".join(f"{run[0]:02}:00–{run[-1] + 1:02}:00" for run in runs)
