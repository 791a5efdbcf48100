"""Draws the crane fetching a load."""

import numpy as np

from autotelic import Floats
from autotelic_envs.canvas import INK, PAPER, blend
from autotelic_envs.shapes import Picture
from autotelic_envs.worlds import stage
from autotelic_envs.worlds.magnet.mechanics import GRIP, LINKS, LOADS, lifted
from autotelic_envs.worlds.plane import joints_of
from autotelic_envs.worlds.stage import COLOURS, FAINT, SCALE, pale, pixels

MOVING = 20
"""Frames for each of the two movements."""
_LOADS = {"crate": COLOURS[2], "iron": blend(INK, PAPER, 0.35)}


def draw_crane(action: Floats, goals: dict[str, Floats], *, powered: bool) -> list[Picture]:
    """Ease the arm to where it picks up, and on to where it puts down."""
    (pick, drop), shares = np.pi * action.reshape(2, -1), stage.eased(MOVING)[:, None]
    joints = joints_of(np.vstack([shares * pick, pick + shares * (drop - pick)]), LINKS)
    hands = joints[:, -1]
    carried = lifted(hands[[MOVING]], powered=powered) & (np.arange(2 * MOVING) >= MOVING)[:, None]
    loads = np.where(carried, hands[:, None], LOADS)

    scene = stage.floor()
    for load, (name, colour) in zip(LOADS, _LOADS.items(), strict=True):
        scene.disc(pixels(load), blend(colour, PAPER, 0.88), GRIP * SCALE)
        scene.text(pixels(load - 1j * (GRIP + 0.08)), name, colour)
    scene.text(pixels(1.5j), f"magnet {'on' if powered else 'off'}", INK)
    frames = []
    for i, canvas in enumerate(stage.scenes(scene, goals, len(joints))):
        for path, colour in zip(loads.T, _LOADS.values(), strict=True):
            canvas.line(pixels(path[: i + 1]), pale(colour), 2)
        stage.draw_arm(canvas, joints[i])
        for load, colour in zip(loads[i], _LOADS.values(), strict=True):
            stage.draw_block(canvas, load, colour)
        stage.draw_ball(canvas, hands[i], COLOURS[1] if powered else FAINT, 6)
        frames.append(canvas.picture())
    return stage.held(frames)
