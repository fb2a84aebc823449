"""An array of pieces, as graphics memory holds it."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from moonbox.core.frame import Kind
from moonbox.render.atlas import Atlas, Request
from moonbox.render.buffers import Table
from moonbox.render.mipmaps import choose_mipmaps, tally
from moonbox.render.programs import LARGEST_POINT, Needs, Programs
from moonbox.render.viewport import Viewport

# The columns of a look, as piece.vert reads them.
_COLOR, _GEOMETRY, _KIND, _REGION = slice(0, 4), slice(4, 10), 10, slice(12, 16)
_HALF_SIZE = slice(6, 8)

_SOFT_EDGE = 2  # pixels that a piece may cover beyond its outline


class Looks:
    """They are sent again only when their images, their scale or their places in the atlas change."""

    def __init__(self, pieces: NDArray[np.void], table: Table) -> None:
        self.pieces, self.table = pieces, table
        self.requests: list[Request] = []
        self.needs: NDArray[np.uint8] = np.zeros(0, np.uint8)  # of each piece

        self._rows = np.zeros((len(pieces), _REGION.stop), np.float32)
        self._rows[:, _COLOR], self._rows[:, _GEOMETRY] = pieces["color"], pieces["geometry"]
        self._rows[:, _KIND] = pieces["kind"]
        is_sprite = self._rows[:, _KIND] == Kind.SPRITE
        self._sprites = slice(None) if is_sprite.all() else np.flatnonzero(is_sprite)  # a slice is quicker
        self._request_of: NDArray[np.intp] = np.zeros(len(pieces), np.intp)
        self._places: dict[object, int] = {}  # in `requests`, by their keys

        # What the table was made from.
        self._keys = pieces["sprite"].astype(np.intp)
        self._images: dict[int, Image] = {}
        self._octave, self._is_pixel_art = math.nan, False
        self._generation = 0

    def in_sight(self, poses: NDArray[np.float64], viewport: Viewport) -> NDArray[np.float32]:
        """A row of piece.vert's poses for each piece that may show. One pose may serve all the pieces."""
        # Made small before they become 32-bit, so that things far from the origin don't jitter.
        x, y, angle = poses[:, 0] - viewport.x, poses[:, 1] - viewport.y, poses[:, 2]
        angle = angle - np.rint(angle / math.tau) * math.tau
        half_width, half_height = ((side / 2 + _SOFT_EDGE) / viewport.scale for side in viewport.size)
        if len(poses) == 1:
            centre, reach = self._circle
            centre = complex(x[0], y[0]) + centre * np.exp(1j * angle[0])
            may_show = max(abs(centre.real) - half_width, abs(centre.imag) - half_height) < reach
            shown = np.arange(len(self.pieces) if may_show else 0)
        else:
            shown = np.flatnonzero(np.maximum(np.abs(x) - half_width, np.abs(y) - half_height) < self._reach)

        rows = np.empty((len(shown), 4), np.float32)
        chosen = shown if len(poses) > 1 and len(shown) < len(poses) else slice(None)
        rows[:, 0], rows[:, 1], rows[:, 2], rows[:, 3] = x[chosen], y[chosen], angle[chosen], shown
        return rows

    def choose_images(
        self, sprites: Mapping[int, Image], keys: NDArray[np.intp] | None, scale: float, programs: Programs
    ) -> None:
        """Brings `requests` and `needs` up to date. `keys` are in place of the pieces' own."""
        octave = round(math.log2(scale) * 4) / 4  # in steps, so that a smooth zoom seldom resends looks
        earlier, self._keys = self._keys, self._keys if keys is None else keys
        is_repainted = any(sprites.get(key) is not image for key, image in self._images.items())
        if is_repainted or (octave, programs.is_pixel_art) != (self._octave, self._is_pixel_art):
            self._octave, self._is_pixel_art = octave, programs.is_pixel_art
            self._images, self.requests, self._places = {}, [], {}
            is_point = self._fits_a_point(2**octave) & programs.is_software
            self.needs = np.where(is_point, np.uint8(Needs.SHAPES), np.uint8(Needs.SHAPES | Needs.LARGE))
            self._choose(self._sprites, sprites, programs)
        elif self._keys is not earlier:
            self._choose(np.flatnonzero(self._keys != earlier), sprites, programs)

    def _choose(self, chosen: slice | NDArray[np.intp], sprites: Mapping[int, Image], programs: Programs) -> None:
        keys, image_of, _ = tally(self._keys[chosen])
        images = [sprites[key] for key in keys.tolist()]
        self._images.update(zip(keys.tolist(), images, strict=True))
        if self._is_pixel_art:
            requests, request_of = [Request(image, image.size) for image in images], image_of
        else:
            drawn_sizes = np.abs(self._rows[chosen, _HALF_SIZE]) * np.float32(2 * 2**self._octave)
            requests, request_of = choose_mipmaps(images, image_of, drawn_sizes, programs.is_software)
        for request in requests:
            if self._places.setdefault(request.key, len(self.requests)) == len(self.requests):
                self.requests.append(request)
        self._request_of[chosen] = np.array([self._places[request.key] for request in requests], np.intp)[request_of]
        is_filtered = np.array([each.enlargement == 1 and not self._is_pixel_art for each in requests], np.uint8)
        needs = is_filtered * np.uint8(Needs.FILTER) | np.uint8(Needs.SPRITES)
        self.needs[chosen] = self.needs[chosen] & np.uint8(Needs.LARGE) | needs[request_of]
        self._generation = 0

    def send(self, atlas: Atlas) -> bool:
        """Gives false if the atlas has no room for the images."""
        if self._generation != atlas.generation:
            if (regions := atlas.place(self.requests)) is None:
                return False
            if regions:
                self._rows[:, _REGION] = np.array(regions, np.float32).take(self._request_of, 0, mode="clip")
            self.table.fill(self._rows)
            self._generation = atlas.generation
        return True

    def _fits_a_point(self, scale: float) -> NDArray[np.bool_]:
        _, _, half_width, half_height, _, last = self._rows[:, _GEOMETRY].T
        kind = self._rows[:, _KIND]
        is_small = half_width**2 + half_height**2 <= (LARGEST_POINT / 2 / scale) ** 2
        return np.asarray(is_small & (kind != Kind.TRIANGLE) & ((kind != Kind.SPRITE) | (last == 0)))

    @cached_property
    def _reach(self) -> NDArray[np.float32]:
        """No point of a piece is further than this from its pose."""
        a, b, c, d, e, f = self._rows[:, _GEOMETRY].T
        first, second, third = np.sqrt(a * a + b * b), np.sqrt(c * c + d * d), np.sqrt(e * e + f * f)
        furthest_corner = np.maximum(np.maximum(first, second), third)
        return np.asarray(np.where(self._rows[:, _KIND] == Kind.TRIANGLE, furthest_corner, first + second))

    @cached_property
    def _circle(self) -> tuple[complex, float]:
        """A centre and a radius that take in all the pieces, if they have one pose."""
        if not isinstance(self._sprites, slice):
            return 0, float(self._reach.max())
        x, y, half_width, half_height = self.pieces["geometry"][:, :4].T
        centre = complex(x.min() + x.max(), y.min() + y.max()) / 2
        return centre, float((np.hypot(x - centre.real, y - centre.imag) + np.hypot(half_width, half_height)).max())
