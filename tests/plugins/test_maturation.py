from types import SimpleNamespace

import numpy as np
import pytest

import autotelic
from autotelic_plugins.maturation.evidence import rise

RISE = np.linspace(-1, -0.5, 20)


def step(name, competences, rollouts=100, horizon=10_000, **options):
    """Return what the clock gains when the last of these goals ends."""
    view = SimpleNamespace(competences=competences, clock=0.25, rollouts=rollouts, horizon=horizon)
    return autotelic.make("maturation", name, **options).advance(competences[-1:], view) - 0.25


def levels(older, newer):
    return np.repeat([older, newer], 10)


@pytest.mark.parametrize(
    ("earlier", "recent", "expected"),
    [
        (RISE, levels(-0.5, -0.42), 1e-4 / 0.04),
        (RISE, levels(-0.5, -0.499), 0.003),  # λ / progress would be 0.2.
        (RISE, levels(-0.5, -0.1), 0),  # Still rising fast.
        (RISE, levels(-0.5, -0.52), 0),  # Falling.
        (RISE[::-1], levels(-0.5, -0.42), 0),  # No rise came before.
    ],
)
def test_the_literal_clock_moves_only_on_a_plateau_after_a_rise(earlier, recent, expected):
    history = np.concatenate([earlier, recent])
    assert step("plateau", history, evidence=0) == pytest.approx(expected)


def test_steps_suit_the_horizon():
    history = np.concatenate([RISE, levels(-0.5, -0.499)])
    assert step("plateau", history, horizon=1_000, evidence=0) == pytest.approx(0.03)


def test_a_rise_is_measured_in_standard_errors():
    # Means of −1 and 0 in halves of 8, with a spread of 1/2: the standard error is 1/4.
    assert rise(np.repeat([-1.0, 0.0], 8)) == pytest.approx(4)
    assert rise(np.repeat([0.0, -1.0], 8)) < 0 == rise(np.full(16, -0.1))


def matured(robot, seed, **options):
    """Return the clock after 2,400 of 4,000 rollouts on an arm's spaces, before any catching up."""
    arm = autotelic.make("environment", "arm", noise=0.02, rng=np.random.default_rng(seed))
    options = {"method": "mcsagg-out", "origin": arm.origin, "horizon": 4_000, **options}
    explorer = autotelic.Explorer(arm.action_space, arm.goal_space, seed=seed, **options)
    while explorer.rollouts < 2_400:
        trials = explorer.ask(32)
        explorer.tell(trials, robot(arm, trials.actions))
    return explorer.view.clock


def obeys(arm, actions):
    return arm.rollout(actions)


def flails(arm, actions):
    return arm.rollout(arm.action_space.sample(arm.rng, len(actions)))


@pytest.mark.parametrize("seed", range(3))
def test_the_clock_moves_for_a_robot_that_learns_and_not_for_noise(seed):
    assert matured(flails, seed) == 0
    assert matured(obeys, seed) > 0.1


def test_noise_moves_the_literal_clock():
    assert matured(flails, 0, maturation={"evidence": 0}) > 0.1


