"""Brings a recording's entries to a simulation, and compares what follows with what followed then."""

import threading
from collections.abc import Callable
from pathlib import Path

from moonbox.core.errors import ScriptError, describe
from moonbox.project.paths import Project
from moonbox.repl import commands
from moonbox.repl.console import Console
from moonbox.repl.screen import Screen, safe
from moonbox.replay.events import read_event
from moonbox.replay.files import ReplayedFiles
from moonbox.replay.tape import Entry, Reader, this_build
from moonbox.sim.recording_hooks import Checksum, TemporarySaves
from moonbox.sim.session import Session
from moonbox.sim.simulation import Simulation

_ONE_TICK = 0.25  # seconds; a line that was interrupted this soon after a tick began was stopped between ticks

_MOTION = "which entities there are, or where they are and how they move"
_FIELDS = "the entities' fields"
_STEPS = "how many ticks a line runs"
_CHANGED = "The physics has changed since this was recorded, so the rest plays with today's."


class Player(TemporarySaves):
    wants_checksums = True

    def __init__(self, tape: Reader, disk: Project, current: bool, most_ticks: int | None) -> None:
        self._recorded = ReplayedFiles(disk)
        super().__init__(disk if current else self._recorded)
        self.session: Session  # it needs this
        self.ticks = 0  # that have been played
        self.differences: dict[str, int] = {}  # the first tick, by what differs
        self._tape = tape
        self._current = current
        self.is_of_another_build = not current and tape.header["build"] != this_build()
        self._checks_hash = not (current or self.is_of_another_build)
        self._most_ticks = float("inf") if most_ticks is None else most_ticks
        self._consoles: dict[int, Console] = {}
        self._speaker: Console | None = None  # whose line is running
        self._is_cut_short = False  # the replay ended inside that line, which nobody interrupted
        self._timer: threading.Timer | None = None
        self._tick: Entry | None = None  # that is about to begin
        self._last_agreed = ""  # when the hash last did, for a message
        self._is_playing = False
        self._take_files()

    @property
    def is_over(self) -> bool:
        return not self._tape.next or self.ticks >= self._most_ticks

    @property
    def _simulation(self) -> Simulation:
        return self.session.simulation

    def start(self) -> None:
        """Raises ScriptError, unless the recorded run went on after the same failure."""
        try:
            self._simulation.start()
        except ScriptError as error:
            if self._current or not self._tape.next:
                raise
            self._simulation.on_message(safe(describe(error)))

    def advance(self) -> None:
        """Plays up to and including the next tick."""
        self._is_playing, before = True, self.ticks
        while self.ticks == before and not self.is_over and (entry := self._tape.take()):
            self._play(entry)
        self._is_playing = False

    def finish(self) -> None:
        """Where --ticks ends the replay at a check, such as the last one, that is still made."""
        while entry := self._tape.take("check"):
            self._play(entry)

    def save_to_read(self, path: Path) -> Path:
        own = super().save_to_read(path)
        return own if own != path and (self._current or not self._is_playing) else self._recorded.save(path)

    def stored(self, read: Callable[[], str]) -> str:
        return self._recorded.stored(read)

    def note_checksum(self, checksum: Checksum) -> None:
        if not self._is_playing:
            return
        entry, self._tick = self._tick or self._tape.take("step"), None
        if not entry:
            self._differ(_STEPS, checksum.tick)
            self._interrupt_if_due()
            return
        self.ticks += 1
        self._compare(entry, checksum)
        self._take_files()
        self._feed(entry)
        self._interrupt_if_due()

    def close(self) -> None:
        self._recorded.close()
        super().close()

    def _play(self, entry: Entry) -> None:
        if entry["is"] in ("tick", "line", "reload"):
            pace = self._simulation.pace
            pace.paused, pace.speed = bool(entry.get("paused")), entry.get("speed", 1.0)
        match entry["is"]:
            case "tick":
                self._tick = entry
                self._simulation.tick()
            case "step":
                self._differ(_STEPS, entry["tick"])
                self._take_files()
                self._feed(entry)
            case "line" if commands.has_values(entry["text"]):
                self._take_files()
                self._run_line(entry)
            case "reload":
                self._take_files()
                if not self._current:
                    self.session.reload()
            case "check":
                self._check(entry)
            case "file":
                self._recorded.expect(entry)

    def _take_files(self) -> None:
        self._recorded.begin()
        while entry := self._tape.take("file"):
            self._recorded.expect(entry)

    def _feed(self, entry: Entry) -> None:
        self._simulation.devices.feed(filter(None, map(read_event, entry.get("input", ()))))

    def _run_line(self, entry: Entry) -> None:
        if entry["console"] not in self._consoles:
            self._consoles[entry["console"]] = Console(self.session, name=entry["name"])
        self._simulation.on_message(safe(f"{entry['name']}> {entry['text'].strip()}"))
        self._speaker = self._consoles[entry["console"]]
        self._speaker.forget_interrupts()
        try:
            if interrupt := self._tape.take("interrupt"):
                self._interrupt_after(interrupt["seconds"])
            reply = self._speaker.answer(entry["text"], Screen())
        finally:
            self._speaker = None
            if self._timer:
                self._timer.cancel()
                self._timer.join()
            self._timer = None
        for text in filter(None, (reply.result, None if self._is_cut_short else reply.message)):
            self._simulation.on_message(text)

    def _interrupt_if_due(self) -> None:
        """Call as a tick begins. An interrupt lets that tick finish."""
        if not self._speaker:
            return
        interrupt = self._tape.take("interrupt")
        coming = self._tape.next
        is_last = coming["is"] == "step" and self.is_over if coming else self._tape.flaw
        if interrupt and interrupt["seconds"] > _ONE_TICK:
            self._interrupt_after(interrupt["seconds"])
        elif interrupt or is_last:
            self._is_cut_short = not interrupt
            self._speaker.interrupt()

    def _interrupt_after(self, seconds: float) -> None:
        if self._speaker and not self._timer:
            self._timer = threading.Timer(seconds, self._speaker.interrupt)
            self._timer.start()

    def _check(self, entry: Entry) -> None:
        self._compare(entry, self._simulation.control.checksum())
        if self._checks_hash and entry["hash"] and not self.differences:
            if self._simulation.control.state_hash() != entry["hash"]:
                self._differ(f"Sim.Hash(){self._last_agreed}", entry["tick"])
            self._last_agreed = f", which was last the same at tick {entry['tick']}"

    def _compare(self, entry: Entry, checksum: Checksum) -> None:
        if (entry["tick"], entry["motion"]) != (checksum.tick, checksum.motion):
            self._differ(_MOTION, entry["tick"])
        elif entry["fields"] != checksum.fields:
            self._differ(_FIELDS, entry["tick"])

    def _differ(self, what: str, tick: int) -> None:
        """After the first difference only one in motion is news."""
        if what in self.differences or (self.differences and what != _MOTION):
            return
        how = "also differs from" if self.differences else "first differs from"
        self.differences[what] = tick
        why = f" {_CHANGED}" if what == _MOTION and self.is_of_another_build else ""
        self._simulation.on_message(f"moonbox: the replay {how} the recording at tick {tick}, in {what}.{why}")
