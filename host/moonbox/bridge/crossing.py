"""What Lua may ask of the physics: the other end of sync.lua."""

import functools
import math
from collections.abc import Iterable

import numpy as np

from moonbox.bridge.arrays import LuaArray
from moonbox.core.errors import Refusal
from moonbox.physics import BodySpec, JointSpec, ShapeSpec, Universe, WorldSpec, polygons, queries
from moonbox.physics.mirror import Floats, Slots

_MOTION, _LOADS, _MOVED = slice(0, 6), slice(6, 9), slice(9, 10)  # among motion.lua's arrays


class Crossing:
    def __init__(self, physics: Universe) -> None:
        self._physics = physics
        self._shared: list[LuaArray] = []

    def share(self, index: int, address: bytes) -> None:
        self._shared[index - 1 :] = [LuaArray(address)]

    def reserve(self, slots: int) -> None:
        self._physics.mirror.reserve(slots)

    def set_world(self, number: int, x: float, y: float, sleeping: bool, iterations: int, substeps: int) -> None:
        self._physics.set_world(number, WorldSpec((x, y), sleeping, iterations, substeps))

    def release(self, slots: bytes) -> None:
        self._physics.release(np.frombuffer(slots).astype(np.intp))

    def move(self) -> None:
        (moved,) = self._arrays(_MOVED)
        slots = (moved != 0).nonzero()[0]
        moved[slots] = 0
        self._physics.move(slots, np.column_stack([array[slots] for array in self._arrays(_MOTION)]))

    def set_bodies(self, slots: bytes, body: bytes, shapes: bytes) -> None:
        self._physics.set_bodies(np.frombuffer(slots).astype(np.intp), _read_body(body), _read_shapes(shapes))

    def drop_body(self, slot: int) -> None:
        self._physics.drop_body(slot)

    def set_joint(self, key: int, kind: bytes, slot: int, other: int | None, collide: bool, packed: bytes) -> None:
        """A rate or limits of NaN are none."""
        x, y, other_x, other_y, axis_x, axis_y, rate, low, high, *numbers = np.frombuffer(packed).tolist()
        rest_angle, ratio, length, stiffness, damping, max_force, break_force = numbers
        frame = (x, y), (other_x, other_y), (axis_x, axis_y), rest_angle, ratio, length
        drive = None if math.isnan(rate) else rate, None if math.isnan(low) else (low, high), max_force
        spec = JointSpec(kind.decode(), slot, other, *frame, stiffness, damping, *drive, break_force, collide)
        self._physics.set_joint(key, spec)

    def drop_joint(self, key: int) -> None:
        self._physics.set_joint(key, None)

    def joint_force(self, key: int) -> float:
        return self._physics.joints.force(key)

    def joint_news(self) -> tuple[bytes, bytes]:
        """The key and force of each joint that broke in the last tick, and the keys of those now across two worlds."""
        return _pack(self._physics.broken), _pack(self._physics.joints.newly_split())

    def convex_parts(self, outline: bytes) -> bytes:
        """A row for each corner: the part that it is of, counting from 1, and the point."""
        return _cut(outline)

    def reset_physics(self) -> None:
        self._physics.reset()

    def resume_contacts(self, touching: bytes, was_running: bool) -> None:
        self._physics.resume(np.frombuffer(touching).astype(np.intp).reshape(-1, 2), was_running)

    def start_tick(self) -> None:
        self._physics.mirror.start_tick()

    def step(self, is_pushed: bool) -> tuple[bytes, ...]:
        outcome = self._physics.step(self._take_loads() if is_pushed else None)
        if outcome.has_moved:
            self._publish_motion(outcome.lost)
        began, ended = (pairs.astype(np.int64, copy=False).tobytes() for pairs in (outcome.began, outcome.ended))
        return began, ended, outcome.lost.astype(float).tobytes()

    def contact_details(self) -> bytes:
        return self._physics.contacts.details().tobytes()

    def sleepers(self) -> bytes:
        return self._physics.sleepers()

    def near(self, x: float, y: float, radius: float, number: int | None) -> bytes:
        return _pack({slot for world in self._physics.worlds(number) for slot in queries.near(world, (x, y), radius)})

    def in_box(self, left: float, bottom: float, right: float, top: float, number: int | None) -> bytes:
        worlds = self._physics.worlds(number)
        return _pack({slot for world in worlds for slot in queries.in_box(world, left, bottom, right, top)})

    def along(self, number: int, x1: float, y1: float, x2: float, y2: float) -> bytes:
        (world,) = self._physics.worlds(number)
        return _pack(queries.along(world, (x1, y1), (x2, y2)))

    def touching(self, slot: int) -> bytes:
        return _pack(queries.touching(self._physics.bodies[slot]))

    def contacts(self, slot: int) -> bytes:
        return _pack(queries.contacts(self._physics.bodies[slot]))

    def _arrays(self, which: slice) -> list[Floats]:
        slots = len(self._physics.mirror)
        return [array.first(slots) for array in self._shared[which]]

    def _take_loads(self) -> Floats:
        arrays = self._arrays(_LOADS)
        loads = np.array(arrays)
        for array in arrays:
            array.fill(0)
        return loads

    def _publish_motion(self, lost: Slots) -> None:
        for array, column in zip(self._arrays(_MOTION), self._physics.mirror.motion.T, strict=False):
            if len(lost):
                column = column.copy()
                column[lost] = array[lost]
            array[:] = column


def _pack(rows: Iterable[object]) -> bytes:
    return np.array(list(rows), float).tobytes()


@functools.lru_cache(maxsize=64)
def _cut(outline: bytes) -> bytes:
    try:
        parts = polygons.convex_parts([(x, y) for x, y in np.frombuffer(outline).reshape(-1, 2).tolist()])
    except polygons.PolygonError as error:
        raise Refusal(str(error)) from None
    return _pack((index, *point) for index, part in enumerate(parts, 1) for point in part)


@functools.lru_cache(maxsize=256)  # a crowd is mostly copies
def _read_body(packed: bytes) -> BodySpec:
    world, body_type, *numbers = np.frombuffer(packed).tolist()
    return BodySpec._make([int(world), int(body_type), *numbers[:7], *map(bool, numbers[7:])])


@functools.lru_cache(maxsize=256)
def _read_shapes(packed: bytes) -> tuple[ShapeSpec, ...]:
    numbers = np.frombuffer(packed).tolist()
    parts = []
    at = 0
    while at < len(numbers):
        length, radius, owner, friction, restitution, sensor, one_way, category, mask = numbers[at : at + 9]
        start, at = at + 9, at + 9 + int(length)
        points = tuple(zip(numbers[start:at:2], numbers[start + 1 : at : 2], strict=True))
        traits = bool(sensor), bool(one_way), int(category), int(mask)
        parts.append(ShapeSpec(points, radius, int(owner), friction, restitution, *traits))
    return tuple(parts)
