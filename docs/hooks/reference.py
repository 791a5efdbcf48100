"""Writes the reference from the code whenever MkDocs builds. What has no docs stops the build."""

import functools
import inspect
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import click
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files

import autotelic
from autotelic import interfaces
from autotelic.cli import main
from autotelic.config.run_config import DEFAULT_BUDGET, KEYS, EvaluationOptions
from autotelic.conformance.checks import CHECKS
from autotelic.conformance.verdicts import rule_and_fix
from autotelic.explorer.recipe import DEFAULT_METHOD
from autotelic.host.catalogue import describe_entry, describe_options
from autotelic.host.docstrings import docs_of
from autotelic.host.hooks import KINDS, PARTS
from autotelic.host.registry import installed
from autotelic.interfaces import extras
from autotelic.studies.config import DEFAULT_SEEDS

Blocks = Iterator[str]

TABLES = {"evaluation": EvaluationOptions}
MEANINGS = {
    **{kind: f"A [component](components.md#{kind}): {KINDS[kind].job}." for kind in PARTS},
    **{key: f"A table of [options](#{key})." for key in TABLES},
    "environment": "The [robot](components.md#environment). Required.",
    "method": f"A [choice of parts](components.md#method). The default is `{DEFAULT_METHOD}`.",
    "budget": f"Rollouts spent on learning. The default is {DEFAULT_BUDGET:,}.",
    "groups": 'A table of goal spaces to add to the environment, such as `toy = ["x", "y"]`.',
    "seed": "Decides every random number. The default is 0.",
    "batch": "Actions proposed before their outcomes return. The default is the method's, or "
    "less in a short run.",
    "horizon": "Rollouts that schedules plan for. The default is the run's first budget.",
    "pilot": "Rollouts of the pilot run that finds `limits.centres`, outside the budget. The "
    "default is the horizon for a simulator. A real robot makes a pilot run only if this is given.",
    "timeout": "Seconds that one call to a component may take before the run stops. By default "
    "there is no limit. It may be changed when a run is resumed.",
    "warmup": "Random actions to start with. The default is the method's, or less in a short run.",
    "seeds": f"In a study: how many seeds, or a list of them. The default is {DEFAULT_SEEDS}.",
    "variants": "In a study: a table for each variant, whose keys override the shared ones.",
    "vary": "In a study: keys with the values to compare, as `--vary` gives them. "
    '`"*"` stands for every installed component of the kind.',
    "environments": "In a study, in place of `environment`: a list of names, or a table for each "
    "with its own keys. Every variant runs on each, and they make a [scorecard](../scorecard.md).",
}


def on_files(files: Files, config: Any) -> Files:
    """MkDocs' event: add the pages."""
    for page in (commands, config_keys, components, hooks, checks, python):
        uri = f"reference/{page.__name__.removesuffix('_keys')}.md"
        files.append(File.generated(config, uri, content="\n\n".join(page()) + "\n"))
    return files


def commands() -> Blocks:
    yield "# Commands"
    yield (
        "Results go to standard output, and progress and errors to standard error. Bad input exits "
        "with status 2, and a failed run or check with 1."
    )
    root = click.Context(main, info_name="autotelic", terminal_width=96)
    contexts = [click.Context(command, root, name) for name, command in main.commands.items()]
    for context in (root, *contexts):
        _documented(context.command.help, context.command_path)
        for option in context.command.params:
            if isinstance(option, click.Option):
                _documented(option.help, f"{context.command_path} {option.opts[0]}")
        yield f"## {context.command_path}"
        yield f"```text\n{context.get_help()}\n```"


def config_keys() -> Blocks:
    yield "# Config keys"
    yield (
        "A component is a name, or a table with `use` and its options. `use` also takes "
        "`distribution:name`, `module:Name` and `file.py:Name`. A table without `use` changes the "
        "options of the method's own part."
    )
    keys = dict.fromkeys([*KEYS, *MEANINGS])
    yield _table(["Key", "Meaning"], ([f"`{k}`", _documented(MEANINGS.get(k), k)] for k in keys))
    for key, options in TABLES.items():
        yield f"## {key}"
        yield _prose(inspect.getdoc(options), key)
        yield _options(describe_options(options), key)


