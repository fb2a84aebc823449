"""One user's conversation with a session, whatever the front end."""

import itertools
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

from moonbox.core.errors import Refusal, ScriptError, describe
from moonbox.render import RenderError
from moonbox.repl import commands
from moonbox.repl.formats import as_json
from moonbox.repl.link import Reply
from moonbox.repl.printing import show_parts
from moonbox.repl.screen import Screen, one_line, safe
from moonbox.sim.session import Session

T = TypeVar("T")

_numbers = itertools.count(1)


class Console:
    """A Link with its own locals, `_`, watches and last table. Its other methods are for the world's thread.

    `folder` is where its files go, `name` is what errors call its code, and each entry runs inside `around()`.
    """

    def __init__(
        self,
        session: Session,
        folder: Path = Path(),
        name: str = "repl",
        around: Callable[[], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        self.session = session
        self.folder = folder
        self.watched: dict[str, str | None] = {}  # by expression: None, or why it is no longer worked out
        self.leaving = False
        self._name = name
        self._around = around
        self._number = next(_numbers)
        self._lock = threading.Lock()  # keeps an interrupt from reaching the hook that runs after the entry
        self._in_script = False
        self._interrupts = 0
        self._interrupts_when_sent = 0  # of the entry that is running

    def run(self, entry: str, screen: Screen) -> Future[Reply]:
        return self.submit(lambda: self.answer(entry, screen))

    def submit(self, work: Callable[[], T]) -> Future[T]:
        """Queues some work as an entry is queued."""
        interrupts = self._interrupts

        def job() -> T:
            self._interrupts_when_sent = interrupts
            with self._around():
                return work()

        return self.session.submit(job)

    def interrupt(self) -> None:
        with self._lock:
            self._interrupts += 1
            if self._in_script:
                self.session.simulation.interrupt()

    def complete(self, text: str) -> Future[list[str]]:
        return self.session.submit(lambda: self._completions(text))

    def watches(self) -> Future[list[str]]:
        return self.session.submit(lambda: [self.watch_line(code) for code in self.watched])

    def close(self) -> None:
        self.interrupt()
        self.session.submit(lambda: self._ask("close"))

    def answer(self, entry: str, screen: Screen) -> Reply:
        def work() -> str | None:
            with self._journaled(entry):
                if commands.is_command(entry):
                    return commands.run(self, entry, screen)
                return self.show("line", screen, self._name, entry)

        return self.reply_of(work)

    def reply_of(self, work: Callable[[], str | None]) -> Reply:
        result = message = None
        try:
            result = work()
        except ScriptError as error:
            message = safe(describe(error))
        except (Refusal, RenderError) as refusal:
            message = safe(str(refusal))
        leave = self.leaving or self.session.simulation.pace.quit
        return Reply(result, message, message is None, bool(self.watched), leave)

    def show(self, request: str, screen: Screen, *arguments: object) -> str | None:
        """Makes a request that answers with a line's values, and gives them as the screen wants them."""
        if screen.json:
            values = self.ask(request, None, *arguments)
            return as_json(values if len(values) > 1 else next(iter(values), None))
        parts = self.ask(request, {"rows": screen.rows, "width": screen.width}, *arguments)
        return show_parts(parts, screen) if parts else None

    def ask(self, request: str, *arguments: object) -> list[Any]:
        """Makes one of console.lua's requests, or another by its full name. An interrupt may stop it."""
        with self._lock:
            self.check_interrupt()
            self._in_script = True
        try:
            return self._ask(request, *arguments)
        finally:
            with self._lock:
                self._in_script = False

    def step(self, ticks: int) -> None:
        for _ in range(ticks):
            self.check_interrupt()
            self.session.simulation.tick()
            if self.session.simulation.pace.quit:
                break

    def forget_interrupts(self) -> None:
        """For a caller of `answer`, before the next entry."""
        self._interrupts_when_sent = self._interrupts

    def check_interrupt(self) -> None:
        if self._interrupts != self._interrupts_when_sent:
            raise Refusal("Interrupted.")

    def watch_line(self, code: str) -> str:
        try:
            value = self.watched[code] or self._ask("watch", code)[0]
        except ScriptError as error:
            value = self.watched[code] = f"stopped: {error.message}"
        return one_line(f"{code} = {value}")

    def _journaled(self, entry: str) -> AbstractContextManager[None]:
        """The other commands only look, or else pause, tick and reload, which the recording hooks see too."""
        if not commands.has_values(entry):
            return nullcontext()
        self.check_interrupt()
        return self.session.simulation.recording_hooks.line(self._number, self._name, entry)

    def _completions(self, text: str) -> list[str]:
        if commands.is_command(text) and " " not in text:
            return [name for name in commands.COMMANDS if name.startswith(text[1:])]
        try:
            return list(self._ask("complete", text)[0])
        except ScriptError:
            return []

    def _ask(self, request: str, *arguments: object) -> list[Any]:
        simulation = self.session.simulation
        return simulation.ask(request if "." in request else f"console.console.{request}", self._number, *arguments)
