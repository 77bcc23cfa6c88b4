import gzip
import json
from datetime import UTC, datetime, timedelta, timezone

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from readers.samples import CONNECTIONS, json_lines, saved, seeded

from splitvote.errors import InputError
from splitvote.readers import content_kind, read_eve
from splitvote.settings.input import InputSettings

DEFAULTS = InputSettings()
ALERT = {
    "timestamp": "2024-01-01T01:02:03.000004+0100",
    "event_type": "alert",
    "src_ip": "2001:0db8:0000:0000:0000:0000:0000:0001",
    "src_port": 5000,
    "dest_ip": "2001:0db8:0000:0000:0000:0000:0000:00a2",
    "dest_port": 22,
    "proto": "TCP",
    "community_id": "1:abc=",
    "alert": {"signature_id": 7, "signature": "Guessing", "severity": 2, "metadata": {"a": ["b"]}},
    "flow": {"start": "2023-12-31T19:02:00.000000-0500"},
}
STATS = {"timestamp": "2023-12-31T23:00:59.000000+0000", "event_type": "stats", "alert": 3}
DNS = {"timestamp": "2024-01-01T05:30:00.000000+0530", "event_type": "dns"}
LOG = json_lines([ALERT, STATS, DNS])


def eve_of(folder, content):
    source = saved(folder, content, "events.1")
    assert content_kind(source, DEFAULTS) == "eve"
    return read_eve(source, DEFAULTS)


@pytest.mark.parametrize(
    "content",
    [
        LOG,
        gzip.compress(LOG.encode()),
        LOG + LOG[:70],
        LOG.replace('"alert",', '"ALERT",'),
        "\n".join(json.dumps(event, sort_keys=True) for event in (DNS, STATS, ALERT)),
    ],
    ids=["plain", "gzip", "live", "upper case", "rewritten"],
)
def test_alerts_and_the_minutes_covered(tmp_path, content):
    eve = eve_of(tmp_path, content)
    assert eve.alerts.to_dict("records") == [
        {
            "time": pd.Timestamp("2024-01-01 00:02:03.000004Z"),
            "flow_start": pd.Timestamp("2024-01-01 00:02:00Z"),
            "source_ip": "2001:db8::1",
            "source_port": 5000,
            "destination_ip": "2001:db8::a2",
            "destination_port": 22,
            "protocol": "tcp",
            "community_id": "1:abc=",
            "severity": 2,
            "signature_id": 7,
            "signature": "Guessing",
        }
    ]
    assert eve.event_minutes.strftime("%H:%M").tolist() == ["23:00", "00:00", "00:02"]
    assert eve.unreadable == 0


@pytest.mark.parametrize(
    ("proto", "address", "kind", "code", "ports"),
    [
        ("ICMP", "192.0.2.1", 8, 0, [8, 0]),
        ("ICMP", "192.0.2.1", 0, 0, [0, 8]),
        ("ICMP", "192.0.2.1", 3, 1, [3, 1]),
        ("IPv6-ICMP", "2001:db8::1", 135, 0, [135, 136]),
    ],
)
def test_icmp_has_zeeks_ports(tmp_path, proto, address, kind, code, ports):
    event = ALERT | {"proto": proto, "src_ip": address, "icmp_type": kind, "icmp_code": code}
    alert = eve_of(tmp_path, json_lines([event | {"flow": None}])).alerts.iloc[0]
    assert alert[["protocol", "source_port", "destination_port"]].tolist() == ["icmp", *ports]
    assert pd.isna(alert["flow_start"])


def test_bad_lines_are_counted(tmp_path):
    eve = eve_of(tmp_path, LOG[:70] + "\n" + json_lines([ALERT | {"timestamp": "soon"}]) + LOG)
    assert (eve.unreadable, len(eve.alerts)) == (2, 1)


@pytest.mark.parametrize("content", ["", LOG[:5], LOG[:70]])
def test_a_log_that_has_just_begun_has_no_events(tmp_path, content):
    source = saved(tmp_path, content, "eve.json")
    assert content_kind(source, DEFAULTS) == "eve"
    eve = read_eve(source, DEFAULTS)
    assert eve.alerts.empty
    assert eve.event_minutes.empty
    assert eve.alerts.dtypes.equals(eve_of(tmp_path, LOG).alerts.dtypes)


def test_another_log_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a Suricata event log"):
        read_eve(saved(tmp_path, json_lines(CONNECTIONS)), DEFAULTS)


@seeded
@given(
    st.lists(
        st.tuples(st.integers(0, 10**15), st.integers(-720, 840), st.sampled_from([ALERT, DNS])),
        min_size=1,
    )
)
def test_any_offset_gives_the_same_instant(tmp_path, drawn):
    moments, events = [], []
    for micros, offset, event in drawn:
        moments.append(datetime(2000, 1, 1, tzinfo=UTC) + timedelta(microseconds=micros))
        local = moments[-1].astimezone(timezone(timedelta(minutes=offset)))
        events.append(event | {"timestamp": f"{local:%Y-%m-%dT%H:%M:%S.%f%z}"})
    eve = eve_of(tmp_path, json_lines(events))
    assert list(eve.event_minutes) == sorted({m.replace(second=0, microsecond=0) for m in moments})
    alerted = [moment for moment, event in zip(moments, events, strict=True) if "alert" in event]
    assert eve.alerts["time"].tolist() == alerted
