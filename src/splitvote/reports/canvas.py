"""What all plots share: their size, their look, and how they become SVG."""

import io
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING

from splitvote.reports.page import Picture
from splitvote.settings.scale import Colour

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

INK, GREY, PALE = "#1b2329", "#5f6b76", "#eef1f4"

#: Each is dark enough to carry white text.
TIER_COLOURS: dict[Colour, str] = {
    "black": "#2b333a",
    "blue": "#1c63b7",
    "green": "#1e7b3c",
    "yellow": "#8a7400",
    "orange": "#c25400",
    "red": "#c4202b",
    "purple": "#7339ac",
}

#: In points. MLflow shows a picture at its own size, and this fits a laptop's screen.
_WIDTH = 480

_STYLE = {
    # Text stays text, which is small, quick to draw, and can be searched.
    "svg.fonttype": "none",
    "svg.hashsalt": "splitvote",
    "text.parse_math": False,
    "text.color": INK,
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "legend.frameon": False,
}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


def picture(name: str, words: str, height: float, draw: Callable[["Figure"], None]) -> Picture:
    """Draw on white, so that it reads in either theme. `height` is in points."""
    # Only now: it takes half a second, and most commands draw nothing.
    from matplotlib import style
    from matplotlib.figure import Figure

    svg = io.StringIO()
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # The reader's browser draws the text, with fonts of its own.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(_WIDTH / 72, height / 72))
        draw(figure)
        figure.savefig(svg, format="svg", metadata=_NO_METADATA)
    text = svg.getvalue()
    return Picture(name, words, text[text.index("<svg") :])


def axes_within(figure: "Figure", left: float, right: float, top: float, bottom: float) -> "Axes":
    """Axes with these margins, in points. An automatic layout would double the drawing time."""
    width, height = figure.get_size_inches() * 72
    inner = (width - left - right) / width, (height - top - bottom) / height
    return figure.add_axes((left / width, bottom / height, *inner))


def tile(axes: "Axes", column: float, row: float, text: str, fill: str, ink: str = INK) -> None:
    """One labelled square of a board."""
    from matplotlib.patches import Rectangle

    axes.add_artist(Rectangle((column, row), 1, 1, facecolor=fill, edgecolor="white", linewidth=2))
    axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=ink)


def board(axes: "Axes", columns: list[str], rows: list[str], size: float = 9) -> None:
    """Lay out tiles in rows from the top, with their names above and to the left."""
    axes.set(xlim=(0, len(columns)), ylim=(len(rows), 0))
    axes.set_axis_off()
    for position, name in enumerate(columns):
        axes.text(position + 0.5, -0.1, name, ha="center", va="bottom", size=size)
    for position, name in enumerate(rows):
        axes.text(-0.08, position + 0.5, name, ha="right", va="center")
