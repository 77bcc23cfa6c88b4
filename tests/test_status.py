from datetime import UTC, datetime, time

from splitvote.night.context import Night
from splitvote.night.due import due_days, is_final
from splitvote.outcomes import Outcomes
from splitvote.status import read_status
from support.nights import run_days
from support.tables import day, lake_of, load, records, write


def noon(number):
    return datetime.combine(day(number), time(12), UTC)


def test_late_rows_and_wrong_dates_are_no_fault_but_a_missed_night_is(home, tmp_path):
    for findings in run_days(home, tmp_path, [None, None]):
        Outcomes(home).publish(findings.outcome)
    load(home, write(tmp_path, day(1), records(700)), write(tmp_path, day(4000)))

    status = read_status(home, noon(2), 14)
    assert (status.healthy, len(status.days), status.gaps) == (True, 2, [])
    status = read_status(home, noon(3), 14)
    assert (status.healthy, status.overdue, status.gaps) == (False, [day(2)], [day(2)])


def test_a_pruned_day_keeps_its_alert(home, tmp_path):
    (findings,) = run_days(home, tmp_path, [None])
    lake_of(home).remove(day(0))
    night = Night(home.settings, lake_of(home), None, {day(0): findings.outcome}, None, home.key)
    assert is_final(night, day(0))
    assert due_days(night, day(1), watched_since=day(0)) == [day(1)]
