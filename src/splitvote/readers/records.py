"""Reading a source's records."""

from itertools import chain

from splitvote.errors import InputError
from splitvote.readers.batch import Batch, build_batch
from splitvote.readers.delimited import table_cells
from splitvote.readers.layout import find_layout
from splitvote.readers.lines import read_lines
from splitvote.readers.names import TABLE, locate
from splitvote.readers.sources import Source
from splitvote.readers.streams import check_size, naming, open_bytes
from splitvote.settings.input import InputSettings


def read(source: Source, settings: InputSettings, timezone: str = "UTC") -> Batch | None:
    """A source's rows."""
    with naming(source), open_bytes(source) as stream:
        check_size(source, settings)
        blocks = read_lines(stream, settings)
        if (first := next(blocks, None)) is None:
            raise InputError("the file is empty. Check the export that made it.")
        if (layout := find_layout(first.text[:60].to_pylist(), settings)) is None:
            raise InputError("it holds no table of records. Check that it is the right file.")
        cells = table_cells(chain([first], blocks), layout, locate(layout.header, TABLE, settings))
        return build_batch("table", cells, settings, timezone)
