"""Fitting one cell of the grid, or the arbiter. These only compute, so any worker can run them."""

import threading
import time
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from splitvote.cores import one_thread
from splitvote.detector import INPUTS, PAIR, PAIR_SCALER
from splitvote.estimators import SCALERS, Arbiter, make_model
from splitvote.estimators.distinct import collapse
from splitvote.evaluation import confusion
from splitvote.lake import Lake
from splitvote.results import Cell
from splitvote.schema import FEATURES
from splitvote.settings import TrainingSettings
from splitvote.split import Span, Split, read_spans

#: Distinct rows, which of them are attacks, and how often each occurs.
Distinct = tuple[np.ndarray, np.ndarray, np.ndarray]

PAIR_CELLS = [(PAIR_SCALER, classifier) for classifier in PAIR]

# So that no core is left alone with a long cell at the end. The longest is zscore × svm.
_SLOWEST_FIRST = ("svm", "fnn", "wknn", "knn", "tree")

_loading = threading.Lock()


@dataclass(frozen=True)
class Job:
    """Where the rows are, and how to train on them."""

    lake_url: str
    split: Split
    seed: int
    training: TrainingSettings


@dataclass(frozen=True)
class Fitted:
    """A cell's figures, its model unless it failed, and when it ran."""

    cell: Cell
    model: Any
    started: float
    ended: float


def cells_of(training: TrainingSettings) -> list[tuple[str, str]]:
    """The scaler and classifier of each cell, in the order in which to start them."""
    if training.grid == "detector":
        return PAIR_CELLS
    return [(scaler, classifier) for classifier in _SLOWEST_FIRST for scaler in SCALERS[::-1]]


def grid_seconds(cells: list[Fitted]) -> float:
    """The wall time from the first cell's start to the last cell's end."""
    return max(cell.ended for cell in cells) - min(cell.started for cell in cells)


def fit_cell(job: Job, scaler: str, classifier: str) -> Fitted:
    """Fit a cell on the training rows and judge it on the test rows."""
    started = time.time()
    # The first cell in a process reads and collapses the rows, and the others wait for it.
    with _loading:
        train, test = _distinct_rows(job.lake_url, job.split)
    cell, model = fit_and_test(scaler, classifier, train, test, job.seed, job.training)
    return Fitted(cell, model, started, time.time())


def fit_and_test(
    scaler: str,
    classifier: str,
    train: Distinct,
    test: Distinct,
    seed: int,
    training: TrainingSettings,
) -> tuple[Cell, Any]:
    """A cell's figures and its fitted model."""
    starts = training.network_starts if classifier == "fnn" else None
    model = make_model(scaler, classifier, seed, **({"starts": starts} if starts else {}))
    with one_thread():
        start = time.perf_counter()
        model.fit(train[0], train[1], sample_weight=train[2])
        fitted = time.perf_counter()
        matrix = confusion(test[1], model.predict(test[0]), test[2])
        end = time.perf_counter()
    cell = Cell(
        scaler=scaler,
        classifier=classifier,
        seconds=end - start,
        fit_seconds=fitted - start,
        predict_seconds=end - fitted,
        confusion=matrix,
        **matrix.figures().model_dump(),
    )
    return cell, model


@lru_cache(maxsize=1)
def _distinct_rows(lake_url: str, split: Split) -> tuple[Distinct, Distinct]:
    lake = Lake(lake_url)
    return _collapsed(lake, split.train), _collapsed(lake, split.test)


def _collapsed(lake: Lake, spans: tuple[Span, ...]) -> Distinct:
    days = [collapse(rows.to_numpy(), y) for rows, y in read_spans(lake, spans, FEATURES)]
    return collapse(*(np.concatenate(arrays) for arrays in zip(*days, strict=True)))


def fit_arbiter(job: Job) -> Arbiter:
    """Fit the arbiter on its longer history, which ends where the pair's does."""
    chosen = job.training.model_dump(include={"false_alarm_budget"}, exclude_none=True)
    arbiter = Arbiter(random_state=job.seed, **chosen)
    lake, spans = Lake(job.lake_url), job.split.arbiter

    def take(positions: np.ndarray) -> pd.DataFrame:
        taken = []
        for records, _ in read_spans(lake, spans, INPUTS):
            taken.append(records.take(positions[(positions >= 0) & (positions < len(records))]))
            positions = positions - len(records)
        return pd.concat(taken, ignore_index=True)

    labels = np.concatenate([is_attack for _, is_attack in read_spans(lake, spans, ["line"])])
    with one_thread():
        return arbiter.fit_lazily(take, labels)


def gather(lake: Lake, spans: tuple[Span, ...]) -> tuple[pd.DataFrame, np.ndarray]:
    """The spans' records, with every column that the detector sees, and which are attacks."""
    records, is_attack = zip(*read_spans(lake, spans, INPUTS), strict=True)
    return pd.concat(records, ignore_index=True), np.concatenate(is_attack)
