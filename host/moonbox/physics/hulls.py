"""Convex outlines in the world, and how far apart two of them are."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pymunk

from moonbox.physics.specs import Point, ShapeSpec

_MOST_ADVANCES = 20
_NEAR_ENOUGH = 1e-4  # pixels


class Hull(NamedTuple):
    points: Sequence[Point]
    radius: float
    faces: Sequence[tuple[float, float, float]]  # an outward normal, and how far along it the face is

    def extent(self, x: float, y: float) -> float:
        """How far it reaches in a direction."""
        return max([px * x + py * y for px, py in self.points]) + self.radius

    def bounds(self, margin: float = 0) -> pymunk.BB:
        xs, ys = zip(*self.points, strict=True)
        margin += self.radius
        return pymunk.BB(min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin)


class Gap(NamedTuple):
    distance: float  # negative for an overlap
    x: float  # the normal, out of the obstacle
    y: float


def place(part: ShapeSpec, angle: float, x: float, y: float) -> Hull:
    cos, sin = math.cos(angle), math.sin(angle)
    points = [(x + px * cos - py * sin, y + px * sin + py * cos) for px, py in part.points]
    return Hull(points, part.radius, list(_faces(points)))


def _faces(points: Sequence[Point]) -> Iterator[tuple[float, float, float]]:
    for at, (x, y) in enumerate(points):
        dx, dy = x - points[at - 1][0], y - points[at - 1][1]
        if length := math.hypot(dx, dy):
            yield dy / length, -dx / length, (x * dy - y * dx) / length


def middle(points: Sequence[Point]) -> Point:
    return sum(x for x, _ in points) / len(points), sum(y for _, y in points) / len(points)


def inner_radius(part: ShapeSpec) -> float:
    """Of a circle about the middle of the part that fits in it."""
    x, y = middle(part.points)
    return part.radius + min((offset - x * nx - y * ny for nx, ny, offset in _faces(part.points)), default=0)


def outer_radius(part: ShapeSpec) -> float:
    """Of the circle about its body's position that holds the part."""
    return part.radius + max(math.hypot(*point) for point in part.points)


def gap(mover: Hull, obstacle: Hull, dx: float = 0, dy: float = 0) -> Gap:
    """Between an obstacle and a hull that has been moved by (dx, dy): the best of all the separating axes."""
    points = [(x + dx, y + dy) for x, y in mover.points]
    axes = [(min([x * nx + y * ny for x, y in points]) - offset, nx, ny) for nx, ny, offset in obstacle.faces]
    for nx, ny, offset in mover.faces:
        axes.append((min([(x - dx) * nx + (y - dy) * ny for x, y in obstacle.points]) - offset, -nx, -ny))
    radii = mover.radius + obstacle.radius
    if radii or min(len(points), len(obstacle.points)) < 3:
        axes.append(_between_corners(points, obstacle.points))
    distance, nx, ny = max(axes)
    return Gap(distance - radii, nx, ny)


def _between_corners(points: Sequence[Point], others: Sequence[Point]) -> tuple[float, float, float]:
    length, dx, dy = min([(math.hypot(x - ox, y - oy), x - ox, y - oy) for x, y in points for ox, oy in others])
    nx, ny = (dx / length, dy / length) if length else (0, 1)
    return min([x * nx + y * ny for x, y in points]) - max([x * nx + y * ny for x, y in others]), nx, ny


def entry(obstacle: Hull, start: Point, end: Point) -> Gap | None:
    """The gap at the start of a straight path, if that reaches an obstacle from outside."""
    point = Hull([start], 0, [])
    outside = gap(point, obstacle)
    hit = outside.distance > 0 and cast(point, obstacle, outside, (end[0] - start[0], end[1] - start[1]), 0)
    return outside if hit else None


def cast(mover: Hull, obstacle: Hull, start: Gap, move: Point, depth: float) -> tuple[float, Gap] | None:
    """The fraction of a move at which a hull is first `depth` into an obstacle, and the gap there.

    The gap is convex in the fraction, so Newton's method closes in from before the hit and never passes it.
    """
    fraction, now = 0.0, start
    for _ in range(_MOST_ADVANCES):
        closing = -(now.x * move[0] + now.y * move[1])
        if closing <= 0:
            return None
        fraction += max(now.distance + depth, 0) / closing
        if fraction > 1:
            return None
        now = gap(mover, obstacle, move[0] * fraction, move[1] * fraction)
        if now.distance + depth < _NEAR_ENOUGH:
            break
    return fraction, now
