"""The cap on a Lua state's memory. Its public methods are host functions."""

from collections.abc import Iterable
from typing import Any

_MIB = 1 << 20
_NO_CAP = 1 << 60
_ENGINE = 5 * _MIB  # the engine's own Lua, which does not count


class MemoryCap:
    def __init__(self, lua: Any, mebibytes: int) -> None:
        self._lua = lua
        self._nominal = self._ceiling = mebibytes * _MIB or _NO_CAP
        self._on = True
        self._spared = _ENGINE

    def cap_memory(self, on: bool) -> None:
        self._on = on
        self._lua.set_max_memory(self._ceiling + self._spared if on else 0)

    def restore_cap(self) -> None:
        self.cap_memory(self._on)

    def spare_memory(self, size: float) -> None:
        """So many bytes are history's, and do not count."""
        self._spared = _ENGINE + int(size)
        self.restore_cap()

    def widen_memory(self) -> None:
        """After a script has hit the cap: a sixteenth more for the others, up to half as much again in all."""
        wanted = max(self._nominal, self._lua.get_memory_used() - self._spared + self._nominal // 16)
        self._ceiling = min(wanted, self._nominal * 3 // 2)
        self.restore_cap()

    def cap_for(self, values: Iterable[object], on: bool = True) -> bool:
        """As `cap_memory`, before handing values to Lua. Gives whether the cap is lifted for them.

        lupa aborts the process if they meet it, so it comes off when that is near.
        """
        needed, most = self._lua.get_memory_used() + _MIB, self._ceiling + self._spared
        for value in values:  # a generator would take three times as long
            if isinstance(value, bytes):
                needed += len(value)
        self._on = on
        self._lua.set_max_memory(most if on and needed <= most else 0)
        return bool(needed > most)

    def lift_for(self, values: Iterable[object]) -> bool:
        return self.cap_for(values, self._on)
