"""Splitting the lines of a delimited table into cells."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from splitvote.errors import InputError
from splitvote.readers.cells import Cells, cut_off
from splitvote.readers.layout import Layout
from splitvote.readers.lines import Lines, mask
from splitvote.schema import COLUMNS

BLANK = r'^[\s\x{a0},;|"]*$'
_COMMENT = r'^\s*"?#'
#: What a spreadsheet writes in a cell that it cannot work out or fit: a bad row, not a comment.
_CELL_ERROR = r'^"?(#N/A|#[A-Z/0]+[!?]|#+)"?[\t,;|]+[^\t,;|]'
_QUOTED_ROWS_PER_BLOCK = 20_000
#: ASCII's own field separator, which stands between cells once their quotes are off.
_BETWEEN = "\x1f"


def table_cells(blocks: Iterable[Lines], layout: Layout, places: dict[str, int]) -> Iterator[Cells]:
    """The cells of a table's rows. Titles, headers, comments and empty rows are left out."""
    preamble = pa.array(layout.preamble, pa.string())
    body = (block.where(~mask(pc.is_in(block.text, preamble))) for block in blocks)
    for lines, fields in _split(body, layout.delimiter):
        skipped = lines.matching(f"{BLANK}|{_COMMENT}")
        if skipped.any():
            skipped &= ~lines.matching(_CELL_ERROR)
            lines, fields = lines.where(~skipped), fields.filter(~skipped)
        yield pick(lines, fields, len(layout.header), places)


def _split(blocks: Iterator[Lines], delimiter: str) -> Iterator[tuple[Lines, pa.Array]]:
    for block in blocks:
        if block.matching('"').any():
            # A quoted cell may run over lines and blocks, so the rest goes row by row.
            yield from _split_quoted(chain([block], blocks), delimiter)
        elif delimiter == " ":
            yield block, pc.utf8_split_whitespace(pc.utf8_trim_whitespace(block.text))
        else:
            yield block, pc.split_pattern(block.text, delimiter)


def _split_quoted(blocks: Iterator[Lines], delimiter: str) -> Iterator[tuple[Lines, pa.Array]]:
    taken: list[tuple[int, str]] = []
    unfinished = None

    def feed() -> Iterator[str]:
        nonlocal unfinished
        for block in blocks:
            unfinished = block.unfinished
            for number, line in zip(block.numbers.tolist(), block.text.to_pylist(), strict=True):
                taken.append((number, line))
                yield line

    reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True)
    more = True
    while more:
        numbers, texts, joined = [], [], []
        for _ in range(_QUOTED_ROWS_PER_BLOCK):
            taken.clear()
            try:
                cells = next(reader)
            except StopIteration:
                more = False
                break
            except csv.Error:
                if len(taken) > 1:
                    raise InputError(
                        f"a quote opens on line {taken[0][0]} and is not properly closed. "
                        "Close or remove it; if the file is cut off, fetch it again."
                    ) from None
                cells = []
            numbers.append(taken[0][0])
            texts.append(" ".join(line for _, line in taken))
            joined.append(_BETWEEN.join(cells))
        lines = Lines(pa.array(texts, pa.string()), np.array(numbers, np.int64), unfinished)
        yield lines, pc.split_pattern(pa.array(joined, pa.string()), _BETWEEN)


def pick(lines: Lines, fields: pa.Array, width: int, places: dict[str, int]) -> Cells:
    """Take the named places from each row of fields, and set aside rows of another width."""
    offsets, values = fields.offsets.to_numpy(), fields.values
    starts, counts = offsets[:-1], np.diff(offsets)
    whole = counts == width
    if (wide := counts > width).any():
        # Empty fields after the last column are a spreadsheet's padding.
        filled = np.append(0, np.cumsum(mask(pc.not_equal(pc.utf8_trim_whitespace(values), ""))))
        whole[wide] = filled[offsets[1:][wide]] == filled[starts[wide] + width]
    starts = starts[whole]
    columns = {column: values.take(starts + place) for column, place in places.items()}
    rows = lines.where(whole)
    if len(rows) > 1 and rows.numbers[-1] == lines.unfinished and counts[-1] == width:
        for column, place in places.items():
            if place == width - 1 and _ends_early(columns[column], column):
                raise cut_off(int(rows.numbers[-1]))
    wordings = {n: f"{n} fields where {width} belong" for n in np.unique(counts[~whole]).tolist()}
    return Cells(columns, rows, lines.where(~whole), [wordings[n] for n in counts[~whole].tolist()])


def _ends_early(values: pa.Array, column: str) -> bool:
    """Whether a file's very last value looks like the start of one. Many whole files lack a
    final line end, so that alone proves nothing."""
    last, earlier = values[-1].as_py(), values[:-1]
    if last in pc.unique(earlier).to_pylist():
        return False
    if column in ("protocol", "flag", "label"):
        return bool(mask(pc.starts_with(earlier, last)).any())
    if COLUMNS[column].kind == "number":
        # Kyoto writes every rate with two decimals, so a shorter one has lost some.
        lengths = pc.unique(pc.binary_length(earlier)).to_pylist()
        if len(earlier) >= 10 and len(lengths) == 1:
            return bool(len(last) < lengths[0])
    return not last
