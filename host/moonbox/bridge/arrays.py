"""Lua tables of floats that numpy reads and writes in place.

Packing numbers into a string costs Lua some 50 ns each, which for a crowd is more than the physics step. A table whose
keys are 1 to n is one C array, laid out alike in every Lua 5.4 (lobject.h), so numpy can look straight at it.
"""

import ctypes

import numpy as np
from numpy.typing import NDArray

_FLOAT_TAG = 0x13  # LUA_VNUMFLT


class _Table(ctypes.Structure):
    """The start of Lua's Table."""

    _fields_ = (
        ("next", ctypes.c_void_p),
        ("flags", ctypes.c_ubyte * 4),
        ("size", ctypes.c_uint),
        ("items", ctypes.c_void_p),
    )


class _Item(ctypes.Structure):
    """Lua's TValue."""

    _fields_ = (("number", ctypes.c_double), ("tag", ctypes.c_ubyte))


class LuaArray:
    """Lua may append floats to the table and replace them. It must store nothing else, and never take its length."""

    def __init__(self, address: bytes) -> None:
        """Lua must keep the table. Holding it here would close a cycle, which lupa crashes in collecting."""
        self._header = _Table.from_address(int(address, 16))
        self._seen: tuple[int | None, int] = (None, 0)
        self._view: NDArray[np.float64] = np.zeros(0)

    def first(self, count: int) -> NDArray[np.float64]:
        """A view that is good until Lua next runs, since a table that grows moves its items."""
        if self._seen != (self._header.items, count):
            self._view, self._seen = self._look(count), (self._header.items, count)
        return self._view

    def _look(self, count: int) -> NDArray[np.float64]:
        if count > self._header.size:
            raise ValueError(f"a Lua array has room for {self._header.size} numbers, not {count}")
        size = ctypes.sizeof(_Item)
        memory = memoryview((ctypes.c_ubyte * (size * count)).from_address(self._header.items or 0))
        if (np.frombuffer(memory, np.uint8)[_Item.tag.offset :: size] != _FLOAT_TAG).any():
            raise ValueError("a Lua array holds something that is no float")
        return np.ndarray(count, np.float64, memory, strides=(size,))
