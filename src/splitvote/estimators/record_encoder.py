"""Turn records into the small whole numbers that the arbiter's trees split on."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from splitvote.schema import COLUMNS, CONTEXT_COLUMNS, FEATURES

#: The code of a missing value or an unknown word. Other values get codes from 1 to `MOST_CODES`.
MISSING, MOST_CODES = 0, 254

#: Text that may hold an IPv4 or IPv6 address. Models leave the lake, and addresses must not.
ADDRESS = r"\d\.\d+\.\d+\.\d|:.*:"


class RecordEncoder(BaseEstimator):
    """Give each value of the features and context columns a code that fits in a byte.

    Numbers are binned by quantile. The commonest words of a text column are numbered by their
    share of attacks, so that one split can part the harmless ones from the rest.
    """

    @staticmethod
    def usable_columns(records: pd.DataFrame) -> pd.DataFrame:
        """Return the features and context columns of the records, and nothing else."""
        if missing := [name for name in FEATURES if name not in records]:
            raise ValueError(f"The records lack these features: {', '.join(missing)}.")
        return records[[name for name in (*FEATURES, *CONTEXT_COLUMNS) if name in records]]

    def fit(self, records: pd.DataFrame, is_attack: ArrayLike) -> Self:
        """Learn the codes of the columns that hold any value."""
        records = self.usable_columns(records)
        attacks = np.asarray(is_attack, np.float64)
        context = [c for c in CONTEXT_COLUMNS if c in records and records[c].notna().any()]
        self.columns_ = [*FEATURES, *context]
        self.edges_, self.words_ = {}, {}
        for name in self.columns_:
            if COLUMNS[name].kind == "text":
                self.words_[name] = _ranked_words(records[name], attacks)
            else:
                self.edges_[name] = _edges(_numbers(records[name]))
        return self

    def transform(self, records: pd.DataFrame) -> np.ndarray:
        """Return the codes, a row for each record and a column for each of `columns_`."""
        check_is_fitted(self)
        records = self.usable_columns(records)
        codes = np.full((len(records), len(self.columns_)), MISSING, np.uint8, order="F")
        for position, name in enumerate(self.columns_):
            if name in records:
                codes[:, position] = self._encode(name, records[name])
        return codes

    def _encode(self, name: str, column: pd.Series) -> np.ndarray:
        if name in self.words_:
            index, words = pd.factorize(column)
            # A loaded model is also given records that no reader has put in one letter case.
            codes = {word.lower(): code for code, word in enumerate(self.words_[name], 1)}
            known = [codes.get(str(word).lower(), MISSING) for word in words]
            return np.array([*known, MISSING])[index]
        values = _numbers(column)
        return np.where(np.isnan(values), MISSING, 1 + np.searchsorted(self.edges_[name], values))


def _numbers(column: pd.Series) -> np.ndarray:
    # Single precision, so that a value gets the same code however it was stored.
    return column.to_numpy(np.float32, na_value=np.nan)


def _edges(values: np.ndarray) -> np.ndarray:
    values = values[np.isfinite(values)]
    levels = np.unique(values)
    if len(levels) > MOST_CODES:
        levels = np.unique(np.quantile(values, np.linspace(0, 1, MOST_CODES), method="lower"))
    return levels[:-1] / 2 + levels[1:] / 2


def _ranked_words(column: pd.Series, attacks: np.ndarray) -> np.ndarray:
    groups = pd.Series(attacks).groupby(column.astype("string").to_numpy()).agg(["size", "mean"])
    groups = groups[~groups.index.astype(str).str.contains(ADDRESS)]
    common = groups.nlargest(MOST_CODES, "size")
    return common.sort_values("mean", kind="stable").index.to_numpy(str)
