"""autotelic new"""

import os
import shlex
from pathlib import Path

import click

from autotelic.cli import options


@click.command()
@options.folder
@click.option(
    "--kind",
    required=True,
    metavar="KIND",
    help="What the plugin offers: environment, partitioner, interest, maturation, limits, "
    "metric, inverse, forward, selector, variation, competence or method.",
)
def new(folder: Path, kind: str) -> None:
    """Start a plugin, named after DIR, that works as it stands."""
    from autotelic.host.hooks import known_kind
    from autotelic.scaffold.project import SCORECARD, create

    project = create(folder, known_kind(kind))
    # pip would take a bare name for a package to download, and a leading - for an option.
    place = os.path.join(os.curdir, folder)  # noqa: PTH118
    study = os.path.join(place, "study.toml")  # noqa: PTH118
    out = f"out/{project.name}"
    commands = [
        ["pip", "install", "-e", place],
        ["autotelic", "check", project.distribution],
        ["autotelic", "compare", study, "--out", out, "--vary", project.comparison],
    ]
    click.echo(f'The {project.kind} "{project.name}" is in {folder / project.source}. Next:')
    for command in commands:
        click.echo(f"  {shlex.join(command)}")
    if project.kind == "interest":
        click.echo(f"To rank it among every measure in every world:\n  {SCORECARD}")
