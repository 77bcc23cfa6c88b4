"""Which version of the detector scores a day, and whether a new one may."""

from collections.abc import Iterable
from datetime import date

from pydantic import BaseModel


class OwnHistory(BaseModel, frozen=True):
    """Where the history ends in the day that a version was both made for and trained on."""

    rows: int
    last_row_id: str


class Version(BaseModel, frozen=True):
    """What is known of a registered detector without loading it."""

    version: int
    #: The day that it was made for.
    day: date
    #: The day of its newest training row, and the number of that day's rows up to that one.
    trained_to: date
    trained_rows: int
    #: The hash of its data, settings and seed.
    fingerprint: str
    promoted: bool
    reasons: tuple[str, ...] = ()
    own_history: OwnHistory | None = None
    withdrawn: bool = False
    pinned: bool = False
    run_id: str | None = None

    def may_score(self, day: date) -> bool:
        """Whether the day has rows to score that are newer than all of the training rows."""
        return self.trained_to < day or (self.own_history is not None and self.day == day)


def version_for(day: date, versions: Iterable[Version]) -> Version | None:
    """The version that scores a day.

    It is the pinned one, if that may. Otherwise it is the latest of the promoted versions that
    were not withdrawn and were made for that day or earlier.
    """
    eligible = [
        version
        for version in versions
        if version.may_score(day)
        and (version.pinned or (version.promoted and not version.withdrawn and version.day <= day))
    ]
    return max(eligible, key=lambda each: (each.pinned, each.day, each.version), default=None)


def champion(versions: Iterable[Version]) -> Version | None:
    """The version for the newest day, so that a backfill never moves it back."""
    return version_for(date.max, versions)
