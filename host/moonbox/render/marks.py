"""Lays a frame's marks out as pieces, in the screen's own pixels, so that text falls exactly on them."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from moonbox.core.frame import PIECE, Frame, Kind
from moonbox.render.text import text_image
from moonbox.render.viewport import Viewport

_LARGEST_TEXT = 256  # pixels to the em; larger text is stretched
_MOST_TEXELS = 2048 * 2048  # of one text, in ems squared × size squared; past it too, text is stretched
_MOST_LETTERS = 10_000
_WHITE = (255, 255, 255)

_Lettering = tuple[str, int, float]  # the text, its size and its alignment


class Marks:
    """Keeps the image of each text for as long as every frame has it."""

    def __init__(self) -> None:
        self._images: dict[_Lettering, Image] = {}

    def lay_out(
        self, frame: Frame, size: tuple[int, int]
    ) -> tuple[NDArray[np.void], NDArray[np.float64], dict[int, Image]]:
        marks = frame.marks
        views = np.array([Viewport.fit(camera, size)[1:] for camera in (frame.camera, frame.screen)])
        view = views[marks["screen"].astype(np.intp)]
        scale = view[:, 2]
        poses = marks["pose"].copy()
        poses[:, :2] = (poses[:, :2] - view[:, :2]) * scale[:, None] + np.divide(size, 2)

        pieces = np.zeros(len(marks), PIECE)
        pieces["kind"], pieces["sprite"], pieces["color"] = marks["kind"], marks["source"], marks["color"]
        pieces["geometry"] = marks["geometry"] * scale[:, None]
        _widen_hairlines(pieces)

        sprites = dict(frame.sprites)
        earlier, self._images = self._images, {}
        for index in np.flatnonzero(marks["kind"] == Kind.TEXT).tolist():
            em, align = (marks["geometry"][index, :2] * (scale[index], 1)).tolist()
            text = frame.texts[int(marks["source"][index])][:_MOST_LETTERS]
            if not _may_show(text, em, poses[index], size):
                continue
            lettering = (text, _stored_size(text, em), align)
            image = self._images.get(lettering) or earlier.get(lettering)
            image = image or text_image(text, lettering[1], _WHITE, align=align)
            self._images[lettering] = sprites[-1 - index] = image
            stretch = 1 if lettering[1] == round(em) else em / lettering[1]
            pieces["kind"][index], pieces["sprite"][index] = Kind.SPRITE, -1 - index
            pieces["geometry"][index] = _place(image, stretch, align, poses[index])
        shown = pieces["kind"] != Kind.TEXT
        return pieces[shown], poses[shown], sprites


def _widen_hairlines(pieces: NDArray[np.void]) -> None:
    """An outline is at least a pixel wide, and so is a line of no width."""
    geometry, is_paint = pieces["geometry"], pieces["kind"] == Kind.PAINT
    geometry[is_paint & (geometry[:, 0] > 0) & (geometry[:, 0] < 1), 0] = 1
    geometry[is_paint & (geometry[:, 3] == 0), 3] = 0.5


def _extent(text: str) -> tuple[float, float]:
    """In ems, roughly, and no less than the truth."""
    lines = text.expandtabs(4).splitlines() or [""]
    return max(1, *map(len, lines)), 1.5 * len(lines)


def _may_show(text: str, em: float, pose: NDArray[np.float64], size: tuple[int, int]) -> bool:
    reach = math.hypot(*_extent(text)) * em
    return bool(em >= 1 and -reach < pose[0] < size[0] + reach and -reach < pose[1] < size[1] + reach)


def _stored_size(text: str, em: float) -> int:
    return max(1, min(round(em), _LARGEST_TEXT, int(math.sqrt(_MOST_TEXELS / math.prod(_extent(text))))))


def _place(image: Image, stretch: float, align: float, pose: NDArray[np.float64]) -> tuple[float, ...]:
    """The geometry of a text, whose pose this moves so that its corner is a pixel's."""
    half_width, half_height = image.width * stretch / 2, image.height * stretch / 2
    centre = half_width * (1 - 2 * align)
    if pose[2] == 0:
        corner = pose[:2] + np.array([centre - half_width, -half_height])
        pose[:2] += np.floor(corner + 0.5) - corner
    return centre, 0, half_width, half_height, 0, 0
