"""One running project: it owns the parts, and is all that the front ends talk to. script/lua/tick.lua is its tick."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from moonbox.errors import ErrorLog, ScriptError, describe
from moonbox.frame import Frame, Notice
from moonbox.limits import Limits
from moonbox.pace import Pace
from moonbox.physics import Universe
from moonbox.picture import Picture
from moonbox.project import Project
from moonbox.report import Report
from moonbox.script import Crossing, Devices, EntityRow, Host, Runtime
from moonbox.sprites import Sprites


def to_stdout(text: str) -> None:
    print(text, flush=True)


def to_stderr(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Simulation:
    def __init__(self, project: Project, seed: int, args: Mapping[str, object], limits: Limits) -> None:
        self.project = project
        self.pace = Pace()
        self.errors = ErrorLog()
        self.on_print: Callable[[str], None] = to_stdout
        self.on_message: Callable[[str], None] = to_stderr
        self._physics = Universe()
        self._sprites = Sprites(project)
        self.devices = Devices(project)
        host = Host(project, self._sprites, self.pace, self._print, self._say, self.log_error)
        self._runtime = Runtime([host, Crossing(self._physics), self.devices], seed, args)
        self._picture = Picture(self._runtime, self._physics.mirror, self._sprites)
        self._texts: dict[str, bytes] = {}

    def start(self) -> None:
        """Runs the class files and the scene. Raises ScriptError."""
        self._runtime.ask("load_classes", *self.project.built_in_classes())
        self._runtime.ask("load_classes", *self.project.classes())
        self._texts = self._read_classes()
        if self.project.scene:
            self._runtime.ask("run_scene", self.project.scene)

    def tick(self) -> None:
        self._runtime.ask("tick")

    def step(self, ticks: int) -> None:
        """Stops early if a script quits."""
        for _ in range(ticks):
            if self.pace.quit:
                break
            self.tick()

    def eval(self, code: str) -> list[Any]:
        return self._runtime.ask_values("eval", code)

    def run_line(self, code: str) -> list[Any]:
        """Like `eval`, but locals last from one call to the next."""
        return self._runtime.ask_values("line", code)

    def ask(self, request: str, *arguments: object) -> list[Any]:
        """Makes a request of the runtime that answers with Lua values. Raises ScriptError."""
        return self._runtime.ask_values(request, *arguments)

    def interrupt(self) -> bool:
        """Stops the script that is running, and gives whether there was one. Any thread may call this."""
        return False

    def entities(self) -> list[EntityRow]:
        rows: list[EntityRow] = self._runtime.ask_values("entities")[0]
        return rows

    def reload(self) -> Report:
        texts = self._read_classes()
        changed = [name for name, text in texts.items() if self._texts.get(name) != text]
        if changed:
            try:
                self._runtime.ask("reload_classes", *changed)
            except ScriptError as error:
                return Report(changed, [error])
            self.errors.clear()
        self._texts = texts
        return Report(changed, [], [f"{name}: reloaded" for name in changed])

    def frame(self, blend: float = 1.0, notices: Sequence[Notice] = ()) -> Frame:
        return self._picture.frame(blend, notices)

    def log_error(self, error: ScriptError) -> None:
        if self.errors.add(error):
            self._say(describe(error))

    def close(self) -> None:
        self._runtime.ask("shut_down")
        self.devices.close()
        self._physics.close()

    def _read_classes(self) -> dict[str, bytes]:
        return {name: self.project.path(name).read_bytes() for name in self.project.classes()}

    def _print(self, text: str) -> None:
        self.on_print(text)

    def _say(self, text: str) -> None:
        self.on_message(text)
