import bz2
import gzip
import io
import lzma
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from readers.samples import HEADER, ROWS, assert_same, changed, load, seeded, table

from splitvote.errors import InputError
from splitvote.readers import lines
from splitvote.schema import FEATURES
from splitvote.settings.input import InputSettings

CLEAN = table(ROWS)
HEADED = [HEADER, *ROWS]
FRAME = pd.read_csv(io.StringIO(table(HEADED)), sep="\t")


def with_commas(rows):
    return [[re.sub(r"^(\d+)\.(\d+)$", r"\1,\2", cell) for cell in row] for row in rows]


def last_row(**values):
    return [*ROWS[:2], changed(ROWS[2], **values)]


def test_kyoto_text_gives_typed_columns(tmp_path):
    records = load(tmp_path, CLEAN).records
    assert list(records) == ["line", *HEADER]
    assert records["line"].tolist() == [1, 2, 3]
    assert records.loc[1, list(FEATURES)].tolist() == [2, 1, 0.5, 0.67, 47, 95, 1, 0.25, 0.33]
    assert records["label"].tolist() == ["1", "-2", "-1"]
    assert records["start_time"][1] == pd.Timedelta("13:10:14")
    types = records.dtypes.astype(str)[["line", "count", "flag", "label", "start_time"]]
    assert types.tolist() == ["int64", "float64", "str", "str", "timedelta64[us]"]


RESAVED = {
    "crlf": table(ROWS, end="\r\n"),
    "cr": table(ROWS, end="\r"),
    "no last line end": CLEAN.rstrip(),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "byte-order mark": table(HEADED, ",").encode("utf-8-sig"),
    "unicode text": table(HEADED, end="\r\n").encode("utf-16"),
    "windows title": ("Relevé du jour\n" + table(HEADED, ",")).encode("cp1252"),
    "decimal commas": table(with_commas(HEADED), ";"),
    "decimal commas, no header": table(with_commas(ROWS)),
    "grouped": table(last_row(source_bytes="1,244,776", duration="1,366.25")),
    "grouped by points": table(with_commas(last_row(source_bytes="1.244.776")), ";"),
    "percentages": table(last_row(srv_serror_rate="7%")),
    "counts with decimals": table(last_row(count="5.00", label="-1.0", malware_detection="0.0")),
    "letter case": table(last_row(service=" DNS", flag="rej", protocol="TCP")),
    "twelve hours": table(last_row(start_time="11:59:59 PM")),
    "part of a day": table(last_row(start_time="0.999988426")),
    "words for labels": table(last_row(label="Attack")),
    "header spelling": table([[n.replace("_", " ").title() for n in HEADER], *ROWS], ", "),
    "title and gaps": "Count of label rows;;\n\n" + table(HEADED, ";", "\n;;;\n") + "# end\n",
    "padding": table(HEADED, ",", ",,\n"),
    "quoted": table([[f'"{cell}"' for cell in row] for row in HEADED], ","),
    "note over lines": FRAME.assign(note='a,\n\n"b"').to_csv(index=False),
    "index column": FRAME.to_csv(),
    "row names": FRAME.to_csv(index_label=False),
    "numbered columns": table([map(str, range(24)), *ROWS], ","),
    "other order": FRAME[HEADER[::-1]].to_csv(index=False),
    "aligned by spaces": table(ROWS, "   "),
    "joined": table(HEADED[:2]) + "\ufeff" + table([map(str.upper, HEADER), *ROWS[1:]]),
    "parquet": FRAME.to_parquet(),
    "narrow parquet": FRAME.astype({"srv_serror_rate": "float32", "flag": "category"}).to_parquet(),
}


@pytest.mark.parametrize("form", RESAVED)
def test_a_resaved_table_gives_the_same_records(tmp_path, form):
    assert_same(load(tmp_path, RESAVED[form]), load(tmp_path, CLEAN))


