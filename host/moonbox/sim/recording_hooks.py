"""Hooks on all that reaches a simulation from outside. These let it all pass; replay/ records and plays back."""

import contextlib
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from moonbox.core.report import Report
from moonbox.project.paths import Project


class Checksum(NamedTuple):
    """Digests of the entities after a tick, from checksum.lua."""

    tick: int
    motion: str
    fields: str


class RecordingHooks:
    wants_checksums = False  # whether `note_checksum` is called as each tick begins
    is_live = True  # whether it is a player's run, which writes Storage
    written: Path | None = None  # a file that changes all the time, and is no reason to reload

    def __init__(self, files: Project) -> None:
        self.files = files  # where scripts, sprites and sounds are read

    def save_to_read(self, path: Path) -> Path:
        return path

    def save_to_write(self, path: Path) -> Path:
        return path

    def stored(self, read: Callable[[], str]) -> str:
        """Storage's values as the run finds them, in JSON."""
        return read()

    def before_tick(self) -> None:
        """Not for the ticks that a script runs with Sim.Step."""

    def note_checksum(self, checksum: Checksum) -> None:
        pass

    def reload(self, reload: Callable[[], Report]) -> Report:
        return reload()

    def line(self, console: int, name: str, entry: str) -> contextlib.AbstractContextManager[None]:
        """Around a REPL entry that may change the world."""
        return contextlib.nullcontext()

    def close(self) -> None:
        pass


class TemporarySaves(RecordingHooks):
    """Keeps a run's saves out of the project. The run can load them all the same."""

    is_live = False

    def __init__(self, files: Project) -> None:
        super().__init__(files)
        self._folder = tempfile.TemporaryDirectory(prefix="moonbox-")
        self._saves: dict[Path, Path] = {}

    def save_to_read(self, path: Path) -> Path:
        return self._saves.get(path, path)

    def save_to_write(self, path: Path) -> Path:
        return self._saves.setdefault(path, Path(self._folder.name, str(len(self._saves)), path.name))

    def forget(self) -> None:
        self._saves.clear()

    def close(self) -> None:
        self._folder.cleanup()


def folder_project(folder: Path) -> Project:
    """The project in exactly this folder, with no scene."""
    with contextlib.chdir(folder):
        return Project(None)
