from autotelic.conformance import conformance_tests

test_conformance = conformance_tests("autotelic")
