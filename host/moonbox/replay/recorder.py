"""Writes down all that reaches a simulation from outside, before it takes effect."""

import contextlib
import os
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path

from moonbox.core.errors import Interrupted, ScriptError
from moonbox.core.limits import HISTORY
from moonbox.core.report import Report
from moonbox.project.paths import Project
from moonbox.replay.events import write_event
from moonbox.replay.files import RecordedFiles
from moonbox.replay.tape import Entry, Writer
from moonbox.sim.recording_hooks import Checksum, RecordingHooks
from moonbox.sim.simulation import Simulation, to_stderr

_TICKS_BETWEEN_HASHES = 60  # at least
_HASH_SHARE = 0.02  # of the run's time, at most


class Recorder(RecordingHooks):
    wants_checksums = True

    def __init__(self, project: Project, options: Namespace) -> None:
        """Raises Refusal if the file cannot be written."""
        self.simulation: Simulation  # it needs this
        self._files = RecordedFiles(project, self._write)
        super().__init__(self._files)
        self.written = options.record.resolve()
        self._unwritten: Entry | None = None  # a reload that has found nothing new so far
        self._in_line = False
        self._since = 0.0  # when the line, or its latest tick, began
        self._ticks_to_hash, self._hash_after = 0, 0.0
        self._writer = Writer(options.record, self._header(options), to_stderr)

    def save_to_read(self, path: Path) -> Path:
        return self._files.save(path)

    def stored(self, read: Callable[[], str]) -> str:
        return self._files.stored(read)

    def before_tick(self) -> None:
        self._ticks_to_hash -= 1
        if self._ticks_to_hash <= 0 and time.monotonic() >= self._hash_after:
            self._write_check()

    def note_checksum(self, checksum: Checksum) -> None:
        events = [*map(write_event, self.simulation.devices.waiting())]
        entry = {"is": "step" if self._in_line else "tick", **checksum._asdict()}
        self._begin(entry | {"input": events} if events else entry)

    def reload(self, reload: Callable[[], Report]) -> Report:
        self._files.begin()
        self._unwritten = self._paced({"is": "reload"})
        try:
            report = reload()
            if self._unwritten and report.ok and report.changed:
                self._writer.write(self._unwritten)
            return report
        finally:
            self._unwritten = None

    @contextlib.contextmanager
    def line(self, console: int, name: str, entry: str) -> Iterator[None]:
        self._begin({"is": "line", "console": console, "name": name, "text": entry})
        self._in_line = True
        try:
            yield
        except Interrupted:
            self._write({"is": "interrupt", "seconds": round(time.monotonic() - self._since, 3)})
            raise
        finally:
            self._in_line = False

    @contextlib.contextmanager
    def recording(self, simulation: Simulation) -> Iterator[None]:
        """Around the whole run. One that an exception cuts short may be in mid-tick, so it gets no last check."""
        self.simulation = simulation
        yield
        self._write_check()
        self._write({"is": "end"})

    def close(self) -> None:
        self._writer.close()
        self._files.close()

    def _header(self, options: Namespace) -> Entry:
        root = self._files.root
        with contextlib.suppress(ValueError):  # on another drive
            root = Path(os.path.relpath(root, options.record.resolve().parent))
        return {
            "project": root.as_posix(),
            "scene": self._files.scene,
            "load": options.load and self._files.save_name(options.load),
            "seed": options.seed,
            "args": dict(options.arg),
            "max_memory": options.max_memory,
            "max_entities": options.max_entities,
            "history": HISTORY if options.history is None else options.history,
        }

    def _paced(self, entry: Entry) -> Entry:
        """Scripts can read the pace, and a user can change it without them."""
        pace = self.simulation.pace
        return entry | ({"paused": True} if pace.paused else {}) | ({"speed": pace.speed} if pace.speed != 1 else {})

    def _write_check(self) -> None:
        start, state_hash = time.monotonic(), None
        with contextlib.suppress(ScriptError):  # out of memory
            state_hash = self.simulation.control.state_hash()
        self._ticks_to_hash = _TICKS_BETWEEN_HASHES
        self._hash_after = start + (time.monotonic() - start) / _HASH_SHARE
        with contextlib.suppress(ScriptError):
            self._write({"is": "check", **self.simulation.control.checksum()._asdict(), "hash": state_hash})

    def _begin(self, entry: Entry) -> None:
        self._files.begin()
        self._since = time.monotonic()
        self._write(self._paced(entry))

    def _write(self, entry: Entry) -> None:
        if self._unwritten:
            self._writer.write(self._unwritten)
            self._unwritten = None
        self._writer.write(entry)
