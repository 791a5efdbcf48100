"""The table agrees with a plain list of what happened, whatever the order of events."""

import tempfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autotelic import Box, Explorer, InputError

SPACE = Box([0, 0], [10, 10])
EVENT = st.tuples(
    st.sampled_from(["ask", "ask", "tell", "tell", "observe", "withdraw", "reload"]),
    st.integers(0, 5),
)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(events=st.lists(EVENT, min_size=10, max_size=30))
def test_every_status_is_right_after_any_events(events):
    explorer, rng = Explorer(SPACE, SPACE, method="sagg-riac", warmup=2), np.random.default_rng(0)
    actions, status, told = {}, {}, []

    def results(ids):
        failed = rng.random(len(ids)) < 0.3
        status.update(zip(ids, np.where(failed, "failed", "succeeded").tolist(), strict=True))
        told.extend(ids)
        return np.where(failed[:, None], np.nan, np.reshape([actions[i] for i in ids], (-1, 2)) / 2)

    with tempfile.TemporaryDirectory() as folder:
        for event, n in events:
            if event == "ask":
                trials = explorer.ask(n)
                actions.update(zip(trials.ids.tolist(), trials.actions, strict=True))
                status.update(dict.fromkeys(trials.ids.tolist(), "pending"))
            elif event == "tell":
                ids = rng.permutation(explorer.pending.ids)[:n].tolist()
                explorer.tell(ids, results(ids))
            elif event == "observe":
                ids = [min([-1, *actions]) - 1 - i for i in range(n)]
                actions.update(zip(ids, done := SPACE.sample(rng, n), strict=True))
                assert explorer.observe(done, results(ids)).ids.tolist() == ids
            elif event == "withdraw":
                ids = rng.permutation(list(status))[: n // 2].tolist()
                status.update(dict.fromkeys(ids, "withdrawn"))
                explorer.withdraw(ids)
            else:
                explorer.save(folder)
                explorer = Explorer.load(folder)

            order, memory = told + sorted(status.keys() - {*told}), explorer.view.memory
            assert explorer.trials.ids.tolist() == order
            assert explorer.trials.status.tolist() == [status[i] for i in order]
            for each in ("pending", "succeeded", "failed", "withdrawn"):
                records, ids = memory.trials(each), [i for i in order if status[i] == each]
                assert records.ids.tolist() == ids
                assert records.actions.ravel() * 10 == pytest.approx(
                    np.ravel([actions[i] for i in ids])
                )
            np.testing.assert_array_equal(memory.actions, memory.trials("succeeded").actions)
            np.testing.assert_allclose(memory.outcomes, memory.actions / 2)
            assert explorer.rollouts == sum(s in ("succeeded", "failed") for s in status.values())


def test_components_get_the_latest_trials_of_a_status_in_the_unit_box():
    explorer = Explorer(SPACE, SPACE, method="sagg-random", warmup=0)
    explorer.observe([[1, 1], [2, 2], [3, 3], [4, 4]], [None, [5, 5], None, None])
    goals, memory = explorer.ask(2).goals, explorer.view.memory
    assert memory.trials("failed", 2).actions[:, 0].tolist() == [0.3, 0.4]
    assert memory.trials("failed", 2).times.tolist() == [3, 4]
    assert memory.trials("pending").goals == pytest.approx(goals / 10)
    with pytest.raises(InputError, match='Did you mean "failed"'):
        memory.trials("faild")
