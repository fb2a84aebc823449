"""One pymunk space, read and written in bulk."""

import math
from typing import NamedTuple

import numpy as np
import pymunk
from numpy.typing import NDArray
from pymunk import batch
from pymunk.batch import ArbiterFields, BodyFields

from moonbox.physics.mirror import Flags, Floats, Mirror, Slots
from moonbox.physics.specs import WorldSpec
from moonbox.physics.statics import Statics
from moonbox.physics.surfaces import Surfaces, body_of
from moonbox.stopwatch import Stopwatch

TICK = 1 / 60  # seconds
ANY = pymunk.ShapeFilter()

# With pymunk's own 0.1, a 20-row pyramid never stops creeping.
SLOP = 0.5  # pixels
# Sooner than this, bodies doze off while still sunk into each other.
SLEEP_AFTER = 1.0  # seconds
# pymunk's own is what gravity adds in a step, 16 pixels a second, which stops a slow slide dead.
_IDLE_SPEED = 4.0
# Writing every body at once is many times faster, but lets none sleep. It pays when many are written anyway.
_CROWD = 100

_MOTION = BodyFields.ANGLE | BodyFields.POSITION | BodyFields.VELOCITY | BodyFields.ANGULAR_VELOCITY
_READ = BodyFields.BODY_ID | _MOTION
_PAIRS = ArbiterFields.BODY_A_ID | ArbiterFields.BODY_B_ID | ArbiterFields.CONTACT_COUNT
_NO_DETAIL = ArbiterFields(0)
_ROW = np.dtype((np.void, 6 * 8))  # numpy scatters one item faster than six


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
        self.surfaces = Surfaces(self.space, self.statics)
        self.has_sleepers = False  # as of the last step
        self._buffer = batch.Buffer()
        self._outgoing = batch.Buffer()
        # pymunk lists awake bodies, then static ones, then sleepers, and this is the first static one.
        self._divider = self.space.static_body.id
        self._addresses = np.zeros(0, np.uintp)
        self._slots: Slots = np.zeros(0, np.intp)
        self.configure(spec)

    @property
    def dt(self) -> float:
        """Of one step, in seconds."""
        return TICK / self.spec.substeps

    def configure(self, spec: WorldSpec) -> None:
        space, self.spec = self.space, spec
        space.iterations = spec.iterations
        space.idle_speed_threshold = _IDLE_SPEED if any(spec.gravity) else 0
        sleep_after = SLEEP_AFTER if spec.sleeping else math.inf
        if (space.gravity, space.sleep_time_threshold) != (spec.gravity, sleep_after):
            space.gravity, space.sleep_time_threshold = spec.gravity, sleep_after
            for native in self.natives.values():
                native.activate()
            self.refresh_sleepers()

    def add(self, slot: int, native: pymunk.Body) -> None:
        self.natives[slot], self.slots[native] = native, slot
        self.space.add(native)
        self._addresses = self._addresses[:0]  # it may have an old body's address, and another slot

    def remove(self, native: pymunk.Body) -> None:
        del self.natives[self.slots.pop(native)]
        self.space.remove(native)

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
            for slot in np.flatnonzero(facts.stale & (facts.world == self.number)).tolist():
                self.space.reindex_shapes_for_body(self.natives[slot])
                facts.stale[slot] = False
        return self.space

    def step(self, dt: float) -> None:
        with self._solving:
            self.space.step(dt)
        facts = self.mirror.facts
        elsewhere = facts.world != self.number
        facts.stale &= elsewhere
        facts.driven &= elsewhere
        self.read()

    def read(self) -> None:
        """Copies the bodies' motion to the mirror."""
        slots, awake = self._list_bodies(_READ)
        motion = np.frombuffer(self._buffer.float_buf()).reshape(-1, 6)
        resting = slots[awake:]
        self.mirror.motion.view(_ROW)[slots[:awake]] = motion[:awake].view(_ROW)
        dozed_off = self.mirror.facts.awake[resting]
        self.mirror.motion[resting[dozed_off]] = motion[awake + 1 :][dozed_off]
        self._note_sleepers(slots, awake)

    def refresh_sleepers(self) -> None:
        """Finds who has been woken since the step."""
        if self.has_sleepers:
            self._note_sleepers(*self._list_bodies(BodyFields.BODY_ID))

    def is_crowd(self, chosen: Flags) -> bool:
        """Whether to write some bodies with `write_all`."""
        return not self.has_sleepers and int(np.count_nonzero(chosen)) >= max(_CROWD, len(self.natives) / 8)

    def write_all(self, fields: BodyFields, by_slot: Floats) -> None:
        """Sets some fields of every body at once. This keeps them all awake, and is wrong while any sleeps."""
        slots, awake = self._list_bodies(BodyFields.BODY_ID)
        self._outgoing.set_float_buf(np.insert(np.ascontiguousarray(by_slot).take(slots, axis=0), awake, 0, axis=0))
        batch.set_space_bodies(self.space, fields, self._outgoing)

    def contacts(self, detail: ArbiterFields = _NO_DETAIL) -> Touches:
        """Each pair of solid shapes that touched in the last step, unless it sleeps, in no fixed order."""
        self._buffer.clear()
        batch.get_space_arbiters(self.space, _PAIRS | detail, self._buffer)
        ints = np.frombuffer(self._buffer.int_buf(), np.uintp).reshape(-1, 3)
        floats = np.frombuffer(self._buffer.float_buf()).reshape(
            len(ints), batch.get_arbiter_layout(detail).float_stride
        )
        live = ints[:, 2] > 0  # pairs that have parted linger for two steps, with no points
        return Touches(self.mirror.slots_at(ints[live, :2]), ints[live, 2].astype(np.intp), floats[live])

    def wake_within(self, box: pymunk.BB) -> None:
        for shape in self.space.bb_query(box, ANY):
            body_of(shape).activate()

    def _count_joints(self, native: pymunk.Body) -> None:
        if native in self.slots:
            self.mirror.facts.joints[self.slots[native]] = len(self.joined[native])

    def _note_sleepers(self, slots: Slots, awake: int) -> None:
        facts = self.mirror.facts
        facts.awake[slots[:awake]] = True
        facts.awake[slots[awake:]] = False
        self.has_sleepers = bool(facts.dynamic[slots[awake:]].any())

    def _list_bodies(self, fields: BodyFields) -> tuple[Slots, int]:
        """Fills the buffer. Gives each row's slot, without the divider's, and how many rows come before it."""
        self._buffer.clear()
        batch.get_space_bodies(self.space, fields, self._buffer)
        addresses = np.frombuffer(self._buffer.int_buf(), np.uintp)
        awake = int(np.argmax(addresses == self._divider))
        if not np.array_equal(addresses, self._addresses):
            self._addresses = addresses.copy()
            self._slots = self.mirror.slots_at(np.delete(addresses, awake))
        return self._slots, awake
