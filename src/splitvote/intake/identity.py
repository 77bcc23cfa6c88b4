"""Recognising rows by their content, whatever file, line or order they came in."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from splitvote.digest import digest
from splitvote.schema import COLUMNS

CONTENT = tuple(name for name in COLUMNS if name not in ("source_file", "line"))

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_HEX = np.frombuffer(b"0123456789abcdef", np.uint8)


def row_hashes(table: pa.Table, columns: Sequence[str] = CONTENT) -> np.ndarray:
    """A 64-bit hash of each row's values in `columns`."""
    hashes = np.zeros(len(table), np.uint64)
    for name in columns:
        hashes = (hashes ^ _value_hashes(table[name])) * _MIXER
    return pd.util.hash_array(hashes)


def _value_hashes(column: pa.ChunkedArray) -> np.ndarray:
    if column.null_count == len(column):
        return np.zeros(1, np.uint64)
    if pa.types.is_string(column.type):
        encoded = pc.dictionary_encode(column.fill_null("").combine_chunks())
        words = encoded.dictionary.to_numpy(zero_copy_only=False)
        hashes = pd.util.hash_array(words, categorize=False)[encoded.indices.to_numpy()]
    else:
        numbers = column.cast(pa.int64()) if pa.types.is_timestamp(column.type) else column
        values = numbers.cast(pa.float64(), safe=False).fill_null(0).to_numpy()
        hashes = pd.util.hash_array(values + 0.0) + _MIXER  # Adding 0.0 makes -0.0 into 0.0.
    return np.where(column.is_null().to_numpy(), np.uint64(0), hashes)


def rows_digest(hashes: np.ndarray) -> str:
    """A fingerprint of a set of rows, in any order."""
    return digest(np.sort(hashes).tobytes())


def table_row_ids(table: pa.Table, day: date) -> pa.Array:
    """Ids for rows that came without one.

    An id follows from the row's content without its label, and from how many equal rows come
    before it. So a correction that adds, drops or relabels rows leaves the others' ids alone,
    and late labels stay with their rows.
    """
    content = row_hashes(table, [name for name in CONTENT if name not in ("row_id", "label")])
    repeat = pd.Series(content).groupby(content, sort=False).cumcount().to_numpy(np.uint64)
    keys = pd.util.hash_array(content + (repeat + np.uint64(day.toordinal() << 32)) * _MIXER)
    octets = keys.astype(">u8").view(np.uint8).reshape(-1, 8)
    # The letter in front keeps a spreadsheet from taking an id for a number.
    letters = np.full((len(keys), 17), ord("r"), np.uint8)
    letters[:, 1::2], letters[:, 2::2] = _HEX[octets >> 4], _HEX[octets & 15]
    return pa.array(letters.view("S17").ravel()).cast(pa.string())
