"""What the input and the panels share: the way to the world, and the state of the tools that is no part of it."""

import contextlib
import math
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from moonbox.core.device_events import Pointer
from moonbox.core.frame import WINDOW_SIZE, Camera, Display, Notice
from moonbox.editor.camera import EditorCamera
from moonbox.editor.scrubber import Scrubber
from moonbox.render.viewport import Viewport
from moonbox.repl.commands import is_command
from moonbox.repl.console import Console
from moonbox.repl.link import Reply
from moonbox.repl.screen import Screen, counted
from moonbox.sim.session import Session

OVERLAYS = ("shapes", "centres", "contacts", "joints", "velocities", "sleepers", "timing")
JOINTS = ("pivot", "weld", "rope", "spring")
SHAPES = ("box", "circle", "polygon")

_ADVICE = {  # by a tool's kind, or its name
    "spawn": "Click to place a {}.",
    "join": "Drag from a body to another, or to empty space.",
    "box": "Drag from corner to corner.",
    "circle": "Drag from the centre to the rim.",
    "polygon": "Click each corner, and then the first again.",
}
_CHOICES = "Do it again to go on. Ctrl+E exports, and Escape cancels."
_BUILT_LATER = " To export the build, go back to now first."
_NOTICE_SHOWN = 6.0  # seconds
_PATIENCE = 10.0  # seconds that a line may run: the window is frozen meanwhile, so no key could stop it


class Code(str):
    """Lua, where a plain str would be quoted."""

    __slots__ = ()


class Tool(NamedTuple):
    """What the left button does."""

    kind: str = "hand"  # or "join", "spawn" or "draw"
    name: str = ""  # of the joint, the class or the shape


class Question(NamedTuple):
    """Asked before a build is discarded."""

    verb: str  # such as "Stop"
    text: str
    go_on: Callable[[], object]
    can_keep: bool  # not from a past that lacks some of it


class Status(NamedTuple):
    enabled: bool = True
    stopped: bool = False
    tick: int = 0
    entities: int = 0
    undo: str | None = None
    selected: int | None = None
    frozen: bool = False
    title: str = ""
    trouble: str = ""
    plots: Sequence[str] = ()
    sliders: Sequence[tuple[str, float, float, float, float]] = ()  # name, min, max, initial value and value


def literal(value: object) -> str:
    if isinstance(value, str) and not isinstance(value, Code):
        return '"' + re.sub(r'[\x00-\x1f"\\\x7f]', lambda found: f"\\{ord(found[0]):03}", value) + '"'
    if isinstance(value, bool):
        return str(value).lower()
    return "nil" if value is None else str(round(value, 3) if isinstance(value, float) else value)


def patient_console(
    session: Session, name: str, around: Callable[[], AbstractContextManager[object]] = contextlib.nullcontext
) -> Console:
    """A console whose lines are interrupted if they run on and on."""

    @contextlib.contextmanager
    def limited() -> Iterator[None]:
        alarm = threading.Timer(_PATIENCE, console.interrupt)
        alarm.start()
        try:
            with around():
                yield
        finally:
            alarm.cancel()

    console = Console(session, name=name, around=limited)
    return console


