"""One tanh network with a single hidden layer, and its Levenberg–Marquardt training.

A network is a flat vector: each hidden node's input weights and bias, then the output node's.
Inputs are laid out one column a row of data, above a last row of ones for the biases, so that
every operation runs along contiguous memory.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from splitvote.estimators.blocks import blocks

FIRST_DAMPING, LEAST_DAMPING, MOST_DAMPING = 1e-3, 1e-20, 1e10

#: The size of a sample for the curvature: so many rows for each weight of the network, and one
#: more for every so many examples, whose gradient costs as much as that row's curvature does.
ROWS_PER_WEIGHT, ROWS_PER_EXTRA_ROW = 5, 64


def as_inputs(rows: np.ndarray, dtype: type = np.float64) -> np.ndarray:
    """Lay rows out as a network's inputs."""
    inputs: np.ndarray = np.ones((rows.shape[1] + 1, len(rows)), dtype)
    inputs[:-1] = rows.T
    return inputs


def forward(network: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the values of the hidden nodes and of the output node."""
    first, second, bias = _layers(network, inputs)
    hidden = _tanh_in_place(first @ inputs)
    return hidden, np.tanh(second @ hidden + bias)


def jacobian(network: np.ndarray, inputs: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Return the output's derivative by each weight (down) for each row (across), times `scale`."""
    first, second, _ = _layers(network, inputs)
    hidden, output = forward(network, inputs)
    at_output = scale * (1 - output**2)
    at_hidden = (1 - hidden**2) * second[:, None] * at_output
    result = np.empty((len(network), inputs.shape[1]), inputs.dtype)
    np.multiply(at_hidden[:, None], inputs, out=result[: first.size].reshape(*first.shape, -1))
    np.multiply(hidden, at_output, out=result[first.size : -1])
    result[-1] = at_output
    return result


def _tanh_in_place(values: np.ndarray) -> np.ndarray:
    # Most of training is spent here, and NumPy's exp is twice as fast as its tanh.
    values *= 2
    with np.errstate(over="ignore", under="ignore"):
        np.exp(values, out=values)
        values += 1
        np.divide(-2, values, out=values)
    values += 1
    return values


def _layers(network: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    n_hidden = (len(network) - 1) // (len(inputs) + 1)
    flat = network.astype(inputs.dtype)
    return flat[: -n_hidden - 1].reshape(n_hidden, -1), flat[-n_hidden - 1 : -1], flat[-1]


@dataclass(frozen=True)
class Examples:
    """Distinct rows as inputs, each with its mean target and its weight."""

    inputs: np.ndarray
    targets: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, weights: np.ndarray) -> "Examples":
        """From rows and their weights as normal (target -1) and as attack (target +1).

        A row's copies have the same squared error as their mean target has, plus a constant.
        Single precision halves the work, and is far finer than any step that training takes.
        """
        total = weights.sum(axis=1)
        used = total > 0
        targets = (weights[used, 1] - weights[used, 0]) / total[used]
        single = np.float32
        return cls(
            as_inputs(rows[used], single), targets.astype(single), total[used].astype(single)
        )


class Fit(NamedTuple):
    """How one network does on some examples."""

    hidden: np.ndarray
    output: np.ndarray
    loss: float


def evaluate(network: np.ndarray, examples: Examples, decay: float = 0.0) -> Fit:
    """Run the network. Its loss is the weighted squared error, plus `decay` times ‖network‖²."""
    hidden, output = forward(network, examples.inputs)
    squares = examples.weights * (examples.targets - output) ** 2
    return Fit(hidden, output, float(squares.sum(dtype=np.float64) + decay * network @ network))


def downhill(network: np.ndarray, examples: Examples, fit: Fit) -> np.ndarray:
    """Return JᵀW(targets - output) by back-propagation, which needs no Jacobian."""
    _, second, _ = _layers(network, examples.inputs)
    at_output = examples.weights * (examples.targets - fit.output) * (1 - fit.output**2)
    at_hidden = fit.hidden * fit.hidden
    np.subtract(1, at_hidden, out=at_hidden)
    at_hidden *= at_output
    first = second[:, None] * (at_hidden @ examples.inputs.T)
    return np.concatenate([first.ravel(), fit.hidden @ at_output, [at_output.sum()]])


def curvature(network: np.ndarray, inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return JᵀWJ."""
    total = np.zeros((len(network), len(network)))
    for block in blocks(len(weights), len(network), at_least=2048):
        part = jacobian(network, inputs[:, block], np.sqrt(weights[block]))
        total += part @ part.T
    return total


def descend(
    network: np.ndarray,
    examples: Examples,
    *,
    decay: float = 0.0,
    damping: float = FIRST_DAMPING,
    easing: float = 0.1,
    sampler: np.random.Generator | None = None,
) -> Iterator[np.ndarray]:
    """Yield the network after each step, until no damping gives a lower loss.

    The damping is multiplied by `easing` after a gain, and by 10 after a failed try.
    With a `sampler`, each step estimates the curvature from the rows that add most to it. The
    gradient and the loss always come from every row, so the minima stay where they are.
    """
    fit, identity = evaluate(network, examples, decay), np.eye(len(network))
    leverage = examples.weights * (examples.inputs**2).sum(axis=0)
    while True:
        inputs, weights = examples.inputs, examples.weights
        if sampler is not None:
            size = ROWS_PER_WEIGHT * len(network) + len(weights) // ROWS_PER_EXTRA_ROW
            drawn, chance = _draw(leverage * (1 - fit.output**2) ** 2, size, sampler)
            inputs, weights = inputs[:, drawn], weights[drawn] / chance
        matrix = curvature(network, inputs, weights)
        slope = downhill(network, examples, fit) - decay * network
        while True:
            trial = network + _solve(matrix + (decay + damping) * identity, slope)
            if (trial_fit := evaluate(trial, examples, decay)).loss < fit.loss:
                break
            damping *= 10
            if damping > MOST_DAMPING:
                return
        network, fit, damping = trial, trial_fit, max(damping * easing, LEAST_DAMPING)
        yield network


def _solve(matrix: np.ndarray, slope: np.ndarray) -> np.ndarray:
    try:
        return np.linalg.solve(matrix, slope)
    except np.linalg.LinAlgError:
        # Rounding has swallowed the damping. A step of nothing gains nothing, which raises it.
        return np.zeros(len(slope))


def _draw(
    importance: np.ndarray, size: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draw about `size` rows in proportion to their importance, and give each one's chance."""
    chance = importance + 1e-12
    # Chances are capped at 1, so further rounds hand the excess on to the other rows.
    for _ in range(3):
        chance = np.minimum(chance * (size / chance.sum()), 1)
    drawn = np.flatnonzero(random.random(len(chance), np.float32) < chance)
    return drawn, chance[drawn]
