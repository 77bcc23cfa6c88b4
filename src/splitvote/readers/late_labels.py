"""Tables of row ids and labels, for labels that come after their records."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

import pandas as pd
import pyarrow as pa

from splitvote.errors import InputError
from splitvote.readers.batch import to_frame
from splitvote.readers.cells import Cells, cut_off
from splitvote.readers.delimited import table_cells
from splitvote.readers.formats import read_head
from splitvote.readers.layout import find_header
from splitvote.readers.lines import read_lines
from splitvote.readers.names import LATE_LABELS, locate
from splitvote.readers.parquet import parquet_cells, parquet_header
from splitvote.readers.sources import Source
from splitvote.readers.streams import check_size, naming, open_bytes
from splitvote.readers.text import LABEL_ADVICE, read_label_values, read_text
from splitvote.schema import LABELS
from splitvote.settings.input import InputSettings

_MOST_QUOTED = 5


def read_labels(source: Source, settings: InputSettings) -> pd.DataFrame:
    """The `row_id`, `label` and `line` of each row whose label is filled in, each id once."""
    with naming(source), open_bytes(source) as stream:
        blocks = _cells(source, stream, settings)
        check_size(source, settings)
        rows = to_frame(pa.concat_tables(_labelled(cells, settings) for cells in blocks))
        _check(rows)
    rows = rows.drop_duplicates("row_id", ignore_index=True)
    return rows.astype({"label": "int8"}).astype({"label": "Int8"})


def _cells(source: Source, stream: BinaryIO, settings: InputSettings) -> Iterator[Cells]:
    def places(header: Sequence[str]) -> dict[str, int]:
        return locate(header, LATE_LABELS, settings)

    head = read_head(source, settings)
    if head.format == "parquet":
        return parquet_cells(stream, places(parquet_header(stream)), settings)
    if head.format != "text" or (layout := find_header(head.lines, settings)) is None:
        raise InputError(
            f"it is {'empty' if head.format == 'empty' else 'not a table of labels'}. Give a "
            "table whose header has row_id (or uid) and label, or map your own names for those "
            "in input.column_names."
        )
    return table_cells(read_lines(stream, settings), layout, places(layout.header), settings)


def _labelled(cells: Cells, settings: InputSettings) -> pa.Table:
    # There is no quarantine for labels, and to drop one would lose an analyst's work unseen.
    if len(cells.broken):
        line = int(cells.broken.numbers[0])
        if line == cells.broken.unfinished:
            raise cut_off(line)
        raise InputError(f"line {line} has {cells.reasons[0]}. Correct that row.")
    labels = read_label_values(cells.columns["label"], settings)
    ids = read_text(cells.columns["row_id"], "row_id")
    table = pa.table({"row_id": ids, "label": labels, "line": cells.rows.numbers})
    return table.filter(labels.is_valid())


def _check(rows: pd.DataFrame) -> None:
    if len(unknown := rows[~rows["label"].isin([str(label) for label in LABELS])]):
        values = ", ".join(repr(value[:40]) for value in unknown["label"].unique()[:_MOST_QUOTED])
        raise InputError(
            f"it has labels that mean nothing yet: {values}, first on line "
            f"{unknown['line'].iloc[0]}. {LABEL_ADVICE}"
        )
    if len(nameless := rows[rows["row_id"].isna()]):
        raise InputError(
            f"line {nameless['line'].iloc[0]} has a label and no row id. Fill in or remove it."
        )
    distinct = rows.drop_duplicates(["row_id", "label"])
    if len(clashes := distinct[distinct.duplicated("row_id", keep=False)]):
        row_id = clashes["row_id"].iloc[0]
        first, second = clashes.loc[clashes["row_id"] == row_id, "line"].iloc[:2]
        raise InputError(
            f"the row {row_id[:40]} has different labels on lines {first} and {second}. Keep one."
        )
