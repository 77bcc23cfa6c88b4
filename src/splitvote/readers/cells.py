"""What every format is parsed into, before its values are read."""

from dataclasses import dataclass, replace

import numpy as np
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

    def where(self, keep: np.ndarray) -> "Cells":
        """The rows for which `keep` is true, and all the broken ones."""
        if keep.all():
            return self
        columns = {name: values.filter(keep) for name, values in self.columns.items()}
        return replace(self, columns=columns, rows=self.rows.where(keep))


def cut_off(line: int) -> InputError:
    """The refusal of a file that ends in the middle of a row."""
    return InputError(
        f"the last row (line {line}) is cut off. Wait until the file is fully written or "
        "copied, or fetch it again. If the row is whole, end it with a line break."
    )
