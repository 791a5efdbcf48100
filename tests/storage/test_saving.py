import pickle

import numpy as np
import pytest

import autotelic
from autotelic import Box, Explorer, InputError
from autotelic.host.registry import installed

ARM = autotelic.make("environment", "arm", goal_range=1)
NEEDS = {
    "frontier": {"forward": {"width": 8, "depth": 1, "steps": 0.1}},  # To be quick.
    "mcsagg-in-out": {"limits": {"centres": [0] * 7}},
}

MEASURE = """
class Counting:
    def __init__(self, calls=0):
        self.calls = calls
    def progress(self, competences, times):
        return float(len(competences))
    def interest(self, progress, counts):
        self.calls += 1
        return progress + self.calls % 3
    def get_state(self):
        return self.calls
    def set_state(self, state):
        self.calls = state
"""


def explore(explorer, batches, noise=0.0, metadata=None):
    for _ in range(batches):
        trials = explorer.ask(8)
        explorer.tell(trials, ARM.rollout(trials.actions) + noise, metadata)
    return explorer


def fresh(batches=6, **options):
    options = {"method": "sagg-riac", "horizon": 200, **options}
    return explore(Explorer(ARM.action_space, ARM.goal_space, **options), batches)


def assert_same_future(first, second):
    for explorer in (first, second):
        explore(explorer, 3)
    np.testing.assert_array_equal(first.ask(8).actions, second.ask(8).actions)


@pytest.mark.parametrize("method", [entry.name for entry in installed().of_kind("method")])
def test_a_loaded_explorer_goes_on_as_the_saved_one_does(method, tmp_path):
    seed = np.random.SeedSequence(4, spawn_key=(1,))
    explorer = fresh(method=method, seed=seed, **NEEDS.get(method, {}))
    waiting = explorer.ask(8)
    explorer.save(tmp_path)
    loaded = Explorer.load(tmp_path)
    explorer.tell(waiting, ARM.rollout(waiting.actions))
    loaded.tell(pickle.loads(pickle.dumps(waiting)), ARM.rollout(waiting.actions))
    assert_same_future(explorer, loaded)


def test_an_explorer_with_no_rollouts_can_be_saved(tmp_path):
    explorer = fresh(0)
    explorer.save(tmp_path)
    assert_same_future(explorer, Explorer.load(tmp_path))


def test_saving_again_and_after_loading_brings_the_folder_up_to_date(tmp_path):
    explorer = fresh()
    explorer.save(tmp_path)
    explore(explorer, 1).save(tmp_path)
    explore(Explorer.load(tmp_path), 1).save(tmp_path)
    assert_same_future(Explorer.load(tmp_path), explore(explorer, 1))


def test_a_script_that_is_run_again_saves_where_it_did_before(tmp_path, caplog):
    for batches in (3, 3, 4):
        explorer = fresh(0)
        for _ in range(batches):
            explore(explorer, 1, metadata={"force": np.nan}).save(tmp_path)
        assert Explorer.load(tmp_path).rollouts == 8 * batches
    assert "left as it is" in caplog.text


def test_an_earlier_stage_never_replaces_a_later_one(tmp_path):
    fresh(6).save(tmp_path)
    fresh(2).save(tmp_path)
    assert Explorer.load(tmp_path).rollouts == 48


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (lambda: fresh(seed=1), "actions differ"),
        (lambda: explore(fresh(0), 6, noise=1e-9), "outcomes differ"),
        (lambda: fresh(), "metadata differ"),
        (lambda: fresh(method="sagg-random"), "method is sagg-riac"),
        (lambda: fresh(interest={"window": 6}), "interest is"),
        (lambda: Explorer(Box([0], [1]), Box([0], [1]), method="sagg-riac"), "spaces"),
    ],
)
def test_another_run_is_never_overwritten(other, reason, tmp_path):
    explore(fresh(0), 1, metadata={"day": 1}).save(tmp_path)
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.*")}
    with pytest.raises(InputError, match=f"another run.*{reason}"):
        other().save(tmp_path)
    assert {file: file.read_bytes() for file in tmp_path.rglob("*.*")} == before


def test_two_that_were_loaded_from_one_folder_cannot_both_save_to_it(tmp_path):
    fresh().save(tmp_path)
    first, second = Explorer.load(tmp_path), Explorer.load(tmp_path)
    explore(first, 1).save(tmp_path)
    with pytest.raises(InputError, match="another run"):
        explore(second, 2, noise=0.01).save(tmp_path)


def test_an_explorer_from_a_run_is_saved_elsewhere(tmp_path):
    config = {"environment": "arm", "method": "sagg-riac", "budget": 20, "evaluation": {"count": 0}}
    explorer = Explorer.load(autotelic.run(config, tmp_path / "run", report=False).folder)
    with pytest.raises(InputError, match="another run"):
        explorer.save(tmp_path / "run")
    explorer.save(tmp_path / "own")
    assert Explorer.load(tmp_path / "own").rollouts == 20


def test_an_object_is_passed_again_and_gets_its_state_back(tmp_path):
    exec(MEASURE, classes := {})
    explorer = fresh(interest=classes["Counting"]())
    explorer.save(tmp_path)
    explore(explorer, 3).save(tmp_path)
    with pytest.raises(InputError, match=r"load\(folder, interest="):
        Explorer.load(tmp_path)
    loaded = Explorer.load(tmp_path, interest=classes["Counting"]())
    assert_same_future(explorer, loaded)
    loaded.save(tmp_path)


def test_a_file_runs_only_if_trusted_and_from_where_the_user_has_it(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(MEASURE)
    explorer = fresh(interest=f"{file}:Counting")
    explorer.save(tmp_path / "saved")
    (tmp_path / "elsewhere").mkdir()
    moved = file.rename(tmp_path / "elsewhere" / "mine.py")
    file.write_text("raise SystemExit('This is not the file that was trusted.')")
    with pytest.raises(InputError, match="--trust"):
        Explorer.load(tmp_path / "saved")
    loaded = Explorer.load(tmp_path / "saved", trust=moved)
    assert_same_future(explorer, loaded)
    loaded.save(tmp_path / "saved")
