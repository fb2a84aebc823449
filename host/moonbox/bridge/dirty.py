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

    def drop(self, is_dropped: NDArray[np.bool_]) -> None:
        if len(rows := is_dropped.take(self._nodes).nonzero()[0]):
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
                self.contents.append(_Rows(nodes[owners[rows]], addresses[rows], length * unit))


class DirtyNodes:
    """Its public methods are host functions. Each takes a Lua list with no hash part, and how many items it has.

    An item is a table, or a closure that stands for its one upvalue. The list is weak, so any item may go.
    """

    def __init__(self) -> None:
        self.forget_nodes(0)

    def forget_nodes(self, capacity: int) -> None:
        """For another list."""
        self._tags, self._places = np.zeros(capacity, np.uint8), np.zeros(capacity, np.int64)  # of each node's head
        self._shapes = np.zeros((capacity, 5), np.int64)
        self._is_loose = np.ones(capacity, bool)  # it is in no batch, being new or having moved
        self._is_dirty = np.zeros(capacity, bool)
        self._batches: list[_Batch] = []

    def dirty_nodes(self, address: bytes, count: int) -> tuple[bytes, int]:
        """Gives the indexes of those that may have been written to since the last call, and the fields of all."""
        self._compare(address, count, self._batches)
        dirty = np.flatnonzero(self._is_dirty[:count] | self._is_loose[:count])
        self._is_dirty[dirty] = False
        return (dirty + 1.0).tobytes(), sum(batch.fields for batch in self._batches)

    def note_nodes(self, address: bytes, count: int, is_late: bool) -> None:
        """Until this is called, one that is new or has moved counts as written to; if `is_late`, for one call more.

        It is late unless nothing has been written to since `dirty_nodes`.
        """
        size, merged = int(np.count_nonzero(self._is_loose[:count])), list[_Batch]()
        while size and self._batches and len(self._batches[-1].nodes) < max(4 * size, _FEW):
            merged.append(self._batches.pop())
            size += len(merged[-1].nodes)
        if is_late:
            self._compare(address, count, merged)
        if not len(loose := np.flatnonzero(self._is_loose[:count])):
            return
        self._find(address, loose)
        self._shapes[loose] = _shapes(self._places[loose], self._tags[loose] == _CLOSURE)
        self._is_loose[loose], self._is_dirty[loose] = False, is_late
        nodes = np.unique(np.concatenate([loose, *(batch.nodes for batch in merged)]))
        nodes = nodes[self._tags[nodes] >= _TABLE]
        self._batches.append(_Batch(nodes, self._places[nodes], self._shapes[nodes]))

    def _compare(self, address: bytes, count: int, batches: list[_Batch]) -> None:
        """Nothing is read of a node until it is known to be there, nor of its contents until they are."""
        is_loose, is_suspect = self._is_loose[:count], np.zeros(count, bool)
        is_gone = (_items(address, count)[:, 1].astype(np.uint8) != self._tags[:count]) & ~is_loose
        if is_gone.any():
            is_loose |= is_gone
            self._drop([*self._batches, *batches])
        for batch in batches:
            batch.heads.update(is_suspect)
        suspects = np.flatnonzero(is_suspect)
        shapes = _shapes(self._places[suspects], self._tags[suspects] == _CLOSURE)
        if len(moved := suspects[(shapes != self._shapes[suspects]).any(axis=1)]):
            is_loose[moved] = True
            self._drop(batches)
        for rows in (rows for batch in batches for rows in batch.contents):
            rows.update(self._is_dirty)

    def _drop(self, batches: list[_Batch]) -> None:
        for batch in set(batches):
            if self._is_loose.take(batch.nodes).any():
                batch.nodes = batch.nodes[~self._is_loose[batch.nodes]]
                for rows in (batch.heads, *batch.contents):
                    rows.drop(self._is_loose)

    def _find(self, address: bytes, indexes: Words) -> None:
        values, tags = _items(address, indexes[-1] + 1)[indexes].T
        tags = self._tags[indexes] = tags & 0xFF
        places = np.where(tags == _TABLE, (values >> 3) + _FLAGS, _NOWHERE.ctypes.data >> 3)
        places[tags == _CLOSURE] = _read((values[tags == _CLOSURE] >> 3) + _FIRST_UPVALUE)[:, 0] >> 3
        self._places[indexes] = places


def _items(address: bytes, count: int) -> Words:
    """A view of the start of a table's array part."""
    start = _read(np.array([(int(address, 16) >> 3) + _ARRAY]))[0, 0] >> 3
    items: Words = _memory(1)[start - 1 : start - 1 + count * _VALUE].view(np.int64).reshape(-1, _VALUE)
    return items
