"""The entities of one force, and their own fields, as rows.lua last told of them."""

import numpy as np

from moonbox.force_fields.values import NIL, Each, Values
from moonbox.physics import Floats, Slots


class Rows:
    def __init__(self, names: int) -> None:
        self.count = 0
        self.slots: Slots = np.zeros(0, np.intp)
        self.span: Slots | slice = self.slots  # the same; numpy is faster with a slice, where they make one
        self.groups: Slots = self.slots  # the number of each one's class
        self.ids: Floats = np.zeros(0)
        self.orders: Slots = self.slots  # of creation
        self.fields = [Values(np.float64(0), NIL)] * names
        self._seats = np.zeros((4, 0), np.intp)
        self._numbers = np.zeros((names, 0))
        self._kinds = np.zeros((names, 0), np.int8)

    def update(self, count: int, seats: Floats, changes: Floats) -> None:
        """A seat is a row, its slot, group, id and order. A change is a row, a name, a kind and a number."""
        is_reseated = len(seats) or count != self.count
        if is_reseated:
            self._seat(count, seats.astype(np.intp))
        if is_reseated or len(changes):
            rows, names, kinds = changes[:, :3].T.astype(np.intp)
            self._kinds[names, rows], self._numbers[names, rows] = kinds, changes[:, 3]
            columns = zip(self._numbers[:, :count], self._kinds[:, :count], strict=True)
            self.fields = [Values(numbers, uniform(kinds)) for numbers, kinds in columns]

    def _seat(self, count: int, seats: Slots) -> None:
        room = self._seats.shape[1]
        if (needed := max(count, seats[:, 0].max(initial=0) + 1)) > room:
            more = (0, 0), (0, max(needed - room, room // 2))
            self._seats, self._numbers = np.pad(self._seats, more), np.pad(self._numbers, more)
            self._kinds = np.pad(self._kinds, more)
        self._seats[:, seats[:, 0]] = seats[:, 1:].T
        self.count = count
        self.slots, self.groups, ids, self.orders = self._seats[:, :count].copy()
        self.ids = ids.astype(float)
        is_run = count and (np.diff(self.slots) == 1).all()
        self.span = slice(self.slots[0], self.slots[-1] + 1) if is_run else self.slots


def uniform(items: Each) -> Each:
    """One item in place of an array, if they are all the same."""
    return items[0] if len(items) and (items == items[0]).all() else items
