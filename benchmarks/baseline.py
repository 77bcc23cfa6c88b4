"""The grid on stock scikit-learn, or with --intel on Intel's accelerated build. Mathematics only.

It takes a table with a header, trains on its first 52.5% and tests on the next 22.5%, and prints
JSON. scikit-learn has no Levenberg–Marquardt, so the network is trained by L-BFGS.
"""

import json
import sys
import time
import warnings
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from splitvote.schema import FEATURES, NORMAL


def _votes(distances: np.ndarray) -> np.ndarray:
    is_exact = distances == 0
    return np.where(is_exact.any(axis=1)[:, None], is_exact, np.maximum(distances, 1e-100) ** -2.0)


def _cell(classifier: str, scaler: str, rows: list[np.ndarray], intel: bool) -> dict[str, Any]:
    warnings.simplefilter("ignore")
    if intel:
        import sklearnex

        sklearnex.patch_sklearn(verbose=False)
    # Imported only now, since the patch works by replacing these modules' classes.
    from sklearn import neighbors, neural_network, pipeline, preprocessing, svm, tree

    steps: list[Any] = [preprocessing.MinMaxScaler((0 if scaler == "minmax01" else -1, 1))]
    if scaler == "tanh":
        steps.append(preprocessing.FunctionTransformer(np.tanh))
    elif scaler == "zscore":
        steps = [preprocessing.StandardScaler()]
    if classifier == "svm":
        steps.append(svm.SVC(C=1, gamma=1 / len(FEATURES)))
    elif classifier == "tree":
        steps.append(tree.DecisionTreeClassifier(max_leaf_nodes=21, random_state=0))
    elif classifier == "fnn":
        steps.append(neural_network.MLPClassifier([9], "tanh", solver="lbfgs", random_state=0))
    else:
        weights = _votes if classifier == "wknn" else "uniform"
        steps.append(neighbors.KNeighborsClassifier(10, weights=weights))
    accuracy = pipeline.make_pipeline(*steps).fit(*rows[:2]).score(*rows[2:])
    return {"scaler": scaler, "classifier": classifier, "accuracy": accuracy}


def main(file: str, intel: bool) -> None:
    table = pd.read_csv(file)
    features, is_attack = table[list(FEATURES)].to_numpy(float), table["label"].to_numpy() != NORMAL
    train, test = (int(share * len(table)) for share in (0.525, 0.75))
    rows = [
        each[part]
        for part in (slice(train), slice(train, test))
        for each in (features, is_attack * 1)
    ]
    cells = product(
        ("svm", "wknn", "knn", "fnn", "tree"), ("tanh", "minmax01", "minmax11", "zscore")
    )
    start = time.perf_counter()
    # Intel's routines spread over the cores by themselves. The stock ones need a process each.
    grid = Parallel(1 if intel else -1)(delayed(_cell)(*cell, rows, intel) for cell in cells)
    print(json.dumps({"grid_seconds": time.perf_counter() - start, "grid": grid}))


if __name__ == "__main__":
    main(sys.argv[1], "--intel" in sys.argv)
