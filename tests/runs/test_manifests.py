"""A folder that holds anything of worth is never overwritten, and any other is no obstacle."""

import json

import numpy as np
import pytest

import autotelic
from autotelic import ComponentError, InputError


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 1}, "seed was 0, and is now 1"),
        ({"budget": 80}, "budget was 120"),
        ({"batch": 4}, "batch"),
        ({"interest": {"window": 6}}, "interest.window"),
        ({"method": "sagg-random"}, "method"),
        ({"environment": "arm"}, "environment.use"),
        ({"evaluation": {"count": 2, "every": 40}}, "evaluation.count"),
    ],
)
def test_a_changed_config_is_refused_with_what_differs(change, named, run, contents):
    folder = run().folder
    before = contents(folder)
    with pytest.raises(InputError, match=named):
        run(**change)
    assert contents(folder) == before


def test_spelling_out_a_default_is_no_change(run):
    window = run().config["interest"]["window"]
    assert run(interest={"use": "progress", "window": window}, budget=128).rollouts == 128


def test_an_option_that_a_component_gained_since_is_no_change(run):
    file = run().folder / "run.json"
    manifest = json.loads(file.read_text())
    del manifest["config"]["interest"]["window"]
    file.write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=r"interest\.window"):
        run(interest={"window": 6})
    assert run(budget=128).rollouts == 128


def test_changed_test_goals_are_refused(run, tmp_path):
    goals = tmp_path / "goals.csv"
    goals.write_text("x,y\n0.5,0.25\n")
    run(evaluation={"goals": goals})
    goals.write_text("x,y\n0.5,0.5\n")
    with pytest.raises(InputError, match=r"goals\.csv have changed"):
        run(evaluation={"goals": goals})


@pytest.mark.parametrize("name", ["summary.json", "results.csv", "study.json", "report.html"])
def test_other_results_in_the_folder_are_not_overwritten(name, run, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        run()
    assert [file.read_text() for file in (tmp_path / "run").iterdir()] == ["mine"]


def test_a_saved_explorer_is_not_overwritten_even_if_empty(run, parts, tmp_path):
    explorer = autotelic.Explorer(
        parts.Plain.action_space, parts.Plain.goal_space, method="sagg-riac"
    )
    explorer.save(tmp_path / "run")
    with pytest.raises(InputError, match="saved Explorer"):
        run()


def test_a_refused_config_leaves_no_folder(run, tmp_path):
    with pytest.raises(InputError, match=r"nowhere\.csv"):
        run(evaluation={"goals": "nowhere.csv"})
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("method", ["sagg-riac", "mcsagg-in-out"])
def test_a_run_that_died_before_any_rollout_may_be_replaced(method, run, results, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("MISHAP", "crash:0")
        with pytest.raises(ComponentError, match="whatever the action"):
            run(method=method)
    other = {"environment": "arm", "budget": 64}
    assert results(run(**other)) == results(run("whole", **other))


@pytest.mark.parametrize("method", ["sagg-riac", "mcsagg-in-out"])
def test_a_run_whose_rollouts_all_failed_starts_afresh(method, run, results, parts, monkeypatch):
    class Unplugged(parts.Plain):
        test_goals, gain = parts.Worn.test_goals, np.nan

        def rollout(self, actions):
            return self.gain * super().rollout(actions)

    for _ in range(2):
        with pytest.raises(ComponentError, match=r"120 rollouts .* all failed.* starts afresh"):
            run(environment=Unplugged, method=method)
    monkeypatch.setattr(Unplugged, "gain", 1)
    mended = run(environment=Unplugged, method=method)
    assert results(mended) == results(run("whole", environment=Unplugged, method=method))


FILES = ["run.json", "state.npz", "rollouts/000000.npz", "tests.npz", "snapshots/000000120.npz"]


def flip_bytes(file):
    data = file.read_bytes()
    file.write_bytes(data[:200] + bytes(255 - byte for byte in data[200:-200]) + data[-200:])


DAMAGE = {
    "emptied": lambda file: file.write_bytes(b""),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:100]),
    "scrambled": flip_bytes,
    "replaced": lambda file: file.write_text("[1, 2]"),
}


@pytest.mark.parametrize("name", [*FILES, "summary.json"])
def test_a_damaged_file_is_named_and_left_as_it_is(name, run, contents):
    folder = run().folder
    sound = (folder / name).read_bytes()
    for damage in DAMAGE.values():
        (folder / name).write_bytes(sound)
        damage(folder / name)
        before = contents(folder)
        with pytest.raises(InputError, match=name.rpartition("/")[2]):
            run(budget=200)
        assert contents(folder) == before


@pytest.mark.parametrize("name", FILES[:4])
def test_a_missing_file_stops_the_run_and_nothing_is_overwritten(name, run, contents):
    folder = run().folder
    (folder / name).unlink()
    before = contents(folder)
    with pytest.raises(InputError, match=name.rpartition("/")[2]):
        run(budget=200)
    assert contents(folder) == before


def test_a_manifest_that_lacks_any_entry_is_named(run):
    file = run().folder / "run.json"
    manifest = json.loads(file.read_text())
    for key in manifest.keys() - {"code", "units", "real"}:
        file.write_text(json.dumps({k: v for k, v in manifest.items() if k != key}))
        with pytest.raises(InputError, match=r"run\.json is damaged"):
            run(budget=200)


def test_a_newer_folder_asks_for_an_upgrade(run, contents):
    folder = run().folder
    file = folder / "run.json"
    file.write_text(json.dumps({"format": 999}))
    before = contents(folder)
    for opening in (autotelic.load, autotelic.Explorer.load, lambda _: run()):
        with pytest.raises(InputError, match=r"run\.json has format 999.*Upgrade"):
            opening(folder)
    assert contents(folder) == before
