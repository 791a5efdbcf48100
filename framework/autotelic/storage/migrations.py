"""Brings what earlier releases stored up to the present format, in memory, as it is read.

Each file is judged by itself, since a run that is extended rewrites its files one by one. To change
a format, raise `FORMAT`, and add a step to each list here.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

FORMAT = 2

Tree = dict[str, Any]


def _manifest_2(manifest: Tree) -> None:
    """Limits and the metric became parts. Under `frontier`, competence is now a mere record."""
    config = manifest["config"]
    evaluation = config.get("evaluation", {})
    if evaluation.get("search") == 2_000:  # The old default, which would now ask for tests.
        del evaluation["search"]
    config["metric"] = {"use": "measured"}
    manifest["providers"]["metric"] = "autotelic"
    if "limits" in config:
        config["limits"] = {"use": "sphere", **config["limits"]}
        manifest["providers"]["limits"] = "autotelic"
    unread = config["method"] == "frontier" and not config.keys() & {"partitioner", "limits"}
    parts = [config.get(kind, {}).get("use") for kind in ("selector", "variation")]
    if unread and parts == ["frontier", "model-guided"]:
        config["competence"] = {"use": "relative", "tolerance": 0.05, "hindsight": False}
        manifest["providers"]["competence"] = "autotelic"


def _state_2(state: Tree) -> None:
    """Pending trials became rows, though their actions were never kept. There can be groups."""
    state["withdrawn"] = np.empty(0, np.int64)
    if old := state.get("explorer"):
        state["untold"] = {"id": old["pending"]}
        inverse = old["parts"].get("inverse", {})
        if isinstance(own := inverse.get("own"), dict) and own.keys() == {"pairs", "seen"}:
            inverse["own"] = {"tests": None, "seen": own["seen"]}  # `model` tests for more now.
        waiting = old["unfinished"]
        columns = {name: waiting[name] for name in ("best", "start", "latest", "tries")}
        whole = {
            **{key: old[key] for key in ("clock", "regions", "parts")},
            "finished": np.column_stack([old["competences"], np.zeros(len(old["competences"]))]),
            "attempts": {
                "out": old["pending"][:0],
                "columns": {"goal": waiting["point"], **columns},
            },
        }
        state["explorer"] = {"mark": "", "rng": old["rng"], "groups": [whole]}


def _chunk_2(chunk: Tree) -> None:
    """A trial says which group chose it."""
    chunk["group"] = np.where(np.isnan(chunk["goal"][:, 0]), -1, 0).astype(np.int16)


_STEPS: Mapping[str, list[Callable[[Tree], None]]] = {
    "manifest": [_manifest_2],
    "state": [_state_2],
    "chunk": [_chunk_2],
}


def migrated(file: str, contents: Tree) -> Tree:
    """Return a "manifest", a "state" or a "chunk" of rollouts as the present format has it.

    It changes the contents in place.
    """
    for step in _STEPS[file][contents.pop("format", 1) - 1 :]:
        step(contents)
    return contents
