"""The zscore scaler."""

import numpy as np

from splitvote.estimators.base import Scaler


class ZScoreScaler(Scaler):
    """Map each column to (x - mean) / standard deviation, both weighted.

    >>> ZScoreScaler().fit([[0], [5]], sample_weight=[4, 1]).transform([[0], [5]]).tolist()
    [[-0.5], [2.0]]
    """

    def _measure(self, rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean = np.average(rows, axis=0, weights=weights)
        return mean, np.sqrt(np.average((rows - mean) ** 2, axis=0, weights=weights))
