"""Finds a project's tests, and runs each in a world of its own."""

import contextlib
import os
import threading
import time
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from moonbox.core.errors import Refusal, ScriptError, describe
from moonbox.sim.recording_hooks import TemporarySaves, folder_project
from moonbox.sim.simulation import Simulation, simulating

PATTERN = "*_test.lua"

_NUDGE = 0.1  # seconds between interrupts, once a test is out of time


@dataclass
class Outcome:
    file: str
    name: str | None  # None for a file that could not declare its tests
    failures: list[str] = field(default_factory=list)
    output: list[str] = field(default_factory=list)
    seconds: float = 0.0

    @property
    def title(self) -> str:
        return self.file if self.name is None else f"{self.file}: {self.name}"


class Suite:
    def __init__(self, options: Namespace) -> None:
        """`options.path` is a project, a folder of tests or one file. Raises Refusal."""
        path = Path(os.path.abspath(options.path))  # noqa: PTH100 - a linked file belongs where its link is
        if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises for a name that is too long
            raise Refusal(f"There is no file or folder {options.path}.")
        self._root = _root_of(path)
        self.project = folder_project(self._root)
        self.place = path / "tests" if path == self._root else path
        self._options = options
        self.left_out = 0  # by -k, in the last run

    def files(self) -> list[str]:
        paths = [self.place] if self.place.is_file() else filter(Path.is_file, self.place.rglob(PATTERN))
        names = (path.relative_to(self._root) for path in paths)
        return sorted(name.as_posix() for name in names if not any(part[0] in ".#~" for part in name.parts))

    def run(self) -> Iterator[Outcome]:
        self.left_out = 0
        for file in self.files():
            declaring = Outcome(file, None)
            names = self._run(declaring)
            if declaring.failures:
                yield declaring
                continue
            for index, name in enumerate(names, 1):
                outcome = Outcome(file, name)
                if self._options.k.casefold() in outcome.title.casefold():
                    self._run(outcome, index)
                    yield outcome
                else:
                    self.left_out += 1

    def _run(self, outcome: Outcome, index: int | None = None) -> list[str]:
        """Runs the file, and then that test. Gives the names of the file's tests."""
        start, names = time.perf_counter(), []
        world = simulating(self.project, self._options, TemporarySaves(self.project), history=self._options.history)
        with world as simulation, _within(self._options.timeout, simulation) as is_late:
            simulation.on_print = simulation.on_message = outcome.output.append
            simulation.on_error = outcome.failures.append  # an error in any hook is a failure
            try:
                simulation.start()
                names = simulation.ask("test.runner.declare", outcome.file)
                if index:
                    simulation.ask("test.runner.run", index)
            except ScriptError as error:
                if is_late.is_set():
                    late = f"This ran for {self._options.timeout:g} s. Look for an endless loop, or raise --timeout."
                    error.message = error.message.replace("Interrupted.", late)
                outcome.failures.append(describe(error))
        outcome.seconds = time.perf_counter() - start
        return names


def _root_of(path: Path) -> Path:
    """The folder that holds tests/; failing that the current one, or the path's own."""
    if (path / "tests").is_dir():
        return path
    tests = next((folder for folder in (path, *path.parents) if folder.name == "tests"), None)
    if tests:
        return tests.parent
    if path.is_dir():
        return path
    return Path.cwd() if path.is_relative_to(Path.cwd()) else path.parent


@contextlib.contextmanager
def _within(seconds: float, simulation: Simulation) -> Iterator[threading.Event]:
    is_late, is_done = threading.Event(), threading.Event()

    def watch() -> None:
        while not is_done.wait(_NUDGE if is_late.is_set() else seconds):
            is_late.set()
            simulation.interrupt()

    thread = threading.Thread(target=watch, name="test timeout", daemon=True)
    thread.start()
    try:
        yield is_late
    finally:
        is_done.set()
        thread.join()
