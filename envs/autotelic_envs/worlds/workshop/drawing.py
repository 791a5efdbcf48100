"""Draws the machines, with the one that runs in colour."""

import numpy as np

from autotelic import Floats
from autotelic_envs.canvas import ROBOT
from autotelic_envs.shapes import Picture
from autotelic_envs.worlds import stage
from autotelic_envs.worlds.stage import COLOURS, FAINT, pale, pixels
from autotelic_envs.worlds.workshop.mechanics import MACHINES, connected, run

MOVING = 22
"""A number of frames."""


def draw_workshop(action: Floats, goals: dict[str, Floats]) -> list[Picture]:
    """Ease the motors from rest to where the action puts them."""
    actions = stage.eased(MOVING)[:, None] * action
    actions[:, 0] = action[0]
    links, running = run(actions), int(connected(action[:1])[0])
    frames = []
    for i, canvas in enumerate(stage.scenes(stage.floor(), goals, MOVING)):
        canvas.line(pixels(links[running][: i + 1, -1]), pale(COLOURS[0]), 2)
        for number, machine in enumerate(MACHINES.values()):
            arm, tip = (ROBOT, COLOURS[0]) if number == running else (FAINT, pale(COLOURS[0]))
            width = float(np.interp(machine.length, [0, 1], [4, 8]))
            stage.draw_arm(canvas, links[number][i], machine.base, arm, width)
            stage.draw_ball(canvas, links[number][i, -1], tip, width + 1)
        frames.append(canvas.picture())
    return stage.held(frames)
