"""Days and the clock. The caller reads the clock, so these are plain functions of it."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from splitvote.settings import Settings

#: Stored days older than this are an archive. They do not make the days since then overdue.
_LIVE_DAYS = 31
_AHEAD = timedelta(days=31)


def today(now: datetime, settings: Settings) -> date:
    return now.astimezone(ZoneInfo(settings.timezone)).date()


def last_closed_day(now: datetime, settings: Settings) -> date:
    """The newest day that ended more than the grace period ago."""
    grace = timedelta(hours=settings.schedule.grace_hours)
    return today(now - grace, settings) - timedelta(days=1)


def last_credible_day(today: date) -> date:
    """A later date is a mistake. Its version would be the champion until that day came."""
    return today + _AHEAD


def is_weekend(day: date) -> bool:
    return day.weekday() >= 5


def like_days(days: Iterable[date], day: date) -> list[date]:
    """The weekdays among the days, if `day` is one, and otherwise the days of weekends."""
    return [each for each in days if is_weekend(each) == is_weekend(day)]


def days_between(first: date, last: date) -> list[date]:
    return [first + timedelta(days=offset) for offset in range((last - first).days + 1)]


def expected_days(stored: Sequence[date], last_closed: date, watched_since: date) -> list[date]:
    """The days that should have come: since the first nightly run, or since a recent stored day."""
    recent = [day for day in stored if (last_closed - day).days < _LIVE_DAYS]
    return days_between(min([watched_since, *recent]), last_closed)
