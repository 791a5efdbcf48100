"""A folder with files missing is refused, and one that a kill or a writer leaves is not."""

import json
import shutil
from pathlib import Path

import pytest

import autotelic
from autotelic import InputError
from autotelic.storage import folder as folders

SAVED = Path(__file__).with_name("saved") / "format-1"
SNAPSHOTS = [f"snapshots/{rollouts:09d}.npz" for rollouts in (32, 64, 96, 120)]
LOSSES = {
    "last snapshot": SNAPSHOTS[3:],
    "late snapshots": SNAPSHOTS[2:],
    "late snapshots and summary": [*SNAPSHOTS[1:], "summary.json"],
    "middle snapshot": SNAPSHOTS[1:2],
    "first snapshot": SNAPSHOTS[:1],
    "snapshots": ["snapshots"],
    "snapshots and summary": ["snapshots", "summary.json"],
    "rollouts and state": ["rollouts", "state.npz"],
    "all but the summary": ["rollouts", "state.npz", "snapshots", "tests.npz"],
    "all but the snapshots": ["rollouts", "state.npz", "summary.json", "tests.npz"],
    **{name: [name] for name in ("rollouts", "state.npz", "tests.npz", "summary.json", "run.json")},
}


def lose(folder, names):
    for path in map(folder.joinpath, names):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def assert_refused(folder, contents, *openings):
    before = contents(folder)
    for opening in (autotelic.load, autotelic.write_report, *openings):
        with pytest.raises(InputError, match="is missing"):
            opening(folder)
    assert contents(folder) == before


@pytest.mark.parametrize("loss", LOSSES)
def test_a_run_with_files_missing_is_refused(loss, originals, config, contents, tmp_path):
    folder = originals("run", tmp_path / "run")
    lose(folder, LOSSES[loss])
    assert_refused(
        folder,
        contents,
        autotelic.Explorer.load,
        lambda out: autotelic.run(config, out),
        lambda out: autotelic.run(config | {"budget": 200}, out),
        lambda out: autotelic.run(config | {"method": "sagg-random"}, out),
    )


@pytest.mark.parametrize("loss", LOSSES)
def test_a_study_with_files_missing_is_refused(loss, originals, study_config, contents, tmp_path):
    folder = originals("study", tmp_path / "study")
    lose(folder / "runs/b/1", LOSSES[loss])
    assert_refused(folder, contents, lambda out: autotelic.compare(study_config, out, jobs=1))


@pytest.mark.parametrize("name", ["", "run.json", "rollouts", "state.npz", "summary.json"])
def test_a_run_that_has_lost_its_pilot_is_refused(name, originals, config, contents, tmp_path):
    folder = originals("piloted", tmp_path / "run")
    lose(folder / "pilot", [name])
    config = config | {"method": "mcsagg-in-out"}
    assert_refused(folder, contents, lambda out: autotelic.run(config, out))


@pytest.mark.parametrize(
    "names", [["snapshots/000000200.npz"], ["snapshots/000000104.npz"], ["rollouts", "state.npz"]]
)
def test_an_old_run_with_files_missing_is_refused(names, contents, tmp_path):
    folder = shutil.copytree(SAVED / "run-sagg-riac", tmp_path / "run")
    config = autotelic.load(folder).config
    lose(folder, names)
    assert_refused(folder, contents, lambda out: autotelic.run(config, out))


def test_every_snapshot_that_the_summary_lists_must_be_there(config, tmp_path):
    """The schedule cannot tell that one is lost if the next came within a batch of it."""
    summary = autotelic.run(config | {"budget": 65}, tmp_path, report=False).summary
    (tmp_path / "summary.json").write_text(json.dumps({"snapshots": [32, 64, 65]} | summary))
    lose(tmp_path, SNAPSHOTS[1:2])
    with pytest.raises(InputError, match=r"064\.npz is missing"):
        autotelic.load(tmp_path)


def test_a_state_from_before_the_latest_test_is_refused(config, tmp_path):
    autotelic.run(config | {"budget": 64}, tmp_path, report=False)
    earlier = (tmp_path / "state.npz").read_bytes()
    autotelic.run(config, tmp_path, report=False)
    (tmp_path / "state.npz").write_bytes(earlier)
    with pytest.raises(InputError, match=r"state\.npz is older"):
        autotelic.load(tmp_path)


def test_a_deleted_run_of_a_study_is_made_again(originals, study_config, tmp_path):
    folder = originals("study", tmp_path / "study")
    before = autotelic.load(folder).results
    lose(folder, ["runs/b/1"])
    assert autotelic.compare(study_config, folder, jobs=1, report=False).results == before


class Unplugged:
    simulated = True
    action_space = goal_space = autotelic.Box([0, 0], [1, 1])
    test_goals = ((0.5, 0.5),)

    def rollout(self, actions):
        return actions * float("nan")


def test_a_folder_opens_after_every_write_and_deletion(config, monkeypatch, tmp_path):
    """Through a false start, a pilot, several chunks and an extension."""
    out, seen = tmp_path / "run", []

    def then_open(change):
        def changed(path, *arguments, **options):
            change(path, *arguments, **options)
            if (out / "run.json").exists():
                seen.append(autotelic.load(out).rollouts)

        return changed

    monkeypatch.setattr(folders, "_CHUNK", 50)
    monkeypatch.setattr(Path, "replace", then_open(Path.replace))
    monkeypatch.setattr(Path, "unlink", then_open(Path.unlink))
    with pytest.raises(autotelic.ComponentError):
        autotelic.run(config | {"environment": Unplugged}, out, report=False)
    for budget in (61, 130):
        autotelic.run(config | {"method": "mcsagg-in-out", "budget": budget}, out, report=False)
    assert {0, 61, 130} < set(seen)


@pytest.mark.parametrize("reader", ["read_json", "read_tree"])
def test_a_run_that_gets_on_between_two_reads_opens(reader, config, monkeypatch, tmp_path):
    out, read = tmp_path / "run", getattr(folders, reader)
    autotelic.run(config | {"budget": 32}, out, report=False)

    def overtaken(path, *arguments):
        if path.name != "run.json":
            monkeypatch.undo()
            autotelic.run(config, out, report=False)
        return read(path, *arguments)

    monkeypatch.setattr(folders, reader, overtaken)
    assert autotelic.load(out).rollouts == 120
