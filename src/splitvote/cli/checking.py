"""`check`: a dry run of ingestion."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import typer

from splitvote.cli.days import describe_rows, print_json
from splitvote.cli.terminal import err, progress, say
from splitvote.clock import today
from splitvote.errors import InputError
from splitvote.results import FileOutcome
from splitvote.settings import Settings

_SHOWN_ROWS = 5


def check(paths: list[Path], settings: Settings, as_json: bool) -> None:
    with progress():
        files = list(_checked(paths, settings))
    for file in files:
        if as_json:
            print_json(file.model_dump(mode="json", exclude={"days"}))
        elif file.rows:
            say(
                f"{file.file}: {describe_rows(file.rows)}"
                + (f"\n{file.message}" if file.message else "")
            )
        if file.status == "rejected":
            say(f"Refused: {file.message}", "red", err)
    raise typer.Exit(2 if any(file.status == "rejected" for file in files) else 0)


def _checked(paths: list[Path], settings: Settings) -> Iterator[FileOutcome]:
    from splitvote.intake.listing import list_sources, nothing_in, records_and_labels
    from splitvote.intake.screening import screen

    sources, missing = list_sources(paths, settings)
    yield from missing
    # In a folder, files of labels are ingested along with the records and are not this command's.
    labels = records_and_labels(sources, settings)[1]
    sources = [source for source in sources if source.named_outright or source not in labels]
    passed_over = 0
    for source in sources:
        try:
            screened = screen(source, settings, today(datetime.now(UTC), settings))
        except InputError as error:
            yield FileOutcome(file=source.shown, status="rejected", message=str(error))
            continue
        if screened is None:
            passed_over += 1
            continue
        failed = screened.quarantined.head(_SHOWN_ROWS)
        lines = [f"  line {row.line}: {row.reason}" for row in failed.itertuples()]
        yield FileOutcome(file=source.shown, rows=screened.rows, message="\n".join(lines) or None)
    if not missing and passed_over == len(sources):
        yield nothing_in(paths)
