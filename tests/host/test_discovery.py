"""Plugins that pip installed: sound ones, broken ones, and two that clash."""

import json
import textwrap

import pytest

MEASURE = """
import autotelic

class Measure:
    '''Scores all regions alike.

    Args:
        level: The score.
    '''
    def __init__(self, level: float = 1.0):
        self.level = level
    def progress(self, competences, times):
        return 0.0
    def interest(self, progress, counts):
        return progress + self.level
"""


def hook(body, name="autotelic_interest_measures", mark="@autotelic.hookimpl", arguments=""):
    return f"{MEASURE}\n{mark}\ndef {name}({arguments}):\n    {body}\n"


def offer(name, target="Measure", more=""):
    return f"yield autotelic.Component({name!r}, {target}{more})"


BROKEN = {
    "raises": ("raise RuntimeError('no licence')", "RuntimeError: no licence", "pip uninstall"),
    "exits": ("import sys; sys.exit(3)", "SystemExit: 3", "pip uninstall"),
    "syntax": ("def (", "SyntaxError", "Repair faulty_syntax"),
    "misspelt": (
        hook(offer("a"), "autotelic_interest_measure"),
        "which is no hook",
        'Did you mean "autotelic_interest_measures"',
    ),
    "by_kind": (hook(offer("a"), "autotelic_selector"), "no hook", "autotelic_goal_selectors"),
    "unmarked": (hook(offer("a"), mark=""), "does not mark", "@autotelic.hookimpl"),
    "both": (hook(offer("a"), "autotelic_interests", ""), "does not mark", "interest_measures"),
    "wrapper": (hook(offer("a"), mark="@autotelic.hookimpl(wrapper=True)"), "wrapper", "bare"),
    "arguments": (hook(offer("a"), arguments="config"), "invalid hook", "no arguments"),
    "empty": (MEASURE, "offers no component", "@autotelic.hookimpl"),
    "silent": (hook("autotelic.Component('a', Measure)"), "returned nothing", "must yield"),
    "bare_class": (hook("yield Measure"), "it yielded <class", "autotelic.Component"),
    "bad_name": (hook(offer("a b")), "only letters", "autotelic.Component"),
    "dotted": (hook(offer("a", "'some.Class'")), '"module:Class"', "autotelic.Component"),
    "listed": (hook(offer("a", more=", requires=['x']")), "requires is a dict", "Component"),
    "twice": (hook(f"{offer('twin')}; {offer('twin')}"), '"twin" twice', "Rename"),
}
DISTRIBUTIONS = {
    "faulty": {name: source for name, (source, *_) in BROKEN.items()},
    "unloadable": {
        "absent": hook(offer("absent", "'no_such_module:Measure'")),
        "shared": hook(offer("shared", "Measure()")),
    },
    "sound": {
        "level": "print('Loading')\n" + hook(offer("level")),
        "required": hook(offer("required", "Required", ", examples=[{'level': 2}]"))
        + "class Required(Measure):\n    def __init__(self, level: int): self.level = level",
        "rival": hook(offer("progress")),
        "renamed": hook(
            offer("renamed"),
            "autotelic_interest_measures_2",
            "@autotelic.hookimpl(specname='autotelic_interest_measures')",
        ),
        "forward_looking": hook(offer("tolerant"))
        + textwrap.dedent("""
            @autotelic.hookimpl(optionalhook=True)
            def autotelic_kinds_of_next_year(): ...
            def autotelic_version(): ...
            def __dir__(): return [*globals(), "lazy"]
            def __getattr__(name): raise (ImportError if name == "lazy" else AttributeError)(name)
        """),
    },
    "needy": {"heavy": hook(offer("heavy", more=", requires={'no_such.module': 'no-such>=2'}"))},
}


