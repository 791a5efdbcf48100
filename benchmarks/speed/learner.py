"""What choosing actions and learning cost, without the simulator."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import autotelic
from autotelic.host.registry import installed
from pages import markdown

SHORT, LONG = 10_000, 100_000
ROUNDS = 3
_METHOD_FOR = {
    "frontier": "frontier",
    "model-guided": "frontier",
    "model": "frontier",
    "network": "frontier",
    "measured": "frontier",
    "local": "actuator-riac",
    "sphere": "mcsagg-out",
}


def costs(
    environment: Any, ask: Callable[[], Any], tell: Callable[..., Any], rollouts: int
) -> np.ndarray:
    """Return the CPU microseconds for each rollout. `ask` gives actions, or trials."""
    spent: list[float] = []
    while len(spent) < rollouts:
        start = time.process_time()
        asked = ask()
        choosing = time.process_time() - start
        outcomes = environment.rollout(getattr(asked, "actions", asked))
        start = time.process_time()
        tell(asked, outcomes)
        spent += [1e6 * (choosing + time.process_time() - start) / len(outcomes)] * len(outcomes)
    return np.array(spent)


def explorer_for(environment: Any, rollouts: int, **parts: Any) -> autotelic.Explorer:
    actions = environment.action_space
    if parts.get("method") == "mcsagg-in-out":
        parts["limits"] = {"centres": actions.low + actions.width / 2}
    return autotelic.Explorer(
        actions, environment.goal_space, origin=environment.origin, horizon=rollouts, **parts
    )


def ours(name: str, batch: int, rollouts: int, **parts: Any) -> np.ndarray:
    environment = autotelic.make("environment", name)
    explorer = explorer_for(environment, rollouts, **parts)
    return costs(environment, lambda: explorer.ask(batch), explorer.tell, rollouts)


def pyribs(batch: int) -> np.ndarray:
    from ribs import archives, emitters, schedulers

    archive = archives.GridArchive(solution_dim=7, dims=[100, 100], ranges=[(-1, 1)] * 2, seed=0)
    emitter = emitters.GaussianEmitter(archive, sigma=0.2, x0=np.zeros(7), batch_size=batch, seed=0)
    scheduler = schedulers.Scheduler(archive, [emitter])
    arm = autotelic.make("environment", "arm")
    return costs(arm, scheduler.ask, lambda _, seen: scheduler.tell(np.zeros(batch), seen), SHORT)


def beside_peers(explauto: Path | None) -> str:
    """Rounds take turns, so that a busy moment falls on all alike."""
    learners: dict[str, Callable[[int], float]] = {
        "`sagg-riac`": lambda batch: ours("arm", batch, SHORT, method="sagg-riac").mean(),
        "`sagg-riac`, nearest lookup": lambda batch: ours(
            "arm", batch, SHORT, method="sagg-riac", inverse="nearest"
        ).mean(),
        "`frontier`": lambda batch: ours("arm", batch, SHORT).mean(),
        "pyribs, MAP-Elites": lambda batch: pyribs(batch).mean(),
    }
    command = [str(explauto), str(Path(__file__).with_name("explauto_peer.py")), str(SHORT)]
    found: dict[str, list[list[float]]] = {name: [] for name in learners}
    peer = []
    for _ in range(ROUNDS):
        for name, measure in learners.items():
            found[name].append([measure(1), measure(64)])
        if explauto:
            peer.append(
                float(subprocess.run(command, capture_output=True, check=True).stdout.split()[-1])
            )
    rows = []
    for name, rounds in found.items():
        medians = np.median(rounds, axis=0)
        shares = [f"{value / np.median(peer):.3f}" if peer else "" for value in medians]
        rows.append([name, *(f"{value:,.1f}" for value in medians), *shares])
    rows += (
        [["Explauto, tree, nearest lookup", f"{np.median(peer):,.1f}", "", "1", ""]] if peer else []
    )
    return markdown(["Learner", "Batch 1", "Batch 64", "× Explauto at 1", "× Explauto at 64"], rows)


def _growth(label: str, name: str, **parts: Any) -> list[str]:
    print("Timing", label, file=sys.stderr)
    environment = autotelic.make("environment", name)
    young, old = (explorer_for(environment, LONG, **parts) for _ in range(2))

    def advance(explorer: autotelic.Explorer, rollouts: int) -> float:
        return costs(environment, lambda: explorer.ask(64), explorer.tell, rollouts).mean()

    advance(young, SHORT // 2)
    advance(old, LONG - SHORT)
    # The two take turns, so that a busy moment falls on both alike.
    turns = [(advance(young, 256), advance(old, 512)) for _ in range(SHORT // 512)]
    early, late = np.mean(turns, axis=0)
    return [label, f"{early:,.1f}", f"{late:,.1f}", f"{late / early:.2f}"]


def growth_of_methods() -> str:
    names = [
        entry.name for entry in installed().of_kind("method") if entry.distribution == "autotelic"
    ]
    rows = [_growth(f"`{name}`", "quadruped-fast", method=name) for name in names]
    return markdown(["Method", "At 10,000", "At 100,000", "Growth"], rows)


def growth_of_components() -> str:
    """Each is swapped into SAGG-RIAC. Those that need their own method share that method's row."""
    own = autotelic.make("method", "sagg-riac").parts
    rows, shared = [_growth("`sagg-riac`'s own parts", "arm", method="sagg-riac")], {}
    for entry in installed().entries:
        if entry.distribution != "autotelic" or entry.kind in ("environment", "method"):
            continue
        label = f"{entry.kind} `{entry.name}`"
        if entry.name in _METHOD_FOR:
            shared.setdefault(_METHOD_FOR[entry.name], []).append(label)
        elif own.get(entry.kind) != entry.name:
            rows.append(_growth(label, "arm", method="sagg-riac", **{entry.kind: entry.name}))
    rows += [_growth(", ".join(labels), "arm", method=method) for method, labels in shared.items()]
    return markdown(["Component", "At 10,000", "At 100,000", "Growth"], rows)
