"""Figures against rollouts: errors, goals within reach, competence and the clock."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

from autotelic.arrays import Floats
from autotelic.report import canvas
from autotelic.report.canvas import Drawing
from autotelic.report.reachable import NEAR, Reachable
from autotelic.report.series import Digest, Series, by_period
from autotelic.report.tables import Table
from autotelic.studies.ranking import Scale
from autotelic.studies.statistics import estimate

Trace = tuple[Any, Any]
"""One run's rollouts, and its values there."""

_MOST_POINTS = 200
_MOST_GOALS = 4_000
_LOG_RATIO = 10
_HEADER = ("quantity", "variant", "rollouts", "mean", "low", "high")


class Band(NamedTuple):
    """A variant's mean over its runs, with the interval."""

    series: Series
    rollouts: Floats
    mean: Floats
    low: Floats
    high: Floats


def learning_curves(series: list[Series], scale: Scale) -> Drawing | None:
    """Draw the errors and the coverage at each test: Baranes & Oudeyer's Fig. 5."""

    def bands(field: str, most: float = np.inf) -> list[Band]:
        traces = {
            each: [
                ([test.rollouts for test in curve], [getattr(test, field) for test in curve])
                for curve in each.curves
            ]
            for each in series
        }
        return averaged(traces, 0, most)

    drawn = {field: bands(field) for field in (scale.error, scale.nearest)}
    if not drawn[scale.error]:
        return None
    figure, (error, nearest, coverage) = _figure(3, drawn[scale.error], aspect=1.05)
    means = np.concatenate([band.mean for each in drawn.values() for band in each])
    drawn["coverage"] = bands("coverage", 1)
    titles = ("Error of the inverse model", "Error under nearest lookup", "Coverage")
    for axes, title, each in zip((error, nearest, coverage), titles, drawn.values(), strict=True):
        plot(axes, title, each)
    for axes in (error, nearest):
        axes.set_ylabel(canvas.label(f"mean error ({scale.unit})", 40))
        scale_errors(axes, means)
    _as_shares(coverage, "test goals with an outcome near")
    caption = (
        "Left: the mean distance from each test goal to where the learned action leads. Middle: "
        "the same for the past action whose outcome was nearest to the goal, which judges the "
        "collected data without the inverse model. Right: the share of test goals that have a "
        "known outcome close by."
    )
    caption += " Each is a mean over the tested groups." * any(each.space.groups for each in series)
    return Drawing("curves", "Learning curves", caption + bands_note(series), figure, _table(drawn))


def goals_within_reach(series: list[Series], reachable: dict[Series, Reachable]) -> Drawing | None:
    """Draw how fast goals gather where the robot can go."""

    def trace(digest: Digest, space: Reachable) -> Trace:
        goals, rows = digest.goals
        chosen = np.random.default_rng(0).permutation(len(rows))[:_MOST_GOALS]
        return by_period(
            space.holds(goals[chosen]).astype(float), rows[chosen], digest.rollouts, 20
        )

    traces = {each: [trace(d, reachable[each]) for d in each.digests] for each in series}
    if not (bands := averaged(traces, 0, 1)):
        return None
    figure, (axes,) = _figure(1, bands, aspect=0.28)
    plot(axes, "", bands)
    _as_shares(axes, "rollouts aimed within reach")
    caption = (
        "The share of rollouts whose goal was within reach. A goal counts as within reach if a "
        "test goal, or an outcome of any run in this report, lies near it: within "
        f"{NEAR:.1%} of the reachable space's diagonal."
    )
    if len(set(reachable.values())) == 1:
        uniform = series[0].first.goal_space.sample(np.random.default_rng(0), _MOST_GOALS)
        chance = reachable[series[0]].holds(uniform).mean()
        axes.axhline(chance, color="#666666", linestyle=":", linewidth=1)
        caption += f" Of goals drawn uniformly, {chance:.1%} would be (dotted line)."
    table = _table({"within_reach": bands})
    return Drawing("gathering", "Goals within reach", caption + bands_note(series), figure, table)


