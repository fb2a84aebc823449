"""What signals do to a live session."""

import contextlib
import signal
import threading
from collections.abc import Iterator

from moonbox.repl.console import Console
from moonbox.sim.session import Session

_GRACE = 0.3  # seconds that a signal leaves a tick to end by itself
_ENDING = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")  # Windows has no SIGHUP, and only Windows has SIGBREAK


@contextlib.contextmanager
def handling_signals(session: Session, at_terminal: Console | None) -> Iterator[None]:
    """A signal ends the run in good order, whatever a script is doing. At a terminal's REPL, SIGINT stops the line."""
    ended = threading.Event()

    def stop_scripts() -> None:
        while not ended.wait(_GRACE):
            session.simulation.interrupt()

    def handle(number: int, _frame: object) -> None:
        if at_terminal and number == signal.SIGINT:
            threading.Thread(target=at_terminal.interrupt, daemon=True).start()  # this thread may hold its lock
        else:
            session.quit()
            threading.Thread(target=stop_scripts, daemon=True).start()

    numbers = [getattr(signal, name) for name in _ENDING if hasattr(signal, name)]
    numbers = [number for number in numbers if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN]
    handlers = [signal.signal(number, handle) for number in numbers]
    try:
        yield
    finally:
        ended.set()
        for number, handler in zip(numbers, handlers, strict=True):
            signal.signal(number, handler)
