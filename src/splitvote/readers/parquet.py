"""Tables stored as Parquet."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from splitvote.errors import InputError
from splitvote.readers.cells import Cells
from splitvote.readers.limits import MEGABYTE, past_limit
from splitvote.readers.lines import Lines, mask
from splitvote.settings.input import InputSettings

_ROWS_PER_BLOCK = 2**16


def parquet_header(stream: BinaryIO) -> list[str]:
    """The names of a Parquet file's columns."""
    return list(pq.ParquetFile(stream).schema_arrow.names)


def parquet_cells(
    stream: BinaryIO, places: dict[str, int], settings: InputSettings
) -> Iterator[Cells]:
    """The cells of a Parquet table. A row's number, from 1, stands for its line."""
    file = pq.ParquetFile(stream)
    fields = {column: file.schema_arrow.field(place) for column, place in places.items()}
    for field in fields.values():
        if pa.types.is_nested(field.type):
            raise InputError(f"its column {field.name} holds lists or structures. Flatten it.")
    if file.metadata.num_rows > settings.max_lines:
        raise past_limit("the number of rows", "max_lines", settings)
    names = [field.name for field in fields.values()]
    # Text stays coded until its size is known: one long value, repeated, takes no room on disk.
    file = pq.ParquetFile(stream, read_dictionary=names)
    _check_size(file, names, settings)
    first = 1
    for batch in file.iter_batches(_ROWS_PER_BLOCK, columns=names, use_threads=False):
        batch.validate(full=True)
        columns = {column: _plain(_named(batch, field.name)) for column, field in fields.items()}
        yield _cells(columns, first, len(batch))
        first += len(batch)
    yield _cells(dict.fromkeys(fields, pa.array([], pa.string())), first, 0)


def _named(batch: pa.RecordBatch, name: str) -> pa.Array:
    return batch.column(batch.schema.names.index(name))


def _check_size(file: pq.ParquetFile, names: list[str], settings: InputSettings) -> None:
    def check(size: int) -> None:
        if size > settings.max_expanded_mb * MEGABYTE:
            raise past_limit("its size in MB, unpacked,", "max_expanded_mb", settings)

    check(sum(file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups)))
    size = 0
    coded = [name for name in names if _is_coded_text(file.schema_arrow, name)]
    for batch in file.iter_batches(_ROWS_PER_BLOCK, columns=coded, use_threads=False):
        for values in batch.columns:
            size += pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0
        check(size)


def _is_coded_text(schema: pa.Schema, name: str) -> bool:
    return bool(pa.types.is_dictionary(schema.field(schema.names.index(name)).type))


def _plain(values: pa.Array) -> pa.Array:
    return values.cast(pa.string()) if pa.types.is_dictionary(values.type) else values


def _cells(columns: dict[str, pa.Array], first: int, rows: int) -> Cells:
    # Only text can turn out to be unreadable, so only that is quoted.
    texts = [values.fill_null("") for values in columns.values() if values.type == pa.string()]
    text = pc.binary_join_element_wise(*texts, ",") if texts else pa.repeat("", rows)
    lines = Lines(text, np.arange(first, first + rows))
    filled = [mask(pc.invert(values.is_null(nan_is_null=True))) for values in columns.values()]
    return Cells(columns, lines, lines[:0], []).where(np.logical_or.reduce(filled))
