"""One pymunk space, read and written in bulk."""

import numpy as np
import pymunk
from numpy.typing import NDArray
from pymunk import batch
from pymunk.batch import ArbiterFields, BodyFields

from moonbox.physics.mirror import Floats, Mirror, Slots
from moonbox.physics.surfaces import Surfaces

# With pymunk's own 10 iterations and slop of 0.1, a 20-row pyramid never stops creeping.
ITERATIONS = 20
SLOP = 0.5  # pixels
# Sooner than this, bodies doze off while still sunk into each other.
SLEEP_AFTER = 1.0  # seconds

_MOTION = BodyFields.ANGLE | BodyFields.POSITION | BodyFields.VELOCITY | BodyFields.ANGULAR_VELOCITY
_READ = BodyFields.BODY_ID | _MOTION
_PAIRS = ArbiterFields.BODY_A_ID | ArbiterFields.BODY_B_ID | ArbiterFields.CONTACT_COUNT
_NO_DETAIL = ArbiterFields(0)


class World:
    def __init__(self, number: int, mirror: Mirror) -> None:
        self.number = number
        self.space = pymunk.Space()
        self.space.solver_mode = pymunk.SolverMode.AUTO
        self.space.iterations = ITERATIONS
        self.space.collision_slop = SLOP
        self.space.sleep_time_threshold = SLEEP_AFTER
        self.surfaces = Surfaces(self.space)
        self.has_sleepers = False  # as of the last step
        self._mirror = mirror
        self._buffer = batch.Buffer()
        self._outgoing = batch.Buffer()
        # pymunk lists awake bodies, then static ones, then sleepers, and this is the first static one.
        self._divider = self.space.static_body.id
        self._addresses = np.zeros(0, np.uintp)
        self._slots: Slots = np.zeros(0, np.intp)

    def step(self, dt: float) -> None:
        self.space.step(dt)
        slots, awake = self._list_bodies(_READ)
        motion = np.frombuffer(self._buffer.float_buf()).reshape(-1, 6)
        facts = self._mirror.facts
        resting = slots[awake:]
        self._mirror.motion[slots[:awake]] = motion[:awake]
        dozed_off = facts["awake"][resting]
        self._mirror.motion[resting[dozed_off]] = motion[awake + 1 :][dozed_off]
        facts["awake"][slots[:awake]] = True
        facts["awake"][resting] = False
        self.has_sleepers = bool(facts["dynamic"][resting].any())

    def write_all(self, fields: BodyFields, by_slot: Floats) -> None:
        """Sets some fields of every body at once. This keeps them all awake, and is wrong while any sleeps."""
        slots, awake = self._list_bodies(BodyFields.BODY_ID)
        self._outgoing.set_float_buf(np.insert(by_slot[slots], awake, 0, axis=0))
        batch.set_space_bodies(self.space, fields, self._outgoing)

    def contacts(self, detail: ArbiterFields = _NO_DETAIL) -> tuple[Slots, NDArray[np.intp], Floats]:
        """Each pair of shapes that touched in the last step, unless it sleeps, in no fixed order.

        Gives the two bodies' slots, the number of contact points, and the fields of `detail`.
        """
        self._buffer.clear()
        batch.get_space_arbiters(self.space, _PAIRS | detail, self._buffer)
        ints = np.frombuffer(self._buffer.int_buf(), np.uintp).reshape(-1, 3)
        floats = np.frombuffer(self._buffer.float_buf()).reshape(
            len(ints), batch.get_arbiter_layout(detail).float_stride
        )
        live = ints[:, 2] > 0  # pairs that have parted linger for two steps, with no points
        return self._mirror.slots_at(ints[live, :2]), ints[live, 2].astype(np.intp), floats[live]

    def wake_within(self, box: pymunk.BB) -> None:
        for shape in self.space.bb_query(box, pymunk.ShapeFilter()):
            if shape.body is not None:
                shape.body.activate()

    def forget_order(self) -> None:
        """A new body may have an old one's address, and another slot."""
        self._addresses = self._addresses[:0]

    def _list_bodies(self, fields: BodyFields) -> tuple[Slots, int]:
        """Fills the buffer. Gives each row's slot, without the divider's, and how many rows come before it."""
        self._buffer.clear()
        batch.get_space_bodies(self.space, fields, self._buffer)
        addresses = np.frombuffer(self._buffer.int_buf(), np.uintp)
        awake = int(np.argmax(addresses == self._divider))
        if not np.array_equal(addresses, self._addresses):
            self._addresses = addresses.copy()
            self._slots = self._mirror.slots_at(np.delete(addresses, awake))
        return self._slots, awake
