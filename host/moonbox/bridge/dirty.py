"""Finds which of many Lua tables and variables have been written to, by comparing their memory with a copy.

Lua has no write barrier for scripts to use, and comparing each table in Lua takes several times as long. As in
arrays.py, the layouts are those of every Lua 5.4 (lobject.h). Nothing here writes, and no Lua runs meanwhile.
"""

import functools
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.int64]  # an address is in words too

_TABLE, _CLOSURE = 0x45, 0x46  # the tags of values
_VALUE, _ENTRY = 2, 3  # words: an item of an array part, and an entry of a hash part
_FLAGS, _ARRAY, _HASH, _LAST_FREE, _METATABLE = range(1, 6)  # words of a Table
_FIRST_UPVALUE, _PLACE = 4, 2  # of a closure, and of an upvalue
_SIZE_IS_ROUNDED = 1 << 23  # in the flags: the array's true size is the next power of two
_MOST_IN_A_ROW = 16  # items or entries
_CHUNK = 1 << 14  # words that are compared at once, which stay in the processor's cache
_NOWHERE = np.zeros(_MOST_IN_A_ROW * _ENTRY, np.int64)  # is read in place of memory that may have been freed


@functools.cache
def _memory(width: int) -> NDArray[Any]:
    """The address space, from its second word, as overlapping rows of `width` words. Only ever index it."""
    view = {"version": 3, "data": (8, True), "shape": (1 << 46,), "strides": (8,), "typestr": f"V{8 * width}"}
    return np.asarray(SimpleNamespace(__array_interface__=view))


def _read(addresses: Words, width: int = 1) -> Words:
    rows: Words = _memory(width)[addresses - 1].view(np.int64).reshape(-1, width)
    return rows


def _shapes(nodes: Words, is_table: NDArray[np.bool_]) -> Words:
    """For each node: where its array part is, its size, where its hash part is, its size, and its metatable.

    A variable is an array of one item.
    """
    shapes, heads = np.empty((5, len(nodes)), np.int64), _read(nodes + _FLAGS, _FIRST_UPVALUE)
    flags, tables, variables = heads[:, 0], np.flatnonzero(is_table), np.flatnonzero(~is_table)
    shapes[0], shapes[1], shapes[2] = heads[:, _ARRAY - 1] >> 3, flags >> 32, heads[:, _HASH - 1] >> 3
    shapes[3] = (heads[:, _LAST_FREE - 1] != 0) << (flags >> 24 & 0x3F)
    shapes[4, tables] = _read(nodes[tables] + _METATABLE)[:, 0]
    for index in np.flatnonzero(is_table & (flags & _SIZE_IS_ROUNDED != 0) & (shapes[1] > 0)):
        shapes[1, index] = 1 << int(shapes[1, index] - 1).bit_length()
    shapes[0, variables] = _read((heads[variables, _FIRST_UPVALUE - 1] >> 3) + _PLACE)[:, 0] >> 3
    shapes[1:, variables] = [[1], [0], [0], [0]]
    return shapes


class _Copy:
    """The contents of some nodes, in rows of a few widths. It is good for a node for as long as its shape is."""

    def __init__(self, indexes: Words, shapes: Words) -> None:
        self._groups: list[tuple[Words, Words, Words]] = []  # the rows' nodes, their addresses and their contents
        for starts, sizes, unit in ((shapes[0], shapes[1], _VALUE), (shapes[2], shapes[3], _ENTRY)):
            counts = -(-sizes // _MOST_IN_A_ROW)
            owners = np.repeat(np.arange(len(sizes)), counts)
            before = (np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]) * _MOST_IN_A_ROW
            lengths, addresses = np.minimum(sizes[owners] - before, _MOST_IN_A_ROW), starts[owners] + before * unit
            for length in np.flatnonzero(np.bincount(lengths)):
                rows = np.flatnonzero(lengths == length)
                self._groups.append((indexes[owners[rows]], addresses[rows], _read(addresses[rows], length * unit)))

    def drop(self, is_dropped: NDArray[np.bool_]) -> None:
        for indexes, addresses, contents in self._groups:
            rows = np.flatnonzero(is_dropped[indexes])
            addresses[rows], contents[rows] = _NOWHERE.ctypes.data >> 3, 0

    def update(self, is_dirty: NDArray[np.bool_]) -> None:
        for indexes, addresses, contents in self._groups:
            width = contents.shape[1]
            for first in range(0, len(indexes), step := _CHUNK // width):
                now, then = _read(addresses[first : first + step], width), contents[first : first + step]
                if len(rows := np.flatnonzero(now != then) // width):
                    is_dirty[indexes[first + rows]], then[rows] = True, now[rows]


class DirtyNodes:
    """Its public methods are host functions. Each takes a Lua list with no hash part, and its length.

    An item is a table, a closure that stands for its one upvalue, or neither.
    """

    def __init__(self) -> None:
        self._shapes: Words = np.zeros((5, 0), np.int64)
        self._is_recent = np.zeros(0, bool)  # those that are new or have moved, and so are not in the first copy
        self._copies: list[_Copy] = []

    def dirty_nodes(self, address: bytes, count: int) -> tuple[bytes, int]:
        """Gives the indexes of those written to since the last call or `note_nodes`, and how many fields all have."""
        shapes, known = _shapes_in(address, 0, count), self._shapes.shape[1]
        is_dirty = np.ones(count, bool)
        is_dirty[:known] = (shapes[:, :known] != self._shapes).any(axis=0)
        self._shapes, self._is_recent = shapes, np.append(self._is_recent, is_dirty[known:]) | is_dirty
        has_moved = is_dirty.any()
        for copy in self._copies:
            if has_moved:
                copy.drop(is_dirty if copy is self._copies[-1] else self._is_recent)
            copy.update(is_dirty)
        return (np.flatnonzero(is_dirty) + 1.0).tobytes(), int(shapes[1].sum() + shapes[3].sum())

    def note_nodes(self, address: bytes, count: int, is_new_list: bool) -> None:
        """Call after `dirty_nodes`, when the list has got the items that it led to."""
        known = 0 if is_new_list else self._shapes.shape[1]
        self._shapes = np.concatenate([self._shapes[:, :known], _shapes_in(address, known, count)], axis=1)
        self._is_recent = np.append(self._is_recent[:known], np.ones(count - known, bool))
        if is_new_list or np.count_nonzero(self._is_recent) > count // 4:
            self._copies, self._is_recent[:] = [_Copy(np.arange(count), self._shapes)], False
        recent = np.flatnonzero(self._is_recent)
        self._copies[1:] = [_Copy(recent, self._shapes[:, recent])]


def _shapes_in(address: bytes, first: int, last: int) -> Words:
    array = _read(np.array([(int(address, 16) >> 3) + _ARRAY]))[0, 0] >> 3
    values = _read(array + np.arange(first, last) * _VALUE, _VALUE)
    tags = values[:, 1] & 0xFF
    is_node = (tags == _TABLE) | (tags == _CLOSURE)
    return _shapes(np.where(is_node, values[:, 0], _NOWHERE.ctypes.data) >> 3, tags != _CLOSURE)
