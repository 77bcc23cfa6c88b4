"""Reading cells as numbers, with either decimal mark and with or without grouped thousands."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from splitvote.errors import InputError
from splitvote.readers.lines import Lines, mask
from splitvote.readers.text import by_distinct, stripped, without
from splitvote.settings.input import DecimalMark

_PLAIN = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"
#: 1.234 or 1,234: a little over one, or over a thousand.
_EITHER = r"^\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*$"
_OTHER: dict[DecimalMark, DecimalMark] = {".": ",", ",": "."}


def _matches(text: pa.Array, pattern: str) -> np.ndarray:
    return mask(pc.match_substring_regex(text, pattern))


def find_decimal_mark(
    columns: Iterable[pa.Array], rows: Lines, stated: DecimalMark | None
) -> DecimalMark | None:
    """The mark that most numbers show, or None if none has one.

    The stated mark only settles doubt, so that it cannot spoil the files that are not in doubt.
    """
    texts = [column for column in columns if pa.types.is_string(column.type)]
    votes = dict.fromkeys(_OTHER, 0)
    for text in texts:
        tally = pc.value_counts(text)
        distinct, counts = tally.field("values"), tally.field("counts").to_numpy()
        telling = ~_matches(distinct, _EITHER)
        for mark in votes:
            shown = _matches(distinct, rf"^[^{mark}]*\d[{mark}]\d+([eE][-+]?\d+)?[\s%]*$")
            votes[mark] += counts[shown & telling].sum()
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    for text in texts:
        if len(places := np.flatnonzero(_matches(text, _EITHER))):
            if stated:
                return stated
            raise InputError(
                f"{text[places[0]].as_py().strip()} on line {rows.numbers[places[0]]} is "
                "ambiguous: the mark may set off decimals or thousands. "
                'Set input.decimal_mark to "." or ",".'
            )
    return None


def read_numbers(values: pa.Array, mark: DecimalMark) -> tuple[pa.Array, np.ndarray]:
    """Floats with null for what is missing, and which cells hold something else."""
    if pa.types.is_float32(values.type):
        # By way of its shortest text, 0.67 stays 0.67 and does not become 0.6700000167.
        values, mark = values.cast(pa.string()), "."
    if mark == "." or not pa.types.is_string(values.type):
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return values.cast(pa.float64(), safe=False), np.zeros(len(values), bool)
    text = by_distinct(values.cast(pa.string()), stripped)
    numbers = by_distinct(text, lambda distinct: _parse(distinct, mark))
    return numbers, mask(text.is_valid()) & mask(numbers.is_null())


def _parse(text: pa.Array, mark: DecimalMark) -> pa.Array:
    text = pc.replace_substring(text, "−", "-")
    between = rf"[{_OTHER[mark]} '’\x{{a0}}\x{{202f}}]"
    grouped = _matches(text, rf"^[-+]?[1-9]\d{{0,2}}({between}\d{{3}})+([{mark}]\d*)?$")
    text = pc.if_else(grouped, pc.replace_substring_regex(text, between, ""), text)
    if mark == ",":
        # A point that cannot group thousands is a decimal point in a cell kept as text.
        text = pc.replace_substring(text, ",", ".")
    # An exponent keeps 67% the very same float as 0.67, which dividing would not.
    text = pc.replace_substring_regex(text, r"[\s\x{a0}]*%$", "e-2")
    return without(text, ~_matches(text, _PLAIN)).cast(pa.float64())
