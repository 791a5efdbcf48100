"""Two worlds of objects that no method was tuned on. Keep it so: they are for judging only.

Each has a chain of stepping stones. Its `hardest` objects move only through an easier one.
"""

import math
from functools import cached_property
from typing import ClassVar

import attrs
import numpy as np

from autotelic import Bools, Floats, Ints
from autotelic_envs.worlds.plane import Points
from autotelic_envs.worlds.world import EXTENT, World, distractors

DEMONSTRATIONS = 10_000
"""Of each sort: enough to reach the rim of an object's range."""


def shuffled(count: int) -> Ints:
    """Return where each motor command stands in an action. It is the same in every run."""
    return np.argsort(np.sin(np.arange(1, count + 1) ** 2))


@attrs.define(kw_only=True, eq=False)
class ShuffledWorld(World):
    """A world whose action says nothing, by order or by name, of what each dimension does."""

    wanderers: int = distractors(4)
    """How many objects move at random, whatever the robot does."""
    ornaments: int = distractors(4)
    """How many objects never move."""

    hardest: ClassVar[tuple[str, ...]]
    """The objects at the end of the chain."""
    frames = None

    @cached_property
    def demonstrations(self) -> Floats:
        """The actions that the test goals come from: (n, d)."""
        motors = self._shown(np.random.default_rng(0x0B1EC7)).clip(-1, 1)
        return motors[:, np.argsort(shuffled(len(self.commands)))]

    @cached_property
    def _demonstrated_places(self) -> Points:
        batches = np.array_split(self.demonstrations, 100)  # All at once would fill the memory.
        return np.vstack([self._places(batch) for batch in batches])

    def _demonstrated(self, index: int, rng: np.random.Generator) -> Points:
        return self._demonstrated_places[:, index]

    def _places(self, actions: Floats) -> Points:
        return self._move(actions[:, shuffled(len(self.commands))])

    def _move(self, motors: Floats) -> Points:
        """Return where each object ends up, for commands in their natural order."""
        raise NotImplementedError

    def _shown(self, rng: np.random.Generator) -> Floats:
        """Return commands, in their natural order, that take every object all over its range."""
        raise NotImplementedError


PHASES, STEPS = 9, 8
"""The wheels' speeds are set for each phase, and contacts are checked at each of its steps."""
STRIDE, SPIN = 0.9, np.pi
"""How far the forklift can drive in a phase, and how far it can turn on the spot."""
PARKED, KEY, CRATE = -0.75 - 0.55j, 0.2 - 0.25j, 0.3 + 0.65j
FORK = 0.15
"""How near the forklift must pass to pick something up."""
GATEWAY, GATE_WIDTH = 0.3 + 0.4j, 0.8
"""The middle of the only gap in a fence that runs from west to east, and the gap's width."""
READER_RANGE, READER_NEAR = 0.65, 0.35
"""The gate starts to slide when the key is this near the gateway, and is wide open at this."""
SENSOR_NOISE = 0.002 * 2 * EXTENT


