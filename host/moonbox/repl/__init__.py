"""The REPL. It reads on a thread of its own, and its lines run between ticks."""

import contextlib
import os
import sys
import threading
from collections.abc import Iterator

from moonbox.repl import pipe
from moonbox.repl.lines import Lines
from moonbox.session import Session


def on_terminal() -> bool:
    """A background job that read its terminal would be stopped."""
    try:
        return sys.stdin.isatty() and (sys.platform == "win32" or os.tcgetpgrp(0) == os.getpgrp())
    except (AttributeError, OSError, ValueError):
        return False


@contextlib.contextmanager
def reading(session: Session, quit_at_end: bool) -> Iterator[None]:
    """Serves standard input. `quit_at_end` is for a pipe: the end of a terminal's input always quits."""
    lines = Lines(session, errors_count=not on_terminal())
    if on_terminal():
        from moonbox.repl import terminal

        with terminal.prompting(lines, on_end=session.quit):
            yield
        return

    def read() -> None:
        pipe.read(lines)
        if quit_at_end:
            session.quit()

    if sys.stdin and not sys.stdin.isatty():
        threading.Thread(target=read, name="repl", daemon=True).start()
    yield
