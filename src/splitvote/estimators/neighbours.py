"""The knn and wknn classifiers."""

import numpy as np
from scipy.spatial import KDTree

from splitvote.estimators.base import ScoringClassifier
from splitvote.estimators.blocks import blocks

#: Distances, and votes, that are this close relative to their size are tied.
TIE = 1e-9


class NeighbourClassifier(ScoringClassifier):
    """Let the nearest training rows vote, by Euclidean distance.

    Rows tied at the last distance share the votes that remain, and a tied vote is an attack, so
    no verdict depends on the order of the rows.

    Parameters
    ----------
    n_neighbours : how many rows vote, repeats included.
    distance_weighted : whether a vote counts 1/d². Where rows match exactly, all of those then
        vote and no others.

    >>> model = NeighbourClassifier(n_neighbours=2).fit([[0], [-1], [1]], [0, 0, 1])
    >>> model.predict_proba([[0]]).tolist()
    [[0.75, 0.25]]
    """

    def __init__(self, n_neighbours: int = 10, distance_weighted: bool = False) -> None:
        self.n_neighbours = n_neighbours
        self.distance_weighted = distance_weighted

    def _fit(self, rows: np.ndarray, weights: np.ndarray) -> None:
        if self.n_neighbours < 1:
            raise ValueError(f"n_neighbours must be at least 1, got {self.n_neighbours}.")
        self.rows_, self.weights_ = rows, weights

    def _attack_score(self, rows: np.ndarray) -> np.ndarray:
        # The tree takes far less time to build than to search, so it is never stored.
        tree = KDTree(self.rows_, leafsize=32, balanced_tree=False)
        votes = np.empty((len(rows), 2))
        # In this order, each search finds the last one's part of the tree still in the cache.
        pending = KDTree(rows, leafsize=64, balanced_tree=False).indices
        # One more than can vote shows whether a tie goes on. Where it does, look further.
        reach = self.n_neighbours + 1
        while len(pending):
            reach = min(reach, tree.n)
            settled = np.empty(len(pending), bool)
            for block in blocks(len(pending), reach):
                found = tree.query(rows[pending[block]], k=np.arange(1, reach + 1))
                votes[pending[block]], settled[block] = self._vote(*found)
            pending, reach = pending[~settled], 4 * reach
        score = votes[:, 1] / votes.sum(axis=1)
        return np.where(np.abs(score - 0.5) <= TIE, 0.5, score)

    def _vote(self, distances: np.ndarray, nearest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each class's votes, and whether every row entitled to vote was in sight."""
        weights = self.weights_[nearest]
        copies = weights[..., 0] + weights[..., 1]
        still_short = (copies.cumsum(axis=1) < self.n_neighbours).sum(axis=1, keepdims=True)
        last = np.take_along_axis(distances, np.minimum(still_short, nearest.shape[1] - 1), axis=1)
        inside = distances < last * (1 - TIE)
        tied = ~inside & (distances <= last * (1 + TIE))
        remaining = self.n_neighbours - (copies * inside).sum(axis=1, keepdims=True)
        share = inside + tied * np.minimum(remaining / (copies * tied).sum(1, keepdims=True), 1)
        if self.distance_weighted:
            # Relative to the nearest, 1/d² cannot overflow, and an exact match silences the rest.
            closeness = np.ones_like(distances)
            np.divide(distances[:, :1], distances, out=closeness, where=distances > 0)
            share *= closeness**2
        settled = ~tied[:, -1] | (nearest.shape[1] == len(self.rows_))
        return np.einsum("rn,rnc->rc", share, weights), settled
