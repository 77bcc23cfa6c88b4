"""Choose the score from which a row is called an attack."""

import numpy as np

#: An MCC this close to the best is as good.
AS_GOOD = 0.02
ABOVE_EVERY_SCORE = 1 + 1e-9


def choose_threshold(
    scores: np.ndarray, is_attack: np.ndarray, weights: np.ndarray, false_alarm_budget: float
) -> float:
    """Return a threshold with about the best MCC among those that keep to the budget.

    The budget is a ceiling, not a target: false alarms that catch nothing more are not spent.

    >>> scores, is_attack = np.array([0.125, 0.25, 0.5, 0.75, 1]), np.array([0, 1, 1, 0, 1])
    >>> [round(choose_threshold(scores, is_attack, np.ones(5), most), 4) for most in (0, 0.5)]
    [0.875, 0.1875]
    """
    levels, level = np.unique(scores, return_inverse=True)
    # Entry i counts the rows that score above levels[i].
    fp, tp = (
        np.append(np.cumsum(np.bincount(level, weights * (is_attack == label))[:0:-1])[::-1], 0)
        for label in (0, 1)
    )
    normal, attacks = weights[is_attack == 0].sum(), weights[is_attack == 1].sum()
    spread = np.sqrt((tp + fp) * (normal + attacks - tp - fp) * normal * attacks)
    mcc = np.divide(tp * normal - fp * attacks, spread, out=np.zeros(len(tp)), where=spread > 0)
    mcc[fp > false_alarm_budget * normal] = -np.inf
    good = np.flatnonzero(mcc >= mcc.max() - AS_GOOD)
    # The peak itself is mostly noise, so take the middle of the plateau that it stands on.
    return float((levels[good[0]] + np.append(levels, ABOVE_EVERY_SCORE)[good[-1] + 1]) / 2)
