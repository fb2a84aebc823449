"""What the input and the panels share: the way to the world, and the state of the tools that is no part of it."""

import contextlib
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
from moonbox.render.viewport import Viewport
from moonbox.repl.console import Console
from moonbox.repl.link import Reply
from moonbox.repl.screen import Screen
from moonbox.sim.session import Session

OVERLAYS = ("shapes", "centres", "contacts", "joints", "velocities", "sleepers", "timing")
JOINTS = ("pivot", "weld", "rope", "spring")

_NOTICE_SHOWN = 6.0  # seconds
_PATIENCE = 10.0  # seconds that a line may run: the window is frozen meanwhile, so no key could stop it


class Code(str):
    """Lua, where a plain str would be quoted."""

    __slots__ = ()


class Tool(NamedTuple):
    """What the left button does."""

    kind: str = "hand"  # or "join" or "spawn"
    name: str = ""  # of the joint or the class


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
        self.tool = Tool()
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
        self._notice: Notice | None = None
        self._notice_until = 0.0

    def ask(self, question: str, *arguments: object) -> list[Any]:
        """One of lua/editor/questions.lua's. Raises ScriptError."""
        return self.session.simulation.ask(f"editor.questions.{question}", *arguments)

    def do(self, action: str, *arguments: object) -> None:
        """One of lua/editor/actions.lua's."""
        self.run(f"Tools.Do({', '.join(map(literal, (action, *arguments)))})")

    def run(self, line: str, report: str = "") -> None:
        """Queues a line of Lua. Its error is shown, or else `report`."""

        def finish(future: Future[Reply]) -> None:
            self.changes += 1
            if message := future.result().message:
                self._tell(Notice(re.sub(r"^window:\d+: ", "", message), "error"))
            elif report:
                self._tell(Notice(report, "report"))

        self._console.run(line, Screen()).add_done_callback(finish)

    def notices(self) -> list[Notice]:
        trouble = [Notice(f"{self.status.title}: {self.status.trouble}", "error")] if self.status.trouble else []
        return trouble + ([self._notice] if self._notice and time.monotonic() < self._notice_until else [])

    @property
    def viewport(self) -> Viewport:
        return Viewport.fit(self.camera.over(self.game_camera), WINDOW_SIZE)

    @property
    def point(self) -> tuple[float, float]:
        """The world point under the pointer."""
        return self.viewport.to_world(*self.pointer)

    def _tell(self, notice: Notice) -> None:
        self._notice, self._notice_until = notice, time.monotonic() + _NOTICE_SHOWN
