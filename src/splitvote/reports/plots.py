"""Plots of counts and of models."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from splitvote.reports.alert_plots import date_axis
from splitvote.reports.canvas import GREY, INK, PALE, axes_within, board, picture, tile
from splitvote.reports.page import Picture
from splitvote.reports.words import number
from splitvote.results import Cell, Figures

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

#: None is a tier's colour.
_SERIES = ("#00798c", "#b5838d", "#5f6b76")


def hours_plot(hours: pd.DataFrame, timezone: str) -> Picture:
    """Conflicts and blind spots by hour, above the traffic that they were part of."""

    def draw(figure: "Figure") -> None:
        edges = np.arange(25)
        above, below = axes_within(figure, 62, 14, 24, 92), axes_within(figure, 62, 14, 142, 32)
        conflicts, both = hours["conflicts"], hours["conflicts"] + hours["blind_spots"]
        above.stairs(conflicts, edges, fill=True, color=_SERIES[0], label="Conflicts")
        blind = above.stairs(both, edges, baseline=conflicts, fill=True, label="Blind spots")
        blind.set(facecolor="white", edgecolor=INK, hatch="////", linewidth=0.6)
        above.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderpad=0)
        below.stairs(hours["rows"], edges, fill=True, color="#b9c2ca")
        below.set_title("All scored connections", weight="normal", y=0.97)
        for axes, counts in ((above, both), (below, hours["rows"])):
            axes.set(xlim=(0, 24), ylim=(0, max(1.05 * counts.max(), 1)), xticks=[])
            axes.locator_params(axis="y", integer=True, nbins=4 if axes is above else 2)
            axes.yaxis.set_major_formatter("{x:,.0f}")
        below.set_xticks(edges[::3], [f"{hour:02}:00" for hour in edges[::3]])
        below.set_xlabel(f"Time of day ({timezone})")

    return picture("hours", "Conflicts and blind spots in each hour of the day", 210, draw)


def grid_plot(cells: Sequence[Cell], baseline: Figures) -> Picture:
    """The grid as two heat maps, of MCC and of time, with the trivial baseline as a last row."""
    scalers = list(dict.fromkeys(cell.scaler for cell in cells))
    classifiers = list(dict.fromkeys(cell.classifier for cell in cells))
    slowest = max(cell.seconds or 0 for cell in cells) or 1

    def heat(axes: "Axes", value: Callable[[Cell], float | None], top: float, shades: str) -> None:
        from matplotlib import colormaps
        from matplotlib.colors import to_hex

        for cell in cells:
            depth = 0.85 * max(value(cell) or 0, 0) / top
            tile(
                axes,
                scalers.index(cell.scaler),
                classifiers.index(cell.classifier),
                "failed" if cell.error else number(value(cell), ".2f"),
                to_hex(colormaps[shades](depth)),
                "white" if depth > 0.6 else INK,
            )

    def draw(figure: "Figure") -> None:
        left, right = axes_within(figure, 56, 220, 42, 6), axes_within(figure, 271, 5, 42, 6)
        board(left, scalers, [*classifiers, "baseline"], size=8)
        board(right, scalers, [""] * (len(classifiers) + 1), size=8)
        figure.text(0.12, 0.97, "MCC (higher is better)", weight="bold", va="top")
        figure.text(0.568, 0.97, "Seconds to fit and predict", weight="bold", va="top")
        heat(left, lambda cell: cell.mcc, 1, "Blues")
        heat(right, lambda cell: cell.seconds, slowest, "Greys")
        for column in range(len(scalers)):
            tile(left, column, len(classifiers), number(baseline.mcc, ".2f"), PALE, GREY)

    best = max(cells, key=lambda cell: cell.mcc or 0)
    words = f"MCC and seconds of each cell. The best is {best.name}: {number(best.mcc, '.2f')}."
    return picture("grid", words, 70 + 22 * len(classifiers), draw)


def trend_plot(
    name: str, title: str, days: Sequence[date], lines: Mapping[str, Mapping[date, float | None]]
) -> Picture:
    """Up to three figures over the days. A line breaks where a day has none."""

    def draw(figure: "Figure") -> None:
        axes = axes_within(figure, 100, 22, 26, 22)
        for (label, values), colour, mark in zip(
            lines.items(), _SERIES, ("o-", "s--", "^:"), strict=False
        ):
            series = np.array([values.get(day) for day in days], float)
            axes.plot(series, mark, color=colour, label=label, markersize=3.5, linewidth=1.2)
        axes.set_title(title)
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderpad=0)
        axes.grid(axis="y", color=PALE)
        date_axis(axes, days)

    return picture(name, f"{title}, for each day", 170, draw)


def comparison_plot(name: str, title: str, sets: Mapping[str, Mapping[str, float]]) -> Picture:
    """Up to three sets of figures as dots, a row for each thing that they measure."""
    rows = list(dict.fromkeys(row for values in sets.values() for row in values))

    def draw(figure: "Figure") -> None:
        axes = axes_within(figure, 110, 22, 40, 22)
        for (label, values), colour, mark in zip(sets.items(), _SERIES, "os^", strict=False):
            places = [rows.index(row) for row in values]
            axes.plot(list(values.values()), places, mark, color=colour, label=label)
        axes.set_yticks(range(len(rows)), rows)
        axes.set_ylim(len(rows) - 0.5, -0.5)
        axes.set_title(title, pad=22)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderpad=0)
        axes.grid(color=PALE)

    return picture(name, title, 70 + 14 * len(rows), draw)
