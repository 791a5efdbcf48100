"""Puts a scorecard's report.html together, beside the report of each of its environments."""

import math
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from matplotlib.ticker import LogLocator, NullFormatter

from autotelic.report import canvas, tables
from autotelic.report.canvas import Drawing
from autotelic.report.page import MOST_DRAWN, render, write_page
from autotelic.report.scorecard_tables import columns, variant_names
from autotelic.report.tables import Table, counted, write_text
from autotelic.studies.record import Study
from autotelic.studies.scorecard import Scorecard

_FULL_SHADE = 4
"""A cell has its deepest colour at this many times below or above the typical error."""
_LETTERS = 34
_MARK: dict[str, Any] = {"linestyle": "", "markersize": 6, "alpha": 0.85}


def write_scorecard(card: Scorecard) -> Path:
    """Write each environment's report, then the card's page and files, and return the page."""
    for study in card.studies.values():
        write_page(Study(study.folder))  # A copy, so that its rollouts do not stay in memory.
    tables.write_results(card)
    with canvas.styled():
        drawings = [_relative_errors(card)] if card.ranking else []
        drawn = [(drawing, canvas.to_svg(drawing.figure)) for drawing in drawings]
    figures = card.folder / "figures"
    for name in ("card", "ranking", "comparisons"):
        write_text(figures / f"{name}.csv", Table.of(card, name).to_csv())
    if drawn:
        write_text(figures / "ranking.svg", drawn[0][1])
    else:  # Left by an earlier report, it would pass for part of this one.
        (figures / "ranking.svg").unlink(missing_ok=True)
    write_text(card.folder / "report.html", render("scorecard.jinja", _facts(card), drawn))
    return card.folder / "report.html"


def _facts(card: Scorecard) -> dict[str, Any]:
    variants = next(iter(card.studies.values())).configs
    crowded = len(variants) > MOST_DRAWN
    pairs = [
        each for each in card.comparisons if not crowded or each.variant == card.ranking[0].variant
    ]
    caveats = card.caveats + [
        f'"{variant}" in "{name}", seed {seed}: {why}' for name, variant, seed, why in card.failures
    ]
    if crowded:
        caveats.append(
            f"The figure shows the first {MOST_DRAWN} variants, and the table of pairs only the "
            "comparisons with the best. figures/comparisons.csv has every pair."
        )
    key, names = variant_names(card) if card.ranking else ("", [])
    return {
        "title": f"{counted(len(variants), 'variant')} on "
        f"{counted(len(card.studies), 'environment')}",
        "subtitle": f"{counted(len(card.seeds), 'seed')} of each variant in each environment",
        "verdict": card.verdict,
        "caveats": caveats,
        "facts": {},
        "ranking": None,
        "pairs": {"Overall error": tables.comparison_text(pairs)} if pairs else {},
        "key": key,
        "names": names,
        "columns": columns(card),
        "shade": _shade,
        "environments": {name: _summary(card, study) for name, study in card.studies.items()},
    }


def _summary(card: Scorecard, study: Study) -> dict[str, str]:
    budgets = sorted({config["budget"] for config in study.configs.values()})
    return {
        "link": quote(f"{study.folder.relative_to(card.folder).as_posix()}/report.html"),
        "budget": " or ".join(f"{budget:,}" for budget in budgets),
        "unit": study.scale.unit,
        "verdict": study.verdict,
    }


def _shade(relative_error: float) -> str:
    """Return a CSS colour: blue below the typical error and orange above, pale enough for text."""
    depth = min(abs(math.log(relative_error, _FULL_SHADE)), 1)
    return f"rgb({'0 114 178' if relative_error < 1 else '230 120 0'} / {0.45 * depth:.2f})"


def _relative_errors(card: Scorecard) -> Drawing:
    """Draw a row for each variant, with a mark for each environment around its overall error."""
    shown = card.ranking[:MOST_DRAWN]
    names = [canvas.label(name, _LETTERS, 2) for name in variant_names(card)[1][:MOST_DRAWN]]
    left = 0.3 + 0.085 * max(len(line) for name in names for line in name.split("\n"))
    pens = {name: canvas.pen(i) | _MARK for i, name in enumerate(card.cells)}
    figure, (axes,) = canvas.panels(
        1,
        1,
        aspect=(0.42 * len(shown) + 0.2) / (canvas.WIDTH - left - 0.25),
        left=left,
        top=canvas.legend_room(pens),
    )
    rows = np.arange(len(shown))
    offsets = np.linspace(-0.3, 0.3, len(pens) + 2)[1:-1]
    for (name, cells), offset in zip(card.cells.items(), offsets, strict=True):
        errors = [cells[standing.variant].relative_error for standing in shown]
        axes.plot(errors, rows + offset, **pens[name])
    mean, low, high = np.transpose([standing.estimates["error"] for standing in shown])
    axes.plot(mean, rows, "|", color="black", markersize=13, markeredgewidth=2)
    axes.set_xscale("log")
    # The marks set the range, since an interval may reach 0. It always shows a half and a double.
    least, most = min(axes.get_xlim()[0], 0.45), max(axes.get_xlim()[1], 2.2)
    axes.hlines(rows, np.maximum(low, least), high, color="black")
    axes.axvline(1, color="#999999", linewidth=1, zorder=0)
    axes.set(xlim=(least, most), ylim=(len(shown) - 0.4, -0.6))
    axes.set_xlabel("final error, as a multiple of the environment’s typical error")
    axes.set_yticks(rows, names)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if most / least < 1e4 else (1,)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(axis="y")
    canvas.add_legend(figure, pens)
    caption = "Each mark is one environment. The black cross is the overall error and its interval."
    return Drawing("ranking", "Every environment", caption, figure, Table.of(card, "ranking"))
