"""A scene as a Gymnasium environment. lua/gym.lua is its other half."""

import operator
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moonbox.bridge.ctrl_c import DeferredCtrlC
from moonbox.bridge.values import write_values
from moonbox.core.errors import needing_extra
from moonbox.sandbox import Sandbox

with needing_extra("gym", "moonbox.gym"):
    import gymnasium
    from gymnasium import spaces

__all__ = ["SceneEnv"]

Observation = NDArray[np.float64]


class SceneEnv(gymnasium.Env[Observation, Any]):
    """The scene's global `Gym` has `actions`, `Act`, `Observe`, `Reward`, `Done`, and perhaps `ticks`.

    `args` is `Sim.Args`, and `reset(options=...)` adds to it for one episode. `size` is that of `render`'s picture.
    A scene that fails, or whose `Gym` is not as it should be, raises ScriptError.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 60}  # noqa: RUF012 - as Gymnasium declares it

    def __init__(
        self,
        scene: str | os.PathLike[str],
        *,
        render_mode: str | None = None,
        args: Mapping[str, object] | None = None,
        size: tuple[int, int] = (640, 360),
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise ValueError(f'render_mode needs to be "rgb_array" or None, got {render_mode!r}.')
        self.render_mode, self._size = render_mode, size
        self.sandbox = Sandbox(scene, args=args, keep_storage=False)
        self._args = dict(args or {})
        simulation = self.sandbox._simulation
        self._deferring_ctrl_c = DeferredCtrlC(lambda: simulation.runtime.interrupt())  # the runtime may be replaced

        ticks, self._count, low, high = simulation.ask("gym.describe")
        self.metadata = self.metadata | {"render_fps": 60 / ticks}
        self.action_space = spaces.Discrete(self._count) if self._count else _box(low, high)
        self._length = len(self._observe(None))
        self.observation_space = spaces.Box(-np.inf, np.inf, (self._length,), np.float64)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observation, Any]:
        """The world is that of `Sandbox(scene, seed=seed)`. With no seed, it draws one."""
        super().reset(seed=seed)
        seed = int(self.np_random.integers(2**63)) if seed is None else seed
        self.sandbox._reset(seed, self._args | (options or {}), is_episode=True)
        return self._observe(self._length), {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """`Gym.Done` terminates an episode, and `Sim.Quit` truncates it."""
        simulation = self.sandbox._simulation
        given = self._choice(action) if self._count else self._amounts(action)
        with self._deferring_ctrl_c:
            observation, reward, is_done = simulation.runtime.ask_plainly(b"gym.step", given, self._length)
        return np.frombuffer(bytearray(observation)), reward, is_done, simulation.pace.quit, {}

    def render(self) -> Any:
        return self.sandbox.render(self._size) if self.render_mode else None

    def close(self) -> None:
        self.sandbox.close()

    def _observe(self, length: int | None) -> Observation:
        return np.frombuffer(self.sandbox._simulation.runtime.ask("gym.observe", length)[0]).copy()

    def _choice(self, action: Any) -> int:
        try:
            if 0 <= (index := operator.index(action)) < self._count:
                return index + 1
        except TypeError:
            pass
        raise ValueError(f"An action needs to be a whole number from 0 to {self._count - 1}, got {action!r}.")

    def _amounts(self, action: Any) -> bytes:
        """Clipped, since many learners draw from a distribution that has no bounds."""
        space: Any = self.action_space
        amounts = np.asarray(action, float)
        if amounts.shape != space.shape or np.isnan(amounts).any():
            raise ValueError(f"An action needs to be a list of {space.shape[0]} numbers, got {action!r}.")
        return write_values([amounts.clip(space.low, space.high)])


def _box(low: list[float], high: list[float]) -> spaces.Box:
    return spaces.Box(np.array(low, np.float32), np.array(high, np.float32))


gymnasium.register("moonbox/Scene-v0", entry_point="moonbox.gym:SceneEnv")
