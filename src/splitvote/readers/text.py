"""Reading cells as text, truth values and labels, the same however the file was saved."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from splitvote.errors import InputError
from splitvote.readers.lines import mask
from splitvote.schema import KNOWN_ATTACK, NORMAL, UNKNOWN_ATTACK
from splitvote.settings.input import InputSettings, Meaning

_MISSING = pa.array(["", "-", "(empty)", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none"])
_WHOLE = r"^([-+]?\d+)[.,]0+$"
_TRUE, _FALSE = pa.array(["t", "true", "yes", "1"]), pa.array(["f", "false", "no", "0"])
_CASES = {"service": pc.utf8_lower, "protocol": pc.utf8_lower, "flag": pc.utf8_upper}

_CODES: dict[Meaning, str | None] = {
    "normal": str(NORMAL),
    "attack": str(KNOWN_ATTACK),
    "unknown_attack": str(UNKNOWN_ATTACK),
    "unlabelled": None,
}
_WORDS: dict[Meaning, tuple[str, ...]] = {
    "normal": ("1", "normal", "benign"),
    "attack": ("-1", "attack", "known attack", "malicious"),
    "unknown_attack": ("-2", "unknown attack"),
    "unlabelled": ("unlabelled", "unlabeled", "unknown", "background"),
}
LABEL_ADVICE = (
    'Say what each means in input.labels, such as labels = { "0" = "normal", "1" = "attack" }.'
)


def by_distinct(values: pa.Array, convert: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Convert each distinct value once: most columns hold few."""
    coded = values.dictionary_encode()
    return convert(coded.dictionary).take(coded.indices)


def without(values: pa.Array, unwanted: pa.Array | np.ndarray) -> pa.Array:
    """The values, with null in place of the unwanted ones."""
    return pc.if_else(unwanted, pa.scalar(None, values.type), values)


def stripped(values: pa.Array) -> pa.Array:
    """Values as text without padding or a spreadsheet's apostrophe, and null where missing."""
    text = pc.utf8_ltrim(pc.utf8_trim_whitespace(values.cast(pa.string())), "'")
    return without(text, pc.is_in(pc.ascii_lower(text), _MISSING))


def read_text(values: pa.Array, column: str) -> pa.Array:
    """A text column's values."""
    if column in ("row_id", "community_id"):
        # No two are alike, so there is nothing to gain from the distinct ones.
        return stripped(values)

    def convert(distinct: pa.Array) -> pa.Array:
        text = pc.replace_substring_regex(stripped(distinct), _WHOLE, r"\1")
        return _CASES[column](text) if column in _CASES else text

    return by_distinct(values.cast(pa.string()), convert)


def read_booleans(values: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Truth values, and which cells hold something else."""
    text = pc.ascii_lower(read_text(values, "boolean"))
    true = pc.is_in(text, _TRUE)
    known = pc.or_(true, pc.is_in(text, _FALSE))
    return without(true, pc.invert(known)), mask(text.is_valid()) & ~mask(known)


def _label_key(text: str) -> str:
    key = text.strip().casefold().replace("−", "-").replace("_", " ").removeprefix("+")
    return re.sub(_WHOLE, r"\1", key)


def read_label_values(values: pa.Array, settings: InputSettings) -> pa.Array:
    """Labels as Kyoto's codes, null where there is none, and as written where they are unknown."""
    users = {_label_key(text): meaning for text, meaning in settings.labels.items()}
    meanings = {word: meaning for meaning, words in _WORDS.items() for word in words} | users

    def code(written: str, text: str | None) -> str | None:
        key = _label_key(text or written)
        if key in ("-1", "-2") and key not in users and meanings["1"] != "normal":
            raise InputError(
                f"it has Kyoto's label {key}, beside which 1 is normal, but input.labels makes 1 "
                f"{meanings['1']}. Read this file without that setting, or map {key} there too."
            )
        return _CODES[meanings[key]] if key in meanings else text

    def convert(distinct: pa.Array) -> pa.Array:
        codes = map(code, distinct.to_pylist(), stripped(distinct).to_pylist())
        return pa.array(codes, pa.string())

    return by_distinct(values.cast(pa.string()), convert)
