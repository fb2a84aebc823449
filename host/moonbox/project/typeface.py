"""Breaks text into lines, measures it, and gives the pictures of its letters. It needs no GL.

Letters are spaced by their unhinted widths, so a text has the same shape at every size and on every machine.
"""

import functools
import io
import math
import unicodedata
from collections.abc import Iterator
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFont import FreeTypeFont

LINE_HEIGHT = 1.4  # ems

_MOST_LETTERS = 10_000  # of a text; the rest is left out
_MEASURING_SIZE = 2048  # pixels to the em, at which hinting moves nothing by more than a 4096th of an em
_LARGEST_GLYPH = 8  # ems across; a larger one is damaged
_SLACK = 1e-9  # ems, so that a text fits in the width that was measured for it


class Line(NamedTuple):
    text: str
    width: float  # ems


class Glyph(NamedTuple):
    ink: "Image"  # grey levels
    left: int  # pixels from the pen, which is half way up the line
    top: int


class Typeface:
    def __init__(self, data: bytes) -> None:
        """Raises OSError unless FreeType can open it."""
        self._data = data
        self._at = functools.lru_cache(maxsize=8)(self._open)
        self._ruler = self._open(_MEASURING_SIZE)
        self.advance = functools.cache(self._advance)
        self.glyph = functools.lru_cache(maxsize=2048)(self._glyph)
        self._laid_out = functools.lru_cache(maxsize=1024)(self._lay_out)

    def _open(self, size: int) -> "FreeTypeFont":
        from PIL import ImageFont

        return ImageFont.truetype(io.BytesIO(self._data), size, layout_engine=ImageFont.Layout.BASIC)

    def try_out(self, letters: str) -> None:
        """Raises OSError if one of them is damaged. Elsewhere, such a letter is left blank."""
        self._ruler.getbbox(letters)

    def _advance(self, letter: str) -> float:
        """In ems."""
        try:
            return min(max(self._ruler.getlength(letter) / _MEASURING_SIZE, 0), _LARGEST_GLYPH)
        except OSError:
            return 0

    def _glyph(self, letter: str, size: int) -> Glyph | None:
        from PIL import Image, ImageDraw

        try:
            left, top, right, bottom = map(int, self._at(size).getbbox(letter, anchor="lm"))
            if max(-left, -top, right, bottom) > _LARGEST_GLYPH * size:
                return None
            ink = Image.new("L", (right - left, bottom - top))
            ImageDraw.Draw(ink).text((-left, -top), letter, 255, self._at(size), "lm")
        except OSError:
            return None
        return Glyph(ink, left, top)

    def lines(self, text: str, wrap: float = math.inf) -> list[Line]:
        """At least one. `wrap` is in ems."""
        return self._laid_out(text[:_MOST_LETTERS], wrap)

    def _lay_out(self, text: str, wrap: float) -> list[Line]:
        paragraphs = unicodedata.normalize("NFC", text).expandtabs(4).splitlines() or [""]
        broken = (line for paragraph in paragraphs for line in self._wrapped(paragraph, wrap + _SLACK))
        return [Line(line, sum(map(self.advance, line))) for line in broken]

    def _wrapped(self, text: str, wrap: float) -> Iterator[str]:
        """Breaks at spaces, and within a word that is too long for a line."""
        start, width = 0, 0.0
        for at, letter in enumerate(text):
            width += self.advance(letter)
            while width > wrap and letter != " " and at > start:
                space = text.rfind(" ", start, at)
                end = space + 1 if space > start else at
                yield text[start:end].rstrip(" ")
                start, width = end, sum(map(self.advance, text[end : at + 1]))
        yield text[start:].rstrip(" ") if width > wrap else text[start:]


@functools.lru_cache(maxsize=32)
def typeface(data: bytes | None = None) -> Typeface:
    """Of a font file's bytes, or else the bundled one."""
    return Typeface(data or (files(__package__) / "default_font" / "DejaVuSansMono.ttf").read_bytes())
