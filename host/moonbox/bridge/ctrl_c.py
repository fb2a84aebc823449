"""Holds Ctrl-C back while the world is half changed.

Python raises KeyboardInterrupt at whatever line is running. In a host function that would leave a tick half done, and
in a callback from the solver it would be lost.
"""

import _signal as signal  # type: ignore[import-not-found]  # the public wrappers take longer than a small tick
from collections.abc import Callable
from typing import Self


class DeferredCtrlC:
    """Ctrl-C in its `with` block calls `hurry`, and is raised as the block ends. A program's own handler is left be."""

    def __init__(self, hurry: Callable[[], object]) -> None:
        self.is_pressed = False
        self._hurry = hurry
        self._is_installed = False

    def __enter__(self) -> Self:
        self.is_pressed = self._is_installed = False
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            try:
                signal.signal(signal.SIGINT, self._note)
                self._is_installed = True
            except ValueError:  # this is not the main thread, which alone hears Ctrl-C
                pass
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_installed:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if self.is_pressed:
            raise KeyboardInterrupt from None

    def _note(self, *_: object) -> None:
        self.is_pressed = True
        self._hurry()
