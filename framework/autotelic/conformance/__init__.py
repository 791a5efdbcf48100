"""The conformance suite: named checks that hold each component to its kind's contract.

Run it with `autotelic check`, with `pytest --pyargs autotelic.conformance`, or in a plugin's own
tests:

    from autotelic.conformance import conformance_tests

    test_conformance = conformance_tests("my-distribution")

Under pytest, the checks that would move a real robot are skipped unless the environment variable
AUTOTELIC_MOVE_ROBOTS is 1. AUTOTELIC_TIMEOUT gives the seconds that one call may take.
"""

import os
from collections.abc import Callable
from typing import Any

DEFAULT_TIMEOUT = 60.0


def conformance_tests(target: Any = None, /, **options: Any) -> Callable[..., None]:
    """Return a pytest test with a case for each component and check.

    Args:
        target: A distribution, a component's name, "file.py:Name" or a class. The default is
            everything installed.
        **options: Options for the component, where the target is only one.
    """
    import pytest

    from autotelic.config.documents import parse_value
    from autotelic.config.run_config import seconds
    from autotelic.conformance.subjects import find_subjects
    from autotelic.conformance.verdicts import Case, Terms, cases_for

    timeout = os.environ.get("AUTOTELIC_TIMEOUT")
    terms = Terms(
        timeout=seconds(parse_value(timeout), "AUTOTELIC_TIMEOUT") if timeout else DEFAULT_TIMEOUT,
        may_move=os.environ.get("AUTOTELIC_MOVE_ROBOTS") == "1",
    )
    cases = cases_for(find_subjects(target, options), terms)

    @pytest.mark.parametrize("case", cases, ids=str)
    def test_conformance(case: Case) -> None:
        verdict = case.verdict
        if verdict.status == "failed":
            pytest.fail(f"{case.subject.label} fails {verdict.message}", pytrace=False)
        if verdict.status == "skipped":
            pytest.skip(f"{case.subject.label}: {verdict.message}")

    return test_conformance
