"""Surges: counts far above what this network's own recent days would lead one to expect."""

from datetime import date

import numpy as np
import pandas as pd

from splitvote.settings.scale import Scale, Tier

BASELINE_DAYS = 28
LEAST_BASELINE_DAYS = 4

#: A host surges at this multiple of its usual count...
_HOST_RATIO = 3
#: ...and with at least this many rows over it, this share of the day, and this multiple of what
#: the most unusual host has on an ordinary day. The last one adapts to how noisy the network is.
_LEAST_ROWS = 12
_LEAST_SHARE = 0.0003
_OVER_THE_NOISE = 2.5

#: A total surges at this multiple of a high day's count and share, with this many rows over it.
_TOTAL_RATIO = 2.5
_LEAST_TOTAL_ROWS = 100
_LEAST_TOTAL_SHARE = 0.002

#: Each such factor over the bar is one tier higher.
_STEP = 10


def usual(history: pd.DataFrame, day: date) -> pd.Series:
    """What to expect of each row of `history`, whose columns are days. NaN marks a day left out.

    It is the median of like days, weekdays or weekends, unless the same day of the week is
    usually higher, as it is for a weekly job.
    """
    weekdays = np.array([each.weekday() for each in history.columns], int)
    like = history.loc[:, (weekdays >= 5) == (day.weekday() >= 5)].median(axis=1)
    same = history.loc[:, weekdays == day.weekday()].median(axis=1)
    return np.fmax(like.fillna(history.median(axis=1)), same).astype(float)


def host_bar(history: pd.DataFrame, scored: int) -> float:
    """How many rows over its usual make a host's surge, given the own hosts' past counts."""
    excess = history.sub(history.median(axis=1), axis=0)
    noise = excess.max().median() if len(history) else 0
    return float(np.nanmax([_LEAST_ROWS, _LEAST_SHARE * scored, _OVER_THE_NOISE * noise]))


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
    """A surge is at least the first tier at which somebody is told."""
    tiers = scale.root
    if strength < 1:
        return tiers[0]
    told = next((level for level, tier in enumerate(tiers) if level and tier.action != "record"), 1)
    return tiers[min(told + int(np.log(strength) / np.log(_STEP)), len(tiers) - 1)]
