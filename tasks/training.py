"""The tasks of training."""

import logging
import time
from collections.abc import Callable
from datetime import date

from splitvote.estimators import Arbiter
from splitvote.explain import explain
from splitvote.home import Home
from splitvote.night import fitting
from splitvote.night.candidate import make_candidate, nothing_to_train, trained
from splitvote.night.fitting import Fitted, Job
from splitvote.night.planning import Plan, plan_training
from splitvote.results import Cell, Outcome
from splitvote.tasks.base import task
from splitvote.tracking.datasets import log_datasets
from splitvote.tracking.night import open_night
from splitvote.tracking.registry import Registry
from splitvote.tracking.runs import day_tags, log_cell, log_training
from splitvote.tracking.store import Store

log = logging.getLogger(__name__)


@task()
def plan_day(home: Home, day: date) -> Plan | Outcome:
    """The training to do or, if there is none, the outcome of that."""
    registry = Registry(Store(home))
    plan = plan_training(open_night(home, registry), day)
    if plan is None:
        return nothing_to_train(day, registry.versions())
    done = plan.done_as(registry.versions())
    return trained(day, done, registry.training(done)) if done else plan


@task(task_run_name="{scaler} × {classifier}")
def fit_cell(job: Job, scaler: str, classifier: str) -> Fitted:
    return fitting.fit_cell(job, scaler, classifier)


@task()
def fit_arbiter(job: Job) -> Arbiter:
    return fitting.fit_arbiter(job)


def failed_cell(scaler: str, classifier: str, error: BaseException) -> Fitted:
    """What stands in the grid for a cell whose task failed."""
    cell = Cell(scaler=scaler, classifier=classifier, error=str(explain(error)))
    log.warning("%s failed: %s", cell.name, cell.error)
    return Fitted(cell, None, time.time(), time.time())


@task()
def register(
    home: Home, plan: Plan, cells: list[Fitted], arbiter: Callable[[], Arbiter]
) -> Outcome:
    """Log the grid as the day's run, put the pair to the gate, and register the detector.

    `arbiter` waits for that model, which is still being fitted while the cells are logged.
    """
    store = Store(home)
    registry = Registry(store)
    with store.run(f"{plan.day} · Trained", day_tags(plan.day)) as run_id:
        for each in cells:
            span = each.started, each.ended
            log_cell(store, run_id, each.cell, each.model, {"day": plan.day}, span)
        candidate = make_candidate(open_night(home, registry), plan, cells, arbiter())
        params = {"seed": home.settings.seed, **home.settings.training.model_dump(mode="json")}
        log_training(store, run_id, candidate.training, params)
        split = plan.split
        log_datasets(store, run_id, training=split.train, test=split.test, arbiter=split.arbiter)
        version = registry.add(run_id, candidate.detector, candidate.version, candidate.training)
    return trained(plan.day, version, candidate.training)
