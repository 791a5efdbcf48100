"""What `pytest --pyargs autotelic.conformance` runs. Choose among the cases with -k."""

from autotelic.conformance import conformance_tests

test_conformance = conformance_tests()
