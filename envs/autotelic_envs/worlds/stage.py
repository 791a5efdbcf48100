"""Draws what the worlds share: the floor, goals, distractors and arms."""

from collections.abc import Iterator

import numpy as np

from autotelic import Floats
from autotelic_envs.canvas import GOAL, GRID, INK, PAPER, ROBOT, Canvas, Colour, blend
from autotelic_envs.shapes import Picture
from autotelic_envs.worlds.plane import Points, coordinates
from autotelic_envs.worlds.world import EXTENT, ORNAMENT, WANDERING

SIZE = 480
SCALE = SIZE / 2 / (1.08 * EXTENT)
"""Pixels to a unit of length."""
RESTING = 5
"""Frames for which the last one is held."""

# Okabe and Ito's green, reddish purple, orange and sky blue.
COLOURS = ((0, 158, 115), (204, 121, 167), (230, 159, 0), (86, 180, 233))
FAINT = blend(INK, PAPER, 0.68)
SQUARE: Points = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])


def pixels(points: Points | complex) -> Floats:
    return SIZE / 2 + SCALE * coordinates(np.conj(np.asarray(points, dtype=np.complex128)))


def pale(colour: Colour) -> Colour:
    return blend(colour, PAPER, 0.65)


def floor() -> Canvas:
    """Return a dotted floor."""
    canvas = Canvas(SIZE, SIZE)
    ticks = np.linspace(-EXTENT, EXTENT, 13)
    for dot in pixels((ticks + 1j * ticks[:, None]).ravel()):
        canvas.disc(dot, GRID, 1.5)
    return canvas


def scenes(scene: Canvas, goals: dict[str, Floats], count: int) -> Iterator[Canvas]:
    """Yield a canvas for each frame, with the goals and the distractors already on it.

    The wanderers' paths are for show: a rollout draws only where they end.
    """
    if any(name.startswith("ornament") for name in goals):
        scene.polygon(pixels(ORNAMENT + 0.04 * 1j ** np.arange(4)), FAINT)
    for name, goal in goals.items():
        _mark_goal(scene, name, goal)
    wanderers = sum(name.startswith("wanderer") for name in goals)
    x, y = np.random.default_rng(0).normal(0, WANDERING, (2, 3, wanderers))
    start, bend, end = x + 1j * y
    shares = np.linspace(0, 1, count)[:, None]
    paths = pixels((1 - shares) ** 2 * start + 2 * shares * (1 - shares) * bend + shares**2 * end)
    for i in range(count):
        canvas = scene.copy()
        for tail in paths[max(0, i - 8) : i + 1].swapaxes(0, 1):
            canvas.line(tail, GRID, 2)
            canvas.disc(tail[-1], FAINT, 4)
        yield canvas


def eased(count: int) -> Floats:
    """Return shares of a movement, from 0 to 1, that start and stop gently."""
    return (1 - np.cos(np.linspace(0, np.pi, count))) / 2


def draw_arm(
    canvas: Canvas, joints: Points, base: complex = 0j, colour: Colour = ROBOT, width: float = 8
) -> None:
    """Draw links from the base through each joint."""
    points = pixels(np.append(base, joints))
    canvas.line(points, colour, width)
    for joint in points[1:-1]:
        canvas.disc(joint, PAPER, width / 4)
    canvas.disc(points[0], INK, 1.25 * width)
    canvas.disc(points[0], PAPER, width / 3)


def draw_ball(canvas: Canvas, place: complex, colour: Colour, radius: float = 9) -> None:
    canvas.disc(pixels(place), blend(colour, INK, 0.35), radius)
    canvas.disc(pixels(place), colour, radius - 1.5)
    canvas.disc(pixels(place) - radius / 3, blend(colour, PAPER, 0.7), radius / 4)


def draw_block(canvas: Canvas, place: complex, colour: Colour, turn: complex = 1) -> None:
    """Draw a square, turned by a complex number of length 1."""
    corners = turn * SQUARE
    canvas.polygon(pixels(place + 0.062 * corners), blend(colour, INK, 0.45))
    canvas.polygon(pixels(place + 0.051 * corners), colour)


def held(frames: list[Picture]) -> list[Picture]:
    return frames + frames[-1:] * RESTING


def _mark_goal(canvas: Canvas, name: str, goal: Floats) -> None:
    """Draw a ring, or a line if one coordinate is free, or nothing if both are."""
    free = np.isnan(goal)
    if free.all():
        return
    place = complex(*np.nan_to_num(goal).clip(-1.05 * EXTENT, 1.05 * EXTENT))
    if free.any():
        along = EXTENT * (1 if free[0] else 1j)
        canvas.line(pixels(np.array([place - along, place + along])), GOAL, 2)
    else:
        canvas.disc(pixels(place), GOAL, 16)
        canvas.disc(pixels(place), PAPER, 13)
        canvas.disc(pixels(place), GOAL, 3)
    is_below = place.imag < 0 or place.imag > 0.9 * EXTENT
    label = pixels(place + (-0.19j if is_below else 0.19j))
    canvas.text(label.clip((60, 12), (SIZE - 60, SIZE - 12)), f"goal for {name}", GOAL)