def test_bad_rows_are_set_aside_with_their_true_lines(tmp_path):
    rows = [
        *(["A title"], HEADER, ROWS[0], [], ROWS[1][:9]),
        changed(ROWS[1], count="192.0.2.77"),
        changed(ROWS[1], start_time="25:00:00"),
        changed(ROWS[1], duration="#DIV/0!"),
        changed(ROWS[2], count="", serror_rate="inf", same_srv_rate="NaN", source_port="-4"),
    ]
    batch = load(tmp_path, table(rows))
    assert batch.unreadable["line"].tolist() == [5, 6, 7, 8]
    reasons = batch.unreadable["reason"]
    assert reasons[0] == "the wrong number of fields: 9, not 24"
    assert reasons[1:].str.split().str[0].tolist() == ["count", "start_time", "duration"]
    assert "192.0.2.77" not in reasons[1]
    assert "192.0.2.77" in batch.unreadable["text"][1]
    assert batch.records["line"].tolist() == [3, 9]
    unchecked = batch.records.loc[1, ["count", "same_srv_rate", "serror_rate", "source_port"]]
    np.testing.assert_equal(unchecked.tolist(), [np.nan, np.nan, np.inf, -4])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        (table([HEADER]), "no rows"),
        (FRAME[:0].to_parquet(), "no rows"),
        ("Dear team,\nhello\n", "no rows of records"),
        (FRAME.drop(columns="serror_rate").to_csv(), "missing: serror_rate.*input.column_names"),
        (CLEAN[:-30], r"line 3\) is cut off"),
        (CLEAN[:-2], r"line 3\) is cut off"),
        (table([row[:18] for row in ROWS])[:-2], "cut off"),
        (gzip.compress(CLEAN.encode())[:-9], "cut off"),
        (FRAME.to_parquet()[:-20], "cut off"),
        (table(row[2:15] for row in ROWS), "13 columns.*input.columns"),
        (table(row[::-1] for row in ROWS), "24 columns.*input.columns"),
        (FRAME.assign(Count=1).to_csv(), "ambiguous which column is count"),
        (table(HEADED) + table(row[::-1] for row in HEADED), "line 5 is a second header"),
        (table([HEADER, changed(ROWS[0], service='"smtp'), *ROWS]), "quote opens on line 2"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "Excel workbook"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "bytes",
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"20240101.txt: .*{cause}"):
        load(tmp_path, content)


def test_kyoto_rows_without_labels_or_protocol(tmp_path):
    older = load(tmp_path, table(changed(r, service="44.0", protocol="0.12") for r in ROWS)).records
    assert "protocol" not in older
    assert set(older["service"]) == {"44"}
    assert list(load(tmp_path, table(row[:17] for row in ROWS)).records) == ["line", *HEADER[:17]]
    unlabelled = load(tmp_path, table(row[:17] + row[18:] for row in ROWS)).records
    assert unlabelled.equals(load(tmp_path, CLEAN).records.drop(columns="label"))


def test_settings_name_the_columns(tmp_path):
    clean = load(tmp_path, CLEAN)
    renamed = FRAME.rename(columns={"count": "Hits (2 s)", "label": "Verdict"}).assign(label="x")
    names = {"hits 2 s": "count", "verdict": "label"}
    assert_same(load(tmp_path, renamed.to_csv(), column_names=names), clean)
    backwards = table(["7", *row[::-1]] for row in ROWS)
    assert_same(load(tmp_path, backwards, columns=["-", *HEADER[::-1]]), clean)


def test_a_column_list_does_not_overrule_a_header(tmp_path):
    content = FRAME.rename(columns={"count": "hits"}).to_csv(index=False)
    with pytest.raises(InputError, match="missing: count"):
        load(tmp_path, content, columns=HEADER[::-1])


