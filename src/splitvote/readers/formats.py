"""Telling a file's format from how it starts."""

import re
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

from splitvote.errors import InputError
from splitvote.readers.json_lines import parse_object
from splitvote.readers.lines import read_lines
from splitvote.readers.sources import Source
from splitvote.readers.streams import first_bytes, open_bytes
from splitvote.settings.input import InputSettings

Format = Literal["empty", "parquet", "zeek", "json", "eve", "text"]

_HEAD_CHARACTERS = 2**16
_HEAD_LINES = 100
#: The head is read before the size is checked, so endless blank lines must not hold it up.
_HEAD_BLOCKS = 16
_EVENT = '{"timestamp":"'
_UNPACK = "Unpack it and give the folder."
_SAVE_AS_CSV = "Save the sheet as CSV and give that."
_UNSUPPORTED = {
    rb"PK\x03\x04": f"it is a workbook or a zip archive inside another archive. {_UNPACK}",
    rb"\x1f\x8b": f"it is compressed twice. {_UNPACK}",
    rb"\xd0\xcf\x11\xe0": f"it is an Excel workbook. {_SAVE_AS_CSV}",
    rb".{257}ustar[\0 ]": f"it is a tar archive. {_UNPACK}",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": f"it is packed with 7-Zip, RAR or zstd. {_UNPACK}",
}
_CAPTURE = rb"[\xd4\x4d][\xc3\x3c]\xb2\xa1|\xa1\xb2[\xc3\x3c][\xd4\x4d]|\x0a\x0d\x0d\x0a.{4}[M\x1a]"


class OtherKind(InputError):
    """A sound file of a kind that holds no connections: a sensor's folder has many."""

    def __init__(self, kind: str) -> None:
        super().__init__(f"it is {kind}. Give a Zeek conn log or a table of records.")


@dataclass(frozen=True)
class Head:
    """A file's format, its first lines and the JSON objects among them."""

    format: Format
    lines: list[str] = field(default_factory=list)
    objects: list[dict[str, Any]] = field(default_factory=list)


def read_head(source: Source, settings: InputSettings) -> Head:
    """Look at the start of a source."""
    with open_bytes(source) as stream:
        start = first_bytes(stream)
        if start.startswith(b"PAR1"):
            return Head("parquet")
        if re.match(_CAPTURE, start, re.DOTALL):
            raise OtherKind("a packet capture, which Zeek turns into logs")
        for magic, refusal in _UNSUPPORTED.items():
            if re.match(magic, start, re.DOTALL):
                raise InputError(refusal)
        lines: list[str] = []
        blocks = read_lines(stream, settings, _HEAD_CHARACTERS)
        for block in islice(blocks, _HEAD_BLOCKS):
            lines += block.where(block.matching(r"\S")).text[:_HEAD_LINES].to_pylist()
            if len(lines) >= _HEAD_LINES or sum(map(len, lines)) > _HEAD_CHARACTERS:
                break
        if not lines:
            return Head("text", [""]) if next(blocks, None) else Head("empty")
    if any(re.match(r'"?#(separator |fields\W.*\bts\b|path\t)', line) for line in lines):
        return Head("zeek", lines)
    objects = [found for line in lines if (found := parse_object(line))]
    # A live log's only line may be half written.
    started = not objects and len(lines[0]) > 1 and _EVENT.startswith(lines[0][: len(_EVENT)])
    if started or any("event_type" in found and "timestamp" in found for found in objects):
        return Head("eve", lines)
    # A table may carry a line of JSON about itself.
    return Head("json", lines, objects) if 4 * len(objects) > len(lines) else Head("text", lines)
