"""Surges: counts far above what this network's own recent days would lead one to expect."""

import math
from datetime import date

import numpy as np
import pandas as pd

from splitvote.clock import like_days
from splitvote.settings.scale import Scale, Tier

BASELINE_DAYS = 28
LEAST_BASELINE_DAYS = 4

#: A host surges at this multiple of its usual count...
_HOST_RATIO = 3
#: ...and with at least this many rows over it, this share of the day, and this multiple of what
#: the most unusual host has on an ordinary day. The last one adapts to how noisy the network is.
#: The models err in bursts, so it takes more of their verdicts than of a habit.
LEAST_FLAGGED_ROWS, LEAST_HABIT_ROWS = 20, 10
_LEAST_SHARE = 0.0005
_OVER_THE_NOISE = 2.5

#: A total surges at this multiple of a high day's count and share, with this many rows over it.
_TOTAL_RATIO = 2.5
_LEAST_TOTAL_ROWS = 100
_LEAST_TOTAL_SHARE = 0.002

#: Each such factor over the bar is one tier higher.
TIER_STEP = 10


def usual(counts: pd.DataFrame, surged: pd.DataFrame, day: date) -> pd.Series:
    """What to expect on `day` of each host, given its past counts, with a column for each day.

    It is the median of like days, weekdays or weekends, without those on which the host surged.
    But what recurs on this day of the week, and on no other, is a weekly job and is expected.
    """
    calm = counts.mask(surged)
    is_same = np.array([each.weekday() == day.weekday() for each in counts.columns], bool)
    expected = calm[like_days(counts.columns, day)].median(axis=1).fillna(calm.median(axis=1))
    if is_same.any():
        weekly = counts.where(~surged.loc[:, ~is_same].any(axis=1), calm, axis=0).loc[:, is_same]
        expected = np.fmax(expected, _low_median(weekly.to_numpy()))
    return expected.astype(float)


def _low_median(values: np.ndarray) -> np.ndarray:
    """Each row's median, or the lower of the middle two. NaN sorts last, and is passed over."""
    middle = np.maximum(np.count_nonzero(~np.isnan(values), axis=1) - 1, 0) // 2
    return np.sort(values, axis=1)[np.arange(len(values)), middle]


def host_bar(history: pd.DataFrame, day: date, scored: int, least_rows: int) -> float:
    """How many rows over its usual make a host's surge, given the own hosts' past counts."""
    # A weekday's noise would hide a weekend's outbreak, but a day or two show no noise at all.
    if len(like := like_days(history.columns, day)) >= LEAST_BASELINE_DAYS:
        history = history[like]
    typical = history.median(axis=1)
    # A busy server's ups and downs are never a surge, so they are no reason to raise the bar.
    excess = history.sub(typical, axis=0).where(history.ge(_HOST_RATIO * typical, axis=0), 0)
    noise = excess.max().median() if len(history) else 0
    return float(np.nanmax([least_rows, _LEAST_SHARE * scored, _OVER_THE_NOISE * noise]))


def host_strength(counts: pd.Series, expected: pd.Series, bar: float) -> pd.Series:
    """Each host's excess as a multiple of the bar. From 1 up it is a surge."""
    return ((counts - expected) / bar).where(counts >= _HOST_RATIO * expected, 0)


def total_strength(count: int, scored: int, past: pd.DataFrame) -> float:
    """The same for a total, against past days' `count` and `scored`.

    Count and share must both be up: a busy day raises only the one, and a weekend only the other.
    """
    high = past["count"].quantile(0.9)
    expected = max(high, (past["count"] / past["scored"]).quantile(0.9) * scored)
    bar = max(_LEAST_TOTAL_ROWS, _LEAST_TOTAL_SHARE * scored, (_TOTAL_RATIO - 1) * expected)
    return float((count - expected) / bar)


def surge_tier(strength: float, scale: Scale) -> Tier:
    """A strength of 1 is the first tier at which somebody is told. Without a surge it is 0."""
    tiers = scale.root
    if not strength:
        return tiers[0]
    told = next((level for level, tier in enumerate(tiers) if level and tier.action != "record"), 1)
    level = told + math.floor(math.log(strength, TIER_STEP))
    return tiers[min(max(level, 1), len(tiers) - 1)]