def test_zero_and_one_are_labels_only_by_setting(tmp_path):
    content = FRAME.assign(label=["0", "1", ""]).to_csv()
    assert load(tmp_path, content).records["label"].fillna("none").tolist() == ["0", "1", "none"]
    labels = {"0": "normal", "1": "attack"}
    assert load(tmp_path, content, labels=labels).records["label"][:2].tolist() == ["1", "-1"]
    with pytest.raises(InputError, match=r"Kyoto's label -2.*input\.labels"):
        load(tmp_path, CLEAN, labels=labels)


@pytest.mark.parametrize(
    "options",
    [
        {"labels": {"0": "normal"}},
        {"columns": ["count", "count"]},
        {"column_names": {"hits": "cuont"}},
    ],
)
def test_unsound_settings_are_refused(options):
    with pytest.raises(ValidationError):
        InputSettings(**options)


def test_a_mark_that_could_be_either_needs_the_setting(tmp_path):
    content = table([["source_bytes", *FEATURES], ["1.234", *"000000000"]], ";")
    with pytest.raises(InputError, match=r"1\.234 on line 2 is ambiguous.*input\.decimal_mark"):
        load(tmp_path, content)
    assert load(tmp_path, content, decimal_mark=",").records["source_bytes"][0] == 1234
    assert load(tmp_path, CLEAN, decimal_mark=",").records["duration"][0] == 27.561


@pytest.mark.parametrize(
    "written",
    [
        "2024-01-13 14:05:06",
        "2024-01-13T13:05:06Z",
        "2024-01-13 08:05:06-05:00",
        "13.01.2024 14:05:06",
        "1/13/2024 2:05:06 PM",
        "13 Jan 2024 13:05:06 UTC",
        "1705151106",
        pd.Timestamp("2024-01-13 14:05:06"),
        pd.Timestamp("2024-01-13 22:05:06", tz="Asia/Tokyo"),
    ],
)
def test_full_timestamps_become_utc(tmp_path, written):
    frame = FRAME.assign(start_time=written)
    content = frame.to_csv() if isinstance(written, str) else frame.to_parquet()
    times = load(tmp_path, content, "Europe/Berlin").records["start_time"]
    assert str(times.dtype) == "datetime64[us, UTC]"
    assert times.tolist() == [pd.Timestamp("2024-01-13 13:05:06Z")] * 3


def test_a_date_that_could_be_either_needs_the_setting(tmp_path):
    content = FRAME.assign(start_time="01/02/2024 10:00").to_csv()
    with pytest.raises(InputError, match=r"01/02/2024.*input\.date_order"):
        load(tmp_path, content)
    assert load(tmp_path, content, date_order="day-first").records["start_time"][0].month == 2


def test_times_that_name_no_instant_are_set_aside(tmp_path):
    repeated_hour, no_date = "2024-10-27 02:30:00", "10:00:00"
    times = ["2024-10-27 01:30:00", repeated_hour, "2024-10-27 03:30:00", no_date]
    content = table([HEADER, *(changed(ROWS[0], start_time=time) for time in times)])
    assert load(tmp_path, content, "Europe/Berlin").unreadable["line"].tolist() == [3, 5]


@seeded
@given(
    rows=st.lists(st.lists(st.floats(0, 1e9), min_size=9, max_size=9), min_size=1, max_size=12),
    delimiter=st.sampled_from("\t,;|"),
    note=st.text('ab ,;"\n', max_size=5),
    block=st.integers(1, 600),
)
def test_any_numbers_survive_any_block_size(tmp_path, monkeypatch, rows, delimiter, note, block):
    monkeypatch.setattr(lines, "BLOCK_CHARACTERS", block)
    content = pd.DataFrame(rows, columns=FEATURES).assign(note=note).to_csv(sep=delimiter)
    records = load(tmp_path, content, decimal_mark=".").records
    assert records[list(FEATURES)].to_numpy().tolist() == rows
    assert records["line"].tolist() == [2 + n * (1 + note.count("\n")) for n in range(len(rows))]
