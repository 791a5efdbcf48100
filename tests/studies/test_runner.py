import csv
import os
import signal
import time

import numpy as np
import psutil
import pytest
import tomli_w

import autotelic


class Recent:
    """Defined in a module that a worker cannot import."""

    def __init__(self, window=4):
        self.window = window

    def progress(self, competences, times):
        return float(np.ptp(competences[-self.window :])) if len(competences) else 0.0

    def interest(self, progress, counts):
        return progress


def compare(config, out, **keywords):
    return autotelic.compare(config, out, **{"jobs": 1, "report": False, **keywords})


def stamps(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("runs/**/*.npz")}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_results_are_those_of_single_runs_on_any_number_of_jobs(tmp_path, small, project):
    small["environment"]["noise"] = 0.01
    measures = ["uct", Recent(4), Recent(9), f"{project / 'parts.py'}:Spread"]
    one = compare(small, tmp_path / "one", vary={"interest": measures})
    compare(small, tmp_path / "two", vary={"interest": measures}, jobs=2)
    text = (tmp_path / "one" / "results.csv").read_text()
    assert text == (tmp_path / "two" / "results.csv").read_text()

    assert list(one.runs)[:3] == ["interest=uct", "interest=Recent", "interest=Recent #2"]
    del small["seeds"]
    alone = autotelic.run(small | {"interest": Recent(9), "seed": 1}, tmp_path / "x", report=False)
    np.testing.assert_array_equal(one.runs["interest=Recent #2"][1].outcomes, alone.outcomes)
    rows = [row for row in csv.DictReader(text.splitlines()) if row["variant"].endswith("#2")]
    assert [(row["seed"], row["rollouts"]) for row in rows] == [
        (seed, rollouts) for seed in "01" for rollouts in ("100", "200")
    ]
    assert float(rows[-1]["error"]) == alone.error
    assert isinstance(autotelic.load(tmp_path / "one"), autotelic.Study)
    assert isinstance(autotelic.load(tmp_path / "x"), autotelic.Run)


def test_identical_variants_get_no_winner_and_a_poor_one_loses(tmp_path, small):
    variants = {"a": {}, "b": {}, "poor": {"budget": 2}}
    study = compare(small | {"seeds": 10, "variants": variants}, tmp_path)
    verdicts = {(c.variant, c.other): c.verdict for c in study.comparisons if c.measure == "error"}
    assert verdicts == {
        ("a", "b"): "cannot tell with this many seeds",
        ("a", "poor"): "better",
        ("b", "poor"): "better",
    }
    assert any("different budgets" in caveat for caveat in study.caveats)


def test_only_new_runs_are_done_and_an_extended_study_keeps_its_horizon(tmp_path, small):
    compare(small, tmp_path, vary={"interest": ["uct"]})
    before = stamps(tmp_path)
    study = compare(small | {"seeds": 3}, tmp_path, vary={"interest": ["uct", "error"]})
    assert before.items() < stamps(tmp_path).items()
    assert [standing.seeds for standing in study.ranking] == [3, 3]

    longer = small | {"seeds": 4, "budget": 300}
    study = compare(longer, tmp_path, vary={"interest": ["uct", "novelty"]})
    runs = [run for runs in study.runs.values() for run in runs.values()]
    assert [(run.rollouts, run.config["horizon"]) for run in runs] == [(300, 200)] * 8


def test_changes_under_finished_runs_are_never_silent(tmp_path, small, project):
    goals, config, out = project / "goals.csv", project / "study.toml", tmp_path / "out"
    goals.write_text("x,y\n0.5,0.5\n0.9,0\n")
    small |= {"interest": "parts.py:Spread", "evaluation": {"goals": "goals.csv"}}
    config.write_text(tomli_w.dumps(small))
    assert compare(config, out).caveats == []
    before = stamps(out), (out / "study.json").read_text()

    with pytest.raises(autotelic.InputError, match=r"environment\.joints was 3, and is now 4"):
        compare(config, out, settings={"environment.joints": 4})
    with pytest.raises(autotelic.InputError, match="budget was 200"):
        compare(config, out, settings={"budget": 100})
    goals.write_text("x,y\n0.5,0.5\n0.8,0\n")
    with pytest.raises(autotelic.InputError, match=r"goals in goals\.csv have changed"):
        compare(config, out)
    assert (stamps(out), (out / "study.json").read_text()) == before


