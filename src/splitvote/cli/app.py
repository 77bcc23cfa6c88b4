"""The list of commands, and how any of them ends when it is refused, fails or is stopped."""

import signal
import sys
from typing import Annotated

import typer

from splitvote.cli import analysis, models, pipeline, upkeep, viewing
from splitvote.errors import InputError

app = typer.Typer(
    name="splitvote",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for _command in (
    viewing.demo,
    pipeline.run,
    pipeline.ingest,
    pipeline.train,
    pipeline.detect,
    pipeline.check,
    pipeline.label,
    analysis.hosts,
    analysis.evidence,
    analysis.backtest,
    analysis.study,
    upkeep.status,
    viewing.ui,
    upkeep.serve,
    upkeep.prune,
):
    app.command()(_command)
app.add_typer(models.models, name="models")
app.add_typer(upkeep.notify, name="notify")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"splitvote {version('splitvote')}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Nightly network anomaly alerts from the disagreement of two unlike classifiers."""


def run_app() -> None:
    # A service manager's stop gets the same orderly end as Ctrl-C.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        app(prog_name="splitvote")
    except Exception as error:
        from splitvote.cli.terminal import err, say
        from splitvote.errors import Failure
        from splitvote.explain import explain

        explained = error if isinstance(error, InputError | Failure) else explain(error)
        is_refusal = isinstance(explained, InputError)
        say(f"{'Refused' if is_refusal else 'Failed'}: {explained}", "red", err)
        sys.exit(2 if is_refusal else 1)
