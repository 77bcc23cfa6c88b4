"""Surges, with a stand-in detector that calls chosen ports attacks, so that counts are exact."""

from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from splitvote.alerts.hosts import short_list
from splitvote.lake.tables import HOSTS, RECORDS, conform
from splitvote.night.context import Night
from splitvote.night.detection import examine
from splitvote.night.host_counts import stored_host_counts
from splitvote.privacy import pseudonym
from splitvote.promotion import Version
from splitvote.results import MODELS
from support.tables import day, lake_of

VICTIM = "10.0.0.7"


class PortDetector:
    def __init__(self, *ports):
        self.ports = ports

    def predict(self, records, threads=1):
        attack = records["destination_port"].isin(self.ports).astype(int)
        scores = {f"{name}_score": attack / 1 for name in MODELS}
        return pd.DataFrame(
            {**dict.fromkeys(MODELS, attack), "conflict": 0, "blind_spot": 0, **scores}
        )


def traffic(rows, source, port, peer="198.51.100.1", flag="SF", hours=24, **columns):
    seconds = np.linspace(0, hours * 3600 - 1, rows)
    return pd.DataFrame(
        {
            "source_ip": source,
            "destination_ip": peer,
            "destination_port": port,
            "flag": flag,
            "start_time": pd.to_timedelta(seconds.round(), unit="s"),
            **columns,
        }
    )


class Network:
    """Twenty desks at work, less at weekends, and some scanning from outside."""

    def __init__(self, home):
        with home.lock():
            self.lake, self.key = lake_of(home), home.key
        self.detector, self.outcomes = PortDetector(23, 6667), {}
        hosts = partial(stored_host_counts, self.lake, home.settings)
        self.night = Night(home.settings, self.lake, self, self.outcomes, hosts, self.key)

    def versions(self):
        known = {"trained_rows": 1, "fingerprint": "", "promoted": True}
        return [Version(version=1, day=day(0), trained_to=day(-1), **known)]

    def load(self, version):
        return self.detector

    def next_day(self, *extra):
        when = day(len(self.outcomes))
        rows = 700 if when.weekday() >= 5 else 2000
        desks = traffic(rows, [f"10.0.0.{n % 20}" for n in range(rows)], 443)
        scans = traffic(30, f"203.0.113.{len(self.outcomes)}", 23, "10.0.0.1")
        records = pd.concat([desks, scans, *extra], ignore_index=True)
        records["start_time"] += pd.Timestamp(when, tz="UTC")
        records["row_id"] = [f"C{n}" for n in records.index]
        note = {"digest": str(when), "rows": len(records), "quarantined": 0, "labelled": 0}
        self.lake.records.write(when, conform(records, RECORDS), **note)
        findings = examine(self.night, when, None)
        self.outcomes[when] = findings.outcome
        self.lake.hosts.write(when, conform(findings.host_counts, HOSTS))
        return findings.outcome

    def quiet(self, days):
        return [self.next_day() for _ in range(days)]

    def newest_hosts(self):
        return short_list(self.lake.hosts.read(max(self.outcomes)).to_pandas(), 20)


@pytest.fixture
def network(home):
    return Network(home)


def test_quiet_days_and_weekends_raise_nothing_and_early_days_say_why(network):
    days = network.quiet(9)
    assert [each.surge.tier for each in days] == [None] * 4 + ["negligible"] * 5
    assert "too little history" in days[0].surge.message
    assert not any(each.problems for each in days)


OUTBREAKS = {
    "flagged": traffic(60, VICTIM, 6667),
    "floods": traffic(60, VICTIM, 443, flag="S0", hours=1 / 1800),
    "odd_ports": traffic(60, VICTIM, 25, hours=1, protocol="tcp"),
    "logins": traffic(60, VICTIM, 3389, "10.0.0.30", hours=1),
    "probes": traffic(60, VICTIM, 445, [f"10.0.1.{n}" for n in range(60)], "S0", hours=1),
    "check_ins": traffic(60, VICTIM, 443, "198.51.100.99"),
}


@pytest.mark.parametrize("kind", OUTBREAKS)
def test_an_outbreak_raises_a_warning_and_its_host_leads_the_list(network, kind):
    network.quiet(4)
    outcome = network.next_day(OUTBREAKS[kind])
    assert (outcome.alert.tier, outcome.alert.reasons) == ("warning", ["surge"])
    assert outcome.detection.tier == "negligible"
    assert pseudonym(VICTIM, network.key) in outcome.alert.why
    assert VICTIM not in outcome.model_dump_json()

    first, second = network.newest_hosts().to_dict("records")
    assert (first["host"], first["surge_in"], first["recurring"]) == (VICTIM, kind, False)
    assert first["ports"].tolist() == [OUTBREAKS[kind]["destination_port"][0]]
    assert (second["host"], second["own"]) == ("203.0.113.4", False)


