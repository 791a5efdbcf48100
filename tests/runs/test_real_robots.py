"""A robot that does not say it is simulated moves only when asked to, and no move is lost."""

import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
import tomli_w
from click.testing import CliRunner

import autotelic
from autotelic import ComponentError, InputError
from autotelic.cli import main
from autotelic.conformance import conformance_tests

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
TESTED = {"count": 6, "every": 16}


@pytest.fixture
def real(run, rig):
    """Make or resume a run of random actions, which never repeat, on the rig."""

    def real(name="run", **changes):
        config = {"environment": rig.use, "method": "actuator-random", "inverse": "nearest"}
        return run(name, **config | {"budget": 32, "evaluation": {}} | changes)

    return real


@pytest.fixture
def mishap(monkeypatch):
    return lambda text: monkeypatch.setenv("RIG_MISHAP", text)


@pytest.fixture
def cli(tmp_path, monkeypatch, rig):
    monkeypatch.chdir(tmp_path)
    config = {"environment": rig.use, "method": "sagg-riac", "budget": 40}
    (tmp_path / "run.toml").write_text(tomli_w.dumps(config))
    return lambda *words, **more: CliRunner().invoke(main, words, catch_exceptions=False, **more)


def promised(text):
    return int(re.search(r"(?:at most|up to) ([\d,]+) moves", text)[1].replace(",", ""))


@pytest.mark.parametrize("more", [{}, {"simulated": 1}, {"test_goals": [[0.5, 0.5]]}])
def test_it_makes_exactly_the_budgets_moves(more, real, rig, parts, caplog):
    result = real(environment=type("Mine", (parts.Rig,), more), budget=200)
    assert rig.events("rollout") == result.actions[:, None].tolist()
    assert (result.rollouts, len(rig.events("build")), result.error) == (200, 1, None)
    assert "evaluation.count" in caplog.text


def test_an_untested_run_shows_how_it_is_doing_and_can_be_tested_later(cli, rig, tmp_path):
    done = cli("run", "run.toml", "--out", "run", "--no-report")
    result = autotelic.load(tmp_path / "run")
    outcomes = result.outcomes
    gaps = [np.linalg.norm(outcomes[:i] - outcomes[i], axis=1).min() for i in range(20, 40)]
    spread = np.linalg.norm(outcomes - outcomes.mean(axis=0), axis=1)
    assert len(rig.moves()) == 40
    assert result.summary["recent_gap"] == pytest.approx(np.median(gaps))
    assert result.summary["spread"] == pytest.approx(np.median(spread))
    assert all("recent gap" in text for text in (done.stdout, done.stderr))

    advice = re.search(r"--set evaluation\S+", done.stdout)[0].split()
    tested = cli("run", "run.toml", "--out", "run", "--no-report", *advice)
    assert "Error on 20 test goals" in tested.stdout
    assert len(rig.moves()) - 40 == promised(tested.stderr) == 40


def test_a_stored_config_asks_for_no_tests(real, rig, tmp_path):
    autotelic.run(real().config, tmp_path / "again", report=False)
    assert len(rig.moves()) == 64


def test_a_run_from_before_robots_were_real_goes_on_without_tests(real, rig, parts, monkeypatch):
    monkeypatch.setattr(parts.Rig, "simulated", True, raising=False)
    file = real(environment=parts.Rig).folder / "run.json"
    manifest = json.loads(file.read_text())
    manifest["config"]["evaluation"]["search"] = 2_000
    file.write_text(
        json.dumps(
            {key: manifest[key] for key in manifest if key not in ("real", "code")} | {"format": 1}
        )
    )
    monkeypatch.delattr(parts.Rig, "simulated")
    before, old = len(rig.moves()), autotelic.load(file.parent)
    assert "search" not in old.config["evaluation"]
    result = real(environment=parts.Rig, budget=40)
    assert (len(rig.moves()) - before, result.error, len(result.test_goals)) == (8, None, 100)


@pytest.mark.parametrize(
    ("evaluation", "moves"), [(TESTED, 32 + 6 + 12), ({**TESTED, "search": 100}, 32 + 100 + 12)]
)
def test_tests_take_the_moves_that_were_announced(evaluation, moves, real, rig, caplog):
    result = real(evaluation=evaluation)
    assert len(rig.moves()) == promised(caplog.text) == moves
    assert len(rig.events("build")) == 1
    misses = np.linalg.norm(result.evaluations[-1].outcomes - result.test_goals, axis=1)
    assert result.error == pytest.approx(misses.mean())


