"""Reading a source's records, whatever its format."""

import re
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from splitvote.errors import InputError
from splitvote.readers.batch import Batch, BatchKind, build_batch
from splitvote.readers.cells import Cells
from splitvote.readers.delimited import table_cells
from splitvote.readers.formats import Head, OtherKind, read_head
from splitvote.readers.layout import find_layout
from splitvote.readers.lines import read_lines
from splitvote.readers.names import CONNECTIONS, TABLE, is_conn_log, locate
from splitvote.readers.parquet import parquet_cells, parquet_header
from splitvote.readers.sources import Source
from splitvote.readers.streams import check_size, naming, open_bytes
from splitvote.readers.zeek_json import json_fields, zeek_json_cells
from splitvote.readers.zeek_text import first_header, zeek_text_cells
from splitvote.settings.input import InputSettings

#: What Zeek and Suricata keep beside their logs of connections and events.
_SENSORS_OWN = re.compile(
    r"^(?!.*conn[._]).*\.(log|pid|ya?ml|rules|config|cfg|zeek)(\b|$)|^(conn-summary|eve)\b",
    re.IGNORECASE,
)


def read(source: Source, settings: InputSettings, timezone: str = "UTC") -> Batch | None:
    """A source's rows, or None for one of a sensor's other files that was not named outright.

    Times that carry no offset are taken to be in `timezone`. A file that cannot be used raises
    an InputError that names it, the cause and what to do.
    """
    with naming(source), open_bytes(source) as stream:
        try:
            head = read_head(source, settings)
            kind, cells = _parse(source, head, stream, settings)
        except OtherKind:
            if source.named_outright:
                raise
            return None
        check_size(source, settings)
        if head.format == "json":
            # JSON knows no other decimal mark.
            settings = settings.model_copy(update={"decimal_mark": "."})
        return build_batch(kind, cells, settings, timezone)


def _parse(
    source: Source, head: Head, stream: BinaryIO, settings: InputSettings
) -> tuple[BatchKind, Iterator[Cells]]:
    """Choose the parser. It does no work until its cells are asked for."""
    blocks = read_lines(stream, settings)
    if head.format == "eve":
        raise OtherKind("a Suricata event log, which `splitvote label` takes")
    if head.format == "zeek":
        return "zeek", zeek_text_cells(blocks, first_header(head.lines, settings), settings)
    if head.format == "json":
        return "zeek", zeek_json_cells(blocks, json_fields(head.objects, settings))
    if head.format == "parquet":
        kind, places = _table_columns(parquet_header(stream), settings)
        return kind, parquet_cells(stream, places, settings)
    try:
        if (layout := find_layout(head.lines, settings)) is None:
            raise InputError(_why_no_table(head))
    except InputError:
        if not source.named_outright and _SENSORS_OWN.search(source.name):
            raise OtherKind("a sensor's own file") from None
        raise
    kind, places = _table_columns(layout.header, settings)
    return kind, table_cells(blocks, layout, places, settings)


def _table_columns(
    header: Sequence[str], settings: InputSettings
) -> tuple[BatchKind, dict[str, int]]:
    if is_conn_log(header, settings):
        return "zeek", locate(header, CONNECTIONS, settings)
    return "table", locate(header, TABLE, settings)


def _why_no_table(head: Head) -> str:
    if head.format == "empty":
        return "the file is empty. Check the export or the copy that made it."
    if head.lines[0].lstrip().startswith(("{", "[")):
        return (
            "it looks like JSON, but no line holds a whole object: it is cut off, indented or "
            "one array. Give the log as Zeek writes it, with one object a line."
        )
    return (
        "it holds no rows of records: it is not Kyoto text, a table with known column names or a "
        "Zeek log. Check that it is the right file, or name its columns in input.column_names."
    )
