"""What the scalers share, and what the classifiers share."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from splitvote.estimators.distinct import checked_weights, tally


class Scaler(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Map each column to (x - centre) / spread, without clipping. A constant column maps to 0."""

    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Learn each column's `centre_` and `spread_`."""
        rows = validate_data(self, X, dtype=np.float64)
        weights = checked_weights(sample_weight, len(rows))
        rows, weights = rows[weights > 0], weights[weights > 0]
        self.centre_, spread = self._measure(rows, weights)
        # Rounding can leave a constant column a tiny spread, which would blow it up.
        self.spread_ = np.where(np.ptp(rows, axis=0) > 0, spread, 0.0)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Scale the rows."""
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        scaled = np.zeros(rows.shape)
        return np.divide(rows - self.centre_, self.spread_, out=scaled, where=self.spread_ > 0)

    def _measure(self, rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each column's centre and spread."""
        raise NotImplementedError


class BinaryClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of two classes, normal then attack, that learns from distinct rows."""

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from the rows. A row of weight n counts as n copies of it."""
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        rows, classes, weights = tally(rows, labels, sample_weight)
        require_two_classes(classes)
        self._fit(rows, weights)
        self.classes_ = classes
        return self

    def _fit(self, rows: np.ndarray, weights: np.ndarray) -> None:
        """Learn from distinct rows, and each one's weight as normal and as attack."""
        raise NotImplementedError

    def _rows_to_score(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class ScoringClassifier(BinaryClassifier):
    """A binary classifier whose verdict follows from an attack score between 0 and 1."""

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return each row's normal score and attack score, which add up to 1."""
        score = self._attack_score(self._rows_to_score(X))
        return np.column_stack([1 - score, score])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return each row's class. A tie is an attack."""
        is_attack = self.predict_proba(X)[:, 1] >= 0.5
        return self.classes_[is_attack.astype(np.intp)]

    def _attack_score(self, rows: np.ndarray) -> np.ndarray:
        raise NotImplementedError


def require_two_classes(classes: np.ndarray) -> None:
    """Refuse training rows that are not a mix of normal and attack."""
    if len(classes) > 2:
        raise ValueError(
            f"Only binary classification is supported, but there are {len(classes)} classes. "
            "Give 1 for an attack and 0 for a normal row."
        )
    if len(classes) < 2:
        raise ValueError(
            f"Training needs both normal and attack rows, but got {len(classes)} class(es)."
        )
