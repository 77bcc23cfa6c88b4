"""What `prune` may remove. Ages count back from the newest stored day, never from the clock."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from splitvote.alerts.surge import BASELINE_DAYS
from splitvote.night.context import Night
from splitvote.night.due import unsettled
from splitvote.night.planning import plan_training
from splitvote.promotion import Version, champion, version_for


@dataclass(frozen=True)
class Expired:
    """What is past its time and not needed."""

    versions: list[Version]
    #: Runs of days before these go, or lose their cells' models, unless a kept version needs them.
    runs_before: date
    models_before: date
    kept_runs: set[str | None]
    record_days: list[date]


def find_expired(night: Night, today: date) -> Expired:
    """Apply the retention settings, sparing what a champion, a pin or the next training needs."""
    retention = night.settings.retention
    stored = night.lake.records.days()
    # A file with a wrong date far ahead must not make everything else look old.
    newest = max((day for day in stored if day <= today), default=date.min + timedelta(days=10**5))

    def cutoff(days: int) -> date:
        return newest - timedelta(days=min(days, 10**5) - 1)

    versions = night.registry.versions()
    unscored = unsettled(night, stored)
    needed = _needed_versions(versions, unscored)
    models_before = cutoff(retention.models_days)
    old = [each for each in versions if each.day < models_before and each not in needed]

    record_days = []
    if retention.records_days:
        spared = {*unscored, *_training_window(night, stored[-1] if stored else today)}
        before = cutoff(max(retention.records_days, BASELINE_DAYS + 1))
        record_days = [day for day in stored if day < before and day not in spared]
    kept_runs = {each.run_id for each in versions if each not in old}
    return Expired(old, cutoff(retention.runs_days), models_before, kept_runs, record_days)


def _needed_versions(versions: list[Version], unscored: Sequence[date]) -> list[Version | None]:
    """The champion, the one that an unpin gives, the one that a rollback gives, and the newest."""
    unpinned = [each.model_copy(update={"pinned": False}) for each in versions]
    first = champion(unpinned)
    second = champion(each for each in unpinned if each != first)
    numbers = {each.version for each in (first, second) if each}
    return [
        *(each for each in versions if each.pinned or each.version in numbers),
        *versions[-1:],
        *(version_for(day, versions) for day in unscored),
    ]


def _training_window(night: Night, newest: date) -> list[date]:
    plan = plan_training(night, newest + timedelta(days=1))
    return [span.day for span in (*plan.split.arbiter, *plan.split.test)] if plan else []
