"""Turns the window's events into gestures and commands."""

from pyglet.window import BaseWindow, key, mouse

from moonbox.editor import gestures
from moonbox.editor.commands import BY_KEY
from moonbox.editor.context import Context
from moonbox.render.controls import names_of, pointer_at
from moonbox.render.desktop import Desktop

_ZOOM_STEP = 1.15  # for each notch of the wheel


class EditorInput:
    """The `on_` methods are pyglet's handlers. The game hears all that they do, but a click that builds."""

    def __init__(self, window: BaseWindow, desktop: Desktop, context: Context) -> None:
        self.gesture: gestures.Gesture | None = None
        self._window = window
        self._desktop = desktop
        self._context = context
        self._is_panning = False

    def on_key_press(self, symbol: int | None, modifiers: int) -> None:
        prefix = "ctrl+" if modifiers & (key.MOD_CTRL | key.MOD_COMMAND) else ""
        for name in names_of(symbol, self._desktop.current_key()):
            if (command := BY_KEY.get(prefix + name)) and self._context.status.enabled:
                command.run(self._context)

    def on_key_release(self, _symbol: int | None, _modifiers: int) -> None:
        self._context.scrubber.release_key()

    def on_mouse_motion(self, x: float, y: float, *_: object) -> None:
        context = self._context
        before, context.pointer = context.pointer, pointer_at(self._window, x, y, context.display)
        if self._is_panning:
            context.camera = context.camera.dragged(before, context.pointer)

    on_mouse_drag = on_mouse_motion

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> bool:
        self.on_mouse_motion(x, y)
        if not self._context.status.enabled:
            return False
        if button != mouse.LEFT:
            self._is_panning = True
            return False
        self._let_go()
        self.gesture = gestures.begin(self._context, shift=bool(modifiers & key.MOD_SHIFT))
        return self._context.tool.kind != "hand"

    def on_mouse_release(self, x: float, y: float, button: int, _modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        if button == mouse.LEFT:
            self._let_go()
        else:
            self._is_panning = False

    def on_mouse_scroll(self, x: float, y: float, _sideways: float, notches: float) -> None:
        self.on_mouse_motion(x, y)
        if self._context.status.enabled:
            self._context.camera = self._context.camera.zoomed(_ZOOM_STEP**notches, self._context.pointer)

    def on_deactivate(self) -> None:
        self._context.scrubber.let_go()
        self._is_panning = False
        self._let_go()

    def _let_go(self) -> None:
        if self.gesture:
            self.gesture.follow()
            self.gesture.end()
        self.gesture = None
