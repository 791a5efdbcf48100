"""Runs whose goal space has groups, and worlds that change."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import autotelic
from autotelic import Box, ComponentError, InputError

NAMES = ["hand_x", "hand_y", "toy", "noise", "rock"]
GROUPS = {"hand": ["hand_x", "hand_y"], "toy": ["toy"], "noise": ["noise"], "rock": ["rock"]}
HAND, TOY = [[0.2, 0.3], [0.7, 0.6], [0.5, 0.1]], [[0.25]]


class Room:
    """The hand is at the first two actions. The toy follows the third, if the hand is far right."""

    simulated = True
    action_space = Box([0] * 3, [1] * 3)
    goal_space = Box([0] * 5, [1] * 5, NAMES, groups=GROUPS)

    def __init__(self, rng):
        self.rng = rng

    def rollout(self, actions):
        toy = np.where(actions[:, 0] > 0.8, actions[:, 2], 0.5)
        noise = self.rng.random(len(actions))
        return np.column_stack([actions[:, :2], toy, noise, 0 * toy + 0.5])


class Listed(Room):
    @property
    def test_goals(self):
        return {"toy": TOY, "hand": HAND}


class Placed(Room):
    context_space = Box([0], [1])
    where = np.linspace(0, 1, 1_000)[:, None]

    def contexts(self, n):
        return self.where[:n]

    def set_contexts(self, contexts):
        self.where = np.vstack([contexts, self.where[len(contexts) :]])


def with_goals(goals):
    return type("Given", (Room,), {"test_goals": goals})


def test_the_error_is_the_mean_of_the_tested_groups(run):
    result = run(environment=Listed)
    outcomes = result.evaluations[-1].outcomes
    hand = np.linalg.norm(outcomes[:3, :2] - HAND, axis=1).mean()
    toy = abs(outcomes[3, 2] - 0.25)
    assert result.errors == pytest.approx({"hand": hand, "toy": toy})
    assert result.error == pytest.approx((hand + toy) / 2)
    assert list(result.untested) == ["noise", "rock"]
    assert result.summary["groups"]["toy"]["standing_still_error"] == pytest.approx(0.25)


@pytest.mark.parametrize("more", [{}, {"set_time": lambda *_: None}], ids=["known", "tried again"])
def test_nearest_lookup_is_by_each_groups_own_dimensions(run, more):
    result = run(environment=type("World", (Listed,), more))
    for name, goals, columns in (("hand", HAND, [0, 1]), ("toy", TOY, [2])):
        gaps = np.linalg.norm(result.outcomes[:, None, columns] - goals, axis=2).min(axis=0)
        assert result.evaluations[-1].groups[name].nearest_error == pytest.approx(gaps.mean())


def test_snapshots_hold_each_groups_share_interest_error_and_regions(run):
    result = run(environment=Listed)
    chosen = result.table()["group"]
    assert chosen[0] is None
    for row, name in enumerate(chosen):
        given = [NAMES[i] for i in np.flatnonzero(~np.isnan(result.goals[row]))]
        assert given == GROUPS.get(name, [])
    for name, states in result.groups.items():
        assert [state.rollouts for state in states] == [40, 80, 120]
        assert states[-1].share == pytest.approx(chosen[80:].count(name) / 40)
        assert np.isfinite(states[-1].interest)
        assert states[-1].error == result.errors.get(name)
        assert states[-1].regions.low.shape[1] == len(GROUPS[name])
    table = result.table("groups")
    assert table["group"] == [*GROUPS] * 3
    assert table["error"][-4:] == [*result.errors.values(), None, None]


@pytest.mark.parametrize("method", ["frontier", "sagg-riac", "actuator-riac"])
def test_tests_change_nothing_and_a_run_resumes_exactly(run, method, results):
    config = {"environment": Listed, "method": method, "horizon": 120}
    whole = run("whole", **config)
    untested = run("untested", **config, evaluation={"count": 0, "every": 120})
    assert_array_equal(untested.actions, whole.actions)
    run(**config, budget=40)
    assert results(run(**config))[:2] == results(whole)[:2]


def test_whole_outcomes_are_projected_on_each_group(run):
    result = run(environment=with_goals([[0.1, 0.2, 0.3, 0.4, 0.5]]), budget=16)
    assert_array_equal(np.nansum(result.test_goals, axis=0), [0.1, 0.2, 0.3, 0.4, 0.5])
    assert (list(result.errors), result.untested) == (list(GROUPS), {})


@pytest.mark.parametrize(
    ("environment", "search"),
    [
        (Room, {}),
        (Placed, {}),
        (type("Real", (Room,), {"simulated": False}), {}),
        (type("Real", (Placed,), {"simulated": False}), {}),
        (type("Real", (Room,), {"simulated": False}), {"search": 150}),
    ],
)
def test_the_search_leaves_out_noise_and_what_never_moves(run, environment, search):
    result = run(environment=environment, budget=8, evaluation={"count": 30, "every": 8, **search})
    assert list(result.errors) == ["hand", "toy"]
    assert "noise" in result.untested["noise"]
    assert "never moved" in result.untested["rock"]
    assert np.nanstd(result.test_goals[:, 2]) > 0.05


def test_a_real_robot_is_tested_once_for_groups_with_the_same_dimensions(run):
    class Twice(Listed):
        simulated = False

    result = run(environment=Twice, budget=8, groups={"ball": ["toy"]})
    assert result.errors["ball"] == result.errors["toy"]
    moves = (result.folder / "moves.jsonl").read_text().splitlines()
    assert len(moves) == 2 * (8 + len(HAND) + len(TOY))


def test_a_world_with_nothing_to_test_says_why(run):
    space = Box([0] * 5, [1] * 5, NAMES, groups={"noise": ["noise"], "rock": ["rock"]})
    with pytest.raises(ComponentError, match=r'"noise": it is noise.*\n.*"rock": it never moved'):
        run(environment=type("Dull", (Room,), {"goal_space": space}))


def test_fifty_groups_share_a_thousand_goals(run):
    class Many:
        simulated, action_space = True, Box([0], [1])
        goal_space = Box([0] * 50, [1] * 50, groups={f"g{i}": [i] for i in range(50)})
        test_goals = np.linspace(0, 1, 200)[:, None].repeat(50, axis=1)

        def rollout(self, actions):
            return actions.repeat(50, axis=1)

    result = run(environment=Many, budget=8, evaluation={"every": 8})
    assert {each["test_goals"] for each in result.summary["groups"].values()} == {20}


def test_a_failure_misses_by_its_groups_diagonal(run):
    class Fragile(Listed):
        time = 0

        def set_time(self, rollouts):
            self.time = rollouts

        def rollout(self, actions):
            return super().rollout(actions) * (np.nan if self.time == 40 else 1)

    test = run(environment=Fragile).evaluations[0]
    assert [each.error for each in test.groups.values()] == pytest.approx([2**0.5, 1])
    assert (test.error, test.failed_tests) == (pytest.approx((2**0.5 + 1) / 2), 4)


@pytest.mark.parametrize(
    ("text", "tested"),
    [
        ("toy\n0.3\n", {"toy": [0.3]}),
        ("label,toy,hand_y,hand_x\na,0.3,0.2,0.1\n", {"hand": [0.1, 0.2], "toy": [0.3]}),
    ],
)
def test_a_file_may_give_the_columns_of_some_groups(run, tmp_path, text, tested):
    (file := tmp_path / "goals.csv").write_text(text)
    for budget in (8, 16):
        result = run(environment=Room, budget=budget, evaluation={"goals": str(file)})
    found = [goal[~np.isnan(goal)].tolist() for goal in result.test_goals]
    assert dict(zip(result.errors, found, strict=True)) == tested


@pytest.mark.parametrize(
    ("goals", "message"),
    [
        ({"tyo": TOY}, 'Did you mean "toy"'),
        ({"hand": [[0.1, 0.2, 0.3]]}, r'"hand" must have shape \(n, 2\)'),
        ("hand_x\n0.1\n", "all columns of a group: hand_x, hand_y"),
        ("toy,hand_x,hnad_y\n0.1,0.1,0.1\n", 'Did you mean "hand_y"'),
    ],
)
def test_bad_goals_are_refused(run, tmp_path, goals, message):
    config = {"environment": with_goals(goals)}
    if isinstance(goals, str):
        (file := tmp_path / "goals.csv").write_text(goals)
        config = {"environment": Room, "evaluation": {"goals": str(file)}}
    with pytest.raises(InputError, match=message):
        run(**config)
    assert not (tmp_path / "run").exists()


def test_a_config_adds_groups_to_the_environments(run, parts, tmp_path, config_with):
    result = run(budget=16, groups={"across": ["x"], "up": [1]})
    assert list(result.errors) == ["across", "up"]
    assert_array_equal(result.test_goals[:5, 0], parts.Worn.test_goals[:, 0])
    with pytest.raises(InputError, match="another order"):
        run(budget=24, groups={"up": [1], "across": ["x"]})
    for groups, message in (({"a": []}, "at least one"), ({"a": ["xx"]}, '"x"'), (["x"], "toy =")):
        with pytest.raises(InputError, match=rf"\[groups\].*{message}"):
            run("bad", groups=groups)
    variants = {"own": {}, "more": {"groups": {"right": ["hand_x"]}}}
    config = config_with(environment=Room, budget=8, seeds=1, variants=variants)
    study = autotelic.compare(config, tmp_path / "study", jobs=1, report=False)
    tested = [list(runs[0].errors) for runs in study.finished.values()]
    assert tested == [["hand", "toy"], ["hand", "toy", "right"]]


def test_a_study_ranks_by_the_mean_of_the_groups(tmp_path, config_with):
    config = config_with(environment=Room, budget=40, seeds=2)
    vary = {"method": ["sagg-random", "actuator-random"]}
    study = autotelic.compare(config, tmp_path, vary=vary, jobs=1, report=False)
    for name, runs in study.finished.items():
        means = [np.mean([run.errors["hand"], run.errors["toy"]]) for run in runs]
        assert_allclose([curve[-1].error for curve in study.curves[name]], means)


class Shifting:
    """From rollout 60 on, every outcome is higher by 0.5."""

    simulated = True
    action_space, goal_space, test_goals = Box([0], [1]), Box([0], [2]), ((0.6,), (0.9,))

    def set_time(self, rollouts):
        self.shift = 0.5 * (rollouts >= 60)

    def rollout(self, actions):
        return actions + self.shift


def test_a_world_changes_with_the_exploring_rollouts_alone(run, results):
    config = {"environment": Shifting, "horizon": 120, "method": "actuator-random"}
    whole = run("whole", **config)
    assert_allclose((whole.outcomes - whole.actions)[:, 0], [0] * 64 + [0.5] * 56)
    before, after, _ = whole.evaluations
    assert before.nearest_error < 0.1 < 0.2 < after.nearest_error
    run(**config, budget=80)
    assert results(run(**config)) == results(whole)
