"""autotelic plugins and autotelic examples: what is installed."""

import json
import textwrap
from typing import Any

import click

from autotelic.errors import InputError, spelling, suggestion


@click.command()
@click.argument("name", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def plugins(name: str | None, as_json: bool) -> None:
    """List the installed components, or show one with its options.

    NAME is a component, a kind or a distribution.
    """
    from dataclasses import asdict

    from autotelic.host.catalogue import describe_entry
    from autotelic.host.hooks import KINDS
    from autotelic.host.registry import installed

    registry = installed()
    entries, failures = registry.select(name)
    if name is not None and not entries and not failures:
        raise registry.unknown(name, "See: autotelic plugins")
    named = name is not None and any(registry.matches(kind, name) for kind in KINDS)
    described = [describe_entry(entry, docs=as_json or named) for entry in entries]
    if as_json:
        listing = {"components": described, "failures": [asdict(f) for f in failures]}
        click.echo(json.dumps(listing, indent=2, default=repr))
        return
    if named:
        click.echo("\n\n".join(map(_page, described)))
    else:
        for kind in dict.fromkeys(facts["kind"] for facts in described):
            click.secho(f"{kind}: {KINDS[kind].job}", bold=True)
            click.echo("".join(_line(facts) for facts in described if facts["kind"] == kind))
    for failure in failures:
        click.secho(str(failure), fg="red")


@click.command()
@click.argument("name", required=False)
def examples(name: str | None) -> None:
    """List the bundled configs, or print one."""
    from autotelic.config import documents

    texts = {key: path.read_text("utf-8") for key, path in documents.examples().items()}
    if name is None:
        for key, text in texts.items():
            click.echo(f"{key:<19}{text.splitlines()[0].lstrip('# ')}")
    elif found := spelling(name, texts):
        click.echo(texts[found], nl=False)
    else:
        hint = suggestion(name, texts)
        raise InputError(f'There is no example "{name}".{hint} The examples: {", ".join(texts)}.')


def _line(facts: dict[str, Any]) -> str:
    source = f"{facts['distribution']} {facts['version']}"
    details = (
        ", ".join(option["name"] for option in facts["options"]) or facts["doc"].split("\n")[0]
    )
    if facts["options"]:
        details = f"options: {details}"
    notes = "".join(f"\n      {note}" for note in _notes(facts))
    return f"  {facts['name']:<19} {source:<17} {details}{notes}\n"


def _page(facts: dict[str, Any]) -> str:
    title = f"{facts['name']} ({facts['kind']}), from {facts['distribution']} {facts['version']}"
    lines = [title, *_notes(facts), "", facts["doc"], ""]
    lines += [f"  {kind} = {json.dumps(part)}" for kind, part in facts.get("parts", {}).items()]
    for option in facts["options"]:
        unset = "required" if option["required"] else "optional"
        value = (
            f" ({unset})"
            if option["default"] is None
            else f" = {json.dumps(option['default'], default=repr)}"
        )
        lines.append(f"  {option['name']}{value}: {option['type']}")
        lines += textwrap.wrap(option["doc"], 94, initial_indent=" " * 6, subsequent_indent=" " * 6)
    return "\n".join(lines).rstrip()


def _notes(facts: dict[str, Any]) -> list[str]:
    notes = [f'Needs: pip install "{requirement}"' for requirement in facts["missing"]]
    notes += [f"Failed to load: {facts['error']}"] if facts["error"] else []
    for rival in facts["clashes_with"]:
        notes.append(f'Clashes with {rival}. Write "{facts["distribution"]}:{facts["name"]}".')
    return notes
