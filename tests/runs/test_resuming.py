"""Whatever stops a run, the same command ends with the rollouts of an undisturbed one."""

import errno
import itertools
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import tomli_w

import autotelic
from autotelic.runs import driver
from autotelic.storage import folder as folders
from autotelic.storage.folder import Folder

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def stop_at(rollouts):
    def callback(progress):
        if progress.rollouts >= rollouts:
            raise KeyboardInterrupt

    return callback


@pytest.fixture
def start(tmp_path, config_with, monkeypatch):
    """Start, in a process of its own, what `run` would run. It hangs short of its budget."""
    started = []

    def start(until=0, prelude="", **changes):
        config = config_with(**changes)
        (tmp_path / "run.toml").write_text(tomli_w.dumps(config))
        code = f"{prelude}\nfrom autotelic.cli import main\nmain()"
        command = [sys.executable, "-B", "-c", code, "run", "run.toml", "--out", "run"]
        with monkeypatch.context() as patch:
            patch.setenv("MISHAP", f"hang:{config['budget'] - 1}")
            process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
        started.append(process)
        watched = [Folder(tmp_path / "run"), Folder(tmp_path / "run/pilot")]
        for _ in range(20_000):
            if max(folder.committed() for folder in watched) >= until:
                return process
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.005)
        pytest.fail(f"The run never saved {until} rollouts.")

    yield start
    for process in started:
        with process:
            process.kill()


def test_every_method_survives_being_killed(method, start, run, results):
    moments = random.Random(method)
    always_saving = "from autotelic.runs import driver; driver.save_is_due = lambda *_: True"
    process = start(until=moments.randint(1, 80), prelude=always_saving, method=method)
    time.sleep(moments.random() / 100)
    process.kill()
    process.wait()
    assert results(run(method=method)) == results(run("whole", method=method))


@pytest.mark.parametrize("batch", [1, 7])
def test_every_method_resumes_exactly_after_crashes(method, batch, run, results, monkeypatch):
    config = {"method": method, "batch": batch, "budget": 90}
    for mishap, error in [
        ("interrupt:20", KeyboardInterrupt),
        ("crash:61", autotelic.ComponentError),
    ]:
        with monkeypatch.context() as patch:
            patch.setenv("MISHAP", mishap)
            with pytest.raises(error):
                run(**config)
    assert results(run(**config)) == results(run("whole", **config))


def test_every_method_resumes_exactly_with_contexts(method, run, results):
    config = {"method": method, "environment": {"use": "arm-continuing", "noise": 0.01}}
    with pytest.raises(KeyboardInterrupt):
        run(callback=stop_at(50), **config)
    assert results(run(**config)) == results(run("whole", **config))


@pytest.mark.parametrize("written", [False, True])
def test_a_stop_at_any_write_is_survived(written, run, results, parts, monkeypatch):
    """With a pilot, a search for goals, several chunks and a component with a state."""
    config = {"method": "mcsagg-in-out", "budget": 24, "interest": f"{parts.file}:Moody"}
    config |= {"environment": f"{parts.file}:Plain"}
    config |= {"evaluation": {"count": 3, "every": 16, "search": 100}}
    monkeypatch.setattr(folders, "_CHUNK", 20)
    monkeypatch.setattr(driver, "save_is_due", lambda *_: True)
    monkeypatch.setattr("os.fsync", lambda _: None)
    whole, replace = results(run("whole", **config)), Path.replace
    for fatal in itertools.count():
        writes = itertools.count()

        def dying(draft, path, fatal=fatal, writes=writes):
            number = next(writes)
            if number < fatal + written:
                replace(draft, path)
            if number >= fatal:
                raise SystemExit

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", dying)
            try:
                run(str(fatal), **config)
                break
            except SystemExit:
                pass
        assert results(run(str(fatal), **config)) == whole, fatal
    assert fatal > 20


def test_components_from_a_file_resume_with_their_state(run, results, parts):
    config = {"interest": f"{parts.file}:Moody", "budget": 400, "partitioner": "grid"}
    for rollouts in (100, 250):
        with pytest.raises(KeyboardInterrupt):
            run(callback=stop_at(rollouts), **config)
    assert results(run(**config)) == results(run("whole", **config))


def test_an_object_resumes_exactly_after_its_pilot(run, results, parts):
    def config():
        return {"environment": parts.Worn(np.random.default_rng(1)), "method": "mcsagg-in-out"}

    with pytest.raises(KeyboardInterrupt):
        run(callback=stop_at(8), **config())
    assert results(run(**config())) == results(run("whole", **config()))


@posix
def test_ctrl_c_stops_with_a_message_and_a_second_process_is_refused(start, run, results):
    process = start(until=40, prelude="import signal; signal.signal(2, signal.default_int_handler)")
    with pytest.raises(autotelic.InputError, match="Another process"):
        run()
    process.send_signal(signal.SIGINT)
    messages = process.communicate()[1]
    assert process.returncode == 130
    assert "same command" in messages
    assert "Traceback" not in messages
    assert results(run()) == results(run("whole"))


@posix
def test_a_full_disk_stops_with_a_message(start, run, results, tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))"
    process = start(prelude=limit)
    messages = process.communicate()[1]
    assert process.returncode == 1
    assert "Could not write" in messages
    assert "Traceback" not in messages
    assert autotelic.load(tmp_path / "run").rollouts > 0
    assert not list(tmp_path.rglob("*.tmp"))
    assert results(run()) == results(run("whole"))


def test_a_disk_that_fails_when_flushed_keeps_what_it_had(run, results, monkeypatch, tmp_path):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    def fill(progress):
        if progress.rollouts == 40:
            monkeypatch.setattr("os.fsync", full)

    with pytest.raises(autotelic.AutotelicError, match="No space left"):
        run(callback=fill)
    monkeypatch.undo()
    assert autotelic.load(tmp_path / "run").rollouts == 40
    assert results(run()) == results(run("whole"))


def test_a_slow_robot_has_each_batch_on_disk_before_the_next(run, parts, tmp_path):
    on_disk = []

    class Slow(parts.Plain):
        def rollout(self, actions):
            on_disk.append(Folder(tmp_path / "run").committed())
            time.sleep(0.06)
            return super().rollout(actions)

    run(environment=Slow, budget=10, batch=2, evaluation={"count": 0, "every": 10})
    assert on_disk == [0, 2, 4, 6, 8]


def test_a_fast_robot_is_saved_every_few_seconds_and_not_all_the_time():
    assert not driver.save_is_due(batch=0.001, unsaved=0.1, cost=0.01)
    assert driver.save_is_due(batch=0.001, unsaved=0.5, cost=0.01)
    assert driver.save_is_due(batch=0.001, unsaved=3, cost=1)


def test_a_callback_that_raises_loses_nothing(run, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(callback=stop_at(56))
    assert Folder(tmp_path / "run").committed() == 56


def test_a_larger_budget_extends_a_run_and_keeps_its_horizon(run, results):
    run(budget=80)
    extended = run(budget=160)
    assert extended.config["horizon"] == 80
    assert results(extended) == results(run("whole", budget=160, horizon=80))


def test_an_extension_that_is_stopped_does_not_look_finished(run, tmp_path):
    run()
    with pytest.raises(KeyboardInterrupt):
        run(budget=200, callback=stop_at(128))
    summary = autotelic.load(tmp_path / "run").summary
    assert (summary["rollouts"], summary["budget"]) == (120, 200)


def test_running_a_finished_run_again_changes_nothing(run, contents):
    before = contents(run().folder)
    assert contents(run().folder) == before
