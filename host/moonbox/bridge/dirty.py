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

_IS_OBJECT, _CLOSURE = 0x40, 0x06  # in the tag of a value; the type in the head of an object
_VALUE, _ENTRY = 2, 3  # words: an item of an array part, and an entry of a hash part
_FLAGS, _ARRAY = 1, 2  # words of a Table
_HEAD = 5  # words that say where a node's contents are: a Table's from its flags, or all of an upvalue
_FIRST_UPVALUE, _PLACE = 4, 2  # of a closure, and of an upvalue
_SIZE_IS_ROUNDED = 1 << 23  # in the flags: the array's true size is the next power of two
_MOST_IN_A_ROW = 32  # items or entries
_SMALL_BATCH = 8000  # fields; such a batch has few kinds of row, since each kind costs calls
_FEW = 500  # nodes; a batch of fewer is merged into the next
_CHUNK = 1 << 14  # words that are compared at once, which stay in the processor's cache
_NOWHERE = np.zeros(_MOST_IN_A_ROW * _ENTRY, np.int64)  # is read in place of memory that may have been freed


@functools.cache
def _memory(width: int) -> NDArray[Any]:
    """The address space, from its second word, as overlapping rows of `width` words. Never read it whole."""
    view = {"version": 3, "data": (8, True), "shape": (1 << 46,), "strides": (8,), "typestr": f"V{8 * width}"}
    return np.asarray(SimpleNamespace(__array_interface__=view))


def _read(addresses: Words, width: int = 1) -> Words:
    rows: Words = _memory(width)[addresses - 1].view(np.int64).reshape(-1, width)
    return rows


def _shapes(places: Words, is_variable: NDArray[np.bool_]) -> Words:
    """For each node: where its array part is, its size, where its hash part is, its size, and its metatable.

    A variable is an array of one item.
    """
    heads = _read(places, _HEAD)
    flags, array, hashed, last_free, metatable = heads.T
    shapes = np.stack([array >> 3, flags >> 32, hashed >> 3, (last_free != 0) << (flags >> 24 & 0x3F), metatable], 1)
    for row in np.flatnonzero((flags & _SIZE_IS_ROUNDED != 0) & (flags >> 32 > 0) & ~is_variable):
        shapes[row, 1] = 1 << int(shapes[row, 1] - 1).bit_length()
    shapes[is_variable] = 0, 1, 0, 0, 0
    shapes[is_variable, 0] = heads[is_variable, _PLACE] >> 3
    return shapes


