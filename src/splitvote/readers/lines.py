"""Text as blocks of numbered lines, so that memory stays flat and the work is vectorised."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import BinaryIO, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from splitvote.readers.limits import past_limit
from splitvote.readers.streams import first_bytes
from splitvote.settings.input import InputSettings

BLOCK_CHARACTERS = 2**22


@dataclass(frozen=True)
class Lines:
    """Lines without their ends, and the 1-based place of each in its file."""

    text: pa.Array
    numbers: np.ndarray
    #: The number of the file's last line, if it is in this block and has no line end.
    unfinished: int | None = None

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, part: slice) -> "Lines":
        return replace(self, text=self.text[part], numbers=self.numbers[part])

    def where(self, keep: np.ndarray) -> "Lines":
        """The lines for which `keep` is true."""
        if keep.all():
            return self
        return replace(self, text=self.text.filter(keep), numbers=self.numbers[keep])

    def joined(self) -> pa.Buffer:
        """The lines as one run of bytes, for Arrow's parsers."""
        together = pa.ListArray.from_arrays([0, len(self)], self.text)
        return pc.binary_join(together, "\n")[0].as_buffer()

    def matching(self, pattern: str) -> np.ndarray:
        """Whether each line holds a match of the regular expression."""
        return mask(pc.match_substring_regex(self.text, pattern))


NO_LINES = Lines(pa.array([], pa.string()), np.empty(0, np.int64))


def mask(truths: pa.Array) -> np.ndarray:
    """Arrow's booleans as NumPy's, with null as false."""
    return truths.fill_null(False).to_numpy(zero_copy_only=False)


def read_lines(
    stream: BinaryIO, settings: InputSettings, block_characters: int | None = None
) -> Iterator[Lines]:
    """Yield a stream's lines block by block, whichever line ends it has."""
    # Every value that is read is ASCII, so a stray byte in a note need not refuse the file.
    with io.TextIOWrapper(stream, json.detect_encoding(first_bytes(stream)), "replace") as text:
        yield from _blocks(text, settings, block_characters or BLOCK_CHARACTERS)


def _blocks(text: TextIO, settings: InputSettings, characters: int) -> Iterator[Lines]:
    first = 1
    while block := text.read(characters):
        if not block.endswith("\n"):
            block += text.readline(settings.max_line_length + 1)
        # Joined files keep their byte-order marks, and DOS tools end a file with Ctrl-Z.
        block = block.replace("\ufeff", "").removesuffix("\x1a")
        lines = pc.split_pattern(pa.array([block], pa.string()), "\n").flatten()
        finished = block.endswith("\n")
        lines = lines[:-1] if finished else lines
        numbers = np.arange(first, first + len(lines))
        too_long = pc.binary_length(lines).to_numpy() > settings.max_line_length
        if too_long.any():
            what = f"the length of line {numbers[too_long][0]}"
            raise past_limit(what, "max_line_length", settings)
        first += len(lines)
        yield Lines(lines, numbers, None if finished else first - 1)
