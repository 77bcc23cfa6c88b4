import gzip

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from readers.samples import CONNECTIONS, FIELDS, assert_same, json_lines, load, seeded, zeek_text

from splitvote.errors import InputError
from splitvote.readers import lines

CLEAN = zeek_text(CONNECTIONS)
DNS = zeek_text(CONNECTIONS, [*FIELDS[:7], "query"], path="dns")


def with_times(convert):
    return [row | {"ts": convert(round(row["ts"] * 1000))} for row in CONNECTIONS]


def iso(milliseconds):
    return f"{pd.Timestamp(milliseconds, unit='ms'):%Y-%m-%dT%H:%M:%S.%fZ}"


def test_a_conn_log_gives_connections(tmp_path):
    batch = load(tmp_path, CLEAN)
    assert batch.kind == "zeek"
    assert batch.records.iloc[0].to_dict() == {
        "row_id": "Ca1",
        "line": 5,
        "duration": 1.5,
        "service": "ssl,http",
        "source_bytes": 10,
        "destination_bytes": 20,
        "flag": "SF",
        "source_ip": "10.0.0.1",
        "source_port": 5000,
        "destination_ip": "192.0.2.1",
        "destination_port": 443,
        "start_time": pd.Timestamp("2024-01-01 00:00:00.123Z"),
        "protocol": "tcp",
        "source_is_local": True,
    }
    assert batch.records["service"][1] == "other"
    assert pd.isna(batch.records["duration"][1])
    assert batch.records["source_is_local"].dtype == "boolean"


FORMS = {
    "gzip": gzip.compress(CLEAN.encode()),
    "closed": CLEAN + "#close\t2024-01-01-01-00-00\n",
    "own markers": zeek_text(CONNECTIONS, separator=",", unset="UNSET"),
    "other order": zeek_text(CONNECTIONS, ["extra", *FIELDS[::-1]]),
    "joined": zeek_text(CONNECTIONS[:1]) + DNS + zeek_text(CONNECTIONS[1:], FIELDS[::-1], "|"),
    "through a spreadsheet": CLEAN.replace("ssl,http", '"ssl,http"').replace("\t", ","),
    "iso": zeek_text(with_times(iso)),
    "json": json_lines(CONNECTIONS),
    "json milliseconds": json_lines(with_times(int)),
    "json iso": json_lines(with_times(iso)),
    "json of mixed types": json_lines([CONNECTIONS[0], with_times(iso)[1]]),
    "json, every digit": json_lines([CONNECTIONS[0] | {"duration": 1.49999993}, CONNECTIONS[1]]),
    "json, no dots": json_lines(CONNECTIONS).replace('"id.', '"id_'),
    "json, merged logs": json_lines([{"_path": "dns", "ts": 1.5, "uid": "Cx"}, *CONNECTIONS]),
    "csv": pd.DataFrame(CONNECTIONS).to_csv(),
    "parquet": pd.DataFrame(CONNECTIONS).to_parquet(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_connections(tmp_path, form):
    assert_same(load(tmp_path, FORMS[form]), load(tmp_path, CLEAN))


@pytest.mark.parametrize("gap", ["\t", "   "])
def test_stratosphere_labels(tmp_path, gap):
    words = ["Benign", "MALICIOUS", "Background", "unknown", "-"]
    rows = [CONNECTIONS[0] | {"history": f"S{gap}{word}{gap}C&C"} for word in words]
    content = zeek_text(rows).replace("history", f"history{gap}label{gap}detailed-label")
    labels = load(tmp_path, content.replace("S\\x09", "S\t").replace("\\x09C", "\tC")).records
    assert labels["label"].fillna("").tolist() == ["1", "-1", "", "", ""]


def test_a_time_that_a_spreadsheet_rounded_is_set_aside(tmp_path):
    batch = load(tmp_path, CLEAN.replace("1704067200.123000", "1.70407E+09"))
    assert batch.unreadable["line"].tolist() == [5]


@pytest.mark.parametrize("joined", ["", DNS], ids=["alone", "before another log"])
def test_a_quiet_hour_is_an_empty_batch(tmp_path, joined):
    records = load(tmp_path, zeek_text([]) + joined).records
    assert records.empty
    assert records.dtypes.equals(load(tmp_path, CLEAN).records.dtypes.drop("source_is_local"))


def test_a_field_may_first_be_set_late_in_a_json_log(tmp_path):
    rows = [CONNECTIONS[1]] * 200 + [CONNECTIONS[0] | {"community_id": "1:abc="}]
    last = load(tmp_path, json_lines(rows)).records.iloc[-1]
    assert last[["service", "community_id"]].tolist() == ["ssl,http", "1:abc="]


def test_bad_json_rows_are_cornered_among_good_ones(tmp_path):
    rows = json_lines(CONNECTIONS * 600).splitlines()
    rows[300] = '{"ts":oops}'
    rows[500] = rows[500].replace("5000", '"many"')
    rows[700] += rows[700]
    rows[900] = "rubbish"
    batch = load(tmp_path, "\n".join(rows))
    assert batch.unreadable["line"].tolist() == [301, 501, 701, 901]
    assert batch.unreadable["reason"][1] == "source_port is not a number"
    assert len(batch.records) == 1196
    assert batch.records.drop(columns="line").drop_duplicates()["row_id"].tolist() == ["Ca1", "Cb2"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (DNS, "a Zeek dns log"),
        (json_lines([{"ts": 1.5, "uid": "Ca1", "query": "example.org"}]), "no conn_state"),
        (json_lines([{"timestamp": "2024-01-01T00:00:00", "event_type": "dns"}]), "Suricata"),
        (zeek_text(CONNECTIONS, FIELDS[:-3]), "missing: conn_state"),
        (CLEAN[:-20], "cut off"),
        (CLEAN[:30], "cut off"),
        (json_lines(CONNECTIONS)[:-20], "cut off"),
        (pd.DataFrame(CONNECTIONS).to_json(orient="records"), "one object a line"),
    ],
    ids=range(8),
)
def test_refusals(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, content)


@seeded
@given(
    micros=st.lists(st.integers(0, 4 * 10**15), min_size=1, max_size=8),
    sent=st.none() | st.integers(0, 2**50),
    address=st.ip_addresses().map(str),
    fields=st.permutations(FIELDS),
    block=st.integers(1, 900),
)
def test_text_and_json_agree(tmp_path, monkeypatch, micros, sent, address, fields, block):
    monkeypatch.setattr(lines, "BLOCK_CHARACTERS", block)
    row = CONNECTIONS[0] | {"orig_bytes": sent, "id.resp_h": address}
    rows = [row | {"ts": moment / 1e6} for moment in micros]
    text = load(tmp_path, zeek_text(rows, fields))
    assert text.records["start_time"].astype("int64").tolist() == micros
    assert_same(load(tmp_path, json_lines(rows)), text)
