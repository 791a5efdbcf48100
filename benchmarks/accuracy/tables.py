"""Turns the stored curves into the tables and figure of the docs."""

import json
from pathlib import Path

import numpy as np
from matplotlib import rc_context, ticker
from matplotlib.figure import Figure

from accuracy.measuring import ABLATED, ABLATION_SEEDS, ABLATIONS, LOOKUP, PAPERS, PYRIBS
from accuracy.tasks import TASKS
from pages import DOCS, fill, markdown


class Results:
    """Curves by task and method. Errors come out in thousandths of the unit box."""

    def __init__(self, out: Path) -> None:
        self._out = out

    def values(self, task: str, method: str, key: str = "error") -> np.ndarray:
        """Return (seeds, tests), with no rows for a method that was not run."""
        files = sorted((self._out / task / method).glob("*.json"), key=lambda file: int(file.stem))
        rows = [[point[key] for point in json.loads(file.read_text())] for file in files]
        return np.array(rows or np.empty((0, 1))) * (1e3 if key in ("error", "nearest") else 1)

    def final(self, task: str, method: str, key: str = "error") -> float:
        values = self.values(task, method, key)
        return values[:, -1].mean() if len(values) else np.inf

    def cell(self, task: str, method: str, key: str = "error", seeds: int | None = None) -> str:
        last = self.values(task, method, key)[:seeds, -1]
        if len(last) < 2:
            return number(last[0]) if len(last) else ""
        return f"{number(last.mean())} ± {number(last.std(ddof=1) / np.sqrt(len(last)), 1)}"

    def best(self, task: str, methods: tuple[str, ...]) -> tuple[str, str]:
        """Return the best of these methods, and whether with its own inverse or with lookup."""
        choices = [(method, key) for method in methods for key in ("error", "nearest")]
        return min(choices, key=lambda choice: self.final(task, *choice))


def number(value: float, digits: int = 3) -> str:
    return np.format_float_positional(value, digits, unique=False, fractional=False, trim="-")


def headline(results: Results, tasks: list[str]) -> str:
    def row(task: str) -> list[str]:
        rivals = [results.best(task, (*PAPERS, *LOOKUP)), results.best(task, PYRIBS)]
        ratio = results.final(task, "frontier") / min(results.final(task, *each) for each in rivals)
        cells = [results.cell(task, *each) for each in [("frontier",), *rivals]]
        return [task, *cells, number(ratio, 2)]

    header = [
        "Task",
        "`frontier`",
        "Best of the papers' methods",
        "Best pyribs rival",
        "Ratio to the best rival",
    ]
    return markdown(header, map(row, tasks))


def every_method(results: Results, tasks: list[str]) -> str:
    def cell(task: str, method: str) -> str:
        method = method.replace("pyribs", results.best(task, PYRIBS)[0])
        errors = (number(results.final(task, method, key)) for key in ("error", "nearest"))
        return " / ".join(dict.fromkeys(errors))

    methods = ("frontier", *PAPERS, *LOOKUP, *PYRIBS, "pyribs+model")
    rows = ([f"`{method}`", *(cell(task, method) for task in tasks)] for method in methods)
    return markdown(["Method", *tasks], rows)


def catching_up(results: Results, tasks: list[str]) -> str:
    def row(task: str) -> list[str]:
        rival = results.best(task, PYRIBS)[0]
        ours = {
            key: results.values(task, "frontier", key).mean(axis=0)
            for key in ("error", "rollouts", "cpu")
        }
        first = int(np.argmax(ours["error"] <= results.final(task, rival)))
        seeds = min(len(results.values(task, method)) for method in ("frontier", rival))
        cpu = ours["cpu"][first], results.final(task, rival, "cpu")
        errors = number(ours["error"][first]), number(results.final(task, rival))
        return [
            task,
            str(seeds),
            f"{ours['rollouts'][first]:,.0f}",
            *errors,
            *(f"{s:.1f}" for s in cpu),
        ]

    header = [
        "Task",
        "Seeds",
        "Rollouts",
        "Error then",
        "pyribs' final error",
        "CPU seconds",
        "pyribs' CPU seconds",
    ]
    return markdown(header, map(row, tasks))


def ablations(results: Results) -> str:
    methods = {
        "The default": "frontier",
        **{name.capitalize(): f"frontier, {name}" for name in ABLATIONS},
    }
    rows = (
        [name, *(results.cell(t, m, seeds=ABLATION_SEEDS) for t in ABLATED)]
        for name, m in methods.items()
    )
    return markdown(["Change", *ABLATED], rows)


def draw(results: Results, tasks: list[str], path: Path) -> None:
    figure = Figure(figsize=(3.4 * len(tasks), 3), layout="constrained")
    for axes, task in zip(figure.subplots(1, len(tasks), squeeze=False)[0], tasks, strict=True):
        lines = {
            "frontier": ("frontier", "#0072b2"),
            "SAGG-RIAC, nearest lookup": ("sagg-riac+nearest", "#009e73"),
            "Best pyribs rival, tuned": (results.best(task, PYRIBS)[0], "#d55e00"),
        }
        for label, (method, colour) in lines.items():
            errors, x = results.values(task, method), results.values(task, method, "rollouts")[0]
            axes.plot(x, errors.mean(axis=0), color=colour, label=label)
            axes.fill_between(
                x, errors.min(axis=0), errors.max(axis=0), color=colour, alpha=0.15, lw=0
            )
        axes.set(title=task, xlabel="Rollouts", yscale="log")
        axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set(major_formatter="{x:g}", minor_formatter=ticker.NullFormatter())
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("Error (‰ of the goal space)")
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=3,
        frameon=False,
    )
    with rc_context({"svg.hashsalt": "accuracy"}):
        figure.savefig(path, metadata={"Date": None})


def show(out: Path, *, write_docs: bool) -> None:
    """Print the tables for the tasks that have been measured, and perhaps put them in the docs."""
    results = Results(out)
    done = [task for task in TASKS if len(results.values(task, "frontier"))]
    tables = {
        "headline": headline(results, done),
        "catching-up": catching_up(results, [task for task in done if "quadruped" in task]),
        "every-method": every_method(results, [task for task in done if not TASKS[task].slow]),
        "ablations": ablations(results),
    }
    print(*tables.values(), sep="\n\n")
    if write_docs:
        fill(DOCS / "frontier.md", tables)
        draw(results, ["quadruped-fast", "arm-50", "noisy-arm"], DOCS / "figures" / "accuracy.svg")
