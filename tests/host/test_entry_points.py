"""Entry points that name a class or an instance, rather than a module."""

from importlib.metadata import EntryPoint

import pytest

import autotelic
from autotelic.host.registry import Registry


class Hooks:
    name = "mine"

    @autotelic.hookimpl
    def autotelic_environments(self):
        yield autotelic.Component(self.name, "somewhere:Robot")


class Inherited(Hooks): ...


class Static:
    def __init__(self, port): ...

    @staticmethod
    @autotelic.hookimpl
    def autotelic_environments():
        yield autotelic.Component("mine", "somewhere:Robot")


class Demanding(Hooks):
    def __init__(self, port): ...


class Robot:
    def __init__(self):
        raise RuntimeError("It was switched on.")


INSTANCE = Hooks()


def registry(name):
    return Registry([EntryPoint("plugin", f"{__name__}:{name}", "autotelic")])


@pytest.mark.parametrize("name", ["Hooks", "Inherited", "Static", "INSTANCE"])
def test_hooks_may_be_methods(name):
    found = registry(name)
    assert ([entry.name for entry in found.entries], found.failures) == (["mine"], [])


def test_a_class_that_needs_arguments_is_told_to_name_an_instance():
    (failure,) = registry("Demanding").failures
    assert "'port'" in failure.cause
    assert "an instance" in failure.fix


def test_a_class_without_hooks_is_never_built():
    (failure,) = registry("Robot").failures
    assert failure.cause == "offers no component"
