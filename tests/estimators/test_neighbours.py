import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from splitvote.estimators.neighbours import NeighbourClassifier


def brute_force(X, y, query, distance_weighted):
    """The definition, on the repeated rows, one query at a time."""
    distances = np.linalg.norm(X - query, axis=1)
    if distance_weighted and (distances == 0).any():
        return y[distances == 0].mean()
    voters = min(10, len(X))
    tied = np.isclose(distances, np.sort(distances)[voters - 1], rtol=1e-9, atol=0)
    votes = ((distances < distances[tied].min()) & ~tied).astype(float)
    votes[tied] = (voters - votes.sum()) / tied.sum()
    return np.average(y, weights=votes / distances**2 if distance_weighted else votes)


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(
    seed=st.integers(0, 2**32),
    n_rows=st.integers(2, 400),
    n_columns=st.sampled_from([1, 2, 5, 9, 40]),
    levels=st.sampled_from([2, 3, 7, 1000]),
    distance_weighted=st.booleans(),
)
def test_scores_equal_the_definition(seed, n_rows, n_columns, levels, distance_weighted):
    random = np.random.default_rng(seed)
    # Tenths are not exact in binary, so these ties hold only to within rounding.
    X = random.integers(0, levels, (n_rows, n_columns)) / 10
    y = np.append([0, 1], random.integers(0, 2, n_rows - 2))
    queries = np.vstack([X[:5], random.integers(0, 2 * levels, (15, n_columns)) / 20])
    expected = np.array([brute_force(X, y, query, distance_weighted) for query in queries])

    order = random.permutation(n_rows)
    model = NeighbourClassifier(distance_weighted=distance_weighted).fit(X[order], y[order])
    assert_allclose(model.predict_proba(queries)[:, 1], expected, atol=1e-8)
    assert_array_equal(model.predict(queries), expected.round(8) >= 0.5)


@pytest.mark.parametrize("distance_weighted", [False, True])
def test_a_wide_tie_is_shared_and_a_tied_vote_is_an_attack(distance_weighted):
    X, y = np.vstack([np.eye(60), -np.eye(60)]), np.repeat([0, 1], 60)
    model = NeighbourClassifier(distance_weighted=distance_weighted).fit(X, y)
    assert model.predict_proba(np.zeros((1, 60))).tolist() == [[0.5, 0.5]]
    assert model.predict(np.zeros((1, 60))).tolist() == [1]
