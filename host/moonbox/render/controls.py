"""Turns a window's key and mouse events into the simulation's."""

import string

from pyglet.window import BaseWindow, key, mouse

from moonbox.core.device_events import InputEvent, Key, Pointer, Text, Wheel
from moonbox.core.frame import Camera, Display
from moonbox.render.desktop.base import Desktop, PhysicalKey
from moonbox.render.viewport import Viewport

_BUTTONS = {mouse.LEFT: "mouse1", mouse.RIGHT: "mouse2", mouse.MIDDLE: "mouse3"}

_SAME_NAMES = """space return escape backspace tab insert delete clear up down left right home end pageup pagedown
    lshift rshift lctrl rctrl lalt ralt capslock numlock scrolllock pause sysreq menu help"""

# With Num Lock off, and always under X11, the pad's digits arrive as these.
_PAD = "INSERT END DOWN PAGE_DOWN LEFT BEGIN RIGHT HOME UP PAGE_UP"

_NAMES: dict[int, str] = {
    **{getattr(key, name.upper()): name for name in _SAME_NAMES.split()},
    **{key.F1 + index: f"f{index + 1}" for index in range(24)},
    **{key.NUM_0 + digit: f"kp{digit}" for digit in range(10)},
    **{getattr(key, f"NUM_{name}"): f"kp{digit}" for digit, name in enumerate(_PAD.split())},
    **dict.fromkeys((key.LWINDOWS, key.LCOMMAND, key.LMETA), "lgui"),
    **dict.fromkeys((key.RWINDOWS, key.RCOMMAND, key.RMETA), "rgui"),
    **dict.fromkeys((key.NUM_DECIMAL, key.NUM_DELETE), "kp."),
    key.LOPTION: "lalt",
    key.ROPTION: "ralt",
    key.MODESWITCH: "mode",
    key.PRINT: "printscreen",
    key.NUM_SEPARATOR: "kp,",
    key.NUM_DIVIDE: "kp/",
    key.NUM_MULTIPLY: "kp*",
    key.NUM_SUBTRACT: "kp-",
    key.NUM_ADD: "kp+",
    key.NUM_EQUAL: "kp=",
    key.NUM_ENTER: "kpenter",
}


def names_of(symbol: int | None, physical: PhysicalKey | None) -> list[str]:
    """All that keys.lua calls a key: its character or its name, a digit that it has under Shift, and its position."""
    _, position, plain, shifted = physical or PhysicalKey(0, plain=chr(symbol) if symbol and symbol < 0x7F else "")
    is_character = len(plain) == 1 and plain.isprintable() and plain != " "
    names = [
        plain.lower()[0] if is_character else _NAMES.get(symbol or 0),
        shifted if shifted in set(string.digits) else None,
        position and f"scan:{position}",
    ]
    return list(dict.fromkeys(filter(None, names)))


def pointer_at(window: BaseWindow, x: float, y: float, display: Display) -> Pointer:
    width, height = (max(side, 1) for side in window.get_framebuffer_size())
    density = width / max(window.get_size()[0], 1)
    return Pointer(*Viewport.of_window(Camera(), (width, height), display).to_world(x * density, y * density))


class Controls:
    """The `on_` methods are pyglet's handlers."""

    def __init__(self, window: BaseWindow, desktop: Desktop) -> None:
        self.display = Display()  # as last drawn
        self._window = window
        self._desktop = desktop
        self._events: list[InputEvent] = []
        self._held: dict[object, list[str]] = {}  # the names that each key or button had as it went down

    def take(self) -> list[InputEvent]:
        events, self._events = self._events, []
        return events

    def on_key_press(self, symbol: int | None, _modifiers: int) -> bool:
        physical = self._desktop.current_key()
        self._hold(("code", physical.code) if physical else symbol, names_of(symbol, physical))
        return True  # ends the dispatch, before pyglet's own handler closes the window on Escape

    def on_key_release(self, symbol: int | None, _modifiers: int) -> None:
        physical = self._desktop.current_key()
        self._hold(("code", physical.code) if physical else symbol, [])

    def on_mouse_motion(self, x: float, y: float, *_: object) -> None:
        self._events.append(pointer_at(self._window, x, y, self.display))

    on_mouse_drag = on_mouse_enter = on_mouse_motion

    def on_mouse_press(self, x: float, y: float, button: int, _modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        if button in _BUTTONS:
            self._hold(("button", button), [_BUTTONS[button]])

    def on_mouse_release(self, x: float, y: float, button: int, _modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        self._hold(("button", button), [])

    def on_mouse_scroll(self, x: float, y: float, sideways: float, notches: float) -> None:
        self.on_mouse_motion(x, y)
        self._events.append(Wheel(sideways, notches))

    def on_text(self, text: str) -> None:
        self._events += [Text(character) for character in text if character.isprintable()]

    def on_deactivate(self) -> None:
        """The releases will go to another window."""
        getattr(self._window, "pressed_keys", set()).clear()  # or X11's next press would be taken for a repeat
        for control in self._held:
            self._hold(control, [])

    def _hold(self, control: object, names: list[str]) -> None:
        """A name is down while any key that has it is."""
        before = self._held.get(control, [])
        self._held[control] = []
        others = {name for held in self._held.values() for name in held}
        self._held[control] = names
        self._events += [Key(name, False) for name in before if name not in {*names, *others}]
        self._events += [Key(name, True) for name in names if name not in {*before, *others}]
