"""Splitting the lines of a delimited table into cells."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from splitvote.errors import InputError
from splitvote.readers.cells import Cells, cut_off
from splitvote.readers.layout import Layout
from splitvote.readers.lines import Lines, mask
from splitvote.readers.names import candidates
from splitvote.readers.quoting import unquoted
from splitvote.schema import COLUMNS
from splitvote.settings.input import InputSettings

_BLANK = r'^[\s\x{a0},;|"]*$'
_COMMENT = r'^\s*"?#'
#: What a spreadsheet writes in a cell that it cannot work out or fit: a bad row, not a comment.
_CELL_ERROR = r'^"?(#N/A|#[A-Z/0]+[!?]|#+)"?[\t,;|]+[^\t,;|]'
_HAS_NUMBER = r"(^|[\s,;|\x1f])-?\d+([\s,;|.\x1f]|$)"


def table_cells(
    blocks: Iterable[Lines], layout: Layout, places: dict[str, int], settings: InputSettings
) -> Iterator[Cells]:
    """The cells of a table's rows. Titles, headers, comments and empty rows are left out."""
    preamble = pa.array(layout.preamble, pa.string())
    body = (block.where(~mask(pc.is_in(block.text, preamble))) for block in blocks)
    for lines, bare, delimiter in unquoted(body, layout):
        skipped = lines.matching(f"{_BLANK}|{_COMMENT}")
        if skipped.any():
            skipped &= ~lines.matching(_CELL_ERROR)
        if layout.preamble:
            skipped |= _header_rows(Lines(bare, lines.numbers), delimiter, layout, places, settings)
        if skipped.any():
            lines, bare = lines.where(~skipped), bare.filter(~skipped)
        yield _pick(lines, bare, delimiter, len(layout.header), places)


def _pick(
    lines: Lines, bare: pa.Array, delimiter: str, width: int, places: dict[str, int]
) -> Cells:
    """Take the named places from each row, and set aside rows of another width."""
    columns = _by_arrow(Lines(bare, lines.numbers), delimiter, width, places)
    counts = np.full(len(lines), width)
    whole = counts == width
    if columns is None:
        fields = pc.split_pattern(bare, delimiter)
        offsets, values = fields.offsets.to_numpy(), fields.values
        starts, counts = offsets[:-1], np.diff(offsets)
        whole = counts == width
        if (wide := counts > width).any():
            # Empty fields after the last column are a spreadsheet's padding.
            filled = np.cumsum(mask(pc.not_equal(pc.utf8_trim_whitespace(values), "")))
            whole[wide] = filled[offsets[1:][wide] - 1] == filled[starts[wide] + width - 1]
        columns = {column: values.take(starts[whole] + place) for column, place in places.items()}
    rows = lines.where(whole)
    if len(rows) > 1 and rows.numbers[-1] == lines.unfinished and counts[-1] == width:
        for column, place in places.items():
            if place == width - 1 and _ends_early(columns[column], column):
                raise cut_off(int(rows.numbers[-1]))
    wordings = {
        n: f"the wrong number of fields: {n}, not {width}"
        for n in np.unique(counts[~whole]).tolist()
    }
    return Cells(columns, rows, lines.where(~whole), [wordings[n] for n in counts[~whole].tolist()])


def _by_arrow(
    lines: Lines, delimiter: str, width: int, places: dict[str, int]
) -> dict[str, pa.Array] | None:
    """The columns by Arrow's parser, which is the faster way if every row has the same width."""
    data, names = lines.joined(), [str(place) for place in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=len(data) + 1, column_names=names
            ),
            pyarrow.csv.ParseOptions(delimiter=delimiter, quote_char=False),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.string()),
                include_columns=[names[place] for place in places.values()],
            ),
        )
    except pa.ArrowInvalid:
        return None
    columns = {column: table[names[place]].combine_chunks() for column, place in places.items()}
    return columns if len(table) == len(lines) else None


def _header_rows(
    lines: Lines, delimiter: str, layout: Layout, places: dict[str, int], settings: InputSettings
) -> np.ndarray:
    """Which rows are headers, as joined tables have. Each must put the columns where they were."""
    headers = np.zeros(len(lines), bool)
    names = (re.sub("[^a-zA-Z0-9]+", ".*", layout.header[place]) for place in places.values())
    # Two cheap tests leave next to no rows to be looked at one by one.
    suspect = ~lines.matching(_HAS_NUMBER)
    suspect[suspect.copy()] = lines.where(suspect).matching("(?i)" + "|".join(names))
    for row in np.flatnonzero(suspect):
        found = candidates(lines.text[row].as_py().split(delimiter), settings)
        if 2 * len(found.keys() & places.keys()) > len(places):
            if any(found.get(column, [None])[0] != place for column, place in places.items()):
                raise InputError(
                    f"line {lines.numbers[row]} is a second header, with other columns than the "
                    "first. Save each table as a file of its own."
                )
            headers[row] = True
    return headers


def _ends_early(values: pa.Array, column: str) -> bool:
    """Whether a file's very last value looks like the start of one. Many whole files lack a
    final line end, so that alone proves nothing."""
    last, earlier = values[-1].as_py(), values[:-1]
    if last in pc.unique(earlier).to_pylist():
        return False
    if column in ("protocol", "flag", "label"):
        return bool(mask(pc.starts_with(earlier, last)).any())
    if COLUMNS[column].kind in ("number", "time") or column == "community_id":
        # Where every other value has one length, as Kyoto's rates do, a shorter one has lost some.
        lengths = pc.unique(pc.binary_length(earlier)).to_pylist()
        if len(earlier) >= 10 and len(lengths) == 1:
            return bool(len(last) < lengths[0])
    return not last
