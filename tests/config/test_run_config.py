import datetime
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autotelic import InputError
from autotelic.config.run_config import KEYS, resolve_run
from autotelic.host.hooks import PARTS
from autotelic.host.registry import installed
from autotelic.runs.running import check

BASE = {"environment": "arm", "method": "sagg-riac"}
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def resolve(**changes):
    return resolve_run({**BASE, **changes}, Path())


def names(kind):
    return st.sampled_from([entry.name for entry in installed().of_kind(kind)])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"bugdet": 5}, 'Did you mean "budget"'),
        ({"method": "sag-riac"}, 'Did you mean "sagg-riac"'),
        ({"interest": {"windw": 5}}, 'Did you mean "window"'),
        ({"evaluation": {"evry": 5}}, 'Did you mean "every"'),
        ({"environment": {"joints": 3}}, "use ="),
        ({"budget": 2.7}, "budget must be a whole number"),
        ({"budget": "100"}, "budget must be a whole number"),
        ({"budget": True}, "budget must be a whole number"),
        ({"budget": 0}, "from 1 to 100,000,000"),
        ({"budget": 10**12}, "from 1 to 100,000,000"),
        ({"batch": 10**7}, "from 1 to 1,000,000"),
        ({"seed": -1}, "at least 0"),
        ({"environment": {"use": "arm", "noise": float("nan")}}, "noise must be a number"),
        ({"evaluation": {"count": -1}}, "count"),
        ({"evaluation": "goals.csv"}, "table"),
        ({"method": "sagg-random", "interest": "uct"}, "would ignore.*sagg-riac"),
        ({"seeds": 3}, "autotelic compare"),
    ],
)
def test_a_wrong_config_is_refused_with_the_fix(change, message):
    with pytest.raises(InputError, match=message):
        resolve(**change)


def test_case_underscores_and_whole_floats_do_not_matter():
    assert resolve(method="SAGG_RIAC", Budget=1e3).to_config() == resolve(budget=1000).to_config()


def test_a_table_without_use_changes_the_methods_own_part():
    assert resolve(interest={"window": 6}).to_config()["interest"] == {
        "use": "progress",
        "window": 6,
    }


@quick
@given(st.fixed_dictionaries({"method": names("method")}, optional={k: names(k) for k in PARTS}))
def test_any_choice_of_parts_is_refused_or_resolves_to_a_config_that_means_the_same(parts):
    try:
        config = resolve(**parts).to_config()
    except InputError as error:
        assert "would ignore" in str(error) or "can only choose" in str(error)  # noqa: PT017
    else:
        assert resolve_run(json.loads(json.dumps(config)), Path()).to_config() == config


WORDS = st.sampled_from(
    ["use", "arm", "joints", "count", "goals", "window", "radius", "", "a:b", ":"]
)
VALUES = st.recursive(
    WORDS | st.booleans() | st.integers(-2, 10**20) | st.floats() | st.just(datetime.date.min),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)


@quick
@given(st.sampled_from(KEYS), VALUES)
def test_any_value_that_toml_can_hold_is_accepted_or_refused_as_input(key, value):
    try:
        config = resolve(**{"method": "mcsagg-out", key: value})
        check(config)
    except InputError as error:
        assert str(error)  # noqa: PT017
    else:
        assert json.loads(json.dumps(config.to_config(), allow_nan=False)) == config.to_config()
