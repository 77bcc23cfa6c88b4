import numpy as np
import pandas as pd
import pytest

from splitvote.estimators import make_model
from splitvote.schema import FEATURES
from support.real import real


@pytest.mark.parametrize("starts", [1, 6])
def test_a_curved_boundary_is_learned(starts):
    X = np.random.default_rng(0).uniform(0, 100, (3000, 2))
    y = np.linalg.norm(X - 50, axis=1) < 35
    model = make_model("minmax01", "fnn", starts=starts).fit(X[:2000], y[:2000])
    assert model.score(X[2000:], y[2000:]) > 0.97


def test_one_start_is_one_network_of_a_hundred_weights(repeated):
    model = make_model("tanh", "fnn", starts=1).fit(*repeated)
    assert model["classifier"].networks_.shape == (1, 9 * 10 + 10)


def test_the_seed_changes_the_networks_but_hardly_the_verdicts():
    days = [pd.read_csv(path, sep="\t") for path in sorted(real("kyoto/2006-11").glob("*.tsv"))[:8]]
    week = pd.concat(days[:7])
    models = [
        make_model("tanh", "fnn", seed).fit(week[list(FEATURES)], week["label"] < 0)
        for seed in range(3)
    ]
    verdicts = np.array([model.predict(days[7]) for model in models])
    assert not np.allclose(models[0][-1].networks_, models[1][-1].networks_)
    assert (verdicts != verdicts[0]).mean(axis=1).max() < 0.01