def test_a_pilot_must_be_asked_for(real, rig, tmp_path, caplog):
    with pytest.raises(InputError, match=r"limits\.centres.* pilot = "):
        real(method="mcsagg-in-out")
    assert (rig.moves(), (tmp_path / "run").exists()) == ([], False)
    assert real(method="mcsagg-in-out", pilot=10).summary["pilot_rollouts"] == 10
    assert len(rig.moves()) == promised(caplog.text) == 42
    real("centred", method="mcsagg-in-out", limits={"centres": [0, 0, 0]})
    assert len(rig.moves()) == 42 + 32


@pytest.mark.parametrize("limit", [0.4, -0.5])
def test_an_action_that_raises_fails_alone_and_is_not_sent_again(limit, real, rig):
    result = real(environment={"use": rig.use, "limit": limit}, budget=200)
    assert result.actions.tolist() == rig.moves()
    assert result.failed.tolist() == (result.actions[:, 0] > limit).tolist()


@pytest.mark.parametrize("move", [3, 10, 26, 41, 47])
def test_a_stop_in_a_search_a_batch_or_a_test_loses_and_repeats_no_move(
    move, real, rig, mishap, parts, tmp_path
):
    mishap(f"interrupt:{move}")
    with pytest.raises(KeyboardInterrupt):
        real(evaluation=TESTED)
    assert len(rig.moves()) == move
    assert autotelic.load(tmp_path / "run").rollouts == {3: 0, 10: 4, 26: 16, 41: 29, 47: 32}[move]
    result = real(evaluation=TESTED)
    goals = len(result.test_goals)
    assert len(rig.moves()) == 6 + 32 + 2 * goals
    lost = 6 - goals + result.failed.sum() + sum(test.failed_tests for test in result.evaluations)
    assert lost == 1
    sent = [rig.moves()[note["move"] - 1] for note in result.metadata.values()]
    assert result.actions[~result.failed].tolist() == sent
    np.testing.assert_array_equal(
        result.outcomes[~result.failed], parts.Plain().rollout(np.array(sent))
    )


@posix
def test_a_kill_in_mid_batch_loses_and_repeats_no_move(cli, rig, mishap, tmp_path):
    words = ["run", "run.toml", "--out", "run", "--no-report", "--set", "batch=8"]
    mishap("kill:21")
    assert subprocess.run([sys.executable, "-m", "autotelic", *words]).returncode == -9
    mishap("none:0")
    assert autotelic.load(tmp_path / "run").actions.tolist() == rig.moves()
    with (tmp_path / "run" / "moves.jsonl").open("a") as file:
        file.write('{"outcome": [0.1')
    assert cli(*words).exit_code == 0
    result = autotelic.load(tmp_path / "run")
    assert (result.actions.tolist(), result.rollouts) == (rig.moves(), 40)
    assert np.flatnonzero(result.failed).tolist() == [20]


def test_a_robot_with_contexts_is_one_body_that_is_never_rewound(real, rig, parts, mishap):
    mishap("interrupt:12")
    with pytest.raises(KeyboardInterrupt):
        real(environment=parts.Crawler, evaluation=TESTED)
    result = real(environment=parts.Crawler, evaluation=TESTED)
    assert (len(rig.moves()), rig.events("set_state")) == (50, [12])
    np.testing.assert_array_equal(result.contexts[7:16], result.outcomes[6:15])
    np.testing.assert_array_equal(result.contexts[5:7], result.outcomes[[4, 4]])


@pytest.mark.parametrize(("how", "moves"), [("unplug:1", 30), ("unplug:51", 70), ("dark:51", 70)])
def test_a_dead_robot_stops_the_run_soon_and_its_moves_stay(
    how, moves, real, rig, mishap, tmp_path
):
    mishap(how)
    with pytest.raises(ComponentError, match="all failed"):
        real(budget=200)
    assert autotelic.load(tmp_path / "run").rollouts == len(rig.moves()) == moves
    with pytest.raises(InputError, match="holds another run"):
        real(budget=200, seed=1)
    mishap("none:0")
    assert real(budget=200).actions.tolist() == rig.moves()


def test_a_robot_that_fails_every_test_gives_no_error_and_exits_1(cli, mishap, tmp_path):
    mishap("dark:40")
    tests = ["--set", "evaluation.count=4", "--set", "evaluation.every=20"]
    done = cli("run", "run.toml", "--out", "run", *tests)
    assert (done.exit_code, done.stdout) == (1, "")
    assert "stopped working" in done.stderr
    result = autotelic.load(tmp_path / "run")
    assert (result.error, result.rollouts) == (None, 40)


def test_failed_tests_are_shown_beside_the_error(cli, mishap):
    mishap("dark:47")
    tests = ["--set", "evaluation.count=4", "--set", "evaluation.every=40"]
    done = cli("run", "run.toml", "--out", "run", "--no-report", *tests)
    assert "2 of those 4 tests failed" in done.stdout
    assert "2 of 4 tests failed" in done.stderr


