"""What a reload did."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from moonbox.core.errors import ScriptError, describe

WAITING = "The project starts as soon as this is fixed and saved."


@dataclass(frozen=True)
class Report:
    changed: list[str] = field(default_factory=list)  # the files that differ from what is running
    errors: list[ScriptError] = field(default_factory=list)  # why none of them was applied
    _lines: Sequence[str] = field(default=(), repr=False)
    _ending: str = field(default="Nothing was reloaded: the old code goes on.", repr=False)

    @property
    def ok(self) -> bool:
        return not self.errors

    def __str__(self) -> str:
        if self.errors:
            return "\n".join([*map(describe, self.errors), self._ending])
        if not self.changed:
            return "No file has changed."
        return "\n".join(self._lines) or f"{', '.join(self.changed)}: nothing to change"
