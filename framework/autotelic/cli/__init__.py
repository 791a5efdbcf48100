"""The command line. Commands import what they need when they run, so that --help is instant."""

import logging
import os
import sys
from typing import Any

import click

from autotelic.cli import catalogue, learned, running
from autotelic.errors import AutotelicError, InputError

_INTERRUPTED = 130


class _Commands(click.Group):
    """Turns our errors into one message and an exit status."""

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except AutotelicError as error:
            if context.params["debug"]:
                raise
            click.echo(f"Error: {error}", err=True)
            context.exit(2 if isinstance(error, InputError) else 1)
        except KeyboardInterrupt:
            click.echo("\nStopped. The same command goes on from here.", err=True)
            context.exit(_INTERRUPTED)

    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="autotelic")
@click.option("--debug", is_flag=True, help="Show the traceback of an error.")
def main(debug: bool) -> None:
    """A robot picks its own goals, and learns to reach them.

    Start with: autotelic run arm --out out/arm
    """
    logger = logging.getLogger("autotelic")
    logger.handlers, logger.propagate = [logging.StreamHandler()], False
    logger.setLevel(logging.INFO)
    # As under python -m, "module:attribute" may name a module in the working folder.
    sys.path.append(os.getcwd())  # noqa: PTH109
    # On Windows a redirected stream would otherwise take the system's code page.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]


for command in (running.run, learned.reach, learned.export, catalogue.plugins, catalogue.examples):
    main.add_command(command)
