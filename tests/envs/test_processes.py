"""What the environments do to the process around them."""

import subprocess
import sys
import textwrap

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from autotelic import make
from autotelic_envs.quadruped.robot import ACTION_SPACE

GAITS = ACTION_SPACE.sample(np.random.default_rng(0), 6)
PRELUDE = "import sys, numpy as np, autotelic\nstill = np.zeros((4, 24))\n"


def python(code):
    """Run code in a new interpreter, and return all that it printed."""
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(code)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def test_listing_and_building_environments_imports_no_simulator():
    printed = python("""
        import importlib, autotelic_envs
        for component in autotelic_envs.autotelic_environments():
            module, name = component.target.split(":")
            factory = getattr(importlib.import_module(module), name)
            if component.name != "gymnasium":
                factory().test_goals
        heavy = {"jax", "scipy", "pybullet", "mujoco", "brax", "gymnasium", "matplotlib", "PIL"}
        print(heavy & set(sys.modules))
    """)
    assert printed == "set()\n"


def test_simulators_print_nothing():
    for module in ("pybullet", "brax", "mujoco"):
        pytest.importorskip(module)
    printed = python("""
        for name in ("pybullet", "mujoco", "fast"):
            autotelic.make("environment", f"quadruped-{name}", cores=2).rollout(still)
        from autotelic_envs.quadruped.engines import brax_mjx
        brax_mjx.simulation(brax_mjx.Robot(), 0.02)
    """)
    assert printed == ""


def test_a_second_process_reuses_the_compiled_simulator_and_leaves_jax_as_it_was(tmp_path):
    code = f"""
        import pathlib, jax, platformdirs
        jax.config.update("jax_compilation_cache_dir", None)
        platformdirs.user_cache_path = lambda _: pathlib.Path({str(tmp_path)!r})
        events = []
        jax.monitoring.register_event_listener(lambda name, **_: events.append(name))
        jax.numpy.ones(3).sum()
        for _ in range(2):
            autotelic.make("environment", "quadruped-fast").rollout(still)
        print(sum("cache_hits" in name for name in events), jax.config.jax_compilation_cache_dir)
    """
    assert [python(code), python(code)] == ["0 None\n", "1 None\n"]


@pytest.fixture
def psutil():
    pytest.importorskip("pybullet")
    return pytest.importorskip("psutil")


def workers_of(process):
    return [child for child in process.children() if "LokyProcess" in " ".join(child.cmdline())]


def test_workers_die_with_a_killed_parent(psutil):
    code = """
        robot = autotelic.make("environment", "quadruped-pybullet", cores=2)
        robot.rollout(still)
        print(flush=True)
        sys.stdin.read()
    """
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(code)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as parent:
        parent.stdout.readline()
        assert len(workers_of(psutil.Process(parent.pid))) == 1
        parent.kill()
        # The worker shares these pipes, so they close only when it has gone too.
        parent.communicate(timeout=30)


def test_workers_are_shared_replaced_when_killed_and_stopped_by_close(psutil):
    me = psutil.Process()
    others = set(workers_of(me))
    first, second = (make("environment", "quadruped-pybullet", cores=2) for _ in range(2))
    expected = first.rollout(GAITS)
    second.rollout(GAITS)
    (worker,) = set(workers_of(me)) - others
    worker.kill()
    assert_array_equal(first.rollout(GAITS), expected)
    first.close()
    second.close()
    assert set(workers_of(me)) <= others


def test_pybullet_runs_in_a_daemon_that_may_have_no_children(psutil):
    printed = python("""
        import multiprocessing
        robot = autotelic.make("environment", "quadruped-pybullet", cores=2)
        gaits = robot.action_space.sample(np.random.default_rng(0), 4)
        here = robot.rollout(gaits)
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print((pool.apply(robot.rollout, [gaits]) == here).all())
    """)
    assert printed == "True\n"


def test_pybullets_memory_stays_flat(psutil):
    printed = python("""
        import psutil
        robot, sizes = autotelic.make("environment", "quadruped-pybullet"), []
        for batch in robot.action_space.sample(np.random.default_rng(0), 400).reshape(20, 20, 24):
            robot.rollout(batch)
            sizes.append(psutil.Process().memory_info().rss)
        print(sizes[-1] - sizes[4])
    """)
    assert int(printed) < 300 * 2000  # Keeping so much as each rollout's poses is 7,600 bytes.