@pytest.fixture(scope="module")
def sandbox(new_sandbox, tmp_path_factory):
    sandbox, sources = new_sandbox(), tmp_path_factory.mktemp("sources")
    for distribution, plugins in DISTRIBUTIONS.items():
        (folder := sources / distribution).mkdir()
        for name, source in plugins.items():
            (folder / f"{distribution}_{name}.py").write_text(source)
        (folder / "pyproject.toml").write_text(
            '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
            f'[project]\nname = "{distribution}.Plugin"\nversion = "2.5"\n'
            '[tool.hatch.build.targets.wheel]\ninclude = ["*.py"]\n'
            "[project.entry-points.autotelic]\n"
            + "".join(f'{name} = "{distribution}_{name}"\n' for name in plugins)
        )
    sandbox.install(*sources.iterdir())
    (sandbox.work / "run.toml").write_text(
        'environment = "arm"\nmethod = "sagg-riac"\nbudget = 60\nevaluation.count = 0\n'
    )
    return sandbox


@pytest.fixture(scope="module")
def listing(sandbox):
    return json.loads(sandbox.autotelic("plugins", "--json").stdout)


def run(sandbox, out, interest=None, status=0):
    settings = ["--set", f"interest={interest}"] if interest else []
    return sandbox.autotelic(
        "run", "run.toml", "--out", out, "--no-report", *settings, status=status
    )


def test_each_broken_plugin_is_named_once_with_its_cause_and_fix(listing):
    failures = {failure["plugin"]: failure for failure in listing["failures"]}
    assert [failure["plugin"] for failure in listing["failures"]] == sorted(BROKEN)
    for name, (_, cause, fix) in BROKEN.items():
        assert failures[name]["distribution"] == "faulty-plugin"
        assert cause in failures[name]["cause"]
        assert fix in failures[name]["fix"]


def test_the_rest_are_listed_with_their_source_and_options(listing):
    sound = {c["name"]: c for c in listing["components"] if c["distribution"] == "sound-plugin"}
    assert sorted(sound) == ["level", "progress", "renamed", "required", "tolerant"]
    assert (sound["level"]["version"], sound["level"]["doc"]) == (
        "2.5",
        "Scores all regions alike.",
    )
    assert sound["level"]["options"] == [
        {"name": "level", "type": "a number", "required": False, "default": 1, "doc": "The score."}
    ]


def test_the_plain_listing_shows_all_that_is_wrong(sandbox):
    text = sandbox.autotelic("plugins").stdout
    for part in (
        'Plugin "exits" of faulty-plugin',
        "Failed to load: no_such_module could not be imported",
        "all runs would share",
        'Needs: pip install "no-such>=2"',
        "Clashes with autotelic:progress",
    ):
        assert part in text


def test_a_plugin_runs_by_name_beside_broken_ones(sandbox):
    run(sandbox, "level", "level")
    manifest = json.loads((sandbox.work / "level" / "run.json").read_text())
    assert manifest["versions"]["sound-plugin"] == "2.5"


@pytest.mark.parametrize(
    ("name", "fix"),
    [
        ("progress", '"autotelic:progress" or "sound-plugin:progress"'),
        ("sound-plugin:levl", 'Did you mean "level"'),
        ("a", 'Plugin "raises" of faulty-plugin'),
        ("heavy", 'pip install "no-such>=2"'),
    ],
)
def test_a_name_that_cannot_be_used_is_refused_with_the_fix(sandbox, name, fix):
    assert fix in run(sandbox, "refused", name, status=2).stderr


@pytest.mark.parametrize(
    ("name", "provider"), [(None, "autotelic"), ("sound-plugin:progress", "sound-plugin")]
)
def test_in_a_clash_a_method_keeps_its_own_part_and_a_user_may_choose(sandbox, name, provider):
    run(sandbox, provider, name)
    manifest = json.loads((sandbox.work / provider / "run.json").read_text())
    assert manifest["providers"]["interest"] == provider
    assert sandbox.autotelic("reach", provider, "--goal", "0.5,0.5").stdout


def test_a_required_option_is_checked_with_its_example(sandbox):
    assert (
        "passed  interest sound-plugin:required (level=2)"
        in sandbox.autotelic("check", "required").stdout
    )


@pytest.mark.parametrize(
    ("distribution", "seen"),
    [
        ("faulty-plugin", "no licence"),
        ("unloadable-plugin", "no_such_module could not be imported"),
        ("needy-plugin", 'skipped interest needy-plugin:heavy\n        needs pip install "no-such'),
    ],
)
def test_check_fails_what_does_not_load_or_leaves_nothing_to_check(sandbox, distribution, seen):
    assert seen in sandbox.autotelic("check", distribution, status=1).stdout
