"""Traffic comes in visits: bursts of connections from one source."""

import numpy as np
import pandas as pd

SECONDS_A_DAY = 86_400


def bursts(
    rows: int, size: float, gap_seconds: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's visit (a number up to `rows`), and the seconds since that visit began."""
    visit = np.cumsum(rng.random(rows) < 1 / size)
    elapsed = pd.Series(rng.exponential(gap_seconds, rows)).groupby(visit).cumsum()
    return visit, elapsed.to_numpy()
