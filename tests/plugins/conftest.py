import numpy as np
import pytest

import autotelic
from autotelic import Box


@pytest.fixture
def explore():
    """Drive an Explorer against a function. It returns the Explorer and all its trials' goals."""

    def drive(explorer, robot, rollouts, batch=16, contexts=None):
        goals = []
        while explorer.rollouts < rollouts:
            trials = explorer.ask(batch, contexts and contexts(batch))
            explorer.tell(trials, robot(trials.actions))
            goals.append(trials.goals)
        return np.concatenate(goals)

    return drive


@pytest.fixture
def plane():
    """Build an Explorer whose spaces are already unit boxes, so that values carry over."""

    def build(actions=2, **options):
        options = {"method": "sagg-riac", "origin": [0, 0], **options}
        return autotelic.Explorer(Box([0] * actions, [1] * actions), Box([0, 0], [1, 1]), **options)

    return build


@pytest.fixture
def learn(explore):
    """Return the mean error after exploring an environment, on its first test goals."""

    def error(environment, rollouts, exact=None, goals=None, **options):
        contexts = getattr(environment, "contexts", None)
        explorer = autotelic.Explorer(
            environment.action_space,
            environment.goal_space,
            horizon=rollouts,
            origin=getattr(environment, "origin", None),
            context_space=getattr(environment, "context_space", None),
            **options,
        )
        explore(explorer, environment.rollout, rollouts, contexts=contexts)
        goals = environment.test_goals[:200] if goals is None else goals
        if contexts:
            environment.set_contexts(environment.test_contexts[:200])
        actions = explorer.reach(goals, contexts and contexts(len(goals)))
        return explorer.goal_space.distance((exact or environment).rollout(actions), goals).mean()

    return error
