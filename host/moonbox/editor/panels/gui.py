"""Dear ImGui in a pyglet window. Its lengths are pixels at 96 dpi, from the top left."""

import contextlib
import time
from collections.abc import Callable, Iterator
from importlib.resources import files

from imgui_bundle import imgui, implot
from pyglet.window import BaseWindow, key, mouse

from moonbox.render.desktop import Desktop
from moonbox.render.errors import RenderError

_BUTTONS = {mouse.LEFT: 0, mouse.RIGHT: 1, mouse.MIDDLE: 2}
_KEYS = {
    **{getattr(key, name.upper()): getattr(imgui.Key, name) for name in "acvxyz"},
    **{getattr(key, name.upper()): getattr(imgui.Key, name) for name in ("tab", "home", "end", "delete", "escape")},
    **{getattr(key, name.upper()): getattr(imgui.Key, f"{name}_arrow") for name in ("left", "right", "up", "down")},
    key.BACKSPACE: imgui.Key.backspace,
    key.RETURN: imgui.Key.enter,
    key.NUM_ENTER: imgui.Key.enter,
}
_MODIFIERS = {
    imgui.Key.mod_ctrl: key.MOD_CTRL,
    imgui.Key.mod_shift: key.MOD_SHIFT,
    imgui.Key.mod_super: key.MOD_COMMAND,
}
_SHORTCUT = key.MOD_CTRL | key.MOD_COMMAND
_FOCUS_FRAMES = 4  # that ImGui may need after a click, before it says that a field wants the keys
_FONT_SIZE = 15


class Gui:
    """The `on_` methods are pyglet's handlers. Those that give True keep the event from the hands and the game.

    `covers` says whether a point is on a panel. ImGui knows that only a frame later, which a quick click would beat.
    """

    def __init__(self, window: BaseWindow, desktop: Desktop, covers: Callable[[float, float], bool]) -> None:
        self._window = window
        self._covers = covers
        self._context = imgui.create_context()
        self._plotting = implot.create_context()
        self._io = imgui.get_io()
        self._io.set_ini_filename(None)
        system = imgui.get_platform_io()
        system.platform_get_clipboard_text_fn = lambda _: desktop.get_clipboard()
        system.platform_set_clipboard_text_fn = lambda _, text: desktop.set_clipboard(text)
        fonts = files("imgui_bundle") / "assets" / "fonts"
        self._io.fonts.add_font_from_file_ttf(str(fonts / "Roboto" / "Roboto-Regular.ttf"), _FONT_SIZE)
        self.code_font = self._io.fonts.add_font_from_file_ttf(str(fonts / "Inconsolata-Medium.ttf"), _FONT_SIZE)
        if not imgui.backends.opengl3_init("#version 330 core"):
            raise RenderError("the panels could not load OpenGL")
        self._is_awake = False
        self._drawn_at = time.perf_counter()
        self._focusing = 0
        window.push_handlers(self)

    @property
    def size(self) -> tuple[float, float]:
        width, height = self._window.get_framebuffer_size()
        return max(width, 1) / self._window.scale, max(height, 1) / self._window.scale

    @contextlib.contextmanager
    def frame(self) -> Iterator[None]:
        now = time.perf_counter()
        self._io.delta_time, self._drawn_at = max(now - self._drawn_at, 1e-6), now
        self._io.display_size = imgui.ImVec2(*self.size)
        self._io.display_framebuffer_scale = imgui.ImVec2(self._window.scale, self._window.scale)
        self._is_awake, self._focusing = True, max(self._focusing - 1, 0)
        imgui.backends.opengl3_new_frame()
        imgui.new_frame()
        if imgui.is_key_pressed(imgui.Key.enter):  # a field that stays active lets go of the keys for a frame
            self._focusing = _FOCUS_FRAMES
        yield
        imgui.render()
        imgui.backends.opengl3_render_draw_data(imgui.get_draw_data())

    def sleep(self) -> None:
        """Call in place of `frame`. Until the next one, events pass by."""
        if self._is_awake:
            self._is_awake = False
            self._io.clear_events_queue()
            self._io.clear_input_keys()
            self._io.clear_input_mouse()

    def close(self) -> None:
        imgui.backends.opengl3_shutdown()
        implot.destroy_context(self._plotting)
        imgui.destroy_context(self._context)

    def on_mouse_motion(self, x: float, y: float, *_: object) -> None:
        if self._is_awake:
            self._io.add_mouse_pos_event(*self._place(x, y))

    on_mouse_drag = on_mouse_motion

    def on_mouse_press(self, x: float, y: float, button: int, _modifiers: int) -> bool:
        self._click(x, y, button, down=True)
        is_taken = self._takes(x, y)
        self._focusing = _FOCUS_FRAMES * is_taken
        return is_taken

    def on_mouse_release(self, x: float, y: float, button: int, _modifiers: int) -> None:
        self._click(x, y, button, down=False)

    def on_mouse_scroll(self, x: float, y: float, sideways: float, notches: float) -> bool:
        if is_taken := self._takes(x, y):
            self._io.add_mouse_wheel_event(-sideways, notches)
        return is_taken

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        if not self._is_typing() or symbol in range(key.F1, key.F12 + 1):
            return False
        # ImGui takes a frame over each key among text, so it hears only of those that edit.
        if symbol in _KEYS and (modifiers & _SHORTCUT or not key.A <= symbol <= key.Z):
            for modifier, bit in _MODIFIERS.items():
                self._io.add_key_event(modifier, bool(modifiers & bit))
            self._io.add_key_event(_KEYS[symbol], True)
        return self._io.want_text_input or not modifiers & _SHORTCUT

    def on_key_release(self, symbol: int, _modifiers: int) -> None:
        if self._is_awake and symbol in _KEYS:
            for released in (_KEYS[symbol], *_MODIFIERS):
                self._io.add_key_event(released, False)

    def on_text(self, text: str) -> bool:
        if self._is_typing() and text.isprintable():
            self._io.add_input_characters_utf8(text)
        return self._is_typing()

    def on_deactivate(self) -> None:
        self._io.clear_input_keys()

    def _is_typing(self) -> bool:
        return self._is_awake and (self._io.want_text_input or self._focusing > 0)

    def _click(self, x: float, y: float, button: int, *, down: bool) -> None:
        if self._is_awake and button in _BUTTONS:
            self.on_mouse_motion(x, y)
            self._io.add_mouse_button_event(_BUTTONS[button], down)

    def _takes(self, x: float, y: float) -> bool:
        return self._is_awake and self._covers(*self._place(x, y))

    def _place(self, x: float, y: float) -> tuple[float, float]:
        (width, height), (across, up) = self.size, self._window.get_size()
        return x * width / max(across, 1), height - y * height / max(up, 1)
