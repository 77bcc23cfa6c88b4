"""What all tasks share."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import prefect
import pyarrow as pa
from prefect.cache_policies import NO_CACHE

from splitvote.explain import explain

P = ParamSpec("P")
R = TypeVar("R")


def guarded(function: Callable[P, R]) -> Callable[P, R]:
    """Let only explained errors out: Prefect stores every error's text, secrets and all."""

    @wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except Exception as error:
            explained = explain(error)
        raise explained

    return wrapper


def _releasing_memory(function: Callable[P, R]) -> Callable[P, R]:
    """Arrow keeps freed memory for itself, and the next step would need its own on top."""

    @wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        finally:
            pa.default_memory_pool().release_unused()

    return wrapper


def task(**options: Any) -> Callable[[Callable[P, R]], prefect.Task[P, R]]:
    """A Prefect task whose arguments are not hashed and whose result is not stored."""

    def decorate(function: Callable[P, R]) -> prefect.Task[P, R]:
        return prefect.Task(
            guarded(_releasing_memory(function)),
            cache_policy=NO_CACHE,
            persist_result=False,
            **options,
        )

    return decorate
