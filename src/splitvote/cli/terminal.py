"""Where output goes: results to stdout, progress to stderr, and the libraries' noise nowhere."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import RotatingFileHandler

from rich.console import Console
from rich.status import Status
from rich.text import Text

from splitvote.home import Home


def _console(stderr: bool) -> Console:
    # Messages quote users' text, which must never be taken for markup.
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)
    if not console.is_terminal:
        console.width = 200
    return console


out, err = _console(stderr=False), _console(stderr=True)

_ours = logging.getLogger("splitvote")
_LIBRARIES = ("alembic", "distributed", "great_expectations", "mlflow", "urllib3", "websockets")


def printable(text: object) -> str:
    """Text without the control characters by which a file could drive the terminal."""
    return "".join(each if each.isprintable() or each == "\n" else "�" for each in str(text))


def say(text: object, style: str = "", console: Console = out) -> None:
    console.print(Text(printable(text), style))


class _Progress(logging.Handler):
    """Prints each step, and on a terminal keeps a spinner on the latest."""

    def __init__(self, spinner: Status) -> None:
        super().__init__()
        self._spinner = spinner

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.INFO:
            say(record.getMessage(), "yellow" if record.levelno > logging.INFO else "dim", err)
        elif getattr(record, "step", False):
            self._spinner.update(Text(record.getMessage()))


@contextmanager
def progress() -> Iterator[None]:
    """Show progress on stderr for the length of the block."""
    quieten_libraries()
    spinner = Status("Working", console=err)
    handler = _Progress(spinner)
    _ours.addHandler(handler)
    try:
        with spinner:
            yield
    finally:
        _ours.removeHandler(handler)


def quieten_libraries() -> None:
    """Keep the libraries off the terminal. Some undo this on import, so it may be called again."""
    os.environ.update(
        MLFLOW_CONFIGURE_LOGGING="false",
        MLFLOW_DISABLE_AGENT_HINT="true",
        MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR="false",
        PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL="CRITICAL",
        PREFECT_LOGGING_INTERNAL_LEVEL="CRITICAL",
    )
    warnings.simplefilter("ignore")
    logging.raiseExceptions = False
    for name in _LIBRARIES:
        logging.getLogger(name).setLevel(logging.CRITICAL)
    _ours.setLevel(logging.DEBUG)
    _ours.propagate = False


def log_to_file(home: Home) -> None:
    """Keep a log in the home, with the tracebacks that the terminal is spared."""
    home.logs.mkdir(exist_ok=True)
    handler = RotatingFileHandler(home.logs / "splitvote.log", maxBytes=5_000_000, backupCount=1)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    _ours.addHandler(handler)
