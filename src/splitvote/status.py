"""The state of a home at a glance, from its small files alone: no server or model is loaded."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim
from pydantic import BaseModel

from splitvote.clock import days_between, expected_days, last_closed_day, today
from splitvote.home import Home
from splitvote.lake import Lake
from splitvote.notify.outbox import Outbox
from splitvote.outcomes import Outcomes
from splitvote.promotion import Version
from splitvote.results import Outcome


class Undelivered(BaseModel):
    id: str
    title: str
    routes: list[str]
    error: str | None


class Status(BaseModel):
    """What `status` prints."""

    #: False if anything below needs an operator. The days' tiers have no say in it.
    healthy: bool
    days: list[Outcome]
    #: Days among the recent ones that have no rows.
    gaps: list[date]
    #: Closed days that have rows or should have, and no outcome for them.
    overdue: list[date]
    champion: Version | None
    undelivered: list[Undelivered]
    serving: bool
    next_run: datetime | None


def read_status(home: Home, now: datetime, recent: int) -> Status:
    """The home's state at `now`, over its `recent` latest days."""
    lake, outcomes, settings = Lake(home.lake_url), Outcomes(home), home.settings
    stored = lake.records.days()
    last_closed = last_closed_day(now, settings)
    watched_since = date.fromisoformat(home.recall("watched_since", str(date.max)))
    dated = {*stored, *outcomes, *expected_days(stored, last_closed, watched_since)}
    # A row with a wrong date far ahead must not push the real days out of view.
    known = sorted(day for day in dated if day <= today(now, settings))
    window = days_between(known[0], known[-1])[-recent:] if known else []

    days = [outcomes[day] for day in window if day in outcomes]
    scored = {day.day for day in days if day.digest}
    done = {day.day for day in days}
    overdue = [day for day in window if day in dated and day <= last_closed and day not in done]
    undelivered = [
        Undelivered(
            id=each.notice.id, title=each.notice.title, routes=each.routes, error=each.error
        )
        for each in Outbox(home).waiting()
    ]
    serving = home.serving() is not None
    upcoming = CronSim(settings.schedule.detect, now.astimezone(ZoneInfo(settings.timezone)))
    next_run = next(upcoming) if serving else None
    # Under `serve`, yesterday is not late while its run is still to come today.
    pending = [last_closed] if next_run and (next_run.date() - last_closed).days == 1 else []
    is_late = any(day not in pending for day in overdue)
    return Status(
        healthy=bool(days) and not (days[-1].problems or is_late or undelivered),
        days=days,
        gaps=[day for day in window if day not in stored and day not in scored],
        overdue=overdue,
        champion=home.recall("champion"),
        undelivered=undelivered,
        serving=serving,
        next_run=next_run,
    )
