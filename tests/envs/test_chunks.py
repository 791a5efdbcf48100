"""How batches are cut up for compiled simulators."""

from autotelic_envs.quadruped.engines.compiled import chunk_size
from autotelic_envs.quadruped.engines.reduced import RECIPE


def test_a_cpu_has_two_shapes_and_does_not_pad_the_usual_batches():
    assert {chunk_size(n, RECIPE, gpu=False) for n in range(1, 600)} == {1, 32}
    assert all(n % chunk_size(n, RECIPE, gpu=False) == 0 for n in (1, 32, 64))


def test_a_gpu_takes_a_batch_whole_up_to_its_largest_shape():
    sizes = [chunk_size(n, RECIPE, gpu=True) for n in (1, 64, 65, 5000, 65_536)]
    assert sizes == [64, 64, 1024, 16_384, 16_384]
