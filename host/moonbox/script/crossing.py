"""What Lua may ask of the physics: the other end of lua/mirror.lua."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from moonbox.physics import BodySpec, ShapeSpec, Universe


@dataclass
class Crossing:
    _physics: Universe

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
