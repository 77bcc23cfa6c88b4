"""The kernel exp(-‖x - y‖² / number of columns), and a low-rank basis for it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from splitvote.estimators.blocks import blocks

#: How many rows are drawn each time the basis is tested, and then extended.
DRAWS = 4000
#: Landmarks suit the sample they came from best, so there they aim at this share of the tolerance.
AIM = 0.7
#: Up to this rank landmarks cost little, so they are added until well within the tolerance.
CHEAP_RANK = 320


def exponent_blocks(rows: np.ndarray, landmarks: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield blocks of rows, each with the kernel's exponent between them and the landmarks."""
    right = _lifted(landmarks)[1].T
    left = _lifted(rows)[0]
    for block in blocks(len(rows), len(landmarks), at_least=64):
        yield block, left[block] @ right


def kernel_blocks(rows: np.ndarray, landmarks: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield blocks of rows, each with the kernel between them and the landmarks."""
    for block, exponents in exponent_blocks(rows, landmarks):
        yield block, np.exp(exponents, out=exponents)


def kernel_times(rows: np.ndarray, landmarks: np.ndarray, factor: np.ndarray) -> np.ndarray:
    """Return kernel(rows, landmarks) @ factor, without ever holding the whole kernel."""
    product = np.empty((len(rows), *factor.shape[1:]))
    for block, kernel in kernel_blocks(rows, landmarks):
        product[block] = kernel @ factor
    return product


def _lifted(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two forms of the rows, such that a left one times a right one is the kernel's exponent."""
    squares, ones = np.einsum("ij,ij->i", rows, rows), np.ones(len(rows))
    right = np.column_stack([2 * rows, -ones, -squares]) / rows.shape[1]
    return np.column_stack([rows, squares, ones]), right


@dataclass(frozen=True)
class Basis:
    """Features, kernel(x, landmarks) @ whitener, whose dot products approximate the kernel."""

    landmarks: np.ndarray
    whitener: np.ndarray
    #: The mean distance, in the kernel's space, from the basis to rows that did not shape it.
    residual: float


def _goal(tolerance: float, rank: int) -> float:
    return tolerance if rank >= CHEAP_RANK else tolerance / 4


def _residual(squared_distances: np.ndarray, shares: np.ndarray) -> float:
    # A row's margin is off by at most its distance, not its square, times what the basis misses.
    return float(shares @ np.sqrt(np.maximum(squared_distances, 0)))


def find_basis(
    rows: np.ndarray,
    weights: np.ndarray,
    tolerance: float,
    max_rank: int,
    random: np.random.Generator,
) -> Basis:
    """Add landmarks by pivoted Cholesky until the residual or the rank reaches its limit."""
    landmarks = rows[:0]
    whitener: np.ndarray = np.empty((0, 0))
    factor = np.zeros((max_rank, max_rank))
    while True:
        drawn, counts = np.unique(
            random.choice(len(rows), DRAWS, p=weights / weights.sum()), return_counts=True
        )
        sample, shares, rank = rows[drawn], counts / DRAWS, len(landmarks)
        features = np.empty((max_rank, len(sample)))
        features[:rank] = kernel_times(sample, landmarks, whitener).T
        missed = 1 - np.einsum("ij,ij->j", features[:rank], features[:rank])
        residual = _residual(missed, shares)
        if residual <= _goal(tolerance, rank) or rank == max_rank:
            return Basis(landmarks, whitener, residual)

        left, right = _lifted(sample)
        pivots = []
        while rank < max_rank and _residual(missed, shares) > AIM * _goal(tolerance, rank):
            # A row's pull on the solution grows with its weight, so heavy rows go first.
            pivot = np.argmax(
                np.where(missed > (AIM * _goal(tolerance, rank)) ** 2, shares**2 * missed, 0)
            )
            column = np.exp(left @ right[pivot]) - features[:rank, pivot] @ features[:rank]
            features[rank] = column / np.sqrt(missed[pivot])
            missed -= features[rank] ** 2
            factor[rank, : rank + 1] = features[: rank + 1, pivot]
            pivots.append(pivot)
            rank += 1
        landmarks = np.concatenate([landmarks, sample[pivots]])
        whitener = np.linalg.inv(factor[:rank, :rank]).T
