"""Puts report.html together, and writes its figures and tables beside it."""

import json
import statistics
from pathlib import Path
from typing import Any

import jinja2
import tomli_w

from autotelic.report import canvas, curves, groups, maps, tables
from autotelic.report.canvas import Drawing
from autotelic.report.ranking_plot import ranking_plot
from autotelic.report.reachable import estimate_reachable
from autotelic.report.regions import region_maps
from autotelic.report.series import Series
from autotelic.report.tables import Table, counted, number, write_text
from autotelic.runs.evaluation import standing_still
from autotelic.runs.provenance import describe_change
from autotelic.runs.record import Run
from autotelic.studies import ranking
from autotelic.studies.record import Study

MOST_DRAWN = 12
"""Variants in a figure. The tables hold them all."""

_NAMES = (
    *("ranking", "comparisons", "curves", "outcomes", "goals", "gathering", "regions"),
    *("competence", "groups", "shares", "group-errors"),
)
_MOST_MAPS = 24
"""Of a study's groups and variants together."""


def write_page(record: Run | Study) -> Path:
    """Write report.html, results.csv and figures/, and return the first."""
    folder = record.folder
    tables.write_results(record)
    files = {}
    with canvas.styled():
        if isinstance(record, Study):
            series = _variants(record)
            facts, drawings = _study_facts(record), [ranking_plot(record, series, MOST_DRAWN)]
            drawings += _drawings(series, record.scale)
            if record.comparisons:
                files["comparisons.csv"] = Table.of(record, "comparisons").to_csv()
        else:
            series = [Series(str(record.config.get("method")), 0, [record])]
            facts, drawings = _run_facts(series[0]), _drawings(series, ranking.scale_of([record]))
        drawn = [(drawing, canvas.to_svg(drawing.figure)) for drawing in drawings if drawing]
    for drawing, svg in drawn:
        files[f"{drawing.name}.svg"] = svg
        if drawing.table:
            files[f"{drawing.name}.csv"] = drawing.table.to_csv()
    for name in (f"{stem}.{suffix}" for stem in _NAMES for suffix in ("svg", "csv")):
        if name in files:
            write_text(folder / "figures" / name, files[name])
        else:  # Left by an earlier report, it would pass for part of this one.
            (folder / "figures" / name).unlink(missing_ok=True)
    write_text(folder / "report.html", render("page.jinja", facts, drawn))
    return folder / "report.html"


def render(template: str, facts: dict[str, Any], drawn: list[tuple[Drawing, str]]) -> str:
    """Return a page, with these drawings and their SVG. All other text is escaped."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template(template).render(facts, drawn=drawn)


def _drawings(series: list[Series], scale: ranking.Scale) -> list[Drawing | None]:
    grouped = [each for each in series if each.space.groups]
    whole = [each for each in series if each not in grouped]
    histories = groups.Histories.of(grouped, scale)
    parts = _by_group(grouped, histories)
    reachable = estimate_reachable(whole + parts)
    # Regions of actions are not a group's, and those of several variants' groups are too many.
    divided = [each for each in series if each in whole or each.first.explores == "actions"]
    return [
        groups.development(histories, scale),
        groups.errors_by_group(histories, scale),
        groups.every_group(histories),
        curves.learning_curves(series, scale),
        maps.outcome_maps(whole + parts, reachable),
        maps.goal_maps(whole + parts, reachable),
        curves.goals_within_reach(whole, reachable),
        region_maps(divided + parts * (len(series) == 1), reachable),
        curves.maturation(series),
    ]


def _by_group(series: list[Series], histories: groups.Histories) -> list[Series]:
    """Return a series for each map of a group: those that matter most, as far as there is room."""
    kept = histories.ranked[: max(_MOST_MAPS // max(len(series), 1), 1)]
    return [
        each.on(name, name if len(series) == 1 else f"{name}: {each.label}")
        for name in histories.featured
        for each in series
        if name in kept and name in each.space.groups
    ]


def _variants(study: Study) -> list[Series]:
    """Return the variants to draw, in the config's order: counted runs, or else what there is."""
    runs = {
        name: [begun[seed] for seed in study.counted_seeds if seed in begun] or [*begun.values()]
        for name, begun in study.runs.items()
    }
    failures = {standing.variant: tables.failures(standing) for standing in study.ranking}
    chosen = [name for name in dict.fromkeys([*failures, *runs]) if runs[name]][:MOST_DRAWN]
    return [
        Series(
            name,
            index,
            # Figures of one run show the first, which should not be one that stopped short.
            sorted(runs[name], key=lambda run: -run.summary.get("rollouts", 0)),
            study.curves.get(name),
            failures.get(name, ""),
        )
        for index, name in enumerate(name for name in runs if name in chosen)
    ]


