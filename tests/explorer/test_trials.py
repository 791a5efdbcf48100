"""Trials by id, withdrawn records, restarts, threads and Ctrl-C."""

import concurrent.futures
import copy
import signal
import sys

import numpy as np
import pytest

import autotelic
from autotelic import Box, Explorer, InputError

ARM = autotelic.make("environment", "arm", goal_range=1.5)
QUICK = {"frontier": {"forward": {"width": 8, "depth": 1, "steps": 0.1}}}


def build(method="sagg-riac", **options):
    options = QUICK.get(method, {}) | options
    return Explorer(ARM.action_space, ARM.goal_space, method=method, **options)


def explore(explorer, batches, robot=ARM.rollout, size=8):
    for _ in range(batches):
        trials = explorer.ask(size)
        explorer.tell(trials, robot(trials.actions))
    return explorer


def test_pending_trials_survive_a_load_and_are_told_by_id_as_by_trials(tmp_path):
    explorer = explore(build(), 6)
    asked = explorer.ask(5)
    explorer.save(tmp_path)
    loaded = Explorer.load(tmp_path)
    for name in ("ids", "actions", "goals"):
        np.testing.assert_array_equal(getattr(loaded.pending, name), getattr(asked, name))
    outcomes = ARM.rollout(asked.actions)
    explorer.tell(asked[[3, 1]], outcomes[[3, 1]])
    explorer.tell(asked[0], outcomes[0])
    loaded.tell([51, 49], outcomes[[3, 1]])
    loaded.tell(48, outcomes[0])
    assert loaded.pending.ids.tolist() == [50, 52]
    np.testing.assert_array_equal(loaded.ask(8).actions, explorer.ask(8).actions)


@pytest.mark.parametrize(
    ("ids", "message"),
    [([0], "told before"), ([99], "never asked"), ([1.5], "their ids"), ("1", "their ids")],
)
def test_a_wrong_id_is_refused(ids, message):
    explorer = explore(build(), 1)
    explorer.ask(2)
    with pytest.raises(InputError, match=message):
        explorer.tell(ids, [0, 0])
    with pytest.raises(InputError, match="no trial 99"):
        explorer.withdraw([8, 99])
    assert len(explorer.pending) == 2


@pytest.mark.parametrize("seed", [0, 1])
def test_trials_of_another_explorer_are_refused_and_its_own_are_not(seed):
    ours, theirs = build(), build(seed=seed)
    own, foreign = ours.ask(4), theirs.ask(4)
    with pytest.raises(InputError, match="another Explorer"):
        ours.tell(foreign, ARM.rollout(foreign.actions))
    ours.tell(own, ARM.rollout(own.actions))
    assert ours.rollouts == 4


def test_two_copies_that_have_parted_ways_refuse_each_others_trials():
    ours = explore(build(), 5)
    theirs = copy.deepcopy(ours)
    theirs.observe(np.zeros(7), [1, 0])
    ours.ask(4)
    with pytest.raises(InputError, match="another Explorer"):
        ours.tell(theirs.ask(4), np.zeros((4, 2)))


@pytest.mark.parametrize("method", ["frontier", "sagg-riac", "hervouet", "actuator-riac"])
def test_a_withdrawn_record_leaves_no_trace_in_what_follows(method, tmp_path):
    def after(wrong):
        explorer = explore(build(method, warmup=20), 10)
        trials = explorer.ask(1)
        explorer.tell(trials, wrong)
        if method != "actuator-riac":  # Which trial the record was for matters to the tries left.
            assert explorer.support(wrong).gaps == 0
        explorer.withdraw(trials)
        assert explorer.rollouts == 80
        return explorer

    first, second = after([-1.4, 1.4]), after([-1.3, -1.4])
    assert first.support([-1.4, 1.4]).outside
    np.testing.assert_array_equal(first.reach([-1.4, 1.4]), second.reach([-1.4, 1.4]))
    np.testing.assert_array_equal(first.view.competences, second.view.competences)
    first.save(tmp_path)
    futures = [explore(each, 3).ask(8).actions for each in (first, second, Explorer.load(tmp_path))]
    np.testing.assert_array_equal(futures[0], futures[1])
    np.testing.assert_array_equal(futures[0], futures[2])


