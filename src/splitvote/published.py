"""The figures that the two papers report, measured in MATLAB on Kyoto's February 2007."""

#: Paper A, about 57,300 rows: accuracy in percent and seconds, by classifier and scaler.
GRID = {
    classifier: dict(zip(("tanh", "minmax01", "minmax11", "zscore"), cells, strict=True))
    for classifier, cells in {
        "knn": [(99.30, 56.1), (99.45, 107.4), (99.41, 103.2), (99.43, 102.4)],
        "wknn": [(99.40, 56.3), (99.48, 102.7), (99.58, 105.3), (99.48, 103.2)],
        "tree": [(99.40, 2.5), (99.47, 2.8), (99.41, 6.3), (98.89, 2.2)],
        "svm": [(99.10, 26.9), (99.15, 36.9), (99.17, 43.4), (99.22, 36.3)],
        "fnn": [(99.36, 5.0), (99.53, 11.0), (99.31, 12.0), (99.43, 12.0)],
    }.items()
}

#: Paper A, 158,570 rows: accuracy in percent and seconds, with 9 features and with 17.
FEATURE_SETS = {
    "knn": ((98.3, 276.0), (99.0, 1001.0)),
    "wknn": ((98.4, 277.0), (99.1, 1019.0)),
    "tree": ((97.2, 3.8), (98.4, 14.0)),
    "svm": ((98.1, 449.0), (98.4, 468.0)),
}

#: Paper B: the conflicts in the last quarter of three days, and each whole day's rows.
CONFLICTS = ((1157, 57278), (456, 57279), (98, 58317))


def why_they_differ(ceiling: float) -> str:
    """A plain word on the gap, given the best accuracy that a file's test rows allow."""
    return (
        "Why they differ: the papers used other days, and accuracy depends more on the day than "
        "on the model. Here, rows with the same nine features carry both labels, so no model of "
        f"them can exceed {ceiling:.2%} on the test rows. Seventeen features do better partly "
        "because three are other detectors' alarms, which give the label away. The published "
        "times are MATLAB's on every row; these are on distinct rows, with one core a cell."
    )
