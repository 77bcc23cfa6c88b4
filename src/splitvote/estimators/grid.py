"""The grid's scalers and classifiers, by name."""

from collections.abc import Callable
from functools import partial
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.tree import DecisionTreeClassifier

from splitvote.estimators.minmax_scaler import MinMaxScaler
from splitvote.estimators.neighbours import NeighbourClassifier
from splitvote.estimators.network import NetworkClassifier
from splitvote.estimators.pipeline import DistinctRowPipeline
from splitvote.estimators.svm import GaussianSVM
from splitvote.estimators.tanh_scaler import TanhScaler
from splitvote.estimators.zscore_scaler import ZScoreScaler

MAX_SPLITS = 20

_SCALERS: dict[str, Callable[[], BaseEstimator]] = {
    "tanh": TanhScaler,
    "minmax01": MinMaxScaler,
    "minmax11": partial(MinMaxScaler, symmetric=True),
    "zscore": ZScoreScaler,
}
_CLASSIFIERS: dict[str, Callable[[], BaseEstimator]] = {
    "knn": NeighbourClassifier,
    "wknn": partial(NeighbourClassifier, distance_weighted=True),
    "tree": partial(DecisionTreeClassifier, max_leaf_nodes=MAX_SPLITS + 1),
    "svm": GaussianSVM,
    "fnn": NetworkClassifier,
}

SCALERS = tuple(_SCALERS)
CLASSIFIERS = tuple(_CLASSIFIERS)


def make_model(
    scaler: str, classifier: str, random_state: int | None = 0, **classifier_params: Any
) -> DistinctRowPipeline:
    """Return one cell of the grid, unfitted: a pipeline of the steps "scaler" and "classifier".

    >>> model = make_model("tanh", "wknn").fit([[0], [0], [9], [10]], [0, 0, 1, 1])
    >>> model.predict([[1], [8]]).tolist()
    [0, 1]
    """
    if scaler not in SCALERS:
        raise ValueError(f"Unknown scaler {scaler!r}. Choose one of {', '.join(SCALERS)}.")
    if classifier not in CLASSIFIERS:
        raise ValueError(
            f"Unknown classifier {classifier!r}. Choose one of {', '.join(CLASSIFIERS)}."
        )
    # The network that is served has to be steady. The others have to show what their scaler does.
    served = {"standardise": True} if (scaler, classifier) == ("tanh", "fnn") else {}
    estimator = _CLASSIFIERS[classifier]().set_params(**served | classifier_params)
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=random_state)
    return DistinctRowPipeline([("scaler", _SCALERS[scaler]()), ("classifier", estimator)])
