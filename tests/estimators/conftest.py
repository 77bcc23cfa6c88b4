import numpy as np
import pandas as pd
import pytest

from splitvote.schema import FEATURES


@pytest.fixture(scope="session")
def repeated():
    """Synthetic features with many repeats, some of which carry both labels."""
    random = np.random.default_rng(0)
    X = random.integers(0, 6, (300, 9)).astype(float)[random.integers(0, 300, 1500)]
    return X, (X[:, 0] + X[:, 1] + random.normal(0, 1, len(X)) > 4).astype(int)


@pytest.fixture(scope="session")
def make_records():
    """Make synthetic records whose service gives attacks away, and whose count hints at them."""

    def make(n_rows, attack_share=0.5, seed=0):
        random = np.random.default_rng(seed)
        is_attack = (random.random(n_rows) < attack_share).astype(int)
        records = pd.DataFrame(random.integers(0, 2, (n_rows, 9)), columns=FEATURES)
        records["count"] = np.round(20 + 4 * random.normal(2.5 * is_attack))
        records["service"] = np.where(is_attack, "telnet", random.choice(["dns", "http"], n_rows))
        records["duration"] = random.integers(0, 30, n_rows) / 10
        return records, is_attack

    return make
