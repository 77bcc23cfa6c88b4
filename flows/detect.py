"""Detection: the detector scores a day, and its alert is published."""

import logging
from datetime import date

from splitvote.errors import InputError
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
        if day > work.announcer.today and day not in night.lake.records:
            raise InputError(f"{day} is in the future, and has no records. Check --day.")
        if is_final(night, day):
            return work.repeat(night.outcomes[day])
        outcome = score_day(work.home, day)
        publish(work.home, outcome, work.announcer)
        log.info("%s: %s", day, outcome.headline)
        return outcome
