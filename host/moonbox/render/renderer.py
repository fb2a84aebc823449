"""Draws a whole frame: the background, the world, its marks, and the notices over it."""

from PIL import Image
from pyglet import gl

from moonbox.core.frame import Frame
from moonbox.render.batch import Batch
from moonbox.render.layering import with_marks
from moonbox.render.marks import Marks
from moonbox.render.notices import lay_out
from moonbox.render.programs import Programs
from moonbox.render.viewport import Viewport


class Renderer:
    """Belongs to the context that was current when it was made, and is freed with it.

    A `size` is in the screen's own pixels, and `density` is how many of those make one at 96 dpi.
    """

    def __init__(self) -> None:
        self._programs = programs = Programs()
        self._world = Batch(programs)
        self._overlay = Batch(programs)
        self._marks = Marks()
        self._notices = Batch(programs)

    def draw(self, frame: Frame, size: tuple[int, int], density: float) -> None:
        corner, area = frame.display.area(size)
        if area != size:
            _clear((0, 0, 0))
            gl.glEnable(gl.GL_SCISSOR_TEST)
            gl.glScissor(*corner, *area)
        try:
            self._programs.corner, self._programs.is_pixel_art = corner, frame.display.is_pixel_art
            self._draw_game(frame, area)
        finally:
            gl.glDisable(gl.GL_SCISSOR_TEST)
        self._programs.corner, self._programs.is_pixel_art = (0, 0), False
        self._draw_notices(frame, size, density)

    def _draw_game(self, frame: Frame, size: tuple[int, int]) -> None:
        _clear(frame.display.background)
        viewport, above = Viewport.fit(frame.camera, size), None
        if len(frame.marks):
            among, above = self._marks.lay_out(frame, size)
            frame = with_marks(frame, among, viewport)
        self._world.draw(frame.pieces, frame.poses, frame.sprites, viewport, frame.runs, frame.sprite_keys)
        if above:  # in an atlas of their own, which text soon fills
            self._overlay.draw(above.pieces, above.poses, above.sprites or {}, Viewport.of_pixels(size))

    def _draw_notices(self, frame: Frame, size: tuple[int, int], density: float) -> None:
        left, bottom, right, top = (round(margin * density) for margin in frame.margins)
        free = (size[0] - left - right, size[1] - bottom - top)
        corner = Viewport(size, size[0] / 2 - left, size[1] / 2 - bottom, 1)
        self._notices.draw(*lay_out(tuple(frame.notices), free, density), corner)

    def flush(self) -> None:
        gl.glFlush()

    def capture(self, frame: Frame, size: tuple[int, int], density: float) -> Image.Image:
        """Draw into a buffer of its own: a window's pixels are undefined where it is hidden or covered."""
        framebuffer, colors = gl.GLuint(), gl.GLuint()
        gl.glGenFramebuffers(1, framebuffer)
        gl.glGenRenderbuffers(1, colors)
        try:
            gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, colors)
            gl.glRenderbufferStorage(gl.GL_RENDERBUFFER, gl.GL_RGBA8, *size)
            gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, framebuffer)
            gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_RENDERBUFFER, colors)
            if gl.glCheckFramebufferStatus(gl.GL_FRAMEBUFFER) != gl.GL_FRAMEBUFFER_COMPLETE:
                raise RuntimeError(f"OpenGL gave no {size[0]}×{size[1]} buffer to draw in")
            self.draw(frame, size, density)
            pixels = (gl.GLubyte * (size[0] * size[1] * 4))()
            gl.glReadPixels(0, 0, *size, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels)
        finally:
            gl.glDeleteFramebuffers(1, framebuffer)  # which binds the window's again
            gl.glDeleteRenderbuffers(1, colors)
        return Image.frombytes("RGB", size, bytes(pixels), "raw", "RGBX", 0, -1)  # -1: the bottom row comes first


def _clear(color: tuple[float, float, float]) -> None:
    red, green, blue = color
    gl.glClearColor(red / 255, green / 255, blue / 255, 1)
    gl.glClear(gl.GL_COLOR_BUFFER_BIT)
