"""Opens a Gymnasium environment, and runs its episodes on flat arrays."""

import contextlib
import sys
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from autotelic import Box, Floats, InputError
from autotelic_envs.gym.policies import Controller

# Some environments write "unbounded" as the largest float32.
_UNBOUNDED = 1e30


class Episodes:
    """One Gymnasium environment with continuous controls."""

    def __init__(self, name: str, steps: int | None, arguments: Mapping[str, Any]) -> None:
        self._env = _make(name, steps, arguments)
        try:
            self.controls = _controls(name, self._env.action_space)
            self.low, self.high = _observation_bounds(name, self._env.observation_space)
            self.steps = steps or _time_limit(name, self._env)
        except InputError:
            self.close()
            raise
        self.control_type = np.dtype(self._env.action_space.dtype)

    def run(self, controller: Controller, seed: int) -> Floats:
        """Return an episode's last observation, whether it ran its course or ended early."""
        env, shape = self._env, self._env.action_space.shape or ()
        space = env.observation_space
        flat = isinstance(space, spaces.Box) and len(space.shape) == 1

        def flatten(observation: Any) -> Any:
            return observation if flat else spaces.flatten(space, observation)

        seen = flatten(env.reset(seed=seed)[0])
        for step in range(self.steps):
            observation, _, ended, cut_short, _ = env.step(controller(step, seen).reshape(shape))
            seen = flatten(observation)
            if ended or cut_short:
                break
        return np.array(seen, dtype=np.float64)

    def close(self) -> None:
        self._env.close()


def _make(name: str, steps: int | None, arguments: Mapping[str, Any]) -> gymnasium.Env[Any, Any]:
    try:
        with contextlib.redirect_stdout(sys.stderr):  # Banners must stay out of the results.
            return gymnasium.make(name, steps, disable_env_checker=True, **arguments)
    except gymnasium.error.DependencyNotInstalled as error:  # It gives its own pip command.
        raise InputError(f'Gymnasium cannot make "{name}": {error}') from error
    except ModuleNotFoundError as error:
        raise InputError(f'Gymnasium cannot make "{name}": {_missing(name, error)}') from error
    except (gymnasium.error.Error, ImportError, TypeError, ValueError) as error:
        raise InputError(
            f'Gymnasium cannot make "{name}": {error}\n'
            'To list its ids: python -c "import gymnasium; gymnasium.pprint_registry()"'
        ) from error


def _missing(name: str, error: ModuleNotFoundError) -> str:
    """Say which module is missing, and how to get it."""
    # For "module:Name-v0", Gymnasium raises an error of its own from the one that has the name.
    module = (error.name or getattr(error.__cause__, "name", None) or "").partition(".")[0]
    if not module:
        return str(error)
    maker = str(getattr(gymnasium.registry.get(name), "entry_point", ""))
    if maker.startswith("gymnasium.envs.mujoco"):
        return f'the module "{module}" is missing. Run: pip install "gymnasium[mujoco]"'
    return (
        f'the module "{module}" is missing. If it is your own, put its folder on PYTHONPATH. '
        f"Otherwise install its package, which usually has the same name: pip install {module}"
    )


def _controls(name: str, space: spaces.Space[Any]) -> Box:
    if not isinstance(space, spaces.Box) or not np.issubdtype(space.dtype, np.floating):
        raise InputError(
            f'"{name}" takes {space} as its controls, which are not continuous. Choose an '
            'environment whose action space is a Box of floats, such as "Pendulum-v1".'
        )
    low, high = _bounds(space)
    if not np.isfinite([low, high]).all():
        raise InputError(f'"{name}" has unbounded controls. Give its action space bounds.')
    return Box(low, high)


def _observation_bounds(name: str, space: spaces.Space[Any]) -> tuple[Floats, Floats]:
    flat = spaces.flatten_space(space)
    if not isinstance(flat, spaces.Box):
        raise InputError(f'The observations of "{name}" are not a fixed list of numbers: {space}.')
    return _bounds(flat)


def _bounds(space: spaces.Box) -> tuple[Floats, Floats]:
    both = np.array([space.low.ravel(), space.high.ravel()], dtype=np.float64)
    low, high = np.where(np.abs(both) < _UNBOUNDED, both, np.copysign(np.inf, both))
    return low, high


def _time_limit(name: str, env: gymnasium.Env[Any, Any]) -> int:
    if env.spec is None or env.spec.max_episode_steps is None:
        raise InputError(f'"{name}" has no time limit of its own. Give the option "steps".')
    return env.spec.max_episode_steps
