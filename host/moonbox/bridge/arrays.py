"""Lua tables of floats that the physics kernel reads and writes in place.

Packing numbers into a string costs Lua some 50 ns each, which for a crowd is more than the physics step. A table whose
keys are 1 to n is one C array, laid out alike in every Lua 5.4 (lobject.h), so C can look straight at it.
"""

import ctypes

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


def items_of(address: bytes) -> int:
    """Where a table keeps the address of its items, which move as it grows. Its first item must be a float.

    Lua must keep the table, store only floats in it, add to it only at its end, and never take its length.
    """
    table = _Table.from_address(int(address, 16))
    if not table.size or _Item.from_address(table.items).tag != _FLOAT_TAG:
        raise ValueError("this Lua lays its tables out in another way")
    return int(address, 16) + _Table.items.offset