@attrs.define(kw_only=True, eq=False)
class Depot(ShuffledWorld):
    """A forklift must fetch a key, which opens a gate, before it can fetch a crate.

    It drives on two wheels, and two more commands say when it sets down the key and the crate. The
    gate slides further the nearer the key comes, and stays open. A bump into the fence, the gate
    or the outer wall stops the forklift for good. Every position is read with sensor noise.
    """

    commands = tuple(f"motor{i + 1}" for i in range(2 * PHASES + 2))
    objects = tested = ("forklift", "key", "gate", "crate")
    hardest = ("crate",)

    def rollout(self, actions: Floats) -> Floats:
        outcomes = super().rollout(actions)
        return self.goal_space.clip(self.rng.normal(outcomes, SENSOR_NOISE))

    def _move(self, motors: Floats) -> Points:
        left, right = (np.repeat(w, STEPS, axis=1) for w in np.hsplit(motors[:, :-2], 2))
        turns = SPIN * (right - left) / 2 / STEPS
        headings = np.cumsum(turns, axis=1) - turns / 2
        steps = STRIDE * (right + left) / 2 / STEPS * np.exp(1j * headings)
        path = np.cumsum(np.insert(steps, 0, PARKED, axis=1), axis=1)

        key, crate = _carried(KEY, path, motors[:, -2]), _carried(CRATE, path, motors[:, -1])
        nearest = np.minimum.accumulate(np.abs(key - GATEWAY), axis=1)
        opening = GATE_WIDTH * np.interp(nearest, [READER_NEAR, READER_RANGE], [1, 0])
        post = GATEWAY - GATE_WIDTH / 2
        in_gap = (post.real < path.real) & (path.real < post.real + opening)
        at_fence = np.diff(path.imag > GATEWAY.imag, axis=1)
        outside = np.maximum(np.abs(path.real), np.abs(path.imag)) > EXTENT
        bumps = (at_fence & ~in_gap[:, 1:]) | outside[:, 1:]
        # Nothing depends on what comes later, so the drive can be cut short afterwards.
        return np.stack([path, key, post + opening, crate], axis=2)[_first(bumps)]

    def _shown(self, rng: np.random.Generator) -> Floats:
        unlock = [KEY, KEY, GATEWAY - 0.1j]
        errands = [[], [KEY] * 2, [*unlock, CRATE], [*unlock, CRATE, GATEWAY - 0.1j]]
        routes = []
        for errand in errands:
            ends = rng.uniform(-EXTENT, EXTENT, (DEMONSTRATIONS, 2)) @ [1, 1j]
            routes.append(np.tile(ends[:, None], PHASES))
            routes[-1][:, : len(errand)] = errand
        wheels = _steering(np.vstack(routes))
        return np.hstack([wheels, np.ones((len(wheels), 2))])


def _first(events: Bools) -> tuple[Ints, Ints]:
    """Index each row's first event, or one past its last step if there is none."""
    return np.arange(len(events)), (~np.logical_or.accumulate(events, axis=1)).sum(axis=1)


def _carried(start: complex, path: Points, set_down: Floats) -> Points:
    """Return a load's place at each step. It is set down between half-time (−1) and the end (1)."""
    last = np.rint(PHASES * STEPS * (3 + set_down[:, None]) / 4).astype(int)
    steps = np.minimum(np.arange(path.shape[1]), last)
    fork = np.take_along_axis(path, steps, axis=1)
    return np.where(np.logical_or.accumulate(np.abs(fork - start) < FORK, axis=1), fork, start)


def _steering(routes: Points) -> Floats:
    """Return wheel speeds that drive along an arc towards each phase's point: (n, 2 × PHASES)."""
    place, heading, wheels = np.full(len(routes), PARKED), np.zeros(len(routes)), []
    for point in routes.T:
        ahead = (point - place) * np.exp(-1j * heading)
        gear = np.where(ahead.real < 0, -1, 1)
        turn = 2 * np.angle(gear * ahead)
        length = gear * np.abs(ahead) / np.sinc(turn / (2 * np.pi))
        share = 1 / np.maximum(1, np.abs(length) / STRIDE + np.abs(turn) / SPIN)
        length, turn = share * length, share * turn
        wheels.append([length / STRIDE - turn / SPIN, length / STRIDE + turn / SPIN])
        place = place + length * np.sinc(turn / (2 * np.pi)) * np.exp(1j * (heading + turn / 2))
        heading = heading + turn
    return np.transpose(wheels).reshape(len(routes), -1)


KNOTS, SEGMENTS = 7, 40
"""Each motor follows a Bézier curve from 0 with this many free points, in straight segments."""
TIMES = np.linspace(0, 1, SEGMENTS + 1)
CURVE = np.array(
    [math.comb(KNOTS, k) * TIMES**k * (1 - TIMES) ** (KNOTS - k) for k in range(1, KNOTS + 1)]
)
PIVOT, BOOM, TRAVEL = -0.6 - 0.7j, 0.45, 0.3
"""Where the boom turns, its length at rest, and how far it slides in or out."""
WHITE = 0.06 - 0.7j
COLOURED = np.array([-0.06 + 0.1j, 0.5 - 0.15j])
"""The red and the blue ball, both beyond the mallet's reach."""
TOUCH = 0.07
"""The distance between the centres of two balls that touch, or of the mallet and a ball."""
BRAKING = 1.2
"""The lawn's deceleration: a ball at speed v rolls v² / (2 × BRAKING). A stroke lasts 1."""


