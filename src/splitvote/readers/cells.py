"""What every format is parsed into, before its values are read."""

from dataclasses import dataclass

import pyarrow as pa

from splitvote.errors import InputError
from splitvote.readers.lines import Lines


@dataclass(frozen=True)
class Cells:
    """A block of rows: their values as written, by record column, and the rows that fell apart."""

    columns: dict[str, pa.Array]
    rows: Lines
    broken: Lines
    #: Why each broken row is broken.
    reasons: list[str]


def cut_off(line: int) -> InputError:
    """The refusal of a file that ends in the middle of a row."""
    return InputError(
        f"the last row (line {line}) is cut off. Wait until the file is fully written or "
        "copied, or fetch it again. If the row is whole, end it with a line break."
    )
