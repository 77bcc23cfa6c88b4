import gzip

import numpy as np
import pandas as pd
import pytest

from splitvote.expectations.validation import validate
from splitvote.schema import FEATURES
from support.tables import MONDAY, configure, day, files_in, lake_of, load, records, write


def csv(table):
    return table.to_csv(index=False).encode()


GOOD = records()
REFUSED = {
    "empty": (b"", "empty"),
    "missing column": (csv(GOOD.drop(columns="serror_rate")), "serror_rate"),
    "all NaN": (csv(GOOD.assign(count=np.nan)), "count is empty or NaN"),
    "0/1 labels": (csv(GOOD.assign(label=(GOOD["label"] < 0).astype(int))), "input.labels"),
    "one foreign label": (csv(GOOD.assign(label=[7, *GOOD["label"][1:]])), "'7'"),
    "cut-off row": (csv(GOOD)[:-40], "cut off"),
    "cut-off archive": (gzip.compress(csv(GOOD))[:-200], "cut off"),
    "percentages": (csv(GOOD.assign(serror_rate=GOOD["serror_rate"] * 100)), "from 0 to 1"),
}


@pytest.mark.parametrize(("content", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_bad_file_is_named_with_its_cause_and_changes_nothing(home, tmp_path, content, cause):
    path = write(tmp_path, MONDAY)
    load(home, path)
    before = files_in(home.root / "lake")
    path.write_bytes(content)

    (file,) = load(home, path, replace=True).files

    assert file.status == "rejected"
    assert path.name in file.message
    assert cause in file.message
    assert files_in(home.root / "lake") == before


def with_three_bad_rows(rows):
    table = records(rows).astype({"count": object})
    table.loc[3, "count"] = "many"
    table.loc[10, "serror_rate"] = 1.5
    table.loc[20, "same_srv_rate"] = np.inf
    return table


def test_a_few_bad_rows_are_quarantined_with_line_and_reason(home, tmp_path):
    (file,) = load(home, write(tmp_path, MONDAY, with_three_bad_rows(600))).files

    assert (file.rows.read, file.rows.kept, file.rows.quarantined) == (600, 597, 3)
    assert lake_of(home).rows(MONDAY) == file.rows
    quarantine = pd.read_parquet(home.root / "lake/quarantine")
    assert quarantine["line"].tolist() == [5, 12, 22]
    columns = [reason.split()[0] for reason in quarantine["reason"]]
    assert columns == ["count", "serror_rate", "same_srv_rate"]


def test_the_share_of_bad_rows_is_a_setting(home, tmp_path):
    path = write(tmp_path, MONDAY, with_three_bad_rows(200))
    assert "3 of 200 rows are bad" in load(home, path).files[0].message

    lenient = configure(home, "ingest.max_bad_percent = 2")
    assert load(lenient, path).files[0].rows.quarantined == 3


def test_every_failed_row_is_found_beyond_the_librarys_sample(home, tmp_path):
    table = records(40_000)
    table.loc[::150, "dst_host_count"] = -1
    table = table.astype({"destination_port": float})
    table.loc[1, "destination_port"] = 22.5

    (file,) = load(home, write(tmp_path, MONDAY, table)).files

    assert file.rows.quarantined == len(table[::150]) + 1
    assert lake_of(home).read(MONDAY)["dst_host_count"].min() >= 0


def test_the_suite_expects_rows_and_columns_outright():
    empty = pd.DataFrame(columns=list(FEATURES), dtype=float)
    assert [check.reason for check in validate(empty, "records", 0).failed] == ["there are no rows"]
    lacking = GOOD[list(FEATURES[1:])].astype(float)
    assert [check.reason for check in validate(lacking, "records", 0).failed] == ["it lacks count"]


def test_one_class_or_few_rows_is_a_valid_day(home, tmp_path):
    load(
        home, write(tmp_path, day(0), records(attack_share=0)), write(tmp_path, day(1), records(3))
    )
    assert [lake_of(home).rows(day(n)).kept for n in (0, 1)] == [600, 3]


def test_a_table_with_no_day_in_its_name_asks_for_one(home, tmp_path):
    assert "--day" in load(home, write(tmp_path, MONDAY, name="export.csv")).files[0].message


def stamped(future_rows):
    table = records()
    dates = ["2092-03-04"] * future_rows + [str(MONDAY)] * (len(table) - future_rows)
    return table.assign(start_time=dates + (" " + table["start_time"]))


@pytest.mark.parametrize(
    ("table", "name"), [(GOOD, "20920304.csv"), (stamped(600), "export.csv")], ids=["name", "times"]
)
def test_a_file_from_the_future_is_refused(home, tmp_path, table, name):
    (file,) = load(home, write(tmp_path, MONDAY, table, name)).files
    assert (file.status, file.days) == ("rejected", [])
    assert "2092-03-04, is in the future" in file.message
    assert lake_of(home).records.days() == []


def test_a_few_rows_from_the_future_are_quarantined(home, tmp_path):
    (file,) = load(home, write(tmp_path, MONDAY, stamped(2))).files
    assert (file.rows.kept, file.rows.quarantined, file.days) == (598, 2, [MONDAY])
    assert lake_of(home).quarantine.read(MONDAY)["line"].to_pylist() == [2, 3]
