"""Options that several commands share."""

import sys
from pathlib import Path
from typing import Any

import click


def import_from_working_folder() -> None:
    """Let "module:attribute" name a module in the working folder, as under python -m.

    Commands that only open a folder do not, since the working folder may be a stranger's.
    """
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))


def _parse_trust(context: click.Context, parameter: click.Parameter, given: Any) -> Any:
    if any(".py" not in item for item in given):
        import_from_working_folder()
    return given


def parse_settings(
    context: click.Context, parameter: click.Parameter, given: Any
) -> dict[str, Any]:
    from autotelic.config.documents import parse_setting, parse_value

    return {key: parse_value(text) for key, text in map(parse_setting, given)}


folder = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
out = click.option(
    "--out", required=True, metavar="DIR", type=click.Path(path_type=Path), help="Where results go."
)
settings = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    callback=parse_settings,
    help="Change the config, as in environment=quadruped-brax or environment.noise=0.01.",
)
trust = click.option(
    "--trust",
    multiple=True,
    metavar="FILE",
    callback=_parse_trust,
    help="Allow this file or module to run, if the folder names it as a component. "
    "Without this, only installed plugins are run.",
)
accept_changes = click.option(
    "--accept-changes",
    is_flag=True,
    help="Resume although your code has changed. The report then says which files, and when.",
)
