"""Reading cells as instants or as times of day."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from splitvote.errors import InputError
from splitvote.readers.dates import ORDER_ADVICE, ORDERS, dates_in
from splitvote.readers.lines import mask
from splitvote.readers.numbers import read_numbers
from splitvote.readers.text import stripped, without
from splitvote.settings.input import DateOrder, DecimalMark

INSTANT = pa.timestamp("us", "UTC")
_SECOND = 10**6
_DAY = 86_400 * _SECOND
#: The year 2100. Up to it a float holds every microsecond, so NaN can stand for no time.
_LATEST = 4_102_444_800 * _SECOND
#: What a spreadsheet leaves of seconds since 1970: 1.70407E+09 is right only to a few hours.
_ROUNDED = r"^\d[.,]\d{1,5}E\+"
_WRITTEN = (
    r"(?i)^(?:(?P<date>.{6,30}?)[T ,_]+)?(?P<hour>\d\d?):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?[\s\x{202f}]*(?P<half>[AP]M)?\s*"
    r"(?P<zone>Z|UTC|GMT|(?P<sign>[-+])(?P<zone_hour>[01]\d):?(?P<zone_minute>[0-5]\d)?)?$"
)


@dataclass
class TimeReader:
    """Reads one file's times. It remembers the order of day and month once a date shows it."""

    timezone: str = "UTC"
    order: DateOrder | None = None
    #: Whether a time may be a time of day. If so, a small number is a spreadsheet's part of a day.
    of_day: bool = False

    def read(self, values: pa.Array, mark: DecimalMark = ".") -> tuple[np.ndarray, np.ndarray]:
        """Microseconds since 1970 or since midnight (NaN if missing), and which cells are no time.

        A time of day is told from an instant by being under a day.
        """
        if pa.types.is_duration(values.type):
            micros = _floats(values.cast(pa.duration("us"), safe=False))
        elif pa.types.is_timestamp(values.type):
            micros = _floats(values.cast(pa.timestamp("us", values.type.tz), safe=False))
            micros[(micros < 0) | (micros > _LATEST)] = np.nan
            micros = micros if values.type.tz else self._localised(micros)
        elif pa.types.is_floating(values.type) or pa.types.is_integer(values.type):
            values = without(values, pc.is_nan(values))
            micros = self._from_numbers(values, mark)
        else:
            values = stripped(values)
            micros = self._from_text(values, mark)
        sound = (micros >= 0) & (micros < _LATEST)
        return np.where(sound, micros, np.nan), mask(values.is_valid()) & ~sound

    def _from_text(self, text: pa.Array, mark: DecimalMark) -> np.ndarray:
        written = mask(pc.match_substring(text, ":"))
        micros = self._from_numbers(without(text, written), mark)
        micros[mask(pc.match_substring_regex(text, _ROUNDED))] = np.nan
        if written.any():
            micros[written] = self._from_written(text.filter(written))
        return micros

    def _from_numbers(self, values: pa.Array, mark: DecimalMark) -> np.ndarray:
        numbers = read_numbers(values, mark)[0].to_numpy(zero_copy_only=False)
        numbers = np.where(np.abs(numbers) < 1e19, numbers, np.nan)
        # Seconds, milliseconds, microseconds and nanoseconds since 1970 are far apart in size.
        unit = np.select([numbers < 1e11, numbers < 1e14, numbers < 1e17], [1e6, 1e3, 1], 1e-3)
        micros = np.rint(numbers * unit)
        if self.of_day:
            # A spreadsheet's serial day and seconds since midnight look alike, so neither is read.
            micros[numbers < 1e8] = np.nan
            micros = np.where(numbers < 1, np.rint(numbers * 86_400) * _SECOND, micros)
        return micros

    def _from_written(self, text: pa.Array) -> np.ndarray:
        # Arrow is slow to fail on every value, so one value shows whether to try it.
        with suppress(pa.ArrowInvalid):
            text[:1].cast(INSTANT)
            return _floats(text.cast(INSTANT))
        coded = text.dictionary_encode()
        parts = pc.extract_regex(coded.dictionary, _WRITTEN)

        def part(name: str) -> pa.Array:
            return pc.ascii_lower(pc.struct_field(parts, name)).fill_null("")

        def has(name: str, value: str) -> np.ndarray:
            return mask(pc.equal(part(name), value))

        def number(name: str) -> np.ndarray:
            digits = pc.utf8_lpad(pc.replace_substring(part(name), ",", "."), 1, "0")
            return digits.cast(pa.float64()).to_numpy()

        hour, twelve_hour = number("hour"), ~has("half", "")
        sound = mask(parts.is_valid()) & (hour < np.where(twelve_hour, 13, 24))
        hour = np.where(twelve_hour, hour % 12 + 12 * has("half", "pm"), hour)
        clock = np.rint((hour * 3600 + number("minute") * 60 + number("second")) * _SECOND)
        offset = (number("zone_hour") * 60 + number("zone_minute")) * 60 * _SECOND
        local = self._midnights(part("date")) + clock
        zoned = local - np.where(has("sign", "-"), -offset, offset)
        micros = np.where(has("zone", ""), self._localised(local), zoned)
        if self.of_day:
            micros = np.where(has("date", "") & has("zone", ""), clock, micros)
        return np.where(sound, micros, np.nan)[coded.indices.to_numpy()]

    def _midnights(self, dates: pa.Array) -> np.ndarray:
        coded = dates.dictionary_encode()
        texts = coded.dictionary.to_pylist()
        readings = {
            order: [min(dates_in(text, order), default=None) for text in texts]
            for order in ([self.order] if self.order else ORDERS)
        }
        best, *others = sorted(readings, key=lambda order: readings[order].count(None))
        days = readings[best]
        if others and (rival := readings[others[0]]) != days:
            if rival.count(None) == days.count(None):
                example = next(t for t, a, b in zip(texts, days, rival, strict=True) if a != b)
                raise InputError(f"the date {example} in start_time is ambiguous: {ORDER_ADVICE}.")
            self.order = best
        since = [(day - date(1970, 1, 1)).days * _DAY if day else np.nan for day in days]
        return np.array(since, float)[coded.indices.to_numpy()]

    def _localised(self, local: np.ndarray) -> np.ndarray:
        """Wall-clock times as instants. One that the clocks skipped or repeated names none."""
        wall = pd.DatetimeIndex(as_arrow(local, pa.timestamp("us")).to_numpy(zero_copy_only=False))
        return _floats(pa.array(wall.tz_localize(self.timezone, "NaT", "NaT"), INSTANT))


def _floats(times: pa.Array) -> np.ndarray:
    return times.cast(pa.int64()).to_numpy(zero_copy_only=False).astype(float)


def as_arrow(micros: np.ndarray, kind: pa.DataType) -> pa.Array:
    """Microseconds as times of the given type, with null for NaN."""
    missing = np.isnan(micros)
    return pa.array(np.where(missing, 0, micros).astype(np.int64), mask=missing).cast(kind)


def is_time_of_day(micros: np.ndarray) -> np.ndarray:
    """Which of a table's times have no date."""
    return micros < _DAY
