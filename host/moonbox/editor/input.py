"""Turns the window's events into gestures and commands."""

from pyglet.window import BaseWindow, key, mouse

from moonbox.editor import gestures
from moonbox.editor.commands import BY_KEY
from moonbox.editor.context import Desk
from moonbox.render.controls import name_of, pointer_at

_ZOOM_STEP = 1.15  # for each notch of the wheel


class Hands:
    """The `on_` methods are pyglet's handlers. The game hears all that they do, but a click that spawns or joins."""

    def __init__(self, window: BaseWindow, desk: Desk) -> None:
        self.gesture: gestures.Gesture | None = None
        self._window = window
        self._desk = desk
        self._is_panning = False

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        prefix = "ctrl+" if modifiers & (key.MOD_CTRL | key.MOD_COMMAND) else ""
        command = BY_KEY.get(f"{prefix}{name_of(symbol)}")
        if command and self._desk.status.enabled:
            command.run(self._desk)

    def on_mouse_motion(self, x: float, y: float, *_: object) -> None:
        desk = self._desk
        before, desk.pointer = desk.pointer, pointer_at(self._window, x, y)
        if self._is_panning:
            desk.lens = desk.lens.dragged(before, desk.pointer)

    on_mouse_drag = on_mouse_motion

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> bool:
        self.on_mouse_motion(x, y)
        if not self._desk.status.enabled:
            return False
        if button != mouse.LEFT:
            self._is_panning = True
            return False
        self._let_go()
        self.gesture = gestures.begin(self._desk, shift=bool(modifiers & key.MOD_SHIFT))
        return self._desk.tool.kind != "hand"

    def on_mouse_release(self, x: float, y: float, button: int, _modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        if button == mouse.LEFT:
            self._let_go()
        else:
            self._is_panning = False

    def on_mouse_scroll(self, x: float, y: float, _sideways: float, notches: float) -> None:
        self.on_mouse_motion(x, y)
        if self._desk.status.enabled:
            self._desk.lens = self._desk.lens.zoomed(_ZOOM_STEP**notches, self._desk.pointer)

    def on_deactivate(self) -> None:
        self._is_panning = False
        self._let_go()

    def _let_go(self) -> None:
        if self.gesture:
            self.gesture.follow()
            self.gesture.end()
        self.gesture = None
