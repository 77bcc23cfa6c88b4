"""A linear support vector machine, solved by Mehrotra's predictor–corrector method.

It takes a few dozen steps however unequal the costs are, which coordinate descent does not.
"""

import numpy as np
from scipy.linalg import cho_solve

MOST_STEPS = 100
#: Rows up to this stiffness are summed in single precision, at twice the speed. Their rounding
#: error is lost beside the identity matrix that the penalty adds.
SINGLE_PRECISION_STIFFNESS = 10.0


def minimise_hinge_loss(
    features: np.ndarray, signs: np.ndarray, costs: np.ndarray, tolerance: float
) -> tuple[np.ndarray, float]:
    """Return the w and b that minimise ‖w‖²/2 + Σ cost × max(0, 1 - sign × (features·w + b)).

    The duality gap at the end is at most `tolerance` times that sum.
    """
    design = signs[:, None] * np.column_stack([features, np.ones(len(features))])
    penalised = np.append(np.ones(features.shape[1]), 0.0)
    solution = np.zeros(design.shape[1])
    # Each row has a surplus over its margin and a shortfall, and a multiplier for either.
    slacks = np.ones((2, len(design)))
    multipliers = np.array([costs, costs]) / 2

    for _ in range(MOST_STEPS):
        gap = (slacks * multipliers).sum()
        if gap <= tolerance * (solution[:-1] @ solution[:-1] / 2 + costs @ slacks[1]):
            break
        system = _NewtonSystem(design, penalised, solution, slacks, multipliers)
        _, d_slacks, d_multipliers = system.step_towards(np.zeros_like(slacks))
        length = min(_room(slacks, d_slacks), _room(multipliers, d_multipliers))
        reachable = ((slacks + length * d_slacks) * (multipliers + length * d_multipliers)).sum()
        centre = (reachable / gap) ** 3 * gap / slacks.size

        d_solution, d_slacks, d_multipliers = system.step_towards(centre - d_slacks * d_multipliers)
        length = 0.995 * min(_room(slacks, d_slacks), _room(multipliers, d_multipliers))
        solution = solution + length * d_solution
        slacks = slacks + length * d_slacks
        multipliers = multipliers + length * d_multipliers
    return solution[:-1], float(solution[-1])


class _NewtonSystem:
    """The optimality conditions, linearised at one point and reduced to the solution's size."""

    def __init__(
        self,
        design: np.ndarray,
        penalised: np.ndarray,
        solution: np.ndarray,
        slacks: np.ndarray,
        multipliers: np.ndarray,
    ) -> None:
        self.design, self.slacks, self.multipliers = design, slacks, multipliers
        self.stiffness = 1 / (slacks / multipliers).sum(axis=0)
        scaled = design * np.sqrt(self.stiffness)[:, None]
        is_stiff = self.stiffness > SINGLE_PRECISION_STIFFNESS
        stiff, soft = scaled[is_stiff], scaled.astype(np.float32)[~is_stiff]
        matrix = stiff.T @ stiff + soft.T @ soft
        # The nudge outweighs rounding, which could otherwise leave the matrix indefinite.
        np.fill_diagonal(matrix, matrix.diagonal() * (1 + 1e-13) + penalised)
        self.factor = np.linalg.cholesky(matrix).T, False
        self.imbalance = multipliers[0] @ design - penalised * solution
        self.shortfall = 1 - design @ solution

    def step_towards(self, products: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the changes that would bring each slack times its multiplier to `products`."""
        aims = products / self.multipliers
        pull = self.stiffness * (self.shortfall + aims[0] - aims[1])
        d_solution = cho_solve(self.factor, self.imbalance + pull @ self.design, check_finite=False)
        change = pull - self.stiffness * (self.design @ d_solution)
        # A row's two multipliers always add up to its cost.
        d_multipliers = np.array([change, -change])
        d_slacks = aims - self.slacks * (1 + d_multipliers / self.multipliers)
        return d_solution, d_slacks, d_multipliers


def _room(values: np.ndarray, changes: np.ndarray) -> float:
    """The longest step, up to 1, that leaves no value negative."""
    return 1 / max(1.0, float((-changes / values).max()))
