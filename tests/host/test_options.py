from __future__ import annotations

import dataclasses
import enum
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import attrs
import numpy as np
import pytest

import autotelic
from autotelic import Floats
from autotelic.host.catalogue import describe_options
from autotelic.host.options import convert
from autotelic.host.parts import find_part

if TYPE_CHECKING:
    from decimal import Decimal


class Side(enum.Enum):
    LEFT = "left"


class Measure:
    def progress(self, competences, times):
        return 0.0

    def interest(self, progress, counts):
        return progress


class Plain(Measure):
    """A plain class.

    Args:
        window: How many
            count.
    """

    def __init__(self, window: int = 5, *, rng, tags: list[str] | None = None):
        self.window, self.rng = window, rng


@dataclasses.dataclass
class Data(Measure):
    rng: np.random.Generator
    window: int = 5
    """How many count."""
    tags: list[str] = dataclasses.field(default_factory=list)


@attrs.define
class Attrs(Measure):
    rng: np.random.Generator
    window: int = 5
    """How many count."""
    _tags: list[str] = attrs.field(factory=list)


@pytest.mark.parametrize("cls", [Plain, Data, Attrs])
def test_all_three_sorts_of_class_work_alike(cls):
    window, tags = describe_options(cls)
    assert (window["default"], window["doc"]) == (5, "How many count.")
    assert (tags["name"], tags["default"], tags["required"]) == ("tags", None, False)
    built = autotelic.make("interest", cls, Window=7.0)
    assert (type(built.window), built.window, type(built.rng)) == (int, 7, np.random.Generator)
    with pytest.raises(autotelic.InputError, match='Did you mean "window"'):
        autotelic.make("interest", cls, windw=7)
    with pytest.raises(autotelic.InputError, match="window must be a whole number"):
        autotelic.make("interest", cls, window=2.7)


@pytest.mark.parametrize(
    ("value", "wanted", "expected"),
    [
        (3, float, 3.0),
        (np.int32(3), int, 3),
        (np.arange(2), tuple[float, ...], (0.0, 1.0)),
        ("Far_Away", Literal["near", "far-away"], "far-away"),
        ("left", Side, Side.LEFT),
        ("a.urdf", Path | None, Path("a.urdf")),
        ({"a": 1}, dict[str, float], {"a": 1.0}),
        ([[1, 2]], Floats, np.array([[1, 2]])),
    ],
)
def test_a_value_is_converted_where_nothing_is_lost(value, wanted, expected):
    assert repr(convert(value, wanted, "x")) == repr(expected)


@pytest.mark.parametrize(
    ("value", "wanted"),
    [
        (2.7, int),
        (True, int),
        ("3", float),
        (float("nan"), float),
        (float("inf"), int),
        ("false", bool),
        (1, bool),
        ("ab", tuple[str, ...]),
        ([1, 2, 3], tuple[int, int]),
        (None, int),
        ("right", Side),
        ([1], Literal["a"]),
        (3, Path),
        ({"a": "b"}, dict[str, float]),
        ([[1], [1, 2]], np.ndarray),
        (["a"], np.ndarray),
    ],
)
def test_any_other_value_is_refused(value, wanted):
    with pytest.raises(autotelic.InputError, match="x must be"):
        convert(value, wanted, "x")


class Loose(Measure):
    def __init__(self, rate=1, price: Decimal = 0, side: Side = Side.LEFT, cap=3.0, **more):
        self.rate, self.price, self.more = rate, price, more


def test_options_without_usable_types_pass_as_given():
    weights = np.ones(2)
    built = autotelic.make("interest", Loose, rate=0.5, price=weights, colour="red")
    assert (built.rate, built.more) == (0.5, {"colour": "red"})
    assert isinstance(built.price, np.ndarray)


class Capped(Measure):
    def __init__(self, cap: int | None = 3, side: Side = Side.LEFT, file: Path = Path("a")): ...


def test_a_saved_table_builds_the_same_part():
    table = find_part("interest", {"use": Capped, "cap": None}).to_config()
    assert table == {"use": f"{__name__}:Capped", "cap": None, "side": "left", "file": "a"}
    assert find_part("interest", table).options == {
        "cap": None,
        "side": Side.LEFT,
        "file": Path("a"),
    }
