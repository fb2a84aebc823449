"""Turns a window's key and mouse events into the simulation's."""

from pyglet.window import BaseWindow, key, mouse

from moonbox.core.device_events import InputEvent, Key, Pointer
from moonbox.core.frame import Camera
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


def name_of(symbol: int) -> str | None:
    is_latin = 0x20 < symbol < 0x7F or 0xA0 < symbol <= 0xFF
    return chr(symbol).lower() if is_latin else _NAMES.get(symbol)


def pointer_at(window: BaseWindow, x: float, y: float) -> Pointer:
    width, height = window.get_size()
    return Pointer(*Viewport.fit(Camera(), (max(width, 1), max(height, 1))).to_world(x, y))


class Controls:
    """The `on_` methods are pyglet's handlers."""

    def __init__(self, window: BaseWindow) -> None:
        self._window = window
        self._events: list[InputEvent] = []
        self._held: set[str] = set()

    def take(self) -> list[InputEvent]:
        events, self._events = self._events, []
        return events

    def on_key_press(self, symbol: int, _modifiers: int) -> bool:
        self._hold(name_of(symbol), down=True)
        return True  # ends the dispatch, before pyglet's own handler closes the window on Escape

    def on_key_release(self, symbol: int, _modifiers: int) -> None:
        self._hold(name_of(symbol), down=False)

    def on_mouse_motion(self, x: float, y: float, *_: object) -> None:
        self._events.append(pointer_at(self._window, x, y))

    on_mouse_drag = on_mouse_enter = on_mouse_motion

    def on_mouse_press(self, x: float, y: float, button: int, _modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        self._hold(_BUTTONS.get(button), down=True)

    def on_mouse_release(self, x: float, y: float, button: int, _modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        self._hold(_BUTTONS.get(button), down=False)

    def on_deactivate(self) -> None:
        """The releases will go to another window."""
        getattr(self._window, "pressed_keys", set()).clear()  # or X11's next press would be taken for a repeat
        for name in sorted(self._held):
            self._hold(name, down=False)

    def _hold(self, name: str | None, *, down: bool) -> None:
        if name and down != (name in self._held):
            self._held ^= {name}
            self._events.append(Key(name, down))