def test_a_model_that_was_trained_on_bad_records_forgets_them():
    actions = ARM.action_space.sample(np.random.default_rng(0), 600)
    explorer, outcomes = Explorer(ARM.action_space, ARM.goal_space), ARM.rollout(actions)
    explorer.observe(actions[:300], outcomes[:300])
    swapped = explorer.observe(actions[300:], outcomes[300:, ::-1])

    def error():
        return np.linalg.norm(ARM.rollout(explorer.reach(outcomes[300:])) - outcomes[300:], axis=1)

    before = error().mean()
    explorer.withdraw(swapped)
    assert error().mean() < min(before / 5, explorer.support(outcomes[300:]).gaps.mean() / 2)


def test_a_part_that_was_passed_as_an_object_forgets_too():
    class Summing:
        total = 0.0

        def update(self, view):
            self.total = max(self.total, view.memory.outcomes.max())

        def reach(self, goals, contexts, view):
            return np.full((len(goals), 1), self.total)

        def get_state(self):
            return self.total

        def set_state(self, state):
            self.total = state

    line = Box([0], [1])
    explorer = Explorer(line, line, method="sagg-random", inverse=Summing())
    explorer.withdraw(explorer.observe([0.1, 0.2], [0.3, 0.9])[1])
    assert explorer.reach([0]).tolist() == [[0.3]]


def test_withdrawn_rollouts_stay_out_of_a_folders_tables_and_are_never_lost(tmp_path, caplog):
    explorer = build()
    explorer.tell(explorer.ask(3), [[0, 0], [1, 1], [0, 1]], {"note": ["a", "b", "c"]})
    stale = copy.deepcopy(explorer)
    explorer.withdraw([1])
    explorer.save(tmp_path)
    stale.save(tmp_path)
    assert "left as it is" in caplog.text
    with pytest.raises(InputError, match="withdrawn"):
        explore(stale, 1).save(tmp_path)
    run = autotelic.load(tmp_path)
    assert (run.ids.tolist(), run.metadata) == ([0, 2], {0: {"note": "a"}, 1: {"note": "c"}})
    assert Explorer.load(tmp_path).trials.outcomes[1].tolist() == [1, 1]


@pytest.mark.parametrize("method", ["frontier", "sagg-riac", "actuator-random"])
def test_a_program_that_starts_afresh_and_observes_its_log_asks_for_new_actions(method):
    def log():
        actions = np.empty((0, 7))
        for _ in range(8):
            explorer = build(method)
            explorer.observe(actions, ARM.rollout(actions))
            actions = np.vstack([actions, explorer.ask(5).actions])
        return actions

    assert len(np.unique(log(), axis=0)) == 40
    np.testing.assert_array_equal(log(), log())


@pytest.mark.parametrize("method", ["frontier", "sagg-riac"])
def test_threads_share_an_explorer(method):
    explorer, usual = build(method, warmup=20), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with concurrent.futures.ThreadPoolExecutor(4) as threads:
            list(threads.map(lambda _: explore(explorer, 40, size=2).reach([0, 1]), range(4)))
    finally:
        sys.setswitchinterval(usual)
    assert sorted(explorer.trials.ids) == list(range(320))
    np.testing.assert_allclose(explorer.trials.outcomes, ARM.rollout(explorer.trials.actions))


def test_ctrl_c_at_any_line_takes_effect_after_a_whole_step():
    def step(explorer):
        trials = explorer.pending or explorer.ask(8)
        explorer.tell(trials, ARM.rollout(trials.actions))

    start = explore(build(partitioner={"size": 4, "candidates": 2}, warmup=8), 4)
    expected = explore(copy.deepcopy(start), 2).ask(8).actions
    for line in range(0, 100_000, 7):
        explorer, lines = copy.deepcopy(start), iter(range(10**9))

        def trace(frame, event, _, lines=lines, line=line):
            if "autotelic" in frame.f_globals["__name__"] and next(lines) == line:
                signal.raise_signal(signal.SIGINT)
            return trace

        sys.settrace(trace)
        try:
            step(explorer)
            break
        except KeyboardInterrupt:
            pass
        finally:
            sys.settrace(None)
        while explorer.rollouts < 48:
            step(explorer)
        np.testing.assert_array_equal(explorer.ask(8).actions, expected)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert line > 500


