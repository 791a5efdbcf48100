"""The figure of regions coloured by interest, with a frame for each moment."""

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import PowerNorm
from numpy.typing import NDArray

from autotelic.arrays import Floats
from autotelic.report import canvas, maps
from autotelic.report.canvas import Drawing
from autotelic.report.maps import Bounds, Panel, Plane
from autotelic.report.reachable import Reachable
from autotelic.report.series import Series
from autotelic.runs.record import Run
from autotelic.runs.snapshots import RegionMap

_FRAMES = 10
_PIXELS = 320
_COLOURS = matplotlib.colormaps["viridis"].resampled(48)
_SCALE = PowerNorm(0.5, 0, 1)
_CLOSE_UP = 0.5
"""A lone run gets a close-up of the reachable space, if that is under this share of the width."""


def region_maps(series: list[Series], reachable: dict[Series, Reachable]) -> Drawing | None:
    """Draw a slice through the regions of each variant's first run, at up to ten moments."""
    histories = {each: found for each in series if (found := _moments(each))}
    if not histories:
        return None
    panels = [
        Panel(each, _plane(each.first, found[-1]), each.first.explores)
        for each, found in histories.items()
    ]
    views = [_whole(panel.series) for panel in panels]
    if len(panels) == 1 and (close := _close_up(panels[0], reachable)):
        panels, views = panels * 2, [*views, close]
    figure, placed = maps.lay_out(maps.in_rows(panels, 4 if len(panels) > 6 else 3))
    count = max(map(len, histories.values()))
    for number, (((each, plane, _), axes), view) in enumerate(zip(placed, views, strict=True)):
        run, history = each.first, histories[each]
        for frame in range(count):
            moment = history[((frame + 1) * len(history) - 1) // count]
            _show(axes, moment, plane, _through(each), view, f"frame-{frame}-{number}")
        goals = run.explores == "goals"
        labels = each.labels if goals else run.action_space.labels("action ")
        canvas.name_axes(axes, [labels[i] for i in plane[: len(labels)]])
        if len(labels) == 1:
            axes.set_yticks([])
        if goals:
            maps.add_outline(axes, reachable[each], plane, len(labels))
    canvas.add_scale(figure, ScalarMappable(_SCALE, _COLOURS), "interest ÷ the highest")
    longest = max(histories.values(), key=len)
    frames = [f"after {moment.rollouts:,} rollouts" for moment in longest]
    caption = _caption(list(histories), close_up=len(panels) > len(histories))
    return Drawing("regions", "Regions by interest", caption, figure, frames=frames)


def paint(moment: RegionMap, plane: Plane, through: Floats, view: Bounds) -> NDArray[np.int64]:
    """Return the region at each pixel of a slice through a point, or −1 outside the space."""
    low, high, edge = moment.low, moment.high, moment.high.max(axis=0)
    point = np.clip(through.astype(np.float32), low.min(axis=0), edge)
    holds = (low <= point) & ((point < high) | (high == edge))
    shown = [dimension for dimension in plane if dimension < len(point)]
    holds[:, shown] = True
    (boxes,) = holds.all(axis=1).nonzero()
    # A dimension that is missing or locked is drawn across the whole panel.
    starts, stops = np.zeros((2, len(boxes)), int), np.full((2, len(boxes)), _PIXELS)
    for axis, dimension in enumerate(shown):
        if edge[dimension] > low[:, dimension].min():
            first, last = view[0][dimension], view[1][dimension]
            centres = first + (np.arange(_PIXELS) + 0.5) * (last - first) / _PIXELS
            starts[axis] = centres.searchsorted(low[boxes, dimension])
            stops[axis] = centres.searchsorted(high[boxes, dimension])
    image = np.full((_PIXELS, _PIXELS), -1)
    for owner, left, bottom, right, top in zip(moment.owners[boxes], *starts, *stops, strict=True):
        image[bottom:top, left:right] = owner
    return image


def _show(
    axes: Axes, moment: RegionMap, plane: Plane, through: Floats, view: Bounds, gid: str
) -> None:
    owners = paint(moment, plane, through, view)
    interest = moment.interest - min(moment.interest.min(), 0)
    colours = _COLOURS(_SCALE(interest / (interest.max() or 1)), bytes=True)
    lighter = (0.62 * colours + 0.38 * 255).astype(np.uint8)
    lighter[:, 3] = 255
    white = np.full((1, 4), 255, np.uint8)
    edges = np.zeros(owners.shape, bool)
    edges[1:] |= owners[1:] != owners[:-1]
    edges[:, 1:] |= owners[:, 1:] != owners[:, :-1]
    palette = np.concatenate([colours, lighter, white])
    image = palette[np.where(owners < 0, -1, owners + edges * len(colours))]
    x, y = ((view[0][i], view[1][i]) if i < len(through) else (0, 1) for i in plane)
    axes.imshow(
        image, extent=(*x, *y), origin="lower", aspect="auto", interpolation="none", gid=gid
    )


def _moments(series: Series) -> list[RegionMap]:
    found = series.regions()
    count = min(len(found), _FRAMES)
    return [found[(i + 1) * len(found) // count - 1] for i in range(count)]


def _plane(run: Run, last: RegionMap) -> Plane:
    """Return the first two dimensions of goals, or the two of actions that were cut most."""
    if run.explores == "goals" or run.action_space.dim <= 2:
        return 0, 1
    cuts = np.array([len(np.unique(column)) for column in last.low.T])
    first, second = sorted((-cuts).argsort(kind="stable")[:2].tolist())
    return first, second


def _whole(series: Series) -> Bounds:
    run = series.first
    return maps.whole(series.space if run.explores == "goals" else run.action_space)


def _through(series: Series) -> Floats:
    actions = series.first.action_space
    return series.origin if series.first.explores == "goals" else actions.low + actions.width / 2


def _close_up(panel: Panel, reachable: dict[Series, Reachable]) -> Bounds | None:
    if panel.space != "goals":
        return None
    near = reachable[panel.series]
    small = (near.high - near.low)[:2] < _CLOSE_UP * panel.series.space.width[:2]
    return (near.low, near.high) if small.any() else None


def _caption(series: list[Series], *, close_up: bool) -> str:
    runs = [each.first for each in series]
    sentences = {
        "Brighter regions are more interesting at that moment.": True,
        "Each group has its own scale.": any(each.group for each in series),
        "On the right is a close-up of the reachable space.": close_up,
        "The goal space has over two dimensions, so this is a slice through the origin.": any(
            each.first.explores == "goals" and each.space.dim > 2 for each in series
        ),
        "Regions of actions are shown in a slice through the middle of the action space.": any(
            run.explores == "actions" and run.action_space.dim > 2 for run in runs
        ),
        "Each variant shows its first seed.": any(len(each.runs) > 1 for each in series),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)
