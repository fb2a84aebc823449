"""The REPL. A Console holds the conversation; terminal.py and pipe.py are its front ends, here or through attach."""

import contextlib
import os
import sys
import threading
from collections.abc import Iterator

from moonbox.repl import pipe
from moonbox.repl.console import Console
from moonbox.repl.link import Gone

_EXIT_SECONDS = 2.0  # for a front end to print its last reply and give the terminal back


def on_terminal() -> bool:
    """A background job that read its terminal would be stopped."""
    try:
        return sys.stdin.isatty() and (sys.platform == "win32" or os.tcgetpgrp(0) == os.getpgrp())
    except (AttributeError, OSError, ValueError):
        return False


def reading(console: Console, quit_at_end: bool) -> contextlib.AbstractContextManager[None]:
    """Serves standard input on a thread. `quit_at_end` is for a pipe: the end of a terminal's input always quits."""
    if on_terminal():
        return _prompting(console)
    return _piping(console, quit_at_end) if not sys.stdin.isatty() else contextlib.nullcontext()


@contextlib.contextmanager
def _prompting(console: Console) -> Iterator[None]:
    from moonbox.repl.terminal import Terminal

    session, simulation = console.session, console.session.simulation
    terminal = Terminal(console)

    def converse() -> None:
        try:
            with contextlib.suppress(BrokenPipeError):
                terminal.run()
        finally:
            console.interrupt()
            session.quit()

    thread = threading.Thread(target=converse, name="repl", daemon=True)
    printing, saying = terminal.above(simulation.on_print), terminal.above(simulation.on_message)
    with simulation.redirected(on_print=printing, on_message=saying):
        thread.start()
        try:
            yield
        finally:
            terminal.stop()
            thread.join(_EXIT_SECONDS)


@contextlib.contextmanager
def _piping(console: Console, quit_at_end: bool) -> Iterator[None]:
    session, reader = console.session, pipe.Reader(console)

    def read() -> None:
        leaves = True
        try:
            with contextlib.suppress(BrokenPipeError, Gone):
                leaves = reader.read() or quit_at_end
        finally:
            if leaves:
                session.quit()

    threading.Thread(target=read, name="repl", daemon=True).start()
    try:
        yield
    finally:
        reader.close()
        session.simulation.errors.ever |= reader.has_failed