def components() -> Blocks:
    yield "# Components"
    yield "`autotelic plugins NAME` prints the same for any installed component."
    for kind in KINDS:
        yield f"## {kind}"
        for entry in installed().of_kind(kind):
            if entry.distribution != "autotelic":
                continue
            facts = describe_entry(entry)
            yield f"### `{entry.name}`"
            yield _prose(facts["doc"], entry.name)
            for requirement in entry.component.requires.values():
                yield f"It needs `{requirement}`."
            if parts := facts.get("parts"):
                yield _table(["Kind", "Part"], ([k, f"`{json.dumps(parts[k])}`"] for k in parts))
            if facts["options"]:
                yield _options(facts["options"], entry.name)


def hooks() -> Blocks:
    yield "# Hooks and interfaces"
    yield _prose(inspect.getdoc(interfaces), "interfaces")
    yield (
        "A hook takes no arguments, is marked `@autotelic.hookimpl`, and yields a "
        "[`Component`](python.md#component) for each thing that it offers."
    )
    yield from _definition("Extras", "##", extras)
    for name, kind in KINDS.items():
        yield f"## `{kind.hook}`"
        yield f"Config key `{name}`: {_documented(kind.job, kind.hook)}."
        yield from _definition(kind.interface, "###")
        if kind.extras != "Extras":
            yield from _definition(kind.extras, "###", extras)


def checks() -> Blocks:
    yield "# Conformance checks"
    yield "`autotelic check` runs these in order. A check of what is optional passes without it."
    for check in dict.fromkeys(check for kind in CHECKS for check in CHECKS[kind]):
        rule, fix = rule_and_fix(check)
        yield f"## `{check.__name__}`"
        yield _prose(rule, check.__name__)
        yield f"**For:** {', '.join(kind for kind in CHECKS if check in CHECKS[kind])}."
        yield f"**Fix:** {_prose(fix, check.__name__)}"


def python() -> Blocks:
    yield "# Python"
    yield "The names in `autotelic`, beside the [interfaces](hooks.md)."
    elsewhere = {kind.interface for kind in KINDS.values()}
    for name in sorted(set(dir(autotelic)) - elsewhere, key=str.casefold):
        if getattr(getattr(autotelic, name), "__module__", "").startswith("autotelic."):
            yield from _definition(name, "##")


def _definition(name: str, level: str, home: Any = autotelic) -> Blocks:
    thing = getattr(home, name)
    yield f"{level} {name}"
    if inspect.isfunction(thing) or name in ("Box", "Explorer"):  # The host builds the others.
        yield _signature(name, thing)
    yield _prose(inspect.cleandoc(thing.__doc__ or ""), name)
    if not isinstance(thing, type):
        return
    texts = docs_of(thing)
    facts = {key: texts[key] for key in inspect.get_annotations(thing) if key in texts}
    own = [
        key for each in reversed(thing.__mro__[: 1 + (name == "Explorer")]) for key in vars(each)
    ]
    members = {key: getattr(thing, key) for key in own if key[0] != "_"}
    for key, member in members.items():
        if isinstance(member, property | functools.cached_property):
            facts[key] = _documented(inspect.getdoc(member), f"{name}.{key}")
    if facts and "Args:" not in str(thing.__doc__):
        yield _table(["Attribute", "Meaning"], ([f"`{key}`", facts[key]] for key in facts))
    for key, member in members.items():
        if inspect.isfunction(member) or inspect.ismethod(member):
            yield _signature(f"{name}.{key}", member)
            yield _prose(inspect.getdoc(member), f"{name}.{key}")


def _signature(name: str, function: Callable[..., Any]) -> str:
    signature = inspect.signature(function)
    bare = [
        p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
    ]
    return f"```python\n{name}{inspect.Signature(bare)}\n```"


def _options(options: list[dict[str, Any]], owner: str) -> str:
    def row(option: dict[str, Any]) -> list[str]:
        default = "" if option["default"] is None else f"`{json.dumps(option['default'])}`"
        meaning = _documented(option["doc"], f"The option {option['name']} of {owner}")
        default = "required" if option["required"] else default
        return [f"`{option['name']}`", option["type"], default, meaning]

    return _table(["Option", "Type", "Default", "Meaning"], map(row, options))


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([" ".join(cell.split()).replace("|", "&#124;") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def _prose(docstring: str | None, owner: str) -> str:
    """Return a docstring as Markdown, with its Args and Attributes as lists."""
    text = re.sub(r"^(Args|Attributes):$", r"\1:\n", _documented(docstring, owner), flags=re.M)
    return re.sub(r"^    ([\w*]+(?:, \w+)*):", r"- `\1`:", text, flags=re.M)


def _documented(text: str | None, owner: str) -> str:
    if not text:
        raise PluginError(f"{owner} has no docs. Give it a docstring or a help text.")
    return text
