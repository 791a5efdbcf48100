"""The worlds that are kept for judging methods. No method is run on them here."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import KDTree

WORLDS = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "object_worlds.py"))


def places(world, actions):
    outcomes = np.vstack([world.rollout(batch) for batch in np.array_split(actions, 100)])
    return {name: outcomes[:, on] for name, on in world.goal_space.groups.items()}


@pytest.mark.parametrize(("name", "stone"), [("Depot", "key"), ("Croquet", "white")])
def test_the_hardest_objects_move_rarely_and_only_through_the_stepping_stone(name, stone):
    world = WORLDS[name](rng=np.random.default_rng(0))
    ends = places(world, world.action_space.sample(np.random.default_rng(1), 60_000))
    moved = {
        group: np.linalg.norm(ends[group] - world.origin[list(on)], axis=1) > 0.04  # Above noise.
        for group, on in world.goal_space.groups.items()
    }
    assert 0.01 < moved[stone].mean() < 0.05
    for group in world.hardest:
        assert 0.0003 < moved[group].mean() < 0.002
        assert moved[stone][moved[group]].all()


@pytest.mark.parametrize(("name", "slack"), [("Depot", 0.03), ("Croquet", 1e-9)])
def test_real_actions_reach_the_test_goals(name, slack):
    world = WORLDS[name](rng=np.random.default_rng(0))
    ends = places(world, world.demonstrations)
    for group, goals in world.test_goals.items():
        assert KDTree(ends[group]).query(goals)[0].max() < slack
    for group in world.hardest:
        assert np.ptp(world.test_goals[group], axis=0).min() > 1
