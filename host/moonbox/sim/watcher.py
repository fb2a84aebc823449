"""Notices that a project's files were saved."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from moonbox.core.errors import ScriptError
from moonbox.sim import savefile
from moonbox.sim.session import Session

_QUIET = 8  # milliseconds without an event that end a burst of saves
_LONGEST_BURST = 400  # milliseconds
_SLOW_POLL = 1000  # milliseconds; network and container mounts give no events, and say nothing of it
_BREATH = 0.02  # seconds
_ENGINES = 2  # that a reload takes
_WRITING = 0.25  # seconds that an empty file is given to be filled


@contextlib.contextmanager
def watching(session: Session) -> Iterator[None]:
    """While this lasts, saved files reload. An event only prompts a look: a reload compares the files' contents."""
    for _ in range(_ENGINES):  # right after the first frame, when nothing has moved that could be seen to stutter
        session.submit(lambda: _start_engine(session))
    stop = threading.Event()
    thread = threading.Thread(target=_watch, args=(session, stop), name="watcher", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _watch(session: Session, stop: threading.Event) -> None:
    def call(job: Callable[[], Any]) -> Any:
        future = session.submit(job)
        while not stop.is_set():
            with contextlib.suppress(TimeoutError):
                return future.result(0.05)
        return None

    while not stop.is_set():
        folders = call(session.simulation.folders) or set()
        for saved in _saves(folders, session.simulation.recording_hooks.written, stop):
            if any(map(_is_being_written, saved)):
                stop.wait(_WRITING)
            call(session.reload if saved else session.reload_if_touched)
            if call(session.simulation.folders) != folders:
                break
            for _ in range(_ENGINES):  # the part of the next reload that needs no file, with a frame between its jobs
                stop.wait(_BREATH)
                call(lambda: _start_engine(session))


def _start_engine(session: Session) -> None:
    with contextlib.suppress(ScriptError):
        session.simulation.ask("reload.stage.prepare")


def _saves(folders: set[Path], ignored: Path | None, stop: threading.Event) -> Iterator[list[Path]]:
    """Gives the files of each burst of events, and an empty list each time that the slow poll is due."""
    poll_at = 0.0  # the events of an ignored file keep the timeout from coming
    try:
        import watchfiles

        for changes in watchfiles.watch(
            *folders,
            watch_filter=lambda _, path: _may_matter(Path(path)),
            recursive=False,
            step=_QUIET,
            debounce=_LONGEST_BURST,
            stop_event=stop,
            rust_timeout=_SLOW_POLL,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            saved = [Path(path) for _, path in changes if Path(path) != ignored]
            if saved or not changes or time.monotonic() >= poll_at:
                poll_at = time.monotonic() + _SLOW_POLL / 1000
                yield saved
    except (ImportError, OSError, RuntimeError):  # its library does not load, a folder went, or no watches are left
        if not stop.wait(_SLOW_POLL / 1000):
            yield []


def _may_matter(path: Path) -> bool:
    """Not editors' swap and backup files, nor what a running game writes."""
    if path.suffix == ".json" and os.path.isfile(path) and savefile.is_save(path):  # noqa: PTH113 - it never raises
        return False
    return path.name[0] not in ".#" and not path.name.endswith(("~", ".swp", ".swx", ".tmp", ".log", ".jsonl"))


def _is_being_written(path: Path) -> bool:
    try:
        return path.stat().st_size == 0
    except OSError:  # gone, perhaps only until an editor has renamed its new copy
        return path.suffix == ".lua"