def maturation(series: list[Series]) -> Drawing | None:
    """Draw competence, and beside it the clock of the variants that have limits."""
    # Under a method that explores actions, competence is a prediction's error, on another scale.
    alike = [each for each in series if each.first.explores == "goals"] or series
    limited = [each for each in series if any(d.mature_at != 1 for d in each.digests)]
    competence = averaged(
        {each: [d.competence for d in each.digests] for each in alike}, -np.inf, 0
    )
    clock = averaged({each: [d.clock for d in each.digests] for each in limited}, 0, 1)
    if not (competence or clock):
        return None
    figure, axes = _figure(1 + bool(clock), competence + clock, aspect=0.62 if clock else 0.28)
    plot(axes[0], "Competence" * bool(clock), competence)
    axes[0].set_ylabel("mean competence (0 is best)")
    of_what = "reached its goal" if alike[0].first.explores == "goals" else "was predicted"
    caption = f"Competence is how well each rollout {of_what}."
    if clock:
        plot(axes[1], "Maturational clock", clock)
        axes[1].set(ylim=(-0.03, 1.03), ylabel="clock (1 is no limits)")
        caption += " As the clock goes from 0 to 1, it lifts the limits on goals or actions. "
        caption += " ".join(map(_lifted, limited))
    title = "Competence and the maturational clock" if clock else "Competence"
    table = _table({"competence": competence, "clock": clock})
    return Drawing("competence", title, caption + bands_note(series), figure, table)


def _lifted(series: Series) -> str:
    moments = [digest.mature_at for digest in series.digests if digest.mature_at]
    if late := len(series.digests) - len(moments):
        return (
            f"In {series.name}, limits remained at the end of {late} of {len(series.digests)} runs."
        )
    return f"In {series.name}, all limits were lifted by rollout {max(moments):,}."


def averaged(traces: dict[Series, list[Trace]], least: float, most: float) -> list[Band]:
    """Average each variant's runs, at the first one's points as far as all of them go."""
    bands = []
    for series, runs in traces.items():
        if runs := [(x, y) for x, y in runs if len(x)]:
            shortest = np.asarray(min((x for x, _ in runs), key=lambda x: x[-1]), dtype=float)
            grid = shortest[np.unique(np.linspace(0, len(shortest) - 1, _MOST_POINTS).astype(int))]
            values = np.array([np.interp(grid, x, y) for x, y in runs])
            estimates = np.clip([estimate(column) for column in values.T], least, most)
            bands.append(Band(series, grid, *estimates.T))
    return bands


def _figure(columns: int, bands: list[Band], aspect: float) -> tuple[Figure, list[Axes]]:
    pens = {band.series.label: band.series.pen for band in bands}
    figure, axes = canvas.panels(1, columns, aspect=aspect, top=canvas.legend_room(pens))
    canvas.add_legend(figure, pens)
    return figure, axes


def plot(axes: Axes, title: str, bands: Sequence[Band]) -> None:
    """Draw each variant's line and band."""
    for series, rollouts, mean, low, high in bands:
        every = max(len(rollouts) // 10, 1)
        axes.plot(rollouts, mean, **series.pen, markevery=(every - 1, every), linewidth=1.5)
        if not np.isnan(low).all():
            axes.fill_between(rollouts, low, high, color=series.pen["color"], alpha=0.15, lw=0)
    axes.set_title(title)
    axes.set_xlim(left=0)
    axes.grid(axis="y")
    canvas.count_rollouts(axes.xaxis)


def scale_errors(axes: Axes, means: Floats) -> None:
    """Fit the vertical axis to these errors: logarithmic if they span a factor of ten."""
    least, most = means.min(), means.max()
    if least > 0 and most > _LOG_RATIO * least:
        axes.set(yscale="log", ylim=(least / 1.4, most * 1.4))
        steps = (1.0, 2.0, 5.0) if most < 300 * least else (1.0,)
        axes.yaxis.set_major_locator(LogLocator(subs=steps))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.yaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_ylim(0, 1.15 * most or 1)


def _as_shares(axes: Axes, title: str) -> None:
    top = min(max(axes.get_ylim()[1], 0.1), 1.02)
    axes.set(ylim=(-0.02 * top, top), ylabel=title)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def bands_note(series: list[Series]) -> str:
    """Return the sentence that explains bands, if there are any."""
    several = any(len(each.runs) > 1 for each in series)
    return " Lines are means over seeds, and bands Student’s 95% intervals." * several


def _table(drawn: dict[str, list[Band]]) -> Table:
    return Table(
        _HEADER,
        [
            [quantity, series.name, int(rollouts), *values]
            for quantity, bands in drawn.items()
            for series, *columns in bands
            for rollouts, *values in np.column_stack(columns).tolist()
        ],
    )
