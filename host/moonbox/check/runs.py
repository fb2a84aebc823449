"""Runs a project's class files and then its scenes, going on past each error where it can."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any

from moonbox.check import nodes
from moonbox.check.mended import Mended
from moonbox.check.misspellings import Misspellings
from moonbox.check.outline import Outline, Problem
from moonbox.core.errors import ScriptError
from moonbox.project.paths import Project
from moonbox.sim.simulation import Simulation

Opener = Callable[[Project], AbstractContextManager[Simulation]]

_TICKS = 60
_TICKING_SECONDS = 3.0  # after which a heavy scene gets no more of them
_MOST_RUNS = 25  # of one scene, each of which gets past more missing assets
_WARNING = re.compile(r"(.+?):(\d+): (warning: .*)")


class Runs:
    def __init__(self, opener: Opener, project: Mended, outlines: Mapping[str, Outline], names: Misspellings) -> None:
        self._open = opener
        self._project = project
        self._outlines = outlines
        self._names = names
        self.problems: list[Problem] = []

    def load_classes(self) -> bool:
        """Gives whether they load, once those that fail have stand-ins."""
        while error := self.run_scene(None):
            culprits = self._culprits(error)
            if not culprits:
                return False
            self._project.broken |= culprits
        return True

    def _culprits(self, error: ScriptError) -> set[str]:
        """The class files that an error may have come from."""
        whole = set(self._project.classes()) - self._project.broken
        if error.file in whole:
            return {error.file}
        return {file for file in whole if "require" in map(nodes.text, self._outlines[file].variables)}

    def run_scene(self, scene: str | None) -> ScriptError | None:
        for _ in range(_MOST_RUNS):
            error = self._run(scene)
            if not self._project.forgive():
                break
        return error

    def _run(self, scene: str | None) -> ScriptError | None:
        """Gives the error that kept it from starting, if any."""
        self._project.scene = scene
        with self._open(self._project) as simulation:
            simulation.on_message = self._note_warning
            failure = _start(simulation)
            if not failure:
                try:
                    self._play(simulation, _TICKS if scene else 0)
                except ScriptError as late:
                    self._note_error(late)
        for error in filter(None, [failure, *simulation.errors.entries()]):
            self._note_error(error)
        return failure

    def _play(self, simulation: Simulation, ticks: int) -> None:
        self.problems += self._names.in_world(simulation.ask("check.questions.census")[0])
        deadline = time.monotonic() + _TICKING_SECONDS
        for _ in range(ticks):
            if time.monotonic() < deadline:
                simulation.step(1)
        if ticks:
            simulation.frame()  # for the Draw hooks
            self.problems += self._names.in_world(simulation.ask("check.questions.census")[0])
            if not (self._project.broken or simulation.errors.ever):  # else what spawns them may not have run
                self.problems += _unspawned(simulation.ask("check.questions.unspawned")[0], self._outlines)

    def _note_error(self, error: ScriptError) -> None:
        file = error.file or self._project.scene or "entities"
        if file not in self._project.broken and not self._follows_from_stand_in(file, error):
            self.problems.append(Problem(file, error.line or 1, error.message))

    def _follows_from_stand_in(self, file: str, error: ScriptError) -> bool:
        """A stand-in lacks the methods, fields and globals that its file defines."""
        if "nil" not in error.message or file not in self._outlines:
            return False
        names = self._outlines[file].names_on(error.line or 1)
        return any(names & self._outlines[broken].defined for broken in self._project.broken)

    def _note_warning(self, text: str) -> None:
        """The engine's guesses at spelling are looser than those of Misspellings, and are left to it."""
        if (warning := _WARNING.fullmatch(text)) and "Did you mean" not in text and not self._project.broken:
            self.problems.append(Problem(warning[1], int(warning[2]), warning[3]))


def _start(simulation: Simulation) -> ScriptError | None:
    try:
        simulation.start()
    except ScriptError as error:
        error.message = error.message.replace("a loop that never ends.", "a loop that never ends, or raise --timeout.")
        return error
    return None


def _unspawned(found: list[dict[str, Any]], outlines: Mapping[str, Outline]) -> Iterator[Problem]:
    """Of those that unspawned.lua `found`, one that is kept in a variable or a table, or fetched by name, is meant."""
    if not found:
        return
    scripts = [outline for file, outline in outlines.items() if not file.startswith("tests/")]
    fetched = {name for outline in scripts for name, _ in outline.literals("Entities.Named")}
    kept = {f"{outline.file}:{line}" for outline in scripts for line in _keeping_lines(outline)}
    for each in found:
        if each["places"] and each.get("name") not in fetched and kept.isdisjoint(each["places"]):
            file, _, line = each["places"][-1].rpartition(":")
            fix = "Add :Spawn()" + ", or have its own Spawn call super.Spawn(self)" * each["has_own_spawn"]
            yield Problem(file, int(line), f"this {each['class']} is never spawned, so it does nothing. {fix}.")


def _keeping_lines(outline: Outline) -> Iterator[int]:
    """A local of the top level is gone once the file has run, so only the text shows that something was kept in one."""
    keeping = [node for node in outline.all("variable_declaration") if node.parent and not node.parent.parent]
    keeping += [each.value for each in outline.assignments if each.value and not each.path.isidentifier()]
    keeping += [call.node for call in outline.calls if call.path == "table.insert"]
    for node in keeping:
        functions = (each for each in nodes.within(node) if each.type in nodes.FUNCTIONS)
        later = {nodes.line(each) for body in functions for each in nodes.within(body) if each.type == "function_call"}
        yield from set(map(nodes.line, nodes.within(node))) - later