def test_an_outbreak_that_lasts_never_becomes_usual(network):
    network.quiet(4)
    days = [network.next_day(OUTBREAKS["flagged"]) for _ in range(10)]
    assert [each.alert.tier for each in days] == ["warning"] * 10
    assert network.newest_hosts()["recurring"].iloc[0]


def test_a_first_surge_is_new_though_the_host_had_stray_flagged_rows(network):
    strays = traffic(2, [VICTIM, "10.0.0.8"], 6667)
    for _ in range(4):
        network.next_day(strays)
    network.next_day(strays, OUTBREAKS["logins"])
    recurring = network.newest_hosts().set_index("host")["recurring"]
    assert (recurring[VICTIM], recurring["10.0.0.8"]) == (False, True)


def test_a_weekly_job_is_reported_once(network):
    network.quiet(4)
    tiers = []
    for _ in range(2):
        tiers.append(network.next_day(OUTBREAKS["flagged"]).alert.tier)
        network.quiet(6)
    assert tiers == ["warning", "negligible"]


def test_a_new_version_that_flags_old_habits_is_no_surge(network):
    backup = traffic(900, VICTIM, 873, hours=2)
    for _ in range(4):
        network.next_day(backup)
    network.detector = PortDetector(23, 873)
    outcome = network.next_day(backup)
    assert (outcome.detection.agreed_attacks, outcome.alert.tier) == (930, "negligible")


def test_retries_of_one_dead_server_are_no_scan(network):
    network.quiet(4)
    retries = traffic(200, VICTIM, 445, "10.0.0.99", "S0", hours=3)
    assert network.next_day(retries).alert.tier == "negligible"


def test_a_wave_from_outside_surges_in_total_and_a_great_one_is_a_higher_tier(network):
    network.quiet(4)
    strangers = [f"198.18.{n % 200}.{n % 7}" for n in range(6000)]
    outcome = network.next_day(traffic(300, strangers[:300], 23))
    assert (outcome.surge.totals, outcome.alert.tier) == (["agreed_attacks"], "warning")
    assert network.next_day(traffic(6000, strangers, 23)).alert.tier == "silent_alarm"


def test_a_monitor_that_is_alone_with_an_idle_server_is_no_beacon(network):
    network.quiet(4)
    assert network.next_day(traffic(200, VICTIM, 161, "10.0.0.99")).alert.tier == "negligible"


@pytest.mark.parametrize(
    ("kind", "rows", "tier"),
    [("flagged", 60, "potential_threat"), ("flagged", 300, "warning"), ("logins", 60, "warning")],
)
def test_on_the_first_weekend_the_models_word_alone_is_a_tier_lower(network, kind, rows, tier):
    network.quiet(5)
    outcome = network.next_day(OUTBREAKS[kind].sample(rows, replace=True, random_state=0))
    assert outcome.alert.tier == tier
    assert pseudonym(VICTIM, network.key) in outcome.alert.why


def test_noisy_weekdays_raise_their_own_bar_and_not_the_weekend_s(network):
    for number in range(18):
        is_weekday = day(number).weekday() < 5
        network.next_day(traffic(18 * is_weekday, f"10.0.0.{number}", 6667))
    friday, saturday = (network.next_day(traffic(30, VICTIM, 6667)) for _ in range(2))
    assert (friday.alert.tier, saturday.alert.tier) == ("negligible", "warning")


def test_a_busy_server_s_ups_and_downs_do_not_hide_a_desk(network):
    for rows in (400, 300, 500, 350, 450, 250, 550):
        network.next_day(traffic(rows, "10.0.0.41", 5432, "10.0.0.30"))
    outcome = network.next_day(traffic(400, "10.0.0.41", 5432, "10.0.0.30"), OUTBREAKS["logins"])
    assert outcome.surge.hosts == [pseudonym(VICTIM, network.key)]


def test_hosts_stored_by_release_0_1_are_a_baseline_and_stay_as_they_are(network):
    timer = traffic(60, VICTIM, 443, "198.51.100.99", hours=8)
    added = ("floods", "logins", "odd_ports")
    for _ in range(4):
        when = network.next_day(timer, OUTBREAKS["logins"]).day
        old = network.lake.hosts.read(when).to_pandas().assign(check_ins=0)
        schema = pa.schema(
            field for field in HOSTS if field.name.removeprefix("usual_") not in added
        )
        network.lake.hosts.write(when, conform(old, schema))
    guessing = traffic(60, "10.0.0.8", 22, "10.0.0.30")
    outcome = network.next_day(timer, OUTBREAKS["logins"], guessing)
    assert outcome.surge.hosts == [pseudonym("10.0.0.8", network.key)]
    assert network.lake.hosts.read(when).schema == schema
