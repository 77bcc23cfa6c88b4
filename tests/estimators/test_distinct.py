from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

from splitvote.estimators import distinct
from splitvote.estimators.distinct import collapse, distinct_rows

tables = arrays(
    float,
    st.tuples(st.integers(0, 30), st.integers(1, 3)),
    elements=st.sampled_from([0.0, -0.0, 1.0, 1 + 2**-52, -1.0, np.inf, np.nan, -np.nan]),
    fill=st.nothing(),
)


def spelled(rows):
    return [repr(row) for row in (rows + 0.0).tolist()]


@settings(derandomize=True, deadline=None, database=None)
@given(tables)
def test_each_row_is_kept_once_in_an_order_of_its_own(table):
    rows, inverse = distinct_rows(table)
    assert_array_equal(rows[inverse], table)
    assert sorted(spelled(rows)) == sorted(set(spelled(table)))
    assert_array_equal(distinct_rows(table[::-1])[0], rows)


def test_rows_that_share_a_hash_stay_apart(monkeypatch, repeated):
    X, _ = repeated
    monkeypatch.setattr(distinct, "_hash", lambda bits: bits[:, 0])
    rows, inverse = distinct_rows(X)
    assert_array_equal(rows[inverse], X)
    assert len(rows) == len(np.unique(X, axis=0))
    assert_array_equal(distinct_rows(X[::-1])[0], rows)


def test_weights_count_each_pair_of_row_and_label(repeated):
    X, y = repeated
    rows, labels, weights = collapse(X, y)
    found = dict(zip(zip(spelled(rows), labels, strict=True), weights, strict=True))
    assert found == Counter(zip(spelled(X), y, strict=True))


def test_collapsing_in_parts_equals_collapsing_at_once(repeated):
    X, y = repeated
    parts = collapse(X[700:], y[700:]), collapse(X[:700], y[:700])
    joined = collapse(*map(np.concatenate, zip(*parts, strict=True)))
    for got, expected in zip(joined, collapse(X, y), strict=True):
        assert_array_equal(got, expected)


def test_no_rows_collapse_to_no_rows():
    assert [part.shape for part in collapse(np.empty((0, 9)), [])] == [(0, 9), (0,), (0,)]


def test_nullable_columns_become_nan():
    rows, inverse = distinct_rows(pd.DataFrame({"a": pd.array([1, None, None]), "b": 2.0}))
    assert_array_equal(rows[inverse], [[1, 2], [np.nan, 2], [np.nan, 2]])


@pytest.mark.parametrize(
    ("y", "weights", "message"),
    [
        ([0], None, "a label for each"),
        ([0, np.nan], None, "labels are missing"),
        ([0, 1], [1], "2 values of sample_weight"),
        ([0, 1], [1, -1], "negative"),
        ([0, 1], [1, np.nan], "finite"),
        ([0, 1], [0, 0], "zero"),
    ],
)
def test_bad_labels_and_weights_are_refused(y, weights, message):
    with pytest.raises(ValueError, match=message):
        collapse([[1], [2]], y, weights)
