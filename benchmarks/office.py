"""Outbreaks, false alarms and speed on a synthetic office network with 1% attacks."""

import argparse
import random
import shutil
import tempfile
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

from benchmarks.loading import load, scratch_home
from benchmarks.measuring import report, splitvote
from splitvote.alerts.hosts import short_list
from splitvote.backtest import Replay
from splitvote.lake import Lake
from splitvote.night.detection import Findings
from splitvote.results import Alert, Outcome
from splitvote.synthetic import OUTBREAK_KINDS, OfficeDay, Outbreak, write_office_day

MONDAY = date(2026, 3, 2)
#: Outbreaks come once a week lies behind them.
_FIRST_TRIAL = 7


def outbreaks(seed: int, days: int, rows: int, trials: int) -> Counter[str]:
    """Run quiet days, and try each kind of outbreak, unalarmed, on `trials` of them.

    The seed also picks the day of the week to start on, and the days of the trials.
    """
    tally: Counter[str] = Counter()
    first = MONDAY + timedelta(days=seed % 7)
    trial_days = random.Random(seed).sample(range(_FIRST_TRIAL, days), trials)
    with scratch_home() as home:
        nights, folder = Replay(Lake(home.lake_url), home.settings, home.key), home.root / "logs"
        for number in range(days):
            day = first + timedelta(days=number)
            # The quiet version comes last, so that it is what later days have behind them.
            for kind in [*(OUTBREAK_KINDS if number in trial_days else ()), None]:
                office = write_office_day(
                    folder, day, seed, rows, kind and Outbreak(kind, alarmed=False)
                )
                load(home, office.conn_log, office.eve_log)
                findings, when = nights.handle(day), f"  seed {seed}, {day:%a %d %b}"
                if kind:
                    caught = _is_caught(findings, office)
                    tally.update({"outbreaks": 1, "caught": caught, f"caught {kind}": caught})
                    if not caught:
                        report(when, f"missed {kind} of {len(office.outbreak_uids)} rows")
                elif told := _notifications(findings.outcome):
                    tally["quiet days with a notification"] += 1
                    report(when, told)
            tally["quiet days"] += 1
            shutil.rmtree(folder)
    return tally


def _is_told(alert: Alert | None) -> bool:
    return alert is not None and alert.action != "record"


def _is_caught(findings: Findings, office: OfficeDay) -> bool:
    if findings.host_counts is None or not _is_told(findings.outcome.alert):
        return False
    return office.outbreak_host in short_list(findings.host_counts, 20)["host"].tolist()[:3]


def _notifications(outcome: Outcome) -> list[str]:
    why = [outcome.alert.why] if outcome.alert and _is_told(outcome.alert) else []
    return [*why, *(problem.kind for problem in outcome.problems)]


def night(rows: int) -> None:
    """Time ingestion, and a whole night with a week behind it, through the real command."""
    with tempfile.TemporaryDirectory(prefix="splitvote-benchmark-") as scratch:
        home, logs = Path(scratch, "home"), Path(scratch, "logs")
        for size in (rows // 4, rows):
            office = write_office_day(logs, MONDAY, 0, size)
            done = splitvote("ingest", office.conn_log, "--home", Path(scratch, str(size)))
            report(f"ingest of {office.rows:,} Zeek rows", done)
        for number in range(7):
            write_office_day(logs, MONDAY + timedelta(days=number), 0, rows)
        report("ingest of a week, with Suricata's logs", splitvote("ingest", logs, "--home", home))
        shutil.rmtree(logs)
        write_office_day(logs, MONDAY + timedelta(days=7), 0, rows)
        done = splitvote("run", logs, "--home", home, "--json")
        training = done.lines[-1]["training"]
        figure = f"{done}; grid {training['grid_seconds']:.0f} s"
        report(f"a night, trained on {training['train_rows']:,} rows", figure)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="*", default=[201], help="one an office")
    parser.add_argument("--days", type=int, default=60)
    parser.add_argument("--rows", type=int, default=40_000, help="of a weekday")
    parser.add_argument("--trials", type=int, default=10, help="days on which to try outbreaks")
    parser.add_argument(
        "--night", type=int, metavar="ROWS", help="time a night of this size instead"
    )
    arguments = parser.parse_args()
    if arguments.night:
        night(arguments.night)
        return
    sizes = arguments.days, arguments.rows, arguments.trials
    tally: Counter[str] = Counter()
    for seed in arguments.seeds:
        tally.update(outbreaks(seed, *sizes))
    for name, count in sorted(tally.items()):
        report(name, count)


if __name__ == "__main__":
    main()
