"""One tanh network with a single hidden layer, and its Levenberg–Marquardt training.

A network is a flat vector: each hidden node's input weights and bias, then the output node's.
Inputs are laid out one column a row of data, above a last row of ones for the biases, so that
every operation runs along contiguous memory.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from splitvote.estimators.blocks import blocks

FIRST_DAMPING, LEAST_DAMPING, MOST_DAMPING = 1e-3, 1e-20, 1e10


def as_inputs(rows: np.ndarray, dtype: type = np.float64) -> np.ndarray:
    """Lay rows out as a network's inputs."""
    inputs: np.ndarray = np.ones((rows.shape[1] + 1, len(rows)), dtype)
    inputs[:-1] = rows.T
    return inputs


def forward(network: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the values of the hidden nodes and of the output node."""
    first, second, bias = _layers(network, inputs)
    hidden = np.tanh(first @ inputs)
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


def _layers(network: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    n_hidden = (len(network) - 1) // (len(inputs) + 1)
    first, second = np.split(network.astype(inputs.dtype), [n_hidden * len(inputs)])
    return first.reshape(n_hidden, -1), second[:-1], second[-1]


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
        """
        total = weights.sum(axis=1)
        used = total > 0
        targets = (weights[used, 1] - weights[used, 0]) / total[used]
        single = np.float32
        return cls(
            as_inputs(rows[used], single), targets.astype(single), total[used].astype(single)
        )

    def errors(self, network: np.ndarray) -> np.ndarray:
        """Return how far the output falls short of each target."""
        return self.targets - forward(network, self.inputs)[1]

    def loss(self, network: np.ndarray) -> float:
        """Return the weighted sum of squared errors."""
        return float((self.weights * self.errors(network) ** 2).sum(dtype=np.float64))


def descend(network: np.ndarray, examples: Examples) -> Iterator[np.ndarray]:
    """Yield the network after each step, until no damping gives a lower loss."""
    damping, loss, identity = FIRST_DAMPING, examples.loss(network), np.eye(len(network))
    roots = np.sqrt(examples.weights)
    while True:
        errors = roots * examples.errors(network)
        curvature, slope = np.zeros_like(identity), np.zeros_like(network)
        for block in blocks(len(roots), len(network), at_least=2048):
            part = jacobian(network, examples.inputs[:, block], roots[block])
            curvature += part @ part.T
            slope += part @ errors[block]
        while True:
            trial = network + np.linalg.solve(curvature + damping * identity, slope)
            if (trial_loss := examples.loss(trial)) < loss:
                break
            damping *= 10
            if damping > MOST_DAMPING:
                return
        network, loss, damping = trial, trial_loss, max(damping / 10, LEAST_DAMPING)
        yield network