class Context:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.pace = session.simulation.pace
        self.status = Status()
        self._tool = Tool()
        self.corners: list[tuple[float, float]] = []  # of the polygon that is being drawn
        self.question: Question | None = None
        self.camera = EditorCamera()
        self.game_camera = Camera()  # in the last frame
        self.display = Display()
        self.pointer = Pointer(Camera().x, Camera().y)
        self.overlays: set[str] = set()
        self.shows_panels = True
        self.shows_help = False
        self.shows_arrows = True
        self.shows_matches = False
        self.free: tuple[float, ...] = (0, 0, *WINDOW_SIZE)  # left, bottom, right and top, between the panels
        self.changes = 0  # counts the lines that have run, so that panels know to look again
        self._console = patient_console(session, "window")
        unhurried = Console(session, name="window")  # a Rerun that was cut short would lose the rest of its input
        self.scrubber = Scrubber(session.simulation, lambda line: self.run(line, console=unhurried), self.look)
        self._notice: Notice | None = None
        self._notice_until = 0.0

    @property
    def tool(self) -> Tool:
        return self._tool

    @tool.setter
    def tool(self, tool: Tool) -> None:
        self._tool, self.corners = tool, []

    def ask(self, question: str, *arguments: object) -> list[Any]:
        """One of lua/editor/questions.lua's. Raises ScriptError."""
        return self.session.simulation.ask(f"editor.questions.{question}", *arguments)

    def ask_first(self, verb: str, go_on: Callable[[], object]) -> None:
        """Goes on, unless that would discard a build. The same again, while that is being asked, is a yes."""
        is_sure = not self.status.enabled or (self.question and self.question.verb == verb)
        is_sure = is_sure or (verb == "Stop" and self.status.stopped)
        lost = later = 0 if is_sure else self.session.simulation.runtime.ask("history.driver.built_later")[0]
        if not is_sure and verb != "Rerun":
            lost += self.ask("since_start" if verb == "Stop" else "unfiled")[0]
        text = f"{verb} would discard {counted(lost, 'part')} that you built.{_BUILT_LATER if later else ''}"
        self.question = Question(verb, text, go_on, can_keep=not later) if lost else None
        if not lost:
            go_on()

    def note_filed(self) -> None:
        """A file holds all that has been built, so that losing the world needs no question."""
        self.ask("note_filed")

    def look(self, request: str, *arguments: object) -> Future[list[Any]]:
        """Queues a request that changes nothing, but may take a while."""
        return self._console.submit(lambda: self._console.ask(request, *arguments))

    def do(self, action: str, *arguments: object, then: Callable[[], None] | None = None) -> None:
        """One of lua/editor/actions.lua's."""
        self.run(f"Tools.Do({', '.join(map(literal, (action, *arguments)))})", then=then)

    def run(
        self, line: str, report: str = "", then: Callable[[], object] | None = None, console: Console | None = None
    ) -> Future[Reply]:
        """Queues a line of Lua, or a command. Its error is shown; or else `report` or the command's answer is."""

        def finish(future: Future[Reply]) -> None:
            self.changes += 1
            reply = future.result()
            if reply.message:
                self.tell(Notice(re.sub(r"^window:\d+: ", "", reply.message), "error"))
                return
            if said := reply.result if is_command(line) else report:
                self.tell(Notice(said, "report"))
            if then:
                then()

        future = (console or self._console).run(line, Screen())
        future.add_done_callback(finish)
        return future

    def notices(self, has_panels: bool) -> list[Notice]:
        notices = [Notice(f"{self.status.title}: {self.status.trouble}", "error")] if self.status.trouble else []
        if self._notice and time.monotonic() < self._notice_until:
            notices.append(self._notice)
        if self.question and not has_panels:
            notices.append(Notice(f"{self.question.text} {_CHOICES}", "warning"))
        if advice := _ADVICE.get(self.tool.kind) or _ADVICE.get(self.tool.name):
            notices.append(Notice(f"{advice.format(self.tool.name)} Escape ends.", "hint"))
        return notices + self.scrubber.notices()

    @property
    def viewport(self) -> Viewport:
        return Viewport.fit(self.camera.over(self.game_camera), WINDOW_SIZE)

    @property
    def point(self) -> tuple[float, float]:
        """The world point under the pointer."""
        x, y = self.viewport.to_world(*self.pointer)
        return self.rounded(x), self.rounded(y)

    def rounded(self, length: float) -> float:
        """To the digits that a pointer can tell apart, so that what is built has the numbers that one would type."""
        return round(length, max(math.ceil(math.log10(self.viewport.scale) - 0.2), 0))

    def tell(self, notice: Notice) -> None:
        self._notice, self._notice_until = notice, time.monotonic() + _NOTICE_SHOWN
