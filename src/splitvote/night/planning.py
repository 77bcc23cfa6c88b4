"""What a day's training would be, and whether it has been done already."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from splitvote.detector import INPUTS
from splitvote.digest import digest
from splitvote.night.context import Night
from splitvote.night.scoring import labels_look_inverted, measure
from splitvote.promotion import OwnHistory, Version, version_for
from splitvote.split import History, Split, own_history_rows, split_history


@dataclass(frozen=True)
class Plan:
    """The rows that a day's models learn from and are tested on."""

    day: date
    split: Split
    fingerprint: str
    own_history: OwnHistory | None = None

    def done_as(self, versions: list[Version]) -> Version | None:
        """The version that already came of the same data, settings and seed, if any."""
        same = [each for each in versions if each.fingerprint == self.fingerprint]
        return next((each for each in same if each.day <= self.day), None)


def plan_training(night: Night, day: date) -> Plan | None:
    """Train on earlier labelled days or, with none and no champion, on the day's own start."""
    training = night.settings.training
    versions = night.registry.versions()
    split = split_history(
        _earlier_days(night, day, versions), training.history_days, training.arbiter_days
    )
    own_history = None
    if split is None:
        standing = version_for(day, (each for each in versions if each.trained_to < day))
        usable = not night.label_delay and day not in training.exclude_days
        if standing or not (usable and night.lake.may_have_labels(day)):
            return None
        row_ids = night.lake.records.read(day, ["row_id"])["row_id"]
        rows = own_history_rows(len(row_ids))
        split = split_history([History.of(night.lake, day).before(rows)], 1, 1)
        if split is None:
            return None
        own_history = OwnHistory(rows=rows, last_row_id=row_ids[rows - 1].as_py())
    rules = training.model_dump(include={"grid", "network_starts", "false_alarm_budget"})
    return Plan(day, split, digest(split, rules, night.settings.seed), own_history)


def _earlier_days(night: Night, day: date, versions: list[Version]) -> Iterator[History]:
    newest = day - timedelta(days=1 + night.label_delay)
    for earlier in reversed(night.lake.records.days()):
        if (
            earlier <= newest
            and earlier not in night.settings.training.exclude_days
            and night.lake.may_have_labels(earlier)
            and not _is_suspect(night, earlier, versions)
        ):
            yield History.of(night.lake, earlier)


def _is_suspect(night: Night, day: date, versions: list[Version]) -> bool:
    """Whether a day's labels are the opposite of what the version for that day says."""
    version = version_for(day, versions)
    if version is None or version.trained_to == day:
        return False
    outcome = night.outcomes.get(day)
    is_current = outcome and outcome.digest == night.lake.digest(day)
    if outcome and outcome.detection and is_current:
        # If the version that doubted the labels was rolled back since, its doubt goes with it.
        withdrawn = {each.version for each in versions if each.withdrawn}
        if outcome.detection.version not in withdrawn:
            return outcome.has("suspect_labels")
    records = night.lake.read(day, INPUTS)
    verdicts = night.registry.load(version).predict(records)
    return labels_look_inverted(measure(records["label"], verdicts))
