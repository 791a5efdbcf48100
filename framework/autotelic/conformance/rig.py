"""A real Explorer built round one component, and what passes between the two."""

import collections
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from autotelic.arrays import Floats
from autotelic.conformance.worlds import World
from autotelic.explorer.recipe import as_if_piloted, resolve_recipe
from autotelic.host.building import Hosted
from autotelic.host.parts import Part
from autotelic.interfaces.kinds import Approaches, Attempts, Method
from autotelic.storage.saving import Explorer

_WARMUP = 4
_COMPANIONS: dict[str, Any] = {
    "selector": "autotelic:modes",
    "partitioner": {"use": "autotelic:tree", "size": 8, "candidates": 4},
    "interest": "autotelic:progress",
    "inverse": "autotelic:nearest",
    "forward": "autotelic:local",
    "variation": {"use": "autotelic:distance-noise", "rollouts": 2},
    "competence": "autotelic:relative",
    "metric": "autotelic:measured",
}
"""Quick parts for the other roles. Small regions make much happen in few rollouts."""


def worlds_for(part: Part, worlds: Iterable[World]) -> list[World]:
    """Return the worlds in which a component has a role."""
    if part.kind == "forward":  # Exploring actions is what shows each of its predictions.
        return [attrs.evolve(w, explores="actions") for w in worlds if w.explores == "goals"]
    if part.kind == "limits":
        return [attrs.evolve(w, limited=True) for w in worlds if w.explores == "goals"]
    goals_only = part.kind in ("method", "maturation", "variation", "competence", "metric")
    goals_only |= part.kind == "selector" and part.declared("explores") == "goals"
    return [world for world in worlds if world.explores == "goals" or not goals_only]


class Rig:
    """An Explorer in a world. It watches the component, or for a method all of them.

    Attributes:
        trace: All that the Explorer has chosen and concluded, to compare with another's.
        returned: What the watched methods returned, by their names.
        meddlers: The methods that changed an argument.
    """

    def __init__(self, part: Part, world: World, **others: Any) -> None:
        self.part, self.world = part, world
        self.trace: list[Floats] = []
        self.returned: dict[str, list[Any]] = collections.defaultdict(list)
        self.meddlers: set[str] = set()
        self._adopt(
            Explorer(
                world.action_space,
                world.goal_space,
                context_space=world.context_space,
                horizon=world.rollouts,
                warmup=_WARMUP if world.demonstrations is None else 0,
                **_config(part, world),
                **others,
            )
        )
        if world.demonstrations is not None:
            self.observe(world.action_space.from_unit(world.demonstrations))

    @property
    def hosted(self) -> Hosted:
        """The component, to call directly."""
        return self.explorer.learner.whole.parts[self.part.kind]

    def observe(self, actions: Floats) -> None:
        """Show the Explorer some rollouts."""
        contexts = self.world.contexts(len(actions), self.explorer.rollouts)
        self.explorer.observe(actions, self.world.rollout(actions, contexts), contexts)

    def step(self) -> None:
        """Ask for one batch, and tell of it."""
        world, explorer, view = self.world, self.explorer, self.explorer.view
        contexts = world.contexts(world.batch, explorer.rollouts)
        trials = explorer.ask(world.batch, contexts)
        outcomes = world.rollout(trials.actions, contexts)
        if world.late:
            for i in range(len(trials) - 1, 0, -1):
                explorer.tell(trials[i], outcomes[i])
        else:
            explorer.tell(trials, outcomes)
        self.trace += [trials.actions, trials.goals, view.competences, np.array(view.clock)]
        if "partitioner" in explorer.learner.whole.parts:
            self.trace += [view.regions.low.copy(), view.regions.progress.copy()]

    def reach(self) -> Floats:
        """Return the actions for some goals."""
        goals = self.world.goal_space.sample(np.random.default_rng(0), self.world.batch)
        return self.explorer.reach(goals, self.world.contexts(len(goals), 0))

    def play(self, share: float = 1.0) -> "Rig":
        """Go on until this share of the world's rollouts is done."""
        while self.explorer.rollouts < share * self.world.rollouts:
            self.step()
        if share == 1:
            self.trace.append(self.reach())
        return self

    def reload(self, folder: Path) -> None:
        """Go on with a new Explorer, from what this one saves."""
        self.explorer.save(folder)
        recipe = self.explorer.learner.setup.recipe
        parts: dict[str, Any] = {"method": recipe.source, **recipe.parts}
        self._adopt(Explorer.load(folder, **parts))

    def agrees_with(self, other: "Rig") -> bool:
        """Whether the two have done exactly the same."""
        pairs = zip(self.trace, other.trace, strict=True)
        return all(np.array_equal(ours, theirs, equal_nan=True) for ours, theirs in pairs)

    def _adopt(self, explorer: Explorer) -> None:
        self.explorer = explorer
        for kind, hosted in explorer.learner.whole.parts.items():
            if self.part.kind in (kind, "method"):
                self._watch(hosted)

    def _watch(self, hosted: Hosted) -> None:
        call = hosted.call

        def watched(method: str, *arguments: Any) -> Any:
            # The host hands out some arrays read-only and others not, so each gets a free copy.
            copies = [_copy(argument) for argument in arguments]
            result = call(method, *copies)
            if not all(map(_same, arguments, copies)):
                self.meddlers.add(f"{method}() of the {hosted.part}")
            self.returned[method].append(result)
            return result

        hosted.call = watched  # type: ignore[method-assign]


def _config(part: Part, world: World) -> dict[str, Any]:
    space = world.action_space
    middle = space.low + space.width / 2
    if part.kind == "method":
        limits = resolve_recipe({"method": part}, world.rollouts).parts.get("limits")
        return {"method": part, "limits": limits and as_if_piloted(limits, middle, space)}
    if part.kind == "limits":
        part = as_if_piloted(part, middle, space)
    method = Method(
        summary="The company in which a component is checked.",
        parts={**_COMPANIONS, "maturation": f"autotelic:{'linear' if world.limited else 'none'}"},
        explores="actions" if world.explores == "actions" else "goals",
        limits={"actions": True, "centres": middle} if world.limited else {},
    )
    # Of the bundled parts, the frontier's ask for the noise.
    noticing = {"selector": "autotelic:frontier"} if part.kind == "metric" else {}
    return {"method": method, **noticing, part.kind: part}


def _copy(argument: Any) -> Any:
    if isinstance(argument, Attempts | Approaches):
        return type(argument)(*map(_copy, argument))
    return argument.copy() if isinstance(argument, np.ndarray) else argument


def _same(argument: Any, copy: Any) -> bool:
    if isinstance(argument, Attempts | Approaches):
        return all(map(_same, argument, copy))
    return not isinstance(argument, np.ndarray) or argument.tobytes() == copy.tobytes()
