"""Figures of a goal space's groups: their shares of goals, their interest and their errors."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, PowerNorm
from matplotlib.ticker import MaxNLocator, PercentFormatter

from autotelic.arrays import Floats
from autotelic.report import canvas, curves
from autotelic.report.canvas import Drawing
from autotelic.report.curves import Band
from autotelic.report.maps import DENSITY
from autotelic.report.series import Series
from autotelic.report.tables import Table
from autotelic.studies.ranking import Scale

_TITLES = {"share": "Share of goals", "interest": "Interest", "error": "Error"}
_MOVING, _STILL = "#b0b0b0", "#e0e0e0"
_MOST_ROWS = 60
_ROW = 0.17
"""Inches: the least that holds a line of text."""


class Histories(NamedTuple):
    """What became of each group under each variant."""

    bands: dict[Series, dict[str, dict[str, Band]]]
    """By variant, quantity and group. What a variant does not have is left out."""
    ranked: list[str]
    """The groups that matter most first: tested ones, then those that moved, each by its share."""
    featured: list[str]
    """The few that get a colour and a map, in the environment's order."""
    still: set[str]
    """Those that never moved."""

    @classmethod
    def of(cls, series: list[Series], scale: Scale) -> "Histories":
        """Gather them from variants that have groups."""
        bands = {each: _bands(each, scale) for each in series}
        names = list(dict.fromkeys(name for each in series for name in each.space.groups))
        tested = {name for each in bands.values() for name in each.get("error", ())}
        moved = {name for each in series for digest in each.digests for name in digest.moved}
        shares = dict.fromkeys(names, 0.0)
        for each in bands.values():
            for name, band in each.get("share", {}).items():
                shares[name] += band.mean.mean()
        ranked = sorted(names, key=lambda n: (n not in tested, n not in moved, -shares[n]))
        first = ranked[: min(len(tested or moved), len(canvas.GROUP_COLOURS))]
        return cls(bands, ranked, [name for name in names if name in first], {*names} - moved)

    def pen(self, name: str) -> dict[str, Any]:
        """Return how a group's lines look."""
        if name in self.featured:
            return canvas.group_pen(self.featured.index(name))
        return {"color": _STILL if name in self.still else _MOVING, "linewidth": 0.6, "zorder": 1}


