"""macOS. pyglet/app/cocoa.py is what this has to agree with."""

import functools
import importlib
import signal
import threading
from typing import Any

from moonbox.render.desktop.base import Desktop, PhysicalKey, positions
from moonbox.render.errors import RenderError

_POSITIONS = positions({0: "asdfhgzxcv", 11: "bqweryt123465=97-80]ou[ip", 37: "lj'k;\\,/nm.", 50: "`"})
_SECTION = 10  # the code of a key that US keyboards lack
_KEY_EVENTS = (10, 11)  # NSEventTypeKeyDown and NSEventTypeKeyUp; to ask another for its characters is fatal
_SHIFT = 1 << 17
_TERMINATE_CANCEL = 0


def load_application() -> None:
    """Call before anything else imports pyglet.app, which points two signals at `terminate:`, past all clean-up."""
    if threading.current_thread() is not threading.main_thread():
        raise RenderError("On macOS only the main thread can start drawing. Take the first screenshot there.")
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        importlib.import_module("pyglet.app")
    finally:
        for number, handler in handlers.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)


class Cocoa(Desktop):
    def __init__(self, window: Any) -> None:
        super().__init__(window)
        self._application = _launch()

    def current_key(self) -> PhysicalKey | None:
        from pyglet.libs.darwin import cocoapy

        event = self._application.currentEvent()
        if not event or event.type() not in _KEY_EVENTS:
            return None
        code = event.keyCode()
        if code not in _POSITIONS and code != _SECTION:
            return None
        typed = (event.charactersByApplyingModifiers_(modifiers) for modifiers in (0, _SHIFT))
        as_text: Any = cocoapy.cfstring_to_string
        plain, shifted = ((each and as_text(each)) or "" for each in typed)
        return PhysicalKey(code, _POSITIONS.get(code), plain, shifted)


@functools.cache
def _launch() -> Any:
    """Gives the NSApplication, for which Cmd-Q and the Dock's Quit now do what a window's close button does."""
    from pyglet import app
    from pyglet.app import cocoa
    from pyglet.libs.darwin import cocoapy

    def applicationShouldTerminate_(_delegate: object, _sender: object) -> int:  # the name is its selector
        for window in list(app.windows):
            window.dispatch_event("on_close")
        return _TERMINATE_CANCEL

    loop: Any = app.platform_event_loop
    delegate_class: Any = cocoa._AppDelegate_Implementation._AppDelegate
    delegate_class.method(cocoapy.NSUIntegerEncoding + b"@")(applicationShouldTerminate_)
    loop.start()  # which finishes launching, and brings the window to the front
    return loop.NSApp
