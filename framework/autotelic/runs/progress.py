"""What a run says about itself while it goes."""

import contextlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

from autotelic.arrays import Floats
from autotelic.runs.evaluation import Evaluation
from autotelic.runs.exploration import Exploration
from autotelic.storage.saving import Explorer
from autotelic.trials.batches import Trials


class Progress(NamedTuple):
    """What a run's callback gets after each batch."""

    rollouts: int
    budget: int
    evaluation: Evaluation | None
    """The latest test, if there has been one."""
    trials: Trials
    outcomes: Floats
    explorer: Explorer
    exploration: Exploration | None = None
    """In a run without tests, its latest `recent_gap` and `spread`."""


Callback = Callable[[Progress], object]


@contextlib.contextmanager
def progress_bar(title: str, done: int, budget: int) -> Iterator[Callback]:
    """Give a callback that draws a bar on standard error, with a line above it for each figure."""
    from rich import console, progress

    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.fields[rate]}"),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left{task.fields[error]}"),
    )
    screen = console.Console(stderr=True, highlight=False)
    shown: Evaluation | Exploration | None = None
    with progress.Progress(*columns, console=screen, refresh_per_second=4) as bar:
        task = bar.add_task(title, total=budget, completed=done, rate="", error="")
        due = 0.0

        def draw(now: Progress) -> None:
            nonlocal shown, due
            if (latest := now.evaluation or now.exploration) and latest is not shown:
                shown = latest
                screen.print(f"{shown.rollouts:>11,} rollouts   {shown}")
                bar.update(task, error=f"  {shown}")
            elapsed = bar.tasks[0].elapsed or 0.0
            if elapsed > due or now.rollouts == budget:
                due = elapsed + 0.1
                rate = (now.rollouts - done) / max(elapsed, 1e-9)
                bar.update(task, completed=now.rollouts, rate=f"{rate:,.{int(rate < 10)}f}/s")

        yield draw
