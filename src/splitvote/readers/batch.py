"""Reading the values of a file's cells into one batch of records."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from splitvote.errors import InputError
from splitvote.readers.cells import Cells, cut_off
from splitvote.readers.lines import Lines
from splitvote.readers.numbers import find_decimal_mark, read_numbers
from splitvote.readers.text import read_booleans, read_label_values, read_text
from splitvote.readers.times import INSTANT, TimeReader, as_arrow, is_time_of_day
from splitvote.schema import COLUMNS, CONNECTION_COLUMNS, CONTEXT_COLUMNS
from splitvote.settings.input import DecimalMark, InputSettings

BatchKind = Literal["table", "zeek"]

_NUMERIC = ("number", "integer")
_EXPECTED = {"time": "a time such as 2024-01-31T13:05:00Z", "boolean": "true or false"}
_LONGEST_QUOTE = 2000


@dataclass(frozen=True)
class Batch:
    """One file's rows: those that could be read, and the line, reason and text of the others."""

    kind: BatchKind
    records: pd.DataFrame
    unreadable: pd.DataFrame


def to_frame(table: pa.Table) -> pd.DataFrame:
    """An Arrow table with pandas' own types for text and for truth values that may be missing."""
    types = {pa.string(): pd.StringDtype(na_value=np.nan), pa.bool_(): pd.BooleanDtype()}
    return table.to_pandas(types_mapper=types.get)


def build_batch(
    kind: BatchKind, blocks: Iterable[Cells], settings: InputSettings, timezone: str
) -> Batch:
    """Read the values of every block, of which there must be at least one."""
    builder = _Builder(kind, settings, timezone)
    for cells in blocks:
        builder.add(cells)
    return builder.finish()


class _Builder:
    def __init__(self, kind: BatchKind, settings: InputSettings, timezone: str) -> None:
        self.kind = kind
        self.settings = settings
        self.mark: DecimalMark | None = None
        self.times = TimeReader(timezone, settings.date_order, of_day=kind == "table")
        self.dateless: bool | None = None
        self.records: list[pa.Table] = []
        self.unreadable: list[pa.Table] = []

    def add(self, cells: Cells) -> None:
        if self.mark is None:
            numeric = [v for name, v in cells.columns.items() if COLUMNS[name].kind in _NUMERIC]
            # Zeek's times show the mark even where no connection has a duration.
            if self.kind == "zeek":
                numeric.append(cells.columns["start_time"])
            self.mark = find_decimal_mark(numeric, cells.rows, self.settings.decimal_mark)
        self._set_aside(cells.broken, cells.reasons)
        columns = {"line": pa.array(cells.rows.numbers, pa.int64())}
        sound = np.ones(len(cells.rows), bool)
        for name, written in cells.columns.items():
            columns[name], bad = self._values(name, written)
            if bad is not None and (bad := bad & sound).any():
                reason = f"{name} is not {_EXPECTED.get(COLUMNS[name].kind, 'a number')}"
                self._set_aside(cells.rows.where(bad), [reason] * int(bad.sum()))
                sound &= ~bad
        table = pa.table(columns)
        self.records.append(table if sound.all() else table.filter(sound))

    def _values(self, name: str, written: pa.Array) -> tuple[pa.Array, np.ndarray | None]:
        kind = COLUMNS[name].kind
        if kind == "text":
            return read_text(written, name), None
        if kind == "label":
            return read_label_values(written, self.settings), None
        if kind == "boolean":
            return read_booleans(written)
        if kind == "time":
            return self._start_times(written)
        numbers, bad = read_numbers(written, self.mark or ".")
        if self.kind == "zeek" and name == "duration":
            # Zeek's text has six decimals, and its JSON every digit of the same interval.
            exact = numbers.to_numpy(zero_copy_only=False)
            numbers = pa.array(np.where(abs(exact) < 1e9, exact.clip(-1e9, 1e9).round(6), exact))
        return numbers, bad

    def _start_times(self, written: pa.Array) -> tuple[pa.Array, np.ndarray]:
        micros, bad = self.times.read(written, self.mark or ".")
        known = ~np.isnan(micros)
        if self.kind == "table" and known.any():
            # A column holds times of day or instants, whichever most of its first rows do.
            dateless = is_time_of_day(micros)
            if self.dateless is None:
                self.dateless = bool(2 * dateless.sum() >= known.sum())
            bad |= known & (dateless != self.dateless)
        return as_arrow(micros, pa.int64()), bad

    def _set_aside(self, lines: Lines, reasons: list[str]) -> None:
        if lines.unfinished and lines.unfinished in lines.numbers:
            raise cut_off(lines.unfinished)
        rows = {
            "line": pa.array(lines.numbers, pa.int64()),
            "reason": pa.array(reasons, pa.string()),
            "text": pc.utf8_slice_codeunits(lines.text, 0, _LONGEST_QUOTE),
        }
        self.unreadable.append(pa.table(rows))

    def finish(self) -> Batch:
        # Joined logs need not have the same columns.
        table = pa.concat_tables(self.records, promote_options="default")
        unreadable = pa.concat_tables(self.unreadable).sort_by("line")
        if self.kind == "table" and not len(table) + len(unreadable):
            raise InputError("it has a header and no rows. Check the export that made it.")
        columns = {name: table[name] for name in table.column_names}
        if "start_time" in columns:
            dated = self.kind == "zeek" or self.dateless is False
            columns["start_time"] = table["start_time"].cast(INSTANT if dated else "duration[us]")
        if self.kind == "zeek":
            columns = _as_any_conn_log(columns, len(table))
        ordered = pa.table({name: columns[name] for name in COLUMNS if name in columns})
        return Batch(self.kind, to_frame(ordered), to_frame(unreadable))


def _as_any_conn_log(columns: dict[str, pa.Array], rows: int) -> dict[str, pa.Array]:
    """The same columns for text and JSON, though JSON cannot show a field that is never set."""
    unset = {
        name: pa.nulls(rows, pa.float64() if COLUMNS[name].kind in _NUMERIC else pa.string())
        for name in CONTEXT_COLUMNS
    }
    always = {"line", *CONNECTION_COLUMNS}
    logged = unset | {n: v for n, v in columns.items() if n in always or v.null_count < rows}
    return logged | {"service": logged["service"].fill_null("other")}
