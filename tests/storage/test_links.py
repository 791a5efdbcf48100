"""No command writes or deletes outside its folder, whatever in the folder is a link."""

import contextlib
import json
import shutil
import sys

import pytest

import autotelic
from autotelic import AutotelicError, InputError
from autotelic.scaffold.project import create
from autotelic.storage.files import replacing
from autotelic.studies.transfer import deliver

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")

FILES = ("report.html", "results.csv", "figures/curves.svg", "figures/ranking.csv")


@pytest.fixture
def outside(tmp_path):
    (tmp_path / "outside").mkdir()
    for name in ("curves.svg", "ranking.csv", "thesis.txt"):
        (tmp_path / "outside" / name).write_text("mine")
    return tmp_path / "outside"


def move_out(path, outside):
    """Leave a link in the place of a file or a folder."""
    path.symlink_to(shutil.move(path, outside / path.name))


@pytest.mark.parametrize("kind", ["run", "study"])
def test_a_report_refuses_linked_figures(kind, originals, outside, contents, tmp_path):
    folder = originals(kind, tmp_path / kind)
    (folder / "figures").symlink_to(outside)
    before = contents(tmp_path)
    with pytest.raises(InputError, match="figures is a link"):
        autotelic.write_report(folder)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_linked_files_and_drafts_are_not_written_through(
    link, originals, config, outside, contents, tmp_path
):
    folder = originals("run", tmp_path / "run")
    (folder / "figures").mkdir()
    saved = ("run.json", "state.npz", "summary.json", "rollouts/000000.npz")
    for path in map(folder.joinpath, saved):
        getattr(path, link)(shutil.move(path, outside / path.name))
    for path in map(folder.joinpath, FILES):
        getattr(path, link)(outside / "thesis.txt")
    for path in map(folder.joinpath, (*FILES, *saved)):
        getattr(path.with_name(f".{path.name}.tmp"), link)(outside / "thesis.txt")
    before = contents(outside)
    assert autotelic.run(config | {"budget": 128}, folder).rollouts == 128
    assert "<svg" in (folder / "report.html").read_text("utf-8")
    assert contents(outside) == before


@pytest.mark.parametrize("name", [".lock", ".lease"])
@pytest.mark.parametrize(
    ("link", "target"),
    [("symlink_to", "thesis.txt"), ("symlink_to", "absent"), ("hardlink_to", "thesis.txt")],
)
def test_a_linked_lock_harms_nothing(name, link, target, config, outside, contents, tmp_path):
    (tmp_path / "run").mkdir()
    getattr(tmp_path / "run" / name, link)(outside / target)
    before = contents(outside)
    refused = pytest.raises(InputError, match="is a link")
    with refused if link == "symlink_to" else contextlib.nullcontext():
        autotelic.run(config | {"budget": 8}, tmp_path / "run", report=False)
    assert contents(outside) == before


@pytest.mark.parametrize("name", ["rollouts", "snapshots", "pilot", "pilot/rollouts"])
def test_a_run_with_a_linked_folder_is_read_but_not_written(
    name, originals, config, outside, contents, tmp_path
):
    folder = originals("piloted", tmp_path / "run")
    move_out(folder / name, outside)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"{name} is a link"):
        autotelic.run(config | {"method": "mcsagg-in-out", "budget": 200}, folder)
    assert autotelic.load(folder).rollouts == 120
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["runs", "runs/a", "runs/a/0", "runs/a/0/snapshots"])
def test_a_study_with_a_linked_folder_is_read_but_not_written(
    name, originals, study_config, outside, contents, tmp_path
):
    folder = originals("study", tmp_path / "study")
    move_out(folder / name, outside)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"{name} is a link"):
        autotelic.compare(study_config | {"budget": 128}, folder, jobs=1)
    assert len(autotelic.load(folder).finished["a"]) == 2
    assert contents(tmp_path) == before


def test_an_explorer_is_not_saved_through_a_link(outside, contents, tmp_path):
    box = autotelic.Box([0, 0], [1, 1])
    explorer = autotelic.Explorer(box, box, method="sagg-riac")
    explorer.save(tmp_path / "saved")
    (tmp_path / "saved/rollouts").symlink_to(outside)
    trials = explorer.ask(4)
    explorer.tell(trials, trials.actions)
    before = contents(tmp_path)
    with pytest.raises(InputError, match="rollouts is a link"):
        explorer.save(tmp_path / "saved")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["link", "link/below"])
def test_the_folder_itself_may_be_a_link_or_lie_under_one(name, config, outside, tmp_path):
    (tmp_path / "link").symlink_to(outside)
    for budget in (32, 40):
        run = autotelic.run(config | {"budget": budget}, tmp_path / name, report=False)
    assert run.rollouts == 40


def test_names_in_a_study_lead_nowhere_else(originals, outside, contents, tmp_path):
    folder = originals("study", tmp_path / "study")
    manifest = json.loads((folder / "study.json").read_text())
    for name in ("../../outside", str(outside), ".."):
        manifest["variants"][name] = manifest["variants"]["a"]
    (folder / "study.json").write_text(json.dumps(manifest))
    before = contents(outside)
    assert autotelic.write_report(folder).exists()
    assert contents(outside) == before


@pytest.mark.parametrize("name", [".0.incoming", ".0.sent", "0"])
def test_a_run_from_a_cluster_is_not_delivered_through_a_link(name, outside, contents, tmp_path):
    (tmp_path / name).symlink_to(outside)
    before = contents(outside)
    deliver({"thesis.txt": b"theirs"}, tmp_path / "0")
    assert (tmp_path / "0/thesis.txt").read_text() == "theirs"
    assert contents(outside) == before


def test_names_from_a_cluster_lead_nowhere_else(outside, contents, tmp_path):
    before = contents(outside)
    for name in ("../outside/thesis.txt", str(outside / "thesis.txt")):
        with pytest.raises(AutotelicError, match="outside"):
            deliver({"run.json": b"{}", name: b"theirs"}, tmp_path / "0")
    assert contents(outside) == before


@pytest.mark.parametrize(("name", "target"), [("src", ""), ("README.md", "absent")])
def test_a_new_project_is_not_written_through_a_link(name, target, outside, contents, tmp_path):
    (tmp_path / "my-idea").mkdir()
    (tmp_path / "my-idea" / name).symlink_to(outside / target)
    before = contents(tmp_path)
    with pytest.raises(InputError, match="in use"):
        create(tmp_path / "my-idea", "interest")
    assert contents(tmp_path) == before


def test_two_writers_of_one_file_keep_their_drafts_apart(tmp_path):
    with replacing(tmp_path / "report.html") as slow:
        slow.write(b"the slow one's")
        with replacing(tmp_path / "report.html") as quick:
            quick.write(b"the quick one's, which is longer")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"the slow one's"]
