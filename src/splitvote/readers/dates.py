"""Dates as people write them, in file names and in cells."""

import re
from contextlib import suppress
from datetime import date

from splitvote.errors import InputError
from splitvote.settings.input import DateOrder, InputSettings

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_MONTH_NUMBERS = {
    name[:length]: number for number, name in enumerate(_MONTHS, 1) for length in (3, 4, 9)
}
_YEAR = r"(?P<year>19[7-9]\d|20\d\d)"
_NAME = rf"(?<![a-z])(?P<month>{'|'.join(_MONTH_NUMBERS)})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_GAP = r"[-_./, ]{1,2}"


def _pattern(*parts: str, gap: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\d){gap.join(parts)}(?!\d)", re.ASCII | re.IGNORECASE)


_PLAIN = (
    _pattern(_YEAR, r"(?P<month>\d\d?)", _DAY, gap=_GAP),
    # An hour, or a whole time, may follow the day directly.
    _pattern(_YEAR, r"(?P<month>\d\d)", r"(?P<day>\d\d)(?:\d\d){0,3}", gap=""),
    _pattern(_DAY, _NAME, _YEAR, gap=f"(?:{_GAP})?"),
    _pattern(_NAME, _DAY, _YEAR, gap=f"(?:{_GAP})?"),
    _pattern(_YEAR, _NAME, _DAY, gap=f"(?:{_GAP})?"),
)
_YEAR_LAST = (
    _pattern(r"(?P<day>\d\d?)", r"(?P<month>\d\d?)", _YEAR, gap=_GAP),
    _pattern(r"(?P<day>\d\d)", r"(?P<month>\d\d)", _YEAR, gap=""),
)
ORDERS: tuple[DateOrder, ...] = ("day-first", "month-first")
ORDER_ADVICE = 'set input.date_order to "day-first" or "month-first"'


def dates_in(text: str, order: DateOrder) -> set[date]:
    """The dates that a text holds, with those that end in the year read in the given order."""
    found = set()
    for pattern in (*_PLAIN, *_YEAR_LAST):
        for match in pattern.finditer(text):
            month, day = match["month"], match["day"]
            if pattern in _YEAR_LAST and order == "month-first":
                month, day = day, month
            with suppress(ValueError):
                number = _MONTH_NUMBERS.get(month.lower()) or int(month)
                found.add(date(int(match["year"]), number, int(day)))
        # The digits of a date must not be read again as part of another.
        if found:
            text = pattern.sub("/x/", text)
    return found


def day_from_name(name: str, settings: InputSettings) -> date:
    """The day that a file's name gives, or an InputError that says why it gives none."""
    readings = {order: dates_in(name, order) for order in ORDERS}
    days = set().union(*readings.values())
    if settings.date_order:
        days = readings[settings.date_order] or days
    if not days:
        raise InputError(
            f"{name}: the name holds no date such as 20240131 or 2024-01-31. "
            "Give the day with --day YYYY-MM-DD."
        )
    if len(days) > 1:
        order_decides = len({frozenset(found) for found in readings.values()}) > 1
        raise InputError(
            f"{name}: the date in the name is ambiguous: it may be "
            f"{' or '.join(map(str, sorted(days)))}. Give the day with --day YYYY-MM-DD"
            + (f", or {ORDER_ADVICE}." if order_decides else ".")
        )
    return days.pop()
