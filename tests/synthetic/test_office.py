from datetime import date
from ipaddress import ip_address, ip_network
from itertools import cycle

import pandas as pd
import pytest

from splitvote.readers import find_sources, read, read_eve
from splitvote.settings.input import InputSettings
from splitvote.synthetic import OUTBREAK_KINDS, Outbreak, write_office_day
from splitvote.synthetic.community import community_ids

TUESDAY, SUNDAY = date(2024, 1, 2), date(2024, 1, 7)
ROWS = 20_000


def office(folder, day=TUESDAY, outbreak=None, rows=ROWS):
    """A day's truth, its connections by uid, and its events."""
    truth = write_office_day(folder, day, 3, rows, outbreak, community_id=True)
    settings = InputSettings()
    batch = read(find_sources(truth.conn_log, settings)[0], settings)
    assert (len(batch.records), len(batch.unreadable)) == (truth.rows, 0)
    eve = read_eve(find_sources(truth.eve_log, settings)[0], settings)
    records = batch.records.drop(columns="line").set_index("row_id")
    records["alerted"] = records["community_id"].isin(eve.alerts["community_id"])
    return truth, records, eve


@pytest.fixture(scope="module")
def quiet(tmp_path_factory):
    return office(tmp_path_factory.mktemp("quiet"))


def test_attacks_are_rare_and_mostly_alarmed(quiet):
    truth, records, eve = quiet
    attack = records.index.isin(truth.attack_uids)
    assert records.index.is_unique
    assert "label" not in records
    assert 0.005 < attack.mean() < 0.02
    assert 0.5 < records["alerted"][attack].mean() < 1
    assert 0 < records["alerted"][~attack].mean() < 0.001
    assert not records["source_is_local"][attack].any()
    assert set(records["start_time"].dt.date) == {TUESDAY}
    assert len(eve.event_minutes) == 24 * 60
    assert not eve.alerts["time"].is_monotonic_increasing


def test_no_address_is_a_real_one(quiet):
    ranges = {
        True: ("10.0.0.0/8", "192.168.0.0/16", "fd00::/8"),
        False: ("198.18.0.0/15", "2001:db8::/32"),
    }
    for end in ("source", "destination"):
        for address, local in quiet[1][[f"{end}_ip", f"{end}_is_local"]].drop_duplicates().values:
            assert any(ip_address(address) in ip_network(block) for block in ranges[local])


def test_the_same_hosts_do_less_at_the_weekend(tmp_path, quiet):
    weekday, weekend = quiet[1], office(tmp_path, SUNDAY)[1]
    assert len(weekday) == pytest.approx(ROWS, rel=0.15)
    assert len(weekend) < len(weekday) / 2
    hosts = [set(day["source_ip"][day["source_is_local"]]) for day in (weekday, weekend)]
    assert len(hosts[0] & hosts[1]) > 0.8 * len(hosts[0] | hosts[1])


@pytest.mark.parametrize(("kind", "alarmed"), list(zip(OUTBREAK_KINDS, cycle([False, True]))))
def test_an_outbreak_adds_to_the_day_from_one_working_host(tmp_path, quiet, kind, alarmed):
    truth, records, _ = office(tmp_path, outbreak=Outbreak(kind, 0.01, alarmed))
    added = records.loc[sorted(truth.outbreak_uids)]
    assert len(added) / len(records) == pytest.approx(0.01, rel=0.01)
    assert set(added["source_ip"]) == {truth.outbreak_host}
    assert added["alerted"].any() == alarmed
    assert truth.attack_uids == quiet[0].attack_uids | truth.outbreak_uids
    usual = quiet[1].drop(columns="alerted")
    assert records.drop(index=added.index, columns="alerted").equals(usual)
    assert (usual["source_ip"] == truth.outbreak_host).sum() > 20


def test_a_day_with_next_to_no_rows_is_still_a_sound_log(tmp_path):
    assert len(office(tmp_path, outbreak=Outbreak("port_scan"), rows=0)[1]) == 1


def test_community_id_is_the_published_one_in_both_directions():
    flows = pd.DataFrame(
        [(0, 34855, 1, 80, "tcp"), (1, 80, 0, 34855, "tcp")],
        columns=["source", "source_port", "destination", "destination_port", "protocol"],
    )
    # The example of the Community ID specification.
    ids = community_ids(flows, ["128.232.110.120", "66.35.250.204"])
    assert ids == ["1:LQU9qZlK+B5F3KDmev6m5PMibrg="] * 2
