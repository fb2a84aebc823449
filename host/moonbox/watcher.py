"""Notices that a project's files were saved."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from pathlib import Path


@contextlib.contextmanager
def watching(folder: Path, on_change: Callable[[], object]) -> Iterator[None]:
    """Calls `on_change` from another thread."""
    import watchfiles

    stop = threading.Event()

    def watch() -> None:
        for _ in watchfiles.watch(folder, step=15, stop_event=stop):
            on_change()

    thread = threading.Thread(target=watch, name="watcher", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
