"""However the user has set JAX up, the network and the simulators give their usual numbers."""

import os
import re
import subprocess
import sys

import pytest

LEARN = """
arm = autotelic.make("environment", "arm")
explorer = autotelic.Explorer(arm.action_space, arm.goal_space)
for _ in range(3):
    trials = explorer.ask(16)
    explorer.tell(trials, arm.rollout(trials.actions))
explorer.save(folder := tempfile.mkdtemp(dir="."))
print(trials.actions.tolist(), autotelic.Explorer.load(folder).reach([[0.3, 0.4]]).tolist())
"""
WALK = """
robot = autotelic.make("environment", "quadruped-{}")
print(robot.rollout(robot.action_space.sample(np.random.default_rng(0), 2)).tolist())
"""
UNUSUAL = {
    "JAX_ENABLE_X64": "1",
    "JAX_DEFAULT_PRNG_IMPL": "rbg",
    "JAX_LEGACY_PRNG_KEY": "error",
    "JAX_NUMPY_RANK_PROMOTION": "raise",
    "JAX_NUMPY_DTYPE_PROMOTION": "strict",
    "JAX_DEFAULT_MATMUL_PRECISION": "BF16_BF16_F32",
    "JAX_DISABLE_JIT": "1",
    "JAX_DEBUG_NANS": "1",
    "JAX_DEBUG_INFS": "1",
    "JAX_CHECK_TRACER_LEAKS": "1",
    "JAX_TRANSFER_GUARD": "disallow",
    "JAX_NUM_CPU_DEVICES": "2",
}
MESH = 'jax.set_mesh(jax.make_mesh((2,), ("data",)))\n'
# A second CPU client under another name stands in for a card, which the user's own code started.
CARD = """
import jax.extend.backend, jaxlib.xla_client
jax.extend.backend.register_backend_factory("card", jaxlib.xla_client.make_cpu_client)
jax.devices()
"""


def python(code, folder, **variables):
    """Run code in a new interpreter, with only these of JAX's settings."""
    prelude = "import tempfile, autotelic, jax, numpy as np\n"
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("JAX_")}
    done = subprocess.run(
        [sys.executable, "-c", prelude + code],
        cwd=folder,
        env=inherited | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    return python(LEARN + WALK.format("fast"), tmp_path_factory.mktemp("usual")).stdout


def test_unusual_settings_change_no_bit_and_stay_in_force(usual, tmp_path):
    before, after = "before = jax.config.values\n", "assert jax.config.values == before"
    done = python(MESH + before + LEARN + WALK.format("fast") + after, tmp_path, **UNUSUAL)
    assert (done.stdout, done.stderr) == (usual, "")


def test_the_network_needs_no_cpu_among_the_platforms(usual, tmp_path):
    done = python(CARD + LEARN + WALK.format("fast"), tmp_path, JAX_PLATFORMS="card")
    assert done.stdout == usual


@pytest.mark.parametrize("platform", ["cuda", "tpu"])
def test_hardware_that_is_not_here_is_reported_and_done_without(usual, tmp_path, platform):
    import jax

    if jax.default_backend() != "cpu":
        pytest.skip("this machine has an accelerator")
    untouched = f"assert jax.config.jax_platforms == {platform!r}"
    done = python(LEARN + untouched + WALK.format("fast"), tmp_path, JAX_PLATFORMS=platform)
    assert done.stdout == usual
    assert done.stderr.count("runs on the CPU") == 1


def test_brax_walks_alike_and_in_silence_under_unusual_settings(tmp_path):
    pytest.importorskip("brax")
    code = WALK.format("brax")
    plain, unusual = python(code, tmp_path), python(MESH + code, tmp_path, **UNUSUAL)
    assert (unusual.stdout, unusual.stderr, plain.stderr) == (plain.stdout, "", "")


@pytest.mark.parametrize("simulator", ["fast", "brax"])
def test_no_matrix_product_lets_a_gpu_round_to_tf32(tmp_path, simulator):
    pytest.importorskip("brax")
    python(WALK.format(simulator), tmp_path, JAX_DUMP_IR_TO=str(tmp_path))
    program = max((path.read_text() for path in tmp_path.glob("*compile.mlir")), key=len)
    products = re.findall(r"stablehlo\.dot_general.*", program)
    assert "stablehlo.while" in program
    assert bool(products) == (simulator == "brax")  # The reduced model writes its sums out.
    assert [each for each in products if "precision = [HIGHEST, HIGHEST]" not in each] == []


HITS = """
events = []
jax.monitoring.register_event_listener(lambda name, **_: events.append(name))
{}
print(sum("cache_hits" in name for name in events), sum("cache_misses" in name for name in events))
"""


def test_a_truncated_entry_in_our_cache_heals(tmp_path):
    moved = "import pathlib, platformdirs\nplatformdirs.user_cache_path = lambda _: pathlib.Path()"
    code = moved + HITS.format(WALK.format("fast"))
    first = python(code, tmp_path).stdout
    (entry,) = (tmp_path / "jax").glob("*-cache")
    os.truncate(entry, entry.stat().st_size // 2)
    healing, healed = python(code, tmp_path), python(code, tmp_path)
    assert (healing.stdout, healing.stderr) == (first, "")
    assert (healed.stdout, healed.stderr) == (first.replace("\n0 1\n", "\n1 0\n"), "")
    assert healed.stdout.endswith("\n1 0\n")


def test_healing_in_the_users_cache_leaves_their_own_entries(tmp_path):
    cache = {
        "JAX_COMPILATION_CACHE_DIR": str(tmp_path / "jax"),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    }
    python("jax.jit(lambda x: x + 1)(1)\n" + LEARN, tmp_path, **cache)
    (theirs,) = (tmp_path / "jax").glob("jit__lambda*-cache")
    for entry in set((tmp_path / "jax").glob("*-cache")) - {theirs}:
        os.truncate(entry, 0)
    assert python(LEARN, tmp_path, **cache).stderr == ""
    assert python(HITS.format(LEARN), tmp_path, **cache).stdout.endswith(" 0\n")
    assert theirs.exists()
