"""Draws the arm, its sticks and its toys."""

import numpy as np

from autotelic import Floats
from autotelic_envs.canvas import INK, PAPER, Canvas, blend
from autotelic_envs.shapes import Picture
from autotelic_envs.worlds import stage
from autotelic_envs.worlds.plane import Points
from autotelic_envs.worlds.stage import COLOURS, pale, pixels
from autotelic_envs.worlds.tools.mechanics import HANDLES, TIPS, TOYS, move

SUBSTEPS = 2
TRAIL = 10
"""For how many frames a toy leaves a trail."""


def draw_tools(action: Floats, grip: float, goals: dict[str, Floats]) -> list[Picture]:
    """Film one movement. Each stick has the colour of the toy that it moves."""
    movement = move(action[None], grip, SUBSTEPS)
    joints, tips, toys = movement.joints[0], movement.tips[0], movement.toys[0]
    handles = np.where(movement.held[0], joints[:, -1:], HANDLES)
    scene = stage.floor()
    for side, colour in enumerate(COLOURS[:2]):
        ghost = blend(colour, PAPER, 0.85)
        scene.line(pixels(np.array([HANDLES[side], TIPS[side]])), ghost, 5)
        scene.disc(pixels(TOYS[side]), ghost, 9)
    frames = []
    for i, canvas in enumerate(stage.scenes(scene, goals, len(joints))):
        for side, colour in enumerate(COLOURS[:2]):
            canvas.line(pixels(toys[max(0, i - TRAIL) : i + 1, side]), pale(colour), 3)
        stage.draw_arm(canvas, joints[i])
        for side, colour in enumerate(COLOURS[:2]):
            canvas.line(pixels(np.array([handles[i, side], tips[i, side]])), colour, 5)
            canvas.disc(pixels(handles[i, side]), blend(colour, INK, 0.35), 5)
            stage.draw_ball(canvas, toys[i, side], colour, 10)
        _draw_gripper(canvas, joints[i], movement.closed[0, i] or movement.held[0, i].any())
        frames.append(canvas.picture())
    return stage.held(frames)


def _draw_gripper(canvas: Canvas, joints: Points, closed: bool) -> None:
    wrist, hand = joints[-2:]
    forward = (hand - wrist) / abs(hand - wrist)
    finger = np.array([-0.06, -0.02 + 0.055j, 0.06 + (0.025j if closed else 0.085j)])
    for shape in (finger, finger.conj()):
        canvas.line(pixels(hand + forward * shape), INK, 3.5)
