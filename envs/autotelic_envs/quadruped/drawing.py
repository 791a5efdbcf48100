"""Draws a walk from the poses that a simulator reported, whichever simulator it was."""

from itertools import product

import numpy as np

from autotelic import Floats
from autotelic_envs.canvas import GOAL, GRID, INK, PAPER, ROBOT, Canvas, blend
from autotelic_envs.quadruped.robot import LEGS, POSE_INTERVAL, Robot, rotation
from autotelic_envs.shapes import Picture

WIDTH, HEIGHT = 640, 400
RESTING = 10
"""Frames for which the last pose is held."""
FLAG_HEIGHT = 0.42

_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)
_SHADOW = blend(GRID, INK, 0.1)
_LEG = (96, 110, 132)
_HEAD = (86, 180, 233)
_LIGHT = np.array([-0.25, -0.35, 0.9])
_UP = np.array([0.0, 0.0, 1.0])
_SQUARE = np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)])


class _Camera:
    """A still camera, ahead and to the right of the start, that has all these points in view."""

    def __init__(self, points: Floats) -> None:
        self.target = (points.min(axis=0) + points.max(axis=0)) / 2
        self.radius = float(np.linalg.norm(points - self.target, axis=1).max())
        back = np.array([0.36, -0.76, 0.54])
        right = np.cross(_UP, back)
        axes = np.array([right, np.cross(right, back), -back])
        self._axes = axes / np.linalg.norm(axes, axis=1, keepdims=True)
        self.eye = self.target - 5 * self.radius * self._axes[2]

        self._focal, self._middle = 1.0, np.zeros(2)
        seen = self.pixels(points)
        self._focal = 0.86 * float(((WIDTH, HEIGHT) / np.ptp(seen, axis=0)).min())
        middle = (seen.min(axis=0) + seen.max(axis=0)) / 2
        self._middle = (WIDTH / 2, HEIGHT / 2) - self._focal * middle

    def pixels(self, points: Floats) -> Floats:
        local = (points - self.eye) @ self._axes.T
        return self._middle + self._focal * local[..., :2] / local[..., 2:]

    def size(self, length: float, at: Floats) -> float:
        """How many pixels a length takes at that place."""
        return length * self._focal / float((at - self.eye) @ self._axes[2])


class _Figure:
    """Where the robot's parts are in the world, in one pose."""

    def __init__(self, robot: Robot, pose: Floats) -> None:
        self._robot, self.position, self._axes = robot, pose[:3], rotation(pose[3:7])
        joints = np.array(robot.leg_points(pose[7:].reshape(len(LEGS), 3).T[..., None]))
        self.legs = self._world(joints[..., 0].transpose(2, 0, 1))
        """The hip, knee and foot of each: (4, 3, 3)."""
        self._head = self._world(np.array(robot.head_position))

    def draw_shadow(self, canvas: Canvas, camera: _Camera) -> None:
        def cast(points: Floats) -> Floats:
            return camera.pixels(points - points[..., 2:] * _LIGHT / _LIGHT[2])

        for _, corners in self._faces():
            canvas.polygon(cast(corners), _SHADOW)
        for leg in self.legs:
            canvas.line(cast(leg), _SHADOW, camera.size(0.026, leg[1]))
        canvas.disc(
            cast(self._head), _SHADOW, camera.size(0.7 * self._robot.head_radius, self._head)
        )

    def draw(self, canvas: Canvas, camera: _Camera) -> None:
        """Paint from back to front: a leg or the head is behind the torso if its side is."""
        ahead, leftward, _ = (camera.eye - self.position) @ self._axes
        distances = np.linalg.norm(self.legs[:, 1] - camera.eye, axis=1)
        legs = [(self.legs[i], list(LEGS.values())[i][1]) for i in np.argsort(-distances)]
        for leg, side in legs:
            if side * leftward <= 0:
                self._draw_leg(canvas, camera, leg)
        if ahead <= self._robot.torso_size[0] / 2:
            self._draw_head(canvas, camera)
        for normal, corners in self._faces():
            if normal @ (camera.eye - corners[0]) > 0:
                lit = float(normal @ _LIGHT)
                colour = blend(
                    blend(ROBOT, _BLACK, 0.3), blend(ROBOT, _WHITE, 0.15), (lit + 0.4) / 1.3
                )
                canvas.polygon(camera.pixels(corners), colour)
        if ahead > self._robot.torso_size[0] / 2:
            self._draw_head(canvas, camera)
        for leg, side in legs:
            if side * leftward > 0:
                self._draw_leg(canvas, camera, leg)

    def _draw_leg(self, canvas: Canvas, camera: _Camera, leg: Floats) -> None:
        hip, knee, foot = points = camera.pixels(leg)
        radius = camera.size(self._robot.foot_radius, leg[1])
        canvas.disc(hip, INK, radius)
        canvas.disc(foot, INK, radius)
        canvas.line(points, _LEG, 1.3 * radius)
        canvas.disc(knee, INK, 0.9 * radius)

    def _draw_head(self, canvas: Canvas, camera: _Camera) -> None:
        centre, radius = camera.pixels(self._head), camera.size(self._robot.head_radius, self._head)
        canvas.disc(centre, _HEAD, radius)
        canvas.disc(centre - 0.3 * radius, blend(_HEAD, _WHITE, 0.55), 0.3 * radius)

    def _faces(self) -> list[tuple[Floats, Floats]]:
        """Return the outward normal and the corners of each of the torso's faces."""
        half = np.array(self._robot.torso_size) / 2
        return [
            (sign * self._axes[:, axis], self._world(np.insert(_SQUARE, axis, sign, axis=1) * half))
            for axis, sign in product(range(3), (-1, 1))
        ]

    def _world(self, points: Floats) -> Floats:
        return self.position + points @ self._axes.T


