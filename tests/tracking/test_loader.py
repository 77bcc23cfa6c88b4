import os

import pytest
import skops.io
from sklearn.preprocessing import FunctionTransformer
from skops.io.exceptions import UntrustedTypesFoundException

from splitvote.tracking.loader import read_detector


def test_a_saved_detector_cannot_bring_types_of_its_own(tmp_path):
    models = dict.fromkeys(["fnn", "wknn", "arbiter"], FunctionTransformer(os.system))
    skops.io.dump({"format": 1, "models": models}, tmp_path / "detector.skops")
    with pytest.raises(UntrustedTypesFoundException):
        read_detector(tmp_path / "detector.skops")
