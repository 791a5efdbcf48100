"""Smooth lines and shapes for replays, drawn by Pillow without a display."""

import copy

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from autotelic import Floats
from autotelic_envs.shapes import Picture

Colour = tuple[int, int, int]

# Robot and goal are Okabe and Ito's blue and vermilion, which stay apart for colour-blind eyes.
ROBOT = (0, 114, 178)
GOAL = (213, 94, 0)
INK = (45, 55, 72)
PAPER = (247, 248, 250)
GRID = (221, 226, 233)

# Pillow's edges are jagged, so everything is drawn this much larger and then shrunk.
_ZOOM = 2


def blend(colour: Colour, other: Colour, share: float) -> Colour:
    """Move a colour this share of the way to another."""
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(colour, other, strict=True))
    return red, green, blue


class Canvas:
    """A picture in the making. Points are (x, y) in pixels, from the top left."""

    def __init__(self, width: int, height: int) -> None:
        self._image = Image.new("RGB", (width * _ZOOM, height * _ZOOM), PAPER)
        self._font = ImageFont.load_default(15 * _ZOOM)

    def copy(self) -> "Canvas":
        twin = copy.copy(self)
        twin._image = self._image.copy()
        return twin

    def line(self, points: Floats, colour: Colour, width: float) -> None:
        """Join points (n, 2), with round corners and ends."""
        self._pen.line(_flat(points), colour, max(1, round(width * _ZOOM)))
        if width > 2:
            for point in points:
                self.disc(point, colour, width / 2)

    def disc(self, centre: Floats, colour: Colour, radius: float) -> None:
        self._pen.ellipse(_flat(np.array([centre - radius, centre + radius])), colour)

    def polygon(self, corners: Floats, colour: Colour) -> None:
        self._pen.polygon(_flat(corners), colour)

    def text(self, centre: Floats, words: str, colour: Colour) -> None:
        x, y = _flat(centre)
        self._pen.text(
            (x, y), words, colour, self._font, "mm", stroke_width=2 * _ZOOM, stroke_fill=PAPER
        )

    def picture(self) -> Picture:
        return np.asarray(self._image.reduce(_ZOOM))

    @property
    def _pen(self) -> ImageDraw.ImageDraw:
        return ImageDraw.Draw(self._image)


def _flat(points: Floats) -> list[float]:
    return (np.ravel(points) * _ZOOM).tolist()
