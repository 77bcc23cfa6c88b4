"""Deriving Kyoto's nine features from raw connections."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from splitvote.schema import FEATURES

WINDOW_ROWS = 100
RECENT_SECONDS = 2
SYN_ERROR = "S0"
#: Rows compared at once: few enough that a hundred passes over them stay in the processor's cache.
_BLOCK_ROWS = 2**15


def derive_features(records: pd.DataFrame) -> pd.DataFrame:
    """The nine features of one day's connections, which must already be in order.

    Each row is compared with the hundred before it, and with the hundred before it that went to
    the same destination port. A row never counts itself, and a share of nothing is 0.
    """
    source, source_port, host, port, service = (
        pd.factorize(records[name])[0].astype(np.int32)
        for name in ("source_ip", "source_port", "destination_ip", "destination_port", "service")
    )
    error = (records["flag"] == SYN_ERROR).to_numpy(dtype=bool, na_value=False)
    second = records["start_time"].dt.tz_convert(None).to_numpy("datetime64[s]").astype(np.int64)

    recent = _recent_counts(second, host, service, error)
    to_host, host_service, host_errors, to_service, service_errors = recent

    by_port = np.argsort(port, kind="stable")
    history = np.empty((5, len(records)), np.uint8)
    history[:, by_port] = _history_counts(
        *(column[by_port] for column in (port, host, source, source_port, service, error))
    )
    pair, pair_port, pair_errors, served, served_errors = history

    columns = (
        to_host,
        _share(host_service, to_host),
        _share(host_errors, to_host),
        _share(service_errors, to_service),
        pair,
        served,
        _share(pair_port, pair),
        _share(pair_errors, pair),
        _share(served_errors, served),
    )
    return pd.DataFrame(dict(zip(FEATURES, columns, strict=True)), index=records.index, dtype=float)


def _lags(rows: int) -> Iterator[tuple[slice, slice]]:
    """Slices that pair every row with each of the hundred rows before it."""
    for start in range(0, rows, _BLOCK_ROWS):
        stop = min(start + _BLOCK_ROWS, rows)
        for lag in range(1, min(WINDOW_ROWS + 1, stop)):
            first = max(start, lag)
            yield slice(first, stop), slice(first - lag, stop - lag)


def _recent_counts(
    second: np.ndarray, host: np.ndarray, service: np.ndarray, error: np.ndarray
) -> np.ndarray:
    counts = np.zeros((5, len(host)), np.uint8)
    earliest = second - RECENT_SECONDS
    for now, then in _lags(len(host)):
        recent = second[then] >= earliest[now]
        to_host = recent & (host[then] == host[now])
        alike = recent & (service[then] == service[now])
        hits = (to_host, to_host & alike, to_host & error[then], alike, alike & error[then])
        counts[:, now] += np.array(hits).view(np.uint8)
    return counts


def _history_counts(
    port: np.ndarray,
    host: np.ndarray,
    source: np.ndarray,
    source_port: np.ndarray,
    service: np.ndarray,
    error: np.ndarray,
) -> np.ndarray:
    """The counts over each port's history, for rows that are sorted by port."""
    counts = np.zeros((5, len(host)), np.uint8)
    for now, then in _lags(len(host)):
        to_host = (port[then] == port[now]) & (host[then] == host[now])
        pair = to_host & (source[then] == source[now])
        served = to_host & (service[then] == service[now])
        same_port = source_port[then] == source_port[now]
        hits = (pair, pair & same_port, pair & error[then], served, served & error[then])
        counts[:, now] += np.array(hits).view(np.uint8)
    return counts


#: Every share that a window can give, rounded as printing with two decimals rounds it.
_SHARES = np.array(
    [
        [round(part / whole, 2) if whole else 0.0 for whole in range(WINDOW_ROWS + 1)]
        for part in range(WINDOW_ROWS + 1)
    ]
)


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return _SHARES[part, whole]
