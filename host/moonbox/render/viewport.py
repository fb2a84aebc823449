"""The mapping between the window and the world."""

from typing import NamedTuple, Self

from moonbox.core.frame import WINDOW_SIZE, Camera, Display


class Viewport(NamedTuple):
    """A part of the world, laid over a framebuffer. Its pixels are the screen's own, counted from the bottom left."""

    size: tuple[int, int]  # pixels
    x: float  # the world point in the middle
    y: float
    scale: float  # pixels to a world unit

    @classmethod
    def fit(cls, camera: Camera, size: tuple[int, int]) -> Self:
        """Show all that the camera sees at 1280×720, and more where the window has another shape."""
        fit = min(size[0] / WINDOW_SIZE[0], size[1] / WINDOW_SIZE[1])
        return cls(size, camera.x, camera.y, camera.zoom * fit)

    @classmethod
    def of_window(cls, camera: Camera, size: tuple[int, int], display: Display) -> Self:
        """As `fit` in the game's area, but over the whole window, bars and all."""
        corner, area = display.area(size)
        inner = cls.fit(camera, area)
        return cls(size, *inner.to_world(size[0] / 2 - corner[0], size[1] / 2 - corner[1]), inner.scale)

    @classmethod
    def of_pixels(cls, size: tuple[int, int]) -> Self:
        """For what is placed in the window, not in the world."""
        return cls(size, size[0] / 2, size[1] / 2, 1)

    def to_world(self, x: float, y: float) -> tuple[float, float]:
        return self.x + (x - self.size[0] / 2) / self.scale, self.y + (y - self.size[1] / 2) / self.scale
