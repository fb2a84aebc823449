"""Plain text as an image, to be drawn like any sprite."""

import math
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from PIL import Image, ImageDraw, ImageFont

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

_SYSTEM_FONTS = ("DejaVuSansMono.ttf", "Menlo.ttc", "consola.ttf", "LiberationMono-Regular.ttf")
_LINE_HEIGHT = 1.4  # times the size
_LONGEST_LINE = 1000  # characters; bounds the cost of measuring

# Pillow's own font has little more than ASCII.
_SPELLINGS = str.maketrans({"→": "->", "←": "<-", "×": "x", "−": "-", "–": "-", "—": "-", "ß": "ss"})


def text_image(
    text: str,
    size: int,
    color: tuple[int, int, int],
    *,
    align: float = 0,
    max_width: float = math.inf,
    max_lines: int = 100,
) -> Image.Image:
    """An RGBA image of the text, `size` pixels to the em, wrapped at `max_width` and cut short with dots.

    `align` is 0 for lines that begin together, and 1 for lines that end together.
    """
    font, is_system_font = _font(size)
    if not is_system_font:
        text = _simplified(text)
    lines = list(islice(_wrapped(text, font, max_width), max_lines + 1)) or [""]
    if len(lines) > max_lines:
        lines[max_lines - 1 :] = ["..."]

    line_height = round(size * _LINE_HEIGHT)
    width = math.ceil(max(font.getlength(line) for line in lines))
    ink = Image.new("L", (max(width, 1), line_height * len(lines)))
    pen = ImageDraw.Draw(ink)
    for row, line in enumerate(lines):
        indent = round((width - font.getlength(line)) * align) if align else 0
        pen.text((indent, row * line_height + line_height // 2), line, fill=255, font=font, anchor="lm")
    image = Image.new("RGBA", ink.size, color)
    image.putalpha(ink)
    return image


@lru_cache(maxsize=64)
def _font(size: int) -> tuple[Font, bool]:
    for name in _SYSTEM_FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size, layout_engine=ImageFont.Layout.BASIC), True
    return ImageFont.load_default(size), False


def _simplified(text: str) -> str:
    letters = unicodedata.normalize("NFD", text.translate(_SPELLINGS))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _wrapped(text: str, font: Font, max_width: float) -> Iterator[str]:
    for line in text.expandtabs(4).splitlines():
        while (end := _fitting_length(line, font, max_width)) < len(line):
            space = line.rfind(" ", 0, end + 1)
            if space > 0:
                end = space
            yield line[:end]
            line = line[end:].lstrip(" ")
        yield line


def _fitting_length(line: str, font: Font, max_width: float) -> int:
    """How many characters fit; at least one, so that wrapping ends."""
    line = line[:_LONGEST_LINE]
    if font.getlength(line) <= max_width:
        return len(line)
    return max(1, bisect_right(range(1, len(line)), max_width, key=lambda end: font.getlength(line[:end])))
