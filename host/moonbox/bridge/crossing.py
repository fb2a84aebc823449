"""What Lua may ask of the physics: the other end of sync.lua."""

import functools
from collections.abc import Iterable, Iterator
from operator import length_hint

import numpy as np

from moonbox.bridge.arrays import LuaArray
from moonbox.core import layouts
from moonbox.core.errors import Refusal
from moonbox.core.layouts import Column
from moonbox.physics import BodySpec, JointSpec, ShapeSpec, Universe, WorldSpec, polygons, queries
from moonbox.physics.mirror import Floats, Slots

_MOTION, _LOADS, _MOVED = slice(Column.FX), slice(Column.FX, Column.MOVED), slice(Column.MOVED, None)


class Crossing:
    def __init__(self, physics: Universe) -> None:
        self._physics = physics
        self._shared: dict[int, LuaArray] = {}

    def share(self, index: int, address: bytes) -> None:
        self._shared[index] = LuaArray(address)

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

    def set_joint(self, key: int, kind: bytes, slot: int, other: int | None, packed: bytes) -> None:
        joint = layouts.read(layouts.Joint, _numbers(packed))._asdict()
        joint["rate"] = joint["rate"] if joint.pop("is_driven") else None
        joint["limits"] = joint["limits"] if joint.pop("is_limited") else None
        self._physics.set_joint(key, JointSpec(kind.decode(), slot, other, **joint))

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
        return [self._shared[column].first(slots) for column in list(Column)[which] if slots]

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
    spec: BodySpec = layouts.read(layouts.Body, _numbers(packed))
    return spec


@functools.lru_cache(maxsize=256)
def _read_shapes(packed: bytes) -> tuple[ShapeSpec, ...]:
    numbers, parts = _numbers(packed), []
    while length_hint(numbers):
        part = layouts.read(layouts.Part, numbers)._asdict()
        parts.append(ShapeSpec(tuple((next(numbers), next(numbers)) for _ in range(part.pop("corners"))), **part))
    return tuple(parts)


def _numbers(packed: bytes) -> Iterator[float]:
    return iter(memoryview(packed).cast("d"))
