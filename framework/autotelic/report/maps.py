"""Figures of the goal space: where outcomes lie, and where goals were chosen."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from autotelic.arrays import Floats
from autotelic.report import canvas
from autotelic.report.canvas import Drawing
from autotelic.report.reachable import Reachable, histogram
from autotelic.report.series import Series
from autotelic.spaces import Box

Plane = tuple[int, int]
Bounds = tuple[Floats, Floats]

_COLUMNS = 6
_CELLS = 64
_GROUP_CELLS = 40
"""An object may have moved only a few times, and finer cells would be specks."""
# Its palest end would vanish on white, which is for cells where nothing fell.
DENSITY = ListedColormap(colormaps["YlGnBu"](np.linspace(0.22, 1, 48)))


class Panel(NamedTuple):
    """One variant's map of two dimensions. In a space of one, the second is time."""

    series: Series
    plane: Plane
    space: str = "goals"


def outcome_maps(series: list[Series], reachable: dict[Series, Reachable]) -> Drawing | None:
    """Draw a histogram of outcomes with the reachable outline: Baranes & Oudeyer's Fig. 4."""

    def bounds(each: Series) -> Bounds:
        return reachable[each].low, reachable[each].high

    if (figure := _histograms(series, "outcomes", bounds, reachable)) is None:
        return None
    caption = (
        "The orange line estimates the reachable space. It goes round the test goals and all that "
        "any run in this report reached, so the true space may be larger."
    )
    return Drawing("outcomes", "Where outcomes lie", caption + _pooled(series), figure)


def goal_maps(series: list[Series], reachable: dict[Series, Reachable]) -> Drawing | None:
    """Draw a histogram of the goals that rollouts aimed at, over the whole goal space."""
    figure = _histograms(series, "goals", lambda each: whole(each.space), reachable)
    if figure is None:
        return None
    caption = "The whole goal space. The orange line is the estimate of the reachable space."
    return Drawing("goals", "Where goals were chosen", caption + _pooled(series), figure)


def whole(space: Box) -> Bounds:
    """Return a space's bounds, with room to draw a dimension that is locked."""
    room = np.where(space.width > 0, 0, np.maximum(0.5, 1e-6 * np.abs(space.low)))
    return space.low - room, space.high + room


