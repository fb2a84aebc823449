"""Packs rectangles in rows."""

from dataclasses import dataclass


@dataclass
class _Shelf:
    y: int
    height: int
    filled: int = 0


class ShelfPacker:
    """Hands out space in a rectangle, and never takes any back. It packs best when given the tallest first."""

    def __init__(self, width: int, height: int) -> None:
        self.size = (width, height)
        self._shelves: list[_Shelf] = []
        self._top = 0

    def take(self, width: int, height: int) -> tuple[int, int] | None:
        """The corner of a free space of that size, if there is one."""
        roomy = [shelf for shelf in self._shelves if height <= shelf.height and shelf.filled + width <= self.size[0]]
        if roomy:
            shelf = min(roomy, key=lambda shelf: shelf.height)
        elif width <= self.size[0] and self._top + height <= self.size[1]:
            shelf = _Shelf(self._top, height)
            self._shelves.append(shelf)
            self._top += height
        else:
            return None
        shelf.filled += width
        return shelf.filled - width, shelf.y
