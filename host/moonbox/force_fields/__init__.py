"""Query:AddForce over arrays: the other end of lua/crowds/."""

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
        self._crowds: dict[int, ForceField] = {}

    def open_crowd(self, key: int, names: int, *programs: bytes) -> None:
        """The programs are for whether a row matches, and for its force in x and in y."""
        from moonbox.force_fields.field import ForceField

        self._crowds[key] = ForceField(self._physics, names, *(program.decode() for program in programs))

    def close_crowd(self, key: int) -> None:
        del self._crowds[key]

    def crowd_idle_row(self, key: int) -> int | None:
        return self._crowds[key].idle_row()

    def push_crowd(self, key: int, count: int, seats: bytes, changes: bytes, groups: int, terms: bytes) -> bytes:
        """Gives the rows that are left to Lua."""
        crowd = self._crowds[key]
        crowd.rows.update(count, np.frombuffer(seats).reshape(-1, 5), np.frombuffer(changes).reshape(-1, 4))
        if not count:
            return b""
        return crowd.push(np.frombuffer(terms).reshape(groups, len(terms) // (16 * groups), 2)).astype(float).tobytes()
