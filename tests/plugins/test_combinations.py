"""Parts combine freely, and each choice changes what the robot does."""

from itertools import product

import pytest

import autotelic

ARM = autotelic.make("environment", "arm", goal_range=1.5)
CHOICES = {
    "partitioner": [
        {"use": "tree", "size": 8},
        {"use": "graph", "size": 8, "rest": 3, "chance": 1},
        {"use": "grid", "bins": 3},
    ],
    "interest": [
        "progress",
        "positive-progress",
        "timestamped",
        "uct",
        "novelty",
        "error",
        "uniform",
    ],
    "inverse": ["nearest", "local-linear", "mean-action", "model"],
    "maturation": ["none", "plateau", "proportional", "linear", "saturation"],
}
OTHERS = {
    "selector": [
        "modes",
        "proportional",
        "greedy",
        "uniform",
        "frontier",
        {"use": "alp-gmm", "every": 20},
    ],
    "variation": ["distance-noise", "model-guided"],
    "competence": ["relative", "squared"],
}


def actions_of(explore, rollouts, batch, **parts):
    parts = {"method": "sagg-riac", **parts}
    explorer = autotelic.Explorer(
        ARM.action_space, ARM.goal_space, origin=ARM.origin, horizon=rollouts, **parts
    )
    explore(explorer, ARM.rollout, rollouts, batch)
    assert explorer.failures == 0
    return explorer.view.memory.actions.tobytes()


@pytest.mark.parametrize("batch", [1, 16])
@pytest.mark.parametrize("inverse", CHOICES["inverse"])
def test_every_combination_runs(explore, inverse, batch):
    quick = {"forward": "local"} if inverse == "model" else {}
    for values in product(*{**CHOICES, "inverse": [inverse]}.values()):
        assert actions_of(explore, 48, batch, **dict(zip(CHOICES, values, strict=True)), **quick)


@pytest.mark.parametrize("batch", [1, 16])
@pytest.mark.parametrize("kind", [*CHOICES, *OTHERS])
def test_each_choice_changes_what_the_robot_does(explore, kind, batch):
    choices = {**CHOICES, **OTHERS}[kind]
    assert len({actions_of(explore, 480, batch, **{kind: choice}) for choice in choices}) == len(
        choices
    )


@pytest.mark.parametrize("kind", ["partitioner", "interest"])
def test_the_same_parts_work_on_the_action_space(explore, kind):
    seen = {
        actions_of(explore, 320, 16, method="actuator-riac", **{kind: c}) for c in CHOICES[kind]
    }
    assert len(seen) == len(CHOICES[kind])


def test_riac_scores_an_action_by_the_error_of_a_prediction_made_before_it(plane):
    class Constant:
        def fit(self, memory):
            self.value = memory.outcomes[-1]

        def predict(self, actions, contexts, memory):
            return 0 * actions + self.value

    explorer = plane(method="actuator-riac", forward=Constant, warmup=0)
    explorer.observe([0.5, 0.5], [0.1, 0.1])
    trials = explorer.ask(1)
    explorer.tell(trials, [0.4, 0.5])
    history = explorer.view.regions.history(0)
    assert history.points == pytest.approx(trials.actions)
    assert history.competences == pytest.approx([-0.25])