def development(histories: Histories, scale: Scale) -> Drawing | None:
    """Draw each variant's shares, interest and errors in a row, with a colour for each group."""
    bands = {each: found for each, found in histories.bands.items() if found}
    shown = [key for key in _TITLES if any(key in found for found in bands.values())]
    if not shown:
        return None
    pens = {canvas.label(name, 30): histories.pen(name) for name in histories.featured}
    others = [name for name in histories.ranked if name not in histories.featured]
    still = sum(name in histories.still for name in others)
    greys = ((len(others) - still, "more that moved", _MOVING), (still, "that never moved", _STILL))
    pens |= {f"{n} {what}": {"color": grey, "linewidth": 6} for n, what, grey in greys if n}
    is_study = len(histories.bands) > 1
    figure, axes = canvas.panels(
        len(bands),
        len(shown),
        aspect=(0.7 if is_study else 1.05) * len(shown) / len(_TITLES),
        top=canvas.legend_room(pens, least=1) + 0.25 * is_study,
        gap=(0.8, 1.15),
    )
    canvas.add_legend(figure, pens, least=1)
    errors = [band.mean for found in bands.values() for band in found.get("error", {}).values()]
    end = max(
        b.rollouts[-1] for found in bands.values() for q in found.values() for b in q.values()
    )
    for i, (series, found) in enumerate(bands.items()):
        row = axes[i * len(shown) : (i + 1) * len(shown)]
        for key, panel in zip(shown, row, strict=True):
            panel.set(title=_TITLES[key], xlim=(0, end))
            canvas.count_rollouts(panel.xaxis)
            panel.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], integer=True))
            if key not in found:
                _leave_empty(panel, "not tested" if key == "error" else "chooses no groups")
            elif key == "share":
                _stack(panel, found[key], histories)
            else:
                for name, band in found[key].items():
                    pen, every = histories.pen(name), max(len(band.mean) // 10, 1)
                    panel.plot(band.rollouts, band.mean, **pen, markevery=every, clip_on=False)
                panel.grid(axis="y")
                if key == "error":  # On a logarithmic axis the easiest group would take the room.
                    panel.set_ylim(0, 1.08 * np.concatenate(errors).max() or 1)
                    panel.set_title(canvas.label(f"Error ({scale.unit})", 36))
        if is_study:
            name = canvas.label(series.label, 100)
            place: Any = {"xycoords": "axes fraction", "textcoords": "offset points"}
            row[0].annotate(name, (0, 1), (-40, 22), **place, size=11, weight="bold")
    sentences = {
        "share": "A group’s share is the fraction of goal-directed rollouts that aimed at it.",
        "interest": "Interest is the score that the interest measure gave a group at each test.",
        "error": "A group’s error is its mean miss on its own test goals.",
    }
    caption = " ".join(sentences[key] for key in shown)
    if any(name in found.get("error", ()) for found in bands.values() for name in others):
        caption += " The tested groups that got the most goals have a colour."
    caption += " All are means over seeds." * any(len(each.runs) > 1 for each in bands)
    return Drawing("groups", "What was learned when", caption, figure, _table(histories))


def every_group(histories: Histories) -> Drawing | None:
    """Draw a strip of each group's share over time, if there are too many for a colour each."""
    shares = {each: found["share"] for each, found in histories.bands.items() if "share" in found}
    if not shares or len(histories.ranked) == len(histories.featured):
        return None
    kept = histories.ranked[:_MOST_ROWS]
    names = [name for each in shares for name in each.space.groups if name in kept]
    names, columns = list(dict.fromkeys(names)), min(len(shares), 4)
    rows, left, right, gap = -(-len(shares) // columns), 1.6, 1.05, 0.5
    width = (canvas.WIDTH - left - right - gap * (columns - 1)) / columns
    figure, axes = canvas.panels(
        rows,
        columns,
        aspect=max(_ROW * len(names), 1.2) / width,
        left=left,
        right=right,
        gap=(gap, 0.95),
    )
    norm: Normalize = PowerNorm(
        0.5, 0, max(b.mean.max() for s in shares.values() for b in s.values())
    )
    for i, (panel, (series, own)) in enumerate(zip(axes, shares.items(), strict=False)):
        ends = next(iter(own.values())).rollouts
        image = [own[name].mean if name in own else np.nan * ends for name in names]
        panel.imshow(
            np.ma.masked_equal(image, 0),
            extent=(_starts(ends)[0], ends[-1], len(names) - 0.5, -0.5),
            aspect="auto",
            interpolation="none",
            norm=norm,
            cmap=DENSITY,
        )
        panel.set_yticks(range(len(names)), [canvas.label(name, 20) for name in names], size=8.5)
        panel.tick_params(axis="y", length=0, labelleft=i % columns == 0)
        panel.set_xlim(left=0)
        canvas.count_rollouts(panel.xaxis)
        panel.xaxis.set_major_locator(MaxNLocator(10 // columns, steps=[1, 2, 5, 10], integer=True))
        if len(histories.bands) > 1:
            panel.set_title(canvas.label(series.label, 90 // columns))
    for panel in axes[len(shares) :]:
        panel.remove()
    bar = canvas.add_scale(figure, ScalarMappable(norm, DENSITY), "share of goals")
    bar.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    caption = "Each group’s share of goals over time. White means that it got none."
    if len(kept) < len(histories.ranked):
        caption += f" It shows {len(kept)} of them, and groups.csv has all."
    return Drawing("shares", "Every group", caption, figure)


def errors_by_group(histories: Histories, scale: Scale) -> Drawing | None:
    """Draw the variants' errors side by side, in a panel for each featured group."""
    errors = [found["error"] for found in histories.bands.values() if "error" in found]
    panels = {name: [each[name] for each in errors if name in each] for name in histories.featured}
    if len(errors) < 2:
        return None
    pens = {band.series.label: band.series.pen for bands in panels.values() for band in bands}
    columns = min(len(panels), 3)
    figure, axes = canvas.panels(
        -(-len(panels) // columns), columns, aspect=0.25 * columns, top=canvas.legend_room(pens)
    )
    canvas.add_legend(figure, pens)
    for panel, (name, bands) in zip(axes, panels.items(), strict=False):
        curves.plot(panel, canvas.label(name, 30), bands)
        curves.scale_errors(panel, np.concatenate([band.mean for band in bands]))
    for panel in axes[len(panels) :]:
        panel.remove()
    caption = f"Each group’s error on its own test goals, in {scale.unit}."
    caption += curves.bands_note(list(histories.bands))
    return Drawing("group-errors", "Errors by group", caption, figure)


def _bands(series: Series, scale: Scale) -> dict[str, dict[str, Band]]:
    def errors(name: str) -> list[curves.Trace]:
        tests = [[test for test in curve if name in test.groups] for curve in series.curves]
        return [
            ([t.rollouts for t in curve], [getattr(t.groups[name], scale.error) for t in curve])
            for curve in tests
        ]

    found: dict[str, dict[str, Band]] = {}
    for name in series.space.groups:
        for key, traces, least, most in (
            ("share", [d.shares[name] for d in series.digests if name in d.shares], 0, 1),
            ("interest", [d.interest[name] for d in series.digests], -np.inf, np.inf),
            ("error", errors(name), 0, np.inf),
        ):
            for band in curves.averaged({series: traces}, least, most):
                found.setdefault(key, {})[name] = band
    return found


def _stack(axes: Axes, shares: dict[str, Band], histories: Histories) -> None:
    """Pile the shares up: the featured groups from the bottom, then each grey as one."""
    layers: dict[str, Floats] = {}
    for name in sorted(shares, key=lambda n: (n not in histories.featured, n in histories.still)):
        colour = histories.pen(name)["color"]
        layers[colour] = layers.get(colour, 0) + shares[name].mean
    ends = next(iter(shares.values())).rollouts
    starts = _starts(ends)
    # Each share is a mean over a period, so it stands in the period's middle.
    times = np.concatenate([starts[:1], (starts + ends) / 2, ends[-1:]])
    heights = np.pad([*layers.values()], ((0, 0), (1, 1)), mode="edge")
    axes.stackplot(times, heights, colors=list(layers), edgecolor="white", linewidth=0.4)
    axes.set_ylim(0, 1)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _starts(ends: Floats) -> Floats:
    """Return when periods of equal length began."""
    first = max(2 * ends[0] - ends[1], 0) if len(ends) > 1 else 0
    return np.append(first, ends[:-1])


def _leave_empty(axes: Axes, why: str) -> None:
    axes.set_yticks([])
    axes.text(0.5, 0.5, why, color="#666666", ha="center", va="center", transform=axes.transAxes)


def _table(histories: Histories) -> Table:
    return Table(
        ("quantity", "variant", "group", "rollouts", "mean", "low", "high"),
        [
            [quantity, series.name, name, int(rollouts), *values]
            for series, found in histories.bands.items()
            for quantity, bands in found.items()
            for name, band in bands.items()
            for rollouts, *values in np.column_stack(band[1:]).tolist()
        ],
    )
