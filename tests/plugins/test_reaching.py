"""`reach` against looking up the nearest of the same rollouts, and the miss that it expects."""

import numpy as np
import pytest

import autotelic
from autotelic import Box, ComponentError, Explorer, Prediction
from autotelic.explorer.misses import miss_of

RNG = np.random.default_rng
JOINTS, PLANE, SQUARE = Box([-1] * 7, [1] * 7), Box([-1.2] * 2, [1.2] * 2), Box([0, 0], [1, 1])
TRAITS = ["noise", "noisy zone", "glitches", "cliff", "chaos", "dead zone", "wall", "bands"]


def arm(actions):
    tips = np.exp(1j * actions.cumsum(axis=1)).mean(axis=1)
    return np.column_stack([tips.real, tips.imag])


class Awkward:
    """A random smooth robot with two awkward traits, each along a random direction."""

    def __init__(self, seed):
        self.rng = rng = RNG(seed)
        self.traits = TRAITS[seed % 8], TRAITS[(seed + rng.integers(1, 8)) % 8]
        self.inner, self.outer = rng.normal(0, 0.5, (7, 6)), rng.normal(0, 0.25, (6, 2))
        self.directions, self.sizes = rng.normal(0, 0.6, (2, 7)), rng.uniform(0.3, 1, 2)

    def __call__(self, actions, measured=True):
        outcomes, rng = np.sin(actions @ self.inner) @ self.outer, self.rng
        for trait, direction, size in zip(self.traits, self.directions, self.sizes, strict=True):
            along, noise = actions @ direction[:, None], rng.normal(0, size, outcomes.shape)
            glitched = measured & (rng.random(along.shape) < 0.2 * size) & ~np.isnan(outcomes)
            outcomes = {
                "noise": outcomes + 0.03 * noise,
                "noisy zone": outcomes + 0.3 * noise * (along > 0.3),
                "glitches": np.where(glitched, 0 if size < 0.65 else -9_999, outcomes),
                "cliff": outcomes + 0.4 * size * (along > 0),
                "chaos": outcomes + 0.2 * size * np.sin(900 * along + [0, 1]),
                "dead zone": outcomes * (along > -0.3),
                "wall": np.where(along > 0.4, np.nan, outcomes),
                "bands": np.where(np.sin(20 * along) > 0.5, np.nan, outcomes),
            }[trait]
        return outcomes


def judged(explorer, robot, goals, contexts=None, tries=10):
    """Return the error over lookup's, and the share of misses within the bound."""
    memory, space = explorer.view.memory, explorer.goal_space
    rows = memory.nearest(space.to_unit(goals), 1, contexts)[1][:, 0]
    ours, lookup = (
        np.array([space.distance(robot(actions), goals) for _ in range(tries)])
        for actions in (explorer.reach(goals, contexts), JOINTS.from_unit(memory.actions[rows]))
    )
    within = ours <= 1.000001 * explorer.expected_miss(goals, contexts).bound + 1e-12
    return np.nan_to_num(ours, nan=3.4).mean() / lookup.mean(), within.mean()


def logged(robot, count, space=JOINTS, **options):
    explorer, actions = Explorer(space, PLANE, **options), space.sample(RNG(0), count)
    explorer.observe(actions, robot(actions))
    return explorer


def test_it_is_never_worse_than_lookup_on_generated_robots(explore):
    results = []
    for seed in range(8):
        robot, explorer = Awkward(seed), Explorer(JOINTS, PLANE, seed=seed)
        if seed % 2:
            explore(explorer, robot, 640, batch=64)
        else:  # Somebody else's log, in which a few actions come twice.
            actions = JOINTS.sample(robot.rng, 640)
            actions[:12] = actions[12:24]
            explorer.observe(actions, robot(actions))
        goals = robot(JOINTS.sample(robot.rng, 120), measured=False)
        goals = goals[np.isfinite(goals[:, 0]) & goals.any(axis=1)]
        results.append(judged(explorer, lambda a, robot=robot: robot(a, measured=False), goals))
    ratios, within = np.transpose(results)
    assert ratios.max() < 1.03  # Noise alone moves a ratio by a percent or two.
    assert ratios.mean() < 0.9
    assert 0.85 < within.mean() < 0.99


def test_a_noisy_zone_is_seen_in_a_log_without_repeats():
    rng = RNG(1)

    def robot(actions):
        return arm(actions) + 0.4 * (actions[:, :1] > 0) * rng.normal(size=(len(actions), 2))

    assert judged(logged(robot, 1_500), robot, arm(JOINTS.sample(rng, 100)))[0] < 0.6


