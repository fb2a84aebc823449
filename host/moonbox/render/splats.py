"""Paints a crowd of particles straight into a software renderer's pixels, with kernel/splats.c.

llvmpipe takes longer to set up, bin and shade a small point, even of one flat colour, than that takes to paint it.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyglet import gl

from moonbox.core.frame import Run
from moonbox.physics.library import splat
from moonbox.render.atlas import Request, bands
from moonbox.render.mipmaps import enlarged_chain, octave_of
from moonbox.render.programs import LARGEST_POINT, Programs
from moonbox.render.viewport import Viewport

_PIXELS_A_PARTICLE = 400  # that can be read and written back in the time that llvmpipe draws one
_MOST_TEXELS = 4096 * 4096  # of a crowd's mipmaps; as many more are kept for later frames
_SPARE = 4  # pixels after each row, which splats.c may touch
_PACK_INVERT_MESA = 0x8758  # reads the top row first, as a window holds it; writing back is then a plain copy
_FORMAT = gl.GL_BGRA, gl.GL_UNSIGNED_BYTE


class Crowd(NamedTuple):
    run: Run
    viewport: Viewport
    mipmaps: list[tuple[int, Request]]  # with their sprites' keys; a sprite's largest comes first
    middle: int  # the row of pixels that has about half the particles above it


class Splats:
    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._pixels: NDArray[np.uint32] = np.zeros((0, 0), np.uint32)
        self._texture, self._framebuffer = gl.GLuint(), gl.GLuint()
        gl.glGenTextures(1, self._texture)
        gl.glGenFramebuffers(1, self._framebuffer)
        self._texels: dict[object, tuple[Request, NDArray[np.uint8]]] = {}  # by the key of the request
        self._worker = ThreadPoolExecutor(1, "splats")

    def crowd(self, run: Run, viewport: Viewport) -> Crowd | None:
        """None if OpenGL would be quicker: the run has few particles in sight, or large ones."""
        (width, height), halves = viewport.size, run.pieces["geometry"][:, 2:4]
        fewest = width * height / _PIXELS_A_PARTICLE
        if not (run.is_particles and self._programs.is_software and len(halves) >= fewest):
            return None
        step = len(halves) // 500 + 1  # a sample will do
        x, y = (run.poses[::step, :2] - (viewport.x, viewport.y)).T * viewport.scale
        y = y[(np.abs(x) < width / 2) & (np.abs(y) < height / 2)]
        if len(y) * step < fewest or halves[::step].prod(axis=1).mean() > (LARGEST_POINT / 2 / viewport.scale) ** 2:
            return None
        mipmaps = self._mipmaps(run, viewport.scale) if run.sprites else []
        if sum(math.prod(each.size) for _, each in mipmaps) > _MOST_TEXELS:
            return None
        return Crowd(run, viewport, mipmaps, int(height / 2 - y.mean()))

    def draw(self, crowd: Crowd) -> None:
        """It waits for what is behind to be drawn, and binds another texture."""
        (left, bottom), (width, height) = self._programs.corner, crowd.viewport.size
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._texture)
        if self._pixels.shape != (height, width + _SPARE):
            self._pixels = np.zeros((height, width + _SPARE), np.uint32)
            gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA, width, height, 0, *_FORMAT, None)
        _lay_out_rows(width + _SPARE)
        try:
            gl.glReadPixels(left, bottom, width, height, *_FORMAT, self._pixels.ctypes.data)
            self._paint(crowd)
            gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, 0, 0, width, height, *_FORMAT, self._pixels.ctypes.data)
        finally:
            _lay_out_rows(0)

        target, area = gl.GLint(), (left, bottom, left + width, bottom + height)
        gl.glGetIntegerv(gl.GL_READ_FRAMEBUFFER_BINDING, target)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self._framebuffer)
        gl.glFramebufferTexture(gl.GL_READ_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, self._texture, 0)
        gl.glBlitFramebuffer(0, height, width, 0, *area, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, target.value)

    def _mipmaps(self, run: Run, scale: float) -> list[tuple[int, Request]]:
        images, geometry = sorted((run.sprites or {}).items()), run.pieces["geometry"]
        if self._programs.is_pixel_art:
            return [(key, Request(image, image.size)) for key, image in images]
        longest = max(geometry[:, 2].max(), geometry[:, 3].max()) * 2 * 2 ** octave_of(scale)
        return [(key, mipmap) for key, image in images for mipmap in enlarged_chain(image, longest)]

    def _paint(self, crowd: Crowd) -> None:
        """The upper rows and the lower at the same time."""
        run, ((width, height), x, y, scale), mipmaps, middle = crowd
        if sum(math.prod(each.size) for each, _ in self._texels.values()) > 2 * _MOST_TEXELS:
            self._texels.clear()
        rows = [(key, self._texels_of(each).ctypes.data, *each.size, max(each.shrunk)) for key, each in mipmaps]
        view = width, height, x, y, scale, 2 ** octave_of(scale), self._programs.is_pixel_art
        lists = len(run.pieces), run.pieces, run.poses, len(rows), np.array(rows, np.intp)
        work: list[object] = [self._pixels, *view, *lists]
        upper = self._worker.submit(splat, 0, middle, *work)
        splat(middle, height, *work)
        upper.result()

    def _texels_of(self, mipmap: Request) -> NDArray[np.uint8]:
        """BGRA, premultiplied. The request is kept too, so that no other image takes its image's id."""
        if mipmap.key not in self._texels:
            rows = np.concatenate([np.asarray(band) for _, band in bands(mipmap.image, mipmap.shrunk, mipmap.size)])
            self._texels[mipmap.key] = mipmap, rows.take([2, 1, 0, 3], axis=2)
        return self._texels[mipmap.key][1]


def _lay_out_rows(length: int) -> None:
    """As `Splats._pixels` has them; or, with 0, as OpenGL does."""
    gl.glPixelStorei(gl.GL_PACK_ROW_LENGTH, length)
    gl.glPixelStorei(gl.GL_UNPACK_ROW_LENGTH, length)
    gl.glPixelStorei(_PACK_INVERT_MESA, length > 0)
