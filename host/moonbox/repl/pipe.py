"""The REPL on a pipe or a file: no prompts."""

import contextlib
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from typing import TypeVar

from moonbox.bridge import is_incomplete
from moonbox.repl.commands import is_command
from moonbox.repl.link import WATCH_INTERVAL, Gone, Link, print_reply
from moonbox.repl.screen import screen_of
from moonbox.sim.simulation import to_stdout

T = TypeVar("T")

_LOOK_UP_INTERVAL = 0.05  # seconds between two checks that an answer may still come


class Reader:
    """Prints each entry's reply, and each watched value that has changed."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self.has_failed = False  # whether an entry has
        self._turn = threading.Lock()  # held from a question until its answer is printed
        self._closed = threading.Event()
        self._watches: list[str] = []  # as last printed

    def read(self) -> bool:
        """Runs standard input to its end, or until an entry leaves. Gives whether one did. Raises Gone."""
        threading.Thread(target=self._poll, name="watches", daemon=True).start()
        return any(map(self._run, _entries()))

    def close(self) -> None:
        """Waits until an answer that has come is printed."""
        self._closed.set()
        with self._turn:
            pass

    def _run(self, entry: str) -> bool:
        with self._turn:
            reply = self._wait(self._link.run(entry, screen_of(sys.stdout)))
            self.has_failed |= not reply.ok
            print_reply(reply)
            self._watches = [*self._watches, reply.result or ""] if reply.watching and not reply.leave else []
            self._print_changes()
        return reply.leave

    def _poll(self) -> None:
        with contextlib.suppress(Gone, BrokenPipeError):
            while not self._closed.wait(WATCH_INTERVAL):
                with self._turn:
                    self._print_changes()

    def _print_changes(self) -> None:
        if self._watches:
            lines = self._wait(self._link.watches())
            for line in lines:
                if line not in self._watches:
                    to_stdout(line)
            self._watches = lines

    def _wait(self, future: Future[T]) -> T:
        while future.done() or not self._closed.is_set():
            with contextlib.suppress(TimeoutError):
                return future.result(_LOOK_UP_INTERVAL)
        raise Gone


def _entries() -> Iterator[str]:
    entry = ""
    # Unbuffered, since Python cannot shut down while a thread waits inside a buffered read.
    # Input that cannot be read, as under nohup, has ended.
    with contextlib.suppress(OSError), open(0, "rb", buffering=0, closefd=False) as stdin:
        for line in stdin:
            entry += line.decode("utf-8-sig", errors="replace")
            if is_command(entry) or not is_incomplete(entry):
                yield entry
                entry = ""
    if entry:
        yield entry.rstrip()