@pytest.mark.parametrize(("share", "value", "most"), [(0.15, -9_999, 0.1), (0.2, 0, 1)])
def test_glitches_are_not_noise(explore, share, value, most):
    rng, explorer = RNG(1), Explorer(JOINTS, PLANE)
    explore(explorer, lambda a: np.where(rng.random((len(a), 1)) < share, value, arm(a)), 960, 64)
    assert judged(explorer, arm, arm(JOINTS.sample(rng, 100)))[0] < most


def test_noise_is_seen_beside_a_context():
    rng = RNG(1)

    def robot(actions):
        return arm(actions) + rng.normal(0, 0.02, (len(actions), 2))

    explorer, actions = Explorer(JOINTS, PLANE, context_space=Box(0, 1)), JOINTS.sample(rng, 1_500)
    explorer.observe(actions, robot(actions), rng.random((1_500, 1)))
    goals, contexts = arm(0.7 * JOINTS.sample(rng, 100)), rng.random((100, 1))
    assert np.linalg.norm(arm(explorer.reach(goals, contexts)) - goals, axis=1).mean() < 0.014
    assert 0.8 < judged(explorer, robot, goals, contexts)[1] < 0.98


def test_one_noisy_dimension_does_not_hide_a_rare_event_in_another():
    rng = RNG(1)

    def robot(actions):
        moved = np.sin(40 * actions[:, 0]) * np.sin(50 * actions[:, 1]) > 0.9
        return np.column_stack(
            [moved * (0.6 + 0.3 * actions[:, 2]), rng.normal(0, 0.4, len(moved))]
        )

    explorer = logged(robot, 600)
    explorer.observe(again := explorer.trials.actions[:12], robot(again))
    goals = explorer.trials.outcomes[explorer.trials.outcomes[:, 0] > 0]
    assert len(goals) > 10
    assert robot(explorer.reach(goals))[:, 0] == pytest.approx(goals[:, 0], abs=0.02)


def test_a_model_that_only_memorised_a_log_is_not_believed():
    mixing = RNG(1).normal(0, 30, (7, 2))

    def robot(actions):
        return 0.5 * np.sin(actions @ mixing)

    assert judged(logged(robot, 300), robot, robot(JOINTS.sample(RNG(2), 50)))[0] == pytest.approx(
        1
    )


def test_a_miss_follows_from_the_offset_and_the_variance():
    outcomes, variance = np.array([[0.3, 0.2], [0, 0]]), np.array([[0, 0], [0.01, 0.0025]])
    miss = miss_of(Prediction(outcomes, variance), np.zeros((2, 2)), Box([0, 0], [10, 20]))
    # The second has σ = 1 in both, so its miss has the Rayleigh quantiles √(−2 ln(1 − p)).
    assert miss.typical == pytest.approx([5, np.sqrt(2 * np.log(2))])
    assert miss.bound == pytest.approx([5, np.sqrt(2 * np.log(10))])
    assert np.isnan(miss.failure).all()


@pytest.mark.parametrize("inverse", ["nearest", "local-linear"])
def test_an_inverse_that_expects_nothing_gets_a_bound_too(inverse):
    explorer = logged(arm, 500, method="sagg-riac", inverse=inverse)
    goals = arm(JOINTS.sample(RNG(1), 100))
    assert judged(explorer, arm, goals)[1] > 0.8
    if inverse == "nearest":
        assert explorer.expected_miss(goals).bound == pytest.approx(explorer.support(goals).gaps)


def test_one_rollout_is_enough_to_expect_a_miss():
    explorer = Explorer(SQUARE, Box([0, 0], [10, 10], ["x", "y"]))
    explorer.observe([0.5, 0.5], [1, 1])
    assert explorer.expected_miss([4, 5]).bound == pytest.approx([5])
    assert explorer.expected_miss([5], on="y").bound == pytest.approx([4])
    assert explorer.expected_miss(np.empty((0, 2))).bound.shape == (0,)


def test_an_expectation_of_the_wrong_kind_is_blamed_on_its_inverse():
    class Vague:
        reach = staticmethod(autotelic.make("inverse", "nearest").reach)

        def expect(self, goals, contexts, view):
            return goals

    with pytest.raises(ComponentError, match=r"Prediction from expect\(\)"):
        logged(arm, 5, method="sagg-riac", inverse=Vague).expected_miss([0, 0])
