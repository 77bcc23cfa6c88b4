"""The fnn classifier."""

from itertools import islice

import numpy as np
from sklearn.utils import check_random_state

from splitvote.estimators.base import ScoringClassifier
from splitvote.estimators.levenberg_marquardt import Examples, as_inputs, descend, forward

HIDDEN_NODES, VALIDATION_SHARE, PATIENCE = 9, 0.15, 6


class NetworkClassifier(ScoringClassifier):
    """Tanh networks with nine hidden nodes, trained by Levenberg–Marquardt, and averaged."""

    def __init__(self, starts: int = 3, max_steps: int = 100, random_state: int | None = 0) -> None:
        self.starts = starts
        self.max_steps = max_steps
        self.random_state = random_state

    def _fit(self, rows: np.ndarray, weights: np.ndarray) -> None:
        random = check_random_state(self.random_state)
        self.networks_ = np.array([self._start(rows, weights, random) for _ in range(self.starts)])

    def _start(
        self, rows: np.ndarray, weights: np.ndarray, random: np.random.RandomState
    ) -> np.ndarray:
        held = random.binomial(weights.astype(np.int64), VALIDATION_SHARE)
        training, validation = Examples.of(rows, weights - held), Examples.of(rows, held)
        best = random.uniform(-0.5, 0.5, HIDDEN_NODES * (rows.shape[1] + 2) + 1)
        least, failures = np.inf, 0
        for network in islice(descend(best, training), self.max_steps):
            if (loss := validation.loss(network)) <= least:
                best, least, failures = network, loss, 0
            elif (failures := failures + 1) == PATIENCE:
                break
        return best

    def _attack_score(self, rows: np.ndarray) -> np.ndarray:
        inputs = as_inputs(rows)
        return (1 + np.mean([forward(each, inputs)[1] for each in self.networks_], axis=0)) / 2
