"""What one frame shows, as plain arrays: all that the view knows of the world."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from moonbox.core import layouts
from moonbox.core.layouts import Kind as Kind

if TYPE_CHECKING:
    from PIL.Image import Image

WINDOW_SIZE = (layouts.WINDOW_WIDTH, layouts.WINDOW_HEIGHT)
PIECE, MARK = np.dtype(layouts.dtype(layouts.Piece)), np.dtype(layouts.dtype(layouts.Mark))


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
