"""Unpackaged code and objects, and what becomes of a component that misbehaves."""

import sys
import types

import numpy as np
import pytest

import autotelic

CONFIG = {"environment": "arm", "method": "sagg-riac", "budget": 400, "evaluation": {"count": 0}}
SOURCE = """
import dataclasses
from {beside} import LEVEL

@dataclasses.dataclass
class Measure:
    level: "float" = LEVEL
    def progress(self, competences, times): return 0.0
    def interest(self, progress, counts): return progress + self.level
"""


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())


def test_a_file_is_found_from_its_config_and_imports_its_neighbours(tmp_path):
    for level in (1, 2):
        (folder := tmp_path / f"v{level}").mkdir()
        (folder / f"level_{level}.py").write_text(f"LEVEL = {level}.0")
        (folder / "random.py").write_text(SOURCE.format(beside=f"level_{level}"))
        (folder / "run.toml").write_text(
            'environment = "arm"\nmethod = "sagg-riac"\nbudget = 20\ninterest = "random.py:Measure"'
        )
        run = autotelic.run(folder / "run.toml", folder / "out", report=False)
        assert run.config["interest"]["level"] == level


@pytest.mark.parametrize(
    ("source", "attribute", "fix"),
    [
        ("class Measure: ...", ":Measur", 'Did you mean "Measure"'),
        ("class Measure: ...", "", "Say which class"),
        ("class Measure: ...", ":Measure", "lacks progress.* and interest"),
        ("raise SystemExit('unplugged')", ":Measure", "unplugged .mine.py, line 1"),
        ("def Measure(): return 1 / 0", ":Measure", "could not be built: ZeroDivisionError"),
        ("def Measure(): return int('a')", ":Measure", 'mine.py:Measure" could not be built'),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, source, attribute, fix):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(autotelic.InputError, match=fix):
        autotelic.make("interest", f"{tmp_path / 'mine.py'}{attribute}")


def test_any_object_with_the_methods_will_do(tmp_path):
    sizes = []
    measure = types.SimpleNamespace(
        progress=lambda competences, times: sizes.append(len(times)) or 0.0,
        interest=lambda progress, counts: progress,
    )
    assert autotelic.run({**CONFIG, "interest": measure}, tmp_path, report=False).rollouts == 400
    assert max(sizes) > 10


class Decays:
    """Sound for 200 rollouts."""

    def __init__(self, fault):
        self.fault, self.rollouts = fault, 0

    def update(self, view):
        self.rollouts = view.rollouts

    def progress(self, competences, times):
        return 0.0

    def interest(self, progress, counts):
        return progress if self.rollouts < 200 else self.fault(progress)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda progress: progress[:, None], r"returned shape \(\d+, 1\) from interest"),
        (lambda progress: progress + np.nan, "returned NaN"),
        (lambda progress: None, "returned nothing"),
        (lambda progress: "high", "not numbers"),
        (lambda progress: {}["key"], "KeyError.*test_building.py, line"),
        (lambda progress: sys.exit(), "SystemExit"),
    ],
)
def test_a_fault_in_a_run_names_the_component_and_keeps_the_rollouts(tmp_path, fault, message):
    with pytest.raises(autotelic.ComponentError, match=f'interest "<Decays>" .*{message}'):
        autotelic.run({**CONFIG, "interest": Decays(fault)}, tmp_path, report=False)
    assert autotelic.load(tmp_path).rollouts >= 200


class ListsItsNeeds(Decays):
    needs = ("forward",)


class OnlyGets(Decays):
    def get_state(self): ...


@pytest.mark.parametrize(
    ("cls", "fix"), [(ListsItsNeeds, "Make it a dict"), (OnlyGets, "both get_state")]
)
def test_a_misdeclared_component_is_refused_before_any_rollout(tmp_path, cls, fix):
    with pytest.raises(autotelic.InputError, match=fix):
        autotelic.run({**CONFIG, "interest": cls(None)}, tmp_path, report=False)


@pytest.mark.parametrize(
    ("kind", "name", "fix"),
    [
        ("interests", "uct", 'Did you mean "interest"'),
        ("selector", "uct", 'belongs under "interest"'),
        ("interest", "autotelic:progres", 'Did you mean "progress"'),
        ("interest", 3, "must be a name"),
    ],
)
def test_a_wrong_kind_or_name_gets_the_right_one(kind, name, fix):
    with pytest.raises(autotelic.InputError, match=fix):
        autotelic.make(kind, name)
