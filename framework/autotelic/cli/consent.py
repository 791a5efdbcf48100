"""Tells the user what a command will do to a real robot, and asks."""

import sys

import click

from autotelic.errors import AutotelicError

yes = click.option("--yes", "-y", is_flag=True, help="Move a real robot without asking first.")


def can_ask() -> bool:
    """Whether someone at a terminal can answer."""
    return sys.stdin is not None and sys.stdin.isatty()


def confirm(plan: str, *, yes: bool) -> None:
    """Say what will happen. At a terminal, go on only if the user agrees."""
    click.echo(plan, err=True)
    if not yes and can_ask() and not click.confirm("Move it?", err=True):
        raise AutotelicError("The robot was not moved.")
