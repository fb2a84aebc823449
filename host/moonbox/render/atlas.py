"""One texture that holds every image in use."""

import math
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PIL import Image
from pyglet import gl

Region = tuple[int, int, int, int]  # left, top, width and height, in texels
_Key = tuple[int, tuple[int, int], int]

_FIRST_SIDE = 512
_MOST_TEXELS = 8192 * 8192  # 256 MiB; rather than pass it, the largest images lose detail
_BAND_PIXELS = 2048 * 2048  # of an image, that are copied at a time


class Request(NamedTuple):
    """An image, the size to shrink it to, and how many times to enlarge that, as a linear filter would."""

    image: Image.Image
    shrunk: tuple[int, int]
    enlargement: int = 1

    @property
    def size(self) -> tuple[int, int]:
        return self.shrunk[0] * self.enlargement, self.shrunk[1] * self.enlargement

    @property
    def key(self) -> _Key:
        return id(self.image), self.shrunk, self.enlargement


@dataclass
class _Shelf:
    y: int
    height: int
    filled: int = 0


class _ShelfPacker:
    """Hands out space in a rectangle, and never takes any back. It packs best when given the tallest first."""

    def __init__(self, width: int, height: int) -> None:
        self.size = (width, height)
        self._shelves: list[_Shelf] = []
        self._top = 0

    def take(self, width: int, height: int) -> tuple[int, int] | None:
        """The corner of a free space of that size, if there is one."""
        roomy = [shelf for shelf in self._shelves if height <= shelf.height and shelf.filled + width <= self.size[0]]
        if roomy:
            shelf = min(roomy, key=lambda shelf: shelf.height)
        elif width <= self.size[0] and self._top + height <= self.size[1]:
            shelf = _Shelf(self._top, height)
            self._shelves.append(shelf)
            self._top += height
        else:
            return None
        shelf.filled += width
        return shelf.filled - width, shelf.y


class Atlas:
    """Images are added until one doesn't fit. Then it starts afresh with those in use, at a size that suits them.

    They lie edge to edge: piece.frag never samples outside a region.
    """

    def __init__(self) -> None:
        limit = gl.GLint()
        gl.glGetIntegerv(gl.GL_MAX_TEXTURE_SIZE, limit)
        self._limit = limit.value
        self._texture = gl.GLuint()
        gl.glGenTextures(1, self._texture)
        self.bind()
        gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR)
        gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_WRAP_S, gl.GL_CLAMP_TO_EDGE)
        gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_WRAP_T, gl.GL_CLAMP_TO_EDGE)
        # The reference tells whether a new image has taken an old one's id.
        self._regions: dict[_Key, tuple[weakref.ref[Image.Image], Region]] = {}
        self.generation = 0  # rises when all regions become void
        self.start_afresh([])

    @property
    def size(self) -> tuple[int, int]:
        return self._packer.size

    def bind(self) -> None:
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._texture)

    def place(self, requests: Sequence[Request]) -> list[Region] | None:
        """The region of each image, or None if there is no room for them."""
        self.bind()
        if not all(map(self._add, requests)):
            return None
        return [self._regions[request.key][1] for request in requests]

    def _add(self, request: Request) -> bool:
        if (known := self._regions.get(request.key)) and known[0]() is request.image:
            return True
        size = _capped(request.size, self._longest_side)
        corner = self._packer.take(*size)
        if corner is None:
            return False
        for top, band in _bands(request.image, _capped(request.shrunk, max(size)), size):
            place = (corner[0], corner[1] + top, *band.size)
            gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, *place, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, band.tobytes())
        self._regions[request.key] = weakref.ref(request.image), (*corner, *size)
        return True

    def start_afresh(self, requests: Sequence[Request]) -> None:
        self.bind()
        self.generation += 1
        requests = sorted({request.key: request for request in requests}.values(), key=lambda request: -request.size[1])
        self._longest_side = self._limit
        while not (size := self._size_for([_capped(request.size, self._longest_side) for request in requests])):
            self._longest_side = self._longest_side * 3 // 4
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA8, *size, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, None)
        if gl.glGetError() == gl.GL_OUT_OF_MEMORY:
            raise MemoryError("the sprites don't fit in graphics memory")
        self._packer = _ShelfPacker(*size)
        self._regions.clear()
        for request in requests:
            self._add(request)

    def _size_for(self, sizes: Sequence[tuple[int, int]]) -> tuple[int, int] | None:
        """The least texture that holds these with room to spare, else the greatest if it holds them at all."""
        area = sum(width * height for width, height in sizes)
        width = _side_for(max((size[0] for size in sizes), default=1))
        height = _side_for(max((size[1] for size in sizes), default=1))
        found = None
        while max(width, height) <= self._limit and width * height <= _MOST_TEXELS:
            trial = _ShelfPacker(width, height)
            if area <= width * height and all(trial.take(*size) for size in sizes):
                found = (width, height)
                if area * 2 <= width * height:
                    break
            width, height = (width * 2, height) if width <= height else (width, height * 2)
        return found


def _bands(image: Image.Image, shrunk: tuple[int, int], size: tuple[int, int]) -> Iterator[tuple[int, Image.Image]]:
    """The image, shrunk and then enlarged to `size`, as bands of rows with the top of each.

    It is premultiplied first, so that the colour of clear pixels never seeps into their neighbours.
    """
    if size != shrunk:  # a small mipmap, in which the filter would show the bands' edges
        yield 0, image.convert("RGBa").resize(shrunk, Image.Resampling.BOX).resize(size, Image.Resampling.BILINEAR)
        return
    width, height = size
    rows = max(1, height * _BAND_PIXELS // (image.width * image.height))
    for top in range(0, height, rows):
        bottom = min(top + rows, height)
        start, end = top * image.height / height, bottom * image.height / height
        first = math.floor(start)
        source = image.crop((0, first, image.width, math.ceil(end))).convert("RGBa")
        box = (0, start - first, image.width, end - first)
        yield top, source.resize((width, bottom - top), Image.Resampling.BOX, box)


def _side_for(length: int) -> int:
    return max(_FIRST_SIDE, 1 << (length - 1).bit_length())


def _capped(size: tuple[int, int], longest_side: int) -> tuple[int, int]:
    return min(size[0], longest_side), min(size[1], longest_side)
