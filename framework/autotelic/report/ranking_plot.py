"""The figure of a study's ranking: every seed, under each mean and its interval."""

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

from autotelic.report import canvas
from autotelic.report.canvas import Drawing
from autotelic.report.series import Series
from autotelic.report.tables import Table, failures
from autotelic.studies.ranking import MEASURES, Standing
from autotelic.studies.record import Study

_LETTERS = 34
_GAP = 0.45


def ranking_plot(study: Study, series: list[Series], most: int) -> Drawing | None:
    """Draw a panel for each measure, with a row for each of the `most` best variants."""
    colours = {each.name: each.pen["color"] for each in series}
    shown = study.ranking[:most]
    if not shown:
        return None
    names = [_name(standing) for standing in shown]
    left = 0.3 + 0.085 * max(len(line) for name in names for line in name.split("\n"))
    measures = list(shown[0].estimates)
    width = (canvas.WIDTH - left - 0.25 - _GAP * (len(measures) - 1)) / len(measures)
    figure, panels = canvas.panels(
        1, len(measures), aspect=(0.36 * len(shown) + 0.2) / width, left=left, gap=(_GAP, 0)
    )
    for measure, axes in zip(measures, panels, strict=True):
        for row, (name, _, estimates, *_) in enumerate(shown):
            values, colour = study.scores[name][measure], colours.get(name, "grey")
            spread = np.linspace(-0.25, 0.25, len(values) + 2)[1:-1]
            axes.plot(values, row + spread, "o", color=colour, alpha=0.65, markeredgewidth=0)
            mean, low, high = estimates[measure]
            axes.plot([low, high], [row, row], color="black", solid_capstyle="butt")
            axes.plot(mean, row, "|", color="black", markersize=9, markeredgewidth=1.5)
        axes.set(title=MEASURES[measure], ylim=(len(shown) - 0.4, -0.6))
        axes.set_yticks(range(len(shown)), names if axes is panels[0] else [""] * len(shown))
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.grid(axis="x")
        if measure == "coverage":
            axes.set_xlabel("test goals")
            axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        else:
            axes.set_xlabel(canvas.label(study.scale.unit, int(width * 13)))
    caption = "Each dot is one seed. The black cross marks their mean and Student’s 95% interval."
    return Drawing("ranking", "Every seed", caption, figure, Table.of(study, "ranking"))


def _name(standing: Standing) -> str:
    if failed := failures(standing):
        return f"{canvas.label(standing.variant, _LETTERS, 1)}\n{failed} failed"
    return canvas.label(standing.variant, _LETTERS, 2)
