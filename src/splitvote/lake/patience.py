"""Outlasting a restart of the object store.

The S3 client has retries of its own, but it gives up on a download that is cut short, which is
just what a store that is shutting down does.
"""

import re
import time
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

PATIENCE_SECONDS = 60

# Arrow reports every S3 error as a bare OSError, so only the text tells them apart.
_PASSING = re.compile(
    r"AWS Error (NETWORK_CONNECTION|INTERNAL_FAILURE|SERVICE_UNAVAILABLE|SLOW_DOWN|THROTTLING"
    r"|REQUEST_TIMEOUT|NO_SUCH_UPLOAD|UNKNOWN \(HTTP status 5)"
)


def patient(operation: Callable[P, R]) -> Callable[P, R]:
    """Repeat an operation while the store is away. It must be safe to repeat."""

    @wraps(operation)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return operation(*args, **kwargs)
            except OSError as error:
                if not _PASSING.search(str(error)) or time.monotonic() > deadline:
                    raise
            time.sleep(1)

    return wrapper
