"""Draws one shot on the table."""

import numpy as np

from autotelic import Floats
from autotelic_envs.canvas import GRID, INK, PAPER, ROBOT, Canvas
from autotelic_envs.shapes import Picture
from autotelic_envs.worlds import stage
from autotelic_envs.worlds.dice.mechanics import BASELINE, CONTACT, CUSHION, SPOTS, bounced, shoot
from autotelic_envs.worlds.stage import COLOURS, FAINT, SCALE, pale, pixels

SHOOTING, ROLLING = 8, 28
"""Numbers of frames."""
LANDING = 0.35 + 0.6j
"""Where a die that is hit is shown to land. In a rollout that place is random."""


def draw_shot(action: Floats, goals: dict[str, Floats]) -> list[Picture]:
    """Film the cue ball's run, and then that of whatever it hits."""
    shot = shoot(action[None])
    start, stop = shot.start[0], shot.stop[0]
    cue = bounced(np.append(np.linspace(start, stop, SHOOTING), [stop] * ROLLING))
    shares = np.append(np.zeros(SHOOTING), 1 - np.linspace(1, 0, ROLLING) ** 2)
    ball = bounced(SPOTS[0] + shares * shot.roll[0])
    tumbled = shares[:, None] * shot.hit[0, 1:]
    dice, turns = SPOTS[1:] + tumbled * (LANDING - SPOTS[1:]), np.exp(10j * tumbled)

    scene = stage.floor()
    corners = (CUSHION + CONTACT * 0.75) * (1 + 1j) * 1j ** np.arange(5)
    scene.line(pixels(corners), FAINT, 8)
    scene.line(pixels(np.array([-CUSHION, CUSHION]) + 1j * BASELINE), GRID, 2)
    frames = []
    for i, canvas in enumerate(stage.scenes(scene, goals, len(shares))):
        canvas.line(pixels(cue[: i + 1]), pale(ROBOT), 2)
        canvas.line(pixels(ball[: i + 1]), pale(COLOURS[0]), 2)
        for die, turn in zip(dice[i], turns[i], strict=True):
            _draw_die(canvas, die, turn)
        stage.draw_ball(canvas, cue[i], ROBOT, SCALE * CONTACT / 2)
        stage.draw_ball(canvas, ball[i], COLOURS[0], SCALE * CONTACT / 2)
        frames.append(canvas.picture())
    return stage.held(frames)


def _draw_die(canvas: Canvas, place: complex, turn: complex) -> None:
    stage.draw_block(canvas, place, PAPER, turn)
    for pip in pixels(place + turn * 0.028 * (1 + 1j) * np.arange(-1, 2)):
        canvas.disc(pip, INK, 1.6)
