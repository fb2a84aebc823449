"""The window on the desktop."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from moonbox.core.device_events import Cue, InputEvent
from moonbox.core.frame import WINDOW_SIZE, Display, Frame, Sight
from moonbox.render.desktop import desktop_of
from moonbox.render.errors import RenderError, drawing, starting_gl
from moonbox.render.native import has_display, native_window
from moonbox.render.speaker import Speaker

if TYPE_CHECKING:
    from PIL.Image import Image


class Window:
    """A resizable 1280×720 window, with more pixels than that on a HiDPI screen, driven by its owner's loop.

    `closed` turns true when the user asks to close it. It stays usable, for a last `capture`, until `close`.
    """

    def __init__(self, title: str, *, vsync: bool) -> None:
        if not has_display():
            raise RenderError("There is no display to open a window on. Set DISPLAY, or use --headless.")
        self.closed = False
        self._title = title  # unless a script gives one
        self._is_unshown = False  # whether a frame has been started, and is not on the screen yet
        with starting_gl():
            self._native = native_window(WINDOW_SIZE, title, visible=True, vsync=vsync)
            from moonbox.render.controls import Controls
            from moonbox.render.pads import Pads
            from moonbox.render.renderer import Renderer  # loads OpenGL

            self._renderer = Renderer()
            self._desktop = desktop_of(self._native)
        self._controls = Controls(self._native, self._desktop)
        self._pads = Pads()
        self._speaker = Speaker()
        self._native.push_handlers(self._controls, on_close=self._on_close)

    def poll(self) -> list[InputEvent]:
        """Handle the events that have arrived, without waiting, and give those of the keys, the mouse and pads."""
        if self._native.context:
            with drawing():
                self._make_current()
                self._desktop.dispatch_events()
        return self._controls.take() + self._pads.take()

    def sight(self) -> Sight:
        """What the next frame must cover."""
        return Sight(size=self._controls.display.area(self._size())[1]) if self._native.context else Sight()

    def play(self, cues: Sequence[Cue]) -> None:
        """Start and stop sounds, without waiting."""
        self._speaker.play(cues)

    def draw(self, frame: Frame) -> None:
        """Show a frame. With vsync, this waits for the screen."""
        self.start_drawing(frame)
        self.show()

    def start_drawing(self, frame: Frame) -> None:
        """Hand a frame to OpenGL, which draws it while the caller goes on. `show`, or the next frame, shows it."""
        self.show()
        if self._native.context:
            with drawing():
                self._arrange(frame.display)
                self._make_current()
                self._renderer.draw(frame, self._size(), self._native.scale)
                self._draw_over()
                self._renderer.flush()
                self._is_unshown = True

    def show(self) -> None:
        """Wait for the frame that was started, if there is one, and put it on the screen."""
        if self._is_unshown and self._native.context:
            self._is_unshown = False
            with drawing():
                self._make_current()
                self._native.flip()

    def capture(self, frame: Frame) -> "Image":
        """The frame as the window shows it at its present size, in RGB."""
        if not self._native.context:
            raise RenderError("The window is closed, so there is nothing to capture.")
        with drawing():
            self._make_current()
            return self._renderer.capture(frame, self._size(), self._native.scale)

    def close(self) -> None:
        self.closed = True
        self._pads.close()
        self._speaker.close()
        with drawing():
            self._native.close()

    def _arrange(self, display: Display) -> None:
        before, self._controls.display = self._controls.display, display
        if display.title != before.title:
            self._native.set_caption(self._title if display.title is None else display.title)
        if display.is_fullscreen != before.is_fullscreen:
            self._native.set_fullscreen(display.is_fullscreen)

    def _draw_over(self) -> None:
        """For a subclass, to add to each frame."""

    def _make_current(self) -> None:
        from pyglet import gl

        if gl.current_context is not self._native.context:  # asking again is a round trip to the X server
            self._native.switch_to()

    def _size(self) -> tuple[int, int]:
        width, height = self._native.get_framebuffer_size()
        return max(width, 1), max(height, 1)  # a minimised window may have no pixels

    def _on_close(self) -> bool:
        self.closed = True
        return True
