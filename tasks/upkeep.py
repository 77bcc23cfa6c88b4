"""What comes before and after every run's own work."""

import logging

from splitvote.errors import Failure
from splitvote.home import Home
from splitvote.links import front_page
from splitvote.notify.outbox import Outbox
from splitvote.notify.routes import call
from splitvote.tasks.base import task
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
def update_front_page(home: Home) -> None:
    home.remember("front_page", f"/experiments/{Store(home).experiment_id}/runs")


def deliver(home: Home) -> None:
    """Empty the outbox. It is no task, so that alerts go out even when Prefect is down."""
    Outbox(home).deliver(front_page(home))


def beat(home: Home) -> None:
    """Tell the outside monitor that a night went well, its alerts' delivery included."""
    url = home.settings.notify.heartbeat_url
    if url and not Outbox(home).waiting():
        try:
            call("GET", url.get_secret_value())
        except Failure as error:
            log.warning("Heartbeat: %s.", error)
