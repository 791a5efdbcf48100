"""How the arm moves, grasps a stick and picks up a toy with it."""

import attrs
import numpy as np

from autotelic import Bools, Floats
from autotelic_envs.worlds.plane import Points, joints_of, two_link_angles

LINKS = np.array([0.5, 0.3, 0.2])
STICK = 0.5
"""The length of a stick, which when held continues the last link."""
HANDLES = np.array([-0.75 + 0.25j, 0.75 + 0.25j])
TIPS = HANDLES + STICK * np.exp(1j * np.pi * np.array([0.75, 0.25]))
TOYS = np.array([-0.55 + 1.1j, 0.9 + 1j])
WAYPOINTS = 4
TIMES = np.linspace(0, WAYPOINTS, 30)
"""When contacts are checked. The movement passes waypoint k at time k."""


@attrs.frozen
class Movement:
    """Where everything is, for n actions at t times."""

    joints: Points
    """(n, t, 3); the last is the hand."""
    closed: Bools
    """(n, t): the gripper."""
    held: Bools
    """(n, t, 2), as are the rest."""
    tips: Points
    stuck: Bools
    toys: Points


def move(actions: Floats, grip: float, substeps: int = 1) -> Movement:
    """Carry out actions (n, 16). Substeps smooth a film, and change no contact."""
    times = np.linspace(0, WAYPOINTS, (len(TIMES) - 1) * substeps + 1)
    checked = (np.arange(len(times)) % substeps == 0)[:, None]
    commands = _weights(times) @ actions.reshape(-1, 4, WAYPOINTS).swapaxes(1, 2)
    joints, closed = joints_of(np.pi * commands[..., :3], LINKS), commands[..., 3] > 0
    wrist, hand = joints[..., 1:2], joints[..., 2:]
    carried = hand + (hand - wrist) * STICK / LINKS[-1]

    grasps = checked & closed[..., None] & (np.abs(hand - HANDLES) < grip)
    is_first = np.cumsum(grasps.any(axis=2, keepdims=True), axis=1) == 1
    held = np.logical_or.accumulate(grasps & is_first, axis=1)
    stuck = np.logical_or.accumulate(checked & held & (np.abs(carried - TOYS) < grip), axis=1)
    tips, toys = np.where(held, carried, TIPS), np.where(stuck, carried, TOYS)
    return Movement(joints, closed, held, tips, stuck, toys)


def fetching(side: int) -> Floats:
    """Return an action, as (4, WAYPOINTS), that grasps a stick and then touches its toy.

    The last two waypoints are left at 0: whatever they are, the toy follows.
    """
    forearm = LINKS[1:].sum()
    at_handle = two_link_angles(HANDLES[side], LINKS[0], forearm)
    at_toy = two_link_angles(TOYS[side], LINKS[0], forearm + STICK)
    wanted = np.array([[*at_handle, 0], [*at_toy, 0]]) / np.pi
    # Be there at the last check before each of the first two waypoints, however small the grip.
    checks = TIMES[np.searchsorted(TIMES, [1, 2]) - 1]
    action = np.zeros((4, WAYPOINTS))
    action[:3, :2] = np.linalg.solve(_weights(checks)[:, :2], wanted).T
    action[3] = 1
    return action


def _weights(times: Floats) -> Floats:
    """Return each waypoint's weight at each time, for straight lines that start at 0: (t, 4)."""
    return np.maximum(0, 1 - np.abs(times[:, None] - np.arange(1, WAYPOINTS + 1)))
