"""Plain text as an image, to be drawn like any sprite."""

import math
from collections.abc import Iterator, Sequence

from PIL import Image

from moonbox.project.typeface import LINE_HEIGHT, Line, Typeface


def text_image(
    face: Typeface, lines: Sequence[Line], size: float, color: tuple[int, int, int], align: float = 0
) -> Image.Image:
    """An RGBA image of the lines, `size` pixels to the em. They are in its middle, with room for what overhangs.

    `align` is 0 for lines that begin together, and 1 for lines that end together.
    """
    widest = max(line.width for line in lines)
    width, height = max(math.ceil(widest * size), 1), round(len(lines) * LINE_HEIGHT * size)
    letters = [
        letter
        for row, line in enumerate(lines)
        for letter in _placed(face, line.text, size, (widest - line.width) * align, (row + 0.5) * LINE_HEIGHT)
    ]
    side = max([0, *(max(-x, x + ink.width - width) for ink, x, _ in letters)])
    end = max([0, *(max(-y, y + ink.height - height) for ink, _, y in letters)])
    cover = Image.new("L", (width + 2 * side, height + 2 * end))
    for ink, x, y in letters:
        cover.paste(255, (x + side, y + end), ink)
    image = Image.new("RGBA", cover.size, color)
    image.putalpha(cover)
    return image


def _placed(face: Typeface, text: str, size: float, x: float, y: float) -> Iterator[tuple[Image.Image, int, int]]:
    """The ink of each letter, and its top left pixel. The pen starts at x and y, in ems."""
    for letter in text:
        if glyph := face.glyph(letter, round(size)):
            yield glyph.ink, round(x * size) + glyph.left, round(y * size) + glyph.top
        x += face.advance(letter)
