"""Which record column each name in a header stands for."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from splitvote.errors import InputError
from splitvote.readers.limits import past_limit
from splitvote.schema import COLUMNS, CONNECTION_COLUMNS, FEATURES
from splitvote.settings.input import InputSettings

#: Zeek's name for each column that a conn log can have.
ZEEK_FIELDS = {
    "ts": "start_time",
    "uid": "row_id",
    "id.orig_h": "source_ip",
    "id.orig_p": "source_port",
    "id.resp_h": "destination_ip",
    "id.resp_p": "destination_port",
    "proto": "protocol",
    "service": "service",
    "duration": "duration",
    "orig_bytes": "source_bytes",
    "resp_bytes": "destination_bytes",
    "conn_state": "flag",
    "local_orig": "source_is_local",
    "local_resp": "destination_is_local",
    "community_id": "community_id",
    "label": "label",
}

_OTHER_SPELLINGS = {
    "source_bytes": ("src_bytes",),
    "destination_bytes": ("dst_bytes", "dest_bytes"),
    "source_ip": ("source_ip_address", "src_ip"),
    "source_port": ("source_port_number", "src_port"),
    "destination_ip": ("destination_ip_address", "dst_ip", "dest_ip"),
    "destination_port": ("destination_port_number", "dst_port", "dest_port"),
    "protocol": ("protocol_type",),
    "start_time": ("timestamp",),
    "label": ("labels", "class"),
}


def _key(name: str) -> str:
    """A name without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


_OWN = {_key(name): name for name in COLUMNS}
_ALIASES = {_key(field): name for field, name in ZEEK_FIELDS.items()} | {
    _key(spelling): name for name, spellings in _OTHER_SPELLINGS.items() for spelling in spellings
}
_UNIT = re.compile(r"[(\[]\s*(s|secs?|seconds|b|bytes)\s*[)\]]\s*$", re.IGNORECASE)


@dataclass(frozen=True)
class Needs:
    """The columns that a kind of file must have, and those that are read if it has them."""

    required: tuple[str, ...]
    wanted: Collection[str]


TABLE = Needs(FEATURES, set(COLUMNS) - {"row_id", "source_file", "line"})
CONNECTIONS = Needs(CONNECTION_COLUMNS, set(ZEEK_FIELDS.values()))
LATE_LABELS = Needs(("row_id", "label"), {"row_id", "label"})


def candidates(header: Sequence[str], settings: InputSettings) -> dict[str, list[int]]:
    """For each record column, the places in the header that have the best claim to it."""
    users = {_key(name): column for name, column in settings.column_names.items()}
    claims: dict[str, dict[int, list[int]]] = {}
    for place, name in enumerate(header):
        key = _key(name) if _key(name) in users else _key(_UNIT.sub("", name))
        for rank, known in enumerate((users, _OWN, _ALIASES)):
            if key in known:
                claims.setdefault(known[key], {}).setdefault(rank, []).append(place)
                break
    return {column: ranks[min(ranks)] for column, ranks in claims.items() if column in COLUMNS}


def is_conn_log(header: Sequence[str], settings: InputSettings) -> bool:
    """Whether a header is that of Zeek's connections, which have no features of their own."""
    found = candidates(header, settings).keys()
    return found >= set(CONNECTION_COLUMNS) and found.isdisjoint(FEATURES)


def check_width(width: int, settings: InputSettings) -> None:
    """Refuse a table with more columns than the limit."""
    if width > settings.max_columns:
        raise past_limit("the number of columns", "max_columns", settings)


def locate(header: Sequence[str], needs: Needs, settings: InputSettings) -> dict[str, int]:
    """The place of each wanted column in a header, which must have the required ones."""
    check_width(len(header), settings)
    found = {
        column: places
        for column, places in candidates(header, settings).items()
        if column in needs.wanted
    }
    if missing := [column for column in needs.required if column not in found]:
        if needs is CONNECTIONS:
            missing = [field for field, column in ZEEK_FIELDS.items() if column in missing]
        raise InputError(
            f"required columns are missing: {', '.join(missing)}. If they go by other names, "
            "map those in input.column_names, or list the file's columns in input.columns."
        )
    for column, places in found.items():
        # Kyoto's older release ends with a second duration.
        if len(places) > 1 and column != "duration":
            raise InputError(
                f"it is ambiguous which column is {column}: columns {places[0] + 1} and "
                f"{places[1] + 1} both are. Rename or remove one."
            )
    return {column: places[0] for column, places in found.items()}
