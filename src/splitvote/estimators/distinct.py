"""Collapse repeated rows, so that each distinct row is fitted and predicted once.

Rows are equal when their values are: NaN equals NaN, and -0.0 equals 0.0. Distinct rows come
back in an order that depends on which rows there are, never on the order they came in.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from splitvote.estimators.blocks import blocks


def distinct_rows(X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows of `X`, and the index among them of each row of `X`.

    >>> rows, inverse = distinct_rows([[1, 2], [3, 4], [1, 2]])
    >>> len(rows), rows[inverse].tolist()
    (2, [[1.0, 2.0], [3.0, 4.0], [1.0, 2.0]])
    """
    table = _as_table(X)
    hashes = np.empty(len(table), np.uint64)
    for block in blocks(*table.shape):
        hashes[block] = _hash(_bits(table[block]))
    inverse, distinct_hashes = pd.factorize(hashes, sort=True)
    example = np.empty(len(distinct_hashes), np.intp)
    example[inverse] = np.arange(len(table))
    rows = _bits(table[example])

    for block in blocks(*table.shape):
        if not np.array_equal(rows.take(inverse[block], axis=0), _bits(table[block])):
            # Two different rows share a hash. Sorting whole rows is slow, but cannot be fooled.
            rows, inverse = np.unique(_bits(table), axis=0, return_inverse=True)
            break
    return rows.view(np.float64), inverse.reshape(-1)


def tally(
    X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the distinct rows, the sorted classes, and each row's total weight in each class.

    Rows and classes that carry no weight are left out.

    >>> rows, classes, weights = tally([[5], [5], [5]], [1, 0, 1])
    >>> rows.tolist(), classes.tolist(), weights.tolist()
    ([[5.0]], [0, 1], [[1.0, 2.0]])
    """
    table, labels = _as_table(X), np.asarray(y)
    if labels.shape != (len(table),):
        raise ValueError(f"Expected a label for each of {len(table)} rows, got {labels.shape}.")
    if pd.isna(labels).any():
        raise ValueError("Some labels are missing (NaN). Leave unlabelled rows out.")
    weights = checked_weights(sample_weight, len(table))
    if not weights.all():
        table, labels, weights = table[weights > 0], labels[weights > 0], weights[weights > 0]

    rows, inverse = distinct_rows(table)
    classes = np.unique(labels)
    cells = inverse * len(classes) + np.searchsorted(classes, labels)
    totals = np.bincount(cells, weights, minlength=len(rows) * len(classes))
    return rows, classes, totals.astype(np.float64).reshape(len(rows), len(classes))


def collapse(
    X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each distinct pair of row and label once, with its total weight.

    >>> rows, y, weights = collapse([[5], [5], [5]], [1, 0, 1])
    >>> rows.tolist(), y.tolist(), weights.tolist()
    ([[5.0], [5.0]], [0, 1], [1.0, 2.0])
    """
    rows, classes, totals = tally(X, y, sample_weight)
    row, label = np.nonzero(totals)
    return rows[row], classes[label], totals[row, label]


def checked_weights(sample_weight: ArrayLike | None, n_rows: int) -> np.ndarray:
    """Return a weight for each row, 1 where none is given, and refuse what cannot be a count."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.asarray(sample_weight, np.float64)
    if weights.shape != (n_rows,):
        raise ValueError(f"Expected {n_rows} values of sample_weight, got shape {weights.shape}.")
    if not np.isfinite(weights).all() or (weights < 0).any():
        raise ValueError("Every sample_weight must be finite, and none may be negative.")
    if n_rows and not weights.any():
        raise ValueError("Every sample_weight is zero, so there is nothing to learn from.")
    return weights


def _as_table(X: ArrayLike) -> np.ndarray:
    table = X.to_numpy(np.float64, na_value=np.nan) if isinstance(X, pd.DataFrame) else X
    table = np.asarray(table)
    if table.ndim != 2:
        raise ValueError(f"Expected a table of rows and columns, got shape {table.shape}.")
    return table


def _bits(rows: np.ndarray) -> np.ndarray:
    """The rows as float64 bit patterns, with one pattern for zero and one for NaN."""
    values = np.array(rows, np.float64, order="C")
    values += 0.0
    values[np.isnan(values)] = np.nan
    return values.view(np.uint64)


def _hash(bits: np.ndarray) -> np.ndarray:
    multipliers = _mix(_mix(np.arange(1, bits.shape[1] + 1, dtype=np.uint64))) | np.uint64(1)
    return _mix(bits) @ multipliers


def _mix(words: np.ndarray) -> np.ndarray:
    # Whole numbers differ only in a float's high bits, which multiplying alone would push out.
    words = words ^ (words >> np.uint64(32))
    words *= np.uint64(0x9E3779B97F4A7C15)
    words ^= words >> np.uint64(29)
    return words
