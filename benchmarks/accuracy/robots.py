"""Three robots of other characters than the bundled ones."""

import numpy as np

from autotelic import Box, Floats


class VocalTract:
    """The areas of 16 sections of a tube in, its three lowest resonances out. Smooth, not additive.

    The tube is 17 cm long, closed at the glottis and open at the lips.
    """

    simulated = True
    action_space = Box([-1.5] * 16, [1.5] * 16)
    goal_space = Box([0, 0, 0], [5_000] * 3, ["f1", "f2", "f3"])
    origin = np.array([515.0, 1_540.0, 2_550.0])

    def rollout(self, actions: Floats) -> Floats:
        areas, section, sound = np.exp(actions), 0.17 / 16, 350.0
        necks = np.column_stack([2 / (1 / areas[:, 1:] + 1 / areas[:, :-1]), 2 * areas[:, -1]])
        # Webster's horn equation, by finite volumes: pressure differences drive flow through necks.
        differences = np.eye(16) - np.eye(16, k=1)
        stiffness = differences.T @ (necks[:, :, None] * differences)
        squares = np.linalg.eigvalsh(stiffness / np.sqrt(areas[:, :, None] * areas[:, None]))
        return np.sqrt(squares[:, :3]) * sound / section / (2 * np.pi)


class Thrower:
    """A three-joint arm on a turntable lets go of a ball, which bounces twice, or hits a fence.

    The actions are the angles and speeds at release. The outcome is where the ball ends up.
    """

    simulated = True
    action_space = Box([-1.5] * 4 + [-3] * 4, [1.5] * 4 + [3] * 4)
    goal_space = Box([-30, -30], [30, 30], ["x", "y"])
    origin = np.zeros(2)

    def rollout(self, actions: Floats) -> Floats:
        pitch, rate = actions[:, 1:4].cumsum(axis=1), actions[:, 5:].cumsum(axis=1)
        reach, height = 0.3 * np.cos(pitch).sum(axis=1), 1 + 0.3 * np.sin(pitch).sum(axis=1)
        outward, up = (0.3 * (rate * part).sum(axis=1) for part in (-np.sin(pitch), np.cos(pitch)))
        heading = np.exp(1j * actions[:, 0])
        place, speed = reach * heading, (outward + 1j * reach * actions[:, 4]) * heading
        for _ in range(3):
            impact = np.sqrt(up**2 + 2 * 9.81 * height)
            landing = place + speed * (up + impact) / 9.81
            crosses = (place.real > -1) != (landing.real > -1)
            when = np.divide(-1 - place.real, speed.real, out=np.zeros(len(up)), where=crosses)
            stopped = crosses & (height + up * when - 9.81 * when**2 / 2 < 0.5)
            place = np.where(stopped, -2 - landing.conjugate(), landing)
            speed = 0.7 * np.where(stopped, -speed.conjugate(), speed)
            up, height = 0.6 * impact, 0 * height
        return np.column_stack([place.real, place.imag])


class Maze:
    """A point makes 12 moves through a winding corridor, and slides along its walls."""

    simulated = True
    action_space = Box([-0.3] * 24, [0.3] * 24)
    goal_space = Box([0, 0], [1, 1], ["x", "y"])
    origin = np.array([0.1, 0.1])

    def rollout(self, actions: Floats) -> Floats:
        x, y = np.tile(self.origin[:, None], len(actions))
        for dx, dy in actions.reshape(-1, 12, 2).transpose(1, 2, 0).repeat(3, axis=0) / 3:
            x, moved = (x + dx).clip(0, 1), (y + dy).clip(0, 1)
            for level, wall in ((0.33, x < 0.7), (0.67, x > 0.3)):
                blocked = wall & ((y < level) != (moved < level))
                moved = np.where(blocked, level + 1e-3 * np.sign(y - level), moved)
            y = moved
        return np.column_stack([x, y])
