"""The words for input that is too large or damaged."""

import lzma
import struct
import zipfile
import zlib

import pyarrow as pa

from splitvote.errors import InputError
from splitvote.settings.input import InputSettings

MEGABYTE = 2**20

#: What the file system, the decompressors and the Parquet library raise for bad bytes.
DAMAGE = (
    OSError,
    EOFError,
    OverflowError,
    UnicodeError,
    NotImplementedError,
    struct.error,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    pa.ArrowException,
)


def damage_message(error: Exception) -> str:
    """Say why a file's bytes could not be had. The library's own text may quote records."""
    if isinstance(error, OSError) and error.errno and error.filename:
        return f"it cannot be opened ({error.strerror}). Check the file and its permissions."
    if isinstance(error, NotImplementedError):
        return "it is stored in a way that is not supported. Unpack it, or save it as CSV."
    return "the file is cut off or damaged. Wait until it is fully copied, or fetch it again."


def past_limit(what: str, setting: str, settings: InputSettings) -> InputError:
    """The refusal of input that is past one of the stated limits."""
    return InputError(
        f"{what} is over the limit of {getattr(settings, setting):,}. "
        f"Check that it is the right file; then split it, or raise input.{setting}."
    )