def test_a_search_that_found_nothing_is_made_anew_once_the_robot_works(real, mishap):
    mishap("dark:1")
    with pytest.raises(ComponentError, match="nothing to test on"):
        real(evaluation=TESTED)
    mishap("none:0")
    assert len(real(evaluation=TESTED).test_goals) == 6


def test_a_lost_journal_is_refused_and_a_linked_one_is_not_written_through(real, rig, tmp_path):
    journal, elsewhere = real().folder / "moves.jsonl", tmp_path / "elsewhere"
    kept = journal.rename(elsewhere).read_bytes()
    with pytest.raises(InputError, match=r"moves\.jsonl"):
        real(budget=40)
    journal.hardlink_to(elsewhere)
    assert real(budget=40).rollouts == len(rig.moves())
    assert elsewhere.read_bytes() == kept


@pytest.mark.parametrize("as_object", [False, True])
def test_a_study_drives_one_robot_here_and_says_how_often(
    as_object, rig, parts, mishap, tmp_path, caplog
):
    robot = parts.Rig() if as_object else rig.use
    config = {"environment": robot, "method": "sagg-riac", "budget": 20, "seeds": 2}
    config |= {"evaluation": {"every": 20}}
    keywords = {"vary": {"interest": ["progress", "uct"]}, "jobs": 2, "report": False}
    mishap("interrupt:50")
    with pytest.raises(KeyboardInterrupt):
        autotelic.compare(config, tmp_path / "study", **keywords)
    assert promised(caplog.text) == 100 + 4 * (20 + 100)
    study = autotelic.compare(config, tmp_path / "study", **keywords)
    assert len(rig.moves()) == 100 + 4 * (20 + 99)
    assert len(rig.events("build")) == (1 if as_object else 2)
    assert [standing.seeds for standing in study.ranking] == [2, 2]


def test_a_study_starts_no_more_runs_on_a_dead_robot(rig, mishap, tmp_path):
    config = {"environment": rig.use, "method": "sagg-riac", "budget": 100, "seeds": 5}
    mishap("unplug:31")
    with pytest.raises(autotelic.StudyError, match="unplugged"):
        autotelic.compare(config | {"evaluation": {"count": 0}}, tmp_path / "s", report=False)
    assert len(rig.moves()) == 50


def test_reach_says_what_it_will_do_and_prints_each_move_as_it_goes(cli, rig, parts, mishap):
    cli("run", "run.toml", "--out", "run", "--no-report")
    mishap("interrupt:43")
    done = cli("reach", "run", "--trust", str(parts.file), *["--goal", "0.5,0.5"] * 3)
    assert "will make 3 moves" in done.stderr
    assert (done.exit_code, len(done.stdout.splitlines())) == (130, 1 + 2)


def test_replay_moves_a_real_robot_once(cli, rig, parts):
    cli("run", "run.toml", "--out", "run", "--no-report")
    filmed = f"environment={parts.file}:Filmed"
    done = cli("replay", "run", "--goal", "0.5,0.5", "--out", "move.gif", "--set", filmed)
    assert (done.exit_code, len(rig.moves())) == (0, 41)
    assert "will make 1 move" in done.stderr


@pytest.mark.parametrize("name", ["Filmed", "Crawler"])
def test_check_asks_before_it_moves_a_real_robot(name, cli, rig, parts):
    refused = cli("check", f"{parts.file}:{name}")
    assert (refused.exit_code, rig.moves()) == (2, [])
    assert "--yes" in refused.stderr
    assert "bound" in refused.stderr
    assert cli("check", f"{parts.file}:{name}", "--yes").exit_code == 0
    assert 0 < len({*map(tuple, rig.moves())}) == len(rig.events("rollout"))
    assert len(rig.moves()) <= promised(refused.stderr)


@posix
@pytest.mark.parametrize(("answer", "status"), [(b"n\n", 1), (b"y\n", 0)])
def test_check_heeds_the_answer_at_a_terminal(answer, status, rig):
    ours, theirs = os.openpty()
    with os.fdopen(ours, "wb", buffering=0) as keyboard, os.fdopen(theirs, "rb") as terminal:
        keyboard.write(answer)
        done = subprocess.run([sys.executable, "-m", "autotelic", "check", rig.use], stdin=terminal)
    assert (done.returncode, bool(rig.moves())) == (status, not status)


def test_pytest_moves_a_real_robot_only_with_consent(rig, monkeypatch):
    def outcomes():
        test = conformance_tests(rig.use)
        for case in test.pytestmark[0].args[1]:
            yield case.verdict

    assert any("AUTOTELIC_MOVE_ROBOTS=1" in verdict.message for verdict in list(outcomes()))
    assert not rig.moves()
    monkeypatch.setenv("AUTOTELIC_MOVE_ROBOTS", "1")
    assert "failed" not in [verdict.status for verdict in outcomes()]
    assert rig.moves()
