import numpy as np
import pandas as pd
import pytest

from splitvote.alerts.behaviour import HABITS, behaviour_rows
from splitvote.alerts.hosts import own_ends
from splitvote.lake.tables import RECORDS, conform

HOUR = 3600


def rows(seconds, **columns):
    usual = {
        "source_ip": "10.0.0.7",
        "source_port": 50_000,
        "destination_ip": "198.51.100.1",
        "destination_port": 443,
        "destination_bytes": 0,
        "protocol": "tcp",
        "flag": "SF",
    }
    times = pd.Timestamp("2024-03-04", tz="UTC") + pd.to_timedelta(np.round(seconds), unit="s")
    return pd.DataFrame(usual | columns | {"start_time": times})


def count(habit, *parts):
    records = conform(pd.concat(parts, ignore_index=True), RECORDS).to_pandas()
    return behaviour_rows(records, *own_ends(records, []))[habit].sum()


INSIDE = [f"10.0.1.{n}" for n in range(30)]
OUTSIDE = [f"203.0.113.{n}" for n in range(30)]
PING = {"protocol": "icmp", "source_port": 8, "destination_port": 0, "flag": "OTH"}


@pytest.mark.parametrize(
    ("columns", "probes"),
    [
        ({"destination_ip": INSIDE, "flag": "S0"}, 30),
        ({"destination_ip": OUTSIDE, "flag": "S0"}, 30),
        ({"destination_port": range(30), "flag": "REJ"}, 30),
        ({"destination_ip": INSIDE, "flag": "S0", "protocol": "udp"}, 30),
        ({"destination_ip": INSIDE, **PING}, 30),
        ({"destination_ip": INSIDE, **PING, "destination_bytes": 56}, 0),
        ({"destination_ip": INSIDE, **PING, "source_port": 3}, 0),
        ({"destination_ip": OUTSIDE, "flag": "S0", "protocol": "udp"}, 0),
        ({"flag": "S0"}, 1),
    ],
    ids=["sweep", "outward", "ports", "udp", "pings", "monitor", "icmp errors", "calls", "retries"],
)
def test_probes(columns, probes):
    assert count("probes", rows(np.arange(30), **columns)) == probes


def test_a_failure_at_a_service_that_answers_others_is_no_probe():
    failures = rows(np.arange(30), destination_ip=OUTSIDE, flag="S0")
    answers = rows(np.arange(20), destination_ip=OUTSIDE[:20], source_ip="10.0.0.8")
    assert count("probes", failures, answers) == 10


@pytest.mark.parametrize(
    ("columns", "logins"),
    [
        ({"destination_port": 3389}, 5),
        ({"destination_port": 2222, "service": "ssh"}, 5),
        ({"destination_port": 22, "flag": "S0"}, 0),
        ({"service": "ssl"}, 0),
    ],
)
def test_logins(columns, logins):
    assert count("logins", rows(np.arange(5), **columns)) == logins


@pytest.mark.parametrize(
    ("gap", "flag", "floods"), [(0.01, "S0", 40), (0.5, "S0", 0), (0.01, "SF", 0)]
)
def test_floods(gap, flag, floods):
    assert count("floods", rows(np.arange(40) * gap, flag=flag)) == floods


MAIL = {"destination_ip": OUTSIDE, "destination_port": 25}


@pytest.mark.parametrize(
    ("columns", "odd_ports"),
    [
        (MAIL, 30),
        ({"destination_port": 53, "protocol": "udp"}, 30),
        ({"destination_port": 3478, "protocol": "udp"}, 0),
        ({"destination_port": 443}, 0),
        ({"destination_port": 993, "source_ip": INSIDE}, 0),
        ({**MAIL, "destination_ip": INSIDE}, 0),
    ],
    ids=["spam", "own resolver", "a call", "the web", "everybody's port", "inside"],
)
def test_odd_ports(columns, odd_ports):
    assert count("odd_ports", rows(np.arange(30), **columns)) == odd_ports


@pytest.mark.parametrize(("flag", "odd_ports"), [("SF", 0), ("REJ", 30)])
def test_a_host_that_takes_mail_may_send_it(flag, odd_ports):
    inward = {"source_ip": OUTSIDE[0], "destination_ip": "10.0.0.7", "flag": flag}
    assert count("odd_ports", rows(np.arange(30), **MAIL), rows([0], **MAIL | inward)) == odd_ports


def timer(size, gap, jitter=0.0):
    return np.cumsum(gap * np.random.default_rng(0).uniform(1 - jitter, 1 + jitter, size))


@pytest.mark.parametrize(
    ("seconds", "is_beacon"),
    [
        (timer(12, 1.9 * HOUR), True),
        (timer(200, 60, jitter=0.5), True),
        (np.append(timer(50, 60), 8 * HOUR + timer(50, 60)), True),
        (np.random.default_rng(0).uniform(0, 24 * HOUR, 200), True),
        (np.random.default_rng(0).uniform(0, 8 * HOUR, 200), False),
        (timer(200, 2), False),
        (timer(6, HOUR), False),
    ],
    ids=["slow", "jittered", "slept", "all day", "browsing", "a download", "too few"],
)
def test_check_ins(seconds, is_beacon):
    assert count("check_ins", rows(seconds)) == len(seconds) * is_beacon


@pytest.mark.parametrize(("hosts", "check_ins"), [(2, 200), (10, 0)])
def test_a_few_hosts_may_share_a_controller_but_many_share_a_service(hosts, check_ins):
    beacons = (rows(n + timer(100, 60), source_ip=INSIDE[n]) for n in range(hosts))
    assert count("check_ins", *beacons) == check_ins


@pytest.mark.parametrize("size", [0, 3])
def test_records_with_only_the_features_show_no_habit(size):
    records = conform(pd.DataFrame({"count": [1] * size}), RECORDS).to_pandas()
    habits = behaviour_rows(records, np.ones(size, bool), np.zeros(size, bool))
    assert habits.shape == (size, len(HABITS))
    assert not habits.any(axis=None)
