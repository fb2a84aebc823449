"""The host's part of history: the physics' tapes, the files as each keyframe had them, and the timeline's marks."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from moonbox.bridge import Surroundings
from moonbox.core.errors import ErrorLog, Refusal, ScriptError
from moonbox.force_fields import ForceFields
from moonbox.physics.universe import Tape, Universe
from moonbox.project.sources import Scripts
from moonbox.sim.reloader import Reloader

_QUIET = 1.0  # seconds before a question says how far it has got, and between two such lines


class Mark(NamedTuple):
    tick: int
    kind: str  # "reload" or "error"
    text: str


class History:
    """`__dir__` lists its host functions. lua/history/ decides what is kept, and goes there."""

    def __init__(
        self, live: Surroundings, physics: Universe, fields: ForceFields, on_message: Callable[[str], None]
    ) -> None:
        self._live, self._physics, self._fields, self._on_message = live, physics, fields, on_message
        self.reloader: Reloader
        self.marks: list[Mark] = []
        self._tapes: dict[int, Tape] = {}  # by tick, oldest first
        self._taping = 0  # the tick, if one is running
        self._size = 0
        self._codes: dict[int, Scripts] = {}  # by a number that rises
        self._code = 0
        self._today = live.scripts
        self._quiet_until = 0.0

    def __dir__(self) -> list[str]:
        return [
            *("start_tape", "keep_tape", "cue_tape", "keep_ticks", "set_physics_aside", "take_physics_back"),
            *("tell", "show_progress", "note_code", "note_today", "use_code", "catch_up_code"),
        ]

    def mark(self, kind: str, text: str) -> None:
        """For the tick that is running, or else the last."""
        if self._tapes or self._taping:
            self.marks.append(Mark(self._taping or next(reversed(self._tapes)), kind, text))

    def has_mark(self, error: ScriptError) -> bool:
        """For any error of that line."""
        place = str(error).removesuffix(error.message)
        return any(mark.kind == "error" and mark.text.startswith(place) for mark in self.marks)

    def bumps(self, order: int) -> list[int]:
        """The ticks in which an entity, known by its record's `order`, began to touch another."""
        needle = np.float64(order).tobytes()
        suspects = (tick for tick, tape in self._tapes.items() if needle in tape.bumps)
        return [tick for tick in suspects if order in np.frombuffer(self._tapes[tick].bumps)]

    # Ticks

    def start_tape(self, tick: int) -> None:
        self._taping = tick
        self._physics.start_tape()

    def keep_tape(self) -> None:
        tape = self._tapes[self._taping] = self._physics.end_tape()
        self._taping = 0
        self._size += sum(map(len, tape))

    def cue_tape(self, tick: int) -> None:
        """The oldest keyframe's tick has none."""
        self._physics.cue(self._tapes.get(tick, Tape()))

    def keep_ticks(self, first: int, last: int, oldest_code: int) -> int:
        """Drops all else, and gives the bytes of what is left."""
        while self._tapes and (tick := next(iter(self._tapes))) < first:
            self._size -= sum(map(len, self._tapes.pop(tick)))
        while self._tapes and next(reversed(self._tapes)) > last:
            self._size -= sum(map(len, self._tapes.popitem()[1]))
        self.marks = [mark for mark in self.marks if first - 1 <= mark.tick <= last and self._tapes]
        self._codes = {number: code for number, code in self._codes.items() if number >= oldest_code > 0}
        return self._size

    def set_physics_aside(self) -> None:
        self._physics.bound("set_aside")()
        self._fields.set_aside()

    def take_physics_back(self, is_wanted: bool) -> None:
        self._physics.bound("take_back")()
        self._fields.take_back(is_wanted)

    def tell(self, line: bytes) -> None:
        """In the terminal alone: it is no fault of the game's, to be shown over it."""
        self._on_message(line.decode())

    def show_progress(self, share: float, doing: bytes = b"Looking through the past") -> None:
        """A share of 0 begins a question."""
        if share and time.monotonic() < self._quiet_until:
            return
        if share:
            self._on_message(f"{doing.decode()}: {share:.0%}. Ctrl-C stops it.")
        self._quiet_until = time.monotonic() + _QUIET

    # Code

    def note_code(self) -> int:
        if self._codes.get(self._code) is not self._live.scripts:
            self._code += 1
            self._codes[self._code] = self._live.scripts
        return self._code

    def note_today(self) -> None:
        self._today = self._live.scripts

    def use_code(self, number: int) -> None:
        self._live.scripts = self._codes[number]

    def catch_up_code(self, number: int | None) -> None:
        wanted = self._codes[number] if number else self._today
        if self._live.scripts is wanted:
            return
        try:
            with self._unheard():
                self.reloader.apply(wanted)
                self._live.scripts = wanted
                self.reloader.catch_up_maps()
        except ScriptError as error:
            raise Refusal(str(error)) from None

    @contextlib.contextmanager
    def _unheard(self) -> Iterator[None]:
        """These edits have been applied once, and what they printed or did to the pace is not to come again."""
        live, reloader = self._live, self.reloader
        outlets = {name: getattr(live, name) for name in ("on_print", "on_warning", "on_error")}
        pace, errors = vars(live.pace).copy(), reloader.errors
        vars(live).update(dict.fromkeys(outlets, lambda _: None))
        reloader.errors = ErrorLog()
        reloader.note_scene_ran()
        try:
            yield
        finally:
            vars(live).update(outlets)
            live.pace.paused, live.pace.speed, reloader.errors = pace["paused"], pace["speed"], errors
