"""How MLflow loads a detector. Saved models name this module, so it must never move."""

from pathlib import Path

import pandas as pd
import skops.io
from joblib import cpu_count

from splitvote.detector import Detector
from splitvote.estimators import TRUSTED_TYPES
from splitvote.home import check_format

FILE = "detector.skops"


def read_detector(file: str | Path) -> Detector:
    """Load a detector. The types it may hold are fixed here: a file cannot vouch for its own."""
    stored = skops.io.load(file, trusted=list(TRUSTED_TYPES))
    check_format(stored["format"], file)
    return Detector(**stored["models"])


class _Served:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector

    def predict(self, records: pd.DataFrame) -> pd.DataFrame:
        return self._detector.predict(pd.DataFrame(records), cpu_count())


def _load_pyfunc(path: str) -> _Served:
    return _Served(read_detector(path))
