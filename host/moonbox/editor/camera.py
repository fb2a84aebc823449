"""Panning and zooming by hand."""

from typing import NamedTuple, Self

from moonbox.core.device_events import Pointer
from moonbox.core.frame import WINDOW_SIZE, Camera

_MIDDLE = Camera()
_LEAST_ZOOM, _MOST_ZOOM = 0.01, 100.0


class EditorCamera(NamedTuple):
    """Pans and zooms over the game's view. The game's own camera never learns of it, and goes on following."""

    x: float = _MIDDLE.x  # the pixel of the game's view that is in the middle of the window
    y: float = _MIDDLE.y
    zoom: float = 1.0

    @classmethod
    def fitting(cls, left: float, bottom: float, right: float, top: float) -> Self:
        """Shows the whole view in this part of the window."""
        zoom = max(min((right - left) / WINDOW_SIZE[0], (top - bottom) / WINDOW_SIZE[1]), _LEAST_ZOOM)
        return cls(zoom=zoom)._holding(Pointer(_MIDDLE.x, _MIDDLE.y), Pointer((left + right) / 2, (bottom + top) / 2))

    def under(self, pointer: Pointer) -> Pointer:
        """The pixel of the game's view at a pixel of the window."""
        return Pointer(self.x + (pointer.x - _MIDDLE.x) / self.zoom, self.y + (pointer.y - _MIDDLE.y) / self.zoom)

    def over(self, camera: Camera) -> Camera:
        x, y = camera.x + (self.x - _MIDDLE.x) / camera.zoom, camera.y + (self.y - _MIDDLE.y) / camera.zoom
        return Camera(x, y, camera.zoom * self.zoom)

    def dragged(self, start: Pointer, end: Pointer) -> Self:
        return self._holding(self.under(start), end)

    def zoomed(self, factor: float, pointer: Pointer) -> Self:
        zoom = min(max(self.zoom * factor, _LEAST_ZOOM), _MOST_ZOOM)
        return self._replace(zoom=zoom)._holding(self.under(pointer), pointer)

    def _holding(self, pixel: Pointer, pointer: Pointer) -> Self:
        now = self.under(pointer)
        return self._replace(x=self.x + pixel.x - now.x, y=self.y + pixel.y - now.y)
