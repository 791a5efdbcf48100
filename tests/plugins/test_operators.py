"""The default method's formulas, against values worked out by hand."""

import numpy as np
import pytest

import autotelic
from autotelic import Attempts, Box, Explorer, Prediction
from autotelic_plugins import failures, steering
from autotelic_plugins.selectors import frontier
from autotelic_plugins.variations import operators

SQUARE = Box([0, 0], [1, 1])


class Exact:
    """A forward model of the robot whose outcome is its action, plus an offset."""

    def __init__(self, offset=0.0, wall=9.0):
        self.offset, self.wall = offset, wall

    def fit(self, memory):
        pass

    def predict(self, actions, contexts, memory):
        return actions + self.offset

    def forecast(self, actions, contexts, memory):
        return Prediction(actions + self.offset, failure=1.0 * (actions[:, 0] > self.wall))


class Known:
    """A metric that knows the noise."""

    def noise(self, memory):
        return 0.03

    def context_scale(self, memory):
        return 1.0


def view_of(actions, outcomes=None, **options):
    explorer = Explorer(SQUARE, SQUARE, **{"forward": Exact(), **options})
    explorer.observe(actions, actions if outcomes is None else outcomes)
    return explorer.view


def varied(view, goal, n=400, **options):
    options = {"unguided": 0, "fresh": 0, "recombine": 0, **options}
    attempts = Attempts(np.tile(goal, (n, 1)), np.empty((n, 0)), np.zeros(n, int), np.full(n, -1))
    actions = autotelic.make("variation", "model-guided", **options).vary(attempts, view)
    return actions[(actions != view.memory.actions[0]).any(axis=1)]  # Not the repeats.


def test_log_uniform():
    assert operators.log_uniform(0.01, 1, np.array([0, 0.5, 1])) == pytest.approx([0.01, 0.1, 1])


def test_jitter():
    steps = operators.jitter(np.array([0.1]), np.array([1, 0.5]), np.array([[[2, -4], [1, 0]]]))
    assert steps == pytest.approx(np.array([[[0.2, -0.2], [0.1, 0]]]))


def test_along_line_and_towards_mean():
    offsets = np.array([[[1.0, 0], [0, 2], [4, 4]]])
    line = operators.along_line(offsets, np.array([[1, 2]]), np.array([[0.5, -0.25]]))
    assert line.tolist() == [[[0, 1], [-1, -1]]]
    assert operators.towards_mean(offsets, np.array([[[2.0, 1, 1]]])).tolist() == [[[1.5, 1.5]]]


def test_score():
    assert operators.score(np.array([0.4]), np.array([0.25]), np.array([0.1])) == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("action", "damping", "cap", "expected"),
    [
        # J = (1, 2) and a miss of 0.5, so the step is Jᵀ · 0.5 / (5 + damping).
        ([0.5, 0.5], 0, 9, [0.6, 0.7]),
        ([0.5, 0.5], 5, 9, [0.55, 0.6]),
        ([0.5, 0.5], 0, np.sqrt(0.05) / 4, [0.525, 0.55]),
        ([0.2, 1.0], 0, 9, [0.7, 1.0]),  # The second is at its bound, so the first does it all.
    ],
)
def test_newton_step(action, damping, cap, expected):
    given = np.array([action]), np.array([[[1.0, 2]]]), np.array([[0.5]]), np.array([damping])
    assert steering.newton_step(*given, cap, SQUARE)[0] == pytest.approx(expected)


def test_a_dimension_at_its_lower_bound_is_frozen_too():
    given = np.array([[0.2, 0]]), np.array([[[1.0, -2]]]), np.array([[0.5]]), np.zeros(1)
    assert steering.newton_step(*given, 9, SQUARE)[0] == pytest.approx([0.7, 0])


def test_a_phase_is_stepped_in_turns():
    space = Box([0, 0, 0], [1, 1, 0], period=[0.25, None, None])
    assert steering.natural_scale(space).tolist() == [0.25, 1, 0]


