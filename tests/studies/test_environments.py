"""The keys of a study across environments."""

import re

import pytest
from click.testing import CliRunner

from autotelic.cli import main
from autotelic.config.documents import read_document
from autotelic.host.registry import installed
from autotelic.studies.environments import UNNAMED, resolve_studies

ARMS = {
    "method": "sagg-riac",
    "budget": 500,
    "evaluation": {"count": 7, "every": 100},
    "vary": {"interest": ["progress", "uct"]},
    "environments": {
        "arm": {"environment": {"noise": 0.1}},
        "long": {
            "environment": {"use": "arm", "joints": 30},
            "budget": 900,
            "evaluation": {"every": 300},
        },
    },
}


def resolved(config, settings=None, **vary):
    return resolve_studies(read_document(config), settings or {}, vary)


def first_configs(config, settings=None):
    studies = resolved(config, settings)
    return {name: study.variants[0].config.to_config() for name, study in studies.items()}


def test_each_environment_changes_the_shared_keys_one_by_one():
    arm, long = first_configs(ARMS).values()
    assert (arm["environment"]["use"], arm["environment"]["noise"]) == ("arm", 0.1)
    assert (long["environment"]["joints"], long["environment"]["noise"]) == (30, 0)
    assert (arm["budget"], arm["evaluation"]) == (500, {"count": 7, "every": 100})
    assert (long["budget"], long["evaluation"]) == (900, {"count": 7, "every": 300})


def test_a_setting_goes_to_every_environment_or_to_the_one_that_it_names():
    assert [each["budget"] for each in first_configs(ARMS, {"budget": 50}).values()] == [50, 50]
    settings = {"environments.Long.environment.noise": 0.3, "environments.arm.budget": 70}
    arm, long = first_configs(ARMS, settings).values()
    assert (arm["budget"], arm["environment"]["noise"]) == (70, 0.1)
    assert (long["budget"], long["environment"]["joints"]) == (900, 30)
    assert long["environment"]["noise"] == 0.3


def test_the_setting_for_one_environment_wins_over_that_for_all():
    found = first_configs(ARMS, {"environments.long.budget": 70, "budget": 50})
    assert [each["budget"] for each in found.values()] == [50, 70]


@pytest.mark.parametrize("chosen", [["long", "tools"], "long, tools"])
def test_chosen_environments_keep_their_own_keys(chosen):
    found = first_configs(ARMS, {"environments": chosen})
    assert {name: each["budget"] for name, each in found.items()} == {"long": 900, "tools": 500}


def test_one_environment_makes_an_ordinary_study_and_a_list_makes_any_study_a_card(small):
    assert first_configs(ARMS, {"environment": "long"}) == {UNNAMED: first_configs(ARMS)["long"]}
    assert first_configs(ARMS, {"environment": "tools"})[UNNAMED]["environment"]["use"] == "tools"
    found = first_configs(small, {"environments": ["arm", "tools"]})
    assert (found["arm"]["environment"]["joints"], list(found)) == (3, ["arm", "tools"])


def test_the_bundled_card_has_every_measure_in_every_world():
    worlds = [
        each for each in installed().of_kind("environment") if ".worlds." in each.component.target
    ]
    studies = resolved("interest-measures")
    assert set(studies) == {world.name for world in worlds}
    for study in studies.values():
        used = {variant.config.recipe.parts["interest"].name for variant in study.variants}
        assert used == {entry.name for entry in installed().of_kind("interest")}


def test_the_wildcard_stands_for_each_installed_component_once():
    measures = sorted(f"interest={entry.name}" for entry in installed().of_kind("interest"))
    for given in ("*", ["uct", "*"]):
        for study in resolved(ARMS, interest=given).values():
            assert sorted(variant.name for variant in study.variants) == measures


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('environments = ["arm", "tols"]', 'in "tols".*Did you mean "tools"'),
        ('environments = ["arm", "arm"]', '"arm" twice'),
        ("environments = []", "a list of names"),
        ('environments = "arm"', "a list of names"),
        ("environments = [1, 2]", "a list of names"),
        ('environments = ["arm", ""]', "one line"),
        ('[[environments]]\nuse = "arm"', r"headed \[environments.NAME\]"),
        ("[environments]\nbudget = 5", "above the first heading"),
        ('environment = "arm"\nenvironments = ["tools"]', "Remove the first"),
        ('enviroments = ["arm"]', 'Did you mean "environments"'),
        ("[environments.arm]\njoints = 3", 'in "arm".*environment.joints'),
        ("[environments.arm]\nbudgt = 3", 'Did you mean "budget"'),
        ("[environments.arm]\nbudget = 0", 'in "arm".*budget'),
        ("[environments.arm]\nseeds = 3", "cannot differ between environments"),
        ("[environments.arm]\nenvironment.joints = 0", 'in "arm".*joints'),
        ('[environments.arm]\nevaluation.goals = "absent.csv"', 'in "arm".*absent.csv'),
        ('environments = ["arm"]\nvary.environment = ["arm", "tools"]', "of its own"),
        ('environments = ["arm"]\nvariants.a.environment = "tools"', "of its own"),
        ('environments = ["arm"]\nvariants.a.environments = ["tools"]', "between variants"),
        ('environments = ["arm"]\nvary = "interest"', "vary.interest ="),
        ('environments = ["arm"]\nvary.interest = "uct"', "give a list"),
        ('environments = ["arm"]\nvary.batch = "*"', 'List the values of "batch"'),
        ('environments = ["arm", "tools"]\nseeds = 9000\nvary.batch = [1,2,3,4,5,6]', "100,000"),
        (
            'vary.partitioner = ["tree", "graph"]\nvary.method = ["sagg-riac"]\n'
            'environments.arm.selector = "uniform"\nenvironments.tools = {}',
            "same variants|No variant can use",
        ),
    ],
)
def test_bad_keys_are_refused_before_anything_is_written(tmp_path, text, message):
    (tmp_path / "study.toml").write_text(text)
    arguments = ["compare", str(tmp_path / "study.toml"), "--out", tmp_path / "out"]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 2
    assert re.search(message, result.stderr, re.DOTALL), result.stderr
    assert not (tmp_path / "out").exists()


def test_a_setting_for_an_unknown_environment_gets_the_nearest_name():
    with pytest.raises(ValueError, match='Did you mean "long"'):
        resolved(ARMS, {"environments.lnog.budget": 5})
