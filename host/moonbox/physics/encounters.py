"""How far a body can move among the things in its way."""

from typing import NamedTuple

import pymunk
from pymunk import Vec2d

from moonbox.physics import hulls
from moonbox.physics.specs import ShapeSpec
from moonbox.physics.surfaces import LANDING_DEPTH, LEAST_UPWARD

_BITE = 0.3  # pixels; how far into an obstacle a body is put, so that pymunk sees the contact
_LEEWAY = 0.02  # pixels that a body may sink beyond where it is
_MOST_SLIDES = 3


class Encounter(NamedTuple):
    """A part of a swept body, and a part of something in its way."""

    start: hulls.Gap
    mover: hulls.Hull
    obstacle: hulls.Hull
    parts: tuple[ShapeSpec, ShapeSpec]
    shapes: tuple[pymunk.Shape, pymunk.Shape]

    @property
    def is_sensed(self) -> bool:
        return self.parts[0].sensor or self.parts[1].sensor

    @property
    def is_wall(self) -> bool:
        """Whether it blocks from every side."""
        return not (self.is_sensed or self.parts[0].one_way or self.parts[1].one_way)

    def blocks(self, hit: hulls.Gap) -> bool:
        if self.is_wall or self.is_sensed:
            return self.is_wall
        return self.start.distance > -LANDING_DEPTH and (hit.y if self.parts[1].one_way else -hit.y) >= LEAST_UPWARD

    def cast(self, move: Vec2d, depth: float) -> tuple[float, hulls.Gap] | None:
        return hulls.cast(self.mover, self.obstacle, self.start, move, depth)


def limit(encounters: list[Encounter], move: Vec2d, stride: float) -> tuple[float, Vec2d]:
    """Turns a move along what the body touches already. Gives the fraction of it that is then free, and the move.

    What the body would go less than `stride` into, such as the next tile of a floor, is left to the solver.
    """
    touched = [each for each in encounters if each.start.distance < 0 and each.blocks(each.start)]
    touched.sort(key=lambda each: each.start)
    depth = max(stride, -touched[0].start.distance if touched else 0) + _LEEWAY
    move = _slide(touched, move, depth)
    fraction = 1.0
    for each in encounters:
        deep = each.start.distance >= 0 and each.cast(move * fraction, depth)
        if deep and (hit := each.cast(move, min(_BITE, stride / 2))) and each.blocks(hit[1]):
            fraction = min(fraction, hit[0])
    return fraction, move


def _slide(touched: list[Encounter], move: Vec2d, depth: float) -> Vec2d:
    for _ in range(_MOST_SLIDES):
        blocker = next((each for each in touched if each.cast(move, depth)), None)
        if not blocker:
            return move
        normal = Vec2d(blocker.start.x, blocker.start.y)
        move -= normal * move.dot(normal)
    return Vec2d(0, 0)