def test_residuals_are_outcomes_less_predictions():
    view = view_of([[0.5, 0.5]], [[0.6, 0.3]])
    assert steering.residuals(np.array([0]), view)[0] == pytest.approx([0.1, -0.2])


def test_noise_explains_at_most_root_three_of_its_size():
    explained = steering.noise_in(np.array([[0.3, 0.4], [0.1, 0]]), view_of([0, 0], metric=Known))
    assert explained == pytest.approx(np.array([[0.18, 0.24], [0.1, 0]]))


def test_finite_differences_give_the_jacobian():
    class Linear(Exact):
        def predict(self, actions, contexts, memory):
            return actions @ [[1, 3], [-2, 4]]

    outcomes, jacobians = view_of([0, 0], forward=Linear).linearise(
        np.ones((1, 2)), np.empty((1, 0))
    )
    assert outcomes[0] == pytest.approx([-1, 7])
    assert jacobians[0] == pytest.approx(np.array([[1, -2], [3, 4]]))


def test_steering_takes_off_the_models_error_at_the_start():
    view = view_of([[0.5, 0.5]], forward=Exact(offset=0.2))
    assert np.abs(varied(view, [0.55, 0.45]) - [0.55, 0.45]).mean() < 0.01


def test_the_most_novel_candidate_wins():
    view = view_of([[0.5, 0.5]])
    one, many = (varied(view, [0.5, 0.5], steps=0, candidates=c) - 0.5 for c in (1, 30))
    assert np.linalg.norm(many, axis=1).mean() > 1.7 * np.linalg.norm(one, axis=1).mean()


def test_a_candidate_that_would_fail_or_leave_the_goal_space_loses():
    walled = varied(
        view_of([[0.5, 0.5]], forward=Exact(wall=0.5)), [0.5, 0.5], steps=0, candidates=30
    )
    assert (walled[:, 0] <= 0.5).all()
    at_the_edge = view_of([[0.5, 0.5]], [[1.0, 0.5]])
    assert (varied(at_the_edge, [1, 0.5], steps=0, candidates=30)[:, 0] > 0.5).mean() < 0.1


def test_each_operator_gets_its_share():
    view = view_of([[0.5, 0.5]] + [[0.5 + x, 0.5] for x in np.linspace(0.001, 0.01, 300)])
    options = {"n": 4000, "steps": 0, "candidates": 1}
    blends = varied(view, [0, 0], recombine=0.6, **options)
    assert (blends[:, 1] == 0.5).mean() == pytest.approx(0.6, abs=0.03)
    # A mean lies towards the relatives, and a line goes either way.
    assert (blends[blends[:, 1] == 0.5, 0] > 0.5).mean() == pytest.approx(0.75, abs=0.03)
    fresh = varied(view, [0, 0], recombine=1, fresh=0.3, **options)
    assert (fresh[:, 1] != 0.5).mean() == pytest.approx(0.3, abs=0.03)
    unguided = varied(view, [0, 0], n=4000, unguided=0.25, steps=30)
    assert (np.linalg.norm(unguided, axis=1) > 0.2).mean() == pytest.approx(0.25, abs=0.04)


def test_repeats_grow_rare():
    for rollouts, share in [(20, 0.1), (380, 0.01)]:
        view = view_of(SQUARE.sample(np.random.default_rng(0), rollouts))
        kept = len(varied(view, [0, 0], n=20_000, steps=0, candidates=1))
        assert 1 - kept / 20_000 == pytest.approx(share, rel=0.2)


def test_one_repeat_that_differed_makes_a_tenth_of_rollouts_repeats():
    actions = SQUARE.sample(np.random.default_rng(0), 380)
    view = view_of([*actions, actions[1]], [*actions, [0, 0]])
    kept = len(varied(view, [0, 0], n=5000, steps=0, candidates=1))
    assert 1 - kept / 5000 == pytest.approx(0.1, rel=0.2)


