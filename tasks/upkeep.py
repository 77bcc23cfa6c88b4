"""What comes before and after every run's own work."""

import logging
from datetime import datetime

from splitvote.errors import Failure
from splitvote.home import Home
from splitvote.notify.outbox import Outbox
from splitvote.notify.routes import call
from splitvote.outcomes import Outcomes
from splitvote.tasks.base import task
from splitvote.tracking.front_page import refresh_pages
from splitvote.tracking.registry import Registry
from splitvote.tracking.store import Store

log = logging.getLogger(__name__)


@task()
def recover(home: Home) -> None:
    """Finish what a killed run left undone in MLflow."""
    store = Store(home)
    store.close_abandoned()
    Registry(store).settle()


@task()
def update_front_page(home: Home, now: datetime) -> None:
    """Redraw the page, unless the home has never had anything to show."""
    store = Store(home)
    if home.recall("front_page") or Outcomes(home) or Registry(store).versions():
        refresh_pages(store, now)


def beat(home: Home) -> None:
    """Tell the outside monitor that a night went well, its alerts' delivery included."""
    url = home.settings.notify.heartbeat_url
    if url and not Outbox(home).waiting():
        try:
            call("GET", url.get_secret_value())
        except Failure as error:
            log.warning("Heartbeat: %s.", error)
