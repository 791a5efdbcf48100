"""A real Dask scheduler and worker, on this machine's loopback address."""

import concurrent.futures
import contextlib
import socket
import threading

import psutil
import pytest
import tomli_w
from click.testing import CliRunner

import autotelic
from autotelic.cli import main
from autotelic.studies import cluster, runner

distributed = pytest.importorskip("distributed")


def new_cluster(workers):
    return distributed.LocalCluster(
        host="127.0.0.1",
        n_workers=workers,
        threads_per_worker=2,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )


@pytest.fixture(scope="module")
def dask():
    # A cluster gives up on a worker that is not back in 15 s, which a busy machine can exceed.
    patience = {"distributed.deploy.lost-worker-timeout": "10 minutes"}
    with pytest.importorskip("dask.config").set(patience), new_cluster(1) as started:
        yield started


@pytest.fixture
def apart(monkeypatch):
    """Take a folder away while the runs go on, as if the workers were on another machine."""

    def hide(folder):
        def run_on_cluster(*arguments):
            folder.rename(folder.with_name("hidden"))
            try:
                yield from original(*arguments)
            finally:
                folder.with_name("hidden").rename(folder)

        monkeypatch.setattr(runner.cluster, "run_on_cluster", run_on_cluster)

    original = cluster.run_on_cluster
    return hide


def test_files_and_runs_travel_and_give_the_local_results(tmp_path, small, project, dask, apart):
    (project / "configs").mkdir()
    (project / "goals.csv").write_text("x,y\n0.5,0.5\n0.9,0\n")
    (project / "beside_idea.py").write_text("POWER = 2\n")
    (project / "idea.py").write_text(
        (project / "parts.py").read_text() + "import beside_idea\n"
        "def squared():\n    return Spread(beside_idea.POWER)\n"
    )
    small["evaluation"] = {"goals": str(project / "goals.csv"), "every": 100}
    small["variants"] = {
        "relative": {"interest": "../idea.py:squared"},
        "absolute": {"interest": f"{project / 'parts.py'}:Spread", "method": "mcsagg-in-out"},
    }
    config = project / "configs" / "study.toml"
    config.write_text(tomli_w.dumps(small))

    def compare(out, budget, **keywords):
        settings = {"budget": budget, "horizon": 200}
        return autotelic.compare(
            config, tmp_path / out, settings=settings, report=False, **keywords
        )

    local = compare("local", 400, jobs=1)
    compare("mixed", 200, jobs=1)
    apart(project)
    remote = compare("remote", 400, scheduler=dask.scheduler_address)
    mixed = compare("mixed", 400, scheduler=dask, jobs=1)
    assert remote.results == mixed.results == local.results
    assert remote.runs["absolute"][1].config == local.runs["absolute"][1].config
    assert compare("remote", 400, jobs=1).caveats == local.caveats


def test_a_crash_takes_no_dask_worker_and_no_other_run(tmp_path, small, project, dask):
    vary = {"interest": [f"{project / 'parts.py'}:Dies", "uct"]}
    with distributed.Client(dask, set_as_default=False) as client:
        workers = client.nthreads()
        with pytest.raises(autotelic.StudyError, match="process died") as raised:
            autotelic.compare(small | {"seeds": 1}, tmp_path / "out", vary=vary, scheduler=client)
        assert client.nthreads() == workers
    assert [s.variant for s in raised.value.study.ranking if not s.failed_runs] == ["interest=uct"]


def test_a_run_outlives_the_dask_worker_that_had_it(tmp_path, small, project, dask):
    gate = tmp_path / "gate"
    small |= {"seeds": 1, "evaluation": {"count": 0}}
    small["environment"] = {"use": f"{project / 'parts.py'}:Slider", "gate": str(gate)}
    gate.touch()
    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        study = thread.submit(
            autotelic.compare, small, tmp_path / "out", scheduler=dask, report=False
        )
        try:
            while not (marks := list(tmp_path.glob("gate.*"))):
                assert not concurrent.futures.wait([study], 0.02).done
            psutil.Process(int(marks[0].suffix[1:])).parent().kill()
        finally:
            gate.unlink()
        assert study.result().runs["sagg-riac"][0].rollouts == 200


def test_a_scheduler_that_goes_away_stops_the_study(tmp_path, small, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    with new_cluster(0) as empty:

        def close_once_it_has_tasks():
            while not (empty.scheduler.tasks or finished.wait(0.02)):
                pass
            empty.close()

        finished, closer = threading.Event(), threading.Thread(target=close_once_it_has_tasks)
        closer.start()
        try:
            with pytest.raises(autotelic.AutotelicError, match="scheduler went away"):
                autotelic.compare(small, tmp_path, scheduler=empty.scheduler_address)
        finally:
            finished.set()
            closer.join()


@pytest.mark.parametrize("state", ["closed", "silent", "misspelt"])
def test_an_unreachable_scheduler_is_refused(tmp_path, monkeypatch, state):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with contextlib.closing(socket.socket()) as ours:
        ours.bind(("127.0.0.1", 0))
        if state == "silent":
            ours.listen()
        address = f"{'tpc' if state == 'misspelt' else 'tcp'}://127.0.0.1:{ours.getsockname()[1]}"
        arguments = ["compare", "arm", "--out", tmp_path / "out", "--scheduler", address]
        result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 2
    assert f'No Dask scheduler answered at "{address}"' in result.stderr
    assert not (tmp_path / "out").exists()


def test_each_environment_of_a_card_takes_its_own_files_along(tmp_path, small, project, dask):
    del small["environment"]
    (project / "goals.csv").write_text("x,y\n0.5,0.5\n0.9,0\n")
    small["environments"] = {
        "arm": {"evaluation": {"goals": "goals.csv"}},
        "slider": {"environment": "parts.py:Slider", "evaluation": {"search": 100}},
    }
    (project / "study.toml").write_text(tomli_w.dumps(small | {"seeds": 1}))
    local, remote = (
        autotelic.compare(project / "study.toml", tmp_path / out, report=False, **keywords)
        for out, keywords in [("local", {"jobs": 1}), ("remote", {"scheduler": dask})]
    )
    assert remote.results == local.results
    assert {test["environment"] for test in remote.results} == {"arm", "slider"}
