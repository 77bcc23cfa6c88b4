"""Real records, which are kept outside the project because their terms are not established."""

import os
from pathlib import Path

import pytest

BESIDE_THE_CHECKOUT = Path(__file__).parents[3] / "shared" / "data"


def real(name):
    """The path of a real file or folder. The calling test is skipped where it is absent."""
    path = Path(os.environ.get("REAL_RECORDS", BESIDE_THE_CHECKOUT)) / name
    if not path.exists():
        pytest.skip(f"{name} is not here: point REAL_RECORDS at a folder that holds it")
    return path
