"""Which days need work, and which have their final outcome."""

from collections.abc import Iterable
from datetime import date

from splitvote.clock import expected_days
from splitvote.night.context import Night
from splitvote.promotion import version_for


def is_final(night: Night, day: date) -> bool:
    """Whether the day has an outcome for its present rows and labels, which trying again keeps."""
    outcome = night.outcomes.get(day)
    digest = night.lake.digest(day)
    if outcome is None or digest is None:
        return outcome is not None  # It had no rows, or they have been pruned since.
    return outcome.status != "no_model" and outcome.digest == digest


def due_days(night: Night, last_closed: date, watched_since: date) -> list[date]:
    """The closed days that need an outcome, oldest first."""
    stored = [day for day in night.lake.records.days() if day <= last_closed]
    expected = expected_days(stored, last_closed, watched_since)
    missing = [day for day in expected if day not in stored and day not in night.outcomes]
    return sorted({*missing, *unsettled(night, stored)})


def unsettled(night: Night, days: Iterable[date]) -> list[date]:
    """Those of the stored days that are new or changed, or that lacked a model and may have one."""
    found: list[date] = []
    new_labels = False
    for day in sorted(days):
        outcome = night.outcomes.get(day)
        if outcome is None or outcome.digest != night.lake.digest(day):
            found.append(day)
            new_labels = new_labels or night.lake.may_have_labels(day)
        elif outcome.status == "no_model" and (
            new_labels
            or outcome.has("training_failed")
            or version_for(day, night.registry.versions())
        ):
            found.append(day)
    return found
