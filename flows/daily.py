"""The nightly job: ingest, then train and detect for each day in order."""

from datetime import date
from pathlib import Path

from splitvote.clock import last_closed_day
from splitvote.errors import Failure
from splitvote.flows.base import Shift, flow, shift
from splitvote.flows.detect import detect
from splitvote.flows.ingest import ingest
from splitvote.flows.train import train
from splitvote.night.detection import first_scorer
from splitvote.night.due import due_days, is_final
from splitvote.outcomes import Outcomes
from splitvote.results import Handled
from splitvote.tasks import upkeep
from splitvote.tracking.night import open_night


@flow
def daily(
    paths: list[Path] | None = None,
    day: date | None = None,
    home: str | None = None,
    seed: int | None = None,
    replace: bool = False,
    append: bool = False,
    notify: bool | None = None,
    score: bool = True,
) -> Handled:
    """Handle `day`, or else the days in `paths`, or else the inbox and every day that is due.

    With `score` off it stops after training, and a later run scores the days.
    """
    is_nightly = not paths and day is None
    with shift(home, seed, notify) as work:
        handled = ingest(paths, day, home, replace, append)
        if is_nightly:
            days = _due(work)
        elif day is None or (paths and not handled.stored_days):
            days = handled.stored_days
        else:
            days = [day]
        for each in days:
            handle_day(work, each, handled, score)
    if is_nightly and score and not handled.failures:
        upkeep.beat(work.home)
    return handled


def handle_day(work: Shift, day: date, handled: Handled, score: bool = True) -> None:
    """Train and detect. If training fails, the standing champion scores."""
    work.need_mlflow()
    night = open_night(work.home)
    before = Outcomes(work.home).training(day)
    is_settled = is_final(night, day)
    is_new = not is_settled and day in night.lake.records and first_scorer(night, day) is None
    if is_new or (before and before.has("training_failed")):
        try:
            train(day)
        except Failure as error:
            handled.failures.append(f"Training for {day} failed. {error}")
    if is_settled:
        handled.days.append(work.repeat(night.outcomes[day]))
    elif score:
        handled.days.append(detect(day))


def _due(work: Shift) -> list[date]:
    home = work.home
    watched_since = home.recall("watched_since", str(work.announcer.today))
    home.remember("watched_since", watched_since)
    work.need_mlflow()
    night = open_night(home)
    last = last_closed_day(work.now, home.settings)
    days = due_days(night, last, date.fromisoformat(watched_since))
    if sum(day not in night.outcomes and work.announcer.speaks_of(day) for day in days) > 1:
        work.catch_up()
    return days
