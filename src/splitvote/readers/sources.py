"""Finding the files that a path stands for."""

import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path, PurePosixPath

from splitvote.errors import InputError
from splitvote.readers.dates import day_from_name
from splitvote.readers.limits import DAMAGE, MEGABYTE, damage_message, past_limit
from splitvote.settings.input import InputSettings

_NOT_INPUT = re.compile(
    r"^(\.|~\$|#.*#$|readme|__macosx$|thumbs\.db$|desktop\.ini$)"
    r"|(~|\.(part|partial|filepart|tmp|temp|crdownload|download|swp|bak))$",
    re.IGNORECASE,
)
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "META-INF/manifest.xml"}


@dataclass(frozen=True)
class Source:
    """A file on disk, or one member of a zip archive."""

    path: Path
    member: str | None
    name: str
    shown: str
    day: date | None
    named_outright: bool
    #: Why it cannot be read, if listing it already showed that. Reading it then says so.
    problem: str | None = None


def find_sources(path: Path, settings: InputSettings) -> list[Source]:
    """A file itself, the files under a folder, or the members of a zip archive, in name order."""
    try:
        path.stat()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    return list(_sources(path, settings, named_outright=True, above=frozenset()))


def _sources(
    path: Path, settings: InputSettings, named_outright: bool, above: frozenset[Path]
) -> Iterator[Source]:
    def source(member: str | None = None, problem: str | None = None) -> Source:
        name = _printable(_member_path(member).name if member else path.name)
        shown = _printable(f"{path}:{member}" if member else str(path))
        day = None
        with suppress(InputError):
            day = day_from_name(name, settings)
        return Source(path, member, name, shown, day, named_outright and not member, problem)

    try:
        if path.is_dir():
            # A link may lead back up the tree.
            if (here := path.resolve()) not in above:
                for child in sorted(path.iterdir()):
                    if not _NOT_INPUT.search(child.name):
                        yield from _sources(child, settings, False, above | {here})
        elif path.exists() and not path.is_file():
            # Opening a pipe would wait for ever, and a sensor keeps sockets beside its logs.
            if named_outright:
                yield source(problem="it is not a regular file. Save it to a file first.")
        elif _is_zip(path):
            yield from map(source, _members(path, settings))
        else:
            yield source()
    except InputError as error:
        yield source(problem=str(error))
    except DAMAGE as error:
        yield source(problem=damage_message(error))


def _printable(name: str) -> str:
    """A name that can be stored and shown, whatever bytes the file system allowed in it."""
    text = os.fsencode(name).decode(errors="replace")
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def _member_path(member: str) -> PurePosixPath:
    return PurePosixPath(member.replace("\\", "/"))


def _is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def _members(path: Path, settings: InputSettings) -> list[str]:
    try:
        with zipfile.ZipFile(path) as archive:
            entries = [entry for entry in archive.infolist() if entry.filename[-1:] not in "/\\"]
    except ValueError as error:
        raise zipfile.BadZipFile from error
    names = [entry.filename for entry in entries]
    if _WORKBOOK_MEMBERS.intersection(names):
        raise InputError("it is a workbook such as .xlsx. Save the sheet as CSV and give that.")
    if sum(entry.file_size for entry in entries) > settings.max_archive_mb * MEGABYTE:
        raise past_limit("the archive's size in MB, unpacked,", "max_archive_mb", settings)
    if len(set(names)) < len(names):
        raise InputError("the archive holds two files of one name. Unpack it and give the folder.")
    members = sorted(
        name
        for name in names
        if not any(_NOT_INPUT.search(part) for part in _member_path(name).parts if part != "..")
    )
    if not members:
        raise InputError("the archive holds no files to read. Check how it was made.")
    return members
