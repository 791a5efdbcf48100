"""Folders that earlier releases wrote, which saved/make.py made, must open and resume.

format-1-more has other methods and parts, as the release of format 1 stored them.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import autotelic
from autotelic.storage.files import read_tree
from autotelic.storage.migrations import FORMAT

SAVED = Path(__file__).with_name("saved")


def copies_of(pattern):
    @pytest.fixture(params=sorted(SAVED.glob(pattern)), ids=lambda p: f"{p.parent.name}/{p.name}")
    def copied(request, tmp_path):
        return shutil.copytree(request.param, tmp_path / "copy")

    return copied


old_run, old_explorer = copies_of("format-?/run-*"), copies_of("*/explorer")
other_run, observed = copies_of("*-more/run-*"), copies_of("*-more/observed")


@pytest.fixture
def contents():
    return lambda folder: {file: file.read_bytes() for file in folder.rglob("*.*")}


def test_every_format_has_its_folders():
    for version in range(1, FORMAT + 1):
        for name in ("run-sagg-riac", "explorer"):
            manifest = json.loads((SAVED / f"format-{version}" / name / "run.json").read_text())
            assert manifest["format"] == version


def test_an_old_run_opens_and_is_extended(old_run):
    before = autotelic.load(old_run)
    actions, arm = before.actions, autotelic.make("environment", "arm", joints=3)
    np.testing.assert_allclose(before.outcomes, arm.rollout(actions), atol=0.06)
    assert [test.rollouts for test in before.evaluations] == [104, 200]
    assert before.evaluations[-1].error == before.error

    after = autotelic.run({**before.config, "budget": 240}, old_run, report=False)
    assert after.rollouts == 240
    np.testing.assert_array_equal(after.actions[:200], actions)
    assert after.error < after.summary["standing_still_error"] / 2


def test_an_old_explorer_goes_on_and_is_saved_again(old_explorer):
    explorer, arm = (
        autotelic.Explorer.load(old_explorer),
        autotelic.make("environment", "arm", joints=3),
    )
    assert (explorer.rollouts, explorer.failures) == (200, 1)
    assert np.linalg.norm(arm.rollout(explorer.reach([0.8, 0.4])) - [0.8, 0.4]) < 0.2
    trials = explorer.ask(8)
    assert trials.ids[0] == 202
    explorer.tell(trials, arm.rollout(trials.actions))
    explorer.save(old_explorer)
    saved = autotelic.load(old_explorer)
    assert (saved.rollouts, saved.metadata[199]) == (208, {"batch": 24})


def test_any_old_run_reports_reaches_and_extends_with_what_it_had_learned(other_run, contents):
    stored = contents(other_run)
    before, explorer = autotelic.load(other_run), autotelic.Explorer.load(other_run)
    with np.load(other_run / "rollouts/000000.npz") as chunk:
        for column, name in [("action", "actions"), ("goal", "goals"), ("clock", "clock")]:
            np.testing.assert_array_equal(getattr(before, name), chunk[column])
    old = read_tree(other_run / "state.npz")["explorer"]
    (now,) = explorer.get_state()["groups"]
    if before.config["inverse"]["use"] == "model":  # Its tests are of a new kind, and made afresh.
        old["parts"]["inverse"]["own"] = {"tests": None, "seen": 120}
    np.testing.assert_equal({kind: now["parts"][kind] for kind in old["parts"]}, old["parts"])
    np.testing.assert_equal([now["regions"], now["clock"]], [old["regions"], old["clock"]])
    np.testing.assert_array_equal(explorer.view.competences, old["competences"])
    contexts = before.context_space and before.contexts[:3]
    assert explorer.reach(before.outcomes[:3], contexts).shape == (3, 2)
    assert contents(other_run) == stored

    assert autotelic.write_report(other_run).exists()
    after = autotelic.run({**before.config, "budget": 160}, other_run, report=False)
    np.testing.assert_array_equal(after.actions[:120], before.actions)
    assert after.rollouts == 160
    assert json.loads((other_run / "run.json").read_text())["format"] == FORMAT


def test_an_old_explorers_trials_can_be_told_and_withdrawn(observed):
    explorer = autotelic.Explorer.load(observed)
    pending = explorer.pending
    assert pending.ids.tolist() == [12, 13]
    with pytest.raises(autotelic.InputError, match=r"trials\.actions"):
        explorer.tell([12], [0.5, 0.5])  # Format 1 did not keep its action.
    pending.actions[:] = 0.1
    explorer.tell(pending, [[1, 0.1], [1, 0.1]])
    explorer.withdraw(explorer.trials[:2])
    explorer.ask(4)
    explorer.save(observed)
    run = autotelic.load(observed)
    assert run.ids.tolist() == [-1] * 38 + list(range(14))
    assert (run.failed.nonzero()[0].tolist(), run.metadata[0]) == ([1], {"n": 2})
