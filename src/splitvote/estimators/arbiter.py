"""The arbiter: a gradient-boosted third opinion, from more columns than the pair sees."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.utils.validation import check_is_fitted

from splitvote.estimators.base import require_two_classes
from splitvote.estimators.distinct import collapse, distinct_rows
from splitvote.estimators.record_encoder import RecordEncoder


class Arbiter(ClassifierMixin, BaseEstimator):
    """Boosted trees on the nine features and whichever context columns the records have."""

    def __init__(self, false_alarm_budget: float = 0.002, random_state: int | None = 0) -> None:
        self.false_alarm_budget = false_alarm_budget
        self.random_state = random_state

    def fit(self, records: pd.DataFrame, is_attack: ArrayLike) -> Self:
        """Learn from records in time order, oldest first."""
        labels = np.asarray(is_attack, np.int8)
        require_two_classes(np.unique(labels))
        self.encoder_ = RecordEncoder().fit(records, labels)
        self.trees_ = HistGradientBoostingClassifier(
            early_stopping=False, l2_regularization=1, random_state=self.random_state
        ).fit(*collapse(self.encoder_.transform(records), labels))
        self.threshold_ = 0.5
        normal = self.predict_proba(records)[labels == 0, 1]
        if labels.mean() < 0.5:
            self.threshold_ = float(np.quantile(normal, 1 - self.false_alarm_budget))
        self.classes_ = np.array([0, 1])
        return self

    def predict_proba(self, records: pd.DataFrame) -> np.ndarray:
        """Return each record's normal score and attack score."""
        check_is_fitted(self)
        rows, inverse = distinct_rows(self.encoder_.transform(records))
        return self.trees_.predict_proba(rows)[inverse]

    def predict(self, records: pd.DataFrame) -> np.ndarray:
        """Return 1 for each record whose attack score reaches `threshold_`, else 0."""
        return (self.predict_proba(records)[:, 1] >= self.threshold_).astype(np.int64)
