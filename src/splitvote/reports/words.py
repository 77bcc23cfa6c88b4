"""The same plain words for the same thing on every page."""

from collections.abc import Mapping, Sequence
from datetime import date

from splitvote.reports.page import Table
from splitvote.results import Figures

MODEL_NAMES = {
    "fnn": "Neural network (fnn)",
    "wknn": "Nearest neighbours (wknn)",
    "arbiter": "Third model (arbiter)",
    "baseline": "Baseline: always the commoner class",
}

MCC = "MCC is 1 for a perfect match with the labels, and 0 for guessing."


def number(value: float | None, spec: str = ",.0f") -> str:
    # NaN is how a missing figure comes out of a table.
    return "–" if value is None or value != value else format(value, spec)


def percent(value: float | None) -> str:
    """A figure that is already from 0 to 100."""
    return share(None if value is None else value / 100)


def share(fraction: float | None) -> str:
    return number(fraction, ".2%")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def long_date(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def span(days: Sequence[date]) -> str:
    return str(days[0]) if days[0] == days[-1] else f"{days[0]} to {days[-1]}"


def figures_table(figures: Mapping[str, Figures], measure: str | None) -> Table:
    """Each model beside the baseline. `measure` is None where the labels' source is not known."""
    return Table(
        [
            "Model",
            "MCC",
            (measure or "matches the labels").capitalize(),
            "Attacks caught",
            "False alarm rate",
        ],
        [
            [
                MODEL_NAMES[name],
                number(each.mcc, ".2f"),
                *map(share, (each.accuracy, each.recall, each.false_positive_rate)),
            ]
            for name, each in figures.items()
        ],
    )


def against(measure: str | None) -> str:
    """What the figures were measured against, and how to read them."""
    if measure == "agreement":
        return (
            "The labels are Suricata's alarms, which are another opinion and not the truth. So "
            f"these figures show agreement with Suricata. {MCC}"
        )
    return f"The figures are against the records' labels. {MCC}"
