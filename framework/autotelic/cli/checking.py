"""autotelic check"""

import collections
import contextlib
import itertools
import sys
import textwrap
from typing import TYPE_CHECKING, Any

import click

from autotelic.cli import consent, options
from autotelic.conformance import DEFAULT_TIMEOUT
from autotelic.errors import AutotelicError, InputError

if TYPE_CHECKING:
    from autotelic.conformance.subjects import Subject

_COLOURS = {"failed": "red", "passed": "green", "skipped": "yellow"}


@click.command()
@click.argument("target", metavar="[DISTRIBUTION]", required=False)
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="OPTION=VALUE",
    callback=options.parse_settings,
    help="Check one component with this option, as in window=5.",
)
@consent.yes
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=DEFAULT_TIMEOUT,
    show_default=True,
    metavar="SECONDS",
    help="How long one call to a component may take.",
)
def check(target: str | None, settings: dict[str, Any], yes: bool, timeout: float) -> None:
    """Hold components to the contracts of their kinds.

    Give a distribution, a kind, one component's name, or file.py:Name. The default is everything
    installed. Checking an environment carries out some actions, so for a real robot it asks first.
    """
    from autotelic.conformance.subjects import find_subjects
    from autotelic.conformance.verdicts import Terms, cases_for

    options.import_from_working_folder()
    totals: collections.Counter[str] = collections.Counter()
    subjects = find_subjects(target, settings)
    may_move = _ask(subjects, timeout, yes=yes)
    cases = cases_for(subjects, Terms(timeout=timeout, setting="--timeout", may_move=may_move))
    for subject, its_cases in itertools.groupby(cases, lambda case: case.subject):
        verdicts = [case.verdict for case in its_cases]
        counts = collections.Counter(verdict.status for verdict in verdicts)
        status = next(status for status in _COLOURS if status in counts)
        click.echo(f"{click.style(f'{status:<7}', fg=_COLOURS[status])} {subject.label}")
        for message in dict.fromkeys(verdict.message for verdict in verdicts if verdict.message):
            click.echo(textwrap.indent(message, " " * 8))
        totals.update(counts)
    click.echo(f"\nChecks: {', '.join(f'{n} {status}' for status, n in sorted(totals.items()))}.")
    if totals["failed"]:
        raise AutotelicError(f"{totals['failed']} of {len(cases)} checks failed.")


def _ask(subjects: list["Subject"], timeout: float, *, yes: bool) -> bool:
    """Say what the checks will do to real robots, and return whether they may."""
    from autotelic.conformance.checks.real_robots import PLAN
    from autotelic.runs.watchdog import TimeLimitError, watched

    real = []
    for subject in subjects:
        try:
            with watched(timeout, "--timeout"), contextlib.redirect_stdout(sys.stderr):
                real += [subject.label] * subject.is_real_robot
        except TimeLimitError:
            raise
        except AutotelicError:  # It cannot be built, as its first check will say.
            continue
    if not real:
        return False
    plan = "\n".join(
        f"The {label} does not say simulated = True, so it counts as a real robot. "
        f"The checks make {PLAN}."
        for label in real
    )
    if not (yes or consent.can_ask()):
        raise InputError(f"{plan}\nThere is no terminal to ask at. If that is safe, add --yes.")
    consent.confirm(plan, yes=yes)
    return True
