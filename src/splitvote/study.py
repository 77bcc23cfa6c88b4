"""The papers' experiments on one file, by paper B's protocol."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from sklearn.preprocessing import OneHotEncoder

from splitvote.alerts.signals import LEAST_SCORED_ROWS
from splitvote.cores import one_thread, workers
from splitvote.detector import PAIR_SCALER
from splitvote.errors import InputError
from splitvote.estimators import CLASSIFIERS, SCALERS
from splitvote.estimators.distinct import collapse, distinct_rows
from splitvote.features import derive_features
from splitvote.intake.screening import Screened
from splitvote.night.fitting import PAIR_CELLS, Distinct, fit_and_test
from splitvote.published import FEATURE_SETS
from splitvote.results import Study
from splitvote.schema import COLUMNS, FEATURES, KYOTO_COLUMNS, NORMAL
from splitvote.settings import Settings
from splitvote.split import LEAST_OF_A_CLASS, own_history_rows, training_rows

#: Paper A's 17 features. Three are other detectors' alarms, so they are for the study alone.
WIDE_FEATURES = (KYOTO_COLUMNS[0], *KYOTO_COLUMNS[2:17], KYOTO_COLUMNS[23])

#: A text column's rarer values share one column, or a file's alarms could make thousands.
_MOST_CATEGORIES = 16


def run_study(screened: Screened, settings: Settings) -> Study:
    """The grid, 9 features against 17, and the conflicts in the file's last quarter."""
    records = _in_order(screened)
    history = own_history_rows(len(records))
    labelled, scored = records[:history].dropna(subset="label"), records[history:]
    is_attack = (labelled["label"] != NORMAL).to_numpy(int)
    cut = training_rows(is_attack.astype(bool), len(is_attack))
    if cut is None:
        raise InputError(
            f"{screened.source.shown}: the study needs labels, with {LEAST_OF_A_CLASS} attacks and "
            f"{LEAST_OF_A_CLASS} normal rows in both its training and its test rows."
        )

    def sides(features: np.ndarray) -> tuple[Distinct, Distinct]:
        return collapse(features[:cut], is_attack[:cut]), collapse(features[cut:], is_attack[cut:])

    def grid(names: list[tuple[str, str]], rows: tuple[Distinct, Distinct]) -> dict:
        with one_thread(), ThreadPoolExecutor(workers(settings)) as pool:
            jobs = {
                name: pool.submit(fit_and_test, *name, *rows, settings.seed, settings.training)
                for name in reversed(names)  # The slow ones are last, and should start first.
            }
        return {name: jobs[name].result() for name in names}

    start = time.perf_counter()
    narrow = sides(labelled[list(FEATURES)].to_numpy())
    cells = grid([(scaler, classifier) for classifier in CLASSIFIERS for scaler in SCALERS], narrow)
    grid_seconds = time.perf_counter() - start

    present = [name for name in WIDE_FEATURES if name in labelled and labelled[name].notna().any()]
    wide_cells = {}
    if len(present) > len(FEATURES):
        wide = sides(_encode(labelled[present], cut))
        wide_cells = grid([(PAIR_SCALER, classifier) for classifier in FEATURE_SETS], wide)

    fnn, wknn = (cells[name][1].predict(scored[list(FEATURES)].to_numpy()) for name in PAIR_CELLS)
    conflicts = int((fnn != wknn).sum())
    has_tier = len(scored) >= LEAST_SCORED_ROWS
    return Study(
        file=screened.source.shown,
        rows=screened.rows,
        train_rows=cut,
        test_rows=len(labelled) - cut,
        grid_seconds=grid_seconds,
        baseline=cells[PAIR_CELLS[0]][0].confusion.baseline().figures(),
        grid=[cell for cell, _ in cells.values()],
        wide_features=present,
        wide_grid=[cell for cell, _ in wide_cells.values()],
        ceiling=_ceiling(narrow[1]),
        scored=len(scored),
        conflicts=conflicts,
        conflict_percent=100 * conflicts / len(scored),
        tier=settings.scale.tier_for(conflicts, len(scored)).id if has_tier else None,
    )


def _in_order(screened: Screened) -> pd.DataFrame:
    records = screened.kept
    if screened.kind == "zeek":
        records = records.drop_duplicates("row_id").sort_values(["start_time", "row_id"])
        return records.assign(**derive_features(records))
    return records.sort_values("start_time", kind="stable") if "start_time" in records else records


def _encode(records: pd.DataFrame, training: int) -> np.ndarray:
    """Numbers as they are, and text one-hot by the values that the first `training` rows have."""
    text = [name for name in records if COLUMNS[name].kind == "text"]
    columns = [records.drop(columns=text).fillna(0).to_numpy()]
    if text:
        encoder = OneHotEncoder(
            handle_unknown="infrequent_if_exist",
            max_categories=_MOST_CATEGORIES,
            sparse_output=False,
        )
        words = records[text].fillna("")
        columns.append(encoder.fit(words[:training]).transform(words))
    return np.hstack(columns)


def _ceiling(test: Distinct) -> float:
    """Equal rows get equal verdicts, so the best a model can do is their commoner label."""
    rows, _, weights = test
    vectors, inverse = distinct_rows(rows)
    commoner = np.zeros(len(vectors))
    np.maximum.at(commoner, inverse, weights)
    return float(commoner.sum() / weights.sum())
