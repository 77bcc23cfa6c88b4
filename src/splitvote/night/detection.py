"""Scoring a day and working out its outcome. Nothing here writes."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import pandas as pd

from splitvote.alerts.allow_list import allowed_rows
from splitvote.alerts.completeness import check_completeness
from splitvote.alerts.evidence import rank_evidence
from splitvote.alerts.signals import LEAST_SCORED_ROWS, raise_alert
from splitvote.cores import workers
from splitvote.lake import Lake
from splitvote.night.context import Night
from splitvote.night.past import compare_with_past
from splitvote.night.scoring import count_verdicts, labels_look_inverted
from splitvote.promotion import Version, version_for
from splitvote.results import Detection, Outcome, Problem
from splitvote.split import LEAST_OF_A_CLASS

STALE_AFTER_DAYS = 14


@dataclass(frozen=True)
class Findings:
    """A day's outcome and, if it was scored, the rows behind it."""

    outcome: Outcome
    version: Version | None = None
    records: pd.DataFrame | None = None
    verdicts: pd.DataFrame | None = None
    evidence: pd.DataFrame | None = None
    host_counts: pd.DataFrame | None = None


def first_scorer(night: Night, day: date) -> Version | None:
    """The version that scored the day before, if it still can. It scores late rows too."""
    before = night.outcomes.get(day)
    number = before and before.detection and before.detection.version
    version = next((each for each in night.registry.versions() if each.version == number), None)
    return version if version and _first_scored_row(night.lake, day, version) is not None else None


def _first_scored_row(lake: Lake, day: date, version: Version) -> int | None:
    """Where the rows begin that the version has not seen. None if that can no longer be told."""
    own = version.own_history
    if own is None or version.day != day:
        return 0
    rows = lake.records.read(day, ["row_id", "start_time"])
    position = rows["row_id"].index(own.last_row_id).as_py() + 1
    # Without times, rows that moved may have moved out of the history.
    is_sure = position == own.rows or (position and not rows["start_time"].null_count)
    return position if is_sure else None


def examine(night: Night, day: date, trained: Outcome | None) -> Findings:
    """Score a day with the version for it, and add its alert to what its training gave."""
    lake, settings = night.lake, night.settings
    outcome = Outcome(day=day, rows=lake.rows(day), digest=lake.digest(day))
    if trained:
        outcome.training, outcome.run_id = trained.training, trained.run_id
        outcome.problems += trained.problems
    if outcome.digest is None:
        return _unscored(outcome, "no_data", _NO_DATA.format(day=day))
    versions = night.registry.versions()
    able = [each for each in versions if _first_scored_row(lake, day, each) is not None]
    version = first_scorer(night, day) or version_for(day, able)
    if version is None:
        return _unscored(outcome, "no_model", _why_no_model(day, versions))

    whole_day = lake.read(day)
    records = whole_day.iloc[_first_scored_row(lake, day, version) :]
    allowed = allowed_rows(records, settings.allow, day)
    if allowed.any():
        records = records[~allowed]
    detector = night.registry.load(version)
    verdicts = detector.predict(records, workers(settings))
    detection = count_verdicts(records, verdicts, version, int(allowed.sum()), settings.scale)

    outcome.detection = detection
    outcome.problems += [
        *check_completeness(lake, night.outcomes, day, whole_day["start_time"], settings.timezone),
        *_staleness(day, version),
        *_label_doubts(night, day, detection),
    ]
    outcome.incomplete = outcome.has("incomplete")
    outcome.surge, hosts = compare_with_past(night, day, detector, detection, records, verdicts)
    if detection.tier is None:
        _unscored(outcome, "too_few_rows", _TOO_FEW.format(day=day, scored=detection.scored))
    else:
        outcome.alert = raise_alert(detection, outcome.surge, settings.scale)
    return Findings(outcome, version, records, verdicts, rank_evidence(records, verdicts), hosts)


_NO_DATA = (
    "There are no records for {day}. Check the sensor and the job that copies its files, then "
    "put the day's file in the inbox or pass it to `splitvote run`."
)
_TOO_FEW = (
    "Only {scored} rows of {day} could be scored, and a tier needs "
    f"{LEAST_SCORED_ROWS}. Check that the whole day has come, and the allow-list."
)


def _unscored(
    outcome: Outcome, status: Literal["no_data", "too_few_rows", "no_model"], message: str
) -> Findings:
    outcome.status, outcome.message = status, message
    outcome.problems.insert(0, Problem(kind=status, message=message))
    return Findings(outcome)


def _why_no_model(day: date, versions: list[Version]) -> str:
    refused = [each for each in versions if each.day <= day and not each.promoted]
    if refused:
        return (
            f"No detector can score {day}: version {refused[-1].version} was not promoted "
            f"({'; '.join(refused[-1].reasons)}). Load more labelled days, or check their labels."
        )
    return (
        f"No detector can score {day}. To get one, run `splitvote run` on labelled records of "
        "this day or an earlier one, or label stored days with `splitvote label` (from a table "
        f"or Suricata's eve.json). Training and test rows each need {LEAST_OF_A_CLASS} attacks "
        f"and {LEAST_OF_A_CLASS} normal rows."
    )


def _staleness(day: date, version: Version) -> list[Problem]:
    age = (day - version.trained_to).days
    if age <= STALE_AFTER_DAYS:
        return []
    message = (
        f"The champion is stale: version {version.version} has learnt nothing since "
        f"{version.trained_to}, {age} days before this day. Supply newer labels, and look in "
        "`splitvote models list` for a pin or for refused candidates."
    )
    return [Problem(kind="stale_champion", message=message)]


def _label_doubts(night: Night, day: date, detection: Detection) -> list[Problem]:
    if detection.scored < LEAST_SCORED_ROWS or not labels_look_inverted(detection.confusion):
        return []
    message = (
        f"The labels of {day} are probably inverted: version {detection.version} says the "
        "opposite on most rows. The day is left out of training until they are corrected."
    )
    earlier = (night.outcomes[each] for each in sorted(night.outcomes, reverse=True) if each < day)
    previous = next((each for each in earlier if each.detection and each.detection.confusion), None)
    if previous and previous.has("suspect_labels"):
        message += (
            f" So were those of {previous.day}, so the champion may be the one that is wrong. If "
            "the new labels are right, list the earlier days in the training.exclude_days "
            "setting, `splitvote rollback` each version that learnt from them, and train again."
        )
    return [Problem(kind="suspect_labels", message=message)]
