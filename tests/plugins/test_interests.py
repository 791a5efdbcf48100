import math

import numpy as np
import pytest

import autotelic

RISING = np.array([-0.9, -0.7, -0.6, -0.2, -0.1])
TIMES = np.array([1.0, 3.0, 10.0, 14.0, 20.0])


def measure(name, **options):
    return autotelic.make("interest", name, **options)


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("progress", {}, ((-0.2 - 0.1) - (-0.9 - 0.7)) / 5),
        ("progress", {"window": 4}, ((-0.2 - 0.1) - (-0.7 - 0.6)) / 4),
        ("timestamped", {}, 1.3 / ((14 + 20) - (1 + 3))),
        ("uct", {}, 1.3 / 30),
        ("error", {"window": 2}, 0.15),
    ],
)
def test_progress_matches_the_formula(name, options, expected):
    assert measure(name, **options).progress(RISING, TIMES) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["progress", "positive-progress", "timestamped", "uct"])
@pytest.mark.parametrize("goals", [10, 11, 1_000])
def test_constant_competence_is_no_progress(name, goals):
    assert measure(name).progress(np.full(goals, -0.3), np.arange(goals, dtype=float)) == 0


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("progress", {}, [0.3, 0.1]),
        ("positive-progress", {}, [0.0, 0.1]),
        ("timestamped", {}, [0.3, 0.1]),
        ("novelty", {}, [1 / 2, 1 / 3]),
        ("uniform", {}, [1, 1]),
        (
            "uct",
            {"c": 2},
            [1.5 + 2 * math.sqrt(math.log(11) / 3), 0.5 + 2 * math.sqrt(math.log(11) / 8)],
        ),
    ],
)
def test_interest_matches_the_formula(name, options, expected):
    scores = measure(name, **options).interest(np.array([-0.3, 0.1]), np.array([3, 8]))
    assert scores == pytest.approx(expected)


def test_uct_puts_an_empty_region_first():
    assert measure("uct").interest(np.array([9.0, 0.0, 0.0]), np.array([5, 0, 1])).argmax() == 1


class Zones:
    """Competence by quadrant: mastered, learnable, noisy and unreachable."""

    def __init__(self, rng):
        self.rng, self.practice = rng, 0

    def competence(self, goals, outcomes, view):
        zone = zone_of(goals)
        self.practice += np.count_nonzero(zone == 1)
        learnable = min(-1 + self.practice / 450, 0)
        noisy = self.rng.uniform(-0.85, -0.8, len(goals))
        return np.choose(zone, [0.0, learnable, noisy, -1.0])


def zone_of(goals):
    return (goals[:, 0] >= 0.5) + 2 * (goals[:, 1] >= 0.5)


def shares(plane, explore, rollouts=600, **parts):
    parts = {"partitioner": {"use": "grid", "bins": 2}, **parts}
    explorer = plane(competence=Zones, variation={"rollouts": 1}, warmup=0, **parts)
    goals = explore(explorer, lambda actions: actions, rollouts, batch=4)[100:]
    return np.bincount(zone_of(goals), minlength=4) / len(goals)


@pytest.mark.parametrize("interest", ["progress", "positive-progress", "timestamped"])
@pytest.mark.parametrize("partitioner", [{"use": "grid", "bins": 2}, "tree"])
def test_progress_gathers_goals_in_the_learnable_zone(plane, explore, interest, partitioner):
    found = shares(plane, explore, interest=interest, partitioner=partitioner)
    assert found.argmax() == 1
    assert found[1] > 0.4


def test_error_is_trapped_by_noise_and_by_the_unreachable(plane, explore):
    found = shares(plane, explore, 2_000, interest="error")
    assert min(found[2], found[3]) > found[1] > found[0]
    assert found[2] + found[3] > 0.65


def test_alp_gmm_gathers_goals_where_competence_changes(plane, explore):
    selector = {"use": "alp-gmm", "every": 60, "gaussians": 5}
    explorer = plane(
        method="sagg-random", selector=selector, competence=Zones, variation={"rollouts": 1}
    )
    goals = explore(explorer, lambda actions: actions, 800, batch=4)[200:]
    found = np.bincount(zone_of(goals)) / len(goals)
    assert found.argmax() == 1
    assert found[1] > 0.35


def test_uct_comes_back_to_a_neglected_region(plane, explore):
    greedy = {"use": "greedy", "anywhere": 0}
    without, with_bonus = (
        shares(plane, explore, selector=greedy, interest={"use": "uct", "c": c}) for c in (0, 6)
    )
    assert without[[0, 3]].sum() == 0
    assert with_bonus[[0, 3]].min() > 0


def test_relative_improvement_is_the_share_of_the_gap_that_was_closed(plane):
    explorer = plane()
    explorer.observe([0, 0], [0, 0])
    goals, outcomes = np.array([[0.1, 0], [1, 0], [0, 0]]), np.array([[0.05, 0]] * 3)
    measure = autotelic.make("interest", "improvement", relative=True)
    assert measure.score(goals, outcomes, explorer.view) == pytest.approx([0.5, 0.05, 0])


def test_relative_improvement_gathers_goals_within_reach(plane, explore):
    """A noisy robot reaches a twenty-fifth of the space."""
    rng = np.random.default_rng(0)
    explorer = plane(interest={"use": "improvement", "relative": True})
    goals = explore(explorer, lambda a: a / 5 + rng.normal(0, 1e-3, a.shape), 3_000)
    assert (goals[-1_000:] < 0.2).all(axis=1).mean() > 0.3
