"""Any number of pieces, in a few draws."""

import math
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image
from pyglet import gl

from moonbox.frame import Kind
from moonbox.view.atlas import Atlas, Request
from moonbox.view.buffers import Quads, Table
from moonbox.view.programs import LOOKS_UNIT, POSES_UNIT, Content, Programs
from moonbox.view.viewport import Viewport

# The columns of a look, as piece.vert reads them.
_COLOR, _GEOMETRY, _KIND, _REGION = slice(0, 4), slice(4, 10), 10, slice(12, 16)

_MOST_HALVINGS = 15
_MOST_RUNS = 16  # of sprites and of shapes; past it, one draw serves both
_SOFT_EDGE = 2  # pixels that a piece may cover beyond its outline


class Batch:
    """Sends the poses in sight on every draw, and looks only when the pieces, their pictures or the scale change."""

    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._quads = Quads()
        self._poses, self._looks = Table(POSES_UNIT), Table(LOOKS_UNIT)
        self._atlas = Atlas()

        # What the looks were made from.
        self._pieces: NDArray[np.void] | None = None
        self._pictures: dict[int, Image] = {}
        self._octave = 0.0

        # Of each piece.
        self._is_sprite: NDArray[np.bool_] = np.zeros(0, bool)
        self._reach: NDArray[np.float64] = np.zeros(0)

    def draw(
        self, pieces: NDArray[np.void], poses: NDArray[np.float64], sprites: Mapping[int, Image], viewport: Viewport
    ) -> None:
        if len(pieces) == 0:
            return
        octave = round(math.log2(viewport.scale) * 4) / 4  # in steps, so that a smooth zoom seldom resends looks
        repainted = any(sprites.get(key) is not picture for key, picture in self._pictures.items())
        if pieces is not self._pieces or octave != self._octave or repainted:
            self._send_looks(pieces, sprites, octave)
        shown = self._send_poses(poses, viewport)

        self._poses.bind()
        self._looks.bind()
        self._atlas.bind()
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)  # colours are premultiplied
        for content, first, end in _runs(self._is_sprite[shown]):
            self._programs.use(content, viewport)
            self._quads.draw(first, end)

    def _send_poses(self, poses: NDArray[np.float64], viewport: Viewport) -> NDArray[np.intp]:
        """Gives the pieces that may be in sight."""
        # Made small before they become 32-bit, so that things far from the origin don't jitter.
        x, y, angle = poses[:, 0] - viewport.x, poses[:, 1] - viewport.y, poses[:, 2]
        angle = angle - np.rint(angle / math.tau) * math.tau
        half_width, half_height = ((side / 2 + _SOFT_EDGE) / viewport.scale for side in viewport.size)
        shown = np.flatnonzero(np.maximum(np.abs(x) - half_width, np.abs(y) - half_height) < self._reach)

        rows = np.empty((len(shown), 4), np.float32)
        chosen = shown if len(shown) < len(poses) else slice(None)
        rows[:, 0], rows[:, 1], rows[:, 2], rows[:, 3] = x[chosen], y[chosen], angle[chosen], shown
        if len(rows):
            self._poses.fill(rows)
        return shown

    def _send_looks(self, pieces: NDArray[np.void], sprites: Mapping[int, Image], octave: float) -> None:
        looks = np.zeros((len(pieces), _REGION.stop), np.float32)
        looks[:, _COLOR], looks[:, _GEOMETRY], looks[:, _KIND] = pieces["color"], pieces["geometry"], pieces["kind"]

        is_sprite = pieces["kind"] == Kind.SPRITE
        keys, picture_of = np.unique(pieces["sprite"][is_sprite], return_inverse=True)
        pictures = {int(key): sprites[int(key)] for key in keys}
        drawn_sizes = np.abs(pieces["geometry"][is_sprite, 2:4]) * 2 * 2**octave
        looks[is_sprite, _REGION] = self._regions(list(pictures.values()), picture_of, drawn_sizes)

        self._looks.fill(looks)
        self._pieces, self._pictures, self._octave = pieces, pictures, octave
        self._is_sprite, self._reach = is_sprite, _reach(pieces)

    def _regions(
        self, pictures: list[Image], picture_of: NDArray[np.intp], drawn_sizes: NDArray[np.float64]
    ) -> NDArray[np.float32]:
        """Where each sprite finds a copy of its picture with about one texel to a pixel.

        A piece has one scale all over, so choosing here does the work of mipmaps at no cost per pixel.
        """
        sizes = np.reshape([picture.size for picture in pictures], (-1, 2))[picture_of]
        shrinking = np.log2(sizes / np.fmax(drawn_sizes, 1))
        halvings = np.clip(shrinking + 0.25, 0, _MOST_HALVINGS).astype(np.intp)  # leaves 0.84 to 1.68 texels a pixel
        choices = (len(pictures), _MOST_HALVINGS + 1, _MOST_HALVINGS + 1)
        distinct, request_of = np.unique(np.ravel_multi_index((picture_of, *halvings.T), choices), return_inverse=True)
        requests = [
            Request(pictures[index], (max(pictures[index].width >> x, 1), max(pictures[index].height >> y, 1)))
            for index, x, y in np.transpose(np.unravel_index(distinct, choices)).tolist()
        ]
        return np.array(self._atlas.place(requests), np.float32).reshape(-1, 4)[request_of]


def _reach(pieces: NDArray[np.void]) -> NDArray[np.float64]:
    """No point of a piece is further than this from its entity."""
    a, b, c, d, e, f = pieces["geometry"].T
    first, second, third = np.sqrt(a * a + b * b), np.sqrt(c * c + d * d), np.sqrt(e * e + f * f)
    return np.where(pieces["kind"] == Kind.TRIANGLE, np.maximum(np.maximum(first, second), third), first + second)


def _runs(is_sprite: NDArray[np.bool_]) -> Iterator[tuple[Content, int, int]]:
    changes = np.flatnonzero(is_sprite[1:] != is_sprite[:-1]) + 1
    if len(changes) >= _MOST_RUNS:
        yield Content.BOTH, 0, len(is_sprite)
    elif len(is_sprite):
        for first, end in pairwise([0, *changes.tolist(), len(is_sprite)]):
            yield Content.SPRITES if is_sprite[first] else Content.SHAPES, first, end
