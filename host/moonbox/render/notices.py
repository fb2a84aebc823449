"""Lays notices out as sprites: down from the top left, since most of a world rests on its floor."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from moonbox.core.frame import PIECE, Kind, Notice
from moonbox.project.text import text_image
from moonbox.project.typeface import typeface

_COLORS = {  # of the text, and of its plate
    "hint": ((232, 230, 222), (12, 14, 24, 180)),
    "report": ((205, 245, 210), (18, 66, 42, 220)),
    "warning": ((255, 236, 190), (104, 72, 12, 228)),
    "error": ((255, 222, 216), (112, 26, 32, 228)),
}

# In pixels at 96 dpi.
_TEXT_SIZE = 15
_PADDING = 10
_MARGIN = 12
_CORNER_RADIUS = 8

_MOST_LINES = 12


@lru_cache(maxsize=4)
def lay_out(
    notices: tuple[Notice, ...], size: tuple[int, int], density: float
) -> tuple[NDArray[np.void], NDArray[np.float64], dict[int, Image.Image]]:
    """Pieces, poses and sprites, in the window's pixels. The first notice is highest."""
    margin = round(_MARGIN * density)
    plates: dict[int, Image.Image] = {}
    rows = []
    taken = margin
    for key, notice in enumerate(notices):
        if taken >= size[1]:
            break
        plates[key] = _plate(notice, size[0] - 2 * margin, density)
        half_width, half_height = plates[key].width / 2, plates[key].height / 2
        geometry = (margin + half_width, size[1] - taken - half_height, half_width, half_height, 0, 0)
        rows.append((0, 0, 0, Kind.SPRITE, key, (255, 255, 255, 255), geometry))
        taken += plates[key].height + margin // 2
    return np.array(rows, PIECE), np.zeros((len(rows), 3)), plates


def notice_at(notices: tuple[Notice, ...], size: tuple[int, int], density: float, x: float, y: float) -> Notice | None:
    for notice, geometry in zip(notices, lay_out(notices, size, density)[0]["geometry"], strict=False):
        if abs(x - geometry[0]) <= geometry[2] and abs(y - geometry[1]) <= geometry[3]:
            return notice
    return None


@lru_cache(maxsize=32)
def _plate(notice: Notice, max_width: int, density: float) -> Image.Image:
    text_color, plate_color = _COLORS[notice.tone]
    padding = round(_PADDING * density)
    face, size = typeface(), round(_TEXT_SIZE * density)
    lines = face.lines(notice.text, (max_width - 2 * padding) / size)
    if len(lines) > _MOST_LINES:
        lines = lines[: _MOST_LINES - 1] + face.lines("...")
    text = text_image(face, lines, size, text_color)
    plate = Image.new("RGBA", (text.width + 2 * padding, text.height + padding), plate_color)
    # Drawn large and shrunk, since Pillow doesn't smooth edges.
    outline = Image.new("L", (plate.width * 3, plate.height * 3))
    box = (0, 0, outline.width - 1, outline.height - 1)
    ImageDraw.Draw(outline).rounded_rectangle(box, round(_CORNER_RADIUS * density * 3), fill=plate_color[3])
    plate.putalpha(outline.reduce(3))
    plate.alpha_composite(text, (padding, padding // 2))
    return plate
