"""A pymunk space's bodies, in the order that pymunk.batch has them."""

from collections.abc import Iterable

import numpy as np
import pymunk
from pymunk import batch
from pymunk.batch import BodyFields

from moonbox.physics.mirror import Floats, Mirror, Slots

MOTION = BodyFields.ANGLE | BodyFields.POSITION | BodyFields.VELOCITY | BodyFields.ANGULAR_VELOCITY

_READ = BodyFields.BODY_ID | MOTION


class Listing:
    """The order is awake bodies, then static ones, then sleepers. It changes as bodies come, go, sleep and wake."""

    def __init__(self, space: pymunk.Space, mirror: Mirror) -> None:
        self.awake = 0  # how many
        self.has_sleepers = False
        self._space, self._mirror = space, mirror
        self._incoming, self._outgoing = batch.Buffer(), batch.Buffer()
        self._divider = space.static_body.id  # the first static body, which is no entity's
        self._addresses = b""  # as last listed
        self._slots: Slots = np.zeros(0, np.intp)  # by row; the divider's is any slot

    def forget(self) -> None:
        """Call when a body has come, gone or been put to sleep."""
        self._addresses = b""

    def refresh(self) -> None:
        """Finds who has been woken since the step."""
        self._fetch(BodyFields.BODY_ID)

    def read(self) -> None:
        """Copies the bodies' motion to the mirror."""
        dozed_off = self._fetch(_READ)
        rows = np.frombuffer(self._incoming.float_buf()).reshape(-1, 6)
        self._mirror.put(self._slots[: self.awake], rows[: self.awake])
        if dozed_off is not None:
            self._mirror.put(self._slots[dozed_off], rows[dozed_off])

    def write(self, fields: BodyFields, columns: Iterable[Floats]) -> None:
        """Sets some fields of every body at once. This keeps them all awake, and is wrong while any sleeps."""
        if not self._addresses:
            self.refresh()
        rows = np.column_stack([column.take(self._slots) for column in columns])
        rows[self.awake] = 0
        self._outgoing.set_float_buf(rows)
        batch.set_space_bodies(self._space, fields, self._outgoing)

    def _fetch(self, fields: BodyFields) -> Slots | None:
        """Fills the buffer. If the order has changed, notes who is awake, and gives the rows that no longer are."""
        self._incoming.clear()
        batch.get_space_bodies(self._space, fields, self._incoming)
        listed = self._incoming.int_buf()[:]
        if listed == self._addresses:
            return None
        addresses, facts = np.frombuffer(listed, np.uintp), self._mirror.facts
        self._addresses, self._slots = listed, self._mirror.slots_at(addresses)
        self.awake = int((addresses == self._divider).argmax())
        resting = self._slots[self.awake + 1 :]
        dozed_off = facts.awake[resting].nonzero()[0] + self.awake + 1
        facts.awake[self._slots[: self.awake]] = True
        facts.awake[resting] = False
        self.has_sleepers = bool(facts.dynamic[resting].any())
        return dozed_off
