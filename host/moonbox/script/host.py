"""The one list of functions that Lua may call: every public method of Host.

Only numbers, booleans and strings cross. Many numbers cross as one string of doubles.
"""

import functools
import os
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from moonbox.errors import ScriptError
from moonbox.pace import Pace
from moonbox.physics import BodySpec, ShapeSpec, Universe
from moonbox.project import Project
from moonbox.script.values import text
from moonbox.sprites import Sprites


@dataclass
class Host:
    _project: Project
    _physics: Universe
    _sprites: Sprites
    _pace: Pace
    _print: Callable[[str], None]
    _warn: Callable[[str], None]
    _log_error: Callable[[ScriptError], None]

    # Physics

    def reserve(self, slots: int) -> None:
        self._physics.mirror.reserve(slots)

    def set_world(self, number: int, gravity_x: float, gravity_y: float) -> None:
        self._physics.set_world(number, gravity_x, gravity_y)

    def release(self, slots: bytes) -> None:
        self._physics.release(np.frombuffer(slots).astype(np.intp))

    def move(self, motions: bytes) -> None:
        rows = np.frombuffer(motions).reshape(-1, 7)
        self._physics.move(rows[:, 0].astype(np.intp), rows[:, 1:])

    def set_body(self, slot: int, outlines: bytes, body_type: bytes, world: int, *rest: float) -> None:
        mass, moment, centre_x, centre_y, hears = rest
        spec = BodySpec(world, body_type.decode(), mass, moment, centre_x, centre_y, bool(hears))
        self._physics.set_body(slot, spec, _read_outlines(outlines))

    def start_tick(self) -> None:
        self._physics.mirror.start_tick()

    def step(self, dt: float, forces: bytes, torques: bytes) -> tuple[bytes, ...]:
        loads = None
        if forces or torques:
            slots = len(self._physics.mirror)
            loads = np.column_stack([*_sum_by_slot(forces, 3, slots), *_sum_by_slot(torques, 2, slots)])
        return tuple(rows.astype(float).tobytes() for rows in self._physics.step(dt, loads))

    def motions(self) -> bytes:
        return self._physics.mirror.motion.tobytes()

    # Files

    def read_script(self, name: bytes) -> bytes:
        return self._project.read_script(os.fsdecode(name))

    def find_module(self, name: bytes) -> bytes:
        return os.fsencode(self._project.find_module(text(name)))

    def load_sprite(self, path: bytes, *callers: bytes) -> tuple[int, bytes, int, int]:
        key, name, width, height = self._sprites.load(text(path), map(os.fsdecode, callers))
        return key, os.fsencode(name), width, height

    # The run

    def pace(self) -> tuple[bool, float]:
        return self._pace.paused, self._pace.speed

    def set_paused(self, paused: bool) -> None:
        self._pace.paused = paused

    def set_speed(self, speed: float) -> None:
        self._pace.speed = speed

    def quit(self) -> None:
        self._pace.quit = True

    # Messages

    def print(self, line: bytes) -> None:
        self._print(text(line))

    def warn(self, line: bytes) -> None:
        self._warn(text(line))

    def log_error(self, *parts: bytes | int | None) -> None:
        self._log_error(script_error(*parts))


def script_error(*parts: bytes | int | None) -> ScriptError:
    """From ScriptError's arguments, as Lua gives them."""
    return ScriptError(*(text(part) if isinstance(part, bytes) else part for part in parts))  # type: ignore[arg-type]


def _sum_by_slot(packed: bytes, width: int, slots: int) -> list[NDArray[np.float64]]:
    slot, *columns = np.frombuffer(packed).reshape(-1, width).T
    return [np.bincount(slot.astype(np.intp), column, slots).astype(float) for column in columns]


@functools.lru_cache(maxsize=256)  # a crowd is mostly copies
def _read_outlines(packed: bytes) -> tuple[ShapeSpec, ...]:
    numbers = np.frombuffer(packed).tolist()
    parts = []
    at = 0
    while at < len(numbers):
        length, radius, owner, friction, restitution = numbers[at : at + 5]
        start, at = at + 5, at + 5 + int(length)
        points = tuple(zip(numbers[start:at:2], numbers[start + 1 : at : 2], strict=True))
        parts.append(ShapeSpec(points, radius, int(owner), friction, restitution))
    return tuple(parts)
