"""Turning whatever went wrong into a message that says the cause and what to do."""

import errno
import logging
import traceback

from splitvote.errors import Failure, InputError
from splitvote.extras import lacking
from splitvote.privacy import hide_secrets, scrub

log = logging.getLogger(__name__)

_AGAIN = "Nothing stored is lost: run the same command again"


def explain(error: BaseException) -> InputError | Failure:
    """The error as one of ours, free of addresses and secrets. Its traceback goes to the log."""
    if isinstance(error, InputError | Failure):
        return type(error)(scrub(str(error)))
    log.debug("%s", hide_secrets("".join(traceback.format_exception(error))))
    return Failure(scrub(_describe(error)))


def _describe(error: BaseException) -> str:
    # Libraries are told by module name, so that explaining never has to import them.
    library = type(error).__module__.partition(".")[0]
    text = str(error)
    brief = text.strip().partition("\n")[0][:300]
    is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
    if is_full or "disk is full" in text or "No space left" in text:
        return f"The disk is full. {_AGAIN} when there is space."
    if isinstance(error, ModuleNotFoundError) and error.name in ("boto3", "botocore"):
        return lacking("s3", "An MLflow server that sends its clients to S3")
    if isinstance(error, MemoryError):
        return f"There is not enough memory. {_AGAIN} with more, or with fewer history days."
    if library in ("mlflow", "sqlalchemy", "requests"):
        if "401" in brief or "not authenticated" in text:
            return "MLflow refused the login. Set MLFLOW_TRACKING_USERNAME and _PASSWORD."
        if "Max retries exceeded" in text:
            brief = "no answer from the server in MLFLOW_TRACKING_URI"
        return f"MLflow could not be used ({brief}). {_AGAIN} when it is back."
    if library in ("prefect", "httpx", "httpcore"):
        return f"Prefect could not be used ({brief}). {_AGAIN} when it is back."
    if isinstance(error, OSError):
        return f"Storage could not be used ({brief}). {_AGAIN} when that is mended."
    return f"{type(error).__name__}: {brief}. The details are in the home's logs/splitvote.log."