def test_a_second_ctrl_c_gets_through_a_component_that_hangs():
    class Stuck:
        def select(self, n, view):
            for _ in range(3):
                signal.raise_signal(signal.SIGINT)
                presses.append(1)

    explorer, presses = build(selector=Stuck, warmup=0), []
    explorer.observe(np.zeros(7), [1, 0])
    with pytest.raises(KeyboardInterrupt):
        explorer.ask(1)
    assert (len(presses), len(explorer.pending)) == (1, 0)


@pytest.mark.parametrize("name", ["action_space", "goal_space", "context_space", "origin"])
def test_its_spaces_cannot_be_changed(name):
    with pytest.raises(InputError, match="prior"):
        setattr(build(), name, Box([0] * 7, [2] * 7))


@pytest.mark.parametrize("bounds", [[1e18, 1e18], [2, 1e9]])
def test_bounds_too_wide_to_tell_outcomes_apart_are_refused(bounds):
    explorer = Explorer(ARM.action_space, Box(-np.array(bounds), bounds), method="sagg-riac")
    explore(explorer, 1)
    for use in (explorer.ask, lambda: explorer.reach([0, 1])):
        with pytest.raises(InputError, match="too wide"):
            use()
    assert len(explorer.trials.outcomes) == 8


def test_wide_bounds_are_fine_for_large_outcomes():
    explorer = Explorer(
        ARM.action_space, Box([-1e18] * 2, [1e18] * 2), method="sagg-riac", inverse="nearest"
    )
    explore(explorer, 40, lambda actions: 1e17 * ARM.rollout(actions))
    assert np.linalg.norm(ARM.rollout(explorer.reach([7e16, 3e16])) - [0.7, 0.3]) < 0.1


@pytest.mark.parametrize("glitches", [1, 6])
def test_a_glitch_vouches_for_no_goal(glitches):
    explorer = explore(build(), 100)
    for i in range(glitches):
        explorer.observe(np.zeros(7), [20 + 3 * i, 10 * (-1) ** i])
    assert explorer.support([[15, 0], [19, 9], [0.8, 0.2]]).outside.tolist() == [True, True, False]


@pytest.mark.parametrize("method", ["sagg-riac", "hervouet"])
@pytest.mark.parametrize("batch", [1, 16])
def test_an_action_that_failed_is_not_tried_again(method, batch):
    def over_a_table(actions):
        lowest = np.sin(actions.cumsum(axis=1)).cumsum(axis=1).min(axis=1, keepdims=True) / 7
        return np.where(lowest < -0.1, np.nan, ARM.rollout(actions))

    explorer, failed = build(method), set()
    while explorer.rollouts < 800:
        trials = explorer.ask(batch)
        assert not failed & {*map(bytes, trials.actions)}
        explorer.tell(trials, outcomes := over_a_table(trials.actions))
        failed |= {*map(bytes, trials.actions[np.isnan(outcomes[:, 0])])}
    assert len(failed) > 50


def test_a_competence_or_a_metric_that_would_change_nothing_is_refused():
    class Guessed:
        def noise(self, memory):
            return 0.25

        def context_scale(self, memory):
            return 1.0

    for method, part in [
        ("frontier", {"competence": "squared"}),
        ("sagg-riac", {"metric": Guessed}),
    ]:
        with pytest.raises(InputError, match="would ignore"):
            build(method, **part)
    assert build("frontier", metric=Guessed, competence="relative").view.memory.noise == 0.25
    assert build("frontier", competence="squared", selector="modes").rollouts == 0


def test_a_view_cannot_be_changed_and_says_whether_it_is_exploring():
    class Spy:
        def reach(self, goals, contexts, view):
            seen.append(view.exploring)
            with pytest.raises(AttributeError):
                view.horizon = 5
            return view.memory.actions[[0] * len(goals)]

    explorer, seen = build(inverse=Spy, warmup=0), []
    explorer.observe(np.zeros(7), [1, 0])
    explorer.ask(1)
    explorer.reach([0, 1])
    assert seen == [True, False]


def test_another_inverse_model_learns_from_a_saved_explorer(tmp_path):
    explorer = explore(build(), 40, size=16)
    explorer.save(tmp_path)
    goals = ARM.rollout(ARM.action_space.sample(np.random.default_rng(1), 100))
    loaded = Explorer.load(tmp_path, inverse="model")
    misses = np.linalg.norm(ARM.rollout(loaded.reach(goals)) - goals, axis=1)
    assert misses.mean() < explorer.support(goals).gaps.mean() / 2
    assert explore(Explorer.load(tmp_path, selector="uniform"), 2).rollouts == 656
