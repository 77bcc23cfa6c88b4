import pandas as pd
import pytest

from splitvote.synthetic import write_office_day
from support.logs import alert, connection, stats, write_lines
from support.tables import MONDAY, configure, lake_of, load, records, write

HOUR = 3600
ALL_DAY = [stats(hour * HOUR) for hour in range(25)]


def labels(home):
    rows = lake_of(home).read(MONDAY)
    return dict(zip(rows["row_id"], rows["label"].fillna(0), strict=True))


def counts(handled):
    (file,) = handled.labels
    return file.matched, file.changed, file.unmatched


def test_late_labels_are_counted_repeatable_and_survive_a_correction(home, tmp_path):
    table = records().drop(columns="label")
    load(home, write(tmp_path, MONDAY, table))
    ids = list(labels(home))[:2]
    given = tmp_path / "labels.csv"
    pd.DataFrame({"row_id": [*ids, "rnone"], "label": ["attack", "normal", "attack"]}).to_csv(given)

    assert counts(load(home, given)) == (2, 2, 1)
    digest = lake_of(home).digest(MONDAY)
    assert counts(load(home, given)) == (2, 0, 1)
    assert lake_of(home).digest(MONDAY) == digest

    load(home, write(tmp_path, MONDAY, pd.concat([records(9, 1).drop(columns="label"), table])))
    assert {key: value for key, value in labels(home).items() if value} == {ids[0]: -1, ids[1]: 1}


REVERSED = {"src_ip": "198.51.100.7", "src_port": 443, "dest_ip": "10.0.0.5", "dest_port": 40_000}
MATCHES = {
    "by the flow's start": (alert(2050, flow_start=2000.4), "Csecond"),
    "in the other direction": (alert(1001, flow_start=1000, **REVERSED), "Cfirst"),
    "while the connection is open": (alert(1700), "Cfirst"),
    "by Community ID": (alert(3000, 3000, src_ip="192.0.2.1", community_id="1:abc="), "Cthird"),
    "not at another time": (alert(9000, flow_start=9000), None),
    "not on another port": (alert(1000, flow_start=1000, dest_port=80), None),
    "not below the severities": (alert(1000, flow_start=1000, severity=3), None),
}


@pytest.fixture
def conn_log(tmp_path):
    rows = [
        connection("Cfirst", 1000, duration=800),
        connection("Csecond", 2000, duration=60),
        connection("Cthird", 3000, community_id="1:abc="),
    ]
    return write_lines(tmp_path / "conn.log", rows)


@pytest.mark.parametrize(("event", "uid"), MATCHES.values(), ids=MATCHES)
def test_an_alert_finds_its_connection(home, tmp_path, conn_log, event, uid):
    load(home, conn_log, write_lines(tmp_path / "eve.json", [event, *ALL_DAY, event]))
    assert labels(home) == {
        each: -1 if each == uid else 1 for each in ("Cfirst", "Csecond", "Cthird")
    }


def test_settings_choose_the_signatures(home, tmp_path, conn_log):
    events = [alert(1000, 1000, signature_id=7), alert(2000, 2000, severity=3, signature_id=8)]
    home = configure(home, "[suricata]\nsignatures = [8]\nignore_signatures = [7]")
    load(home, conn_log, write_lines(tmp_path / "eve.json", [*events, *ALL_DAY]))
    assert labels(home) == {"Cfirst": 1, "Csecond": -1, "Cthird": 1}


def test_silence_is_normal_only_where_the_log_was_running(home, tmp_path):
    hours = {"Cearly": 0.5, "Ccovered": 2.5, "Cgap": 6, "Cagain": 9.2, "Clate": 10.5}
    rows = [connection(uid, hour * HOUR) for uid, hour in hours.items()]
    events = [stats(hour * HOUR) for hour in (2, 3, 9, 10.1)]
    load(home, write_lines(tmp_path / "conn.log", rows), write_lines(tmp_path / "eve.json", events))
    assert labels(home) == {"Cearly": 0, "Ccovered": 1, "Cgap": 0, "Cagain": 1, "Clate": 0}


def test_the_alerts_may_come_first_and_an_analyst_beats_them(home, tmp_path, conn_log):
    eve = write_lines(tmp_path / "eve.json", [alert(1000, 1000), *ALL_DAY])
    assert counts(load(home, eve)) == (0, 0, 1)
    load(home, conn_log)
    assert labels(home)["Cfirst"] == -1

    given = tmp_path / "labels.csv"
    given.write_text("uid,label\nCfirst,benign\n")
    load(home, given)
    assert counts(load(home, eve)) == (1, 0, 0)
    rows = lake_of(home).read(MONDAY)
    assert rows["label"].tolist() == [1, 1, 1]
    assert rows["label_source"].tolist() == ["analyst", "suricata", "suricata"]


def test_another_networks_log_labels_nothing(home, tmp_path, conn_log):
    events = [alert(1000 + n, src_ip="192.0.2.9") for n in range(30)]
    load(home, conn_log, write_lines(tmp_path / "eve.json", [*events, *ALL_DAY]))
    assert set(labels(home).values()) == {0}


@pytest.mark.parametrize("community_id", [False, True])
def test_an_offices_alerts_land_on_its_attacks(home, tmp_path, community_id):
    office = write_office_day(tmp_path, MONDAY, 3, 10_000, community_id=community_id)
    _, _, unmatched = counts(load(home, office.conn_log, office.eve_log))
    attacks = {uid for uid, label in labels(home).items() if label == -1}
    assert unmatched == 0
    assert len(attacks & office.attack_uids) > 0.7 * max(len(attacks), len(office.attack_uids))
