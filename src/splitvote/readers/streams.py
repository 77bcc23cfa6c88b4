"""A source's bytes, unpacked as they are read and never written to disk."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO

import numpy as np

from splitvote.errors import InputError
from splitvote.readers.limits import DAMAGE, MEGABYTE, damage_message, past_limit
from splitvote.readers.sources import Source
from splitvote.settings.input import InputSettings

_DECOMPRESSORS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


@contextmanager
def naming(source: Source) -> Iterator[None]:
    """Turn whatever is wrong with a source into an InputError that starts with its name."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source.shown}: {error}") from None
    except DAMAGE as error:
        raise InputError(f"{source.shown}: {damage_message(error)}") from error


@contextmanager
def open_bytes(source: Source) -> Iterator[BinaryIO]:
    """Open a source, through its archive and its compression."""
    if source.problem:
        raise InputError(source.problem)
    with ExitStack() as stack:
        stream: Any = stack.enter_context(source.path.open("rb"))
        if source.member:
            archive = stack.enter_context(zipfile.ZipFile(stream))
            try:
                stream = stack.enter_context(archive.open(source.member))
            except (KeyError, ValueError) as error:
                raise zipfile.BadZipFile from error
            except RuntimeError as error:
                raise InputError(
                    "it is encrypted, or packed by an unusual method. Unpack the archive first."
                ) from error
        start = first_bytes(stream)
        for magic, decompress in _DECOMPRESSORS.items():
            if start.startswith(magic):
                stream = stack.enter_context(decompress(stream))
        yield stream


def first_bytes(stream: BinaryIO) -> bytes:
    """Enough of a stream's start to tell its format by. The stream is left at its start."""
    start = stream.read(512)
    stream.seek(0)
    return start


def _blocks(source: Source, setting: str, settings: InputSettings) -> Iterator[bytes]:
    size = 0
    # Small files pack unusually well, and can do no harm.
    plausible = settings.max_expansion * max(source.path.stat().st_size, MEGABYTE // 4)
    with open_bytes(source) as stream:
        while block := stream.read(MEGABYTE):
            size += len(block)
            if size > getattr(settings, setting) * MEGABYTE:
                raise past_limit("its size in MB, unpacked,", setting, settings)
            if size > plausible:
                raise past_limit("the factor by which it unpacks", "max_expansion", settings)
            yield block


def check_size(source: Source, settings: InputSettings) -> None:
    """Refuse a file that is too large, or a cut-off archive, before any of it is held in memory."""
    if source.path.stat().st_size > settings.max_file_mb * MEGABYTE:
        raise past_limit("its size in MB", "max_file_mb", settings)
    lines = 0
    for block in _blocks(source, "max_expanded_mb", settings):
        codes = np.frombuffer(block, np.uint8)
        lines += int(np.count_nonzero(codes == ord("\n")) or np.count_nonzero(codes == ord("\r")))
        if lines > settings.max_lines:
            raise past_limit("the number of lines", "max_lines", settings)


def check_eve_size(source: Source, settings: InputSettings) -> None:
    """The same for a Suricata log, which may be far larger since only its alerts are kept."""
    for _ in _blocks(source, "max_eve_mb", settings):
        pass
