import pandas as pd
import pyarrow as pa
import pytest

from splitvote.errors import Failure
from splitvote.intake.identity import table_row_ids
from splitvote.lake.tables import RECORDS, conform
from splitvote.schema import FEATURES
from splitvote.synthetic import write_office_day
from support.logs import connection, write_lines
from support.tables import MONDAY, configure, day, files_in, lake_of, load, records, write


def stored(home):
    return pd.read_parquet(home.root / "lake/records")


@pytest.fixture
def first(home, tmp_path):
    path = write(tmp_path, MONDAY, records())
    load(home, path)
    return path


def test_the_lake_reads_as_one_table_of_one_schema(home, tmp_path, first):
    load(home, write(tmp_path, day(1), records(50)[list(FEATURES)]))
    lake = stored(home)
    assert list(lake.columns) == [*RECORDS.names, "day"]
    assert len(lake) == lake["row_id"].nunique() == 650
    assert lake["line"].iloc[0] == 2
    assert lake["start_time"].iloc[0].date() == MONDAY


def test_the_same_rows_under_any_name_or_order_change_nothing(home, tmp_path, first):
    before = files_in(home.root / "lake")
    copy = write(tmp_path, MONDAY, records()[::-1], name="copy of 20240304.csv")
    assert [file.status for file in load(home, first, copy).files] == ["ok", "ok"]
    assert files_in(home.root / "lake") == before


def test_a_correction_replaces_the_files_rows_and_keeps_the_others_ids(home, tmp_path, first):
    ids = set(stored(home)["row_id"])
    load(home, write(tmp_path, MONDAY, pd.concat([records(5, seed=9), records().assign(label=1)])))
    assert len(stored(home)) == 605
    assert ids < set(stored(home)["row_id"])


def test_a_shorter_correction_needs_replace(home, tmp_path, first):
    shorter = write(tmp_path, MONDAY, records()[:300])
    assert "half copied" in load(home, shorter).files[0].message
    assert len(stored(home)) == 600
    load(home, shorter, replace=True)
    assert len(stored(home)) == 300


def test_another_table_for_a_stored_day_is_ambiguous(home, tmp_path, first):
    other = write(tmp_path, MONDAY, records(100, seed=1), name="more-20240304.csv")
    message = load(home, other).files[0].message
    assert "--replace" in message
    assert "--append" in message
    assert len(stored(home)) == 600

    load(home, other, append=True)
    assert len(stored(home)) == 700
    assert stored(home)["start_time"].is_monotonic_increasing

    load(home, write(tmp_path, MONDAY, records(50, seed=1), name=other.name), replace=True)
    assert len(stored(home)) == 650
    load(home, write(tmp_path, MONDAY, records(7), name="new-20240304.csv"), replace=True)
    assert len(stored(home)) == 7


def test_two_files_of_one_name_in_one_command_never_replace_each_other(home, tmp_path):
    paths = [write(tmp_path / name, MONDAY, records(seed=n)) for n, name in enumerate("ab")]
    assert [file.status for file in load(home, *paths, append=True).files] == ["ok", "rejected"]
    assert stored(home)["count"].tolist() == records(seed=0)["count"].tolist()


def test_row_ids_are_a_stored_format():
    rows = conform(pd.DataFrame({"count": [3.0, 3.0], "service": ["dns", "dns"]}), RECORDS)
    assert table_row_ids(rows, MONDAY).to_pylist() == ["rd4ebdd912a26cd77", "r6ecc206c3cb9cd1c"]


