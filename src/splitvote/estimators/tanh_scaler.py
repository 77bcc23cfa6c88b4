"""The tanh scaler."""

import numpy as np
from numpy.typing import ArrayLike

from splitvote.estimators.minmax_scaler import MinMaxScaler


class TanhScaler(MinMaxScaler):
    """Map each column to tanh((x - mid) / half-range): within ±0.7616 on the training range.

    >>> TanhScaler().fit([[0], [10]]).transform([[0], [5], [1000]]).round(4).tolist()
    [[-0.7616], [0.0], [1.0]]
    """

    def __init__(self) -> None:
        super().__init__(symmetric=True)

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Scale the rows."""
        return np.tanh(super().transform(X))
