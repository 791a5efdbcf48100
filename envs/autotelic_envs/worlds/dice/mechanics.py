"""What a cue ball hits first, and where that sends it."""

import attrs
import numpy as np

from autotelic import Bools, Floats
from autotelic_envs.worlds.plane import Points

CUSHION = 1.4
"""A ball's centre bounces at ±CUSHION, in x and in y."""
BASELINE = -1.3
"""The y from which the cue ball is shot."""
CONTACT = 0.13
"""The distance between two centres when they touch."""
WIDEST_AIM = np.pi / 6
"""How far a shot may be from straight up the table."""
LONGEST_ROLL = 3.5
"""How far the ball rolls when it is hit squarely, at full power."""
DICE = 9
SPOTS = np.roll(np.linspace(-1.26, 1.26, 1 + DICE), -(DICE // 2)) - 0.5j
"""Where the ball, near the middle of the row, and then the dice stand."""


@attrs.frozen
class Shot:
    """What happens in n shots."""

    start: Points
    """(n,): where the cue ball starts."""
    stop: Points
    """(n,): where it first touches an object, or is level with the row if it misses them all."""
    hit: Bools
    """(n, objects): at most one in each row."""
    roll: Points
    """(n,): how far and which way the ball would go without cushions. 0 if it is not hit."""


def shoot(actions: Floats) -> Shot:
    """Carry out actions (n, 3): the place on the baseline, the aim and the power."""
    place, aim, power = actions.T
    start, heading = CUSHION * place + 1j * BASELINE, 1j * np.exp(-1j * WIDEST_AIM * aim)
    seen = (SPOTS - start[:, None]) / heading[:, None]  # Real is ahead, and imaginary is aside.
    depths = np.sqrt((CONTACT**2 - seen.imag**2).clip(0))
    distances = np.where(depths > 0, seen.real - depths, np.inf)
    first = distances.min(axis=1)
    hit = (np.arange(len(SPOTS)) == distances.argmin(axis=1)[:, None]) & (depths > 0)
    to_row = (SPOTS[0].imag - BASELINE) / heading.imag
    stop = start + heading * np.where(hit.any(axis=1), first, to_row)
    # The ball takes the part of the cue ball's velocity that lies along the line of their centres.
    along, squareness = (SPOTS[0] - stop) / CONTACT, depths[:, 0] / CONTACT
    return Shot(start, stop, hit, hit[:, 0] * LONGEST_ROLL * (power + 1) / 2 * squareness * along)


def bounced(points: Points) -> Points:
    """Fold points back onto the table, as the cushions fold a straight path."""

    def fold(x: Floats) -> Floats:
        return CUSHION - np.abs((x + CUSHION) % (4 * CUSHION) - 2 * CUSHION)

    return fold(points.real) + 1j * fold(points.imag)
