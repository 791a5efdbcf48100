"""Studies across environments, from the config to the tables."""

import json
import shutil

import numpy as np
import pytest
import tomli_w
from click.testing import CliRunner

import autotelic
from autotelic.cli import main
from autotelic.report import terminal

METHODS = ["sagg-riac", "actuator-random"]


@pytest.fixture
def config():
    return {
        "budget": 60,
        "batch": 10,
        "seeds": 2,
        "evaluation": {"count": 10, "every": 30},
        "vary": {"method": METHODS},
        "environments": {
            "arm": {"environment": {"joints": 3}},
            "Long/arm": {"environment": {"use": "arm", "joints": 9}, "budget": 90},
        },
    }


def compare(config, out, **keywords):
    return autotelic.compare(config, out, **{"jobs": 1, "report": False, **keywords})


def stamps(out):
    return {path: path.stat().st_mtime_ns for path in out.rglob("state.npz")}


def test_a_card_grows_to_what_it_would_have_been_and_keeps_its_runs(tmp_path, config):
    out = tmp_path / "grown"
    # It starts as an ordinary study, which is the same thing as one of a card's.
    settings = {"environment": "arm", "seeds": 1}
    compare(config, tmp_path / "one", settings=settings, vary={"method": METHODS[:1]})
    with pytest.raises(autotelic.InputError, match="study on one environment"):
        compare(config, tmp_path / "one")
    shutil.move(tmp_path / "one", out / "environments" / "arm")
    before = stamps(out)
    grown, whole = compare(config, out), compare(config, tmp_path / "whole", jobs=2)
    assert (len(before), len(stamps(out))) == (1, 8)
    assert before.items() <= stamps(out).items()
    for name in ("card", "ranking", "comparisons", "results"):
        assert repr(autotelic.load(out).table(name)) == repr(whole.table(name))

    errors = np.array(
        [
            [np.mean([run.error for run in study.finished[f"method={each}"]]) for each in METHODS]
            for study in grown.studies.values()
        ]
    )
    expected = np.sqrt((errors / errors.mean(axis=1, keepdims=True)).prod(axis=0))
    assert grown.table("ranking")["relative_error"] == pytest.approx(sorted(expected))
    assert grown.table("card")["error"] == pytest.approx(np.sort(errors).ravel())
    assert grown.table("card")["rank"] == [1, 2, 1, 2]
    results = grown.table("results")
    assert {*zip(results["environment"], results["rollouts"], strict=True)} == {
        *[("arm", 30), ("arm", 60)],
        *[("Long/arm", 30), ("Long/arm", 60), ("Long/arm", 90)],
    }

    with pytest.raises(autotelic.InputError, match="under environments/NAME/runs/"):
        autotelic.Run(out)
    kept = stamps(out), (out / "study.json").read_text()
    for settings, message in [
        ({"environment": "arm"}, "study across environments"),
        ({"environments": ["tools", "arm"], "batch": 5}, "batch was 10"),
    ]:
        with pytest.raises(autotelic.InputError, match=message):
            compare(config, out, settings=settings)
    assert (stamps(out), (out / "study.json").read_text()) == kept
    assert not (out / "environments" / "tools").exists()

    # With a run missing, every environment counts the same seeds and there is no verdict.
    shutil.rmtree(grown.studies["arm"].runs["method=sagg-riac"][1].folder)
    stopped = autotelic.load(out)
    assert "1 of 8 have not" in stopped.verdict
    assert [standing.seeds for standing in stopped.ranking] == [1, 1]
    long = stopped.studies["Long/arm"].runs["method=sagg-riac"][0]
    assert stopped.cells["Long/arm"]["method=sagg-riac"].error.mean == pytest.approx(long.error)


def test_a_variant_that_fails_in_one_environment_is_ranked_there_as_the_worst(project, config):
    config["environments"] = {
        # The measure raises only after more goals than the short run has.
        "short": {"environment": "arm", "budget": 10, "batch": 5, "warmup": 10},
        "long": {"environment": "arm", "budget": 200},
    }
    config |= {"method": "sagg-riac", "vary": {"interest": ["parts.py:Raises", "uniform"]}}
    (project / "study.toml").write_text(tomli_w.dumps(config))
    arguments = ["compare", str(project / "study.toml"), "--out", project / "out"]
    result = CliRunner().invoke(main, [*arguments, "--no-report", "--jobs", "1"])
    assert result.exit_code == 1
    assert "2 of 8 runs failed" in result.stderr
    assert 'Raises" in "long", seeds 0, 1' in result.stderr
    header, _, first, second, *_ = (line.split() for line in result.stdout.splitlines())
    assert header == ["interest", "Overall", "short", "long"]
    assert (first[0], first[-1]) == ("uniform", "(1)")
    assert (second[0], second[-1]) == ("parts.py:Raises", "(2)!")
    card = autotelic.load(project / "out")
    diagonal = np.linalg.norm(card.studies["long"].finished["interest=uniform"][0].goal_space.width)
    assert card.cells["long"]["interest=parts.py:Raises"].error.mean == pytest.approx(diagonal)
    assert card.table("ranking")["failed_runs"] == [0, 2]


def test_a_wide_card_is_printed_in_parts_that_each_name_the_variants():
    names, columns = ["v", "first"], [[title, "0.123 (1)"] for title in "abc"]
    assert terminal._parts(names, columns, 28) == [[names, *columns[:2]], [names, columns[2]]]
    assert terminal._parts(names, columns, 5) == [[names, column] for column in columns]


@pytest.mark.parametrize("names", [[], "arm", [3], ["absent"], ["../elsewhere"]])
def test_a_damaged_list_of_environments_gets_one_error(tmp_path, names):
    (tmp_path / "study.json").write_text(json.dumps({"format": 2, "environments": names}))
    result = CliRunner().invoke(main, ["report", str(tmp_path)])
    assert result.exit_code == 2
    assert "study.json" in result.stderr


def test_a_linked_folder_of_environments_is_refused(tmp_path, config):
    for name in ("out", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "out" / "environments").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(autotelic.InputError, match="is a link"):
        compare(config, tmp_path / "out")
    assert not list((tmp_path / "elsewhere").iterdir())
