"""Suricata's event log, eve.json."""

import ipaddress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from splitvote.errors import InputError
from splitvote.readers.batch import to_frame
from splitvote.readers.formats import read_head
from splitvote.readers.json_lines import Field, json_cells
from splitvote.readers.lines import NO_LINES, Lines, mask, read_lines
from splitvote.readers.numbers import read_numbers
from splitvote.readers.sources import Source
from splitvote.readers.streams import check_eve_size, naming, open_bytes
from splitvote.readers.text import by_distinct, read_text, stripped
from splitvote.readers.times import INSTANT, TimeReader, as_arrow
from splitvote.settings.input import InputSettings

_TEXT, _NUMBER = pa.string(), pa.float64()
_FIELDS = {
    "event_type": Field(("event_type",), _TEXT),
    "time": Field(("timestamp",), _TEXT),
    "flow_start": Field(("flow", "start"), _TEXT),
    "source_ip": Field(("src_ip",), _TEXT),
    "source_port": Field(("src_port",), _NUMBER),
    "destination_ip": Field(("dest_ip",), _TEXT),
    "destination_port": Field(("dest_port",), _NUMBER),
    "protocol": Field(("proto",), _TEXT),
    "icmp_type": Field(("icmp_type",), _NUMBER),
    "icmp_code": Field(("icmp_code",), _NUMBER),
    "community_id": Field(("community_id",), _TEXT),
    "severity": Field(("alert", "severity"), _NUMBER),
    "signature_id": Field(("alert", "signature_id"), _NUMBER),
    "signature": Field(("alert", "signature"), _TEXT),
}

#: How Suricata starts every event. The time then always lies between the same two bytes.
_USUAL_START = r'^\{"timestamp":"[-\d]{10}T[:\d]{8}\.\d{6}[-+]\d{4}",'
_TIME_BYTES = (14, 45)
_MINUTE = 60 * 10**6

#: Suricata gives a protocol's number where the system has no name for it.
_PROTOCOLS = {
    **dict.fromkeys(("tcp", "6", "006"), "tcp"),
    **dict.fromkeys(("udp", "17", "017"), "udp"),
    **dict.fromkeys(("icmp", "1", "001", "ipv6-icmp", "icmpv6", "58", "058"), "icmp"),
}
#: ICMP requests and their replies. For these Zeek logs the other's type where the code would be.
_ICMP_PAIRS = {
    4: ((8, 0), (10, 9), (13, 14), (15, 16), (17, 18)),
    6: ((128, 129), (130, 131), (133, 134), (135, 136), (139, 140), (144, 145)),
}


@dataclass(frozen=True)
class Eve:
    """A log's alerts, the minutes in which it has any event, and how many lines were unreadable."""

    alerts: pd.DataFrame
    event_minutes: pd.DatetimeIndex
    unreadable: int


def read_eve(source: Source, settings: InputSettings, timezone: str = "UTC") -> Eve:
    """Read a Suricata log, which may still be growing. Times with no offset are in `timezone`."""
    times = TimeReader(timezone, settings.date_order)
    parts = [_events(NO_LINES, times)]
    with naming(source), open_bytes(source) as stream:
        if read_head(source, settings).format not in ("eve", "empty"):
            raise InputError(
                "it is not a Suricata event log. Give eve.json as Suricata writes it, with one "
                "event a line, each with a timestamp and an event_type."
            )
        check_eve_size(source, settings)
        parts += (_events(block, times) for block in read_lines(stream, settings))
    alerts, minutes, unreadable = zip(*parts, strict=True)
    instants = as_arrow(np.unique(np.concatenate(minutes)) * _MINUTE, INSTANT)
    frame = to_frame(pa.concat_tables(alerts))
    return Eve(frame, pd.DatetimeIndex(instants.to_pandas()), sum(unreadable))


def _events(block: Lines, times: TimeReader) -> tuple[pa.Table, np.ndarray, int]:
    # Nearly all events are no alerts. Only their time matters, which needs no parsing of JSON.
    plain = block.matching(_USUAL_START) & block.matching(r"\}$") & ~block.matching('(?i)alert"')
    stamps = pc.binary_slice(block.text.cast(pa.binary()), *_TIME_BYTES).filter(plain).cast(_TEXT)
    cells = json_cells(block.where(~plain), _FIELDS)
    parsed = times.read(cells.columns["time"])[0]
    micros = np.append(times.read(stamps)[0], parsed)
    timeless = np.isnan(micros)

    is_alert = mask(pc.equal(pc.ascii_lower(stripped(cells.columns["event_type"])), "alert"))
    alerts = _alerts(cells.where(is_alert & ~np.isnan(parsed)).columns, times)
    # A half-written last line is not damage: Suricata will finish it.
    broken = np.count_nonzero(cells.broken.numbers != block.unfinished)
    return alerts, np.unique(micros[~timeless] // _MINUTE), int(broken + timeless.sum())


def _alerts(columns: dict[str, pa.Array], times: TimeReader) -> pa.Table:
    def instants(name: str) -> pa.Array:
        return as_arrow(times.read(columns[name])[0], INSTANT)

    def numbers(name: str) -> np.ndarray:
        return read_numbers(columns[name], ".")[0].to_numpy(zero_copy_only=False)

    source, destination = (
        by_distinct(stripped(columns[name]), _canonical) for name in ("source_ip", "destination_ip")
    )
    protocol = by_distinct(read_text(columns["protocol"], "protocol"), _transport)
    icmp = mask(pc.equal(protocol, "icmp"))
    icmp_type, icmp_reply = numbers("icmp_type"), numbers("icmp_code").copy()
    version = np.where(mask(pc.match_substring(source, ":")), 6, 4)
    for family, pairs in _ICMP_PAIRS.items():
        for one, other in (*pairs, *(pair[::-1] for pair in pairs)):
            icmp_reply[(version == family) & (icmp_type == one)] = other
    return pa.table(
        {
            "time": instants("time"),
            "flow_start": instants("flow_start"),
            "source_ip": source,
            "source_port": np.where(icmp, icmp_type, numbers("source_port")),
            "destination_ip": destination,
            "destination_port": np.where(icmp, icmp_reply, numbers("destination_port")),
            "protocol": protocol,
            "community_id": stripped(columns["community_id"]),
            "severity": numbers("severity"),
            "signature_id": numbers("signature_id"),
            "signature": columns["signature"].cast(_TEXT),
        }
    )


def _transport(names: pa.Array) -> pa.Array:
    known = [name and _PROTOCOLS.get(name, "unknown_transport") for name in names.to_pylist()]
    return pa.array(known, _TEXT)


def _canonical(addresses: pa.Array) -> pa.Array:
    """Addresses as Zeek spells them: IPv6 shortened, and IPv4 never wrapped in IPv6."""

    def spell(text: str) -> str:
        try:
            address = ipaddress.ip_address(text)
        except ValueError:
            return text
        return str(getattr(address, "ipv4_mapped", None) or address)

    return pa.array([spell(text) for text in addresses.to_pylist()], _TEXT)
