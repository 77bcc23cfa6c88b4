"""Zeek's conn log as text, under a header of `#` lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from splitvote.errors import InputError
from splitvote.readers.cells import Cells
from splitvote.readers.delimited import table_cells
from splitvote.readers.formats import OtherKind
from splitvote.readers.layout import Layout
from splitvote.readers.lines import NO_LINES, Lines
from splitvote.readers.names import CONNECTIONS, is_conn_log, locate
from splitvote.readers.text import without
from splitvote.settings.input import InputSettings

_DIRECTIVE = r'^"?#(separator|unset_field|empty_field|path|fields)\b"?(.+)'
#: IoT-23 adds its labels after three spaces, in the header and in every row.
_SPACES = " {2,}"


@dataclass(frozen=True)
class Header:
    """What the header lines so far have said. Joined logs have a header each."""

    separator: str = "\t"
    unset_field: str = "-"
    empty_field: str = "(empty)"
    path: str = ""
    #: The rest of the `#fields` line, which starts with the separator that is really in use.
    fields: str = ""

    def after(self, line: str) -> "Header":
        """The header once another of its lines has been read."""
        if not (match := re.match(_DIRECTIVE, line)):
            return self
        key, rest = match.groups()
        if key == "separator":
            written = re.match(r"(\\x[0-7][0-9a-fA-F])+|.?", rest[1:])
            return replace(self, separator=_unescaped(written[0] if written else "") or "\t")
        if key != "fields":
            rest = rest.removeprefix(self.separator).strip('\t,;" ')
        return replace(self, **{key: rest})

    @property
    def layout(self) -> Layout:
        # A spreadsheet saves the log with its own delimiter, and quotes, under the same header.
        resaved = not self.fields.startswith(self.separator)
        delimiter = self.fields[:1] if resaved else self.separator
        names = re.split(f"{re.escape(delimiter)}|{_SPACES}", self.fields)
        names = [name for name in names if name.strip('" ')]
        return Layout(delimiter, names, quoted=resaved and delimiter != '"')

    def is_conn(self, settings: InputSettings) -> bool:
        names = self.layout.header
        return self.path == "conn" or "conn_state" in names or is_conn_log(names, settings)


def _unescaped(text: str) -> str:
    return re.sub(r"\\x([0-7][0-9a-fA-F])", lambda code: chr(int(code[1], 16)), text)


def first_header(head: Sequence[str], settings: InputSettings) -> Header:
    """The header that a log starts with, which must be a conn log's."""
    header = Header()
    for line in head:
        if (header := header.after(line)).fields:
            break
    else:
        raise InputError("its Zeek header is cut off before the #fields line. Fetch it again.")
    if not header.is_conn(settings):
        kind = header.path if re.fullmatch(r"[\w-]{1,40}", header.path) else "non-conn"
        raise OtherKind(f"a Zeek {kind} log")
    return header


def zeek_text_cells(
    blocks: Iterable[Lines], header: Header, settings: InputSettings
) -> Iterator[Cells]:
    """The cells of a conn log. Other kinds of log that are joined on to it are left out."""
    # A quiet hour's log has no rows, and still has its columns.
    yield from _cells(NO_LINES, header, settings)
    for block in blocks:
        start = 0
        for stop in (*np.flatnonzero(block.matching(_DIRECTIVE)).tolist(), len(block)):
            if stop > start and header.is_conn(settings):
                yield from _cells(block[start:stop], header, settings)
            if stop < len(block):
                header = header.after(block.text[stop].as_py())
            start = stop + 1


def _cells(lines: Lines, header: Header, settings: InputSettings) -> Iterator[Cells]:
    layout = header.layout
    places = locate(layout.header, CONNECTIONS, settings)
    if re.search(_SPACES, header.fields):
        delimiter = layout.delimiter.replace("\\", "\\\\")
        lines = replace(lines, text=pc.replace_substring_regex(lines.text, _SPACES, delimiter))
    markers = pa.array([header.unset_field, header.empty_field])
    escaped = "".join(f"\\x{code:02x}" for code in layout.delimiter.encode())
    for cells in table_cells([lines], layout, places, settings):
        for name, values in cells.columns.items():
            cells.columns[name] = without(values, pc.is_in(values, markers))
        # A list of services has commas, which Zeek escapes where they also separate fields.
        if (service := cells.columns.get("service")) is not None:
            cells.columns["service"] = pc.replace_substring(service, escaped, layout.delimiter)
        yield cells
