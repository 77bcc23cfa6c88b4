"""The fnn classifier."""

from collections import deque
from itertools import islice

import numpy as np

from splitvote.estimators.base import ScoringClassifier
from splitvote.estimators.blocks import blocks
from splitvote.estimators.levenberg_marquardt import Examples, as_inputs, descend, evaluate, forward
from splitvote.estimators.zscore_scaler import ZScoreScaler

HIDDEN_NODES = 9

# The papers' single start, by MATLAB's defaults.
VALIDATION_SHARE, PATIENCE, MOST_STEPS = 0.15, 6, 1000
# First weights lie within these. Members that start almost linear end up more alike.
SINGLE_REACH, MEMBER_REACH = 0.5, 0.12

# A committee's members. Their decay is 1 from 10,000 rows up, and less where it would drown fewer.
MEMBER_STEPS, MEMBER_DAMPING, FULL_DECAY_ROWS = 40, 100.0, 10_000
# Easing the damping tenfold makes every second try fail, and a try costs a pass over all the rows.
MEMBER_EASING = 0.3


class NetworkClassifier(ScoringClassifier):
    """Tanh networks with nine hidden nodes, trained by Levenberg–Marquardt on targets of ±1.

    Parameters
    ----------
    starts : how many networks are trained. With 1 it is the papers' network, whose verdicts vary
        widely with the seed. With more it is a committee of regularised networks whose outputs
        are averaged, and whose verdicts vary little.
    standardise : whether a committee trains on standardised columns, which steadies it further.
        That undoes a linear scaler, so it is off wherever scalers are being compared.
    random_state : the seed of the first weights and of every draw of rows.

    >>> rows, is_attack = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> NetworkClassifier().fit(rows, is_attack).predict(rows).tolist()
    [0, 1, 1, 0]
    """

    def __init__(
        self, starts: int = 6, standardise: bool = False, random_state: int | None = 0
    ) -> None:
        self.starts = starts
        self.standardise = standardise
        self.random_state = random_state

    def _fit(self, rows: np.ndarray, weights: np.ndarray) -> None:
        if self.starts < 1:
            raise ValueError(f"starts must be at least 1, got {self.starts}.")
        random = np.random.default_rng(self.random_state)
        shape = self.starts, HIDDEN_NODES * (rows.shape[1] + 2) + 1
        firsts = random.uniform(-1, 1, shape)
        if self.starts == 1:
            self.networks_ = _stop_early(SINGLE_REACH * firsts[0], rows, weights, random)[None]
        elif self.standardise:
            # First weights and decay only treat all columns alike if they are alike in spread.
            standard = ZScoreScaler().fit(rows)
            members = _committee(MEMBER_REACH * firsts, standard.transform(rows), weights, random)
            self.networks_ = np.array([_absorb(standard, member) for member in members])
        else:
            self.networks_ = _committee(MEMBER_REACH * firsts, rows, weights, random)

    def _attack_score(self, rows: np.ndarray) -> np.ndarray:
        total = np.zeros(len(rows))
        for block in blocks(len(rows), HIDDEN_NODES):
            inputs = as_inputs(rows[block])
            for network in self.networks_:
                total[block] += forward(network, inputs)[1]
        return (1 + total / len(self.networks_)) / 2


def _stop_early(
    first: np.ndarray, rows: np.ndarray, weights: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Train as the papers do, and return the network that did best on the validation rows."""
    # Each copy of a row is held out by itself, as if the rows had never been collapsed.
    held_out = random.binomial(weights.astype(np.int64), VALIDATION_SHARE)
    training, validation = Examples.of(rows, weights - held_out), Examples.of(rows, held_out)
    best, least, failures = first, np.inf, 0
    for network in islice(descend(first, training), MOST_STEPS):
        loss = evaluate(network, validation).loss
        if loss < least or not held_out.any():
            best, least, failures = network, loss, 0
        elif (failures := failures + 1) == PATIENCE:
            break
    return best


def _committee(
    firsts: np.ndarray, rows: np.ndarray, weights: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Train a network from each of `firsts`, on all the rows, with weight decay."""
    examples = Examples.of(rows, weights)
    decay = min(1.0, weights.sum() / FULL_DECAY_ROWS)
    networks = np.empty_like(firsts)
    for member, first in enumerate(firsts):
        steps = descend(
            first,
            examples,
            decay=decay,
            damping=MEMBER_DAMPING,
            easing=MEMBER_EASING,
            sampler=random,
        )
        last = deque(islice(steps, MEMBER_STEPS), maxlen=1)
        networks[member] = last[0] if last else first
    return networks


def _absorb(standard: ZScoreScaler, network: np.ndarray) -> np.ndarray:
    """Return the network that gives on unscaled rows what this one gives on standardised rows."""
    first = network[: -HIDDEN_NODES - 1].reshape(HIDDEN_NODES, -1)
    slopes = first[:, :-1] / np.where(standard.spread_ > 0, standard.spread_, np.inf)
    biases = first[:, -1] - slopes @ standard.centre_
    return np.concatenate([np.column_stack([slopes, biases]).ravel(), network[first.size :]])
