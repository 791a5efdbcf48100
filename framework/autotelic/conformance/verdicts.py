"""Pairs components with their checks, and words the result of each."""

import contextlib
import inspect
import sys
from collections.abc import Iterable
from functools import cached_property
from typing import Literal, NamedTuple

import attrs

from autotelic.conformance import DEFAULT_TIMEOUT
from autotelic.conformance.checks import CHECKS, GATES, Check, real_robots
from autotelic.conformance.subjects import Subject
from autotelic.conformance.violations import Violation, during
from autotelic.runs.watchdog import TimeLimitError, watched


class Verdict(NamedTuple):
    """How one check of one component went."""

    status: Literal["passed", "failed", "skipped"]
    message: str = ""


@attrs.frozen(kw_only=True)
class Terms:
    """What the user allows the checks to do."""

    timeout: float = DEFAULT_TIMEOUT
    setting: str = "AUTOTELIC_TIMEOUT"
    """How the user sets that."""
    may_move: bool = False
    """Whether a real robot may be moved."""
    hung: set[Subject] = attrs.field(factory=set)
    """The components that have passed the timeout. They are not waited for again."""


@attrs.frozen(slots=False, eq=False)
class Case:
    """One check of one component."""

    subject: Subject
    check: Check
    gates: tuple["Case", ...]
    """Cases whose failure would make this one fail too, and give the wrong advice."""
    terms: Terms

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
        if self.subject in self.terms.hung:
            return Verdict("skipped", "the other checks wait until it no longer hangs")
        try:
            with (
                watched(self.terms.timeout, self.terms.setting),
                during(),
                contextlib.redirect_stdout(sys.stderr),
            ):
                if reason := self._reason_to_spare():
                    return Verdict("skipped", reason)
                self.check(self.subject)
        except TimeLimitError as error:
            self.terms.hung.add(self.subject)
            return Verdict("failed", f"{self.check.__name__}: {error}")
        except Violation as seen:
            rule, fix = rule_and_fix(self.check)
            lines = [f"{self.check.__name__}: {rule}", f"Seen: {seen}", f"Fix: {fix}"]
            return Verdict("failed", "\n  ".join("\n".join(lines).splitlines()))
        return Verdict("passed")

    def _reason_to_spare(self) -> str | None:
        """Say why a real robot is not put through this check, if it is not."""
        if self.check in real_robots.SIMULATORS_ONLY and self.subject.is_real_robot:
            return "seeds, saved states and batches are checked only if it says simulated = True"
        moves = self.check in real_robots.MOST_MOVES
        if moves and not self.terms.may_move and self.subject.is_real_robot:
            return (
                f"it counts as a real robot, and the checks would make {real_robots.PLAN}. Allow "
                "that with AUTOTELIC_MOVE_ROBOTS=1, or give a simulator simulated = True"
            )
        return None


def cases_for(subjects: Iterable[Subject], terms: Terms | None = None) -> list[Case]:
    """Return every case, in order."""
    cases, terms = [], terms or Terms()
    for subject in subjects:
        gates: tuple[Case, ...] = ()
        for check in CHECKS[subject.kind]:
            cases.append(Case(subject, check, gates, terms))
            gates += (cases[-1],) if check in GATES else ()
    return cases


def rule_and_fix(check: Check) -> tuple[str, str]:
    """Return the two paragraphs of a check's docstring."""
    rule, _, fix = (inspect.getdoc(check) or "").partition("\n\n")
    return " ".join(rule.split()), " ".join(fix.split())
