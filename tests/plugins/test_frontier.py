"""The default method, against SAGG-RIAC with nearest lookup, on robots that are awkward for it."""

from types import SimpleNamespace

import numpy as np
import pytest

import autotelic
from autotelic import Box

LOOKUP = {"method": "sagg-riac", "inverse": "nearest"}


def arm(name="arm", **options):
    return autotelic.make("environment", name, **options)


def robot(rollout):
    actions = Box([-1] * 7, [1] * 7)
    return SimpleNamespace(action_space=actions, goal_space=Box([-3, -3], [3, 3]), rollout=rollout)


def some_actions(n=200):
    return np.random.default_rng(9).uniform(-1, 1, (n, 7))


@pytest.mark.parametrize(
    ("options", "rollouts", "ratio"),
    [
        ({}, 2_000, 0.1),
        ({}, 320, 0.3),
        ({"goal_range": 1_000}, 1_000, 0.1),
        ({"joints": 1}, 320, 0.2),
        ({"joints": 100, "limit": 0.1}, 1_000, 0.5),
        ({"name": "arm-continuing"}, 2_000, 0.3),
    ],
)
def test_it_has_a_fraction_of_the_error_on_arms(learn, options, rollouts, ratio):
    assert learn(arm(**options), rollouts) < ratio * learn(arm(**options), rollouts, **LOOKUP)


def test_it_sees_through_noise(learn):
    ours, theirs = (learn(arm(noise=0.03), 2_000, exact=arm(), **parts) for parts in ({}, LOOKUP))
    assert ours < 0.4 * theirs


def test_it_is_not_trapped_by_a_zone_of_noise(learn):
    rng = np.random.default_rng(0)

    def rollout(actions):
        return actions[:, :2] + rng.normal(0, 0.5, (len(actions), 2)) * (actions[:, 6:] > 0.5)

    goals = some_actions()[:, :2]
    assert learn(robot(rollout), 2_000, goals=goals) < 0.1 * learn(
        robot(rollout), 2_000, goals=goals, **LOOKUP
    )


def rugged(actions):
    return actions[:, :2] + 0.1 * np.sin(500 * actions[:, 2:4] + 700 * actions[:, :2])


def mostly_flat(actions):
    return np.where((actions[:, 2:5] > 0.4).all(axis=1, keepdims=True), actions[:, :2], 0.0)


@pytest.mark.parametrize("rollout", [rugged, mostly_flat])
def test_it_is_no_worse_where_a_model_misleads(learn, rollout):
    goals = 0.9 * some_actions()[:, :2]
    assert learn(robot(rollout), 3_000, goals=goals) < learn(
        robot(rollout), 3_000, goals=goals, **LOOKUP
    )


@pytest.mark.parametrize(
    "part", [{"inverse": "model"}, {"inverse": "model", "variation": "model-guided"}]
)
def test_its_parts_help_sagg_riac(learn, part):
    assert learn(arm(), 2_000, method="sagg-riac", **part) < 0.7 * learn(arm(), 2_000, **LOOKUP)


def test_it_keeps_back_from_a_cliff(learn):
    def rollout(actions):
        return actions[:, :2] + 0.3 * np.sin(actions[:, 2:4]) + 0.8 * (actions[:, 4:6] > 0.3)

    goals = rollout(some_actions())
    ours, theirs = (learn(robot(rollout), 3_000, goals=goals, **parts) for parts in ({}, LOOKUP))
    assert ours < 0.6 * theirs


@pytest.mark.parametrize("glitch", [1.4, 9_999])
def test_one_glitch_does_not_spoil_the_model(explore, glitch):
    exact = arm(joints=4, goal_range=1.5)
    explorer = autotelic.Explorer(exact.action_space, exact.goal_space, horizon=800)
    explore(explorer, exact.rollout, 200)
    explorer.tell(explorer.ask(1), [glitch, glitch])
    explore(explorer, exact.rollout, 800)
    assert share_of_lookups_error(explorer, exact) < 0.2


@pytest.mark.parametrize("first", [0, 20])
def test_a_log_given_all_at_once_is_modelled(first):
    exact, actions = arm(), some_actions(1_400)
    explorer = autotelic.Explorer(exact.action_space, exact.goal_space)
    for some in (actions[: first // 2], actions[first // 2 : first], actions[first:]):
        explorer.observe(some, exact.rollout(some))
    assert share_of_lookups_error(explorer, exact) < 0.2


def share_of_lookups_error(explorer, exact):
    goals = exact.rollout(exact.action_space.sample(np.random.default_rng(1), 200))
    misses = exact.goal_space.distance(exact.rollout(explorer.reach(goals)), goals)
    return misses.mean() / explorer.support(goals).gaps.mean()
