"""From the paths on a command line to the files that they stand for."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from splitvote.errors import InputError
from splitvote.readers import Source, content_kind, find_sources
from splitvote.results import FileOutcome
from splitvote.settings import Settings


def list_sources(
    paths: Sequence[Path], settings: Settings
) -> tuple[list[Source], list[FileOutcome]]:
    """Each file under the paths once, and a refusal for each path that gives none."""
    sources: dict[tuple[Path, str | None], Source] = {}
    refused = []
    for path in paths:
        try:
            found = find_sources(Path(path), settings.input)
            if not found:
                raise InputError(f"{path}: there are no files in it.")
        except InputError as error:
            refused.append(FileOutcome(file=str(path), status="rejected", message=str(error)))
            continue
        for source in found:
            sources.setdefault((source.path.resolve(), source.member), source)
    return list(sources.values()), refused


def records_and_labels(
    sources: Sequence[Source], settings: Settings
) -> tuple[list[Source], list[Source]]:
    """The files of records, and the files of labels for them."""
    sides: tuple[list[Source], list[Source]] = ([], [])
    for source in sources:
        sides[content_kind(source, settings.input) != "records"].append(source)
    return sides


def day_for(source: Source, named: date | None, sources: int) -> date | None:
    """The day that the user gave, if it is meant for this file.

    It overrides the name of a file that is given alone. Among several, each keeps its own.
    """
    return named if source.day is None or (sources == 1 and source.named_outright) else None


def nothing_in(paths: Sequence[Path]) -> FileOutcome:
    """The refusal of paths whose every file was passed over."""
    shown = ", ".join(map(str, paths))
    message = f"{shown}: there are no connection records in it."
    return FileOutcome(file=shown, status="rejected", message=message)
