"""What one frame shows, as plain arrays: all that the view knows of the world."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from PIL.Image import Image

WINDOW_SIZE = (1280, 720)


class Kind(IntEnum):
    """What a piece is, and so what the six numbers of its `geometry` mean."""

    SPRITE = 0  # centre x, y, half width (negative when flipped), half height, angle, unused
    BOX = 1  # centre x, y, half width, half height, angle, corner radius
    DISC = 2  # centre x, y, radius, radius, angle, radius; marked, so that its turning shows
    TRIANGLE = 3  # three corners
    PAINT = 4  # outline width (0 fills), unused, half width, half height, unused, corner radius; in one flat colour
    TEXT = 5  # only a mark, which the view makes a sprite


# Each entity is drawn as one or more pieces, placed in its own frame. looks.lua packs these rows.
PIECE = np.dtype(
    [
        ("slot", "f8"),  # the entity's row in the mirror
        ("order", "f8"),  # of creation
        ("layer", "f8"),
        ("kind", "f8"),
        ("sprite", "f8"),  # a key of Frame.sprites
        ("color", "f8", 4),  # 0-255, not premultiplied; it tints a sprite
        ("geometry", "f8", 6),
    ]
)

# What is drawn over the pieces, for one frame. overlay.lua packs these rows.
MARK = np.dtype(
    [
        ("kind", "f8"),  # SPRITE, PAINT or TEXT
        ("source", "f8"),  # a key of Frame.sprites, or an index of Frame.texts
        ("screen", "f8"),  # 1 if it is placed in the window, and seen by Frame.screen
        ("color", "f8", 4),
        ("pose", "f8", 3),  # x, y and angle
        ("half_size", "f8", 2),  # for text, its alignment (0 left to 1 right) and its size
        ("corner", "f8"),  # a radius
        ("stroke", "f8"),  # the width of an outline; 0 fills
    ]
)


class Camera(NamedTuple):
    """The world point at the middle of the window, and how many window pixels a unit takes."""

    x: float = WINDOW_SIZE[0] / 2
    y: float = WINDOW_SIZE[1] / 2
    zoom: float = 1.0


class Notice(NamedTuple):
    """Text from the sandbox itself, shown over the world."""

    text: str
    tone: Literal["hint", "report", "warning", "error"]


class Margins(NamedTuple):
    """How much of each side of the window is covered, in pixels at 96 dpi. Notices keep clear of it."""

    left: float = 0
    bottom: float = 0
    right: float = 0
    top: float = 0


@dataclass(frozen=True)
class Frame:
    pieces: NDArray[np.void]  # PIECE rows, back to front; the same array object for as long as no look changes
    poses: NDArray[np.float64]  # x, y and angle of each piece's entity
    sprites: Mapping[int, "Image"]  # RGBA; a changed picture is a new Image object under the same key
    camera: Camera
    notices: Sequence[Notice] = ()
    marks: NDArray[np.void] = field(default_factory=lambda: np.zeros(0, MARK))  # back to front
    texts: Sequence[str] = ()
    screen: Camera = field(default_factory=Camera)  # for the marks that are placed in the window
    margins: Margins = field(default_factory=Margins)
