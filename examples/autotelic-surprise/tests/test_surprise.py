import numpy as np
import pytest

import autotelic
from autotelic.conformance import conformance_tests

test_conformance = conformance_tests("autotelic-surprise")


def test_a_jump_surprises_less_as_the_average_catches_up():
    measure = autotelic.make("interest", "surprise", memory=0.5)
    progress = measure.progress(np.array([-1.0, 0.0, 0.0]), np.arange(3.0))
    assert progress == pytest.approx((1 + 0.5) / 2)