@attrs.define(kw_only=True, eq=False)
class Croquet(ShuffledWorld):
    """A mallet strikes a white ball, and only the white ball can knock a red or a blue one.

    The mallet is on a boom that turns and slides. Its rubber face gives the white ball its own
    velocity, once. Balls collide elastically, also once, and slide along the boards at the edge.
    Nothing is ever held: where a ball stops is settled in the instant that it is hit.
    """

    commands = tuple(f"motor{i + 1}" for i in range(2 * KNOTS))
    objects = tested = ("mallet", "white", "red", "blue")
    hardest = ("red", "blue")

    def _move(self, motors: Floats) -> Points:
        turn, slide = (knots @ CURVE for knots in np.hsplit(motors, 2))
        path = PIVOT - 1j * (BOOM + TRAVEL * slide) * np.exp(1j * np.pi * turn)
        shares = _share_before_touch(path[:, :-1], np.diff(path, axis=1), WHITE)
        rows, segment = np.arange(len(path)), (shares < 1).argmax(axis=1)
        share = shares[rows, segment]
        velocities = np.gradient(path, 1 / SEGMENTS, axis=1)
        velocity = (1 - share) * velocities[rows, segment] + share * velocities[rows, segment + 1]
        roll = np.where(share < 1, velocity * np.abs(velocity) / (2 * BRAKING), 0)[:, None]

        shares = _share_before_touch(WHITE, roll, COLOURED)
        share = shares.min(axis=1, keepdims=True)
        hit = (shares == share) & (share < 1)
        contact, rest = WHITE + share * roll, (1 - share) * roll
        # The hit ball takes the velocity along the line of centres, and the white keeps the rest.
        normal = np.where(hit, (COLOURED - contact) / TOUCH, 0)
        direction = np.exp(1j * np.angle(roll))
        given = normal * (direction * normal.conj()).real
        kept = direction - given.sum(axis=1, keepdims=True)
        white = contact + np.abs(rest) * kept * np.abs(kept)
        coloured = COLOURED + np.abs(rest) * given * np.abs(given)
        places = np.hstack([path[:, -1:], white, coloured])
        return places.real.clip(-EXTENT, EXTENT) + 1j * places.imag.clip(-EXTENT, EXTENT)

    def _shown(self, rng: np.random.Generator) -> Floats:
        count = DEMONSTRATIONS
        aims = [np.exp(2j * np.pi * rng.random(count))]
        for ball in COLOURED:
            off_centre = rng.uniform(-1.5, 1.5, count) * TOUCH / abs(ball - WHITE)
            aims.append(np.exp(1j * (np.angle(ball - WHITE) + off_centre)))
        velocities = np.concatenate(aims) * rng.uniform(0, 7, 3 * count)
        strokes = _stroke(velocities, rng)
        # Strokes at the motors' limits are the fastest, so they send the balls furthest.
        wild = rng.uniform(-3, 3, (10 * count, 2 * KNOTS))
        return np.vstack([strokes, wild, rng.uniform(-1, 1, (count, 2 * KNOTS))])


def _share_before_touch(start: Points | complex, step: Points, ball: Points | complex) -> Floats:
    """Return how much of a straight step is made before it touches a ball, or 1 if it does not."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        seen = (ball - start) / step
        share = seen.real - np.sqrt((TOUCH / np.abs(step)) ** 2 - seen.imag**2)
    return np.where((share >= 0) & (share < 1), share, 1.0)


def _stroke(velocities: Points, rng: np.random.Generator) -> Floats:
    """Return commands that meet the white ball at about these velocities, if the motors can."""
    boom = WHITE - TOUCH * np.exp(1j * np.angle(velocities)) - PIVOT
    rates = velocities / boom
    turn = np.stack([np.angle(1j * boom), rates.imag], axis=1) / np.pi
    slide = np.stack([np.abs(boom) - BOOM, rates.real * np.abs(boom)], axis=1) / TRAVEL
    state = np.stack([CURVE, np.gradient(CURVE, 1 / SEGMENTS, axis=1)], axis=2)
    moments = rng.integers(SEGMENTS // 4, SEGMENTS + 1, len(velocities))
    solvers = np.linalg.pinv(state.swapaxes(0, 1))[moments]
    return np.hstack([np.einsum("ni,nik->nk", wanted, solvers) for wanted in (turn, slide)])
