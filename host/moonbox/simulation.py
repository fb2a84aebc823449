"""One running project: it owns the parts, and is all that the front ends talk to. script/lua/tick.lua is its tick."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from moonbox.errors import ErrorLog, ScriptError, describe
from moonbox.frame import Camera, Frame, Notice
from moonbox.pace import Pace
from moonbox.physics import Universe
from moonbox.picture import Picture
from moonbox.project import Project
from moonbox.script import EntityRow, Host, Runtime
from moonbox.sprites import Sprites


def to_stdout(text: str) -> None:
    print(text, flush=True)


def to_stderr(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Simulation:
    def __init__(self, project: Project, seed: int, args: Mapping[str, object]) -> None:
        self.project = project
        self.pace = Pace()
        self.errors = ErrorLog()
        self.on_print: Callable[[str], None] = to_stdout
        self.on_message: Callable[[str], None] = to_stderr
        self._physics = Universe()
        self._sprites = Sprites(project)
        self._picture = Picture()
        host = Host(project, self._physics, self._sprites, self.pace, self._print, self._say, self.log_error)
        self._runtime = Runtime(host, seed, args)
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

    def entities(self) -> list[EntityRow]:
        rows: list[EntityRow] = self._runtime.ask_values("entities")[0]
        return rows

    def reload(self) -> list[str]:
        """Runs the class files that have changed, and gives their names. Raises ScriptError."""
        texts = self._read_classes()
        changed = [name for name, text in texts.items() if self._texts.get(name) != text]
        if changed:
            self._runtime.ask("reload_classes", *changed)
            self.errors.clear()
        self._texts = texts
        return changed

    def frame(self, blend: float = 1.0, notices: Sequence[Notice] = ()) -> Frame:
        self._picture.update(*self._runtime.ask("looks"))
        poses = self._physics.mirror.poses(self._picture.slots, blend)
        return Frame(self._picture.pieces, poses, self._sprites.pictures, Camera(), notices)

    def log_error(self, error: ScriptError) -> None:
        if self.errors.add(error):
            self._say(describe(error))

    def close(self) -> None:
        self._physics.close()

    def _read_classes(self) -> dict[str, bytes]:
        return {name: self.project.path(name).read_bytes() for name in self.project.classes()}

    def _print(self, text: str) -> None:
        self.on_print(text)

    def _say(self, text: str) -> None:
        self.on_message(text)
