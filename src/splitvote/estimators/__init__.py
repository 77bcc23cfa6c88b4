"""The grid's scalers and classifiers, and the arbiter, as scikit-learn estimators."""

from splitvote.estimators.arbiter import Arbiter
from splitvote.estimators.grid import CLASSIFIERS, SCALERS, make_model
from splitvote.estimators.trusted_types import TRUSTED_TYPES

__all__ = ["CLASSIFIERS", "SCALERS", "TRUSTED_TYPES", "Arbiter", "make_model"]
