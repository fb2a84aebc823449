"""Query:AddForce over arrays: the other end of lua/force_fields/."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from moonbox.physics import Universe

if TYPE_CHECKING:
    from moonbox.force_fields.field import ForceField


class ForceFields:
    """`__dir__` lists its host functions."""

    def __init__(self, physics: Universe) -> None:
        self._physics = physics
        self._fields: dict[int, ForceField] = {}
        self._aside: dict[int, ForceField] = {}

    def __dir__(self) -> list[str]:
        return ["open_force_field", "close_force_field", "force_field_idle_row", "push_force_field"]

    def open_force_field(self, key: int, names: int, *programs: bytes) -> None:
        """The programs are for whether a row matches, and for its force in x and in y."""
        from moonbox.force_fields.field import ForceField

        self._fields[key] = ForceField(self._physics, names, *(program.decode() for program in programs))

    def close_force_field(self, key: int) -> None:
        self._fields.pop(key, None)

    def set_aside(self) -> None:
        """As the kernel does with its worlds."""
        self._aside, self._fields = self._fields, {}

    def take_back(self, are_wanted: bool) -> None:
        self._fields, self._aside = self._aside if are_wanted else {}, {}

    def force_field_idle_row(self, key: int) -> int | None:
        return self._fields[key].idle_row()

    def push_force_field(self, key: int, count: int, seats: bytes, changes: bytes, groups: int, terms: bytes) -> bytes:
        """Gives the rows that are left to Lua."""
        field = self._fields[key]
        field.rows.update(count, np.frombuffer(seats).reshape(-1, 5), np.frombuffer(changes).reshape(-1, 4))
        if not count:
            return b""
        return field.push(np.frombuffer(terms).reshape(groups, len(terms) // (16 * groups), 2)).astype(float).tobytes()
