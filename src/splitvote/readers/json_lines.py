"""Picking fields out of lines that each hold one JSON object."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from splitvote.readers.cells import Cells
from splitvote.readers.lines import Lines

#: A run of lines that Arrow refuses is split this many ways, down to runs of `_BY_HAND` lines.
_PARTS = 16
_BY_HAND = 64


@dataclass(frozen=True)
class Field:
    """The keys that lead to a value, and the type that it usually has."""

    keys: tuple[str, ...]
    type: pa.DataType


def parse_object(line: str) -> dict[str, Any] | None:
    """The JSON object that a line holds, if it holds one."""
    try:
        found = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def json_cells(block: Lines, fields: dict[str, Field]) -> Cells:
    """The fields of each line's object. Lines that hold none are broken; blank ones are no rows."""
    lines = block.where(block.matching(r"^\s*[^\s#]"))
    whole = lines.matching(r"^\s*\{") & lines.matching(r"\}\s*$")
    pieces = list(_pieces(lines.where(whole), fields))
    whole[whole.copy()] = np.concatenate([parsed for _, parsed in pieces])
    columns = {name: _joined([piece[name] for piece, _ in pieces]) for name in fields}
    broken = lines.where(~whole)
    return Cells(columns, lines.where(whole), broken, ["not a JSON object"] * len(broken))


def _joined(parts: list[pa.Array]) -> pa.Array:
    if len({part.type for part in parts}) > 1:
        parts = [part.cast(pa.string()) for part in parts]
    return parts[0] if len(parts) == 1 else pa.concat_arrays(parts)


def _pieces(
    lines: Lines, fields: dict[str, Field]
) -> Iterator[tuple[dict[str, pa.Array], np.ndarray]]:
    """Runs of parsed lines. Arrow is fast but gives up at one odd line, so that is cornered."""
    if columns := _by_arrow(lines, fields):
        yield columns, np.ones(len(lines), bool)
    elif len(lines) <= _BY_HAND:
        objects = [parse_object(line) for line in lines.text.to_pylist()]
        found = [each for each in objects if each is not None]
        columns = {
            name: pa.array([_as_text(value_at(each, field.keys)) for each in found], pa.string())
            for name, field in fields.items()
        }
        yield columns, np.array([each is not None for each in objects], bool)
    else:
        step = max(len(lines) // _PARTS + 1, _BY_HAND)
        for start in range(0, len(lines), step):
            yield from _pieces(lines[start : start + step], fields)


def value_at(found: Any, keys: tuple[str, ...]) -> Any:
    """The value that the keys lead to, or None."""
    for key in keys:
        found = found.get(key) if isinstance(found, dict) else None
    return found


def _as_text(value: Any) -> bytes | None:
    if value is None:
        return None
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ",".join(value)
    # JSON can spell half a surrogate pair, which is no character.
    return ("{...}" if isinstance(value, list | dict) else str(value)).encode(errors="replace")


def _members(fields: list[Field]) -> list[tuple[str, pa.DataType]]:
    members = {}
    for field in fields:
        key = field.keys[0]
        inner = [Field(f.keys[1:], f.type) for f in fields if f.keys[0] == key and f.keys[1:]]
        members[key] = pa.struct(_members(inner)) if inner else field.type
    return list(members.items())


def _by_arrow(lines: Lines, fields: dict[str, Field]) -> dict[str, pa.Array] | None:
    data = lines.joined()
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
            pyarrow.json.ParseOptions(
                pa.schema(_members(list(fields.values()))), unexpected_field_behavior="ignore"
            ),
        )
        table.validate(full=True)
        whole = table.to_struct_array().combine_chunks()
        columns = {
            name: reduce(lambda values, key: pc.struct_field(values, [key]), field.keys, whole)
            for name, field in fields.items()
        }
    except (pa.ArrowException, UnicodeError):
        return None
    # Two objects on one line would shift every line number after them.
    return columns if len(table) == len(lines) else None
