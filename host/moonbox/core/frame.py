"""What one frame shows, as plain arrays: all that the view knows of the world."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from moonbox.core import layouts
from moonbox.core.layouts import Kind as Kind

if TYPE_CHECKING:
    from PIL.Image import Image

WINDOW_SIZE = (layouts.WINDOW_WIDTH, layouts.WINDOW_HEIGHT)
PIECE, MARK = np.dtype(layouts.dtype(layouts.Piece)), np.dtype(layouts.dtype(layouts.Mark))
RAW_PIECE = np.dtype((np.void, PIECE.itemsize))  # numpy copies these whole, and a PIECE field by field


class Camera(NamedTuple):
    """The world point at the middle of the window, and how many window pixels a unit takes."""

    x: float = WINDOW_SIZE[0] / 2
    y: float = WINDOW_SIZE[1] / 2
    zoom: float = 1.0


class Sight(NamedTuple):
    """What a window shows, in the pixels of the game's 1280×720 view: more, or another part, if it pans and zooms."""

    camera: Camera = Camera()
    size: tuple[int, int] = WINDOW_SIZE  # of what the bars leave of the window

    def rectangle(self) -> tuple[float, float, float, float]:
        """Its middle, from that of the game's view, and half its width and height."""
        (x, y, zoom), (width, height) = self.camera, self.size
        scale = 2 * zoom * min(width / WINDOW_SIZE[0], height / WINDOW_SIZE[1])
        return x - WINDOW_SIZE[0] / 2, y - WINDOW_SIZE[1] / 2, width / scale, height / scale


class Display(NamedTuple):
    """What scripts have asked of the window.

    With a `resolution`, the world is drawn in an area of that shape. Cameras and the pointer still go by 1280×720
    pixels, fitted into that area; lua/render/camera.lua turns those into the scripts' own.
    """

    title: str | None = None
    background: tuple[float, float, float] = (30, 35, 48)
    resolution: tuple[int, int] | None = None
    is_pixel_art: bool = False
    is_fullscreen: bool = False

    def area(self, size: tuple[int, int]) -> tuple[tuple[int, int], tuple[int, int]]:
        """The bottom left corner and the size of what the bars leave of a window."""
        if not self.resolution:
            return (0, 0), size
        scale = min(size[0] / self.resolution[0], size[1] / self.resolution[1])
        if self.is_pixel_art and scale >= 1:
            scale = math.floor(scale)
        width, height = (max(round(side * scale), 1) for side in self.resolution)
        return ((size[0] - width) // 2, (size[1] - height) // 2), (width, height)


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


class Run(NamedTuple):
    """Pieces that are no entity's, drawn in their own order at one place among the entities' pieces.

    `pieces` are PIECE rows, whose slot, order and layer are not read. They stay in graphics memory for as long as each
    frame has the same array object, so make a new array to change one. `poses` may change freely: a row for each
    piece, or one row for them all, with which a run that is out of sight costs next to nothing.

    For a part of a picture, a piece's sprite is a key from `Sprites.part`.
    """

    pieces: NDArray[np.void]
    poses: NDArray[np.float64]  # x, y and angle
    layer: float
    order: float = math.inf  # within the layer, it follows the entities up to this `order`, and equal runs before it
    parallax: tuple[float, float] = (1, 1)  # it is moved by the camera's position times one less this
    sprites: Mapping[int, "Image"] | None = None  # in place of the frame's
    in_pixels: bool = False  # placed in the screen's own pixels from the bottom left, whatever the camera does


def tile_pieces(sprites: ArrayLike, centres: ArrayLike, sizes: ArrayLike, flips: ArrayLike = False) -> NDArray[np.void]:
    """White pieces that meet with no seam, as long as their runs have the same pose.

    Each has a centre and a size, as (x, y), and three flips as Tiled has them: horizontal, vertical, and diagonal,
    which is done first and swaps the width and the height. One size or one set of flips can serve for all.
    """
    pieces = np.zeros(len(np.asarray(sprites)), PIECE)
    pieces["kind"], pieces["sprite"], pieces["color"] = Kind.SPRITE, sprites, 255
    across, down, diagonal = np.broadcast_to(flips, (len(pieces), 3)).astype(bool).T
    is_mirrored = np.where(diagonal, [~down, across], [across, down]).T
    geometry = pieces["geometry"]
    geometry[:, :2], geometry[:, 2:4] = centres, np.where(is_mirrored, -0.5, 0.5) * np.asarray(sizes)
    geometry[:, 4], geometry[:, 5] = diagonal * math.pi / 2, 1
    return pieces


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
    fonts: Mapping[int, bytes] = field(default_factory=dict)  # the files' contents
    runs: Sequence[Run] = ()
    sprite_keys: NDArray[np.intp] | None = None  # in place of the pieces' own, so that an animation keeps `pieces`
    display: Display = field(default_factory=Display)
