import copy
import pickle

import numpy as np
import pytest

import autotelic
from autotelic import Box


@pytest.mark.parametrize("period", [None, [None, 0.5, None]])
@pytest.mark.parametrize(("targets", "count"), [(1, 1), (1, 30), (40, 1), (700, 9)])
def test_nearest_agrees_with_brute_force_as_the_memory_grows(period, targets, count):
    rng, space = np.random.default_rng(0), Box([0] * 3, [1] * 3, period=period)
    explorer = autotelic.Explorer(Box([0], [1]), space, method="actuator-random")
    for added in (1, 5, 300, 1_742, 2_500, 5_000):
        explorer.observe(rng.random(added), rng.uniform(-0.2, 1.2, (added, 3)))
        goals, memory = rng.uniform(-1, 2, (targets, 3)), explorer.view.memory
        offsets = np.abs(goals[:40, None] - memory.outcomes)
        if period:
            offsets[..., 1] = np.minimum(offsets[..., 1] % 0.5, -offsets[..., 1] % 0.5)
        truth = np.sqrt((offsets**2).sum(axis=2))
        distances, rows = memory.nearest(goals, count)
        assert distances[:40] == pytest.approx(np.sort(truth)[:, :count])
        assert (rows[:40] == truth.argsort()[:, :count]).all()


def test_thousands_of_equal_outcomes_hide_no_other():
    explorer = autotelic.Explorer(Box([0], [1]), Box([0], [1]), method="actuator-random")
    outcomes = np.full(20_000, 0.5)
    outcomes[7] = 0.9
    explorer.observe(np.linspace(0, 1, 20_000), outcomes)
    distances, rows = explorer.view.memory.nearest(np.array([[0.8], [0.5]]), 6)
    assert rows[0, 0] == 7
    assert (distances[1] == 0).all()


def test_noise_is_measured_from_repeated_actions():
    explorer = autotelic.Explorer(Box([0], [1]), Box([0], [10]), method="actuator-random")
    explorer.observe([0.1, 0.2, 0.1], [1, 5, 1])
    assert explorer.view.memory.noise == 0
    explorer.observe([0.1, 0.1], [9_999, 1])  # One glitch is not noise.
    assert explorer.view.memory.noise == 0
    explorer.observe([0.2], [7])
    assert explorer.view.memory.noise == pytest.approx((0 + 0 + 0.2**2 / 2) / 3)


@pytest.mark.parametrize("method", ["sagg-riac", "frontier"])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copied_explorer_goes_on_as_the_original_does(method, clone):
    def actions_after(explorer, batches):
        for _ in range(batches):
            trials = explorer.ask(20)
            explorer.tell(trials, trials.actions**2)
        return trials.actions

    original = autotelic.Explorer(
        Box([0, 0], [1, 1]), Box([0, 0], [2, 2]), method=method, warmup=20
    )
    actions_after(original, 8)
    twin = clone(original)
    assert (actions_after(twin, 4) == actions_after(original, 4)).all()


def test_the_search_is_exact_for_reach_and_nearly_so_while_exploring():
    class Spy:
        def select(self, n, view):
            found.append(view.memory.nearest(goals)[0][:, 0])
            return goals[:n]

    rng, found, cube = np.random.default_rng(0), [], Box([0] * 3, [1] * 3)
    explorer = autotelic.Explorer(Box([0], [1]), cube, method="sagg-random", selector=Spy)
    outcomes, goals = rng.normal(0.5, 0.1, (20_480, 3)), rng.random((300, 3))
    explorer.observe(rng.random(len(outcomes)), outcomes)
    explorer.ask(1)
    truth = np.array([np.linalg.norm(outcomes - goal, axis=1).min() for goal in goals])
    assert explorer.support(goals).gaps == pytest.approx(truth)
    assert 1.001 < (found[0] / truth).max() <= 1.5


def test_contexts_count_as_much_as_outcomes_once_both_vary_alike():
    line = Box([0], [1])
    explorer = autotelic.Explorer(line, line, context_space=line, method="actuator-random")
    explorer.observe([0, 0], [0.5, 0.6], contexts=[0, 1])  # Contexts vary ten times as much.
    goals, contexts = np.array([[0.53]]), np.array([[0.4]])
    assert explorer.view.memory.nearest(goals, 1, contexts)[0] == pytest.approx(0.05)
    assert explorer.view.memory.nearest(goals, 1, contexts, 0)[0] == pytest.approx(0.03)
