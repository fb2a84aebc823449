"""Every entity's motion in flat arrays, so that scripts and the view never ask pymunk about one body."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from moonbox.physics.specs import DYNAMIC, BodySpec

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Slots = NDArray[np.intp]

# The columns of Mirror.motion, in the order that pymunk.batch writes them.
ANGLE, X, Y, VX, VY, SPIN = range(6)
POSE = slice(ANGLE, Y + 1)
POSITION = slice(X, Y + 1)
VELOCITY = slice(VX, VY + 1)
_ROW = np.dtype((np.void, 6 * 8))

# A script that moves an entity further than this in one tick teleports it: no frame shows it on the way.
_GLIDE = np.array([1.0, 100.0, 100.0])  # radians, pixels, pixels


class Facts:
    """What the physics knows of each slot's body, a column for each fact. All are zero where there is no body."""

    def __init__(self) -> None:
        self.version = 0  # rises with each change to a body's settings
        self.address: NDArray[np.uintp] = np.zeros(0, np.uintp)  # what pymunk.batch calls the body
        self.world: Slots = np.zeros(0, np.intp)
        self.joints: Slots = np.zeros(0, np.intp)  # how many hold it
        self.sole_shape: Slots = np.zeros(0, np.intp)  # the `owner` of its parts, if they all have the same
        self.mass: Floats = np.zeros(0)
        self.per_mass: Floats = np.zeros(0)
        self.per_moment: Floats = np.zeros(0)
        self.gravity_scale: Floats = np.zeros(0)
        self.drag: Floats = np.zeros(0)
        self.angular_drag: Floats = np.zeros(0)
        self.stride: Floats = np.zeros(0)  # how far it can move in a step with no risk of passing through a thing
        self.reach: Floats = np.zeros(0)  # how far its shapes are from its position, at most
        self.idle: Floats = np.zeros(0)  # seconds; see dozing.py
        self.dynamic: Flags = np.zeros(0, bool)
        self.tended: Flags = np.zeros(0, bool)  # it has drag or a gravity scale
        self.follows: Flags = np.zeros(0, bool)
        self.bullet: Flags = np.zeros(0, bool)
        self.hears: Flags = np.zeros(0, bool)
        self.stays: Flags = np.zeros(0, bool)
        self.awake: Flags = np.zeros(0, bool)  # a static body never is
        self.driven: Flags = np.zeros(0, bool)  # since the step, a script last set its velocity and not its pose
        self.stale: Flags = np.zeros(0, bool)  # it has moved since pymunk indexed its shapes

    def describe(self, slots: Slots, spec: BodySpec) -> None:
        self.version += 1
        dynamic = spec.type == DYNAMIC
        self.world[slots], self.dynamic[slots], self.idle[slots] = spec.world, dynamic, 0
        self.mass[slots], self.per_mass[slots], self.per_moment[slots] = spec.mass, 1 / spec.mass, 1 / spec.moment
        self.gravity_scale[slots], self.drag[slots] = spec.gravity_scale, spec.drag
        self.angular_drag[slots] = spec.angular_drag
        self.tended[slots] = dynamic and (spec.gravity_scale, spec.drag, spec.angular_drag) != (1, 0, 0)
        self.follows[slots], self.bullet[slots] = spec.follows, dynamic and spec.bullet
        self.hears[slots], self.stays[slots] = spec.hears, spec.stays

    def grow(self, more: int) -> None:
        self.version += 1
        for name, column in self._columns():
            setattr(self, name, np.concatenate([column, np.zeros(more, column.dtype)]))

    def clear(self, slots: Slots) -> None:
        self.version += 1
        for _, column in self._columns():
            column[slots] = 0

    def _columns(self) -> list[tuple[str, NDArray[Any]]]:
        return [(name, column) for name, column in vars(self).items() if isinstance(column, np.ndarray)]


class Mirror:
    """One row for each entity, by slot. Slots are small, and are used again; entity ids are not."""

    def __init__(self) -> None:
        self.motion: Floats = np.zeros((0, 6))
        self.facts = Facts()
        self.placings = 0  # rises when a script gives a dynamic body another pose
        self._last_motion: Floats = np.zeros((0, 6))
        self._by_address: tuple[NDArray[np.uintp], Slots] | None = None

    def __len__(self) -> int:
        return len(self.motion)

    def reserve(self, slots: int) -> None:
        more = slots - len(self)
        self.motion = np.concatenate([self.motion, np.zeros((more, 6))])
        self.facts.grow(more)
        self._last_motion = np.concatenate([self._last_motion, np.full((more, 6), np.nan)])

    def attach(self, slots: list[int], addresses: list[int], awake: bool) -> None:
        self.facts.address[slots], self.facts.awake[slots] = addresses, awake
        self._by_address = None

    def detach(self, slots: Slots) -> None:
        self.facts.clear(slots)
        self._by_address = None

    def clear(self, slots: Slots) -> None:
        self.detach(slots)
        self.motion[slots] = 0
        self._last_motion[slots] = np.nan

    def slots_at(self, addresses: NDArray[np.uintp]) -> Slots:
        if self._by_address is None:
            order = np.argsort(self.facts.address)
            self._by_address = self.facts.address[order], order
        known, order = self._by_address
        return order.take(known.searchsorted(addresses), mode="clip") if len(known) else order

    def write(self, slots: Slots, motion: Floats) -> None:
        facts, jumps, stays = self.facts, np.zeros(len(slots), bool), self.facts.dynamic[slots]
        last, present = self._last_motion.take(slots, axis=0), self.motion.take(slots, axis=0)
        for column in ANGLE, X, Y:
            jumps |= ~(np.abs(motion[:, column] - last[:, column]) < _GLIDE[column])
            stays &= motion[:, column] == present[:, column]
        self._last_motion[slots[jumps]] = motion[jumps]
        self.put(slots, motion)
        self.placings += bool((stays != facts.dynamic[slots]).any())
        facts.driven[slots] = stays
        facts.awake[slots] |= facts.dynamic[slots]
        facts.stale[slots] = facts.world[slots] > 0
        facts.idle[slots] = 0

    def put(self, slots: Slots, motion: Floats) -> None:
        """Only copies. numpy scatters one item of 48 bytes faster than six of 8."""
        self.motion.view(_ROW)[:, 0][slots] = np.ascontiguousarray(motion).view(_ROW)[:, 0]

    def unwind(self, chosen: Flags, angles: Floats) -> None:
        """Before some angles are replaced, makes frames turn to them the short way."""
        turns = np.round((angles[chosen] - self._last_motion[chosen, ANGLE]) / (2 * np.pi))
        self._last_motion[chosen, ANGLE] += turns * 2 * np.pi

    def start_tick(self) -> None:
        self._last_motion[:] = self.motion

    def poses(self, slots: Slots, blend: float) -> Floats:
        """x, y and angle, `blend` of the way from the last tick to this one."""
        now = self.motion[slots, POSE]
        if blend < 1:
            now += (self._last_motion[slots, POSE] - now) * (1 - blend)
        return now[:, [X, Y, ANGLE]]
