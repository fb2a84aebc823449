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
_FIRST_UPVALUE, _PLACE = 4, 2  # of a closure, and of an upvalue
_TABLE_HEAD = 5  # words from its flags: its sizes, where its parts are, and its metatable
_VARIABLE_HEAD = 3  # words from an upvalue's place: where its value is, and that value unless it is on a stack
_SIZE_IS_ROUNDED = 1 << 23  # in the flags: the array's true size is the next power of two. Lower bits are only marks
_MOST_IN_A_ROW = 32  # items or entries
_SMALL_BATCH = 8000  # fields; such a batch has few kinds of row, since each kind costs calls
_FEW = 500  # nodes; a batch of fewer is merged into the next
_CHUNK = 1 << 15  # words that are compared at once, which stay in the processor's cache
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

    A variable on a stack is an array of one item.
    """
    shapes = np.zeros((len(places), 5), np.int64)
    flags, array, hashed, last_free, metatable = _read(places[~is_variable], _TABLE_HEAD).T
    items = flags >> 32
    for row in np.flatnonzero((flags & _SIZE_IS_ROUNDED != 0) & (items > 0)):
        items[row] = 1 << int(items[row] - 1).bit_length()
    entries = (last_free != 0) << (flags >> 24 & 0x3F)
    shapes[~is_variable] = np.stack([array >> 3, items, hashed >> 3, entries, metatable], 1)
    values = _read(places[is_variable])[:, 0] >> 3
    shapes[is_variable, 0], shapes[is_variable, 1] = values, values != places[is_variable] + 1
    return shapes


class _Rows:
    """A copy of some memory, in rows of one width, each of which is of a node."""

    def __init__(self, nodes: Words, addresses: Words, width: int, has_marks: bool = False) -> None:
        order = np.argsort(addresses)  # reading is mostly waiting for memory, which is quickest in order
        self._nodes, self._addresses, self._width, self._has_marks = nodes[order], addresses[order], width, has_marks
        self._words, self._dropped = self._read(self._addresses), 0

    def _read(self, addresses: Words) -> Words:
        words = _read(addresses, self._width)
        if self._has_marks:  # which the collector changes
            words[:, 0] &= -_SIZE_IS_ROUNDED
        return words

    def drop(self, is_dropped: NDArray[np.bool_]) -> None:
        """Until many are, such rows read nothing, which saves moving the rest."""
        if not len(rows := is_dropped.take(self._nodes).nonzero()[0]):
            return
        self._addresses[rows], self._words[rows] = _NOWHERE.ctypes.data >> 3, 0
        self._dropped += len(rows)
        if self._dropped > len(self._nodes) // 2:
            live = self._addresses != _NOWHERE.ctypes.data >> 3
            self._nodes, self._addresses, self._words = self._nodes[live], self._addresses[live], self._words[live]
            self._dropped = 0

    def update(self, is_changed: NDArray[np.bool_]) -> None:
        for first in range(0, len(self._nodes), step := _CHUNK // self._width):
            now, then = self._read(self._addresses[first : first + step]), self._words[first : first + step]
            if len(changed := (now != then).ravel().nonzero()[0]):
                is_changed[self._nodes[first + changed // self._width]] = True
                then.ravel()[changed] = now.ravel()[changed]


class _Batch:
    """A copy of some nodes. That of a node's contents is good for as long as its shape is."""

    def __init__(self, nodes: Words, places: Words, shapes: Words, is_variable: NDArray[np.bool_]) -> None:
        self.nodes, self.fields = nodes, int(shapes[:, 1::2].sum())
        self.heads = [
            _Rows(nodes[~is_variable], places[~is_variable], _TABLE_HEAD, has_marks=True),
            _Rows(nodes[is_variable], places[is_variable], _VARIABLE_HEAD),
        ]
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

    def compare_nodes(self, address: bytes, count: int) -> None:
        """Finds what has been written to so far, and keeps that for `dirty_nodes`."""
        self._drop_replaced(_addresses(address, count))
        self._compare(self._batches)

    def dirty_nodes(self, address: bytes, count: int) -> tuple[bytes, int]:
        """Gives the indexes of those that may have been written to since the last call, and the fields of all."""
        self.compare_nodes(address, count)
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
        self._places[new[is_variable]] = _read(values[new[is_variable]] + _FIRST_UPVALUE)[:, 0] // 8 + _PLACE
        self._shapes[new] = _shapes(self._places[new], is_variable)
        nodes = np.concatenate([new, *(batch.nodes for batch in merged)])
        self._batches.append(_Batch(nodes, self._places[nodes], self._shapes[nodes], self._is_variable[nodes]))

    def _drop_replaced(self, values: Words) -> None:
        """They may have been freed."""
        if len(replaced := np.flatnonzero((values != self._values[: len(values)]) & self._is_noted[: len(values)])):
            self._drop(replaced, self._batches)

    def _compare(self, batches: list[_Batch]) -> None:
        """Nothing is read of a node's contents until they are known to be where they were."""
        is_suspect = np.zeros(len(self._values), bool)
        for rows in (rows for batch in batches for rows in batch.heads):
            rows.update(is_suspect)
        if len(suspects := is_suspect.nonzero()[0]):
            self._is_dirty[suspects] = True
            shapes = _shapes(self._places[suspects], self._is_variable[suspects])
            self._drop(suspects[(shapes != self._shapes[suspects]).any(axis=1)], batches)
        for rows in (rows for batch in batches for rows in batch.contents):
            rows.update(self._is_dirty)

    def _drop(self, nodes: Words, batches: list[_Batch]) -> None:
        is_dropped = np.zeros(len(self._values), bool)
        is_dropped[nodes], self._is_noted[nodes] = True, False
        for batch in batches if len(nodes) else ():
            if len(own := is_dropped.take(batch.nodes).nonzero()[0]):
                batch.fields -= int(self._shapes[batch.nodes[own], 1::2].sum())
                batch.nodes = np.delete(batch.nodes, own)
                for rows in (*batch.heads, *batch.contents):
                    rows.drop(is_dropped)


def _addresses(table: bytes, count: int) -> Words:
    """Those of the first items of a table's array part; 0 for one that is false."""
    start = _read(np.array([(int(table, 16) >> 3) + _ARRAY]))[0, 0] >> 3
    values, tags = _memory(1)[start - 1 : start - 1 + count * _VALUE].view(np.int64).reshape(-1, _VALUE).T
    return np.where(tags & _IS_OBJECT, values >> 3, 0)