def test_a_noisy_outcome_counts_at_its_predicted_place():
    view = view_of([[0.5, 0.5]], [[0.6, 0.4]], metric=Known)
    goals, _ = autotelic.make("selector", "frontier", spread=0).select(1, view)
    assert goals[0] == pytest.approx([0.5, 0.5])


def test_half_of_the_pool_comes_from_the_latest_five_hundred():
    view = view_of(SQUARE.sample(np.random.default_rng(0), 2500))
    _, starts = autotelic.make("selector", "frontier", pool=1).select(4000, view)
    assert (starts >= 2000).mean() == pytest.approx(0.5 + 0.5 * 500 / 2500, abs=0.03)


def test_spacing_and_quietness():
    distances = np.array([[0, 1, 2, 3, 6], [0, 0, 0, 0, 8.0]])
    assert frontier.spacing_of(distances).tolist() == [3, 0]
    assert frontier.quietness(np.array([1.0] * 9 + [2, 6]))[-3:] == pytest.approx([0.8, 0.5, 0.1])
    assert frontier.quietness(np.zeros(2)).tolist() == [1, 1]


def test_goals_lie_beyond_the_sparsest_outcome():
    # The last is 0.1 and 0.11 from its neighbours: a spacing of 0.105, and 0.07 from the mean.
    view = view_of([[0.39, 0.5], [0.4, 0.5], [0.5, 0.5]])
    selector = autotelic.make("selector", "frontier", neighbours=2, spread=2, outward=1.5)
    goals, starts = selector.select(5000, view)
    assert (starts == 2).all()
    assert goals.mean(axis=0) == pytest.approx([0.5 + 2 * 1.5 * 0.07, 0.5], abs=0.01)
    assert goals.std(axis=0) == pytest.approx([0.21, 0.21], rel=0.05)


def test_an_outcome_beyond_the_goal_space_is_not_followed():
    view = view_of([[0.1, 0.1], [0.2, 0.2], [0.3, 0.3]], [[0.8, 0.5], [0.99, 0.5], [3, 0.5]])
    assert (autotelic.make("selector", "frontier", neighbours=1).select(9, view).starts < 2).all()


def test_only_the_very_action_has_failed():
    memory = view_of([[0.1, 0], [0.4, 0]], [None, [0, 0]]).memory
    actions, contexts = np.array([[0.2, 0], [0.1, 0]]), np.empty((2, 0))
    assert failures.has_failed(actions, contexts, memory).tolist() == [False, True]


def test_the_network_forecasts_its_error_on_rollouts_that_it_had_not_seen():
    explorer, rng = Explorer(SQUARE, SQUARE), np.random.default_rng(0)
    for _ in range(3):
        actions = SQUARE.sample(rng, 250)
        explorer.observe(actions, actions + rng.normal(0, [0.1, 0.03], (250, 2)))
    variance = explorer.view.forecast(actions[:1], np.empty((1, 0))).variance
    assert np.sqrt(variance[0]) == pytest.approx([0.1, 0.03], rel=0.3)


def test_a_retry_starts_from_the_nearer_of_two_rollouts():
    class Spy:
        rollouts = 4

        def vary(self, attempts, view):
            seen.append((*attempts.starts, *attempts.latest))
            return np.zeros((1, 2))

    class Corner:
        def select(self, n, view):
            return np.ones((n, 2))

    explorer = Explorer(
        SQUARE, SQUARE, method="sagg-random", variation=Spy, selector=Corner, warmup=0
    )
    explorer.observe([0, 0], [0.6, 0.6])
    seen = []
    for outcome in ([0.7, 0.7], [0.1, 0.1], None, [0, 0]):
        explorer.tell(explorer.ask(1), outcome)
    assert seen == [(0, -1), (1, 1), (1, 2), (1, -2)]
    assert explorer.view.competences == pytest.approx([-0.6])  # The best: 0.3 left of 0.5.
