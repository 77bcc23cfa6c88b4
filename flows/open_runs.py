"""Closing the Prefect runs that an interrupted process left open."""

import time
from datetime import UTC, datetime

from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas import filters
from prefect.client.schemas.objects import State, StateType, TaskRun
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.states import Crashed

from splitvote.tasks.base import task

_OPEN = [StateType.PENDING, StateType.RUNNING, StateType.CANCELLING]
_RECORDING_SECONDS = 10


def close_open_runs(tag: str, after_work: bool = False) -> None:
    """Mark the open runs with this tag as crashed. The caller knows that none of them is alive."""
    tagged = filters.FlowRunFilterTags(all_=[tag])
    is_open = filters.FlowRunFilterState(type=filters.FlowRunFilterStateType(any_=_OPEN))
    crashed: State = Crashed(message="The process was interrupted. The next run finishes its work.")
    with get_client(sync_client=True) as client:
        if after_work:
            _wait_until_recorded(client)
        for task_run in _open_tasks(client, tagged):
            client.set_task_run_state(task_run.id, crashed, force=True)
        flow_filter = filters.FlowRunFilter(tags=tagged, state=is_open)
        for flow_run in client.read_flow_runs(flow_run_filter=flow_filter):
            client.set_flow_run_state(flow_run.id, crashed, force=True)


@task()
def end_of_command() -> None:
    """Nothing. It is the last task, so once the server has recorded it, it has recorded all."""


def _wait_until_recorded(client: SyncPrefectClient) -> None:
    """Tasks report their states as events, which the server records in batches."""
    last_id = end_of_command(return_state=True).state_details.task_run_id
    last = filters.TaskRunFilter(
        id=filters.TaskRunFilterId(any_=[last_id]),
        state=filters.TaskRunFilterState(
            type=filters.TaskRunFilterStateType(any_=[StateType.COMPLETED])
        ),
    )
    APILogWorker.drain_all(timeout=_RECORDING_SECONDS)
    EventsWorker.drain_all(timeout=_RECORDING_SECONDS)
    deadline = time.monotonic() + _RECORDING_SECONDS
    while not client.read_task_runs(task_run_filter=last) and time.monotonic() < deadline:
        time.sleep(0.1)


def _open_tasks(client: SyncPrefectClient, tagged: filters.FlowRunFilterTags) -> list[TaskRun]:
    is_open = filters.TaskRunFilterState(type=filters.TaskRunFilterStateType(any_=_OPEN))
    return client.read_task_runs(
        flow_run_filter=filters.FlowRunFilter(tags=tagged),
        task_run_filter=filters.TaskRunFilter(state=is_open),
    )


def drop_late_runs(tag: str) -> None:
    """Delete the runs that schedules piled up while nothing was there to run them."""
    scheduled = filters.FlowRunFilterStateType(any_=[StateType.SCHEDULED])
    waiting = filters.FlowRunFilter(
        tags=filters.FlowRunFilterTags(all_=[tag, "auto-scheduled"]),
        state=filters.FlowRunFilterState(type=scheduled),
        expected_start_time=filters.FlowRunFilterExpectedStartTime(before_=datetime.now(UTC)),
    )
    with get_client(sync_client=True) as client:
        while runs := client.read_flow_runs(flow_run_filter=waiting):
            for run in runs:
                client.delete_flow_run(run.id)
