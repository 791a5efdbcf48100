"""Draws the arm moving to a posture."""

import numpy as np

from autotelic import Floats
from autotelic_envs.arm.chain import Chain
from autotelic_envs.canvas import GOAL, GRID, INK, PAPER, ROBOT, Canvas, blend
from autotelic_envs.shapes import Picture

SIZE = 440
MOVING, RESTING = 20, 5
"""Numbers of frames."""


def draw_reach(chain: Chain, start: Floats, end: Floats, goal: Floats) -> list[Picture]:
    """Ease the joints from one posture to another, with the goal and the tip's path marked."""
    free, goal = np.isnan(goal), np.nan_to_num(goal)
    scale = SIZE / 2 / (1.15 * max(1, np.abs(goal).max()))

    def pixels(points: Floats) -> Floats:
        return SIZE / 2 + points * (scale, -scale)

    scene = Canvas(SIZE, SIZE)
    scene.disc(pixels(np.zeros(2)), blend(PAPER, GRID, 0.5), scale)
    for axis in np.eye(2):
        scene.line(pixels(np.array([-axis, axis])), GRID, 1)
    if free.any():  # Anywhere on this line will do.
        scene.line(pixels(np.array([goal - free, goal + free])), GOAL, 3)
    else:
        for colour, radius in ((GOAL, 13), (PAPER, 10), (GOAL, 4)):
            scene.disc(pixels(goal), colour, radius)
    scene.text(pixels(goal) - (0, 24), "goal", GOAL)

    shares = (1 - np.cos(np.linspace(0, np.pi, MOVING)))[:, None] / 2
    ends = np.cumsum(chain.links(start + shares * (end - start)), axis=-1).swapaxes(1, 2)
    postures = pixels(np.pad(ends, ((0, 0), (1, 0), (0, 0))))
    frames = []
    for i, joints in enumerate(postures):
        canvas = scene.copy()
        canvas.line(postures[: i + 1, -1], blend(ROBOT, PAPER, 0.55), 2)
        canvas.line(joints, ROBOT, 7)
        for joint in joints[1:-1] if chain.joints <= 25 else ():
            canvas.disc(joint, PAPER, 2)
        canvas.disc(joints[0], INK, 9)
        canvas.disc(joints[-1], INK, 5)
        frames.append(canvas.picture())
    return frames + frames[-1:] * RESTING
