"""What is known of a world's static shapes: where they are, and where they adjoin."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pymunk
from numpy.typing import NDArray

from moonbox.physics import hulls
from moonbox.physics.mirror import Flags, Floats
from moonbox.physics.specs import ShapeSpec

Corner = tuple[float, float, float]  # a point, and the radius that it is rounded by

_SEAM_WIDTH = 0.1  # pixels; shapes nearer than this adjoin
_PROUD = 0.005  # pixels; a neighbour that stands out less than this is flush
_SHALLOW = 2.0  # pixels; a corner deeper than this in a neighbour is out of reach
_STEEPEST = math.sin(math.pi / 4)  # a shape that rises more steeply from a neighbour is a wall to it
_MOST_LINES = 256  # of the grid, each way


class Static(NamedTuple):
    shape: pymunk.Shape
    part: ShapeSpec
    box: pymunk.BB  # grown by the width of a seam
    hull: hulls.Hull


class Statics:
    def __init__(self, space: pymunk.Space) -> None:
        self.version = 0  # rises when a shape comes, moves or goes
        self._space = space
        self._parts: dict[pymunk.Shape, ShapeSpec] = {}
        self._boxes: dict[pymunk.Shape, pymunk.BB] = {}
        self._known: dict[pymunk.Shape, Static] = {}
        self._arrived: dict[pymunk.Shape, None] = {}
        self._neighbours: dict[pymunk.Shape, list[Static]] = {}
        self._coverers: dict[pymunk.Shape, tuple[pymunk.Vec2d, list[Static]]] = {}  # the last answer for each
        self._grid: _Grid | None = None

    def __len__(self) -> int:
        return len(self._parts)

    def __contains__(self, shape: pymunk.Shape) -> bool:
        return shape in self._parts

    def __getitem__(self, shape: pymunk.Shape) -> Static:
        if shape not in self._known:
            body, part = shape.body, self._parts[shape]
            assert body is not None
            hull = hulls.place(part, body.angle, *body.position)
            self._known[shape] = Static(shape, part, _grown(self._boxes[shape]), hull)
        return self._known[shape]

    def place(self, shapes: Iterable[pymunk.Shape], parts: Iterable[ShapeSpec]) -> None:
        """Call when shapes have been added or moved."""
        for shape, part in zip(shapes, parts, strict=True):
            self._parts[shape], self._boxes[shape], self._arrived[shape] = part, shape.bb, None
            self._known.pop(shape, None)
        self._outdate()

    def remove(self, shapes: Iterable[pymunk.Shape]) -> None:
        for shape in shapes:
            for table in self._parts, self._boxes, self._known, self._arrived:
                table.pop(shape, None)
        self._outdate()

    def newly_seamed(self) -> Iterator[pymunk.Shape]:
        """The shapes that have come to have a corner that a sliding body could catch on, since the last call."""
        arrived, self._arrived = self._arrived, {}
        for shape in arrived:
            if any(self.seam_corners(shape)):
                yield shape
            older = (other for other in self._beside(shape) if other not in arrived)
            yield from (other for other in older if any(_seam_corners(self[other].hull, self[shape].hull)))

    def seam_corners(self, shape: pymunk.Shape) -> Iterator[Corner]:
        for other in self._beside(shape):
            yield from _seam_corners(self[shape].hull, self[other].hull)

    def coverers(self, shape: pymunk.Shape, normal: pymunk.Vec2d) -> list[Static]:
        """The neighbours of a shape that stand out past it in a direction."""
        if shape not in self._neighbours:
            self._neighbours[shape] = [self[other] for other in self._beside(shape)]
        last_normal, found = self._coverers.get(shape, (None, []))
        if normal != last_normal:
            surface = self[shape].hull.extent(*normal) + _PROUD
            found = [other for other in self._neighbours[shape] if other.hull.extent(*normal) > surface]
            self._coverers[shape] = normal, found
        return found

    def may_meet(self, low: Floats, high: Floats) -> Flags:
        """Which of some boxes may hold a part of a static shape. Each argument has a row of x and a row of y."""
        if not self._boxes:
            return np.zeros(low.shape[1], bool)
        self._grid = self._grid or _Grid(np.array(list(self._boxes.values())).T)
        return self._grid.may_meet(low, high)

    def _outdate(self) -> None:
        self.version += 1
        self._neighbours, self._coverers, self._grid = {}, {}, None

    def _beside(self, shape: pymunk.Shape) -> list[pymunk.Shape]:
        if self._parts[shape].sensor:
            return []
        found = self._space.bb_query(_grown(self._boxes[shape]), pymunk.ShapeFilter())
        return [other for other in found if other is not shape and other in self and not self._parts[other].sensor]


def _seam_corners(hull: hulls.Hull, neighbour: hulls.Hull) -> Iterator[Corner]:
    """A hull's corners in the surface of a neighbour, from which it goes on level, down or gently up."""
    for x, y in hull.points:
        heights = [x * nx + y * ny - offset + hull.radius - neighbour.radius for nx, ny, offset in neighbour.faces]
        if not heights or max(heights) > _SEAM_WIDTH + 2 * hull.radius:
            continue
        for (nx, ny, _), height in zip(neighbour.faces, heights, strict=True):
            rises = ((px - x) * nx + (py - y) * ny > _STEEPEST * math.hypot(px - x, py - y) for px, py in hull.points)
            if height > -_SHALLOW and not any(rises):
                yield x, y, hull.radius
                break


