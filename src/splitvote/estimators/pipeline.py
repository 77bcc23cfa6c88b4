"""A scaler and a classifier that see each distinct row once."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if

from splitvote.estimators.base import require_two_classes
from splitvote.estimators.distinct import collapse, distinct_rows


def _classifier_has(method: str) -> Callable[[Pipeline], bool]:
    return lambda pipeline: hasattr(pipeline.steps[-1][1], method)


class DistinctRowPipeline(Pipeline):
    """A pipeline that fits on distinct rows, with their counts as every step's weights.

    If it is both fitted on a DataFrame and given one to predict, columns are matched by name.
    Otherwise they are matched by position.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from raw rows. A row of weight n counts as n copies of it."""
        rows, labels, weights = collapse(X, y, sample_weight)
        require_two_classes(np.unique(labels))
        for _, scaler in self.steps[:-1]:
            rows = scaler.fit(rows, sample_weight=weights).transform(rows)
        self.steps[-1][1].fit(rows, labels, sample_weight=weights)
        self.columns_ = X.columns.tolist() if isinstance(X, pd.DataFrame) else None
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return each row's class."""
        return self._once_for_each_distinct_row(super().predict, X)

    @available_if(_classifier_has("predict_proba"))
    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return each row's normal score and attack score."""
        return self._once_for_each_distinct_row(super().predict_proba, X)

    @available_if(_classifier_has("decision_function"))
    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return each row's signed margin."""
        return self._once_for_each_distinct_row(super().decision_function, X)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: Any = None) -> float:
        """Return the accuracy."""
        return float(np.average(self.predict(X) == np.asarray(y), weights=sample_weight))

    def _once_for_each_distinct_row(
        self, method: Callable[[np.ndarray], np.ndarray], X: ArrayLike
    ) -> np.ndarray:
        columns = getattr(self, "columns_", None)
        if isinstance(X, pd.DataFrame) and columns and X.columns.tolist() != columns:
            if missing := [name for name in columns if name not in X.columns]:
                raise ValueError(f"The model was fitted with columns that are missing: {missing}.")
            X = X[columns]
        rows, inverse = distinct_rows(X)
        return method(rows).take(inverse, axis=0)
