"""Running the grid's tasks on a Dask cluster. Only the `dask` extra makes this importable."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import distributed
from prefect_dask import DaskTaskRunner
from prefect_dask.task_runners import PrefectDaskFuture

from splitvote.errors import Failure

#: Fitted models travel as pickles, so both ends must hold the same classes.
_PACKAGES = ("splitvote", "prefect", "scikit-learn", "numpy")

_CONNECT_SECONDS = 10
#: How long a cluster may have no worker, which gives a service manager time to restart one.
_EMPTY_SECONDS = 60


@contextmanager
def cluster(address: str, lake_url: str) -> Iterator[DaskTaskRunner]:
    """A task runner on the scheduler at `address`, whose workers are fit to train on this lake."""
    with ExitStack() as stack:
        runner = _Runner(address=address, client_kwargs={"timeout": _CONNECT_SECONDS})
        stack.enter_context(runner)
        try:
            client = runner.client
        except OSError:
            raise _no_scheduler() from None
        _need_a_worker(client)
        _check_workers(client, lake_url)
        yield runner


class _Runner(DaskTaskRunner):
    def submit(self, *args: Any, **kwargs: Any) -> Any:
        future = super().submit(*args, **kwargs)
        return _Future(future.task_run_id, future.wrapped_future)


class _Future(PrefectDaskFuture):
    def wait(self, timeout: float | None = None) -> None:
        """Wait while the cluster can do the work. Dask itself would wait for ever."""
        future = self.wrapped_future
        while not future.done():
            _need_a_worker(future.client)
            super().wait(timeout=1)
        if future.cancelled():
            raise _no_scheduler()


def _need_a_worker(client: distributed.Client) -> None:
    # A client that has lost its scheduler raises one of several errors, by what it was doing.
    with suppress(Exception):
        client.wait_for_workers(1, timeout=_EMPTY_SECONDS)
        return
    if client.status != "running":
        raise _no_scheduler()
    raise Failure(
        f"The Dask cluster has had no worker for {_EMPTY_SECONDS} s. Start one, and run the same "
        "command again."
    )


def _check_workers(client: distributed.Client, lake_url: str) -> None:
    # Nested, so that it travels whole and runs on a worker with another splitvote too.
    def describe() -> dict[str, Any]:
        sees_lake = "://" in lake_url or Path(lake_url).is_dir()
        return {"sees_lake": sees_lake, "has": [f"{name} {version(name)}" for name in _PACKAGES]}

    ours = ", ".join(describe()["has"])
    for answer in client.run(describe, on_error="return").values():
        if isinstance(answer, OSError):
            continue  # That worker has just left.
        theirs = answer if isinstance(answer, Exception) else ", ".join(answer["has"])
        if theirs != ours:
            raise Failure(f"Every Dask worker must have {ours}. One answered: {theirs}.")
        if not answer["sees_lake"]:
            raise Failure(
                f"A Dask worker cannot see the lake in {lake_url}. Point the lake_url setting at "
                "storage that the workers can read."
            )


def _no_scheduler() -> Failure:
    return Failure(
        "The scheduler in the dask_scheduler setting does not answer. Start it, or remove the "
        "setting to train on this machine."
    )