def is_hidden(shape: pymunk.Shape, mover: pymunk.Body, points: list[pymunk.Vec2d], coverers: list[Static]) -> bool:
    """Whether a contact is with a part of a static shape that its neighbours cover, and so is no real surface.

    The point nearest to the mover's centre must be covered too, or both sides of an inside corner would give way.
    """
    nearest = shape.point_query(mover.local_to_world(mover.center_of_gravity))
    return nearest.distance > 0 and all(
        any(other.shape.point_query(point).distance < _SEAM_WIDTH for other in coverers)
        for point in (nearest.point, *points)
    )


def _grown(box: pymunk.BB) -> pymunk.BB:
    return pymunk.BB(box.left - _SEAM_WIDTH, box.bottom - _SEAM_WIDTH, box.right + _SEAM_WIDTH, box.top + _SEAM_WIDTH)


class _Grid:
    """Cells whose lines are the boxes' own sides, with a running count of the cells that a box covers."""

    def __init__(self, boxes: Floats) -> None:
        self._lines = [_lines_through(boxes[axis::2]) for axis in (0, 1)]
        left, bottom, right, top = self._cells(boxes[:2], boxes[2:])
        steps = np.zeros([len(lines) + 2 for lines in self._lines], np.intp)
        for x, y, step in (left, bottom, 1), (right, bottom, -1), (left, top, -1), (right, top, 1):
            np.add.at(steps, (x, y), step)
        covered = steps.cumsum(0).cumsum(1) > 0
        self._counts = np.pad(covered.cumsum(0).cumsum(1), (1, 0))

    def may_meet(self, low: Floats, high: Floats) -> Flags:
        left, bottom, right, top = self._cells(low, high)
        counts = self._counts
        met: Flags = counts[right, top] + counts[left, bottom] > counts[left, top] + counts[right, bottom]
        return met

    def _cells(self, low: Floats, high: Floats) -> list[NDArray[np.intp]]:
        """The first column and row of each box, and those after its last."""
        first = [lines.searchsorted(values, "right") for lines, values in zip(self._lines, low, strict=True)]
        last = [lines.searchsorted(values, "right") for lines, values in zip(self._lines, high, strict=True)]
        return [*first, last[0] + 1, last[1] + 1]


def _lines_through(sides: Floats) -> Floats:
    lines = np.unique([sides[0], np.nextafter(sides[1], np.inf)])
    return lines[np.linspace(0, len(lines) - 1, min(len(lines), _MOST_LINES)).round().astype(np.intp)]
