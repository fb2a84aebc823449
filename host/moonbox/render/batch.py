"""Any number of pieces, in a few draws."""

import math
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image
from pyglet import gl

from moonbox.core.frame import Kind
from moonbox.render.atlas import Atlas
from moonbox.render.buffers import Table, Vertices
from moonbox.render.mipmaps import choose_mipmaps
from moonbox.render.programs import LARGEST_POINT, LOOKS_UNIT, POSES_UNIT, Needs, Programs
from moonbox.render.viewport import Viewport

# The columns of a look, as piece.vert reads them.
_COLOR, _GEOMETRY, _KIND, _REGION = slice(0, 4), slice(4, 10), 10, slice(12, 16)

_MOST_RUNS = 16  # of pieces with the same needs; past it, one draw serves them all
_SOFT_EDGE = 2  # pixels that a piece may cover beyond its outline


class Batch:
    """Sends the poses in sight on every draw, and looks only when the pieces, their images or the scale change."""

    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._vertices = Vertices()
        self._poses, self._looks = Table(POSES_UNIT), Table(LOOKS_UNIT)
        self._atlas = Atlas()

        # What the looks were made from.
        self._pieces: NDArray[np.void] | None = None
        self._images: dict[int, Image] = {}
        self._octave = 0.0

        # Of each piece.
        self._needs: NDArray[np.uint8] = np.zeros(0, np.uint8)
        self._reach: NDArray[np.float64] = np.zeros(0)

    def draw(
        self, pieces: NDArray[np.void], poses: NDArray[np.float64], sprites: Mapping[int, Image], viewport: Viewport
    ) -> None:
        if len(pieces) == 0:
            return
        octave = round(math.log2(viewport.scale) * 4) / 4  # in steps, so that a smooth zoom seldom resends looks
        repainted = any(sprites.get(key) is not image for key, image in self._images.items())
        if pieces is not self._pieces or octave != self._octave or repainted:
            self._send_looks(pieces, sprites, octave)
        shown = self._send_poses(poses, viewport)

        self._poses.bind()
        self._looks.bind()
        self._atlas.bind()
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)  # colours are premultiplied
        for needs, first, end in _runs(self._needs[shown]):
            self._programs.use(needs, viewport, self._atlas.size)
            (self._vertices.draw_quads if needs & Needs.LARGE else self._vertices.draw_points)(first, end)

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
        geometry, kind, is_software = pieces["geometry"], pieces["kind"], self._programs.is_software
        looks = np.zeros((len(pieces), _REGION.stop), np.float32)
        looks[:, _COLOR], looks[:, _GEOMETRY], looks[:, _KIND] = pieces["color"], geometry, kind
        needs = np.full(len(pieces), Needs.SHAPES, np.uint8)

        chosen = np.flatnonzero(kind == Kind.SPRITE)
        keys, image_of = np.unique(pieces["sprite"][chosen], return_inverse=True)
        images = {int(key): sprites[int(key)] for key in keys}
        drawn_sizes = np.abs(geometry[chosen, 2:4]) * 2 * 2**octave
        requests, request_of = choose_mipmaps(list(images.values()), image_of, drawn_sizes, is_software)
        looks[chosen, _REGION] = np.array(self._atlas.place(requests), np.float32).reshape(-1, 4)[request_of]
        filters = np.array([Needs.FILTER * (request.enlargement == 1) for request in requests], np.uint8)
        needs[chosen] = (filters | np.uint8(Needs.SPRITES))[request_of]
        needs[~(_fits_a_point(pieces, 2**octave) & is_software)] |= np.uint8(Needs.LARGE)

        self._looks.fill(looks)
        self._pieces, self._images, self._octave = pieces, images, octave
        self._needs, self._reach = needs, _reach(pieces)


def _fits_a_point(pieces: NDArray[np.void], scale: float) -> NDArray[np.bool_]:
    half_width, half_height = pieces["geometry"][:, 2:4].T
    is_small = half_width**2 + half_height**2 <= (LARGEST_POINT / 2 / scale) ** 2
    return np.asarray(is_small & (pieces["kind"] != Kind.TRIANGLE))


def _reach(pieces: NDArray[np.void]) -> NDArray[np.float64]:
    """No point of a piece is further than this from its entity."""
    a, b, c, d, e, f = pieces["geometry"].T
    first, second, third = np.sqrt(a * a + b * b), np.sqrt(c * c + d * d), np.sqrt(e * e + f * f)
    furthest_corner = np.maximum(np.maximum(first, second), third)
    return np.asarray(np.where(pieces["kind"] == Kind.TRIANGLE, furthest_corner, first + second))


def _runs(needs: NDArray[np.uint8]) -> Iterator[tuple[int, int, int]]:
    """The needs of each run of pieces, its first, and the one after its last."""
    changes = np.flatnonzero(needs[1:] != needs[:-1]) + 1
    if len(changes) >= _MOST_RUNS:
        yield int(np.bitwise_or.reduce(needs)), 0, len(needs)
    elif len(needs):
        for first, end in pairwise([0, *changes.tolist(), len(needs)]):
            yield int(needs[first]), first, end
