"""Work through many rows a block at a time, so that temporaries stay in the processor's cache."""

from collections.abc import Iterator

BLOCK_VALUES = 2**16


def blocks(n_rows: int, width: int, at_least: int = 1) -> Iterator[slice]:
    """Cover `n_rows` rows of `width` values each with slices of about `BLOCK_VALUES` values."""
    size = max(at_least, BLOCK_VALUES // max(width, 1))
    for start in range(0, n_rows, size):
        yield slice(start, start + size)
