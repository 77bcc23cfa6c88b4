"""Working out, from its first lines, how a delimited table is laid out."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from splitvote.errors import InputError
from splitvote.readers.names import candidates, check_width
from splitvote.schema import FEATURES, KYOTO_COLUMNS
from splitvote.settings.input import IGNORED, InputSettings

_DELIMITERS = ("\t", ",", ";", "|", " ")
_NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?%?")
_CLOCK = re.compile(r"\d\d?:\d\d:\d\d([.,]\d+)?(\s*[AP]M)?", re.IGNORECASE)
_FLAG = re.compile(r"S[0-3FH]|SHR|REJ|RST[OR]|RSTOS0|RSTRH|OTH", re.IGNORECASE)
_FLAG_PLACE = KYOTO_COLUMNS.index("flag")
#: Kyoto's rows are passed around whole, or cut after the flag, the detectors or the label.
_KYOTO_WIDTHS = (14, 17, 18, 23, 24)


@dataclass(frozen=True)
class Layout:
    """A table's delimiter, a name for each of its columns, and the lines that are not rows."""

    delimiter: str
    header: Sequence[str]
    preamble: Sequence[str] = ()
    quoted: bool = True


@dataclass(frozen=True)
class _Row:
    cells: list[str]
    lines: Sequence[str]

    @property
    def width(self) -> int:
        """The number of cells up to the last that is filled."""
        return max((place for place, cell in enumerate(self.cells, 1) if cell), default=0)

    @property
    def is_data(self) -> bool:
        numbers = [cell for cell in self.cells if _NUMBER.fullmatch(cell)]
        # pandas heads unnamed columns 0, 1, 2 and so on.
        counting = any(numbers == [str(n + one) for n in range(len(numbers))] for one in (0, 1))
        return len(numbers) >= len(FEATURES) - 2 and not counting


def _rows(head: Sequence[str], delimiter: str) -> Iterator[_Row]:
    reader = csv.reader(head, delimiter=delimiter, skipinitialspace=True)
    start = 0
    # The wrong delimiter can make one endless field of a table; the right one is tried too.
    with suppress(csv.Error):
        for cells in reader:
            yield _Row([cell.strip() for cell in cells], head[start : reader.line_num])
            start = reader.line_num


def _lines_of(rows: Sequence[_Row]) -> list[str]:
    return [line for row in rows if not row.is_data for line in row.lines]


def find_header(head: Sequence[str], settings: InputSettings) -> Layout | None:
    """The layout by the line that names the most record columns, if any names two."""
    best, most = None, 1
    for delimiter in _DELIMITERS:
        rows = list(_rows(head, delimiter))
        for place, row in enumerate(rows):
            known = len(candidates(row.cells[: settings.max_columns + 1], settings))
            # Any sentence of a title splits at its spaces.
            if known > most and (delimiter != " " or 2 * known > row.width):
                header = _with_row_names(row, rows[place + 1 :])
                best, most = Layout(delimiter, header, _lines_of(rows[: place + 1])), known
    return best


def _with_row_names(header: _Row, below: Sequence[_Row]) -> list[str]:
    """The header's names. R leaves out the one above its row numbers."""
    rows = [row for row in below if row.is_data]
    numbers = {row.cells[0] for row in rows if row.width == len(header.cells) + 1}
    if rows and len(numbers) == len(rows) and all(map(str.isdigit, numbers)):
        return ["", *header.cells]
    # Empty names at the end are padding, unless the rows are as wide.
    widths = Counter(len(row.cells) for row in below if row.width).most_common(1)
    padded = widths and widths[0][0] == len(header.cells)
    return header.cells if padded else header.cells[: header.width]


def find_layout(head: Sequence[str], settings: InputSettings) -> Layout | None:
    """The layout by the header, else by `input.columns`, else as Kyoto's. None if no table."""
    named = find_header(head, settings)
    if named and candidates(named.header, settings).keys() >= set(FEATURES):
        return named
    delimiter, rows = max(
        ((delimiter, list(_rows(head, delimiter))) for delimiter in _DELIMITERS),
        key=lambda split: sum(row.is_data for row in split[1]),
    )
    data = [row for row in rows if row.is_data]
    if not data:
        return named
    width = Counter(row.width for row in data).most_common(1)[0][0]
    check_width(width, settings)
    preamble = _lines_of(rows[: rows.index(data[0])])
    fields = Counter(len(row.cells) for row in data).most_common(1)[0][0]
    if width <= len(settings.columns) <= fields and not (named and _contradicts(named, settings)):
        return Layout(delimiter, settings.columns, preamble)
    if named:
        return named
    if header := _kyoto_header([row.cells for row in data if row.width == width], width):
        return Layout(delimiter, header, preamble)
    listed = f" (it now lists {len(settings.columns)})" if settings.columns else ""
    raise InputError(
        f"its {width} columns have no known names and are not laid out as Kyoto's 24, so it is "
        f"ambiguous which is which. List all {width} in order in input.columns{listed}, such as "
        f'columns = ["{IGNORED}", "count", "same_srv_rate", ...] with "{IGNORED}" for one that '
        "is not to be read; or map the header's names in input.column_names."
    )


def _contradicts(named: Layout, settings: InputSettings) -> bool:
    """Whether a header's known names show that `input.columns` was meant for other files."""
    listed = dict(enumerate(settings.columns))
    return any(
        listed.get(places[0]) not in (column, IGNORED)
        for column, places in candidates(named.header, settings).items()
    )


def _kyoto_header(rows: Sequence[Sequence[str]], width: int) -> list[str] | None:
    def mostly(pattern: re.Pattern[str], place: int) -> bool:
        return 2 * sum(bool(pattern.fullmatch(row[place])) for row in rows) >= len(rows)

    if width not in _KYOTO_WIDTHS or not mostly(_FLAG, _FLAG_PLACE):
        return None
    header = list(KYOTO_COLUMNS)
    if width == len(header) - 1 and not mostly(_CLOCK, width - 1):
        if not mostly(_CLOCK, width - 2):
            return None
        header.remove("label")
    # The older release has a second duration where the newer has the protocol.
    if width == len(header) and mostly(_NUMBER, width - 1):
        header[-1] = IGNORED
    return header[:width]
