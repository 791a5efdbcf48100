"""Learning what fails, and keeping clear of it."""

import copy

import numpy as np
import pytest

from autotelic import Box, Explorer, Prediction
from autotelic_plugins.failures import Classifier, chance_on_the_way
from autotelic_plugins.variations.avoiding import accepted_risk

SQUARE, JOINTS = Box([0, 0], [1, 1]), Box([-1] * 7, [1] * 7)
RNG = np.random.default_rng


class Walled:
    """The forward model of a robot whose outcome is its action. Beyond x = 0.5, 0.8 of all fail."""

    def fit(self, memory):
        pass

    def predict(self, actions, contexts, memory):
        return actions

    def forecast(self, actions, contexts, memory):
        return Prediction(actions, failure=0.8 * (actions[:, 0] > 0.5))


def over_a_table(actions):
    joints = np.exp(1j * actions.cumsum(axis=1)).cumsum(axis=1) / 7
    hit = ((joints.imag < -0.25) | (joints.real > 0.85)).any(axis=1, keepdims=True)
    return np.where(hit, np.nan, np.column_stack([joints[:, -1].real, joints[:, -1].imag]))


def test_the_classifier_finds_the_one_dimension_that_matters():
    space = Box([0] * 12, [1] * 12)
    explorer, tried = Explorer(space, SQUARE, method="actuator-random"), space.sample(RNG(0), 300)
    explorer.observe(tried, np.where(tried[:, 5:6] > 0.7, np.nan, tried[:, :2]))
    asked = space.sample(RNG(1), 100)
    asked[:, 5] = np.repeat([0.55, 0.85], 50)
    chances = Classifier().chance(asked, np.empty((100, 0)), explorer.view.memory)
    assert chances[:50].max() < 0.1 < 0.9 < chances[50:].min()


@pytest.mark.parametrize(("replays", "anyway"), [([], 0), ([[0.45, 0]] * 2, 2 / 3)])
def test_a_short_step_takes_its_share_of_the_risk_beyond(replays, anyway):
    explorer = Explorer(SQUARE, SQUARE, forward=Walled)
    explorer.observe([[0.45, 0], [0.9, 0], *replays], [[0.45, 0], *[None] * (1 + len(replays))])
    paths = np.array([[0.45, 0], [0.47, 0], [0.43, 0], [0.7, 0]])[:, None, None]
    chances = chance_on_the_way(paths, np.empty((1, 0)), np.empty((1, 1, 0)), explorer.view)
    assert chances.ravel() == pytest.approx(anyway + (0.8 - anyway) * np.array([0, 0.2, 0, 1]))


def test_less_risk_is_accepted_as_rollouts_go_by():
    assert [accepted_risk(n) for n in (0, 500, 1_000)] == pytest.approx([0.9, 0.5, 0.26])


def test_no_kind_of_proposal_walks_into_a_known_wall():
    explorer = Explorer(SQUARE, SQUARE, forward=Walled, variation={"unguided": 0.5, "fresh": 0.5})
    tried = SQUARE.sample(RNG(0), 1_000)
    explorer.observe(tried, np.where(tried[:, :1] > 0.5, np.nan, tried))
    assert explorer.ask(200).actions[:, 0].max() <= 0.5


def test_an_arm_stops_hitting_a_table_and_reaches_without_hitting_it(explore):
    explorer = Explorer(JOINTS, Box([-1.2] * 2, [1.2] * 2))
    explore(explorer, over_a_table, 1_200)
    failed = np.isnan(explorer.trials.outcomes[:, 0])
    assert failed[:20].mean() > 0.3
    assert failed[-300:].mean() < 0.05
    goals = over_a_table(JOINTS.sample(RNG(1), 500))
    goals = goals[np.isfinite(goals[:, 0])]
    misses = np.linalg.norm(over_a_table(explorer.reach(goals)) - goals, axis=1)
    assert misses.mean() < explorer.support(goals).gaps.mean() / 2  # NaN, if any failed.


def test_a_saved_explorer_avoids_failures_as_the_original_does(explore, tmp_path):
    explorer = Explorer(JOINTS, Box([-1.2] * 2, [1.2] * 2))
    explore(explorer, over_a_table, 600, batch=25)
    explorer.save(tmp_path)
    expected = copy.deepcopy(explorer).ask(40).actions
    np.testing.assert_array_equal(Explorer.load(tmp_path).ask(40).actions, expected)
