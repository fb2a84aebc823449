"""Query:AddForce over arrays: the other end of lua/force_fields/."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from moonbox.physics import Universe

if TYPE_CHECKING:
    from moonbox.force_fields.field import ForceField


class ForceFields:
    """Its public methods are host functions."""

    def __init__(self, physics: Universe) -> None:
        self._physics = physics
        self._fields: dict[int, ForceField] = {}

    def open_force_field(self, key: int, names: int, *programs: bytes) -> None:
        """The programs are for whether a row matches, and for its force in x and in y."""
        from moonbox.force_fields.field import ForceField

        self._fields[key] = ForceField(self._physics, names, *(program.decode() for program in programs))

    def close_force_field(self, key: int) -> None:
        del self._fields[key]

    def force_field_idle_row(self, key: int) -> int | None:
        return self._fields[key].idle_row()

    def push_force_field(self, key: int, count: int, seats: bytes, changes: bytes, groups: int, terms: bytes) -> bytes:
        """Gives the rows that are left to Lua."""
        field = self._fields[key]
        field.rows.update(count, np.frombuffer(seats).reshape(-1, 5), np.frombuffer(changes).reshape(-1, 4))
        if not count:
            return b""
        return field.push(np.frombuffer(terms).reshape(groups, len(terms) // (16 * groups), 2)).astype(float).tobytes()
