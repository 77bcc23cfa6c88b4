"""The optional parts of an installation, and the message for one that is missing."""

from importlib.util import find_spec

from splitvote.errors import Failure

#: For each extra, a module that comes with it alone.
MODULES = {"auth": "flask_wtf", "dask": "prefect_dask", "postgres": "psycopg", "s3": "boto3"}


def require(extra: str, needed_by: str) -> None:
    """Fail unless the extra is installed."""
    if find_spec(MODULES[extra]) is None:
        raise Failure(lacking(extra, needed_by))


def lacking(extra: str, needed_by: str) -> str:
    # The name is on no index, so the advice must never be to ask one for it.
    return (
        f"{needed_by} needs the `{extra}` extra. Install splitvote again from the same place "
        f"with it, as in: pip install '.[{extra}]'"
    )
