"""The standard streams, which may be closed, in a narrow code page, or on a full disk."""

import contextlib
import io
import os
import sys
from collections.abc import Iterator
from typing import Any, TextIO, cast

from moonbox.cli.status import OutputError


def prepare() -> None:
    """A closed stream becomes the null device, or else the next file to be opened would take its descriptor."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode, closefd=False))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows a pipe or a file would get a code page that lacks most letters.
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")


class _Checked:
    """A stream whose every failure is a BrokenPipeError, which each part of moonbox takes for the end of the run."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.failure: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._checking():
            return self._stream.write(text)

    def flush(self) -> None:
        with self._checking():
            self._stream.flush()

    @contextlib.contextmanager
    def _checking(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = self.failure or error
            raise BrokenPipeError from error


@contextlib.contextmanager
def checked_stdout() -> Iterator[None]:
    """Raises OutputError at its end if a write failed, on any thread, unless that was because the reader had left."""
    stdout = _Checked(sys.stdout)
    try:
        with contextlib.redirect_stdout(cast(TextIO, stdout)):
            yield
    finally:
        with contextlib.suppress(BrokenPipeError):
            stdout.flush()
        if stdout.failure:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # for Python's own flush as it exits
            if not isinstance(stdout.failure, BrokenPipeError):
                raise OutputError(f"cannot write to standard output: {stdout.failure.strerror}.")
