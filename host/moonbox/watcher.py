"""Notices that a project's files were saved."""

import contextlib
import threading
from collections.abc import Iterator

from moonbox.session import Session


@contextlib.contextmanager
def watching(session: Session) -> Iterator[None]:
    """While this lasts, saved files reload."""
    import watchfiles

    stop = threading.Event()

    def watch() -> None:
        for _ in watchfiles.watch(session.simulation.project.root, step=15, stop_event=stop):
            session.submit(session.reload)

    thread = threading.Thread(target=watch, name="watcher", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
