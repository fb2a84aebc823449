"""Paints a crowd of particles straight into a software renderer's pixels, with kernel/splats.c.

llvmpipe takes longer to set up, bin and shade a small point, even of one flat colour, than that takes to paint it.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image
from pyglet import gl

from moonbox.core.frame import Kind, Run
from moonbox.physics.library import splat
from moonbox.render.atlas import Request, bands
from moonbox.render.mipmaps import choose_mipmaps, enlarged, octave_of, tally
from moonbox.render.programs import LARGEST_POINT, Programs
from moonbox.render.viewport import Viewport

_PIXELS_A_PARTICLE = 400  # that can be read and written back in the time that llvmpipe draws one
_MOST_TEXELS = 4096 * 4096  # of a crowd's mipmaps; as many more are kept for later frames
_PACK_INVERT_MESA = 0x8758  # reads the top row first, as a window holds it; writing back is then a plain copy
_FORMAT = gl.GL_BGRA, gl.GL_UNSIGNED_BYTE


class Crowd(NamedTuple):
    run: Run
    viewport: Viewport
    mipmaps: list[Request]
    mipmap_of: NDArray[np.intp]  # of each piece that is a sprite


class Splats:
    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._pixels: NDArray[np.uint32] = np.zeros(0, np.uint32)
        self._size = (0, 0)
        self._texture, self._framebuffer = gl.GLuint(), gl.GLuint()
        gl.glGenTextures(1, self._texture)
        gl.glGenFramebuffers(1, self._framebuffer)
        self._texels: dict[object, tuple[Request, NDArray[np.uint8]]] = {}  # by the key of the request

    def crowd(self, run: Run, sprites: Mapping[int, Image], viewport: Viewport) -> Crowd | None:
        """None if OpenGL would be quicker: the run has few particles in sight, or large ones."""
        (width, height), pieces = viewport.size, run.pieces
        fewest = width * height / _PIXELS_A_PARTICLE
        if not (run.is_particles and self._programs.is_software and len(pieces) >= fewest):
            return None
        step = len(pieces) // 1000 + 1  # a sample will do
        offsets = np.abs(run.poses[::step, :2] - (viewport.x, viewport.y)) * 2 * viewport.scale
        in_sight = np.count_nonzero((offsets < viewport.size).all(axis=1)) * step
        sides = pieces["geometry"][::step, 2:4] * 2 * viewport.scale
        if in_sight < fewest or sides.prod(axis=1).mean() > LARGEST_POINT**2:
            return None
        crowd = Crowd(run, viewport, *self._mipmaps(pieces, sprites, viewport.scale))
        return crowd if sum(math.prod(each.size) for each in crowd.mipmaps) <= _MOST_TEXELS else None

    def draw(self, crowd: Crowd) -> None:
        """It waits for what is behind to be drawn, and binds another texture."""
        (run, viewport, mipmaps, mipmap_of), (left, bottom) = crowd, self._programs.corner
        width, height = viewport.size
        if sum(math.prod(each.size) for each, _ in self._texels.values()) > 2 * _MOST_TEXELS:
            self._texels.clear()
        table = np.array([(self._texels_of(each).ctypes.data, *each.size) for each in mipmaps], np.intp)
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._texture)
        if self._size != viewport.size:
            self._size, self._pixels = viewport.size, np.zeros(width * height + 3, np.uint32)  # see splats.c
            gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA, width, height, 0, *_FORMAT, None)

        gl.glPixelStorei(_PACK_INVERT_MESA, True)
        gl.glReadPixels(left, bottom, width, height, *_FORMAT, self._pixels.ctypes.data)
        gl.glPixelStorei(_PACK_INVERT_MESA, False)
        view = width, height, viewport.x, viewport.y, viewport.scale, self._programs.is_pixel_art
        splat(self._pixels, *view, len(run.pieces), run.pieces, run.poses, table, mipmap_of)
        gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, 0, 0, width, height, *_FORMAT, self._pixels.ctypes.data)

        target, area = gl.GLint(), (left, bottom, left + width, bottom + height)
        gl.glGetIntegerv(gl.GL_READ_FRAMEBUFFER_BINDING, target)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self._framebuffer)
        gl.glFramebufferTexture(gl.GL_READ_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, self._texture, 0)
        gl.glBlitFramebuffer(0, height, width, 0, *area, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, target.value)

    def _mipmaps(
        self, pieces: NDArray[np.void], sprites: Mapping[int, Image], scale: float
    ) -> tuple[list[Request], NDArray[np.intp]]:
        is_sprite, mipmap_of = pieces["kind"] == Kind.SPRITE, np.zeros(len(pieces), np.intp)
        if not is_sprite.any():
            return [], mipmap_of
        chosen = slice(None) if is_sprite.all() else np.flatnonzero(is_sprite)  # a slice is quicker
        keys, image_of, _ = tally(pieces["sprite"][chosen].astype(np.intp))
        images = [sprites[key] for key in keys.tolist()]
        if self._programs.is_pixel_art:
            mipmaps, mipmap_of[chosen] = [Request(image, image.size) for image in images], image_of
        else:
            sides = pieces["geometry"][chosen, 2:4].astype(np.float32) * np.float32(2 * 2 ** octave_of(scale))
            mipmaps, mipmap_of[chosen] = choose_mipmaps(images, image_of, sides, may_enlarge=False)
            mipmaps = [enlarged(each) for each in mipmaps]
        return mipmaps, mipmap_of

    def _texels_of(self, mipmap: Request) -> NDArray[np.uint8]:
        """BGRA, premultiplied. The request is kept too, so that no other image takes its image's id."""
        if mipmap.key not in self._texels:
            rows = np.concatenate([np.asarray(band) for _, band in bands(mipmap.image, mipmap.shrunk, mipmap.size)])
            self._texels[mipmap.key] = mipmap, rows.take([2, 1, 0, 3], axis=2)
        return self._texels[mipmap.key][1]
