from types import SimpleNamespace

import numpy as np
import pytest

import autotelic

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
def test_the_clock_moves_only_on_a_plateau_after_a_rise(earlier, recent, expected):
    assert step("plateau", np.concatenate([earlier, recent])) == pytest.approx(expected)


def test_steps_suit_the_horizon():
    history = np.concatenate([RISE, levels(-0.5, -0.499)])
    assert step("plateau", history, horizon=1_000) == pytest.approx(0.03)


def test_the_proportional_clock_follows_positive_progress():
    history = np.repeat([-0.9, -0.5], 20)
    assert step("proportional", history) == pytest.approx(0.03 * 0.2)
    assert step("proportional", history[::-1]) == 0


def test_a_clock_that_learning_never_moves_catches_up_by_its_deadline():
    flat = np.zeros(40)
    gains = [step("plateau", flat, rollouts) for rollouts in (7_200, 8_100, 9_000)]
    assert gains == pytest.approx([0, 0.25, 0.75])
    assert step("plateau", flat, 10_000, deadline=100) == 0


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
