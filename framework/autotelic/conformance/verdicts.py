"""Pairs components with their checks, and words the result of each."""

import contextlib
import inspect
import sys
from collections.abc import Iterable
from functools import cached_property
from typing import Literal, NamedTuple

import attrs

from autotelic.conformance.checks import CHECKS, GATES, Check
from autotelic.conformance.subjects import Subject
from autotelic.conformance.violations import Violation, during


class Verdict(NamedTuple):
    """How one check of one component went."""

    status: Literal["passed", "failed", "skipped"]
    message: str = ""


@attrs.frozen(slots=False, eq=False)
class Case:
    """One check of one component."""

    subject: Subject
    check: Check
    gates: tuple["Case", ...]
    """Cases whose failure would make this one fail too, and give the wrong advice."""

    def __str__(self) -> str:
        return f"{self.subject.label} {self.check.__name__}".replace(" ", "-")

    @cached_property
    def verdict(self) -> Verdict:
        """Runs the check, once."""
        if self.subject.missing:
            return Verdict("skipped", self.subject.missing)
        for gate in self.gates:
            if gate.verdict.status == "failed":
                return Verdict("skipped", f"the other checks wait for {gate.check.__name__}")
        try:
            with during(), contextlib.redirect_stdout(sys.stderr):
                self.check(self.subject)
        except Violation as seen:
            rule, fix = rule_and_fix(self.check)
            lines = [f"{self.check.__name__}: {rule}", f"Seen: {seen}", f"Fix: {fix}"]
            return Verdict("failed", "\n  ".join("\n".join(lines).splitlines()))
        return Verdict("passed")


def cases_for(subjects: Iterable[Subject]) -> list[Case]:
    """Return every case, in order."""
    cases = []
    for subject in subjects:
        gates: tuple[Case, ...] = ()
        for check in CHECKS[subject.kind]:
            cases.append(Case(subject, check, gates))
            gates += (cases[-1],) if check in GATES else ()
    return cases


def rule_and_fix(check: Check) -> tuple[str, str]:
    """Return the two paragraphs of a check's docstring."""
    rule, _, fix = (inspect.getdoc(check) or "").partition("\n\n")
    return " ".join(rule.split()), " ".join(fix.split())
