"""Reaching from a starting state: Baranes & Oudeyer, sections II-B and IV-B."""

import numpy as np
import pytest

from autotelic import Box, Explorer

PLACES, STEPS = Box([0, 0], [1, 1]), Box([-0.1, -0.1], [0.1, 0.1])


class Walkers:
    """Copies of a robot that steps about a square, with noise. Its context is where it is."""

    def __init__(self, copies):
        self.rng = np.random.default_rng(0)
        self.places = self.rng.random((copies, 2))

    def step(self, actions, copies=slice(None)):
        noise = self.rng.normal(0, 0.005, actions.shape)
        self.places[copies] = PLACES.clip(self.places[copies] + actions + noise)
        return self.places[copies].copy()


def explorer_for(goals=PLACES, **parts):
    return Explorer(STEPS, goals, context_space=PLACES, method="sagg-riac", warmup=8, **parts)


def walk(explorer, batches, copies=8):
    """Return the places before each batch, the goals and the outcomes: (batches, copies, 2)."""
    robots, log = Walkers(copies), []
    for _ in range(batches):
        trials = explorer.ask(copies, robots.places)
        log.append((robots.places.copy(), trials.goals, robots.step(trials.actions)))
        explorer.tell(trials, log[-1][2])
    return np.array(log).swapaxes(0, 1)


@pytest.mark.parametrize("groups", [None, {"east": [0], "north": [1]}])
def test_a_goal_stays_with_its_copy_until_it_ends(groups):
    space = Box([0, 0], [1, 1], groups=groups)
    _, goals, _ = walk(explorer_for(space, competence={"tolerance": 0.6}), 40)
    uses = {}
    for (batch, copy), goal in np.ndenumerate(np.nansum(goals[1:], axis=2)):
        uses.setdefault(goal, []).append((batch, copy))
    assert {len(used) for used in uses.values()} == {1, 2, 3, 4}  # So copies end out of step.
    for used in uses.values():
        first, copy = used[0]
        assert used == [(first + i, copy) for i in range(len(used))]


def test_a_goal_stays_with_a_copy_that_reports_by_itself():
    explorer, robots = explorer_for(competence={"tolerance": 0}), Walkers(8)
    walk(explorer, 1)
    out = list(explorer.ask(8, robots.places))
    first = [trial.goals.tolist() for trial in out]
    for copy in [5, 0, 7, 5, 2, 0]:
        explorer.tell(out[copy], robots.step(out[copy].actions, [copy]))
        out[copy] = explorer.ask(1, robots.places[copy])
        assert out[copy].goals.tolist() == first[copy]


def test_reaching_goes_on_exactly_while_it_comes_nearer():
    class Aside:
        """An action that noise would never give."""

        def reach(self, goals, contexts, view):
            return np.full((len(goals), 2), 0.625)

    explorer = explorer_for(inverse=Aside, variation={"scale": 0.5})
    before, goals, after = walk(explorer, 40)
    reached = np.isclose(explorer.trials.actions, 0.025).all(axis=1).reshape(40, 8)
    nearer = PLACES.distance(after, goals) < PLACES.distance(before, goals)
    continued = (goals[1:] == goals[:-1]).all(axis=2)
    assert 0.2 < nearer[:-1][continued].mean() < 0.8
    np.testing.assert_array_equal(reached[1:][continued], nearer[:-1][continued])


@pytest.mark.parametrize("from_origin", [False, True])
def test_competence_is_relative_to_where_the_attempt_began(from_origin):
    explorer = explorer_for(competence={"tolerance": 0, "from_origin": from_origin})
    before, goals, after = walk(explorer, 9)
    shares = []
    for first in (1, 5):  # No goal is reached, so each takes four batches.
        way = PLACES.distance(explorer.origin if from_origin else before[first], goals[first])
        shares += [PLACES.distance(after[first : first + 4], goals[first]).min(axis=0) / way]
    assert explorer.view.competences == pytest.approx(-np.concatenate(shares).clip(max=1))


def test_copies_keep_their_goals_through_a_failure_a_withdrawal_and_a_save(tmp_path):
    explorer = explorer_for(competence={"tolerance": 0})
    places = walk(explorer, 1)[2][0]
    trials = explorer.ask(8, places)
    explorer.withdraw(trials[1])
    explorer.tell(trials[0], None)
    explorer.tell(trials[2:5], places[2:5] + 0.01)
    explorer.save(tmp_path)
    for each in (explorer, Explorer.load(tmp_path)):
        each.tell(trials.ids[5:], places[5:] + 0.01)
        kept = (each.ask(8, places).goals == trials.goals).all(axis=1)
        assert kept.tolist() == [True, False] + [True] * 6
