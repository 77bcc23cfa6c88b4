"""The detector: the pair and the arbiter, which only ever change together."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from splitvote.cores import one_thread
from splitvote.estimators import Arbiter
from splitvote.results import MODELS
from splitvote.schema import CONTEXT_COLUMNS, FEATURES

PAIR_SCALER = "tanh"
PAIR = ("fnn", "wknn")

#: Every column that the detector looks at.
INPUTS = (*FEATURES, *CONTEXT_COLUMNS)


@dataclass(frozen=True)
class Detector:
    """Two unlike classifiers, each a fitted pipeline, and a third model that weighs in."""

    fnn: Any
    wknn: Any
    arbiter: Arbiter

    def predict(self, records: pd.DataFrame, threads: int = 1) -> pd.DataFrame:
        """Each model's verdict (1 is an attack) and score, and the conflicts and blind spots."""
        features = _features(records)
        inputs = {"fnn": features, "wknn": features, "arbiter": records}

        def score(name: str) -> np.ndarray:
            if records.empty:
                return np.empty(0)
            with one_thread():
                return getattr(self, name).predict_proba(inputs[name])[:, 1]

        with one_thread(), ThreadPoolExecutor(threads) as pool:
            scores = dict(zip(MODELS, pool.map(score, MODELS), strict=True))
        fnn, wknn = scores["fnn"] >= 0.5, scores["wknn"] >= 0.5
        arbiter = scores["arbiter"] >= self.arbiter.threshold_
        verdicts = {
            "fnn": fnn,
            "wknn": wknn,
            "conflict": fnn != wknn,
            "arbiter": arbiter,
            "blind_spot": (fnn == wknn) & (arbiter != fnn),
        }
        table = pd.DataFrame(verdicts, index=records.index, dtype=np.int64)
        return table.assign(**{f"{name}_score": scores[name] for name in MODELS})


def _features(records: pd.DataFrame) -> np.ndarray:
    missing = [name for name in FEATURES if name not in records]
    if missing:
        raise ValueError(f"The records lack these of the nine features: {', '.join(missing)}.")
    return records[list(FEATURES)].to_numpy(float)
