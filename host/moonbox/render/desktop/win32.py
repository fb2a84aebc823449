"""Windows."""

import functools
from collections.abc import Callable
from typing import Any

from moonbox.render.desktop.base import PC_POSITIONS, Desktop, PhysicalKey

_KEY_MESSAGES = (0x100, 0x101, 0x104, 0x105)  # WM_KEYDOWN, WM_KEYUP, WM_SYSKEYDOWN and WM_SYSKEYUP
_TO_CHARACTER = 2  # MAPVK_VK_TO_CHAR
_DEAD = 1 << 31
_BESIDE_LEFT_SHIFT = 86  # the scancode of a key that US keyboards lack

_Handler = Callable[[int, int, int], int | None]


class Win32(Desktop):
    def __init__(self, window: Any) -> None:
        super().__init__(window)
        for message in _KEY_MESSAGES:
            window._event_handlers[message] = functools.partial(self._handle, window._event_handlers[message])

    def _handle(self, handler: _Handler, message: int, virtual_key: int, details: int) -> int | None:
        self._key = _key_of(virtual_key, scancode=details >> 16 & 0x1FF)  # the ninth bit marks an extended key
        try:
            return handler(message, virtual_key, details)
        finally:
            self._key = None  # Shift comes another way


def _key_of(virtual_key: int, scancode: int) -> PhysicalKey | None:
    from pyglet.libs.win32 import _user32

    if scancode not in PC_POSITIONS and scancode != _BESIDE_LEFT_SHIFT:
        return None
    typed = _user32.MapVirtualKeyW(virtual_key, _TO_CHARACTER)
    digit = chr(virtual_key) if ord("0") <= virtual_key <= ord("9") else ""  # even where it needs Shift
    return PhysicalKey(scancode, PC_POSITIONS.get(scancode), "" if not typed or typed & _DEAD else chr(typed), digit)