def _study_facts(study: Study) -> dict[str, Any]:
    configs, crowded = study.configs, len(study.configs) > MOST_DRAWN
    environments = dict.fromkeys(_environment(config) for config in configs.values())
    budgets = sorted({config["budget"] for config in configs.values()})
    pairs = {
        ranking.MEASURES[measure]: tables.comparison_text(tested)
        for measure in ranking.TESTED
        if (
            tested := [
                each
                for each in study.comparisons
                if each.measure == measure
                and not (crowded and each.variant != study.ranking[0].variant)
            ]
        )
    }
    caveats = study.caveats + [
        f'"{name}", seed {seed}: {why}' for name, seed, why in study.failures
    ]
    if crowded:
        caveats.append(
            f"The figures show the first {MOST_DRAWN} variants of the ranking, and the tables of "
            "pairs only the comparisons with the best. figures/comparisons.csv has every pair."
        )
    done = [runs[0] for runs in study.finished.values() if runs]
    still = {_standing_still(run, study.scale) for run in done}
    return {
        "title": f"{counted(len(configs), 'variant')} on {', '.join(environments)}",
        "subtitle": f"{counted(len(study.seeds), 'seed')} each, "
        f"{' or '.join(f'{budget:,}' for budget in budgets)} rollouts a run",
        "verdict": study.verdict,
        "caveats": caveats,
        "facts": {},
        "ranking": study.ranking and tables.ranking_text(study),
        "unit": study.scale.unit,
        "still": still.pop() if len(still) == 1 else None,
        "pairs": pairs,
        "configs": {name: _toml(config) for name, config in configs.items()},
        "seeds": study.seeds,
        "versions": {package: " and ".join(seen) for package, seen in study.versions.items()},
    }


def _run_facts(series: Series) -> dict[str, Any]:
    run, digest = series.first, next(iter(series.digests), None)
    done, budget = digest.rollouts if digest else 0, run.config.get("budget")
    facts = {"Rollouts": f"{done:,}"}
    if digest and digest.failed:
        facts["Failed trials"] = f"{digest.failed:,}"
    if pilot := run.summary.get("pilot_rollouts"):
        facts["Pilot rollouts"] = f"{pilot:,}"
    subtitle, scale = "It has had no test.", ranking.scale_of([run])
    if run.evaluations:
        last = run.evaluations[-1]
        facts["Error"] = number(getattr(last, scale.error))
        facts["Nearest lookup"] = number(getattr(last, scale.nearest))
        facts["Standing still"] = _standing_still(run, scale) or ""
        facts["Coverage"] = f"{last.coverage:.0%}"
        if any(test.failed_tests for test in run.evaluations):
            facts["Failed tests"] = f"{last.failed_tests:,} of {len(run.test_goals):,}"
            if earlier := sum(test.failed_tests for test in run.evaluations[:-1]):
                facts["Failed tests"] += f", and {earlier:,} earlier"
        subtitle = f"Errors are means over {len(run.test_goals):,} test goals, in {scale.unit}."
        if last.groups:
            subtitle += (
                f" Each of the {counted(len(last.groups), 'tested group')} counts equally."
                * (len(last.groups) > 1)
            )
        if scale.error != "error":
            subtitle += f" In the robot’s own units, the error is {number(last.error)}."
    if run.summary.get("recent_gap") is not None:
        facts["Recent gap"] = number(run.summary["recent_gap"])
        facts["Spread"] = number(run.summary["spread"])
        subtitle += (
            " The recent gap is how far the latest outcomes lay from any earlier one, and the "
            "spread how far all lie from their mean. To turn tests on, set evaluation.count."
        )
    caveats = [f"{describe_change(change)}." for change in run.code_changes]
    if isinstance(budget, int) and done < budget:
        caveats.append(f"The run has spent {done:,} of its {budget:,} rollouts.")
    return {
        "title": f"{series.name} on {_environment(run.config)}",
        "subtitle": subtitle,
        "verdict": None,
        "caveats": caveats,
        "facts": facts,
        "groups": tables.groups_text(run, scale),
        "ranking": None,
        "pairs": {},
        "configs": {"": _toml(run.config)},
        "seeds": None,
        "versions": run.versions,
    }


def _standing_still(run: Run, scale: ranking.Scale) -> str | None:
    errors = standing_still(run.goal_space, run.test_goals, run.origin).values()
    scaled = scale.error != "error"
    return number(statistics.fmean(each[scaled] for each in errors)) if errors else None


def _environment(config: dict[str, Any]) -> str:
    return str(config.get("environment", {}).get("use", "your own robot"))


def _toml(config: dict[str, Any]) -> str:
    try:
        return tomli_w.dumps(config)
    except TypeError:  # An option from Python holds None, which TOML cannot write.
        return json.dumps(config, indent=2, ensure_ascii=False)
