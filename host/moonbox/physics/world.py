"""One pymunk space, read and written in bulk."""

import functools
import math
from typing import NamedTuple

import numpy as np
import pymunk
from numpy.typing import NDArray
from pymunk import batch
from pymunk.batch import ArbiterFields

from moonbox.core.stopwatch import Stopwatch
from moonbox.physics.census import Census
from moonbox.physics.listing import Listing
from moonbox.physics.mirror import Floats, Mirror, Slots
from moonbox.physics.seams import Seams
from moonbox.physics.specs import WorldSpec
from moonbox.physics.statics import Statics
from moonbox.physics.surfaces import Surfaces, body_of

TICK = 1 / 60  # seconds
ANY = pymunk.ShapeFilter()

# With pymunk's own 0.1, a 20-row pyramid never stops creeping.
SLOP = 0.5  # pixels
# Sooner than this, bodies doze off while still sunk into each other.
SLEEP_AFTER = 1.0  # seconds
# pymunk's own is what gravity adds in a step, 16 pixels a second, which stops a slow slide dead.
IDLE_SPEED = 4.0
# Writing every body at once is many times faster, but lets none sleep. It pays when many are written anyway.
_CROWD = 100

_PAIRS = ArbiterFields.BODY_A_ID | ArbiterFields.BODY_B_ID | ArbiterFields.CONTACT_COUNT
_NO_DETAIL = ArbiterFields(0)


class Touches(NamedTuple):
    """A row for each pair of shapes."""

    slots: Slots  # of the two bodies
    counts: NDArray[np.intp]  # of contact points
    detail: Floats


class World:
    def __init__(self, number: int, mirror: Mirror, spec: WorldSpec, solving: Stopwatch) -> None:
        self.number = number
        self._solving = solving
        self.mirror = mirror
        self.natives: dict[int, pymunk.Body] = {}  # by slot
        self.slots: dict[pymunk.Body, int] = {}
        self.joined: dict[pymunk.Body, dict[int, tuple[pymunk.Body, bool]]] = {}  # see `join`
        self.space = pymunk.Space()
        self.space.solver_mode = pymunk.SolverMode.AUTO
        self.space.collision_slop = SLOP
        self.statics = Statics(self.space)
        self.surfaces = Surfaces(self.space, self.statics, Seams(self.statics, mirror))
        self.listing = Listing(self.space, mirror)
        self._census = Census(mirror.facts, number)
        self._buffer = batch.Buffer()
        self.configure(spec)

    @property
    def dt(self) -> float:
        """Of one step, in seconds."""
        return TICK / self.spec.substeps

    @property
    def has_sleepers(self) -> bool:
        """As of the last step."""
        return self.listing.has_sleepers

    @property
    def census(self) -> Census:
        if self._census.version != self.mirror.facts.version:
            self._census = Census(self.mirror.facts, self.number)
        return self._census

    def configure(self, spec: WorldSpec) -> None:
        space, self.spec = self.space, spec
        space.iterations = spec.iterations
        space.idle_speed_threshold = IDLE_SPEED if any(spec.gravity) else 0
        sleep_after = SLEEP_AFTER if spec.sleeping else math.inf
        if (space.gravity, space.sleep_time_threshold) != (spec.gravity, sleep_after):
            space.gravity, space.sleep_time_threshold = spec.gravity, sleep_after
            for native in self.natives.values():
                native.activate()
            self.refresh_sleepers()

    def add(self, slot: int, native: pymunk.Body) -> None:
        self.natives[slot], self.slots[native] = native, slot
        self.space.add(native)
        self.listing.forget()

    def remove(self, native: pymunk.Body) -> None:
        del self.natives[self.slots.pop(native)]
        self.space.remove(native)
        self.listing.forget()

    def join(self, key: int, first: pymunk.Body, second: pymunk.Body, collide: bool) -> None:
        """Notes a joint. pymunk's own list of a body's joints keeps those that are gone until they are collected."""
        for native, other in (first, second), (second, first):
            self.joined.setdefault(native, {})[key] = other, collide
            self._count_joints(native)

    def part(self, key: int, *ends: pymunk.Body) -> None:
        for native in ends:
            del self.joined[native][key]
            self._count_joints(native)
            if not self.joined[native]:
                del self.joined[native]

    def slot_of(self, shape: pymunk.Shape) -> int:
        return self.slots[body_of(shape)]

    def indexed(self) -> pymunk.Space:
        """The space, ready for queries."""
        facts = self.mirror.facts
        if facts.stale.any():
            for slot in np.flatnonzero(facts.stale & self.census.bodies).tolist():
                self.space.reindex_shapes_for_body(self.natives[slot])
                facts.stale[slot] = False
        return self.space

    def step(self, dt: float) -> None:
        with self._solving:
            self.space.step(dt)
        facts = self.mirror.facts
        elsewhere = ~self.census.bodies
        facts.stale &= elsewhere
        facts.driven &= elsewhere
        self.listing.read()

    def refresh_sleepers(self) -> None:
        """Finds who has been woken since the step."""
        if self.has_sleepers:
            self.listing.refresh()

    def is_crowd(self, count: int | np.integer) -> bool:
        """Whether to write so many bodies by writing the whole listing."""
        return not self.has_sleepers and int(count) >= max(_CROWD, len(self.natives) / 8)

    def contacts(self, detail: ArbiterFields = _NO_DETAIL) -> Touches:
        """Each pair of solid shapes that touched in the last step, unless it sleeps, in no fixed order."""
        fields, width = _arbiter_layout(detail)
        self._buffer.clear()
        batch.get_space_arbiters(self.space, fields, self._buffer)
        ints = np.frombuffer(self._buffer.int_buf(), np.uintp).reshape(-1, 3)
        floats = np.frombuffer(self._buffer.float_buf()).reshape(len(ints), width)
        live = (ints[:, 2] > 0).nonzero()[0]  # pairs that have parted linger for two steps, with no points
        ints = ints.take(live, axis=0)
        return Touches(self.mirror.slots_at(ints[:, :2]), ints[:, 2].astype(np.intp), floats.take(live, axis=0))

    def wake_within(self, box: pymunk.BB) -> None:
        for shape in self.space.bb_query(box, ANY):
            body_of(shape).activate()

    def _count_joints(self, native: pymunk.Body) -> None:
        if native in self.slots:
            self.mirror.facts.joints[self.slots[native]] = len(self.joined[native])


@functools.cache
def _arbiter_layout(detail: ArbiterFields) -> tuple[ArbiterFields, int]:
    """The fields to ask for, and how many floats they take."""
    return _PAIRS | detail, batch.get_arbiter_layout(detail).float_stride
