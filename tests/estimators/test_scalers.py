import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from splitvote.estimators import SCALERS, make_model


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("tanh", np.tanh([-1, 0, 1, 3])),
        ("minmax01", [0, 0.5, 1, 2]),
        ("minmax11", [-1, 0, 1, 3]),
        ("zscore", [-0.5, 0.75, 2, 4.5]),
    ],
)
def test_formula_holds_within_and_beyond_the_training_range(name, expected):
    scaler = make_model(name, "knn")["scaler"].fit([[10], [20], [99]], sample_weight=[4, 1, 0])
    assert_allclose(scaler.transform([[10], [15], [20], [30]]).ravel(), expected)


@pytest.mark.parametrize("name", SCALERS)
def test_a_constant_column_maps_to_zero(name):
    scaler = make_model(name, "knn")["scaler"].fit([[0.1]] * 3)
    assert_array_equal(scaler.transform([[0.1], [5]]), 0)
