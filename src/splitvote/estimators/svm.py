"""The svm classifier."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.svm import SVC

from splitvote.estimators.base import BinaryClassifier
from splitvote.estimators.gaussian_kernel import (
    Basis,
    exponent_blocks,
    find_basis,
    kernel_blocks,
    kernel_times,
)
from splitvote.estimators.interior_point import minimise_hinge_loss

#: Up to so many distinct rows libsvm is the faster solver, and up to so many it is affordable.
FEW_ROWS, AFFORDABLE_ROWS = 4000, 60_000
MAX_RANK = 1500
#: The share of training rows whose verdict may depend on what the basis misses.
MOST_IN_DOUBT = 1e-3
#: Below this, the distances from the basis are mostly rounding error.
FINEST_TOLERANCE = 1e-5
#: How far above its minimum the objective may end, in units of the basis's residual times ‖w‖².
#: Solving more finely than the basis allows is wasted. A share of the whole objective would be too
#: lax where the classes overlap, since most of it is then loss that no w can avoid.
GAP = 0.1
#: The coarsest and finest precision, as a share of the objective, that the means are solved to.
COARSEST, FINEST = 0.05, 1e-9


class GaussianSVM(BinaryClassifier):
    """A support vector machine with the kernel exp(-‖x - y‖² / number of columns).

    The kernel is so smooth that a few hundred landmarks usually span it. The problem is then
    solved in their basis, in time linear in the rows. libsvm solves it instead where the rows are
    few, or where the kernel has no low rank and quadratic time is affordable.

    Parameters
    ----------
    C : the cost of a row's hinge loss.
    tolerance : how far the rows may lie from the basis on average, in the kernel's space, where
        every row has length 1. The rank follows from it. It is tightened by itself where more
        than one row in 1,000 has a margin smaller than that distance.
    random_state : the seed of the draws that the landmarks are picked from.

    Attributes
    ----------
    residual_ : how far they did lie; 0 where libsvm was used. It is above `tolerance`
        only if `MAX_RANK` landmarks were too few and the rows too many for libsvm.

    >>> GaussianSVM().fit([[0], [1], [4], [5]], [0, 0, 1, 1]).predict([[2], [3]]).tolist()
    [0, 1]
    """

    def __init__(
        self, C: float = 1.0, tolerance: float = 4e-3, random_state: int | None = 0
    ) -> None:
        self.C = C
        self.tolerance = tolerance
        self.random_state = random_state

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return each row's signed margin: positive on the side of the attacks."""
        rows = self._rows_to_score(X)
        return kernel_times(rows - self.origin_, self.landmarks_, self.coef_) + self.intercept_

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return each row's class. A tie is an attack."""
        is_attack = self.decision_function(X) >= 0
        return self.classes_[is_attack.astype(np.intp)]

    def _fit(self, rows: np.ndarray, weights: np.ndarray) -> None:
        if self.C <= 0 or not 0 < self.tolerance < 1:
            raise ValueError(
                f"Expected C > 0 and 0 < tolerance < 1, got {self.C} and {self.tolerance}."
            )
        # Distances come from dot products, which lose their precision far from the origin.
        self.origin_ = rows.mean(axis=0)
        row, label = np.nonzero(weights)
        rows, signs, costs = rows[row] - self.origin_, 2 * label - 1, self.C * weights[row, label]

        if len(rows) <= FEW_ROWS or not self._fit_in_basis(rows, signs, costs):
            exact = SVC(gamma="auto", random_state=0).fit(rows, signs, sample_weight=costs)
            self.landmarks_, self.residual_ = exact.support_vectors_, 0.0
            self.coef_, self.intercept_ = exact.dual_coef_[0], float(exact.intercept_[0])

    def _fit_in_basis(self, rows: np.ndarray, signs: np.ndarray, costs: np.ndarray) -> bool:
        """Fit in ever finer bases until few verdicts are in doubt. False leaves it to libsvm."""
        # At about this rank, the two solvers take equally long.
        max_rank = min(MAX_RANK, int(5 * np.sqrt(len(rows))))
        random, tolerance = np.random.default_rng(self.random_state), self.tolerance
        while True:
            basis = find_basis(rows, costs, tolerance, max_rank, random)
            if basis.residual > tolerance and len(rows) <= AFFORDABLE_ROWS:
                return False
            self.landmarks_, self.residual_ = basis.landmarks, basis.residual
            self.coef_, self.intercept_, margins = _solve_in_groups(basis, rows, signs, costs)
            # Margins are off by about the residual, so a smaller one may have the wrong sign.
            in_doubt = np.average(np.abs(margins) < basis.residual, weights=costs)
            finest = len(basis.landmarks) == max_rank or tolerance <= FINEST_TOLERANCE
            if in_doubt <= MOST_IN_DOUBT or finest:
                return True
            tolerance = max(basis.residual * MOST_IN_DOUBT / in_doubt / 2, FINEST_TOLERANCE)


