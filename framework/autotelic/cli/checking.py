"""autotelic check"""

import collections
import itertools
import textwrap
from typing import Any

import click

from autotelic.cli import options
from autotelic.errors import AutotelicError

_COLOURS = {"failed": "red", "passed": "green", "skipped": "yellow"}


@click.command()
@click.argument("target", metavar="[DISTRIBUTION]", required=False)
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="OPTION=VALUE",
    callback=options._parse_settings,
    help="Check one component with this option, as in window=5.",
)
def check(target: str | None, settings: dict[str, Any]) -> None:
    """Hold components to the contracts of their kinds.

    Give a distribution, a kind, one component's name, or file.py:Name. The default is everything
    installed. Checking an environment carries out a few dozen random actions.
    """
    from autotelic.conformance.subjects import find_subjects
    from autotelic.conformance.verdicts import cases_for

    options.import_from_working_folder()
    totals: collections.Counter[str] = collections.Counter()
    cases = cases_for(find_subjects(target, settings))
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