def draw_walk(robot: Robot, poses: Floats, goal: Floats) -> list[Picture]:
    """Draw each pose (n, 19), with the path so far and the goal (u, v, θ) as a flag and arrow."""
    figures = [_Figure(robot, pose) for pose in poses]
    free = np.isnan(goal)  # Along a free dimension, the flag stands where the robot ends.
    spot = np.r_[np.where(free[:2], poses[-1, :2], goal[:2] * robot.unit), 0]
    arrow = spot + _arrow(robot.torso_size[0], np.nan_to_num(goal[2]))
    flag_top = spot + FLAG_HEIGHT * _UP
    limbs = np.array([figure.legs for figure in figures]).reshape(-1, 3)
    camera = _Camera(np.vstack([limbs, arrow, flag_top]))

    scene = Canvas(WIDTH, HEIGHT)
    _draw_floor(scene, camera, 2 * robot.unit)
    turn = np.linspace(0, 2 * np.pi, 49)
    circle = np.c_[np.cos(turn), np.sin(turn), 0 * turn]
    scene.polygon(camera.pixels(spot + 0.2 * circle), blend(GOAL, PAPER, 0.85))
    path = camera.pixels(np.vstack([np.zeros(3), poses[:, :3] * (1, 1, 0)]))

    frames = []
    for i, figure in enumerate(figures):
        canvas = scene.copy()
        figure.draw_shadow(canvas, camera)
        canvas.line(path[: i + 2], blend(ROBOT, PAPER, 0.4), 2.5)
        canvas.disc(path[0], blend(ROBOT, PAPER, 0.4), 4)
        canvas.line(camera.pixels(spot + 0.2 * circle), GOAL, 2)
        if not free[2]:
            canvas.polygon(camera.pixels(arrow), GOAL)
        # The pole passes through the torso on arrival, so its upper part is always in front.
        pole = camera.pixels(np.array([spot, spot + (robot.height + 0.04) * _UP, flag_top]))
        canvas.line(pole[:2], GOAL, 2)
        figure.draw(canvas, camera)
        canvas.line(pole[1:], GOAL, 2)
        canvas.polygon(pole[2] + np.array([(0, 0), (26, 9), (0, 18)]), GOAL)
        canvas.text(pole[2] + (46, 8), "goal", GOAL)
        aim = ", ".join("any" if np.isnan(value) else f"{value:.3g}" for value in goal)
        caption = f"goal (u, v, theta) = ({aim})     {(i + 1) * POSE_INTERVAL:.1f} s"
        canvas.text(np.array([WIDTH / 2, HEIGHT - 14]), caption, INK)
        frames.append(canvas.picture())
    return frames + frames[-1:] * RESTING


def _arrow(length: float, heading: float) -> Floats:
    """Return the outline of an arrow that lies on the ground, centred on the origin: (7, 3)."""
    side = np.array([-0.5 + 0.02j, 0.42 + 0.02j, 0.42 + 0.08j])
    outline = np.r_[side, 0.62, side[::-1].conj()] * length * np.exp(1j * heading)
    return np.c_[outline.real, outline.imag, np.zeros(len(outline))]


def _draw_floor(canvas: Canvas, camera: _Camera, tile: float) -> None:
    """Lay chequered tiles, which fade with distance. A far goal gets larger ones."""
    tile *= np.ceil(camera.radius / (8 * tile))
    reach = 2.4 * camera.radius
    steps = np.arange(-np.ceil(reach / tile), np.ceil(reach / tile) + 1)
    for cell in np.array(list(product(steps, steps))) + np.rint(camera.target[:2] / tile):
        fade = float(np.linalg.norm(cell * tile - camera.target[:2])) / reach
        if cell.sum() % 2 and fade < 1:
            corners = np.c_[(cell + _SQUARE / 2) * tile, np.zeros(4)]
            canvas.polygon(camera.pixels(corners), blend(GRID, PAPER, 0.35 + 0.65 * fade**2))
