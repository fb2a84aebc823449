"""Lays a frame's marks out as pieces, in the screen's own pixels, so that text falls exactly on them."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from moonbox.core.frame import PIECE, Frame, Kind, Run
from moonbox.project.text import text_image
from moonbox.project.typeface import LINE_HEIGHT, Line, Typeface, typeface
from moonbox.render.viewport import Viewport

_LARGEST_TEXT = 256  # pixels to the em; larger text is stretched
_MOST_TEXELS = 2048 * 2048  # of one text, in ems squared × size squared; past it too, text is stretched
_SIZE_STEP = 1 / 32  # pixels to the em; a smaller change keeps a text's image
_WHITE = (255, 255, 255)

_Lettering = tuple[Typeface, tuple[Line, ...], float, float]  # then its size and its alignment


class Marks:
    """Keeps the image of each text for as long as every frame has it."""

    def __init__(self) -> None:
        self._images: dict[_Lettering, Image] = {}

    def lay_out(self, frame: Frame, size: tuple[int, int]) -> tuple[Run, Run]:
        """Those that have a layer, sorted by it, and those that cover all."""
        marks = frame.marks[np.argsort(frame.marks["layer"], kind="stable")]
        views = np.array([Viewport.fit(camera, size)[1:] for camera in (frame.camera, frame.screen)])
        view = views[marks["screen"].astype(np.intp)]
        scale = view[:, 2]
        poses = marks["pose"].copy()
        poses[:, :2] = (poses[:, :2] - view[:, :2]) * scale[:, None] + np.divide(size, 2)

        pieces = np.zeros(len(marks), PIECE)
        pieces["kind"], pieces["sprite"], pieces["color"] = marks["kind"], marks["source"], marks["color"]
        pieces["layer"] = marks["layer"]
        pieces["geometry"] = marks["geometry"] * scale[:, None]
        _widen_hairlines(pieces)

        sprites = dict(frame.sprites)
        earlier, self._images = self._images, {}
        for index in np.flatnonzero(marks["kind"] == Kind.TEXT).tolist():
            size_in_units, align, wrap, font = marks["geometry"][index, :4].tolist()
            em, data = size_in_units * float(scale[index]), frame.fonts.get(int(font))
            text, face = frame.texts[int(marks["source"][index])], typeface(data)
            lines = face.lines(text, wrap / size_in_units or math.inf)
            extent = max(1, *(line.width for line in lines)), LINE_HEIGHT * len(lines)
            if not _may_show(extent, em, poses[index], size):
                continue
            stored = _stored_size(extent, em)
            lettering = (face, tuple(lines), stored, align)
            image = self._images.get(lettering) or earlier.get(lettering)
            image = image or text_image(face, lines, stored, _WHITE, align)
            self._images[lettering] = sprites[-1 - index] = image
            stretch = 1 if stored > em - _SIZE_STEP else em / stored
            centre = max(line.width for line in lines) * stored * stretch * (0.5 - align)
            pieces["kind"][index], pieces["sprite"][index] = Kind.SPRITE, -1 - index
            pieces["geometry"][index] = _place(image, stretch, centre, poses[index])
        shown = pieces["kind"] != Kind.TEXT
        over = pieces["layer"] == math.inf
        among, above = (
            Run(pieces[chosen], poses[chosen], math.inf, sprites=sprites, in_pixels=True)
            for chosen in (shown & ~over, shown & over)
        )
        return among, above


def _widen_hairlines(pieces: NDArray[np.void]) -> None:
    """An outline is at least a pixel wide, and so is a line of no width."""
    geometry, is_paint = pieces["geometry"], pieces["kind"] == Kind.PAINT
    geometry[is_paint & (geometry[:, 0] > 0) & (geometry[:, 0] < 1), 0] = 1
    geometry[is_paint & (geometry[:, 3] == 0), 3] = 0.5


def _may_show(extent: tuple[float, float], em: float, pose: NDArray[np.float64], size: tuple[int, int]) -> bool:
    reach = math.hypot(*extent) * em
    return bool(em >= 1 and -reach < pose[0] < size[0] + reach and -reach < pose[1] < size[1] + reach)


def _stored_size(extent: tuple[float, float], em: float) -> float:
    nearest = round(em / _SIZE_STEP) * _SIZE_STEP
    return max(1, min(nearest, _LARGEST_TEXT, int(math.sqrt(_MOST_TEXELS / math.prod(extent)))))


def _place(image: Image, stretch: float, centre: float, pose: NDArray[np.float64]) -> tuple[float, ...]:
    """The geometry of a text, whose pose this moves so that its corner is a pixel's."""
    half_width, half_height = image.width * stretch / 2, image.height * stretch / 2
    if pose[2] == 0:
        centre = round(centre)  # for pixel art, whose poses are moved to half pixels
        corner = pose[:2] + np.array([centre - half_width, -half_height])
        pose[:2] += np.floor(corner + 0.5) - corner
    return centre, 0, half_width, half_height, 0, 0