def test_a_crashing_variant_or_a_dead_worker_loses_no_other_run(tmp_path, small, project, start):
    variants = {
        "raises": {"interest": "parts.py:Raises"},
        "dies": {"interest": "parts.py:Dies"},
        "revived": {"interest": {"use": "parts.py:Dies", "once": str(tmp_path / "died")}},
        "sound": {"interest": "parts.py:Spread"},
    }
    (project / "study.toml").write_text(tomli_w.dumps(small | {"seeds": 1, "variants": variants}))
    process = start("compare", project / "study.toml", "--out", "out", "--jobs", 2)
    printed, said = process.communicate()
    assert process.returncode == 1
    assert "2 of 4 runs failed" in said
    assert "out of ideas" in said
    assert "Traceback" not in said
    assert "sound" in printed
    assert "out of ideas" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")

    study = autotelic.load(tmp_path / "out")
    assert [failure.variant for failure in study.failures] == ["dies", "raises"]
    assert (tmp_path / "died").exists()
    np.testing.assert_array_equal(study.runs["revived"][0].actions, study.runs["sound"][0].actions)


def test_runs_share_one_search_for_goals_and_reuse_workers_on_one_core(tmp_path, small, project):
    log = tmp_path / "log"
    small["environment"] = {"use": f"{project / 'parts.py'}:Slider", "log": str(log)}
    vary = {"method": ["sagg-riac", "actuator-random"]}
    study = compare(small, tmp_path / "out", vary=vary, jobs=2)
    goals = [run.test_goals for runs in study.runs.values() for run in runs.values()]
    assert goals[0].shape == (10, 2)
    assert all(np.array_equal(each, goals[0]) for each in goals)
    lines = log.read_text().splitlines()
    theirs = {line for line in lines if not line.startswith(f"{os.getpid()} ")}
    assert len(theirs) <= 2
    assert all(line.endswith(" 1 1") for line in theirs)
    assert sum(map(lines.count, theirs)) < 4 * 40  # A search alone takes 40 batches.


@pytest.mark.skipif(os.name == "nt", reason="It sends POSIX signals.")
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_a_stopped_study_leaves_no_worker_and_resumes_exactly(
    tmp_path, small, project, start, stop
):
    gate, config = tmp_path / "gate", project / "study.toml"
    (project / "goals.csv").write_text("0.5,0.05\n-1,0.2\n")
    small["environment"] = {"use": "parts.py:Slider", "gate": str(gate)}
    small["evaluation"] = {"goals": "goals.csv", "every": 100}
    config.write_text(tomli_w.dumps(small))
    arguments = ("compare", config, "--out", tmp_path / "out", "--jobs", 1, "--no-report")
    gate.touch()
    process = start(*arguments)
    (mark,) = wait_for(lambda: list(tmp_path.glob("gate.*")))

    with pytest.raises(autotelic.InputError, match="Another process"):
        compare(config, tmp_path / "out")
    assert "has finished 0 of its 2" in autotelic.load(tmp_path / "out").caveats[0]
    process.send_signal(getattr(signal, stop))
    printed, said = process.communicate()
    wait_for(lambda: has_ended(int(mark.suffix[1:])))
    assert (printed, "sliding" in said, "Traceback" in said) == ("", True, False)
    assert process.returncode == (130 if stop == "SIGINT" else -signal.SIGKILL)

    gate.unlink()
    assert compare(config, tmp_path / "out").results == compare(config, tmp_path / "whole").results


def test_a_run_and_a_study_never_share_a_folder(tmp_path, small):
    compare(small | {"seeds": 1}, tmp_path / "study")
    del small["seeds"]
    autotelic.run(small, tmp_path / "run", report=False)
    with pytest.raises(autotelic.InputError, match="Choose another folder"):
        autotelic.run(small, tmp_path / "study")
    with pytest.raises(autotelic.InputError, match="Choose another folder"):
        compare(small, tmp_path / "run")


def test_a_plugin_works_in_vary_and_on_workers(tmp_path, small, project, start, monkeypatch):
    info = project / "spread-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: spread\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[autotelic]\nspread = parts\n")
    with (project / "parts.py").open("a") as file:
        file.write("@autotelic.hookimpl\ndef autotelic_interest_measures():\n")
        file.write("    yield autotelic.Component('spread', Spread)\n")
    (tmp_path / "run.toml").write_text(tomli_w.dumps(small))
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPATH", str(project))
        process = start("compare", "run.toml", "--out", "out", "--vary", "interest=spread,uct")
    printed, said = process.communicate()
    assert process.returncode == 0, said
    assert "interest=spread" in printed
    assert autotelic.load(tmp_path / "out").versions["spread"] == ["1.0"]
