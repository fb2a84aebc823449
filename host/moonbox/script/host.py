"""The functions that Lua may call are the public methods of Host, Crossing and Devices, and no others.

Only numbers, booleans and strings cross. Many numbers cross as one string of doubles.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass

from moonbox.errors import ScriptError
from moonbox.pace import Pace
from moonbox.project import Project
from moonbox.script.values import text
from moonbox.sprites import Sprites


@dataclass
class Host:
    _project: Project
    _sprites: Sprites
    _pace: Pace
    _print: Callable[[str], None]
    _warn: Callable[[str], None]
    _log_error: Callable[[ScriptError], None]

    # Files

    def read_script(self, name: bytes) -> bytes:
        return self._project.read_script(os.fsdecode(name))

    def find_module(self, name: bytes) -> bytes:
        return os.fsencode(self._project.find_module(text(name)))

    def load_sprite(self, path: bytes, *callers: bytes) -> tuple[int, bytes, int, int]:
        key, name, width, height = self._sprites.load(text(path), map(os.fsdecode, callers))
        return key, os.fsencode(name), width, height

    # The run

    def pace(self) -> tuple[bool, float]:
        return self._pace.paused, self._pace.speed

    def set_paused(self, paused: bool) -> None:
        self._pace.paused = paused

    def set_speed(self, speed: float) -> None:
        self._pace.speed = speed

    def quit(self) -> None:
        self._pace.quit = True

    # Messages

    def print(self, line: bytes) -> None:
        self._print(text(line))

    def warn(self, line: bytes) -> None:
        self._warn(text(line))

    def log_error(self, *parts: bytes | int | None) -> None:
        self._log_error(script_error(*parts))


def script_error(*parts: bytes | int | None) -> ScriptError:
    """From ScriptError's arguments, as Lua gives them."""
    return ScriptError(*(text(part) if isinstance(part, bytes) else part for part in parts))  # type: ignore[arg-type]
