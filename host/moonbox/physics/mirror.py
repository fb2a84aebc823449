"""Every entity's motion in flat arrays, so that scripts and the view never ask pymunk about one body."""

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

# A script that moves an entity further than this in one tick teleports it: no frame shows it on the way.
_GLIDE = np.array([1.0, 100.0, 100.0])  # radians, pixels, pixels


class Facts:
    """What the physics knows of each slot's body, a column for each fact. All are zero where there is no body."""

    def __init__(self) -> None:
        self.address: NDArray[np.uintp] = np.zeros(0, np.uintp)  # what pymunk.batch calls the body
        self.world: Slots = np.zeros(0, np.intp)
        self.joints: Slots = np.zeros(0, np.intp)  # how many hold it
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
        self.driven: Flags = np.zeros(0, bool)  # a script has set its velocity, and not its pose, since the step
        self.stale: Flags = np.zeros(0, bool)  # it has moved since pymunk indexed its shapes

    def describe(self, slot: int, spec: BodySpec) -> None:
        dynamic = spec.type == DYNAMIC
        self.world[slot], self.dynamic[slot], self.idle[slot] = spec.world, dynamic, 0
        self.mass[slot], self.per_mass[slot], self.per_moment[slot] = spec.mass, 1 / spec.mass, 1 / spec.moment
        self.gravity_scale[slot], self.drag[slot] = spec.gravity_scale, spec.drag
        self.angular_drag[slot] = spec.angular_drag
        self.tended[slot] = dynamic and (spec.gravity_scale, spec.drag, spec.angular_drag) != (1, 0, 0)
        self.follows[slot], self.bullet[slot] = spec.follows, dynamic and spec.bullet
        self.hears[slot], self.stays[slot] = spec.hears, spec.stays

    def grow(self, more: int) -> None:
        for name, column in vars(self).items():
            setattr(self, name, np.concatenate([column, np.zeros(more, column.dtype)]))

    def clear(self, slots: Slots) -> None:
        for column in vars(self).values():
            column[slots] = 0


class Mirror:
    """One row for each entity, by slot. Slots are small, and are used again; entity ids are not."""

    def __init__(self) -> None:
        self.motion: Floats = np.zeros((0, 6))
        self.facts = Facts()
        self._last_pose: Floats = np.zeros((0, 3))
        self._by_address: tuple[NDArray[np.uintp], Slots] | None = None

    def __len__(self) -> int:
        return len(self.motion)

    def reserve(self, slots: int) -> None:
        if slots <= len(self):
            return
        more = max(slots - len(self), len(self) // 4)
        self.motion = np.concatenate([self.motion, np.zeros((more, 6))])
        self.facts.grow(more)
        self._last_pose = np.concatenate([self._last_pose, np.full((more, 3), np.nan)])

    def attach(self, slot: int, address: int, awake: bool) -> None:
        self.facts.address[slot], self.facts.awake[slot] = address, awake
        self._by_address = None

    def detach(self, slots: Slots) -> None:
        self.facts.clear(slots)
        self._by_address = None

    def clear(self, slots: Slots) -> None:
        self.detach(slots)
        self.motion[slots] = 0
        self._last_pose[slots] = np.nan

    def slots_at(self, addresses: NDArray[np.uintp]) -> Slots:
        if self._by_address is None:
            order = np.argsort(self.facts.address)
            self._by_address = self.facts.address[order], order
        known, order = self._by_address
        return order[np.searchsorted(known, addresses)]

    def write(self, slots: Slots, motion: Floats) -> None:
        glides = (np.abs(motion[:, POSE] - self._last_pose[slots]) < _GLIDE).all(axis=1)
        self._last_pose[slots[~glides]] = motion[~glides, POSE]
        self.facts.driven[slots] = self.facts.dynamic[slots] & (motion[:, POSE] == self.motion[slots, POSE]).all(axis=1)
        self.motion[slots] = motion
        self.facts.awake[slots] |= self.facts.dynamic[slots]
        self.facts.stale[slots] = self.facts.world[slots] > 0
        self.facts.idle[slots] = 0

    def unwind(self, chosen: Flags, angles: Floats) -> None:
        """Before some angles are replaced, makes frames turn to them the short way."""
        turns = np.round((angles[chosen] - self._last_pose[chosen, ANGLE]) / (2 * np.pi))
        self._last_pose[chosen, ANGLE] += turns * 2 * np.pi

    def start_tick(self) -> None:
        self._last_pose[:] = self.motion[:, POSE]

    def poses(self, slots: Slots, blend: float) -> Floats:
        """x, y and angle, `blend` of the way from the last tick to this one."""
        now = self.motion[slots, POSE]
        if blend < 1:
            now += (self._last_pose[slots] - now) * (1 - blend)
        return now[:, [X, Y, ANGLE]]
