"""Taking the quotes off a table's rows, so that one character splits them into cells."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from splitvote.errors import InputError
from splitvote.readers.layout import Layout
from splitvote.readers.lines import Lines

#: ASCII's own field separator, which stands between cells once their quotes are off.
_BETWEEN = "\x1f"
_ROWS_PER_BLOCK = 20_000

#: Rows as written, the same rows with no quoting, and the character that splits those.
Unquoted = tuple[Lines, pa.Array, str]


def unquoted(blocks: Iterator[Lines], layout: Layout) -> Iterator[Unquoted]:
    """The rows of each block. Only those with quotes take the slow way through `csv`."""
    delimiter = layout.delimiter
    for block in blocks:
        quoted = block.matching('"') & layout.quoted
        with_quotes = block.text.filter(quoted)
        if (pc.count_substring(with_quotes, '"').to_numpy() % 2).any():
            # A cell may run over lines and blocks, so the rest of the file goes row by row.
            yield from _over_lines(chain([block], blocks), delimiter)
            return
        text = block.text
        if delimiter == " ":
            text = pc.replace_substring_regex(pc.utf8_trim(text, " "), " +", " ")
        if quoted.any() or len(delimiter.encode()) > 1 or delimiter in "\0\r\n":
            rows = [_next_row(_reader([line], delimiter)) for line in with_quotes.to_pylist()]
            bare = pa.array([row or "" for row in rows], pa.string())
            text = pc.replace_substring(text, delimiter, _BETWEEN)
            yield block, pc.replace_with_mask(text, quoted, bare), _BETWEEN
        else:
            yield block, text, delimiter


def _reader(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _next_row(reader: Iterator[list[str]]) -> str | None:
    """The next row's cells, joined. None if its quoting is wrong, or if there is none."""
    try:
        return _BETWEEN.join(next(reader)).replace("\n", " ")
    except (csv.Error, StopIteration):
        return None


def _over_lines(blocks: Iterator[Lines], delimiter: str) -> Iterator[Unquoted]:
    taken: list[tuple[int, str]] = []
    unfinished = None

    def feed() -> Iterator[str]:
        nonlocal unfinished
        for block in blocks:
            unfinished = block.unfinished
            for number, line in zip(block.numbers.tolist(), block.text.to_pylist(), strict=True):
                taken.append((number, line))
                yield line + "\n"

    reader = _reader(feed(), delimiter)
    more = True
    while more:
        numbers, texts, rows = [], [], []
        for _ in range(_ROWS_PER_BLOCK):
            taken.clear()
            row = _next_row(reader)
            if not (more := bool(taken)):
                break
            if row is None and len(taken) > 1:
                raise InputError(
                    f"a quote opens on line {taken[0][0]} and is not properly closed. "
                    "Close or remove it; if the file is cut off, fetch it again."
                )
            numbers.append(taken[0][0])
            texts.append(" ".join(line for _, line in taken))
            rows.append(row or "")
        lines = Lines(pa.array(texts, pa.string()), np.array(numbers, np.int64), unfinished)
        yield lines, pa.array(rows, pa.string()), _BETWEEN