@pytest.mark.parametrize(
    ("levels", "lifts"),
    [
        ([-0.6] * 6, 1),  # Only the first lift, which gaining control earns.
        ([-0.3, -0.4, -0.5, -0.6, -0.7, -0.8], 1),
        ([-0.8, -0.6, -0.6, -0.4, -0.4, -0.4], 3),
    ],
)
def test_each_rise_in_noisy_competences_earns_one_lift(plane, explore, levels, lifts):
    class Scripted:
        def competence(self, goals, outcomes, view):
            level = levels[min(len(view.competences) // 200, 5)]
            return level + rng.uniform(-0.2, 0.2, len(goals))

    rng, schedule = np.random.default_rng(0), {"use": "plateau", "rate": 1}
    explorer = plane(competence=Scripted, maturation=schedule, variation={"rollouts": 1})
    explore(explorer, lambda actions: actions / 4, 1_200)
    assert explorer.view.clock == pytest.approx(lifts * 40 * 0.003)


def test_a_robot_that_reaches_its_goals_is_not_held_back(plane, explore):
    explorer = plane(maturation="plateau", inverse={"extrapolation": 100})
    explore(explorer, lambda actions: actions, 2_000)
    assert explorer.view.clock == 1


def test_the_proportional_clock_follows_positive_progress():
    history = np.repeat([-0.9, -0.5], 20)
    assert step("proportional", history) == pytest.approx(0.03 * 0.2)
    assert step("proportional", history[::-1]) == 0


def test_a_clock_that_learning_never_moves_catches_up_by_its_deadline():
    flat = np.zeros(40)
    gains = [step("plateau", flat[:10], rollouts) for rollouts in (7_200, 8_100, 9_000)]
    assert gains == pytest.approx([0, 0.25, 0.75])
    assert step("plateau", flat[:10], 10_000, deadline=100) == 0


def test_the_linear_clock():
    assert step("linear", np.zeros(1), rollouts=4_000) + 0.25 == pytest.approx(0.5)


def test_saturation_steps_when_no_new_cell_appears(plane):
    explorer = plane(maturation={"use": "saturation", "patience": 5, "cell": 0.01})
    fresh = np.column_stack([0.005 + 0.01 * np.arange(9), np.zeros(9)])
    explorer.observe(fresh, fresh)
    explorer.observe(fresh[:4], fresh[:4])
    assert explorer.view.clock == 0
    explorer.observe(fresh[:1], fresh[:1])
    assert explorer.view.clock == 0.05


@pytest.mark.parametrize(("shrink", "stages"), [(0.5, 1), (1, 2)])
def test_after_saturation_the_cells_shrink(plane, shrink, stages):
    schedule = {"use": "saturation", "patience": 3, "cell": 0.04, "shrink": shrink}
    explorer, rng = plane(maturation=schedule), np.random.default_rng(0)
    # Four outcomes saturate the first cell. The next three lie in its other quarters.
    points = np.array([[1, 1]] * 4 + [[1, 3], [3, 1], [3, 3]]) / 100 + rng.normal(0, 1e-3, (7, 2))
    explorer.observe(points, points)
    assert explorer.view.clock == pytest.approx(stages * 0.05)


@pytest.mark.parametrize(("clock", "expected"), [(0, [0, 0]), (0.5, [0, -0.3]), (1, [-0.1, -0.3])])
def test_the_senses_sharpen_with_the_clock_under_any_competence(plane, clock, expected):
    class Stuck:
        def advance(self, competences, view):
            return clock

    class Distance:
        def competence(self, goals, outcomes, view):
            return -np.linalg.norm(goals - outcomes, axis=1)

    limits = {"goals": False, "tolerance": 0.4}
    parts = {"maturation": Stuck, "competence": Distance, "variation": {"rollouts": 1}}
    explorer = plane(limits=limits, warmup=0, **parts)
    explorer.observe([0, 0], [0, 0])
    trials = explorer.ask(2)
    explorer.tell(trials, trials.goals + np.array([[0.1, 0], [0, 0.3]]))
    assert explorer.view.competences == pytest.approx(expected)


@pytest.mark.parametrize("schedule", ["plateau", "proportional", "saturation"])
@pytest.mark.parametrize("environment", ["arm", "quadruped-fast"])
def test_the_clock_moves_by_itself_and_ends_at_1(tmp_path, environment, schedule):
    config = {"environment": environment, "method": "mcsagg-out", "maturation": schedule}
    config.update(budget=4_000, evaluation={"count": 0})
    clock = autotelic.run(config, tmp_path, cores=1, report=False).clock
    assert clock[0] == 0
    assert clock[2_400] > 0.1  # Before any catching up.
    assert clock[-1] == 1


@pytest.mark.parametrize("limit", ["goals", "actions"])
def test_a_users_schedule_drives_either_limit(plane, limit):
    class Stuck:
        def advance(self, competences, view):
            return 0.05

    limits = {"goals": False, "actions": True, "centres": [0.5, 0.9]} if limit == "actions" else {}
    explorer, goals, actions = plane(maturation=Stuck, limits=limits), [], []
    for _ in range(40):
        trials = explorer.ask(16)
        explorer.tell(trials, trials.actions)
        goals.append(trials.goals)
        actions.append(trials.actions)
    farthest, actions = np.nanmax(np.linalg.norm(goals, axis=2)), np.concatenate(actions)
    if limit == "goals":
        assert farthest == pytest.approx(0.1 + 0.05 * (np.sqrt(2) - 0.1), rel=0.03)
    else:
        assert farthest > 1
        assert [*actions.min(axis=0), *actions.max(axis=0)] == pytest.approx([0.25, 0.65, 0.75, 1])
