"""The one description of the quadruped: its body, its gaits and how outcomes are measured.

Baranes & Oudeyer fix the 12 joints, the 24 parameters, the outcomes and the off-centre head, but
give no dimensions. These are chosen so that gaits go about as far as theirs do. Units are SI;
x is forward, y is left and z is up.

A pose is 19 numbers: the torso's position (3), its quaternion (w, x, y, z) and the joint angles,
leg by leg.
"""

from typing import Any, NamedTuple

import attrs
import numpy as np

from autotelic import Box, Floats

Vector = tuple[float, float, float]

LEGS = {"fl": (1, 1), "fr": (1, -1), "hl": (-1, 1), "hr": (-1, -1)}
"""Front or hind, left or right, with the signs of each hip's x and y."""
JOINTS = tuple(f"{leg}_{joint}" for leg in LEGS for joint in ("swing", "lift", "knee"))
POSE_SIZE = 7 + len(JOINTS)
POSE_INTERVAL = 0.08
"""Seconds between the poses that a simulator reports: 12.5 a second, as replays are shown."""
GRAVITY = 9.81

ACTION_SPACE = Box(
    [-2 * np.pi] * 12 + [0] * 12,
    [2 * np.pi] * 12 + [1] * 12,
    [f"{parameter}_{joint}" for parameter in ("phase", "amplitude") for joint in JOINTS],
    [2 * np.pi] * 12 + [None] * 12,
)
GOAL_SPACE = Box([-45, -45, -2 * np.pi], [45, 45, 2 * np.pi], ["u", "v", "theta"])


class Link(NamedTuple):
    """One link of a leg, with the joint that turns it."""

    name: str
    anchor: Vector
    """Where the joint is, in the frame of the link before."""
    axis: Vector
    span: Vector
    """From the joint to the link's far end."""

    @property
    def centre(self) -> Floats:
        """Its centre of mass, midway along it."""
        return np.array(self.span) / 2


@attrs.frozen(kw_only=True)
class Robot:
    """A box on four legs, each with a swing, a lift and a knee joint. Only its feet collide."""

    torso_size: Vector = (0.68, 0.16, 0.08)
    head_position: Vector = (0.38, 0.05, 0.03)
    head_radius: float = 0.045
    # The next three include a head of 0.3 kg.
    torso_mass: float = 2.3
    torso_centre: Vector = (0.0496, 0.0065, 0.0039)
    torso_inertia: Vector = (0.0065, 0.1163, 0.12)

    hip: tuple[float, float] = (0.3, 0.08)
    thigh: float = 0.15
    shank: float = 0.12
    link_mass: float = 0.2
    # Far more than so small a link would have, which keeps long steps stable.
    link_inertia: float = 0.01
    foot_radius: float = 0.02
    friction: float = 0.6

    # PyBullet's servos are rigid up to their torque, so softer ones make MuJoCo agree with it less.
    stiffness: float = 120.0
    damping: float = 3.0
    torque: float = 8.0

    full_amplitude: Vector = (0.7, 0.2, 0.2)
    frequency: float = 1.0
    duration: float = 4.0
    ease_in: float = 0.5
    unit: float = 0.15
    """The length that u and v count."""

    @property
    def height(self) -> float:
        """The torso's height at rest."""
        return self.shank + self.foot_radius

    @property
    def lag(self) -> float:
        """The time constant with which a servo follows its target."""
        return self.damping / self.stiffness

    @property
    def pose_count(self) -> int:
        """How many poses a rollout has, the first one interval after its start."""
        return round(self.duration / POSE_INTERVAL)

    def leg(self, name: str) -> tuple[Link, Link, Link]:
        """Return a leg's links at rest: the thigh points outward and the shank down."""
        front, left = LEGS[name]
        hip, here = (front * self.hip[0], left * self.hip[1], 0.0), (0.0, 0.0, 0.0)
        thigh = (0.0, left * self.thigh, 0.0)
        return (
            Link(f"{name}_swing", hip, (0, 0, -left), here),
            Link(f"{name}_lift", here, (left, 0, 0), thigh),
            Link(f"{name}_knee", thigh, (left, 0, 0), (0.0, 0.0, -self.shank)),
        )

    def leg_points(self, angles: Any, xp: Any = np) -> tuple[Any, Any, Any]:
        """Return the hips, knees and feet in the torso's frame: each (3, 4, n).

        The angles are (3, 4, n) too: swing, lift and knee, for each leg.
        `xp` supplies `sin`, `cos` and `stack`, so that JAX can trace this too.
        """
        swing, lift, knee = angles
        front, left = np.array(list(LEGS.values()), dtype=np.float32).T[..., None]

        def point(outward: Any, up: Any) -> Any:
            x = front * self.hip[0] + outward * xp.sin(swing)
            return xp.stack([x, left * (self.hip[1] + outward * xp.cos(swing)), up])

        outward, up = self.thigh * xp.cos(lift), self.thigh * xp.sin(lift)
        foot = outward + self.shank * xp.sin(lift + knee), up - self.shank * xp.cos(lift + knee)
        return point(0 * up, 0 * up), point(outward, up), point(*foot)

    def waves(self, step: float) -> Floats:
        """Return the eased-in sine and cosine at the end of each step: (steps, 2)."""
        times = step * np.arange(1, round(self.duration / step) + 1)
        ramp = np.minimum(times / self.ease_in, 1)
        angle = 2 * np.pi * self.frequency * times
        return (
            np.stack([np.sin(angle), np.cos(angle)], axis=1) * (3 * ramp**2 - 2 * ramp**3)[:, None]
        )

    def gaits(self, actions: Floats) -> Floats:
        """Return each joint's weights on the two waves: (n, 24) → (n, 2, 12).

        The servos' targets, amplitude · sin(2πft + phase), are then `waves @ gait`.
        """
        phases, amplitudes = actions[:, :12], actions[:, 12:] * np.tile(self.full_amplitude, 4)
        return np.stack([amplitudes * np.cos(phases), amplitudes * np.sin(phases)], axis=1)

    def outcomes(self, poses: Floats) -> Floats:
        """Return (u, v, θ), with θ counting whole turns: (n, poses, 7 or more) → (n, 3).

        A rollout that blew up, leaving the numbers or the neighbourhood, gives a row of NaN.
        """
        w, x, y, z = np.moveaxis(poses[..., 3:7].astype(np.float64), -1, 0)
        with np.errstate(invalid="ignore", over="ignore"):
            yaws = np.arctan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
            crossings = np.rint((yaws[:, 1:] - yaws[:, :-1]) / (2 * np.pi)).sum(axis=1)
        outcomes = np.empty((len(poses), 3))
        outcomes[:, :2] = poses[:, -1, :2] / self.unit
        outcomes[:, 2] = yaws[:, -1] - 2 * np.pi * crossings
        nearby = (np.abs(poses[:, -1, :3]) < (100, 100, 10 * self.height)).all(axis=1)
        outcomes[~(nearby & np.isfinite(outcomes[:, 2]))] = np.nan
        return outcomes


def rotation(quaternion: Any, xp: Any = np) -> Any:
    """Return the matrices that take the torso's frame to the world's: (4, …) → (3, 3, …)."""
    w, x, y, z = quaternion
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
        [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
        [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
    ]
    return xp.stack([xp.stack(row) for row in rows])
