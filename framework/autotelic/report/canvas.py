"""The look that all figures share, and their way into SVG."""

import contextlib
import io
import re
import textwrap
import warnings
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from autotelic.report.tables import Table

WIDTH = 10.0
"""Inches. At two thirds of this, across a paper's two columns, the text is still legible."""
OUTLINE = "#d55e00"

# Okabe and Ito's colours, less the yellow. Markers and dashes tell variants apart in grey too.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000")
GROUP_COLOURS = (*_COLOURS[:6], "#332288", "#999933", "#882255")
"""Three of Paul Tol's take the place of black, which is too heavy for an area."""
_MARKERS = "osD^vP"
_LETTERS = 130
"""About as many as fit across a figure."""
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "autotelic",
    "text.parse_math": False,  # A name may hold dollar signs.
    "font.family": ["sans-serif"],
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "font.size": 9.5,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#444444",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "lines.markersize": 4,
    # Left to find these places itself, matplotlib lays out every tick of every panel again.
    "axes.titley": 1.0,
}


class Drawing(NamedTuple):
    """A figure, with what the page says about it."""

    name: str
    """Of its files."""
    title: str
    caption: str
    figure: Figure
    table: Table | None = None
    frames: Sequence[str] = ()
    """What each position of its slider shows. Frame i is the images with ids frame-i-…"""


@contextlib.contextmanager
def styled() -> Iterator[None]:
    """Draw in our style, whatever the user's matplotlibrc says."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # The text stays text, so a viewer finds the glyphs that matplotlib's own font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def panels(
    rows: int,
    columns: int,
    *,
    aspect: float,
    left: float = 0.8,
    right: float = 0.25,
    top: float = 0.35,
    bottom: float = 0.55,
    gap: tuple[float, float] = (0.95, 0.85),
    widest: float = WIDTH,
) -> tuple[Figure, list[Axes]]:
    """Return a figure and its panels, row by row. Margins and gaps are in inches.

    The layout is fixed, because matplotlib's automatic ones take as long as the drawing.
    """
    width = min((WIDTH - left - right - gap[0] * (columns - 1)) / columns, widest)
    across = left + right + width * columns + gap[0] * (columns - 1)
    down = top + bottom + width * aspect * rows + gap[1] * (rows - 1)
    figure = Figure(figsize=(across, down))
    grid = figure.add_gridspec(
        rows,
        columns,
        left=left / across,
        right=1 - right / across,
        top=1 - top / down,
        bottom=bottom / down,
        wspace=gap[0] / width,
        hspace=gap[1] / (width * aspect),
    )
    axes = [figure.add_subplot(grid[i]) for i in range(rows * columns)]
    for each in axes:
        for axis in (each.xaxis, each.yaxis):
            axis.set_major_locator(MaxNLocator("auto" if width > 2 else 4, steps=[1, 2, 5, 10]))
        each.xaxis.set_label_coords(0.5, -0.3 / (width * aspect))
        each.yaxis.set_label_coords(-0.56 / width, 0.5)
    return figure, axes


def pen(index: int) -> dict[str, Any]:
    """Return the colour, marker and dashes of the variant at this place in the config."""
    return {
        "color": _COLOURS[index % len(_COLOURS)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": ("-", "--", ":")[index // len(_COLOURS) % 3],
    }


def group_pen(index: int) -> dict[str, Any]:
    """Return the colour and marker of the featured group at this place."""
    return {"color": GROUP_COLOURS[index], "marker": _MARKERS[index % len(_MARKERS)]}


def legend_room(names: Collection[str], least: int = 2) -> float:
    """Return the top margin that `add_legend` needs."""
    if len(names) < least:
        return 0.35
    return 0.45 + 0.22 * -(-len(names) // _legend_columns(names))


def _legend_columns(names: Collection[str]) -> int:
    widths = [len(name) + 8 for name in names]
    return len(names) if sum(widths) < _LETTERS else max(_LETTERS // max(widths), 1)


def add_legend(figure: Figure, pens: dict[str, dict[str, Any]], least: int = 2) -> None:
    """Name the lines above the panels, if there are at least so many."""
    if len(pens) >= least:
        handles = [Line2D([], [], **each) for each in pens.values()]
        legend = figure.legend(
            handles, ["-"] * len(pens), loc="upper center", ncols=_legend_columns(pens)
        )
        for text, name in zip(legend.get_texts(), pens, strict=True):
            text.set_text(
                label(name, _LETTERS - 8)
            )  # Given as a label, a name like _x would be left out.


def count_rollouts(axis: Axis) -> None:
    """Make an axis count rollouts."""
    axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
    axis.set_label_text("rollouts")


def label(text: str, width: int, lines: int = 1) -> str:
    """Fit a user's text into so many lines, keeping both ends: names in a grid differ at either."""
    text = "".join(each if each.isprintable() else " " for each in text)
    if len(text) > (room := width * lines):
        text = f"{text[: room // 2 - 1]}…{text[-(room // 2) :]}"
    wrapped = textwrap.wrap(text, width)
    if len(wrapped) > lines:
        wrapped = [text[start : start + width] for start in range(0, len(text), width)]
    return "\n".join(wrapped)


def add_scale(figure: Figure, colours: ScalarMappable, title: str) -> Axes:
    """Add a colour bar in the right margin of a figure, which must be an inch wide."""
    (width, height), top = figure.get_size_inches(), figure.axes[0].get_position().y1
    length = min(top - figure.axes[-1].get_position().y0, 3 / height)
    bar = figure.add_axes((1 - 0.9 / width, top - length, 0.12 / width, length))
    figure.colorbar(colours, cax=bar, label=title)
    for steps in bar.collections:
        steps.set_edgecolor("face")  # Or viewers show white seams between them.
    return bar


def name_axes(axes: Axes, names: Sequence[str]) -> None:
    """Label the horizontal axis and then the vertical, in as many letters as the panel holds."""
    letters = round(axes.bbox.width / axes.figure.dpi * _LETTERS / WIDTH)
    for axis, name in zip((axes.xaxis, axes.yaxis), names, strict=False):
        axis.label.set_text(label(name, letters + 3))


def to_svg(figure: Figure) -> str:
    """Return a figure as an <svg> element, the same for the same data."""
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    svg = text.getvalue()
    # Every figure numbers its groups from 1, and on one page their ids would clash.
    return re.sub(r'<g id="[\w.]+_\d+"', "<g", svg[svg.index("<svg") :])
