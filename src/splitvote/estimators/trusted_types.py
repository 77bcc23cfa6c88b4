"""The types that a saved model may hold, beyond those that skops trusts by itself.

These names are a stored format: a class that moves makes earlier models unreadable.
"""

TRUSTED_TYPES = [
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.tree._tree.Tree",
    "splitvote.estimators.arbiter.Arbiter",
    "splitvote.estimators.minmax_scaler.MinMaxScaler",
    "splitvote.estimators.neighbours.NeighbourClassifier",
    "splitvote.estimators.network.NetworkClassifier",
    "splitvote.estimators.pipeline.DistinctRowPipeline",
    "splitvote.estimators.record_encoder.RecordEncoder",
    "splitvote.estimators.svm.GaussianSVM",
    "splitvote.estimators.tanh_scaler.TanhScaler",
    "splitvote.estimators.zscore_scaler.ZScoreScaler",
]
