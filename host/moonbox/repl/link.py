"""What a front end needs of a console, whether that is in this process or in another."""

from concurrent.futures import Future
from dataclasses import dataclass
from typing import Protocol

from moonbox.repl.screen import Screen
from moonbox.sim.simulation import to_stderr, to_stdout

WATCH_INTERVAL = 0.25  # seconds between two looks at the watched values


@dataclass(frozen=True)
class Reply:
    result: str | None = None  # for stdout
    message: str | None = None  # for stderr
    ok: bool = True
    watching: bool = False  # whether `Link.watches` has anything to say
    leave: bool = False


class Gone(Exception):
    """The sandbox has ended."""


class Link(Protocol):
    """Any thread may call these. A future may fail with Gone."""

    def run(self, entry: str, screen: Screen) -> Future[Reply]:
        """Runs a command, or Lua."""

    def interrupt(self) -> None:
        """Stops the entries that were sent so far, and nothing else."""

    def complete(self, text: str) -> Future[list[str]]:
        """The words that could replace the letters, digits and underscores with which `text` ends."""

    def watches(self) -> Future[list[str]]:
        """A line for each watched expression, as it is now."""


def print_reply(reply: Reply) -> bool:
    """Gives whether it is ok."""
    if reply.result is not None:
        to_stdout(reply.result)
    if reply.message is not None:
        to_stderr(reply.message)
    return reply.ok
