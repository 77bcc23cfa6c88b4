"""The minmax01 and minmax11 scalers."""

import numpy as np

from splitvote.estimators.base import Scaler


class MinMaxScaler(Scaler):
    """Map each column's training range to [0, 1], or to [-1, 1] if `symmetric`.

    Unlike scikit-learn's, it takes weights and maps a constant column to 0 in either range.

    >>> MinMaxScaler(symmetric=True).fit([[0, 7], [10, 7]]).transform([[0, 7], [20, 9]]).tolist()
    [[-1.0, 0.0], [3.0, 0.0]]
    """

    def __init__(self, symmetric: bool = False) -> None:
        self.symmetric = symmetric

    def _measure(self, rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        low, high = rows.min(axis=0), rows.max(axis=0)
        return ((low + high) / 2, (high - low) / 2) if self.symmetric else (low, high - low)
