"""Zeek's conn log as JSON lines."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from splitvote.errors import InputError
from splitvote.readers.cells import Cells
from splitvote.readers.formats import OtherKind
from splitvote.readers.json_lines import Field, json_cells, value_at
from splitvote.readers.lines import Lines, mask
from splitvote.readers.names import CONNECTIONS, ZEEK_FIELDS, candidates, locate
from splitvote.schema import COLUMNS, FEATURES
from splitvote.settings.input import InputSettings

#: Where a shipper merges Zeek's logs into one stream, this names each row's log.
_LOG = "_path"
_PARSERS = 2
_USUAL_TYPES = {"text": pa.string(), "label": pa.string(), "boolean": pa.bool_()}
_TYPES = {str: pa.string(), bool: pa.bool_(), int: pa.float64(), float: pa.float64()}


def json_fields(objects: Sequence[dict[str, Any]], settings: InputSettings) -> dict[str, Field]:
    """Where each column is to be found, going by a log's first rows."""
    paths = list(dict.fromkeys(path for found in objects for path in _paths(found)))
    names = [".".join(path).encode(errors="replace").decode() for path in paths]
    known = candidates(names, settings)
    if known.keys() >= set(FEATURES):
        raise InputError("it is a table of records in JSON. Save it as CSV or Parquet.")
    if "flag" not in known and not {"history", "orig_pkts"}.intersection(names):
        if "start_time" not in known:
            raise OtherKind("JSON, but not a Zeek log")
        log = objects[0].get(_LOG)
        kind = (
            f"{log} log" if isinstance(log, str) and log.isidentifier() else "log of another kind"
        )
        raise OtherKind(f"a Zeek {kind}, with no conn_state")
    # Unset fields are left out, so one that the first rows lack may still come.
    keys: dict[str, tuple[str, ...]] = {column: (name,) for name, column in ZEEK_FIELDS.items()}
    keys = {column: path for column, path in keys.items() if path not in paths}
    keys |= {column: paths[place] for column, place in locate(names, CONNECTIONS, settings).items()}
    fields = {_LOG: Field((_LOG,), pa.string())}
    for column, path in keys.items():
        seen = (_TYPES.get(type(value_at(found, path))) for found in objects)
        usual = _USUAL_TYPES.get(COLUMNS[column].kind, pa.float64())
        fields[column] = Field(path, next((kind for kind in seen if kind is not None), usual))
    return fields


def _paths(found: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    for key, value in found.items():
        if key == "id" and isinstance(value, dict):
            yield from ((key, inner) for inner in value)
        else:
            yield (key,)


def zeek_json_cells(blocks: Iterable[Lines], fields: dict[str, Field]) -> Iterator[Cells]:
    """The cells of a JSON conn log."""
    for cells in _parsed_ahead(blocks, fields):
        log = cells.columns.pop(_LOG).cast(pa.string())
        yield cells.where(mask(pc.starts_with(log, "conn").fill_null(True)))


def _parsed_ahead(blocks: Iterable[Lines], fields: dict[str, Field]) -> Iterator[Cells]:
    """Parsing is two thirds of the work and frees the interpreter, so it runs a little ahead."""
    with ThreadPoolExecutor(_PARSERS) as pool:
        waiting: deque[Future[Cells]] = deque()
        for block in blocks:
            waiting.append(pool.submit(json_cells, block, fields))
            if len(waiting) > _PARSERS:
                yield waiting.popleft().result()
        yield from (parsed.result() for parsed in waiting)
