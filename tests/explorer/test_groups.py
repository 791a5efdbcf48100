"""Several goal spaces in one Explorer."""

import numpy as np
import pytest

import autotelic
from autotelic import Box, Explorer, InputError
from autotelic.host.registry import installed

NAMES = ["hand_x", "hand_y", "noise", "toy_x", "toy_y"]
GROUPS = {"hand": ["hand_x", "hand_y"], "toy": ["toy_y", "toy_x"], "noise": "noise"}
ACTIONS, OUTCOMES = Box([-1] * 4, [1] * 4), Box([-2] * 5, [2] * 5, NAMES, groups=GROUPS)
NEEDS = {
    "frontier": {"forward": {"width": 8, "depth": 1, "steps": 0.1}},  # To be quick.
    "mcsagg-in-out": {"limits": {"centres": [0] * 4}},
}


def robot(actions):
    noise = np.sin(1e5 * actions.sum(axis=1, keepdims=True))
    return np.hstack([actions[:, :2], noise, actions[:, 2:] * [1, 0.5]])


def explore(explorer, batches, size=16):
    for _ in range(batches):
        trials = explorer.ask(size)
        explorer.tell(trials, robot(trials.actions))
    return explorer


def build(method="sagg-riac", **options):
    return Explorer(
        ACTIONS, OUTCOMES, method=method, horizon=200, **NEEDS.get(method, {}), **options
    )


def test_a_goal_is_about_one_group_and_leaves_the_rest_free():
    goals = explore(build(warmup=16), 8).trials.goals[16:]
    patterns = {tuple(np.flatnonzero(~np.isnan(goal))) for goal in goals}
    assert patterns == {(0, 1), (2,), (3, 4)}


@pytest.mark.parametrize(
    ("on", "goal", "columns"),
    [
        ("hand", [0.5, -0.3], [0, 1]),
        ("toy", [0.2, 0.7], [4, 3]),
        (["toy_x", "toy_y"], [0.7, 0.2], [3, 4]),
        (["toy_y", "hand_x"], [0.2, -0.6], [4, 0]),
        ("hand_y", [0.4], [1]),
        ([3, 0], [0.1, 0.9], [3, 0]),
    ],
)
def test_reach_takes_a_group_or_any_dimensions(on, goal, columns):
    explorer = explore(build(inverse="nearest"), 60)
    assert robot(explorer.reach(goal, on=on))[0, columns] == pytest.approx(goal, abs=0.1)
    by_name = dict(sorted(zip(np.take(NAMES, columns), goal, strict=True)))
    np.testing.assert_array_equal(explorer.reach(by_name, on=on), explorer.reach(goal, on=on))
    assert explorer.support(goal, on=on).outcomes[0] == pytest.approx(goal, abs=0.1)


def test_the_default_models_any_dimensions_of_a_box_without_groups():
    explorer = Explorer(ACTIONS, Box(OUTCOMES.low, OUTCOMES.high, NAMES))
    actions = ACTIONS.sample(np.random.default_rng(0), 400)
    explorer.observe(actions, robot(actions))
    goals, on = np.random.default_rng(1).uniform(-0.8, 0.8, (50, 2)), ["toy_x", "hand_y"]
    misses = np.linalg.norm(robot(explorer.reach(goals, on=on))[:, [3, 1]] - goals, axis=1)
    assert misses.mean() < explorer.support(goals, on=on).gaps.mean() / 4


@pytest.mark.parametrize("method", [entry.name for entry in installed().of_kind("method")])
def test_every_method_resumes_exactly_and_reaching_changes_nothing(method, tmp_path):
    explorer = explore(build(method), 5)
    waiting = explorer.ask(6)
    explorer.withdraw([3])
    explorer.save(tmp_path)
    loaded = Explorer.load(tmp_path)
    loaded.reach([0, 0], on=["hand_x", "toy_x"])
    loaded.reach(np.zeros(5))
    for each in (explorer, loaded):
        each.tell(waiting, robot(waiting.actions))
    np.testing.assert_array_equal(
        explore(loaded, 3).ask(8).actions, explore(explorer, 3).ask(8).actions
    )
    assert autotelic.load(tmp_path).goal_space == OUTCOMES


def test_a_measure_chooses_among_groups_and_each_has_its_own_regions_and_noise():
    class Worst:
        def progress(self, competences, times):
            return -float(np.mean(competences)) if len(competences) else 0.0

        def interest(self, progress, counts):
            return 1.0 * (progress == progress.max())

    class Grumpy:
        def competence(self, goals, outcomes, view):
            return np.full(len(goals), -1.0 if view.goal_space.names == ("noise",) else 0.0)

    explorer = explore(build(interest=Worst, competence=Grumpy, warmup=16), 60)
    assert (~np.isnan(explorer.trials.goals[300:, 2])).mean() == pytest.approx(
        0.8 + 0.2 / 3, abs=0.04
    )
    explorer.observe(np.zeros((4, 4)), [[0, 0, noise, 0, 0] for noise in (0, 1, -1, 2)])
    groups = {group.name: group.view for group in explorer.learner.groups}
    assert [view.regions.space.dim for view in groups.values()] == [2, 2, 1]
    assert [view.memory.noise > 0 for view in groups.values()] == [False, False, True]


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ({"hand": []}, 'group "hand".*at least one'),
        ({"hand": ["hand_z"]}, 'Did you mean "hand_[xy]"'),
        ({"hand": ["hand_x", "hand_x"]}, "only once"),
        ({"noise": ["hand_x"]}, "both a group and a dimension"),
        (["hand_x"], "must be a dict"),
    ],
)
def test_a_wrong_group_is_refused(groups, message):
    with pytest.raises(InputError, match=message):
        Box(OUTCOMES.low, OUTCOMES.high, NAMES, groups=groups)


def test_a_wrong_goal_is_refused():
    explorer = explore(build(), 1)
    with pytest.raises(InputError, match='Did you mean "toy"'):
        explorer.reach([0, 0], on="tooy")
    with pytest.raises(InputError, match=r"shape \(n, 2\)"):
        explorer.reach(np.zeros((1, 5)), on="toy")
    with pytest.raises(InputError, match="Only the goal space"):
        Explorer(OUTCOMES, OUTCOMES)
