"""What all flows share: how they are declared, and the shift in which they work."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import prefect
from prefect.context import FlowRunContext, TagsContext

from splitvote.clock import today
from splitvote.errors import Failure
from splitvote.explain import explain
from splitvote.home import Home
from splitvote.lake import Lake
from splitvote.notify.announcer import Announcer
from splitvote.privacy import scrub
from splitvote.results import Outcome
from splitvote.tasks import upkeep
from splitvote.tasks.base import guarded

P = ParamSpec("P")
R = TypeVar("R")


class _Flow(prefect.Flow):
    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """Prefect keeps a copy of the parameters, and a file may be named after a host."""
        return json.loads(scrub(json.dumps(super().serialize_parameters(parameters))))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """A subflow takes its caller's tags, by which runs that were left open are found."""
        caller = FlowRunContext.get()
        with prefect.tags(*(caller.flow_run.tags if caller and caller.flow_run else ())):
            return super().__call__(*args, **kwargs)


def flow(function: Callable[P, R]) -> prefect.Flow[P, R]:
    @wraps(function)
    def with_untagged_tasks(*args: P.args, **kwargs: P.kwargs) -> R:
        # A task with a tag first asks the server about concurrency limits, and waits for that.
        with TagsContext():
            return function(*args, **kwargs)

    name = f"splitvote-{function.__name__}"
    return _Flow(guarded(with_untagged_tasks), name=name, persist_result=False)


@dataclass
class Shift:
    """One stretch of work under the home's lock. Subflows share their caller's."""

    home: Home
    now: datetime
    announcer: Announcer
    uses_mlflow: bool = False

    def need_mlflow(self) -> None:
        """Call before the first use of MLflow. Ingestion alone does without it."""
        if not self.uses_mlflow:
            upkeep.recover(self.home)
            self.uses_mlflow = True

    def repeat(self, outcome: Outcome) -> Outcome:
        """Pass on a stored outcome. Those who never heard of it do now, if the user says so."""
        if self.announcer.notify:
            self.announcer.outcome(outcome)
        return outcome

    def catch_up(self) -> None:
        self.announcer = replace(self.announcer, catching_up=True)


_current: ContextVar[Shift | None] = ContextVar("shift", default=None)


@contextmanager
def shift(home: str | None, seed: int | None = None, notify: bool | None = None) -> Iterator[Shift]:
    """Take the home, waiting for it if need be. However the work ends, people are told."""
    if current := _current.get():
        yield current
        return
    opened = Home.open(home, seed)
    with opened.lock(wait=True):
        now = datetime.now(UTC)  # The one place where a run reads the date.
        current = Shift(opened, now, Announcer(opened, today(now, opened.settings), notify))
        token = _current.set(current)
        try:
            Lake(opened.lake_url).claim(opened.id)
            yield current
            if current.uses_mlflow:
                upkeep.update_front_page(opened, now)
        except Exception as error:
            explained = explain(error)
            if isinstance(explained, Failure):
                current.announcer.failure(explained)
            raise explained from None
        except BaseException:
            if current.uses_mlflow:  # An interrupt can fall between a run's start and its guard.
                with suppress(Exception):
                    upkeep.recover.fn(opened)
            raise
        finally:
            _current.reset(token)
        current.announcer.deliver()
