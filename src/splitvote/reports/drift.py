"""How far each feature has moved, from histograms whose bins are fixed so that days add up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import BaseModel

from splitvote.schema import COLUMNS, FEATURES

#: Enough rows for a share to be right to a few tenths of a percent.
_SAMPLE = 100_000

#: Rates have two decimals, so these edges give 0 and 1 a bin each, and never fall on a value.
_RATE_EDGES = np.array([0.005, *np.arange(0.105, 1, 0.1), 0.995])
_COUNT_EDGES = np.array([1, 2, 4, 8, 16, 32, 64, 96])


class Profile(BaseModel):
    """The features of some rows: for each, its mean and the share of rows in each bin."""

    rows: int
    means: dict[str, float]
    shares: dict[str, list[float]]

    @classmethod
    def of(cls, records: pd.DataFrame) -> "Profile":
        # At random, since a stride could fall in step with a job that runs like clockwork.
        size = min(len(records), _SAMPLE)
        chosen = np.sort(np.random.default_rng(0).choice(len(records), size, replace=False))
        means, shares = {}, {}
        for name in FEATURES:
            values = records[name].to_numpy()[chosen]
            edges = _RATE_EDGES if COLUMNS[name].maximum == 1 else _COUNT_EDGES
            counts = np.bincount(np.digitize(values, edges), minlength=len(edges) + 1)
            means[name], shares[name] = values.mean(), (counts / size).tolist()
        return cls(rows=len(records), means=means, shares=shares)


@dataclass(frozen=True)
class Move:
    """A feature's mean before and now, and the share of rows that would have to change bins."""

    feature: str
    before: float
    now: float
    distance: float


def moves(now: Profile, before: Sequence[Profile]) -> list[Move]:
    """Each feature against the earlier rows together, the one that moved most first."""
    weights = [each.rows for each in before]
    found = []
    for name in FEATURES:
        mean = np.average([each.means[name] for each in before], weights=weights)
        shares = np.average([each.shares[name] for each in before], axis=0, weights=weights)
        distance = np.abs(shares - now.shares[name]).sum() / 2
        found.append(Move(name, float(mean), now.means[name], float(distance)))
    return sorted(found, key=lambda move: -move.distance)
