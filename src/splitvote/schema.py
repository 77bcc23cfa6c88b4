"""The columns of a record, with their types and ranges.

Readers, validation suites and the lake all follow from this one declaration.
"""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["text", "number", "integer", "label", "time", "boolean"]

NORMAL, KNOWN_ATTACK, UNKNOWN_ATTACK = 1, -1, -2
LABELS = (NORMAL, KNOWN_ATTACK, UNKNOWN_ATTACK)


@dataclass(frozen=True)
class Column:
    """A column's name, its kind of value and, for numbers, the closed range they lie in."""

    name: str
    kind: Kind
    minimum: float | None = None
    maximum: float | None = None


def _count(name: str) -> Column:
    # The upper end is far above any real count. It is there to keep infinity out.
    return Column(name, "number", 0, 2**53)


def _rate(name: str) -> Column:
    return Column(name, "number", 0, 1)


def _port(name: str) -> Column:
    return Column(name, "integer", 0, 65535)


_FEATURES = (
    _count("count"),
    _rate("same_srv_rate"),
    _rate("serror_rate"),
    _rate("srv_serror_rate"),
    _count("dst_host_count"),
    _count("dst_host_srv_count"),
    _rate("dst_host_same_src_port_rate"),
    _rate("dst_host_serror_rate"),
    _rate("dst_host_srv_serror_rate"),
)

_KYOTO = (
    Column("duration", "number", 0, 2**53),
    Column("service", "text"),
    Column("source_bytes", "number", 0, 2**64),
    Column("destination_bytes", "number", 0, 2**64),
    *_FEATURES,
    Column("flag", "text"),
    Column("ids_detection", "text"),
    Column("malware_detection", "text"),
    Column("ashula_detection", "text"),
    Column("label", "label"),
    Column("source_ip", "text"),
    _port("source_port"),
    Column("destination_ip", "text"),
    _port("destination_port"),
    Column("start_time", "time"),
    Column("protocol", "text"),
)

_ZEEK_ONLY = (
    Column("community_id", "text"),
    Column("source_is_local", "boolean"),
    Column("destination_is_local", "boolean"),
)

_PROVENANCE = (Column("row_id", "text"), Column("source_file", "text"), Column("line", "integer"))

#: Every column of a stored record, by name, in stored order.
COLUMNS = {column.name: column for column in (*_PROVENANCE, *_KYOTO, *_ZEEK_ONLY)}

#: Kyoto 2006+'s 24 columns, in the order of its files.
KYOTO_COLUMNS = tuple(column.name for column in _KYOTO)

#: The nine features: all that a table must have, and all that the grid sees.
FEATURES = tuple(column.name for column in _FEATURES)

#: What a Zeek connection must have for its features to be derived.
CONNECTION_COLUMNS = (
    "row_id",
    "start_time",
    "source_ip",
    "source_port",
    "destination_ip",
    "destination_port",
    "flag",
)

#: What the arbiter sees beside the features, where a record has it. The three detection columns
#: are other detectors' alarms: they leak the label, so no served model may see them.
CONTEXT_COLUMNS = (
    "duration",
    "source_bytes",
    "destination_bytes",
    "destination_port",
    "service",
    "flag",
    "protocol",
)