class _Rows:
    """A copy of some memory, in rows of one width, each of which is of a node."""

    def __init__(self, nodes: Words, addresses: Words, width: int) -> None:
        order = np.argsort(addresses)  # reading is mostly waiting for memory, which is quickest in order
        self._nodes, self._addresses, self._words = nodes[order], addresses[order], _read(addresses[order], width)
        self._is_live = np.ones(len(nodes), bool)

    def keep(self, is_kept: NDArray[np.bool_]) -> None:
        """Forgets the rows of all other nodes. Until there are many, they read nothing, which saves moving the rest."""
        self._is_live &= is_kept.take(self._nodes)
        if np.count_nonzero(live := self._is_live) < len(live) // 2:
            self._nodes, self._addresses, self._words = self._nodes[live], self._addresses[live], self._words[live]
            self._is_live = live[live]
        rows = (~self._is_live).nonzero()[0]
        self._addresses[rows], self._words[rows] = _NOWHERE.ctypes.data >> 3, 0

    def update(self, is_changed: NDArray[np.bool_]) -> None:
        width = self._words.shape[1]
        for first in range(0, len(self._nodes), step := _CHUNK // width):
            now, then = _read(self._addresses[first : first + step], width), self._words[first : first + step]
            if len(rows := (now != then).ravel().nonzero()[0] // width):
                then[rows], is_changed[self._nodes[first + rows]] = now[rows], True


class _Batch:
    """A copy of some nodes. That of a node's contents is good for as long as its shape is."""

    def __init__(self, nodes: Words, places: Words, shapes: Words) -> None:
        self.nodes, self.fields = nodes, int(shapes[:, 1::2].sum())
        self.heads = _Rows(nodes, places, _HEAD)
        self.contents: list[_Rows] = []
        most = _MOST_IN_A_ROW if self.fields > _SMALL_BATCH else 1
        for starts, sizes, unit in ((shapes[:, 0], shapes[:, 1], _VALUE), (shapes[:, 2], shapes[:, 3], _ENTRY)):
            counts = -(-sizes // most)
            owners = np.repeat(np.arange(len(sizes)), counts)
            before = (np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]) * most
            lengths, addresses = np.minimum(sizes[owners] - before, most), starts[owners] + before * unit
            for length in np.flatnonzero(np.bincount(lengths)):
                rows = np.flatnonzero(lengths == length)
                self.contents.append(_Rows(nodes[owners[rows]], addresses[rows], int(length) * unit))


class DirtyNodes:
    """Its public methods are host functions. Each takes a Lua list with no hash part, and how many items it has.

    An item is a table, or a closure that stands for its one upvalue, or false.
    """

    def __init__(self) -> None:
        self._values, self._places = np.zeros((2, 0), np.int64)  # the address of each node, and of its head
        self._is_variable, self._is_dirty = np.zeros((2, 0), bool)
        self._is_noted = np.zeros(0, bool)  # it has not been replaced or moved since its batch was made
        self._shapes = np.zeros((0, 5), np.int64)
        self._batches: list[_Batch] = []

    def reserve_nodes(self, capacity: int) -> None:
        """With 0, it forgets them."""
        for name in ("_values", "_places", "_is_variable", "_is_dirty", "_is_noted", "_shapes"):
            old = getattr(self, name)[:capacity]
            setattr(self, name, np.concatenate([old, np.zeros((capacity - len(old), *old.shape[1:]), old.dtype)]))
        self._batches = self._batches if capacity else []

    def dirty_nodes(self, address: bytes, count: int) -> tuple[bytes, int]:
        """Gives the indexes of those that may have been written to since the last call, and the fields of all."""
        self._drop_replaced(_addresses(address, count))
        self._compare(self._batches)
        dirty = np.flatnonzero(self._is_dirty[:count] | ~self._is_noted[:count])
        self._is_dirty[dirty] = False
        return (dirty + 1.0).tobytes(), sum(batch.fields for batch in self._batches)

    def note_nodes(self, address: bytes, count: int, is_late: bool) -> None:
        """Until this is called, one that is new or has moved counts as written to; if `is_late`, for one call more.

        It is late unless nothing has been written to since `dirty_nodes`.
        """
        values = _addresses(address, count)
        self._drop_replaced(values)
        size, merged = int(np.count_nonzero(~self._is_noted[:count])), list[_Batch]()
        while size and self._batches and len(self._batches[-1].nodes) < max(2 * size, _FEW):
            merged.append(self._batches.pop())
            size += len(merged[-1].nodes)
        if not size:
            return
        if is_late:
            self._compare(merged)
        new = np.flatnonzero(~self._is_noted[:count])
        self._values[new], self._is_noted[new], self._is_dirty[new] = values[new], True, is_late
        new = new[values[new] != 0]
        is_variable = self._is_variable[new] = _read(values[new] + _FLAGS)[:, 0] & 0xFF == _CLOSURE
        self._places[new] = values[new] + _FLAGS
        self._places[new[is_variable]] = _read(values[new[is_variable]] + _FIRST_UPVALUE)[:, 0] >> 3
        self._shapes[new] = _shapes(self._places[new], is_variable)
        nodes = np.concatenate([new, *(batch.nodes for batch in merged)])
        self._batches.append(_Batch(nodes, self._places[nodes], self._shapes[nodes]))

    def _drop_replaced(self, values: Words) -> None:
        """They may have been freed."""
        if len(replaced := np.flatnonzero((values != self._values[: len(values)]) & self._is_noted[: len(values)])):
            self._drop(replaced, self._batches)

    def _compare(self, batches: list[_Batch]) -> None:
        """Nothing is read of a node's contents until they are known to be where they were."""
        is_suspect = np.zeros(len(self._values), bool)
        for batch in batches:
            batch.heads.update(is_suspect)
        suspects = np.flatnonzero(is_suspect)
        shapes = _shapes(self._places[suspects], self._is_variable[suspects])
        if len(moved := suspects[(shapes != self._shapes[suspects]).any(axis=1)]):
            self._drop(moved, batches)
        for rows in (rows for batch in batches for rows in batch.contents):
            rows.update(self._is_dirty)

    def _drop(self, nodes: Words, batches: list[_Batch]) -> None:
        self._is_noted[nodes] = False
        for batch in batches:
            if not (is_kept := self._is_noted.take(batch.nodes)).all():
                batch.fields -= int(self._shapes[batch.nodes[~is_kept], 1::2].sum())
                batch.nodes = batch.nodes[is_kept]
                for rows in (batch.heads, *batch.contents):
                    rows.keep(self._is_noted)


def _addresses(table: bytes, count: int) -> Words:
    """Those of the first items of a table's array part; 0 for one that is false."""
    start = _read(np.array([(int(table, 16) >> 3) + _ARRAY]))[0, 0] >> 3
    values, tags = _memory(1)[start - 1 : start - 1 + count * _VALUE].view(np.int64).reshape(-1, _VALUE).T
    return np.where(tags & _IS_OBJECT, values >> 3, 0)
