"""Turns an environment's frames into a GIF."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from autotelic.arrays import Floats
from autotelic.errors import InputError
from autotelic.runs.robot import Robot
from autotelic.storage.files import replacing

_MILLISECONDS = 80
_LAST_MILLISECONDS = 1_200
_PALETTE_FRAMES = 4
_ONE_SHAPE = "must return from frames() uint8 images of one shape (height, width, 3)"


def film(robot: Robot, action: Floats, goal: Floats) -> NDArray[np.uint8]:
    """Film one rollout, and leave the robot as it was."""
    if not robot.has("frames"):
        raise InputError(
            f"The {robot.part} cannot draw itself. Give it frames(action, goal), "
            "which returns RGB images; see: help(autotelic.Environment)"
        )
    with robot.undisturbed():
        returned = robot.call("frames", action.copy(), goal.copy())
        try:
            frames = np.array(list(returned))
        except (TypeError, ValueError):
            frames = np.empty(0)
    if frames.ndim != 4 or frames.shape[3] != 3 or frames.dtype != np.uint8 or not frames.size:
        raise robot.fault(_ONE_SHAPE)
    return frames


def write_gif(robot: Robot, scenes: list[NDArray[np.uint8]], out: Path) -> None:
    """Join what `film` returned, with a pause at the end of each."""
    if len({scene.shape[1:] for scene in scenes}) > 1:
        raise robot.fault(_ONE_SHAPE)
    frames = np.concatenate(scenes)
    # With one palette and no dithering, a frame need only store the pixels that changed.
    some = frames[np.linspace(0, len(frames) - 1, _PALETTE_FRAMES * len(scenes)).astype(int)]
    palette = Image.fromarray(np.vstack(list(some))).quantize(256, Image.Quantize.MEDIANCUT)
    first, *rest = (
        Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE)
        for frame in frames
    )
    durations: list[int] = []
    for scene in scenes:
        durations += [_MILLISECONDS] * (len(scene) - 1) + [_LAST_MILLISECONDS]
    with replacing(out) as file:
        first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
