"""Every entity's motion in flat arrays, so that scripts and the view never ask pymunk about one body."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Slots = NDArray[np.intp]

# The columns of Mirror.motion, in the order that pymunk.batch writes them.
ANGLE, X, Y, VX, VY, SPIN = range(6)
POSE = slice(ANGLE, Y + 1)
POSITION = slice(X, Y + 1)
VELOCITY = slice(VX, VY + 1)

# A script that moves an entity further than this in one tick teleports it: no frame shows it on the way.
_GLIDE = np.array([1.0, 100.0, 100.0])  # radians, pixels, pixels

_FACTS = np.dtype(
    [
        ("address", np.uintp),  # what pymunk.batch calls the body; 0 without one
        ("world", np.intp),  # 0 without a body
        ("mass", float),
        ("moment", float),
        ("dynamic", bool),
        ("awake", bool),  # a static body never is
        ("hears", bool),  # a script wants its collisions
    ],
    align=True,
)


class Mirror:
    """One row for each entity, by slot. Slots are small, and are used again; entity ids are not."""

    def __init__(self) -> None:
        self.motion: Floats = np.zeros((0, 6))
        self.facts: NDArray[np.void] = np.zeros(0, _FACTS)
        self._last_pose: Floats = np.zeros((0, 3))
        self._by_address: tuple[NDArray[np.uintp], Slots] | None = None

    def __len__(self) -> int:
        return len(self.motion)

    def reserve(self, slots: int) -> None:
        if slots <= len(self):
            return
        more = max(slots - len(self), len(self) // 4)
        self.motion = np.concatenate([self.motion, np.zeros((more, 6))])
        self.facts = np.concatenate([self.facts, np.zeros(more, _FACTS)])
        self._last_pose = np.concatenate([self._last_pose, np.full((more, 3), np.nan)])

    def attach(self, slot: int, address: int, world: int) -> None:
        self.facts["address"][slot] = address
        self.facts["world"][slot] = world
        self._by_address = None

    def clear(self, slots: Slots) -> None:
        self.motion[slots] = 0
        self.facts[slots] = 0
        self._last_pose[slots] = np.nan
        self._by_address = None

    def slots_at(self, addresses: NDArray[np.uintp]) -> Slots:
        if self._by_address is None:
            order = np.argsort(self.facts["address"])
            self._by_address = self.facts["address"][order], order
        known, order = self._by_address
        return order[np.searchsorted(known, addresses)]

    def write(self, slots: Slots, motion: Floats) -> None:
        glides = (np.abs(motion[:, POSE] - self._last_pose[slots]) < _GLIDE).all(axis=1)
        self._last_pose[slots[~glides]] = motion[~glides, POSE]
        self.motion[slots] = motion

    def start_tick(self) -> None:
        self._last_pose[:] = self.motion[:, POSE]

    def poses(self, slots: Slots, blend: float) -> Floats:
        """x, y and angle, `blend` of the way from the last tick to this one."""
        now = self.motion[slots, POSE]
        if blend < 1:
            now += (self._last_pose[slots] - now) * (1 - blend)
        return now[:, [X, Y, ANGLE]]
