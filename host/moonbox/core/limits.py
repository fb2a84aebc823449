"""How much scripts may take."""

from dataclasses import dataclass

HISTORY = 60  # seconds


@dataclass(frozen=True)
class Limits:
    memory: int = 1024  # MiB of Lua
    entities: int = 1_000_000
    hook_seconds: float = 2.0
    script_seconds: float = 15.0  # a file's top level, a REPL line or an eval, not counting the ticks that it runs
    history: float | None = 0  # seconds of the past; None is HISTORY, for as long as that costs no stutter
