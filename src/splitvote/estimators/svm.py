"""The svm classifier."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from splitvote.estimators.base import BinaryClassifier
from splitvote.estimators.blocks import blocks


class GaussianSVM(BinaryClassifier):
    """A support vector machine with the kernel exp(-‖x - y‖² / number of columns)."""

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def _fit(self, rows: np.ndarray, weights: np.ndarray) -> None:
        row, label = np.nonzero(weights)
        exact = SVC(C=self.C, gamma="auto").fit(rows[row], label, weights[row, label])
        self.landmarks_, self.coef_ = exact.support_vectors_, exact.dual_coef_[0]
        self.intercept_ = float(exact.intercept_[0])

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return each row's signed margin: positive on the side of the attacks."""
        rows = self._rows_to_score(X)
        margins = np.empty(len(rows))
        for block in blocks(len(rows), len(self.landmarks_)):
            squares = cdist(rows[block], self.landmarks_, "sqeuclidean")
            margins[block] = np.exp(-squares / rows.shape[1]) @ self.coef_
        return margins + self.intercept_

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return each row's class. A tie is an attack."""
        is_attack = self.decision_function(X) >= 0
        return self.classes_[is_attack.astype(np.intp)]
