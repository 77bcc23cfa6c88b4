"""Small synthetic files, and a short way to read them."""

import json

import pandas as pd
from hypothesis import HealthCheck, settings

from splitvote.readers import find_sources, read
from splitvote.schema import KYOTO_COLUMNS
from splitvote.settings.input import InputSettings

seeded = settings(
    max_examples=25,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)

HEADER = list(KYOTO_COLUMNS)
ROWS = [
    f"{numbers} {rest}".split()
    for numbers, rest in (
        (
            "27.561 smtp 3179 175 0 0.00 0.00 0.00 0 0 0.00 0.00 0.00",
            "SF 0 0 0 1 192.0.2.1 2161 192.0.2.9 25 00:00:09 tcp",
        ),
        (
            "0.000000 other 0 0 2 1.00 0.50 0.67 47 95 1.00 0.25 0.33",
            "S0 0 0 60(1) -2 2001:db8::1 138 192.0.2.8 138 13:10:14 udp",
        ),
        (
            "1366.25 dns 1244776 12 5 0.20 0.00 0.07 3 4 0.00 0.00 0.00",
            "REJ 20081(1) 0 0 -1 192.0.2.3 32770 192.0.2.7 8649 23:59:59 tcp",
        ),
    )
]

FIELDS = [
    *("ts", "uid", "id.orig_h", "id.orig_p", "id.resp_h", "id.resp_p", "proto", "service"),
    *("duration", "orig_bytes", "resp_bytes", "conn_state", "local_orig", "history"),
]
CONNECTIONS = [
    dict(zip(FIELDS, (*ends, *rest), strict=True))
    for ends, rest in (
        (
            (1704067200.123, "Ca1", "10.0.0.1", 5000, "192.0.2.1", 443),
            ("tcp", "ssl,http", 1.5, 10, 20, "SF", True, "ShAD"),
        ),
        (
            (1704067100.5, "Cb2", "2001:db8::1", 135, "2001:db8::2", 136),
            ("icmp", None, None, None, None, "OTH", False, None),
        ),
    )
]


def table(rows, delimiter="\t", end="\n"):
    return "".join(delimiter.join(row) + end for row in rows)


def changed(row, **values):
    return [values.get(name, value) for name, value in zip(HEADER, row, strict=True)]


def zeek_text(connections, fields=FIELDS, separator="\t", unset="-", path="conn"):
    def cell(value):
        if isinstance(value, bool):
            return "T" if value else "F"
        text = f"{value:.6f}" if isinstance(value, float) else str(value)
        return unset if value is None else text.replace(separator, f"\\x{ord(separator):02x}")

    header = [["#unset_field", unset], ["#path", path], ["#fields", *fields]]
    rows = [[cell(row.get(field)) for field in fields] for row in connections]
    return f"#separator \\x{ord(separator):02x}\n" + table(header + rows, separator)


def json_lines(objects):
    set_only = [{key: value for key, value in row.items() if value is not None} for row in objects]
    return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in set_only)


def saved(folder, content, name="20240101.txt"):
    """The one source that a file of this content is."""
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    [source] = find_sources(path, InputSettings())
    return source


def load(folder, content, timezone="UTC", **options):
    return read(saved(folder, content), InputSettings(**options), timezone)


def assert_same(batch, expected):
    """The two batches hold the same records, wherever in their files those stood."""
    assert batch.unreadable.empty
    assert batch.kind == expected.kind
    pd.testing.assert_frame_equal(
        batch.records.drop(columns="line"), expected.records.drop(columns="line"), check_exact=True
    )