def lay_out(rows: list[list[Panel]]) -> tuple[Figure, list[tuple[Panel, Axes]]]:
    """Give each panel a square, under its variant's name if there are several."""
    columns = max(map(len, rows))
    named = len({panel.series for row in rows for panel in row}) > 1
    letters = min(100 // columns, 26)
    titles = {
        panel.series: canvas.label(panel.series.label, letters, 3) for r in rows for panel in r
    }
    lines = max(title.count("\n") + 1 for title in titles.values()) if named else 0
    figure, axes = canvas.panels(
        len(rows),
        columns,
        aspect=1,
        right=1.05,
        top=0.15 + 0.19 * lines,
        gap=(0.2 if named and _alike(rows) else 0.9, 0.62 + 0.19 * lines),
        widest=2.9,
    )
    placed = []
    for i, each in enumerate(axes):
        row, column = divmod(i, columns)
        if column >= len(rows[row]):
            each.remove()
            continue
        panel = rows[row][column]
        each.spines[:].set_visible(True)
        if named:
            each.set_title(titles[panel.series])
        if named and column and _alike(rows):
            each.tick_params(labelleft=False)
            each.yaxis.label.set_visible(False)
        placed.append((panel, each))
    return figure, placed


def add_outline(axes: Axes, reachable: Reachable, plane: Plane, dim: int) -> None:
    """Draw the edge of the reachable space."""
    if dim == 1:
        for edge in reachable.extent(0):
            axes.axvline(edge, color=canvas.OUTLINE, linewidth=1.2)
    else:
        lines = LineCollection(reachable.outline(plane), colors=canvas.OUTLINE, linewidths=1.2)
        axes.add_collection(lines, autolim=False)


def in_rows(panels: list[Panel], most: int = _COLUMNS) -> list[list[Panel]]:
    """Cut a list into as few rows as will hold it, of even lengths."""
    length = -(-len(panels) // -(-len(panels) // most))
    return [panels[start : start + length] for start in range(0, len(panels), length)]


def _histograms(
    series: list[Series],
    what: str,
    bounds: Callable[[Series], Bounds],
    reachable: dict[Series, Reachable],
) -> Figure | None:
    samples = {each: found for each in series if len((found := each.pooled(what)).rows)}
    if not samples:
        return None
    figure, placed = lay_out(_arranged(list(samples)))
    sizes = [len(sample.rows) for sample in samples.values()]
    cells = int(np.clip(np.sqrt(min(sizes)) / 1.5, 16, _CELLS))
    if any(each.group for each in samples):
        cells = min(cells, _GROUP_CELLS)
    least = min(1 / max(sizes), 0.1)
    norm = LogNorm(least, 1)
    shares = []
    for (each, plane, _), axes in placed:
        (points, rows), (low, high) = samples[each], bounds(each)
        labels, dim = each.labels, each.space.dim
        if dim == 1:
            points, labels = np.column_stack([points, rows]), [*labels, "rollouts"]
            low, high = np.append(low, 0), np.append(high, rows.max() + 1)
        low, high = low[list(plane)], high[list(plane)]
        shares.append(histogram(points[:, plane], low, high, cells) / len(points))
        axes.imshow(
            np.ma.masked_equal(shares[-1], 0),
            extent=(low[0], high[0], low[1], high[1]),
            origin="lower",
            aspect="auto",
            interpolation="none",
            norm=norm,
            cmap=DENSITY,
        )
        canvas.name_axes(axes, [labels[i] for i in plane])
        add_outline(axes, reachable[each], plane, dim)
    norm.vmax = max(10 * least, *(share.max() for share in shares))
    bar = canvas.add_scale(figure, ScalarMappable(norm, DENSITY), f"share of {what}")
    bar.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:g}%"))
    bar.yaxis.set_minor_locator(NullLocator())
    return figure


def _arranged(series: list[Series]) -> list[list[Panel]]:
    """One variant gets a panel for each plane. Several get a column each, and a row for a plane.

    Groups show their first plane: side by side for one variant, and a row each for several.
    """
    planes = {each: _planes(each.space.dim) for each in series}
    if len(series) == 1:
        return in_rows([Panel(series[0], plane) for plane in planes[series[0]]], 3)
    if any(each.group for each in series):
        by_group: dict[str | None, list[Panel]] = {}
        for each in series:
            by_group.setdefault(each.group, []).append(Panel(each, planes[each][0]))
        if len(by_group) == len(series):
            return in_rows([panel for (panel,) in by_group.values()], 3)
        return [row for panels in by_group.values() for row in in_rows(panels)]
    layers = [[Panel(s, planes[s][i]) for s in series if i < len(planes[s])] for i in range(2)]
    return [row for layer in layers if layer for row in in_rows(layer)]


def _planes(dim: int) -> list[Plane]:
    """Return pairs that show every dimension, up to the twelfth."""
    if dim == 3:
        return [(0, 1), (0, 2), (1, 2)]
    return [(i, i + 1) if i + 1 < dim or i == 0 else (0, i) for i in range(0, min(dim, 12), 2)]


def _alike(rows: list[list[Panel]]) -> bool:
    """Whether the panels of each row can share one vertical axis."""

    def axis(panel: Panel) -> object:
        series = panel.series
        return panel.plane, panel.space, series.group, series.first.config.get("environment")

    return all(axis(panel) == axis(row[0]) for row in rows for panel in row)


def _pooled(series: list[Series]) -> str:
    return " All seeds are pooled." * any(len(each.runs) > 1 for each in series)
