from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime

from splitvote.estimators import levenberg_marquardt as lm


@pytest.fixture(params=[9, 4])
def problem(request):
    random, n_columns = np.random.default_rng(0), request.param
    inputs = lm.as_inputs(random.normal(size=(3000, n_columns)))
    teacher, network = random.uniform(-0.5, 0.5, (2, 9 * (n_columns + 2) + 1))
    targets = lm.forward(teacher, inputs)[1]
    return network, lm.Examples(inputs, targets, random.integers(1, 9, 3000).astype(float))


def test_forward_is_tanh_at_every_node_even_when_saturated():
    network = np.random.default_rng(0).normal(size=100)
    rows = np.outer([0, 0.1, -1, 1e6, -1e6], np.arange(9))
    first = network[:90].reshape(9, 10)
    expected = np.tanh(np.tanh(rows @ first[:, :9].T + first[:, 9]) @ network[90:99] + network[99])
    assert_allclose(lm.forward(network, lm.as_inputs(rows))[1], expected)


def test_jacobian_matches_finite_differences(problem):
    network, examples = problem
    expected = approx_fprime(network, lambda each: lm.forward(each, examples.inputs)[1])
    assert_allclose(lm.jacobian(network, examples.inputs, np.ones(3000)).T, expected, atol=1e-6)


def test_a_step_solves_the_damped_normal_equations(problem):
    network, examples = problem
    J = lm.jacobian(network, examples.inputs, np.ones(3000))
    errors = examples.targets - lm.forward(network, examples.inputs)[1]
    step = np.linalg.solve(
        J * examples.weights @ J.T + (5000 + 3) * np.eye(len(network)),
        J @ (examples.weights * errors) - 3 * network,
    )
    assert_allclose(next(lm.descend(network, examples, decay=3, damping=5000)), network + step)


@pytest.mark.parametrize("sampled", [False, True])
def test_every_step_gains_and_a_teacher_network_is_learned(problem, sampled):
    network, examples = problem
    steps = lm.descend(network, examples, sampler=np.random.default_rng(0) if sampled else None)
    losses = [lm.evaluate(each, examples).loss for each in (network, *islice(steps, 40))]
    assert (np.diff(losses) < 0).all()
    assert losses[-1] < 1e-3 * losses[0]
