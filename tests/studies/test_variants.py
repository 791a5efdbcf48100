import re
import threading

import pytest
from click.testing import CliRunner

import autotelic
from autotelic.cli import main
from autotelic.cli.comparing import split_values
from autotelic.config.documents import read_document
from autotelic.runs.running import check
from autotelic.studies.config import resolve_study
from autotelic.studies.folder import StudyFolder


def configs(source, settings=None, **vary):
    study = resolve_study(read_document(source), settings or {}, vary)
    return {variant.name: variant.config.to_config() for variant in study.variants}


@pytest.mark.parametrize(("name", "count"), [("paper", 8), ("sagg-interest", 7), ("hervouet", 6)])
def test_bundled_studies_are_valid_and_their_variants_differ(name, count):
    study = resolve_study(read_document(name), {}, {})
    assert len(study.variants) == len({str(v.config.to_config()) for v in study.variants}) == count
    assert study.seeds == list(range(10))
    assert not any(check(variant.config).real for variant in study.variants)


def test_varied_keys_make_a_grid(small):
    found = configs(small, interest=["progress", "uct"], **{"environment.joints": [2, 5]})
    assert {n: (c["interest"]["use"], c["environment"]["joints"]) for n, c in found.items()} == {
        f"interest={use}, environment.joints={joints}": (use, joints)
        for use in ("progress", "uct")
        for joints in (2, 5)
    }


def test_a_variant_changes_options_one_by_one_and_another_component_drops_them(small):
    shared = {**small, "interest": {"use": "progress", "window": 8}}
    variants = {"noisy": {"environment": {"noise": 0.1}}, "other": {"interest": "uct"}}
    found = configs({**shared, "variants": variants})
    assert (found["noisy"]["environment"]["joints"], found["noisy"]["interest"]["window"]) == (3, 8)
    assert found["other"]["environment"]["noise"] == 0
    assert found["other"]["interest"].get("window") != 8


def test_shared_parts_and_options_go_to_the_variants_that_use_them(small):
    found = configs({**small, "interest": "uct"}, method=["sagg-random", "sagg-riac"])
    assert "interest" not in found["method=sagg-random"]
    assert found["method=sagg-riac"]["interest"]["use"] == "uct"
    found = configs({**small, "interest": {"c": 0.7}}, interest=["progress", "uct"])
    assert [config["interest"].get("c") for config in found.values()] == [None, 0.7]


def test_a_method_that_ignores_a_varied_part_runs_once(small):
    assert list(configs(small, method=["sagg-random", "sagg-riac"], interest=["uct", "error"])) == [
        "method=sagg-random",
        "method=sagg-riac, interest=uct",
        "method=sagg-riac, interest=error",
    ]


@pytest.mark.parametrize(
    ("given", "seeds"), [({"seeds": 2, "seed": 7}, [7, 8]), ({"seeds": [5, 1]}, [5, 1])]
)
def test_seeds_are_a_count_or_a_list(small, given, seeds):
    assert resolve_study(read_document(small | given), {}, {}).seeds == seeds


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a, b", ["a", "b"]),
        ("[1,2],[3,[4,5]]", ["[1,2]", "[3,[4,5]]"]),
        ('{use="a,]",c=1},"x,y"', ['{use="a,]",c=1}', '"x,y"']),
        ("it's.py:A,b", ["it's.py:A", "b"]),
    ],
)
def test_vary_splits_on_commas_outside_brackets(text, values):
    assert split_values(text) == values


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("arm --vary interest=progress,ucb", 'variant "interest=ucb".*Did you mean "uct"'),
        ("arm --vary environment.joints=3,0", 'variant "environment.joints=0".*joints'),
        ("arm --vary interest=uct,uct", "twice"),
        ("arm --vary interest=uct,", "one is empty"),
        ("arm --vary batch=[1,2", "not closed"),
        ("arm --vary interest", "not KEY=VALUE"),
        ("arm --vary intrest=uct,error", 'Did you mean "interest"'),
        ("arm --vary seed=1,2", "same seeds"),
        ("arm --set method=sagg-random --set interest=uct", "No variant can use"),
        ("arm --set seeds=0", "seeds must be from 1"),
        ("arm --set seeds=[1,1]", "twice"),
        ("arm --set seeds=1000000000", "seeds must be from 1 to 10,000"),
        ("arm --set evaluation.goals=absent.csv", "absent.csv"),
        ("arm --set variants=3", "variants.NAME"),
        ("arm --set variants.a=3", 'variant "a".*table'),
        ("paper --set variants.sagg-random.interest=uct", 'variant "sagg-random".*would ignore'),
        ("paper --set interest.windw=3", 'No variant can use "interest.windw".*"window"'),
        ("paper --set method=hervouet", "every variant has its own"),
        ("paper" + "".join(f" --vary {k}=1,2,3,4,5" for k in ("batch", "budget", "warmup")), "500"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, arguments, message):
    result = CliRunner().invoke(main, ["compare", *arguments.split(), "--out", tmp_path / "out"])
    assert result.exit_code == 2
    assert re.search(message, result.stderr, re.DOTALL), result.stderr
    assert not (tmp_path / "out").exists()


def test_what_only_python_can_get_wrong_is_refused(tmp_path, small):
    with pytest.raises(autotelic.InputError, match="give a list"):
        autotelic.compare(small, tmp_path, vary={"interest": "uct"})
    with pytest.raises(autotelic.InputError, match="one line"):
        autotelic.compare(small | {"variants": {"a\nb": {}}}, tmp_path)
    locked = type("Locked", (), {"progress": min, "interest": max, "lock": threading.Lock()})()
    with pytest.raises(autotelic.InputError, match="cannot be copied"):
        autotelic.compare(small, tmp_path, vary={"interest": [locked]})


def test_every_name_gets_its_own_portable_folder(tmp_path):
    names = ["a", "A", "a.", "../a", "a/b", "a_b", "a b", "..", "nul", "数", "据", "-x", "x" * 400]
    folders = [StudyFolder(tmp_path).variant(name) for name in names]
    assert len({folder.name.lower() for folder in folders}) == len(names)
    for folder in folders:
        assert folder.parent == tmp_path / "runs"
        assert re.fullmatch(r"[\w][\w=~-]{0,70}", folder.name, re.ASCII)
        assert folder.name != "nul"
