import pytest

import autotelic
from autotelic.explorer.recipe import resolve_recipe


def parts(**config):
    return resolve_recipe(config, 10_000).to_config()


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        ({"method": "sagg-random", "interest": "uct"}, 'ignore "interest".*sagg-riac'),
        ({"method": "modular-active", "interest": "uct"}, "no groups to choose among"),
        ({"method": "sagg-random", "partitioner": "tree"}, 'ignore "partitioner".*sagg-riac'),
        ({"method": "sagg-riac", "selector": "uniform", "interest": "uct"}, 'ignore "interest"'),
        ({"method": "sagg-riac", "forward": "network"}, 'ignore "forward".*frontier'),
        ({"method": "sagg-riac", "limits": {"radius": 0.2}}, 'ignore "limits".*mcsagg-out'),
        ({"method": "actuator-riac", "variation": "distance-noise"}, 'ignore "variation"'),
        ({"method": "actuator-random", "maturation": "linear"}, 'ignore "maturation"'),
        ({"method": "actuator-random", "selector": "frontier"}, "can only choose goals"),
        ({"method": "mcsagg-out", "limits": {"goals": False}}, "holds nothing back"),
        ({"method": "mcsagg-out", "limits": {"centres": [0]}}, "ignore centres"),
        ({"method": "sagg-riac", "interest": {"windw": 3}}, 'Did you mean "window"'),
    ],
)
def test_what_cannot_work_or_would_be_ignored_is_refused(config, reason):
    with pytest.raises(autotelic.InputError, match=reason):
        autotelic.Explorer(autotelic.Box([0], [1]), autotelic.Box([0], [1]), **config)


def test_a_part_brings_in_what_it_needs_and_the_rest_is_dropped():
    assert parts(method="sagg-riac", inverse="model")["forward"]["use"] == "network"
    assert parts(method="actuator-random", inverse="model")["forward"]["use"] == "network"
    assert parts(method="actuator-random", selector="modes")["forward"]["use"] == "local"
    assert parts(selector="modes")["partitioner"]["use"] == "tree"
    assert "partitioner" not in parts(method="sagg-riac", selector="uniform")


def test_a_table_without_use_changes_the_methods_own_part():
    assert parts(method="hervouet", interest={"c": 3})["interest"] == {"use": "uct", "c": 3.0}


@pytest.mark.parametrize("method", ["frontier", "actuator-random", "mcsagg-in-out", "hervouet"])
def test_a_resolved_config_resolves_to_itself(method):
    assert parts(**parts(method=method)) == parts(method=method)