def _solve_in_groups(
    basis: Basis, rows: np.ndarray, signs: np.ndarray, costs: np.ndarray
) -> tuple[np.ndarray, float, np.ndarray]:
    """Return the landmarks' best coefficients, the best intercept, and each row's margin.

    The hinge loss is linear on either side of the margin, so a group of rows that lie on one side
    has exactly the loss of its mean. Solve for the means, split the groups that turn out to
    straddle the margin, and repeat. Only the means' features are ever held in memory.
    """
    exponents = exponent_blocks(rows, basis.landmarks)
    nearest = np.concatenate([block.argmax(axis=1) for _, block in exponents])
    group = _renumber(2 * nearest + (signs > 0))
    means = _mean_features(basis, rows, costs, group)
    precision = COARSEST
    while True:
        group_costs = np.bincount(group, costs)
        group_signs = np.sign(np.bincount(group, signs))
        slopes, intercept = minimise_hinge_loss(means, group_signs, group_costs, precision)
        coef = basis.whitener @ slopes
        margins = kernel_times(rows, basis.landmarks, coef) + intercept
        shortfall = 1 - signs * margins

        losses = np.bincount(group, costs * np.maximum(shortfall, 0))
        hidden = losses - np.maximum(np.bincount(group, costs * shortfall), 0)
        objective = slopes @ slopes / 2 + losses.sum()
        allowed = max(GAP * basis.residual * slopes @ slopes, 10 * FINEST * objective)
        if hidden.sum() <= allowed and precision * objective <= allowed:
            return coef, intercept, margins
        # While the groups hide much of the loss, solving for them precisely is wasted.
        precision = min(max(hidden.sum() / 50, allowed / 10) / objective, COARSEST)

        whole = hidden <= allowed / len(hidden)
        moved = ~whole[group]
        parts = _renumber(2 * group[moved] + (shortfall[moved] > 0))
        # The margin will move again, so halving each side now saves later rounds.
        middle = np.bincount(parts, shortfall[moved]) / np.bincount(parts)
        parts = _renumber(2 * parts + (shortfall[moved] > middle[parts]))
        part_means = _mean_features(basis, rows[moved], costs[moved], parts)
        means = np.concatenate([means[whole], part_means])
        group[moved] = len(whole) + parts
        group = _renumber(group)


def _renumber(keys: np.ndarray) -> np.ndarray:
    """Number the distinct keys from 0, in order."""
    return (np.cumsum(np.bincount(keys) > 0) - 1)[keys]


def _mean_features(
    basis: Basis, rows: np.ndarray, costs: np.ndarray, group: np.ndarray
) -> np.ndarray:
    totals = np.bincount(group, costs)
    order = np.argsort(group, kind="stable")
    group, shares = group[order], (costs / totals[group])[order]
    means = np.zeros((len(totals), len(basis.landmarks)))
    for block, kernel in kernel_blocks(rows[order], basis.landmarks):
        present = np.arange(group[block][0], group[block][-1] + 1)
        means[present] += ((group[block] == present[:, None]) * shares[block]) @ kernel
    return means @ basis.whitener
