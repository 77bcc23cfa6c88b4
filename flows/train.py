"""Training: the grid fans out, and its pair is registered with the arbiter as one detector."""

import logging
from contextlib import AbstractContextManager
from datetime import date

from prefect.futures import PrefectFuture
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from splitvote.cores import one_thread, workers
from splitvote.errors import Failure, InputError
from splitvote.extras import require
from splitvote.flows.base import flow, shift
from splitvote.home import Home
from splitvote.lake import Lake
from splitvote.night.fitting import Fitted, Job, cells_of
from splitvote.night.planning import Plan
from splitvote.outcomes import Outcomes
from splitvote.results import Outcome, Problem
from splitvote.tasks.training import failed_cell, fit_arbiter, fit_cell, plan_day, register

log = logging.getLogger(__name__)


@flow
def train(
    day: date, home: str | None = None, seed: int | None = None, notify: bool | None = None
) -> Outcome:
    """Train the detector for a day, unless the same data, settings and seed have been trained."""
    with shift(home, seed, notify) as work:
        # A version made for a mistyped year would hold the champion's place until then.
        if (day - work.announcer.today).days > 1 and day not in Lake(work.home.lake_url).records:
            raise InputError(f"{day} is in the future, and has no records. Check --day.")
        work.need_mlflow()
        outcomes = Outcomes(work.home)
        try:
            plan = plan_day(work.home, day)
            outcome = _run_grid(work.home, plan) if isinstance(plan, Plan) else plan
        except Failure as error:
            problem = Problem(kind="training_failed", message=f"Training for {day} failed. {error}")
            outcomes.keep_training(Outcome(day=day, problems=[problem]))
            raise
        outcomes.keep_training(outcome)
        work.announcer.outcome(outcome)
        return outcome


def _run_grid(home: Home, plan: Plan) -> Outcome:
    settings = home.settings
    job = Job(home.lake_url, plan.split, settings.seed, settings.training)
    names = cells_of(settings.training)
    log.info("%s: training %d cells on %s rows", plan.day, len(names), f"{plan.split.train_rows:,}")
    with one_thread(), _task_runner(home) as runner:
        futures = [
            runner.submit(fit_cell, {"job": job, "scaler": scaler, "classifier": classifier})
            for scaler, classifier in names
        ]
        arbiter = runner.submit(fit_arbiter, {"job": job})
        cells = [_cell(future, *name) for future, name in zip(futures, names, strict=True)]
        return register(home, plan, cells, lambda: _waited_for(arbiter).result())


def _task_runner(home: Home) -> AbstractContextManager[TaskRunner]:
    settings = home.settings
    if settings.dask_scheduler is None:
        return ThreadPoolTaskRunner(max_workers=workers(settings))
    require("dask", "The dask_scheduler setting")
    from splitvote.flows.cluster import cluster

    return cluster(settings.dask_scheduler, home.lake_url)


def _waited_for(future: PrefectFuture) -> PrefectFuture:
    future.wait()  # If this fails, the cluster is at fault, and the task must not take the blame.
    return future


def _cell(future: PrefectFuture, scaler: str, classifier: str) -> Fitted:
    future = _waited_for(future)
    try:
        fitted: Fitted = future.result()
    except Exception as error:
        return failed_cell(scaler, classifier, error)
    log.debug("%s took %.1f s", fitted.cell.name, fitted.cell.seconds, extra={"step": True})
    return fitted
