"""Detection: the detector scores a day, and its alert is published."""

import logging
from datetime import date

from splitvote.clock import last_closed_day
from splitvote.flows.base import flow, shift
from splitvote.night.due import is_final
from splitvote.results import Outcome
from splitvote.tasks.detection import publish, score_day
from splitvote.tracking.night import open_night

log = logging.getLogger(__name__)


@flow
def detect(day: date, home: str | None = None, notify: bool | None = None) -> Outcome:
    """Score a day and publish its alert. With unchanged rows and labels, it keeps its own."""
    with shift(home, notify=notify) as work:
        work.need_mlflow()
        night = open_night(work.home)
        if day > last_closed_day(work.now, night.settings) and day not in night.lake.records:
            # Nothing is published, or the night would find the day done and tell nobody.
            return Outcome(day=day, status="no_data", message=f"{day} has no records yet.")
        if is_final(night, day):
            return work.repeat(night.outcomes[day])
        outcome = score_day(work.home, day)
        publish(work.home, outcome, work.announcer)
        log.info("%s: %s", day, outcome.headline)
        return outcome
