"""Plots of alerts. Green is a warning here, so a colour always comes with its tier's name."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING

from splitvote.reports.canvas import GREY, PALE, TIER_COLOURS, axes_within, board, picture, tile
from splitvote.reports.page import Picture
from splitvote.reports.words import percent
from splitvote.results import Alert, Detection, Outcome, Surge
from splitvote.settings.scale import Scale, Tier

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DATE_LABELS = 8


def banner(name: str, headline: str, detail: str, fill: str | None) -> Picture:
    """A few large words. Without a `fill` they are framed, so as not to pass for a tier."""

    def draw(figure: "Figure") -> None:
        ink = "white" if fill else "black"
        size = min(20, 620 / len(headline))
        figure.patch.set(facecolor=fill or "#fff3c4", edgecolor=fill or "#8a7400", linewidth=4)
        figure.text(0.025, 0.5, headline, size=size, weight="bold", color=ink)
        figure.text(0.025, 0.19, detail, size=9.5, color=ink)

    return picture(name, f"{headline}. {detail}", 56, draw)


def scale_plot(alert: Alert, detection: Detection, surge: Surge | None, scale: Scale) -> Picture:
    """Where each signal stands among the tiers, and the alert as the highest of them."""
    surge_tier = surge.tier if surge else None
    signals = {
        "Conflicts": (detection.tier, percent(detection.conflict_percent)),
        "Blind spots": (detection.blind_spot_tier, percent(detection.blind_spot_percent)),
        "Surge": (surge_tier, "surge" if "surge" in alert.reasons else "none"),
        "The alert": (alert.tier, "▲"),
    }
    names = {tier.id: tier.name for tier in scale.root}

    def draw(figure: "Figure") -> None:
        axes = axes_within(figure, 66, 8, 42, 6)
        width = 80 // len(scale.root)
        headings = [
            "\n".join([*textwrap.wrap(tier.name, width, max_lines=2), _range(tier)])
            for tier in scale.root
        ]
        board(axes, headings, list(signals), size=8.5)
        for row, (reached, text) in enumerate(signals.values()):
            for column, tier in enumerate(scale.root):
                if tier.id == reached:
                    tile(axes, column, row, text, TIER_COLOURS[tier.colour], "white")
                else:
                    tile(axes, column, row, "", PALE)
            if reached is None:
                axes.text(0.1, row + 0.5, "too few earlier days to tell", va="center", color=GREY)

    words = ". ".join(
        f"{signal}: {names.get(tier or '', 'no tier')}" for signal, (tier, _) in signals.items()
    )
    return picture("scale", words, 140, draw)


def _range(tier: Tier) -> str:
    return f"from {tier.start:g}%" if math.isinf(tier.end) else f"{tier.start:g}–{tier.end:g}%"


def strip(
    days: Sequence[date], outcomes: Mapping[date, Outcome], scale: Scale, since: date
) -> Picture:
    """A bar a day, as high as its tier. From `since` on, a day without an alert has a cross."""
    alerts = {
        position: alert
        for position, day in enumerate(days)
        if day in outcomes and (alert := outcomes[day].alert)
    }
    gaps = [
        position for position, day in enumerate(days) if position not in alerts and day >= since
    ]
    levels = {tier.id: level for level, tier in enumerate(scale.root)}

    def draw(figure: "Figure") -> None:
        axes = axes_within(figure, 100, 22, 8, 22)
        # A day keeps the alert that it had, though the scale may have been replaced since.
        heights = [
            1 + levels.get(alert.tier, min(alert.level, len(levels) - 1))
            for alert in alerts.values()
        ]
        colours = [TIER_COLOURS[alert.colour] for alert in alerts.values()]
        axes.bar(list(alerts), heights, color=colours or None, zorder=2)
        axes.plot(gaps, [-0.6] * len(gaps), "x", color=GREY, markersize=5)
        names = [textwrap.shorten(tier.name, 18, placeholder="…") for tier in scale.root]
        axes.set_yticks([-0.6, *range(1, len(names) + 1)], ["No result", *names])
        axes.set_ylim(-1.2, len(names) + 0.3)
        axes.grid(axis="y", color=PALE)
        date_axis(axes, days)

    words = f"The alerts from {days[0]} to {days[-1]}. Days without a result: {len(gaps)}."
    return picture("strip", words, 50 + 15 * len(levels), draw)


def date_axis(axes: "Axes", days: Sequence[date]) -> None:
    """Name some of the days, always the last among them."""
    ticks = range(len(days) - 1, -1, -math.ceil(len(days) / _DATE_LABELS))
    axes.set_xticks(ticks, [f"{days[tick].day} {days[tick]:%b}" for tick in ticks])
    axes.set_xlim(-0.7, len(days) - 0.3)
