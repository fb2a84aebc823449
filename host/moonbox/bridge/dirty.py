"""Finds which of many Lua tables and variables have been written to, from checksums of their memory.

Lua has no write barrier for scripts to use, and comparing each table with a copy takes several times as long. As in
arrays.py, the layouts are those of every Lua 5.4 (lobject.h). Nothing here writes, and no Lua runs meanwhile.
"""

import functools
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.int64]

_TABLE, _CLOSURE = 0x45, 0x46  # the tags of values
_VALUE, _NODE = 2, 3  # words: an item of an array part, and an entry of a hash part
_FLAGS, _ARRAY, _NODES, _METATABLE = 1, 2, 3, 5  # words of a Table
_FIRST_UPVALUE, _PLACE = 4, 2  # of a closure, and of an upvalue
_SIZE_IS_ROUNDED = 1 << 23  # in the flags: the array's true size is the next power of two
_MIXERS = np.array([0x1E3779B97F4A7C15, 0x42B2AE3D27D4EB4F, 0x165667B19E3779F9])


@functools.cache
def _memory(width: int) -> NDArray[Any]:
    """The address space, from its second word, as overlapping rows of `width` words. Only ever index it."""
    view = {"version": 3, "data": (8, True), "shape": (1 << 46,), "strides": (8,), "typestr": f"V{8 * width}"}
    return np.asarray(SimpleNamespace(__array_interface__=view))


def _read(addresses: Words, width: int) -> Words:
    rows: Words = _memory(width)[(addresses >> 3) - 1].view(np.int64).reshape(-1, width)
    return rows


def _digest(starts: Words, counts: Words, width: int) -> Words:
    """For each run of `count` rows. A row's address goes into it, so that exchanging two shows."""
    ends = np.cumsum(counts)
    addresses = np.repeat(starts - (ends - counts) * (8 * width), counts)
    addresses += np.arange(0, len(addresses) * 8 * width, 8 * width)
    rows, mixed = _read(addresses, width), addresses
    for column in range(width):
        mixed ^= rows[:, column]
        mixed ^= mixed.view(np.uint64).__rshift__(np.uint64(32)).view(np.int64)
        mixed *= _MIXERS[column]
    sums = np.concatenate([np.zeros(1, np.int64), np.cumsum(mixed)])
    return np.asarray(sums[ends] - sums[ends - counts])


def _of_tables(addresses: Words) -> tuple[Words, int]:
    tables = _read(addresses, _METATABLE + 1)
    flags = tables[:, _FLAGS]
    items, nodes = flags >> 32, 1 << (flags >> 24 & 0xFF)
    for index in np.flatnonzero(flags & _SIZE_IS_ROUNDED):
        items[index] = 1 << int(items[index] - 1).bit_length() if items[index] else 0
    digests = _digest(tables[:, _ARRAY], items, _VALUE) + _digest(tables[:, _NODES], nodes, _NODE)
    return digests + tables[:, _METATABLE], int(items.sum() + nodes.sum())


def _of_variables(closures: Words) -> Words:
    places = _read(_read(closures + 8 * _FIRST_UPVALUE, 1)[:, 0] + 8 * _PLACE, 1)[:, 0]
    return _digest(places, np.ones_like(places), _VALUE)


class DirtyNodes:
    """Its public method is a host function."""

    def __init__(self) -> None:
        self._digests: Words = np.zeros(0, np.int64)

    def dirty_nodes(self, address: bytes, first: int, last: int) -> tuple[bytes, int]:
        """Gives the indexes, from `first` to `last`, of a list's items that differ from when they were last looked at,
        and how many entries were read. An item is a table, a closure that stands for its one upvalue, or neither.
        """
        array = _read(np.array([int(address, 16) + 8 * _ARRAY]), 1)[0, 0]
        values = _read(array + np.arange(first - 1, last) * (8 * _VALUE), _VALUE)
        tags, digests = values[:, 1] & 0xFF, np.zeros(len(values), np.int64)
        tables, variables = np.flatnonzero(tags == _TABLE), np.flatnonzero(tags == _CLOSURE)
        digests[tables], size = _of_tables(values[tables, 0])
        digests[variables] = _of_variables(values[variables, 0])
        if last > len(self._digests):
            self._digests = np.resize(self._digests, 2 * last)
        dirty = np.flatnonzero(digests != self._digests[first - 1 : last]) + first
        self._digests[first - 1 : last] = digests
        return dirty.astype(float).tobytes(), size + len(variables)
