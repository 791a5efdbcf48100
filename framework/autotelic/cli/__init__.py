"""The command line. Commands import what they need when they run, so that --help is instant."""

import contextlib
import io
import logging
import os
import sys
from typing import Any

import click

from autotelic.cli import (
    catalogue,
    checking,
    comparing,
    learned,
    options,
    running,
    scaffolding,
    showing,
)
from autotelic.errors import AutotelicError, InputError

_INTERRUPTED, _BROKEN_PIPE = 130, 141  # What a shell reports for those two signals.


class _Commands(click.Group):
    """Turns our errors into one message and an exit status."""

    def invoke(self, context: click.Context) -> Any:
        try:
            result = super().invoke(context)
            sys.stdout.flush()  # While a closed pipe or a full disk can still be handled.
            return result
        except BrokenPipeError:  # The reader, such as head, has all that it wants.
            _discard_output()
            context.exit(_BROKEN_PIPE)
        except (AutotelicError, OSError, MemoryError) as error:
            if context.params["debug"]:
                raise
            click.echo(f"Error: {str(error) or 'Out of memory.'}", err=True)
            if isinstance(error, OSError):
                _discard_output()
            context.exit(2 if isinstance(error, InputError) else 1)
        except KeyboardInterrupt:
            click.echo("\nStopped. The same command goes on from here.", err=True)
            context.exit(_INTERRUPTED)

    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)


def _discard_output() -> None:
    """Keep Python from failing again at exit, when it flushes what could not be written."""
    with contextlib.suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="autotelic")
@click.option("--debug", is_flag=True, help="Show the traceback of an error.")
@click.pass_context
def main(context: click.Context, debug: bool) -> None:
    """A robot picks its own goals, and learns to reach them.

    Start with: autotelic run arm --out out/arm
    """
    logger, handler = logging.getLogger("autotelic"), logging.StreamHandler()
    logger.addHandler(handler)
    # The short runs inside the checks have nothing to tell the user.
    logger.setLevel(logging.WARNING if context.invoked_subcommand == "check" else logging.INFO)
    context.call_on_close(lambda: logger.removeHandler(handler))
    if context.invoked_subcommand in ("run", "compare"):
        options.import_from_working_folder()
    if context.invoked_subcommand in ("run", "compare", "check"):
        from autotelic.runs.watchdog import owning_the_process

        context.with_resource(owning_the_process())
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows a redirected stream would otherwise take the system's code page.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


for command in (
    *(running.run, comparing.compare, learned.reach, showing.replay, showing.report),
    *(learned.export, catalogue.plugins, catalogue.examples, scaffolding.new, checking.check),
):
    main.add_command(command)
