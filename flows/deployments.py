"""The deployments that `serve` runs, with their schedules."""

import asyncio
from collections.abc import Callable
from typing import Any

from prefect.client.orchestration import get_client
from prefect.deployments.runner import RunnerDeployment
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from splitvote.flows.daily import daily
from splitvote.flows.ingest import ingest
from splitvote.flows.open_runs import close_open_runs, drop_late_runs
from splitvote.home import Home


def deployments(home: Home, tag: str) -> dict[str, RunnerDeployment]:
    """Ingestion, training and detection. Detection also does what the first two left undone."""
    settings = home.settings
    plans: dict[str, tuple[Any, dict[str, Any], str]] = {
        "ingest": (ingest, {}, "Store the inbox's new files."),
        "train": (daily, {"score": False}, "Train for the day given, or for each day that is due."),
        "detect": (daily, {}, "Publish the alert of the day given, or of each day that is due."),
    }
    return {
        name: flow.to_deployment(
            f"{name}-{home.id}",
            schedule=Cron(getattr(settings.schedule, name), timezone=settings.timezone),
            parameters=parameters,
            description=description,
            tags=[tag],
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        for name, (flow, parameters, description) in plans.items()
    }


def run_schedules(home: Home, when_ready: Callable[[], None]) -> None:
    """Run the deployments, one run at a time, until the process is told to stop."""
    tag = f"splitvote-serve-{home.id}"
    close_open_runs(tag)
    drop_late_runs(tag)
    runner = Runner(f"splitvote-{home.id}", query_seconds=5, prefetch_seconds=0, limit=1)
    ids = {name: runner.add_deployment(each) for name, each in deployments(home, tag).items()}
    with get_client(sync_client=True) as client:
        # One run catches up on every night that was missed, without waiting for the next.
        client.create_flow_run_from_deployment(ids["detect"])  # type: ignore[arg-type]
    when_ready()
    try:
        asyncio.run(runner.start())
    finally:
        close_open_runs(tag)
