import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from splitvote.estimators import SCALERS, make_model, svm
from splitvote.estimators.distinct import collapse
from splitvote.estimators.gaussian_kernel import find_basis, kernel_times
from splitvote.estimators.interior_point import minimise_hinge_loss
from splitvote.schema import FEATURES
from support.real import real


def noisy(n_rows, n_columns, noise):
    random = np.random.default_rng(0)
    X = random.uniform(-1, 1, (n_rows, n_columns))
    return X, X[:, 0] * X[:, 1] + X[:, 2] / 2 + random.normal(0, noise, n_rows) > 0


def agreement_with_libsvm(model, X, y, queries):
    scale = model["scaler"].transform
    exact = SVC(gamma=1 / X.shape[1]).fit(*collapse(scale(X), y))
    return (exact.predict(scale(queries)) == model.predict(queries)).mean()


@pytest.mark.parametrize("scaler", SCALERS)
@pytest.mark.parametrize("noise", [0.05, 1])
def test_verdicts_equal_libsvm_without_repeats(scaler, noise):
    X, y = noisy(9000, 3, noise)
    model = make_model(scaler, "svm").fit(X[:4200], y[:4200])
    assert model["classifier"].residual_ > 0, "the basis was not used"
    assert agreement_with_libsvm(model, X[:4200], y[:4200], X[4200:]) >= 0.999


@pytest.mark.parametrize("scaler", SCALERS)
def test_verdicts_equal_libsvm_on_real_records(scaler, monkeypatch):
    monkeypatch.setattr(svm, "AFFORDABLE_ROWS", 0)
    table = pd.read_csv(real("kyoto/20150101.csv.gz"), nrows=45_000)
    X, y = table[list(FEATURES)].to_numpy(), (table["label"] < 0).to_numpy()
    model = make_model(scaler, "svm").fit(X[:30_000], y[:30_000])
    assert model["classifier"].residual_ > 0, "the basis was not used"
    assert agreement_with_libsvm(model, X[:30_000], y[:30_000], X[30_000:]) >= 0.999


def test_a_kernel_of_high_rank_is_solved_exactly(monkeypatch):
    monkeypatch.setattr(svm, "FEW_ROWS", 0)
    X, y = noisy(2000, 20, 0.3)
    model = make_model("zscore", "svm").fit(X[:1000], y[:1000])
    assert model["classifier"].residual_ == 0
    assert agreement_with_libsvm(model, X[:1000], y[:1000], X[1000:]) >= 0.999


def test_the_rank_is_capped_where_libsvm_is_not_affordable(monkeypatch):
    for name, value in {"FEW_ROWS": 0, "AFFORDABLE_ROWS": 0, "MAX_RANK": 50}.items():
        monkeypatch.setattr(svm, name, value)
    model = svm.GaussianSVM().fit(*noisy(1000, 20, 0.3))
    assert len(model.landmarks_) == 50
    assert model.residual_ > model.tolerance


def test_the_rank_follows_from_the_tolerance():
    X, _ = noisy(2000, 4, 0)
    ranks = []
    for tolerance in (1e-1, 1e-3):
        basis = find_basis(X, np.ones(2000), tolerance, 1000, np.random.default_rng(0))
        features = kernel_times(X[:300], basis.landmarks, basis.whitener)
        assert np.abs(features @ features.T - rbf_kernel(X[:300])).mean() < tolerance**2
        ranks.append(len(basis.landmarks))
    assert ranks[0] < ranks[1] < 1000


def test_the_linear_solver_equals_libsvm():
    X, y = noisy(300, 5, 0.3)
    costs = np.random.default_rng(0).choice([0.1, 1, 50], 300)
    slopes, intercept = minimise_hinge_loss(X, 2.0 * y - 1, costs, 1e-9)
    exact = SVC(kernel="linear", tol=1e-8).fit(X, y, sample_weight=costs)
    assert_allclose([*slopes, intercept], [*exact.coef_[0], *exact.intercept_], atol=1e-3)
