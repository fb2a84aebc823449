"""X11, and Wayland through it."""

import ctypes
import locale
import time
from typing import Any

from moonbox.render.desktop.base import PC_POSITIONS, Desktop, PhysicalKey

_FIRST_KEYCODE = 8  # what X adds to a scancode
_FUNCTION_KEYSYMS = range(0xFD00, 0x10000)  # with the dead keys and the pad
_UNICODE_KEYSYM = 0x1000000  # plus the code point
_PATIENCE = 1.0  # seconds for the clipboard's owner to answer


class X11(Desktop):
    def __init__(self, window: Any) -> None:
        from pyglet.libs.x11 import xlib

        super().__init__(window)
        self._xlib: Any = xlib
        self._typed, window._event_text_symbol = window._event_text_symbol, self._text_and_symbol

    def dispatch_events(self) -> None:
        """pyglet's own leaves out the clipboard's events, so that a program that pasted would wait for ever."""
        super().dispatch_events()
        window, xlib, event = self._window, self._xlib, self._xlib.XEvent()
        for wanted in (xlib.SelectionClear, xlib.SelectionRequest):
            while xlib.XCheckTypedWindowEvent(window._x_display, window._window, wanted, ctypes.byref(event)):
                window.dispatch_platform_event(event)

    def get_clipboard(self) -> str:
        """pyglet calls `dispatch_platform_event` for as long as it waits, which is the only way to end the wait."""
        deadline = time.monotonic() + _PATIENCE

        def wait(_event: object) -> None:
            if time.monotonic() > deadline:
                raise TimeoutError
            time.sleep(0.001)

        self._window.dispatch_platform_event = wait
        try:
            return super().get_clipboard()
        except (TimeoutError, UnicodeDecodeError):
            return ""
        finally:
            del self._window.dispatch_platform_event

    def set_clipboard(self, text: str) -> None:
        super().set_clipboard(_MeasuredInBytes(text))

    def _text_and_symbol(self, event: Any) -> tuple[str | None, int | None]:
        """pyglet names a key by what it types, so one that is let go under Shift would seem to repeat ever after."""
        code = event.xkey.keycode  # first, since the key that ends a composed letter has it wiped
        text, symbol = self._typed(event)
        plain, shifted = (self._xlib.XKeycodeToKeysym(self._window._x_display, code, level) for level in (0, 1))
        position = PC_POSITIONS.get(code - _FIRST_KEYCODE)
        self._key = PhysicalKey(code, position, self._character(plain), self._character(shifted))
        return text, plain if symbol and (self._key.plain or position) else symbol

    def _character(self, keysym: int) -> str:
        if keysym in _FUNCTION_KEYSYMS:
            return ""
        if keysym <= 0xFF or 0 <= keysym - _UNICODE_KEYSYM < 0x110000:
            return chr(keysym % _UNICODE_KEYSYM) if keysym else ""
        typed = ctypes.create_string_buffer(8)
        symbol = ctypes.byref(self._xlib.KeySym(keysym))
        self._xlib._lib.XkbTranslateKeySym(self._window._x_display, symbol, 0, typed, len(typed), None)
        return typed.value.decode(locale.getencoding(), errors="ignore")


class _MeasuredInBytes(str):
    """pyglet hands over as many bytes of UTF-8 as `len` says, which would cut the end off any text but ASCII."""

    __slots__ = ()

    def __len__(self) -> int:
        return len(self.encode())
