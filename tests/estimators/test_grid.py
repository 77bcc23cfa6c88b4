from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pandas as pd
import pytest
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

from splitvote.estimators import CLASSIFIERS, SCALERS, TRUSTED_TYPES, blocks, make_model, svm
from splitvote.estimators.distinct import collapse
from splitvote.schema import FEATURES

CELLS = list(product(SCALERS, CLASSIFIERS))
QUERIES = np.random.default_rng(1).integers(0, 7, (500, 9)).astype(float)


def scores(model):
    if hasattr(model, "predict_proba"):
        return model.predict_proba(QUERIES)[:, 1]
    return model.decision_function(QUERIES)


def exemptions(estimator):
    if estimator.get_params().get("distance_weighted") is False:
        return {"check_classifiers_train": "A tied vote is an attack, but argmax picks normal."}
    return {}


@parametrize_with_checks(
    [make_model(name, "knn")["scaler"] for name in SCALERS]
    + [make_model("tanh", name)["classifier"] for name in ("knn", "wknn", "svm")]
    + [make_model("tanh", "fnn", starts=starts)["classifier"] for starts in (1, 2)],
    expected_failed_checks=exemptions,
)
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("scaler", "classifier"), CELLS)
def test_weighted_distinct_rows_equal_repeated_rows_and_survive_saving(
    scaler, classifier, repeated
):
    model = make_model(scaler, classifier).fit(*repeated)
    rows, y, weights = collapse(*repeated)
    order = np.random.default_rng(0).permutation(len(rows))
    weighted = clone(model).fit(rows[order], y[order], sample_weight=weights[order])
    loaded = skops.io.loads(skops.io.dumps(weighted), trusted=TRUSTED_TYPES)
    assert_array_equal(scores(loaded), scores(model))
    assert model.score(*repeated) > 0.8


def test_the_tree_is_cart_with_twenty_splits_on_all_the_rows(repeated):
    X, y = repeated
    model = make_model("minmax01", "tree").fit(X, y)
    stock = DecisionTreeClassifier(max_leaf_nodes=21, random_state=0).fit(X, y)
    assert_allclose(model.predict_proba(X), stock.predict_proba(X))


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_results_do_not_depend_on_threads_or_block_size(classifier, repeated, monkeypatch):
    def run(_=None):
        return scores(make_model("tanh", classifier).fit(*repeated))

    # Networks train in single precision, and BLAS on more threads adds in another order.
    rounding = 0.01 if classifier == "fnn" else 1e-9
    with threadpool_limits(1):
        expected = run()
        with ThreadPoolExecutor(3) as pool:
            assert_array_equal(list(pool.map(run, range(3))), [expected] * 3)
        with monkeypatch.context() as patch:
            patch.setattr(blocks, "BLOCK_VALUES", 100)
            assert_allclose(run(), expected, atol=1e-9)
    with threadpool_limits(2):
        assert_allclose(run(), expected, atol=rounding)


def test_the_svm_basis_does_not_depend_on_block_size(repeated, monkeypatch):
    monkeypatch.setattr(svm, "FEW_ROWS", 0)
    X, y = repeated[0][:, :3], repeated[1]
    model = make_model("tanh", "svm").fit(X, y)
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 100)
    assert model["classifier"].residual_ > 0
    assert_array_equal(clone(model).fit(X, y).predict(X), model.predict(X))


@pytest.mark.parametrize("classifier", ["fnn", "wknn"])
def test_the_verdict_follows_from_the_score(classifier, repeated):
    model = make_model("tanh", classifier).fit(*repeated)
    assert 0 <= scores(model).min() < scores(model).max() <= 1
    assert_array_equal(model.predict(QUERIES), scores(model) >= 0.5)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_rows_that_are_all_alike_give_the_commoner_class(classifier):
    model = make_model("zscore", classifier).fit(np.ones((40, 9)), [0] * 30 + [1] * 10)
    assert not model.predict(QUERIES).any()


def test_frames_are_matched_by_name(repeated):
    X, y = repeated
    frame = pd.DataFrame(X, columns=FEATURES)
    model = make_model("tanh", "knn").fit(frame, y)
    assert_array_equal(model.predict(frame.iloc[:, ::-1].assign(flag="S0")), model.predict(X))
    with pytest.raises(ValueError, match=r"missing.*'count'"):
        model.predict(frame.drop(columns="count"))


@pytest.mark.parametrize(
    ("names", "params", "message"),
    [
        (("robust", "knn"), {}, "Unknown scaler 'robust'.*zscore"),
        (("tanh", "forest"), {}, "Unknown classifier 'forest'.*wknn"),
        (("tanh", "fnn"), {"starts": 0}, "starts must be"),
        (("tanh", "knn"), {"n_neighbours": 0}, "n_neighbours must be"),
        (("tanh", "svm"), {"C": 0}, "C > 0"),
    ],
)
def test_bad_settings_are_refused(names, params, message, repeated):
    with pytest.raises(ValueError, match=message):
        make_model(*names, **params).fit(*repeated)


@pytest.mark.parametrize(("y", "message"), [([1, 1, 1], "both"), ([1, -1, -2], "binary")])
def test_training_needs_exactly_two_classes(y, message):
    with pytest.raises(ValueError, match=message):
        make_model("tanh", "tree").fit(np.eye(3), y)
