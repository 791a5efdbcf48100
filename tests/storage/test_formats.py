"""Folders that earlier releases wrote, which saved/make.py made, must open and resume."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import autotelic
from autotelic.storage.folder import FORMAT

SAVED = Path(__file__).with_name("saved")


def copies_of(pattern):
    @pytest.fixture(params=sorted(SAVED.glob(pattern)), ids=lambda p: f"{p.parent.name}/{p.name}")
    def copied(request, tmp_path):
        return shutil.copytree(request.param, tmp_path / "copy")

    return copied


old_run, old_explorer = copies_of("*/run-*"), copies_of("*/explorer")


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
