"""Which rows do what: train, test or be scored."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice

import numpy as np
import pandas as pd

from splitvote.lake import Lake
from splitvote.schema import NORMAL

#: Training and test rows each need this many of either class.
LEAST_OF_A_CLASS = 10

_TRAIN_TENTHS = 7
_OWN_HISTORY_SHARE = 0.75


@dataclass(frozen=True)
class Span:
    """The labelled rows of a day from position `start` up to `stop`, in time order."""

    day: date
    start: int
    stop: int
    #: The day's fingerprint, so that equal spans are equal rows.
    digest: str | None


@dataclass(frozen=True)
class Split:
    """The rows that every cell shares, and the longer stretch that the arbiter learns from."""

    train: tuple[Span, ...]
    test: tuple[Span, ...]
    arbiter: tuple[Span, ...]
    train_rows: int
    test_rows: int


@dataclass(frozen=True)
class History:
    """A day's labelled rows: their positions, and which are attacks."""

    day: date
    digest: str | None
    positions: np.ndarray
    is_attack: np.ndarray

    @classmethod
    def of(cls, lake: Lake, day: date) -> "History":
        labels = lake.labels(day)["label"].to_numpy()
        positions = np.flatnonzero(~np.isnan(labels))
        return cls(day, lake.digest(day), positions, labels[positions] != NORMAL)

    def before(self, position: int) -> "History":
        count = np.searchsorted(self.positions, position)
        return History(self.day, self.digest, self.positions[:count], self.is_attack[:count])


def own_history_rows(rows: int) -> int:
    """How many of a day's rows are history when there is no other. The rest are scored."""
    return int(_OWN_HISTORY_SHARE * rows)


def split_history(
    newest_first: Iterable[History], history_days: int, arbiter_days: int
) -> Split | None:
    """Test on the last 30% of the newest day and train on the rest of the history.

    The test rows, and then the history, reach further back until each side has enough of both
    classes. None if they never do.
    """
    older = (history for history in newest_first if len(history.positions))
    days = list(islice(older, history_days))
    while days:
        is_attack = np.concatenate([history.is_attack for history in reversed(days)])
        cut = training_rows(is_attack, len(days[0].positions))
        if cut is not None:
            break
        another = next(older, None)
        if another is None:
            return None
        days.append(another)
    else:
        return None

    train, test = _spans(days[::-1], cut)
    earlier = list(islice(older, max(0, arbiter_days - len(days))))[::-1]
    further, _ = _spans(earlier, sum(len(history.positions) for history in earlier))
    arbiter = (*further, *train)[-max(arbiter_days, len(days)) :]
    return Split(train, test, arbiter, cut, len(is_attack) - cut)


def training_rows(is_attack: np.ndarray, newest: int) -> int | None:
    """How many rows train, of a history whose last `newest` rows are one day's.

    None if no number leaves both sides enough of either class.
    """
    least_test_rows = newest - newest * _TRAIN_TENTHS // 10
    classes = np.flatnonzero(is_attack), np.flatnonzero(~is_attack)
    if min(map(len, classes)) < 2 * LEAST_OF_A_CLASS:
        return None
    cut = min(len(is_attack) - least_test_rows, *(rows[-LEAST_OF_A_CLASS] for rows in classes))
    return int(cut) if all(rows[LEAST_OF_A_CLASS - 1] < cut for rows in classes) else None


def _spans(oldest_first: list[History], cut: int) -> tuple[tuple[Span, ...], tuple[Span, ...]]:
    """The spans of the first `cut` labelled rows, and those of the rest."""
    sides: tuple[list[Span], list[Span]] = ([], [])
    for history in oldest_first:
        halves = np.split(history.positions, [max(cut, 0)])
        for side, rows in zip(sides, halves, strict=True):
            if len(rows):
                side.append(Span(history.day, int(rows[0]), int(rows[-1]) + 1, history.digest))
        cut -= len(history.positions)
    return tuple(sides[0]), tuple(sides[1])


def read_spans(
    lake: Lake, spans: Sequence[Span], columns: Sequence[str]
) -> Iterator[tuple[pd.DataFrame, np.ndarray]]:
    """Each span's records and which of them are attacks, a day at a time to bound the memory."""
    for span in spans:
        records = lake.read(span.day, columns).iloc[span.start : span.stop]
        records = records[records["label"].notna()]
        yield records[list(columns)], (records["label"] != NORMAL).to_numpy(np.int8)
