"""The REPL on a terminal. The terminal stays raw throughout, so Ctrl-C is a key and never a signal."""

import asyncio
import contextlib
import functools
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from prompt_toolkit.application import in_terminal
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.input.typeahead import get_typeahead, store_typeahead
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys

from moonbox.repl.editing import new_editor
from moonbox.repl.link import WATCH_INTERVAL, Gone, Link, Reply
from moonbox.repl.screen import DIM, RED, Screen, has_color, safe, screen_of
from moonbox.sim.simulation import Writer, to_stderr, to_stdout

_OUTPUT_INTERVAL = 0.03  # seconds between two redrawings of the prompt under a stream of output


class Terminal:
    """`run` takes a thread for itself. Any other may call the rest."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._editor = new_editor(link)
        self._stopped = threading.Event()
        self._output_lock = threading.Lock()
        self._held: list[Callable[[], None]] | None = None  # output, while the prompt is in its way
        self._watches: list[str] = []
        self._watching = False

    def run(self) -> None:
        """Until the user leaves, the sandbox is gone or `stop` is called."""
        with self._editor.input.raw_mode(), contextlib.suppress(EOFError, Gone):
            asyncio.run(self._converse())

    def stop(self) -> None:
        self._stopped.set()

    def above(self, write: Writer) -> Writer:
        """A writer whose lines leave the prompt, and what is typed at it, whole."""

        def write_above(text: str) -> None:
            with self._output_lock:
                if self._held is None:
                    write(safe(text))
                else:
                    self._held.append(functools.partial(write, safe(text)))

        return write_above

    async def _converse(self) -> None:
        self._note("Type Lua, or :help.", DIM)
        while not self._stopped.is_set():
            try:
                entry = await self._prompt()
            except KeyboardInterrupt:
                if not self._editor.default_buffer.text:
                    self._note("To leave, type :quit or Ctrl-D.", DIM)
                continue
            if entry.strip():
                reply = await self._run(entry)
                if reply.result is not None:
                    to_stdout(reply.result)
                self._note(reply.message, RED)
                self._watching = reply.watching
                self._watches = self._watches if reply.watching else []
                if reply.leave:
                    return

    def _note(self, text: str | None, style: str) -> None:
        if text is not None:
            to_stderr(Screen(color=has_color(sys.stderr)).paint(text, style))

    async def _prompt(self) -> str:
        def start_tasks() -> None:
            self._editor.app.create_background_task(self._attend())
            self._editor.app.create_background_task(self._follow_watches())

        self._hold_output(True)
        try:
            return await self._editor.prompt_async(self._message, pre_run=start_tasks, handle_sigint=False)
        finally:
            self._hold_output(False)

    def _message(self) -> StyleAndTextTuples:
        watches = [] if self._editor.app.is_done else self._watches
        return [*(("class:watch", f"{line}\n") for line in watches), ("class:prompt", "lua> ")]

    def _hold_output(self, hold: bool) -> None:
        """Writes what was held so far."""
        with self._output_lock:
            for write in self._held or ():
                write()
            self._held = [] if hold else None

    async def _attend(self) -> None:
        while not self._stopped.is_set():
            if self._held:
                async with in_terminal():
                    self._hold_output(True)
            await asyncio.sleep(_OUTPUT_INTERVAL)
        if not self._editor.app.is_done:
            self._editor.app.exit(exception=EOFError)

    async def _follow_watches(self) -> None:
        with contextlib.suppress(Gone):
            while self._watching:
                future = self._link.watches()
                while not await _is_done_soon(future):
                    pass
                self._watches = future.result()
                self._editor.app.invalidate()
                await asyncio.sleep(WATCH_INTERVAL)

    async def _run(self, entry: str) -> Reply:
        """Meanwhile Ctrl-C stops the entry, and other keys wait for the next prompt."""
        keyboard = self._editor.input
        future = self._link.run(entry, screen_of(sys.stdout))
        interrupted = False

        def take(keys: list[KeyPress]) -> None:
            nonlocal interrupted
            for key in keys:
                if key.key == Keys.ControlC:
                    interrupted = True
                    get_typeahead(keyboard)
                else:
                    store_typeahead(keyboard, [key])

        take(get_typeahead(keyboard))
        with keyboard.attach(lambda: take(keyboard.read_keys())):
            while not await _is_done_soon(future):
                if self._stopped.is_set() or keyboard.closed:
                    raise EOFError
                if interrupted:
                    self._link.interrupt()
        return future.result()


async def _is_done_soon(future: Future[Any]) -> bool:
    """Polls, since asyncio.wrap_future would cancel the job, or call into a loop that has closed."""
    await asyncio.sleep(0.005)
    return future.done()