def test_a_zeek_day_is_the_same_however_it_comes(home, tmp_path):
    log = write_office_day(tmp_path, MONDAY, seed=0, rows=3000).conn_log
    load(home, log)
    lines = log.read_text().splitlines(keepends=True)
    header = [line for line in lines if line.startswith("#") and not line.startswith("#close")]
    rows = [line for line in lines if not line.startswith("#")]
    pieces = type(home).open(tmp_path / "pieces")
    for start in (2, 0, 1, 0):
        piece = tmp_path / "conn.log"
        piece.write_text("".join([*header, *rows[start::3][::-1]]))
        load(pieces, piece)

    whole, merged = (stored(each).drop(columns=["source_file", "line"]) for each in (home, pieces))
    pd.testing.assert_frame_equal(merged, whole)
    assert whole["count"].max() > 0
    assert lake_of(pieces).digest(MONDAY) == lake_of(home).digest(MONDAY)


def test_zeek_rows_go_to_the_days_of_the_homes_time_zone(home, tmp_path):
    log = write_lines(tmp_path / "conn.log", [connection("Ca", 3600), connection("Cb", 12 * 3600)])
    load(configure(home, 'timezone = "America/New_York"'), log)
    assert lake_of(home).records.days() == [day(-1), day(0)]


def test_a_connection_that_comes_again_without_its_label_keeps_it(home, tmp_path):
    load(home, write_lines(tmp_path / "a.log", [connection("Ca", 1, label="Malicious")]))
    load(home, write_lines(tmp_path / "b.log", [connection("Ca", 1, duration=9)]))
    assert stored(home)[["label", "duration"]].to_numpy().tolist() == [[-1, 9]]


def test_a_uid_reused_for_another_connection_is_quarantined(home, tmp_path):
    load(home, write_lines(tmp_path / "a.log", [connection("Ca", 1), connection("Ca", 500)]))
    rows = lake_of(home).rows(MONDAY)
    assert (rows.kept, rows.quarantined) == (1, 1)


def test_replacing_a_zeek_day_spares_the_day_that_its_log_spills_into(home, tmp_path):
    old = [connection("Cs", -500), connection("Ca", 1), connection("Cb", 2)]
    load(home, write_lines(tmp_path / "old.log", old))
    new = [connection("Ct", -1), connection("Cc", 3), connection("Cd", 4)]
    load(home, write_lines(tmp_path / "new.log", new), replace=True)
    assert stored(home)["row_id"].tolist() == ["Cs", "Ct", "Cc", "Cd"]


def test_tables_and_logs_do_not_mix_in_a_day(home, tmp_path, first):
    log = write_lines(tmp_path / "conn.log", [connection("Ca", 1)])
    assert "cannot be mixed" in load(home, log).files[0].message
    assert len(stored(home)) == 600


def test_a_lake_has_one_owner(home):
    lake_of(home).claim("one")
    lake_of(home).claim("one")
    with pytest.raises(Failure, match="belongs to another home"):
        lake_of(home).claim("two")


def test_what_a_later_release_stored_is_refused(home):
    lake_of(home).records.write(MONDAY, pa.table({"a": [1]}), format=99)
    with pytest.raises(Failure, match="Upgrade splitvote"):
        lake_of(home).read(MONDAY)


def export(folder, first_row, rows=600):
    """A day's worth of rows with full timestamps, always under the same name."""
    times = pd.Timestamp(first_row) + pd.to_timedelta(range(0, 86_400, 86_400 // rows), unit="s")
    return write(folder, MONDAY, records(rows, times[0].day).assign(start_time=times), "export.csv")


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("cut", ["23:55", "16:00", "00:05"])
def test_exports_that_are_not_cut_at_midnight_add_up(home, tmp_path, cut, replace):
    for number in (0, 1, 2, 1):
        handled = load(home, export(tmp_path, f"{day(number)} {cut}"), replace=replace)
        assert handled.rejected == []
    assert len(stored(home)) == stored(home)["start_time"].nunique() == 1800


def test_a_small_log_never_replaces_a_day_unasked(home, tmp_path):
    load(home, write_lines(tmp_path / "a.log", [connection(f"C{n}", n) for n in range(100)]))
    load(home, write_lines(tmp_path / "b.log", [connection("Clong", 500)]), replace=True)
    assert len(stored(home)) == 101
