"""All the worlds of one sandbox: a kernel, and the arrays by slot that it keeps for Python to read."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from moonbox.core import layouts
from moonbox.core.layouts import Column
from moonbox.physics.library import FUNCTIONS, SOLVER, new_kernel

Floats = NDArray[np.float64]
Slots = NDArray[np.intp]

# Among the columns of `motion`.
POSE, POSITION, VELOCITY = slice(Column.VX), slice(Column.X, Column.VX), slice(Column.VX, Column.SPIN)

_SHARED_STRIDE = 2  # doubles from one item of a shared array to the next


class _Kernel(ctypes.c_void_p):
    """It lives for as long as any function that is bound to it, and so do the arrays that it writes."""

    arrays: tuple[NDArray[Any], NDArray[Any], NDArray[Any]]  # motion, the last tick's, and bodies

    def __del__(self, free: Any = FUNCTIONS["free"]) -> None:
        free(self)


class Tape(NamedTuple):
    """One tick of the physics; see tape.c."""

    entries: bytes = b""
    bumps: bytes = b""  # doubles: the orders of the bodies that began to touch, two by two


class Universe:
    def __init__(self) -> None:
        self._tape_places = (ctypes.c_size_t * 4)()
        self._kernel = _Kernel(new_kernel(SOLVER, _SHARED_STRIDE))
        self._kernel.arrays = np.zeros((0, 6)), np.zeros((0, 6)), np.zeros(0, layouts.dtype(layouts.BodyDef))

    @property
    def motion(self) -> Floats:
        """A row for each slot, in the order of layouts.Column. Slots are small, and are used again; ids are not."""
        return self._kernel.arrays[0]

    @property
    def bodies(self) -> NDArray[np.void]:
        """A layouts.BodyDef for each slot, all zeros where there is no body."""
        return self._kernel.arrays[2]

    def bound(self, name: str) -> Callable[..., Any]:
        """One of the kernel's functions. A call to it runs no Python."""
        return functools.partial(FUNCTIONS[name], self._kernel)

    def reserve(self, slots: int) -> None:
        old = self._kernel.arrays
        if slots <= len(old[0]):  # history has gone back to a time when there were fewer
            return
        motion, last, bodies = (np.zeros((slots, *each.shape[1:]), each.dtype) for each in old)
        motion[: len(old[0])], last[: len(old[0])], bodies[: len(old[0])] = old
        self._kernel.arrays = motion, last, bodies
        self.bound("reserve")(slots, motion.ctypes.data, last.ctypes.data, bodies.ctypes.data)

    def add_forces(self, slots: Slots, fx: Floats | float, fy: Floats | float) -> None:
        """For the coming tick."""
        arrays = np.ascontiguousarray(slots, np.intp), np.full(len(slots), fx, float), np.full(len(slots), fy, float)
        self.bound("add_forces")(len(slots), *(each.ctypes.data for each in arrays))

    def set_goals(self, slots: Slots, motion: Floats) -> None:
        """Has the coming tick end with these slots at these motions."""
        rows = np.ascontiguousarray(np.column_stack([slots, motion]))
        self.bound("set_goals")(len(rows), rows.ctypes.data)

    def poses(self, blend: float) -> Floats:
        """Each slot's x, y and angle, `blend` of the way from the last tick to this one."""
        now, last = (each[:, [Column.X, Column.Y, Column.ANGLE]] for each in self._kernel.arrays[:2])
        return now + (last - now) * (1 - blend) if blend < 1 else now

    def start_tape(self) -> None:
        FUNCTIONS["start_tape"](self._kernel)

    def end_tape(self) -> Tape:
        """What the kernel has answered since `start_tape`."""
        places = self._tape_places
        FUNCTIONS["end_tape"](self._kernel, places)
        return Tape(ctypes.string_at(places[0], places[1]), ctypes.string_at(places[2], places[3]))

    def cue(self, tape: Tape) -> None:
        """For the kernel's `recall` functions."""
        FUNCTIONS["cue"](self._kernel, tape.entries, len(tape.entries))

    def close(self) -> None:
        self.bound("reset")()
